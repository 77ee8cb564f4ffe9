//! What a contest is: tasks, each with its cases and its entrants. `file` and `package` read one.

mod cases;
mod file;
pub(crate) mod package;
mod rule_grid;

use std::sync::Arc;

pub(crate) use cases::{CaseFile, generated};
pub(crate) use file::{Overrides, is_installed, read_contest, read_languages, schema};
pub(crate) use rule_grid::RuleGrid;
use serde::{Deserialize, Serialize};

use crate::game::{Game, Seed, Verdict};
use crate::play::{Contestant, Judges, Settings};
use crate::program::Builder;

/// The most cases that one task makes from its seed.
pub(crate) const MOST_CASES: u64 = 1_000_000;

pub(crate) struct Contest {
    pub name: String,
    pub seed: Option<Seed>,
    pub tasks: Vec<Task>,
    pub builder: Arc<Builder>,
    /// What is odd about it, though no error.
    pub notices: Vec<String>,
}

pub(crate) struct Task {
    pub name: String,
    pub game: Arc<dyn Game>,
    pub rules: RuleGrid,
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
    pub rules: RuleGrid,
    pub settings: Settings,
    pub expect: Option<Expectation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scoring {
    Mean,
    Accepted,
    Golf,
}

/// What an entry is meant to score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Expectation {
    /// Its first verdict that is not `accepted`, or `accepted` if there is none.
    Verdict(Verdict),
    /// Every verdict is permitted, and at least one is of those required.
    Among { permitted: Vec<Verdict>, required: Vec<Verdict> },
}

impl Contest {
    /// Closes every case, judge and entry to the programs that it does not belong to.
    pub(crate) fn new(
        name: String,
        seed: Option<Seed>,
        tasks: Vec<Task>,
        mut builder: Builder,
    ) -> Self {
        for task in &tasks {
            builder.hide(task.files.iter().flat_map(CaseFile::paths));
            let entries = task
                .entrants
                .iter()
                .map(|entrant| &entrant.contestant.entry)
                .chain(task.judges.entries());
            builder.entries.extend(entries.flat_map(|entry| entry.paths()));
        }
        Self { name, seed, tasks, builder: Arc::new(builder), notices: Vec::new() }
    }

    /// Closes more paths to programs. It must come before the first match.
    pub(crate) fn hide(&mut self, paths: impl IntoIterator<Item = std::path::PathBuf>) {
        Arc::get_mut(&mut self.builder).expect("no worker has the workshop yet").hide(paths);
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
    wanted.min(suite_size.unwrap_or(u64::MAX)).min(MOST_CASES) as u32
}
