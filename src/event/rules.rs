//! The `[event]` table.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Moment, Records, Refusal, Submission};
use crate::process::show_bytes;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct EventRules {
    pub start: Option<Moment>,
    pub end: Option<Moment>,
    pub ranking: Ranking,
    pub penalty_minutes: i64,
    pub freeze: Option<Duration>,
    /// The least time between an entrant's submissions.
    pub interval: Duration,
    /// The most bytes in one submission.
    pub max_size: u64,
    pub offers_kit: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ranking {
    #[default]
    Points,
    Icpc,
}

/// Which of an entrant's submissions to a task counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Counts {
    Best,
    /// The last that builds.
    Last,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Phase {
    Before,
    Running,
    Ended,
}

/// What has happened to the freeze, which later changes to the rules cannot undo.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Freeze {
    /// When it began, once a submission has come during it. So moving the end reveals nothing.
    pub begun: Option<Moment>,
    /// A thaw ends a freeze that began at this moment or earlier. If the end is moved, another can follow.
    pub thawed: Option<Moment>,
}

impl Default for EventRules {
    fn default() -> Self {
        Self {
            start: None,
            end: None,
            ranking: Ranking::Points,
            penalty_minutes: 20,
            freeze: None,
            interval: Duration::from_secs(10),
            max_size: 8 << 20,
            offers_kit: true,
        }
    }
}

impl EventRules {
    pub(crate) fn phase_at(&self, moment: Moment) -> Phase {
        if self.start.is_some_and(|start| moment < start) {
            Phase::Before
        } else if self.end.is_some_and(|end| moment >= end) {
            Phase::Ended
        } else {
            Phase::Running
        }
    }

    pub(crate) fn freeze_start(&self) -> Option<Moment> {
        Some(self.end?.minus(self.freeze?).max(self.start.unwrap_or_default()))
    }

    /// From when minutes are counted. An event without a `start` began with its database.
    pub(crate) fn start_of(&self, created: Moment, submissions: &[Submission]) -> Moment {
        self.start
            .unwrap_or_else(|| submissions.iter().map(|one| one.time).fold(created, Moment::min))
    }

    /// When the freeze began or will begin, unless it has been thawed.
    pub(crate) fn hides_from(&self, freeze: Freeze) -> Option<Moment> {
        // A freeze from before the start belongs to a rehearsal.
        let begun = freeze.begun.filter(|begun| self.phase_at(*begun) != Phase::Before);
        let starts = [Some(self.freeze_start()?), begun].into_iter().flatten();
        starts.filter(|start| freeze.thawed.is_none_or(|thawed| thawed < *start)).min()
    }

    /// Whether a submission takes part at all.
    pub(crate) fn takes(&self, submission: &Submission) -> bool {
        !submission.is_left_out && self.phase_at(submission.time) == Phase::Running
    }

    /// Whether only its owner and the host may see a submission's result.
    pub(crate) fn hides(&self, submission: &Submission, freeze: Freeze) -> bool {
        !submission.is_revealed
            && self.hides_from(freeze).is_some_and(|from| submission.time >= from)
    }

    pub(crate) fn too_large(&self) -> Refusal {
        Refusal::TooLarge(format!(
            "it is too large: a submission is at most {}",
            show_bytes(self.max_size)
        ))
    }

    /// The time that a thaw gets if it is asked for now. It is refused if it would only call off a freeze
    /// that is still to come. The host may have dated submissions into such a freeze, as in a rehearsal.
    pub(crate) fn thaw_time(&self, now: Moment, records: &Records) -> Result<Moment, Refusal> {
        match (self.hides_from(records.freeze), records.freeze.thawed) {
            (None, Some(thawed)) if self.freeze.is_some() => Ok(thawed),
            (None, _) => Err(Refusal::Forbidden("this event has no freeze".to_owned())),
            (Some(start), _)
                if now < start && records.submissions.iter().all(|one| one.time < start) =>
            {
                Err(Refusal::Forbidden(format!("the freeze begins only at {start}")))
            }
            (Some(start), _) => Ok(now.max(start)),
        }
    }
}
