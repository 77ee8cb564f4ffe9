//! What a package says about a time limit that it leaves to be measured.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::contest::description::EntryDescription;
use crate::contest::{Assignment, TaskEntry};

/// How a time limit follows from the slowest match.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Margin {
    pub factor: f64,
    /// The limit is a multiple of this many seconds.
    pub resolution: f64,
}

impl Margin {
    pub(crate) fn limit_for(self, slowest: Duration) -> Duration {
        let steps = (slowest.as_secs_f64() * self.factor / self.resolution).ceil().max(1.0);
        Duration::from_millis((steps * self.resolution * 1e3).round() as u64)
    }
}

/// A time limit that has yet to be measured.
pub(crate) struct Timing {
    pub margin: Margin,
    pub submissions: Vec<EntryDescription>,
    /// For each submission, the cases on which the limit must leave room for it.
    pub timed: Vec<Timed>,
}

/// A [`Timing`] in a sealed task.
pub(crate) struct PendingTiming {
    pub timing: Timing,
    pub submissions: Vec<TaskEntry>,
    /// For each of the task's entries, whether it keeps a time limit of its own.
    pub has_own_time: Vec<bool>,
}

/// Whether some assignments leave no time limit to be measured.
pub(in crate::contest) fn sets_time(assignments: &[Assignment]) -> bool {
    assignments.iter().any(|given| {
        given.name == "time" || given.name == "no-time-limits" && given.words == ["true"]
    })
}

pub(crate) enum Timed {
    OnEveryCase,
    OnCases(BTreeSet<usize>),
}

impl Timed {
    /// For a task whose cases are not the package's, so that their positions mean nothing.
    pub(super) fn forget_cases(&mut self) {
        if let Self::OnCases(cases) = self {
            cases.clear();
        }
    }
}

impl Timing {
    /// Whether the limit must leave room for an entry on a case.
    pub(crate) fn counts(&self, entry: usize, case: usize) -> bool {
        match &self.timed[entry] {
            Timed::OnEveryCase => true,
            Timed::OnCases(cases) => cases.contains(&case),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_least_multiple_of_the_resolution_that_leaves_the_margin() {
        let limit = |factor, resolution, millis| {
            Margin { factor, resolution }.limit_for(Duration::from_millis(millis)).as_millis()
        };
        assert_eq!([0, 500, 501].map(|millis| limit(2.0, 1.0, millis)), [1000, 1000, 2000]);
        assert_eq!([limit(5.0, 1.0, 450), limit(2.0, 0.1, 130)], [3000, 300]);
    }
}
