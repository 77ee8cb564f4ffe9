//! The best score that each case has ever had in a run.

use super::table::{Raw, share};
use crate::run::{Place, Run};

#[derive(Debug, Clone)]
pub(crate) struct CaseBest {
    pub score: f64,
    /// The first version that reached the score, or the entry if the history has none.
    pub holder: String,
}

impl CaseBest {
    /// It is `None` until a match on the case is accepted. A held entry's scores do not count.
    pub(crate) fn of(run: &Run, task: usize, case: usize) -> Option<Self> {
        let plan = &run.plan.tasks[task];
        let (held, free): (Vec<_>, Vec<_>) =
            (0..plan.entries.len()).partition(|&entry| run.holds(task).of(entry).is_some());
        let versions = run.plan.versions(task);
        let versions = versions
            .filter(|(one, _)| held.iter().all(|&entry| plan.entries[entry].key != one.key));
        let of_versions = versions.filter_map(|(version, number)| {
            let score = Raw::of(run.result_of_version(version, task, case)).accepted()?;
            Some(Self { score, holder: version.label(number) })
        });
        let of_entries = free.into_iter().filter_map(|entry| {
            let score = Raw::of(run.result(Place { task, entry, case })).accepted()?;
            Some(Self { score, holder: plan.entries[entry].name.clone() })
        });
        let merit = |best: &Self| plan.objective.merit(best.score);
        of_versions.chain(of_entries).reduce(|a, b| if merit(&b) > merit(&a) { b } else { a })
    }

    /// An accepted score as a share of this one, from 0 to 1.
    pub(crate) fn share_of(&self, score: f64) -> f64 {
        share(score, self.score)
    }
}
