//! Which matches a report lists, and what it calls their cases.

use std::collections::HashMap;
use std::io;
use std::sync::OnceLock;

use super::{Report, Shown, TaskReport};
use crate::contest::Expectation;
use crate::game::Verdict;
use crate::run::{Pairing, Place};
use crate::score::{ScoreTable, Standing};

/// What is worked out once for a whole run, and shared by the reports that are split from it.
pub(super) struct Lookups {
    pub tables: Vec<ScoreTable>,
    /// By task and entry. A match is marked even if the weaker entry's row is not shown.
    pub weaker_sandboxes: HashMap<(usize, usize), String>,
    /// Each entry's matches on each case of a tournament.
    pairings: OnceLock<HashMap<Place, Vec<Pairing>>>,
}

impl Lookups {
    pub(super) fn new(tables: Vec<ScoreTable>, tasks: &[TaskReport]) -> Self {
        let marks = tasks.iter().flat_map(|task| {
            let rows = task.entries.iter();
            rows.filter_map(|row| Some(((task.index, row.entry), row.weaker_sandbox.clone()?)))
        });
        Self { tables, weaker_sandboxes: marks.collect(), pairings: OnceLock::new() }
    }
}

impl<'a> Report<'a> {
    /// All the matches that are shown: by task, entry and case, or in a tournament by case.
    pub(crate) fn matches(&self) -> impl Iterator<Item = io::Result<Shown<'a>>> {
        self.shown_tasks().flat_map(move |task| {
            let mut alone = Vec::from_iter(task.entries.iter().filter(|row| row.rated.is_none()));
            // The plan's order is that of the real names, which would give the aliases away.
            alone.sort_by_key(|row| (self.run.is_anonymous().then_some(&row.name), row.entry));
            let places = alone.into_iter().flat_map(|row| self.places_of(task.index, row.entry));
            let with_rivals = self.pairings(task.index).map(|pairing| self.shown_match(&pairing));
            places.map(|place| self.shown(place)).chain(with_rivals)
        })
    }

    /// The matches of one entry that are shown, in case order.
    pub(crate) fn places_of(&self, task: usize, entry: usize) -> impl Iterator<Item = Place> {
        let places = (0..self.tasks[task].case_count).map(move |case| Place { task, entry, case });
        places.filter(|&place| self.lists(place))
    }

    /// The matches of a tournament that are shown, case by case.
    pub(crate) fn pairings(&self, task: usize) -> impl Iterator<Item = Pairing> {
        (0..self.tasks[task].case_count).flat_map(move |case| self.pairings_with(task, case, &[]))
    }

    /// The matches on one case of a tournament that are shown, and in which all of `entries` play.
    pub(super) fn pairings_with(
        &self,
        task: usize,
        case: usize,
        entries: &[usize],
    ) -> Vec<Pairing> {
        let plan = &self.run.plan;
        let mut pairings = match (plan.tasks[task].tournament, self.own_entry(task)) {
            (None, _) => Vec::new(),
            (_, Some(entry)) => self.indexed_pairings(Place { task, entry, case }),
            (_, None) => Vec::from_iter(plan.pairings_on(task, case)),
        };
        pairings.retain(|pairing| {
            entries.iter().all(|entry| pairing.entries.contains(entry))
                && self.filter.admits_match(self.run, pairing)
        });
        // The plan's own order would give anonymous entrants away, so these go by name.
        pairings.sort_by_cached_key(|pairing| plan.tasks[task].names(&pairing.entries));
        pairings
    }

    /// Finds an entry's matches without going through its rivals', as feedback must in a large class.
    fn indexed_pairings(&self, place: Place) -> Vec<Pairing> {
        let index = self.lookups.pairings.get_or_init(|| {
            let mut index: HashMap<Place, Vec<Pairing>> = HashMap::new();
            for pairing in self.run.plan.pairings().filter(|pairing| pairing.entries.len() > 1) {
                for &entry in &pairing.entries {
                    let place = Place { task: pairing.task, entry, case: pairing.case };
                    index.entry(place).or_default().push(pairing.clone());
                }
            }
            index
        });
        index.get(&place).cloned().unwrap_or_default()
    }

    /// The matches that an entry has played against rivals on one case.
    pub(crate) fn seatings(&self, place: Place) -> impl Iterator<Item = io::Result<Shown<'a>>> {
        let pairings = self.pairings_with(place.task, place.case, &[place.entry]);
        pairings.into_iter().map(|pairing| self.shown_match(&pairing))
    }

    /// In feedback, the entrant's entry in a task.
    pub(super) fn own_entry(&self, task: usize) -> Option<usize> {
        self.tasks[task].entries.first().map(|row| row.entry).filter(|_| self.audience.is_entrant())
    }

    /// Whether an entry has a result on a case, and the filter admits that result.
    pub(crate) fn lists(&self, place: Place) -> bool {
        self.filter.admits(self.run, place)
    }

    /// A match's verdict, which any audience may see. Unlike [`shown`](Self::shown), this reads no file.
    pub(crate) fn verdict(&self, place: Place) -> Option<Verdict> {
        self.run.result(place).map(|summary| summary.verdict)
    }

    pub(crate) fn raw_score(&self, place: Place) -> Option<f64> {
        self.run.result(place).map(|summary| summary.score)
    }

    /// What each of a task's matches counts for, which any audience may see.
    pub(crate) fn scores(&self, task: usize) -> &ScoreTable {
        &self.lookups.tables[task]
    }

    /// Whether the entry of `row` is expected to fail as it did in this match.
    pub(crate) fn is_expected_failure(
        &self,
        row: &Standing,
        place: Place,
        verdict: Verdict,
    ) -> bool {
        let is_first = row.failure.is_some_and(|(case, _)| case == place.case);
        match &self.run.plan.tasks[place.task].entries[place.entry].expect {
            None | Some(Expectation::Verdict(Verdict::Accepted)) => false,
            Some(Expectation::Verdict(first)) => !is_first || verdict == *first,
            Some(Expectation::Among { permitted, .. }) => permitted.contains(&verdict),
        }
    }

    /// Whether a case's matches show no more than their verdicts, scores and times.
    pub(crate) fn hides(&self, task: usize, case: usize) -> bool {
        // Any message or replay can name its author.
        let is_nameless = self.run.is_anonymous() && !self.audience.is_entrant();
        is_nameless || !self.audience.sees_hidden() && !self.run.plan.tasks[task].is_sample(case)
    }

    /// A hidden file's name can give its case away, so the public sees only its number.
    pub(crate) fn case_name(&self, task: usize, case: usize) -> String {
        let plan = &self.run.plan.tasks[task];
        if let Some(file) = plan.files.get(case).filter(|_| self.hides(task, case)) {
            return format!("{}{}", if file.seed.is_some() { "" } else { "file " }, case + 1);
        }
        let mut name = plan.case_name(case);
        self.audience.cut_text(&mut name);
        name
    }

    /// What a link calls a case. Unlike the case's number, this stays when other cases are added.
    pub(crate) fn case_id(&self, task: usize, case: usize) -> String {
        let name = self.run.plan.tasks[task].case_name(case);
        if name == self.case_name(task, case) {
            return name;
        }
        let secret = self.run.plan.seed.derive(&format!("link to {name}")).to_string();
        format!("hidden-{:.10}", blake3::hash(secret.as_bytes()).to_hex())
    }
}
