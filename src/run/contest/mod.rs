//! What a run is made from: tasks, each with its cases and its entrants.

mod entries;
mod file;
mod keys;
mod node;
mod patterns;
mod schema;
mod task;
mod values;

use std::sync::Arc;

pub(crate) use file::{Overrides, read_contest, read_languages};
pub(crate) use patterns::is_installed;
pub(crate) use schema::schema;

use super::plan::{Expectation, Scoring};
use super::{CaseFile, Mix};
use crate::game::{Game, Seed};
use crate::play::{Contestant, Judges, Settings};
use crate::program::Workshop;

pub(crate) struct Contest {
    pub name: String,
    pub seed: Option<Seed>,
    pub tasks: Vec<Task>,
    pub workshop: Arc<Workshop>,
    /// What is odd about it, though no error.
    pub notices: Vec<String>,
}

pub(crate) struct Task {
    pub name: String,
    pub game: Arc<dyn Game>,
    pub rules: Mix,
    pub files: Vec<CaseFile>,
    /// How many cases are made from the seed.
    pub generated: u32,
    pub scoring: Scoring,
    pub weight: f64,
    pub judges: Judges,
    pub entrants: Vec<Entrant>,
}

/// An entry in one task.
pub(crate) struct Entrant {
    pub contestant: Contestant,
    /// In place of the task's.
    pub rules: Mix,
    pub settings: Settings,
    pub expect: Option<Expectation>,
}

impl Contest {
    /// Closes every case, judge and entry to the programs that it does not belong to.
    pub(crate) fn new(
        name: String,
        seed: Option<Seed>,
        tasks: Vec<Task>,
        mut workshop: Workshop,
    ) -> Self {
        for task in &tasks {
            workshop.hide(task.files.iter().flat_map(CaseFile::paths));
            let entries = task
                .entrants
                .iter()
                .map(|entrant| &entrant.contestant.entry)
                .chain(task.judges.entries());
            workshop.entries.extend(entries.flat_map(|entry| entry.paths()));
        }
        Self { name, seed, tasks, workshop: Arc::new(workshop), notices: Vec::new() }
    }

    /// Closes more paths to programs. It must come before the first match.
    pub(crate) fn hide(&mut self, paths: impl IntoIterator<Item = std::path::PathBuf>) {
        Arc::get_mut(&mut self.workshop).expect("no worker has the workshop yet").hide(paths);
    }

    pub(crate) fn has_command_lines(&self) -> bool {
        self.tasks
            .iter()
            .flat_map(|task| &task.entrants)
            .any(|entrant| entrant.contestant.entry.is_command_line)
    }
}

/// How many cases a task makes, given how many were asked for and whether it has files.
pub(crate) fn generated_cases(
    suite_size: Option<u64>,
    asked: Option<u64>,
    has_files: bool,
    default: u64,
) -> u32 {
    let wanted = asked.or(suite_size).unwrap_or(if has_files { 0 } else { default });
    wanted.min(suite_size.unwrap_or(u64::MAX)).min(super::plan::MOST_CASES) as u32
}
