//! Which of a task's matches the page lists, and what it says of each.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::Range;

use serde::Serialize;

use crate::game::Verdict;
use crate::report::View;
use crate::run::Place;
use crate::text::{visible, visible_lines};

const MATCHES_OF_A_PAGE: usize = 75_000;
const MATCHES_OF_A_TASK: usize = 25_000;
const CASES_OF_A_TASK: usize = 2500;
/// Messages are whole, up to `LONG_MESSAGE`, until they fill this. Then they get `SHORT_MESSAGE`.
const MESSAGE_BYTES: usize = 1 << 20;
const LONG_MESSAGE: usize = 4000;
pub(super) const SHORT_MESSAGE: usize = 160;

/// The part of a task that is in the page.
pub(super) struct Selection {
    pub task: usize,
    /// Best first.
    pub entries: Vec<usize>,
    pub cases: BTreeSet<usize>,
    /// How many of the cases are simply the first, and so a fair sample.
    pub leading: usize,
}

impl Selection {
    /// All cases if they fit. Else the first, with a fifth of the room for later bad ones.
    pub(super) fn new(view: &View<'_>, task: usize, task_count: usize) -> Self {
        let entries: Vec<usize> = view.standings(task).map(|row| row.entry).collect();
        let matches = MATCHES_OF_A_TASK.min(MATCHES_OF_A_PAGE / task_count);
        let room = (matches / entries.len().max(1)).clamp(1, CASES_OF_A_TASK);
        let count = view.cases(task);
        let leading = if count <= room { count } else { room - room / 5 };
        let mut selection = Self { task, entries, cases: (0..leading).collect(), leading };

        let first_failures = view.standings(task).filter_map(|row| Some(row.failure?.0));
        let worst = selection.entries.iter().flat_map(|&entry| worst_cases(view, entry)).copied();
        let failing: Vec<_> = view.standings(task).filter(|row| row.failure.is_some()).collect();
        let later_failures = (leading..count).filter(|&case| {
            failing.iter().any(|row| is_failure(view, Place { task, entry: row.entry, case }))
        });
        for case in first_failures.chain(worst).chain(later_failures) {
            if selection.cases.len() == room {
                break;
            }
            selection.cases.insert(case);
        }
        selection
    }

    /// Exactly these cases.
    pub(super) fn of_cases(view: &View<'_>, task: usize, cases: Range<usize>) -> Self {
        let entries = view.standings(task).map(|row| row.entry).collect();
        let cases = cases.start..cases.end.min(view.cases(task));
        Self { task, entries, leading: cases.len(), cases: cases.collect() }
    }

    pub(super) fn place(&self, entry: usize, case: usize) -> Place {
        Place { task: self.task, entry, case }
    }
}

/// The cases of a benchmarked program's lowest scores.
pub(super) fn worst_cases<'a>(view: &'a View<'_>, entry: usize) -> &'a [usize] {
    view.benchmark.as_ref().map_or(&[], |benchmark| &benchmark.programs[entry].worst)
}

pub(super) fn is_failure(view: &View<'_>, place: Place) -> bool {
    view.run.result(place).is_some_and(|summary| summary.verdict != Verdict::Accepted)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Case {
    /// Among all the task's cases, from 1.
    number: usize,
    id: String,
    name: String,
    is_hidden: bool,
}

impl Case {
    pub(super) fn new(view: &View<'_>, task: usize, case: usize) -> Self {
        Self {
            number: case + 1,
            id: visible(view.case_id(task, case)),
            name: visible(view.case_name(task, case)),
            is_hidden: view.hides(task, case),
        }
    }
}

/// Verdict, score, CPU milliseconds, the index of its message, and its transcript within the run.
#[derive(Serialize)]
pub(super) struct Match(Verdict, f64, u64, usize, Option<String>);

impl Match {
    /// `None` if the view has no such match.
    pub(super) fn new(
        view: &View<'_>,
        place: Place,
        messages: &mut Messages,
    ) -> io::Result<Option<Self>> {
        if !view.filter.admits(view.run, place) {
            return Ok(None);
        }
        let shown = view.shown(place)?;
        let path = shown.details.as_ref().and_then(|details| details.replay.as_ref());
        let path = path.filter(|_| view.is_for_host());
        let path = path.and_then(|path| path.strip_prefix(&view.run.path).ok()?.to_str());
        let message = messages.index_of(shown.message().unwrap_or_default());
        Ok(Some(Self(shown.verdict, shown.score, shown.cpu_ms, message, path.map(visible))))
    }
}

/// Each distinct message once, after the empty one.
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

/// At most so many characters, made visible.
pub(super) fn beginning(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => visible_lines(&text[..end]) + "…",
        None => visible_lines(text),
    }
}
