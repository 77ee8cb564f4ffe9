//! Searches for a case that a program fails, and shrinks it.

use std::io;
use std::sync::Arc;

use super::Schedule;
use super::runner::play_to_end;
use super::schedule::{Finished, Job, SharedCase, shared_case};
use crate::Error;
use crate::contest::{Contest, RuleGrid, Task, TaskCase};
use crate::game::{Rule, Scope, Seed, Verdict};
use crate::judge::LoadedCase;
use crate::process::Interrupt;
use crate::transcript::Record;

pub(crate) struct Hunt {
    /// It has one task, whose entries play each match.
    pub contest: Arc<Contest>,
    pub seed: Seed,
    pub jobs: usize,
    pub interrupt: Interrupt,
    /// The rules that `play` will apply to the saved case whatever is typed: those of a contest file.
    pub standing_rules: RuleGrid,
}

pub(crate) struct Failure {
    /// The position of the case that first failed, from 0.
    pub index: usize,
    pub case: TaskCase,
    pub record: Record,
}

/// What a search found.
pub(crate) struct Found {
    pub failure: Option<Failure>,
    /// The name and the score of the accepted case with the worst score, unless all scored alike.
    pub worst: Option<(String, f64)>,
}

impl Hunt {
    pub(crate) fn task(&self) -> &Task {
        &self.contest.tasks[0]
    }

    /// The first of the task's cases that fails. `observe` is told of each that does not, and is
    /// called with `false` now and then.
    pub(crate) fn search(&self, observe: impl FnMut(bool)) -> Result<Found, Error> {
        let (contest, seed) = (self.contest.clone(), self.seed.clone());
        let cases = (0..self.task().cases.count()).map(move |case| {
            let (contest, seed) = (contest.clone(), seed.clone());
            shared_case(move || contest.tasks[0].case(&seed, case))
        });
        self.first_failure(Box::new(cases), false, observe)
    }

    /// The first case that is one step simpler and still fails.
    pub(crate) fn simpler(&self, failure: &Failure) -> Result<Option<Failure>, Error> {
        let (game, seed) = (self.task().game.clone(), self.seed.clone());
        let values = self.standing_rules.in_turn(0).with(&self.repeatable_rules(&failure.case));
        let (rules, before) = (values.rules(&*game, 0)?, Arc::new(failure.case.clone()));
        let texts = game.simpler(&before.loaded.as_text(), &rules);
        let cases = texts.map(move |text| {
            let (game, seed, before) = (game.clone(), seed.clone(), before.clone());
            let (values, rules) = (values.clone(), rules.clone());
            shared_case(move || {
                // Read as a file, just as the saved case will be.
                let name = before.loaded.name.clone();
                let loaded = LoadedCase::parse(&*game, &rules, &seed, name, text.into())?;
                if loaded.text == before.loaded.text {
                    return Err(crate::game::InputError::new("it is no simpler"));
                }
                let loaded = loaded.playable(&*game, &rules)?;
                Ok(TaskCase { loaded, rules: values, label: before.label.clone() })
            })
        });
        let simpler = self.first_failure(Box::new(cases), true, drop)?.failure;
        Ok(simpler.map(|simpler| Failure { index: failure.index, ..simpler }))
    }

    /// The rules that were given and still bear on a case once it is made.
    pub(crate) fn repeatable_rules(&self, case: &TaskCase) -> RuleGrid {
        let bears = |&(name, value): &(&str, &str)| {
            Rule::find(&*self.task().game, name).is_ok_and(|rule| match rule.scope {
                // A case's text has absorbed such a rule as the start; a switch changes what it means.
                Scope::Case => value == "true",
                scope => scope == Scope::Play,
            })
        };
        case.rules.values(0).filter(bears).collect()
    }

    fn first_failure(
        &self,
        cases: Box<dyn Iterator<Item = SharedCase> + Send>,
        skips_bad_cases: bool,
        mut observe: impl FnMut(bool),
    ) -> Result<Found, Error> {
        let contest = self.contest.clone();
        let search = Search {
            contest,
            cases: cases.enumerate(),
            skips_bad_cases,
            first: None,
            worst: None,
            scores_vary: false,
        };
        let search =
            play_to_end(search, self.jobs, &self.interrupt, |news| observe(news == Some(true)))?;
        let worst =
            search.worst.filter(|_| search.scores_vary).map(|(_, name, score)| (name, score));
        let Some(Finished { job, record, .. }) = search.first else {
            return Ok(Found { failure: None, worst });
        };
        let case = (**job.case).clone()?;
        match record.outcome().verdict {
            Verdict::RefereeError => Err(io::Error::other(&*record.outcome().message).into()),
            _ => Ok(Found { failure: Some(Failure { index: job.ticket, case, record }), worst }),
        }
    }
}

/// Plays cases until one fails. The answer is the first in order, whichever finished first.
struct Search {
    contest: Arc<Contest>,
    cases: std::iter::Enumerate<Box<dyn Iterator<Item = SharedCase> + Send>>,
    /// Whether a case that cannot be loaded counts as passed.
    skips_bad_cases: bool,
    first: Option<Finished<usize>>,
    /// Of the accepted case with the worst score: its position, its name and that score.
    worst: Option<(usize, String, f64)>,
    scores_vary: bool,
}

impl Schedule for Search {
    type Ticket = usize;
    /// Whether the match passed.
    type News = bool;

    fn next(&mut self) -> Option<Job<usize>> {
        let (ticket, case) = self.first.is_none().then(|| self.cases.next())??;
        let entries = (0..self.contest.tasks[0].entries.len()).collect();
        Some(Job {
            ticket,
            contest: self.contest.clone(),
            task: 0,
            entries,
            case,
            transcript: None,
        })
    }

    fn record(&mut self, played: Finished<usize>) -> io::Result<bool> {
        if let (Verdict::Accepted, Ok(case)) = (played.record.outcome().verdict, &**played.job.case)
        {
            let (at, score) = (played.job.ticket, played.record.outcome().score);
            let merit = |score| self.contest.tasks[0].objective.merit(score);
            self.scores_vary |= self.worst.as_ref().is_some_and(|worst| worst.2 != score);
            if self
                .worst
                .as_ref()
                .is_none_or(|worst| (merit(score), at) < (merit(worst.2), worst.0))
            {
                self.worst = Some((at, case.loaded.name.clone(), score));
            }
        }
        let passed = played.record.outcome().verdict == Verdict::Accepted
            || self.skips_bad_cases && played.job.case.is_err();
        if !passed && self.first.as_ref().is_none_or(|first| played.job.ticket < first.job.ticket) {
            self.first = Some(played);
        }
        Ok(passed)
    }
}
