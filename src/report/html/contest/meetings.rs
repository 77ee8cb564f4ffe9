//! A tournament's matches one by one, which the grid sums up by entry and case.

use std::io;

use serde::Serialize;

use super::matches::{ListedCase, SHORT_MESSAGE, beginning, path_in_run};
use crate::game::Verdict;
use crate::game::external::RESULT_DETAIL;
use crate::report::model::{ReplaySource, Shown};
use crate::report::{Report, TaskReport};
use crate::text::visible;

/// The most matches that a page lists of all its tournaments, and for each entry of one.
const MEETINGS_OF_A_PAGE: usize = 8000;
const MEETINGS_OF_AN_ENTRY: usize = 1000;

/// One match between rivals.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Meeting {
    case: ListedCase,
    /// What a link calls the match among those on its case.
    pub name: String,
    /// Each seat's name, rank and verdict. A match without a result has no ranks.
    seats: Vec<(String, Option<u8>, Verdict)>,
    /// The match counts for nobody, since one of its entries is held.
    is_left_out: bool,
    message: String,
    /// The path of the transcript within the run.
    transcript: Option<String>,
    seed: Option<String>,
    /// Whether the run has a replay of the match for this audience.
    has_replay: bool,
    #[serde(skip)]
    pub source: Option<ReplaySource>,
}

impl Meeting {
    pub(super) fn new(report: &Report<'_>, task: usize, case: usize, shown: Shown<'_>) -> Self {
        let seats = shown.seats.iter().map(|seat| (visible(seat.name), seat.rank, seat.verdict));
        Self {
            case: ListedCase::new(report, task, case),
            name: visible(&shown.entry),
            seats: seats.collect(),
            is_left_out: shown.is_left_out,
            message: beginning(&ending(&shown), SHORT_MESSAGE),
            transcript: path_in_run(report, &shown),
            seed: shown.seed.as_ref().map(visible),
            has_replay: shown.replay.is_some(),
            source: shown.replay,
        }
    }

    /// Each loser with an entry that beat it, if the match counts.
    pub(super) fn losses(&self) -> impl Iterator<Item = [&str; 2]> {
        let seats = || self.seats.iter().filter(|_| !self.is_left_out);
        seats().flat_map(move |(loser, rank, _)| {
            seats()
                .filter(move |(_, better, _)| better < rank)
                .map(|(winner, ..)| [&**loser, winner])
        })
    }
}

/// How a match ended. Unless a judge has named the cause, the seat in last place tells it.
fn ending(shown: &Shown<'_>) -> String {
    let seats = shown.details.iter().flat_map(|details| details.record.ranked());
    let cause = seats.max_by_key(|seat| seat.rank).and_then(|last| {
        let outcome = &last.result.outcome;
        let is_told =
            outcome.verdict == Verdict::Accepted && outcome.details.contains_key(RESULT_DETAIL);
        let words = outcome.message.lines().next().filter(|_| !is_told)?;
        Some(format!("{}: {words}", visible(&last.name)))
    });
    cause.unwrap_or_else(|| shown.first_line().to_owned())
}

/// The matches of a tournament, or of two of its entries, in the order of the cases.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Meetings {
    pub(super) matches: Vec<Meeting>,
    /// Whether none was left out for lack of room.
    is_whole: bool,
}

impl Meetings {
    /// As many of a task's matches as a file has room for. A task without rivals has none.
    pub(super) fn of_task(report: &Report<'_>, task: &TaskReport) -> io::Result<Self> {
        let tournaments = report.shown_tasks().filter(|task| task.tournament.is_some()).count();
        let room = MEETINGS_OF_A_PAGE / tournaments.max(1);
        Self::sample(report, task.index, &[], room.min(MEETINGS_OF_AN_ENTRY * task.entry_count))
    }

    pub(super) fn of_pair(report: &Report<'_>, task: usize, pair: [usize; 2]) -> io::Result<Self> {
        Self::sample(report, task, &pair, MEETINGS_OF_AN_ENTRY * pair.len())
    }

    fn sample(
        report: &Report<'_>,
        task: usize,
        entries: &[usize],
        room: usize,
    ) -> io::Result<Self> {
        let sample = report.sample_of_matches(task, entries, room)?;
        let matches = sample.matches.into_iter();
        let matches = matches.map(|(case, shown)| Meeting::new(report, task, case, shown));
        Ok(Self { matches: matches.collect(), is_whole: sample.is_whole })
    }
}
