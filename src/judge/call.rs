//! Calls a judge program on one case, by its convention.

use std::io;

use super::ruling::{ANSWER, INPUT, OUTPUT};
use super::{JudgeProgram, LoadedCase, icpc, testlib};
use crate::game::external::{Convention, judge_arguments};
use crate::game::{Outcome, Rules, Verdict};
use crate::process::{Breach, Exit, Launch, Launcher, LimitNames, capture};
use crate::program::{Entry, Program};
use crate::text::last_words;
use crate::transcript::Ruling;

/// The variable that holds the case's seed, for a judge that takes one.
const CASE_SEED_VARIABLE: &str = "REFEREE_CASE_SEED";

#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    /// Judges this output.
    Checker(&'a [u8]),
    /// Talks with the programs while they run.
    Interactor,
}

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub judge: &'a JudgeProgram,
    /// The judge's own program, or its checker.
    pub program: &'a Program,
    pub case: &'a LoadedCase,
    pub rules: &'a Rules,
    /// The entry that is judged, if the judge may read its files.
    pub submission: Option<&'a Entry>,
}

impl Call<'_> {
    /// Puts the judge's files in a fresh working folder, and returns its command.
    pub(crate) fn set_up(&self, launcher: &mut Launcher, role: Role<'_>) -> io::Result<Launch> {
        let (case, limits) = (self.case, &self.judge.limits);
        let inside = launcher.inner_path();
        let workdir = launcher.fresh_workdir(limits.output)?;
        let (words, is_checker) = (judge_arguments(self.rules), matches!(role, Role::Checker(_)));
        let files = match self.judge.convention {
            Convention::Icpc => icpc::FILES,
            Convention::Testlib => testlib::files(&words, is_checker, case.expected.is_some()),
            Convention::Seats if case.is_only_a_seed() => &[],
            Convention::Seats => &[INPUT],
        };
        for &name in files {
            match (name, role) {
                (INPUT, _) => workdir.write(name, &case.text)?,
                (ANSWER, _) => workdir.write(name, case.expected.as_deref().unwrap_or_default())?,
                (OUTPUT, Role::Checker(output)) => workdir.write(name, output)?,
                (icpc::FEEDBACK, _) => std::fs::create_dir(workdir.path().join(name))?,
                _ => {}
            }
        }
        self.program.workdir_files.place(&workdir.path(), limits.output, Some(OUTPUT))?;
        self.submission.iter().try_for_each(|entry| entry.add_sources_to(&workdir.path()))?;
        let mut launch = self.program.launch_for(limits);
        launch.stdin_is_file = is_checker;
        launch.arguments.extend(files.iter().map(|name| inside.join(name).into()));
        launch.arguments.extend(words.into_iter().map(Into::into));
        if self.judge.convention.takes_seeds() {
            let seed = case.seed_for_judge().to_string();
            launch.environment.push((CASE_SEED_VARIABLE.to_owned(), seed.into()));
        }
        Ok(launch)
    }

    /// Runs a checker on an output, to its end.
    pub(crate) fn check(
        &self,
        launcher: &mut Launcher,
        output: &[u8],
    ) -> io::Result<(Outcome, Ruling)> {
        let launch = self.set_up(launcher, Role::Checker(output))?;
        let stdin = if self.judge.convention == Convention::Icpc { output } else { &[] };
        let run = capture(launcher, &launch, &self.judge.limits, stdin)?;
        let outcome = self.outcome(launcher, run.exit, run.breach, &run.stderr.text())?;
        Ok((outcome, Ruling { exit: run.exit, saw_end: false }))
    }

    /// Runs a checker on what the interactor that has just ended wrote for it.
    pub(crate) fn check_interactor(
        &self,
        launcher: &mut Launcher,
    ) -> io::Result<(Outcome, Ruling)> {
        let output = launcher.workdir()?.read(OUTPUT, self.judge.limits.output)?;
        self.check(launcher, &output.unwrap_or_default())
    }

    /// What a judge that has ended has ruled by its exit. A broken one gives `referee-error`.
    pub(crate) fn outcome(
        &self,
        launcher: &Launcher,
        exit: Exit,
        breach: Option<Breach>,
        stderr: &str,
    ) -> io::Result<Outcome> {
        let convention = self.judge.convention;
        let is_testlib = convention == Convention::Testlib;
        let ruled = match (breach, exit) {
            (Some(breach), _) => Err(self.describe(&breach)),
            (None, Exit::Code(code)) if convention.verdict(code) != Verdict::RefereeError => {
                let ruling = if is_testlib { testlib::ruling } else { icpc::ruling };
                ruling(code, stderr, launcher)?
            }
            _ => Err(format!("{exit} ({})", if is_testlib { testlib::CODES } else { icpc::CODES })),
        };
        Ok(ruled.unwrap_or_else(|how| {
            let words =
                if is_testlib { testlib::complaint(stderr, launcher) } else { last_words(stderr) };
            Outcome::new(Verdict::RefereeError, format!("the judge {how}{words}"))
        }))
    }

    /// What the judge did to break a limit, to follow the words "the judge".
    pub(crate) fn describe(&self, breach: &Breach) -> String {
        breach.describe_with(&self.judge.limits, LimitNames::JUDGE)
    }
}
