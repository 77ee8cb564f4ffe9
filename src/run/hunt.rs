//! Searches for a case that a program fails, and shrinks it.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::dispatch::{Event, dispatch};
use crate::contest::RuleGrid;
use crate::game::{Game, Rules, Scope, Seed, Verdict};
use crate::play::{Contestant, Error, Judges, LoadedCase, MatchSetup, Settings, Worker, play};
use crate::process::Interrupt;
use crate::program::Builder;
use crate::transcript::Record;

pub(crate) struct Hunt<'a> {
    pub game: &'a Arc<dyn Game>,
    pub rules: &'a RuleGrid,
    pub settings: &'a Settings,
    pub player: &'a Contestant,
    pub builder: Arc<Builder>,
    pub seed: &'a Seed,
    pub jobs: usize,
    pub interrupt: &'a Interrupt,
}

/// A case, with all that it takes to play it again.
pub(crate) struct Trial {
    /// Its place in the suite, from 0.
    pub index: u64,
    pub problem: LoadedCase,
    pub rules: Rules,
    pub player_seed: u32,
}

pub(crate) struct Failure {
    pub trial: Trial,
    pub record: Record,
}

/// The failure that was found, if any.
type Search = Result<Option<Failure>, Error>;

impl Hunt<'_> {
    /// The first of the suite's cases that fails. `on_pass` is called for each that does not.
    pub(crate) fn search(&self, cases: u64, on_pass: impl FnMut()) -> Search {
        let game = &**self.game;
        let trial = |index: u64| {
            let rules = self.rules.rules(game, index, &RuleGrid::default())?;
            let problem =
                crate::contest::generated(game, &rules, &self.seed.derive(game.name()), index)?;
            let player_seed = self.settings.player_seed_for(&problem.name);
            Ok(Some(Trial { index, problem, rules, player_seed }))
        };
        self.first_failure(0..cases, trial, on_pass)
    }

    /// The first case that is one step simpler and still fails.
    pub(crate) fn simpler(&self, failure: &Failure) -> Search {
        let game = &**self.game;
        let Trial { index, ref problem, player_seed, .. } = failure.trial;
        let rules = self.repeatable_rules(&failure.trial)?;
        let trial = |text: String| {
            // Read as a file, just as the saved case will be.
            let problem =
                LoadedCase::parse(game, &rules, self.seed, problem.name.clone(), text.into());
            let problem = problem.and_then(|problem| problem.playable(game, &rules)).ok();
            let is_new = |problem: &LoadedCase| problem.text != failure.trial.problem.text;
            Ok(problem.filter(is_new).map(|problem| Trial {
                index,
                problem,
                rules: rules.clone(),
                player_seed,
            }))
        };
        self.first_failure(game.simpler(&problem.as_text(), &rules), trial, || {})
    }

    /// The rules that were given and still bear on a case once it is made.
    pub(crate) fn repeatable_values(&self, trial: &Trial) -> Vec<(String, String)> {
        let game = &**self.game;
        let all = game.rules();
        let bears = |&(name, value): &(&str, &str)| match all.iter().find(|rule| rule.name == name)
        {
            // A case's text has absorbed such a rule as the start; a switch changes what it means.
            Some(rule) if rule.scope == Scope::Case => value == "true",
            Some(rule) => rule.scope == Scope::Play,
            None => false,
        };
        self.rules
            .values(trial.index)
            .filter(bears)
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    fn repeatable_rules(&self, trial: &Trial) -> Result<Rules, Error> {
        let values = self.repeatable_values(trial);
        Ok(Rules::new(
            &**self.game,
            values.iter().map(|(name, value)| (name.as_str(), value.as_str())),
        )?)
    }

    /// Plays in parallel, but the answer is the first in order, whichever finished first.
    fn first_failure<T>(
        &self,
        candidates: impl Iterator<Item = T> + Send,
        trial_of: impl Fn(T) -> Result<Option<Trial>, Error> + Sync,
        mut on_pass: impl FnMut(),
    ) -> Search {
        let candidates = Mutex::new((0..).zip(candidates));
        let earliest_failure = AtomicU64::new(u64::MAX);
        let next = || {
            let next = candidates.lock().ok()?.next()?;
            (next.0 < earliest_failure.load(Ordering::Relaxed) && !self.interrupt.is_raised())
                .then_some(next)
        };
        let work = |report: &dyn Fn((u64, Search))| {
            let mut worker =
                Worker::new(self.builder.clone(), self.settings.sandbox, self.interrupt.clone());
            while let Some((place, candidate)) = next() {
                let result = trial_of(candidate).and_then(|trial| {
                    trial.map_or(Ok(None), |trial| self.try_case(&mut worker, trial))
                });
                if !matches!(result, Ok(None)) {
                    earliest_failure.fetch_min(place, Ordering::Relaxed);
                }
                report((place, result));
            }
        };
        let mut first = (u64::MAX, Ok(None));
        dispatch(self.jobs, self.interrupt, work, |event| {
            match event {
                Event::Report((_, Ok(None))) => on_pass(),
                Event::Report(failure) if failure.0 < first.0 => first = failure,
                _ => {}
            }
            Ok(())
        })?;
        first.1
    }

    fn try_case(&self, worker: &mut Worker, trial: Trial) -> Search {
        let setup = MatchSetup {
            game: self.game,
            problem: &trial.problem,
            rules: &trial.rules,
            limits: &self.settings.limits,
            player_seed: trial.player_seed,
            player: self.player,
            judges: &Judges::default(),
        };
        let record = play(worker, &setup, &mut io::sink())?;
        match record.outcome.verdict {
            Verdict::Accepted => Ok(None),
            Verdict::RefereeError => Err(io::Error::other(record.outcome.message).into()),
            _ => Ok(Some(Failure { trial, record })),
        }
    }
}
