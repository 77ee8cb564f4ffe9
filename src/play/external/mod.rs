//! Plays a game whose rules are in a judge program.

mod interactive;
mod judge;
mod judge_idle;
mod ruling;

use std::io;
use std::path::Path;

use self::judge::{Call, Role};
use super::blame::Finish;
use super::{Contestant, LoadedCase, MatchSetup, Settings, Worker, puzzle};
use crate::game::external::{self, Comparison, Convention};
use crate::game::{Game, InputError, Opening, Outcome, Rules};
use crate::process::Limits;
use crate::program::{Builder, Entry, Program, SourceOptions};
use crate::transcript::{Identity, Writer};

/// The programs that decide an external game. Any other game has none.
#[derive(Default)]
pub(crate) struct Judges {
    judge: Option<Contestant>,
    checker: Option<Contestant>,
    /// Whether the default comparison stands in for a judge.
    compares: bool,
    limits: Limits,
}

impl Judges {
    /// Finds the judges that the rules name, relative to `base`, and hides them. It must come before
    /// the players are listed, since a judge may lie in a player's folder.
    pub(crate) fn resolve(
        game: &dyn Game,
        rules: &Rules,
        settings: &Settings,
        base: &Path,
        builder: &mut Builder,
    ) -> Result<Self, InputError> {
        if !external::has_judge(game.name()) {
            return Ok(Self::default());
        }
        let resolve = |rule: &str| {
            let options = SourceOptions::default();
            let entry = |given| Entry::resolve(given, base, game, &options, builder);
            rules.text(rule).map(entry).transpose()
        };
        let judges = Self::new(resolve("judge")?, resolve("checker")?, rules, settings)?;
        builder.hide(judges.entries().flat_map(Entry::paths));
        Ok(judges)
    }

    pub(crate) fn new(
        judge: Option<Entry>,
        checker: Option<Entry>,
        rules: &Rules,
        settings: &Settings,
    ) -> Result<Self, InputError> {
        for entry in judge.iter().chain(&checker) {
            if let Some(reason) = entry.why_unusable() {
                return Err(InputError::new(reason).in_file(&entry.spelling));
            }
        }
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
        if judge.is_none() {
            comparison(rules)?;
        }
        let limits = Limits {
            time: settings.judge_time,
            no_time_limits: settings.limits.no_time_limits,
            memory: 2 << 30,
            stack: 1 << 30,
            output: 2 << 30,
            ..Limits::default()
        };
        let [judge, checker] =
            [judge, checker].map(|entry| entry.map(|entry| Contestant::judge(entry, settings)));
        Ok(Self { compares: judge.is_none(), judge, checker, limits })
    }

    /// Lets a judge hold this much, if that is more than usual.
    pub(crate) fn allow_memory(&mut self, bytes: u64) {
        self.limits.memory = self.limits.memory.max(bytes);
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.judge.iter().chain(&self.checker).map(|judge| &judge.entry)
    }

    pub(super) fn identities(&self) -> Vec<Identity> {
        self.judge.iter().chain(&self.checker).map(Contestant::identity).collect()
    }

    /// Refuses a case that has nothing to be judged by.
    pub(crate) fn can_judge(&self, problem: &LoadedCase) -> Result<(), InputError> {
        if self.compares && problem.expected.is_none() {
            let cause = "there is no judge and no expected answer; put a .ans file beside the case, or use --expected or --judge";
            return Err(InputError::new(cause).in_file(&problem.name));
        }
        Ok(())
    }

    /// Judges a whole output, which no program has to write.
    pub(crate) fn check(
        &self,
        worker: &mut Worker,
        (problem, rules): (&LoadedCase, &Rules),
        output: &[u8],
    ) -> io::Result<Outcome> {
        let Some(judge) = &self.judge else { return compare(problem, rules, output) };
        let call = self.call(judge, worker, (problem, rules))?;
        Ok(call.run(worker.launcher()?, Role::Checker(output))?.0)
    }

    fn call<'a>(
        &'a self,
        judge: &Contestant,
        worker: &mut Worker,
        (problem, rules): (&'a LoadedCase, &'a Rules),
    ) -> io::Result<Call<'a>> {
        // A new error, since a judge that does not build is not the player's `build-failed`.
        let broken = |error| {
            io::Error::other(format!("the judge {} is not ready: {error}", judge.entry.name))
        };
        let program = worker.prepare(judge).map_err(broken)?.clone();
        Ok(Call { program, problem, rules, limits: &self.limits })
    }
}

fn comparison(rules: &Rules) -> Result<Comparison, InputError> {
    Comparison::new(&external::judge_arguments(rules))
}

/// The flags are read for each match, since a package sets them group by group.
fn compare(problem: &LoadedCase, rules: &Rules, output: &[u8]) -> io::Result<Outcome> {
    let expected = problem.expected.as_deref().unwrap_or_default();
    Ok(comparison(rules).map_err(io::Error::other)?.judge(expected, output))
}

pub(super) fn play(
    worker: &mut Worker,
    setup: &MatchSetup<'_>,
    program: &Program,
    writer: &mut Writer<'_>,
) -> io::Result<Finish> {
    let MatchSetup { problem, rules, judges, .. } = *setup;
    let mut call = |judge| judges.call(judge, worker, (problem, rules));
    let judge = judges.judge.as_ref().map(&mut call).transpose()?;
    let checker = judges.checker.as_ref().map(&mut call).transpose()?;
    if let Some(judge) = judge.as_ref().filter(|_| rules.is_on("interactive")) {
        let launchers = worker.both_launchers()?;
        return interactive::play(launchers, setup, program, judge, checker.as_ref(), writer);
    }
    let opening = Opening::input(&*problem.text);
    writer.sent(&opening.input)?;
    let Some(judge) = judge else {
        let compare = |output: &[u8]| compare(problem, rules, output);
        return puzzle::play_with(worker.launcher()?, setup, program, &opening, writer, compare);
    };
    let [players, judges] = worker.both_launchers()?;
    let mut ruling = None;
    let finish = puzzle::play_with(players, setup, program, &opening, writer, |output| {
        let (outcome, how) = judge.run(judges, Role::Checker(output))?;
        ruling = Some(how);
        Ok(outcome)
    })?;
    Ok(Finish { ruling, ..finish })
}
