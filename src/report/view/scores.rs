//! What is worked out once for a run, and shared by all the views of it.

use std::collections::HashMap;
use std::io;
use std::sync::OnceLock;

use super::Audience;
use crate::contest::Person;
use crate::run::{Pairing, Place, Run};
use crate::score::{Overall, ScoreTable, Standing, class, standings};

pub(super) struct Scores {
    pub tasks: Vec<TaskScores>,
    pub overall: Rows<Overall>,
    pub has_cautions: bool,
    pub is_anyone_in_two_tasks: bool,
    pub unplayed: OnceLock<usize>,
    /// Each entry's matches on each case of a tournament.
    pairings: OnceLock<HashMap<Place, Vec<Pairing>>>,
}

pub(super) struct TaskScores {
    /// Ranked among all entries, whatever the filter.
    pub standings: Rows<Standing>,
    /// For each entry, its position among the standings.
    positions: Vec<usize>,
    /// The roster's people who have no entry.
    pub missing: Rows<Person>,
    /// By entry.
    pub identical: Vec<Option<String>>,
}

/// Rows in their order, of which one is found by its name without a search through the others.
pub(super) struct Rows<T> {
    rows: Vec<T>,
    by_name: HashMap<String, Vec<usize>>,
}

impl<T> Rows<T> {
    fn new(rows: Vec<T>, name: impl Fn(&T) -> String) -> Self {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        rows.iter()
            .enumerate()
            .for_each(|(at, row)| by_name.entry(name(row)).or_default().push(at));
        Self { rows, by_name }
    }

    /// Those with one of these names, or all if there is no name.
    pub(super) fn named<'r>(
        &'r self,
        names: &[String],
    ) -> impl Iterator<Item = &'r T> + use<'r, T> {
        let all = if names.is_empty() { &self.rows[..] } else { &[] };
        let positions = names.iter().filter_map(|name| self.by_name.get(name)).flatten().copied();
        let positions = std::collections::BTreeSet::from_iter(positions);
        all.iter().chain(positions.into_iter().map(|at| &self.rows[at]))
    }
}

impl TaskScores {
    pub(super) fn of_entry(&self, entry: usize) -> &Standing {
        &self.standings.rows[self.positions[entry]]
    }
}

impl Scores {
    pub(super) fn of(run: &Run, tables: &[ScoreTable], audience: Audience) -> io::Result<Self> {
        let of_task = |(task, table)| standings(run, task, table);
        let mut all = tables.iter().enumerate().map(of_task).collect::<io::Result<Vec<_>>>()?;
        if audience != Audience::Host {
            all.iter_mut().flatten().for_each(|row| make_public(row, audience));
        }
        let overall = Overall::of(&run.plan, &all);
        let tasks = all.into_iter().zip(&run.plan.tasks).map(|(rows, plan)| {
            let mut positions = vec![0; rows.len()];
            rows.iter().enumerate().for_each(|(at, row)| positions[row.entry] = at);
            TaskScores {
                standings: Rows::new(rows, |row| plan.entries[row.entry].name.clone()),
                positions,
                missing: Rows::new(class::missing(&run.plan, plan), |person| person.name.clone()),
                identical: class::identical(plan),
            }
        });
        Ok(Self {
            tasks: tasks.collect(),
            has_cautions: overall.iter().any(|row| !row.cautions.is_empty()),
            is_anyone_in_two_tasks: overall.iter().any(|row| row.tasks() > 1),
            overall: Rows::new(overall, |row| row.entry.clone()),
            unplayed: OnceLock::new(),
            pairings: OnceLock::new(),
        })
    }

    pub(super) fn pairings_of(&self, run: &Run, place: Place) -> Vec<Pairing> {
        let index = self.pairings.get_or_init(|| {
            let mut index: HashMap<Place, Vec<Pairing>> = HashMap::new();
            for pairing in run.plan.pairings().filter(|pairing| pairing.entries.len() > 1) {
                for &entry in &pairing.entries {
                    let place = Place { task: pairing.task, entry, case: pairing.case };
                    index.entry(place).or_default().push(pairing.clone());
                }
            }
            index
        });
        index.get(&place).cloned().unwrap_or_default()
    }
}

/// A judge's error and an unmet expectation can name hidden cases, and quote the judge.
fn make_public(row: &mut Standing, audience: Audience) {
    if let Some(error) = &mut row.judge_error {
        const WORDS: &str = "its score could not be worked out";
        row.notes.iter_mut().for_each(|note| *note = note.replace(&*error, WORDS));
        WORDS.clone_into(error);
    }
    row.surprise.iter_mut().for_each(|words| "it did not do as expected".clone_into(words));
    row.notes.iter_mut().for_each(|note| audience.cut_text(note));
}
