//! Which of a task's matches the page lists, and what it says of each.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use crate::game::Verdict;
use crate::report::model::Shown;
use crate::report::{Report, TaskReport};
use crate::run::Place;
use crate::score::Standing;
use crate::text::{visible, visible_lines};

const MATCHES_OF_A_PAGE: usize = 75_000;
const MATCHES_OF_A_TASK: usize = 25_000;
const CASES_OF_A_TASK: usize = 2500;
/// Messages are cut at `LONG_MESSAGE` characters until they fill this many bytes, then at `SHORT_MESSAGE`.
const MESSAGE_BYTES: usize = 1 << 20;
const LONG_MESSAGE: usize = 4000;
pub(super) const SHORT_MESSAGE: usize = 160;

/// The part of a task that is in the page.
pub(super) struct Selection<'a> {
    pub task: &'a TaskReport,
    pub cases: BTreeSet<usize>,
    /// How many of the cases are simply the task's first ones, and so a fair sample.
    pub leading: usize,
}

impl<'a> Selection<'a> {
    /// All cases if they fit. Otherwise the first ones, with a fifth of the room for later bad ones.
    pub(super) fn new(report: &Report<'_>, task: &'a TaskReport) -> Self {
        let matches = MATCHES_OF_A_TASK.min(MATCHES_OF_A_PAGE / report.shown_tasks().count());
        let room = (matches / task.entries.len().max(1)).clamp(1, CASES_OF_A_TASK);
        let leading = if task.case_count <= room { task.case_count } else { room - room / 5 };
        let mut selection = Self::of_cases(task, 0..leading);

        let first_failures = task.entries.iter().filter_map(|row| Some(row.failure?.0));
        let worst = task.entries.iter().flat_map(worst_cases).copied();
        let failing: Vec<_> = task.entries.iter().filter(|row| row.failure.is_some()).collect();
        let later_failures = (leading..task.case_count)
            .filter(|&case| failing.iter().any(|row| is_failure(report, task.place(row, case))));
        for case in first_failures.chain(worst).chain(later_failures) {
            if selection.cases.len() == room {
                break;
            }
            selection.cases.insert(case);
        }
        selection
    }

    /// Exactly these cases.
    pub(super) fn of_cases(task: &'a TaskReport, cases: Range<usize>) -> Self {
        let cases = cases.start..cases.end.min(task.case_count);
        Self { task, leading: cases.len(), cases: cases.collect() }
    }

    pub(super) fn listed_cases(&self, report: &Report<'_>) -> Vec<ListedCase> {
        self.cases.iter().map(|&case| ListedCase::new(report, self.task.index, case)).collect()
    }
}

/// The cases of a benchmarked program's lowest scores.
pub(super) fn worst_cases(row: &Standing) -> &[usize] {
    row.performance.as_ref().map_or(&[], |own| &own.worst)
}

pub(super) fn is_failure(report: &Report<'_>, place: Place) -> bool {
    report.verdict(place).is_some_and(|verdict| verdict != Verdict::Accepted)
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct ListedCase {
    /// The number from 1 among all the task's cases.
    number: usize,
    /// What a link calls the case.
    id: String,
    name: String,
    is_hidden: bool,
}

impl ListedCase {
    pub(super) fn new(report: &Report<'_>, task: usize, case: usize) -> Self {
        Self {
            number: case + 1,
            id: visible(report.case_id(task, case)),
            name: visible(report.case_name(task, case)),
            is_hidden: report.hides(task, case),
        }
    }
}

/// A match's verdict, score and CPU milliseconds, the index of its message, the path of its
/// transcript within the run, its seed, and whether the run has a replay of it for this audience.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct GridCell(Verdict, f64, u64, usize, Option<String>, Option<String>, bool);

impl GridCell {
    pub(super) fn new(report: &Report<'_>, shown: &Shown<'_>, messages: &mut Messages) -> Self {
        Self(
            shown.verdict,
            shown.score,
            shown.cpu_ms,
            messages.index_of(shown.message.as_deref().unwrap_or_default()),
            path_in_run(report, shown),
            shown.seed.as_ref().map(visible),
            shown.replay.is_some(),
        )
    }
}

/// An entry's result on a case, if the report lists one.
pub(super) fn listed<'a>(report: &Report<'a>, place: Place) -> io::Result<Option<Shown<'a>>> {
    report.lists(place).then(|| report.shown(place)).transpose()
}

/// The path of a match's transcript within the run, which only the host is told.
pub(super) fn path_in_run(report: &Report<'_>, shown: &Shown<'_>) -> Option<String> {
    let (path, run) = shown.transcript.as_ref().zip(report.private.as_ref())?;
    Path::new(path).strip_prefix(run.folder).ok()?.to_str().map(visible)
}

/// Holds each distinct message once. Index 0 is the empty message.
pub(super) struct Messages {
    indices: HashMap<String, usize>,
    bytes: usize,
}

impl Messages {
    pub(super) fn new() -> Self {
        Self { indices: HashMap::from([(String::new(), 0)]), bytes: 0 }
    }

    fn index_of(&mut self, message: &str) -> usize {
        let longest = if self.bytes < MESSAGE_BYTES { LONG_MESSAGE } else { SHORT_MESSAGE };
        let next = self.indices.len();
        *self.indices.entry(beginning(message, longest)).or_insert_with_key(|text| {
            self.bytes += text.len();
            next
        })
    }

    pub(super) fn into_list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.indices.len()];
        self.indices.into_iter().for_each(|(text, index)| list[index] = text);
        list
    }
}

/// The first `characters` characters of a text, with its control characters escaped.
pub(super) fn beginning(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => visible_lines(&text[..end]) + "…",
        None => visible_lines(text),
    }
}
