//! What a served page fetches in place of the data that a file holds. `live.js` is the other side.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::matches::{GridCell, ListedCase, Messages, Selection, listed};
use super::meetings::{Meeting, Meetings};
use super::summary::Overview;
use super::task::TaskTab;
use crate::game::Games;
use crate::report::Report;
use crate::report::html::replay::Replay;
use crate::report::model::ReplaySource;
use crate::text::{visible, visible_lines};

/// Every viewer fetches this many matches with each update. The others are a click away.
const MATCHES_AT_ONCE: usize = 4000;

/// Which cases the grids hold. The grid of `task` holds those around `from`, and the others their first.
#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Window {
    task: Option<String>,
    /// Counted from 0.
    from: Option<usize>,
}

/// What the server is doing.
#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct LiveStatus {
    pub is_grading: bool,
    /// Why the page may be out of date.
    pub problem: Option<String>,
}

impl LiveStatus {
    /// Hides the problem's words, since an error can quote any line of the contest file, and any path.
    pub(crate) fn for_public(self) -> Self {
        let words = "the server has a problem, which its terminal shows";
        Self { problem: self.problem.map(|_| words.to_owned()), ..self }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct LiveResults<'a> {
    status: LiveStatus,
    /// Absent until the run has begun.
    contest: Option<Overview>,
    tasks: Vec<TaskTab<'a>>,
}

/// The standings and a window of the matches, as JSON. There is no report before the run begins.
pub(crate) fn live_results(
    report: Option<&Report<'_>>,
    window: &Window,
    status: &LiveStatus,
) -> io::Result<Vec<u8>> {
    let status = LiveStatus { problem: status.problem.as_ref().map(visible_lines), ..*status };
    let mut results =
        LiveResults { status, contest: report.map(Overview::new).transpose()?, tasks: Vec::new() };
    if let Some(report) = report {
        for task in report.shown_tasks() {
            let size = (MATCHES_AT_ONCE / report.tasks.len() / task.entry_count.max(1)).max(1);
            let from = window.from.filter(|_| window.task == Some(visible(&task.name)));
            let first = from.unwrap_or(0).min(task.case_count.saturating_sub(1)) / size * size;
            results
                .tasks
                .push(TaskTab::new(report, &Selection::of_cases(task, first..first + size))?);
        }
    }
    Ok(serde_json::to_vec(&results)?)
}

/// A match as the page's links name it. Without `entry`, no replay is read.
#[derive(Deserialize)]
pub(crate) struct MatchQuery {
    task: String,
    on: String,
    entry: Option<String>,
    with: Option<String>,
    /// In a tournament, which of the entry's matches on the case. By default it is the worst.
    seating: Option<String>,
    /// Asks only for the replays' stamps, by which an open page tells whether it needs them again.
    #[serde(default)]
    peek: bool,
}

/// Two entries of a tournament, as the page's links name them.
#[derive(Deserialize)]
pub(crate) struct PairQuery {
    task: String,
    entry: String,
    against: String,
}

impl PairQuery {
    /// The matches in which the two met.
    pub(crate) fn find(&self, report: &Report<'_>) -> io::Result<Option<Meetings>> {
        let named = report.shown_tasks().find(|task| visible(&task.name) == self.task);
        let Some(task) = named.filter(|_| self.entry != self.against) else { return Ok(None) };
        let row = |name: &String| task.entries.iter().find(|row| visible(&row.name) == *name);
        let pair = row(&self.entry).zip(row(&self.against));
        pair.map(|(a, b)| Meetings::of_pair(report, task.index, [a.entry, b.entry])).transpose()
    }
}

/// Every entry's result on the case at `column`, with the cases before and after it.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct FoundMatch {
    cases: Vec<ListedCase>,
    column: usize,
    messages: Vec<String>,
    matches: BTreeMap<String, Option<GridCell>>,
    /// In a tournament, the entry's matches on the case.
    seatings: Vec<Meeting>,
    /// For each replay that was asked for, a word that changes whenever its match is played again.
    stamps: BTreeMap<String, String>,
    /// The replays that were asked for, by entry.
    replays: BTreeMap<String, ReplayOrFault>,
    #[serde(skip)]
    sources: BTreeMap<String, ReplaySource>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
enum ReplayOrFault {
    Replay(Box<Replay>),
    Fault(&'static str),
}

impl FoundMatch {
    pub(crate) fn find(report: &Report<'_>, query: &MatchQuery) -> io::Result<Option<Self>> {
        let named = report.shown_tasks().find(|task| visible(&task.name) == query.task);
        let Some(task) = named else { return Ok(None) };
        let is_linked = |&case: &usize| visible(report.case_id(task.index, case)) == query.on;
        let Some(case) = (0..task.case_count).find(is_linked) else { return Ok(None) };
        let cases =
            Selection::of_cases(task, case.saturating_sub(1)..case + 2).listed_cases(report);
        let (mut found, mut messages) =
            (Self { cases, column: case.min(1), ..Self::default() }, Messages::new());
        for row in &task.entries {
            let (name, place) = (visible(&row.name), task.place(row, case));
            let [is_entry, is_beside] =
                [&query.entry, &query.with].map(|one| one.as_ref() == Some(&name));
            let shown = listed(report, place)?;
            let cell = shown.as_ref().map(|shown| GridCell::new(report, shown, &mut messages));
            let mut source = shown.filter(|_| is_entry || is_beside).and_then(|shown| shown.replay);
            for shown in is_entry.then(|| report.seatings(place)).into_iter().flatten() {
                let mut meeting = Meeting::new(report, task.index, case, shown?);
                if query.seating.as_ref() == Some(&meeting.name) {
                    source = meeting.source.take().map(|replay| replay.seen_by(&row.name));
                }
                found.seatings.push(meeting);
            }
            if let Some(source) = source {
                found.stamps.insert(name.clone(), format!("{:x}", source.stamp()));
                found.sources.extend((!query.peek).then(|| (name.clone(), source)));
            }
            found.matches.insert(name, cell);
        }
        Ok(Some(Self { messages: messages.into_list(), ..found }))
    }

    /// Reads the replays, which may take a while.
    pub(crate) fn into_json(mut self, games: &Games) -> serde_json::Result<Vec<u8>> {
        for (name, source) in std::mem::take(&mut self.sources) {
            let read = source.read_whole(games).map(Box::new);
            self.replays
                .insert(name, read.map_or_else(ReplayOrFault::Fault, ReplayOrFault::Replay));
        }
        serde_json::to_vec(&self)
    }
}
