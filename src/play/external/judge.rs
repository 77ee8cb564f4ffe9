//! Calls a judge program by its convention.

use std::io;

use super::ruling::{self, FEEDBACK, REPORT};
use crate::game::external::{self, Convention};
use crate::game::{Outcome, Rules, Verdict};
use crate::play::LoadedCase;
use crate::play::last_words::last_words;
use crate::process::{Breach, Exit, Launch, Launcher, Limits, capture};
use crate::program::Program;
use crate::transcript::Ruling;

const INPUT: &str = "case.in";
const ANSWER: &str = "case.ans";
/// What a testlib checker reads and a testlib interactor writes.
pub(super) const OUTPUT: &str = "case.out";

/// How testlib.h refuses arguments that it does not know.
const TESTLIB_USAGE: &str = "must be run with the following arguments";
const TESTLIB_HINT: &str = "\ntestlib.h refuses --judge-args other than a checker's --testset and \
    --group; to take more, register with 4 in place of argc, and read them from argv[5] on";

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// Judges this output.
    Checker(&'a [u8]),
    Interactor,
}

pub(super) struct Call<'a> {
    pub program: Program,
    pub problem: &'a LoadedCase,
    pub rules: &'a Rules,
    pub limits: &'a Limits,
}

impl Call<'_> {
    fn convention(&self) -> Convention {
        Convention::of(self.rules)
    }

    /// Puts the judge's files in a fresh working folder, and returns its command.
    pub(super) fn set_up(&self, launcher: &mut Launcher, role: Role<'_>) -> io::Result<Launch> {
        let problem = self.problem;
        let inside = launcher.inner_path();
        let workdir = launcher.fresh_workdir(self.limits.output)?;
        workdir.write(INPUT, &problem.text)?;
        workdir.write(ANSWER, problem.expected.as_deref().unwrap_or_default())?;
        let words = external::judge_arguments(self.rules);
        let files: &[&str] = match (self.convention(), role) {
            (Convention::Icpc, _) => {
                std::fs::create_dir(workdir.path().join(FEEDBACK))?;
                &[INPUT, ANSWER, FEEDBACK]
            }
            (Convention::Testlib, _) if !testlib_skips(&words, role) => {
                &[INPUT, OUTPUT, ANSWER, REPORT]
            }
            (Convention::Testlib, Role::Interactor) if problem.expected.is_none() => {
                &[INPUT, OUTPUT]
            }
            (Convention::Testlib, _) => &[INPUT, OUTPUT, ANSWER],
        };
        if let (Convention::Testlib, Role::Checker(output)) = (self.convention(), role) {
            workdir.write(OUTPUT, output)?;
        }
        self.program.workdir_files.place(&workdir.path(), self.limits.output, Some(OUTPUT))?;
        let mut launch = self.program.launch_for(self.limits);
        launch.stdin_is_file = matches!(role, Role::Checker(_));
        launch.arguments.extend(files.iter().map(|name| inside.join(name).into()));
        launch.arguments.extend(words.into_iter().map(Into::into));
        Ok(launch)
    }

    /// Runs a checker to its end.
    pub(super) fn run(
        &self,
        launcher: &mut Launcher,
        role: Role<'_>,
    ) -> io::Result<(Outcome, Ruling)> {
        let launch = self.set_up(launcher, role)?;
        let stdin = match (self.convention(), role) {
            (Convention::Icpc, Role::Checker(output)) => output,
            _ => &[],
        };
        let run = capture(launcher, &launch, self.limits, stdin)?;
        let outcome = self.outcome(launcher, run.exit, run.breach, &run.stderr.text())?;
        Ok((outcome, Ruling { exit: run.exit, saw_end: false }))
    }

    /// What a judge that has ended has ruled. A broken one gives `referee-error`.
    pub(super) fn outcome(
        &self,
        launcher: &Launcher,
        exit: Exit,
        breach: Option<Breach>,
        stderr: &str,
    ) -> io::Result<Outcome> {
        let convention = self.convention();
        let ruled = match (breach, exit) {
            (Some(breach), _) => Err(ruling::overrun(&breach, self.limits)),
            (None, Exit::Code(code)) if convention.verdict(code) != Verdict::RefereeError => {
                match convention {
                    Convention::Icpc => ruling::icpc(code, stderr, launcher)?,
                    Convention::Testlib => ruling::testlib(code, stderr, launcher)?,
                }
            }
            (None, _) => Err(format!("{exit} ({})", convention.codes())),
        };
        Ok(ruled.unwrap_or_else(|how| {
            let report = ruling::report(launcher).ok().flatten();
            let words = last_words(report.as_deref().unwrap_or(stderr));
            let hint = if stderr.contains(TESTLIB_USAGE) { TESTLIB_HINT } else { "" };
            Outcome::new(Verdict::RefereeError, format!("the judge {how}{words}{hint}"))
        }))
    }
}

/// Whether testlib.h takes all of these words out before it counts its arguments. Any other word
/// would be read as the name of the answer or of the report, so those files must come before it.
fn testlib_skips(words: &[String], role: Role<'_>) -> bool {
    let is_option =
        |pair: &[String]| matches!(pair, [flag, _] if flag == "--testset" || flag == "--group");
    words.chunks(2).all(|pair| matches!(role, Role::Checker(_)) && is_option(pair))
}
