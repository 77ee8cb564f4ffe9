//! Plays a game whose rules are in a judge program.

mod interactive;
mod judge;

use std::io;
use std::path::Path;

use self::judge::{Call, Role};
use super::blame::Finish;
use super::{Arena, Contestant, Fixture, Problem, Settings, puzzle};
use crate::game::external::{self, Comparison, Convention};
use crate::game::{Game, InputError, Opening, Rules};
use crate::process::Limits;
use crate::program::{Entry, Program, SourceOptions, Workshop};
use crate::transcript::{Identity, Writer};

/// The programs that decide an external game. Any other game has none.
#[derive(Default)]
pub(crate) struct Judges {
    judge: Option<Contestant>,
    checker: Option<Contestant>,
    comparison: Option<Comparison>,
    limits: Limits,
}

impl Judges {
    /// Finds the judges that the rules name, relative to `base`.
    pub(crate) fn resolve(
        game: &dyn Game,
        rules: &Rules,
        settings: &Settings,
        base: &Path,
        workshop: &Workshop,
    ) -> Result<Self, InputError> {
        if !external::has_judge(game.name()) {
            return Ok(Self::default());
        }
        let resolve = |rule: &str| {
            let entry = rules.text(rule).map(|given| {
                Entry::resolve(given, base, game, &SourceOptions::default(), workshop)
            });
            Ok(entry.transpose()?.map(|entry| Contestant::new(entry, &settings.allow_read)))
        };
        let (judge, checker) = (resolve("judge")?, resolve("checker")?);
        let is_interactive = rules.is_on("interactive");
        if is_interactive && judge.is_none() {
            return Err(InputError::new("an interactive game needs a judge"));
        } else if checker.is_some()
            && !(is_interactive && Convention::of(rules) == Convention::Testlib)
        {
            return Err(InputError::new(
                "a checker follows a testlib interactor only; name any other one as the judge",
            ));
        }
        let comparison = judge
            .is_none()
            .then(|| Comparison::new(&external::judge_arguments(rules)))
            .transpose()?;
        let limits = Limits {
            time: settings.judge_time,
            no_time_limits: settings.limits.no_time_limits,
            memory: 2 << 30,
            stack: 1 << 30,
            output: 2 << 30,
            ..Limits::default()
        };
        Ok(Self { judge, checker, comparison, limits })
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.judge.iter().chain(&self.checker).map(|judge| &judge.entry)
    }

    pub(super) fn identities(&self) -> Vec<Identity> {
        self.judge.iter().chain(&self.checker).map(Contestant::identity).collect()
    }

    /// Refuses a case that has nothing to be judged by.
    pub(crate) fn can_judge(&self, problem: &Problem) -> Result<(), InputError> {
        if self.comparison.is_some() && problem.expected.is_none() {
            let cause = "there is no judge and no expected answer; put a .ans file beside the case, or use --expected or --judge";
            return Err(InputError::new(cause).in_file(&problem.name));
        }
        Ok(())
    }
}

pub(super) fn play(
    arena: &mut Arena,
    fixture: &Fixture<'_>,
    program: &Program,
    writer: &mut Writer<'_>,
) -> io::Result<Finish> {
    let Judges { judge, checker, comparison, limits } = fixture.judges;
    let mut call = |judge: &Contestant| {
        let broken = |error| {
            io::Error::other(format!("the judge {} is not ready: {error}", judge.entry.name))
        };
        Ok::<_, io::Error>(Call {
            program: arena.prepare(judge).map_err(broken)?.clone(),
            fixture,
            limits,
        })
    };
    let judge = judge.as_ref().map(&mut call).transpose()?;
    let checker = checker.as_ref().map(&mut call).transpose()?;
    let opening = || Opening::input(&*fixture.problem.text);
    let Some(judge) = judge else {
        let expected = fixture.problem.expected.as_deref().unwrap_or_default();
        let compare =
            |output: &[u8]| Ok(comparison.clone().unwrap_or_default().judge(expected, output));
        writer.sent(&fixture.problem.text)?;
        return puzzle::play_with(arena.launcher()?, fixture, program, &opening(), writer, compare);
    };
    let [players, judges] = arena.both_launchers()?;
    if fixture.rules.is_on("interactive") {
        return interactive::play([players, judges], program, &judge, checker.as_ref(), writer);
    }
    let mut ruling = None;
    writer.sent(&fixture.problem.text)?;
    let finish = puzzle::play_with(players, fixture, program, &opening(), writer, |output| {
        let (outcome, how) = judge.run(judges, Role::Checker(output))?;
        ruling = Some(how);
        Ok(outcome)
    })?;
    Ok(Finish { ruling, ..finish })
}
