//! Calls a judge program by its convention, and reads its ruling.

use std::io;

use crate::game::external::{self, Convention};
use crate::game::{Outcome, Verdict};
use crate::play::Fixture;
use crate::play::blame::last_words;
use crate::process::{Breach, Exit, Launch, Launcher, Limits, capture, link};
use crate::program::Program;
use crate::text::{quote, visible_lines};
use crate::transcript::Ruling;

const INPUT: &str = "case.in";
const ANSWER: &str = "case.ans";
/// What a testlib checker reads and a testlib interactor writes.
pub(super) const OUTPUT: &str = "case.out";
const FEEDBACK: &str = "feedback/";
const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// Judges this output.
    Checker(&'a [u8]),
    Interactor,
}

pub(super) struct Call<'a> {
    pub program: Program,
    pub fixture: &'a Fixture<'a>,
    pub limits: &'a Limits,
}

impl Call<'_> {
    fn convention(&self) -> Convention {
        Convention::of(self.fixture.rules)
    }

    /// Puts the judge's files in a fresh working folder, and returns its command.
    pub(super) fn set_up(&self, launcher: &mut Launcher, role: Role<'_>) -> io::Result<Launch> {
        let problem = self.fixture.problem;
        let inside = launcher.inner_path();
        let workdir = launcher.fresh_workdir(self.limits.output)?;
        workdir.write(INPUT, &problem.text)?;
        workdir.write(ANSWER, problem.expected.as_deref().unwrap_or_default())?;
        let files: &[&str] = match (self.convention(), role) {
            (Convention::Icpc, _) => {
                std::fs::create_dir(workdir.path().join(FEEDBACK))?;
                &[INPUT, ANSWER, FEEDBACK]
            }
            (Convention::Testlib, Role::Checker(output)) => {
                workdir.write(OUTPUT, output)?;
                &[INPUT, OUTPUT, ANSWER]
            }
            (Convention::Testlib, Role::Interactor) if problem.expected.is_some() => {
                &[INPUT, OUTPUT, ANSWER]
            }
            (Convention::Testlib, Role::Interactor) => &[INPUT, OUTPUT],
        };
        for target in &self.program.links {
            link(target, &workdir.path().join(target.file_name().unwrap_or_default()))?;
        }
        let mut launch = self.program.launch.clone();
        launch.arguments.extend(files.iter().map(|name| inside.join(name).into()));
        launch
            .arguments
            .extend(external::judge_arguments(self.fixture.rules).into_iter().map(Into::into));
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
        let broken = |how: String| {
            Ok(Outcome::new(
                Verdict::RefereeError,
                format!("the judge {how}{}", last_words(stderr)),
            ))
        };
        let convention = self.convention();
        let (code, verdict) = match (breach, exit) {
            (Some(breach), _) => {
                return broken(breach.describe(self.limits).replace("--time", "--judge-time"));
            }
            (None, Exit::Code(code)) if convention.verdict(code) != Verdict::RefereeError => {
                (code, convention.verdict(code))
            }
            (None, _) => return broken(format!("{exit} ({})", convention.codes())),
        };
        let feedback = |name: &str| {
            let bytes = launcher.workdir()?.read(&format!("{FEEDBACK}{name}"), 64 << 10)?;
            Ok::<_, io::Error>(bytes.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned()))
        };
        let (message, points) = match convention {
            Convention::Icpc => (
                feedback("judgemessage.txt")?.unwrap_or_else(|| stderr.to_owned()),
                feedback("score.txt")?,
            ),
            Convention::Testlib if code == Convention::POINTS => {
                let line =
                    stderr.lines().rev().find_map(|line| line.trim().strip_prefix("points "));
                (
                    stderr.to_owned(),
                    Some(
                        line.and_then(|line| line.split_whitespace().next())
                            .unwrap_or("")
                            .to_owned(),
                    ),
                )
            }
            Convention::Testlib => (stderr.to_owned(), None),
        };
        let message = match message.trim() {
            "" if verdict == Verdict::Accepted => "the judge accepted it".to_owned(),
            "" => "the judge rejected it, and gave no reason".to_owned(),
            message => visible_lines(message.chars().take(LONGEST_MESSAGE).collect::<String>()),
        };
        let outcome = Outcome::new(verdict, message);
        match points.filter(|_| verdict == Verdict::Accepted) {
            None => Ok(outcome),
            Some(points) => match points.parse::<f64>() {
                Ok(score) if score.is_finite() && score >= 0.0 => Ok(outcome.score(score)),
                _ => broken(format!(
                    "gave {} as the score, which is no number from 0 up",
                    quote(points)
                )),
            },
        }
    }
}
