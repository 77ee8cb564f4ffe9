//! The schedule of a hunt.

use std::io;
use std::sync::Arc;

use crate::contest::Contest;
use crate::game::Verdict;
use crate::run::schedule::{Finished, Job, Schedule, SharedCase};

/// Plays cases until one fails. The answer is the first in order, whichever finished first.
pub(super) struct Search {
    pub contest: Arc<Contest>,
    pub cases: std::iter::Enumerate<Box<dyn Iterator<Item = SharedCase> + Send>>,
    /// Whether a case that cannot be loaded counts as passed.
    pub skips_bad_cases: bool,
    pub first: Option<Finished<usize>>,
    /// Of the accepted case with the worst score: its position, its name and that score.
    pub worst: Option<(usize, String, f64)>,
    pub scores_vary: bool,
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
