//! Cuts a run down to some of its entries, in memory. The result is a run like any other, so the
//! standings and every format work on it unchanged.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::sync::OnceLock;

use super::EventPlan;
use crate::contest::{Class, Rivals, Tournament};
use crate::run::plan::TaskPlan;
use crate::run::{Plan, Run};

/// What is kept of one task.
#[derive(Default)]
pub(crate) struct Part {
    pub task: usize,
    /// Positions among the task's entries.
    pub entries: Vec<usize>,
    /// In a tournament, the matches that count, each as its case and its seating.
    pub meetings: Vec<(usize, Vec<usize>)>,
    /// Further matches whose results can be looked up, but which count for nothing.
    pub extras: Vec<(usize, Vec<usize>)>,
}

impl Run {
    /// The new run has one task for each part, whose entries are in the order of the part's.
    pub(crate) fn cut(
        &self,
        parts: &[Part],
        event: Option<EventPlan>,
        class: Class,
    ) -> io::Result<Self> {
        let (mut tasks, mut keys) = (Vec::new(), Vec::new());
        for Part { task, entries, meetings, extras } in parts {
            let whole = &self.plan.tasks[*task];
            let positions = HashMap::<usize, usize>::from_iter(entries.iter().copied().zip(0..));
            let mut listed = BTreeMap::<usize, BTreeSet<Vec<usize>>>::new();
            for (case, seating) in meetings {
                listed
                    .entry(*case)
                    .or_default()
                    .insert(seating.iter().map(|entry| positions[entry]).collect());
            }
            keys.extend(
                meetings.iter().chain(extras).map(|(case, seating)| whole.key(seating, *case)),
            );
            for &entry in entries.iter().filter(|_| whole.tournament.is_none()) {
                keys.extend(
                    (0..self.cases_due(*task, entry)).map(|case| whole.key(&[entry], case)),
                );
            }
            tasks.push(TaskPlan {
                entries: entries.iter().map(|&entry| whole.entries[entry].clone()).collect(),
                sources: entries
                    .iter()
                    .map(|&entry| whole.sources.get(entry).cloned().flatten())
                    .collect(),
                tournament: whole
                    .tournament
                    .map(|rules| Tournament { rivals: Rivals::Listed, ..rules }),
                listed,
                ..whole.without_entries()
            });
        }
        let Plan { format, referee, name, seed, .. } = &self.plan;
        let plan = Plan {
            format: format.clone(),
            referee: referee.clone(),
            name: name.clone(),
            seed: seed.clone(),
            drawn_seed: None,
            tasks,
            class,
            event,
            bench: None,
            history: Vec::new(),
            ..self.plan
        };
        Ok(Self {
            path: self.path.clone(),
            plan,
            journal: self.journal.only(keys)?,
            aliases: self.aliases.clone(),
        })
    }

    /// The cut with this number, which `make` makes unless the run has had no new result since it last did.
    pub(crate) fn remembered_cut(
        &self,
        number: usize,
        make: impl FnOnce() -> io::Result<Self>,
    ) -> io::Result<&Self> {
        let cell = &self.journal.derived.cuts[number];
        match cell.get() {
            Some(cut) => Ok(cut),
            None => make().map(|cut| &**cell.get_or_init(|| cut.into())),
        }
    }
}

impl TaskPlan {
    /// A copy of all that does not depend on its entries, of which there may be thousands.
    fn without_entries(&self) -> Self {
        Self {
            name: self.name.clone(),
            game: self.game.clone(),
            rules: self.rules.clone(),
            bonuses: self.bonuses.clone(),
            varying_detail: self.varying_detail.clone(),
            files: self.files.clone(),
            groups: self.groups.clone(),
            listed: BTreeMap::new(),
            lineups: None,
            matches_per_case: OnceLock::new(),
            entries: Vec::new(),
            sources: Vec::new(),
            ..*self
        }
    }
}
