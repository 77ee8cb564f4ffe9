//! What a contest is: tasks, each with its cases, its judge and its entries.
//!
//! `file` describes one from `referee.toml`, `package` from a problem package, and `typed` from the
//! words of a command. `seal` turns any description into a contest that can be played.

mod assignment;
mod case_lines;
mod cases;
mod class;
mod description;
mod event;
mod file;
pub(crate) mod groups;
mod lent;
mod location;
pub(crate) mod package;
mod parameters;
mod patterns;
mod rule_grid;
mod seal;
mod seeds;
mod task;
mod task_settings;
mod template;
mod tournament;
mod typed;
mod typed_programs;

use std::collections::HashSet;
use std::sync::Arc;

pub(crate) use assignment::{Assignment, Place};
pub(crate) use cases::{CaseFile, Cases, TaskCase};
pub(crate) use class::{
    Author, Class, Delivery, MarkColumn, Marking, Naming, Person, Roster, TeachersWord, read_number,
};
pub(crate) use description::{
    Description, EntryDescription, FoundJudge, MOST_CASES, Purpose, TaskDescription, Work,
};
pub(crate) use event::{Event, Hints, Presentation};
pub(crate) use file::UNNAMED;
pub(crate) use file::{Kit, is_own_key, read_languages, schema_text};
pub(crate) use lent::LentCase;
pub(crate) use location::Location;
pub(crate) use parameters::Parameter;
pub(crate) use patterns::matching_paths;
pub(crate) use rule_grid::RuleGrid;
pub(crate) use seeds::SeedList;
pub(crate) use task::{Demand, Expectation, Scoring, Task, TaskEntry};
pub(crate) use task_settings::{Extent, TASK_SETTINGS, TaskSettings};
pub(crate) use template::{Template, TemplateKind};
pub(crate) use tournament::{Rivals, Tournament};
pub(crate) use typed::TypedTask;

use crate::game::{InputError, Seed};
use crate::program::Builder;

/// The default contest file.
pub(crate) const CONTEST_FILE: &str = "referee.toml";
/// Where `play` leaves its transcripts.
pub(crate) const TRANSCRIPTS_FOLDER: &str = "transcripts";
/// Where `grade` and `bench` make their run folders.
pub(crate) const RUNS_FOLDER: &str = "runs";

/// A run lists all of its matches in memory, at about a hundred bytes each.
const MOST_MATCHES: u64 = 10_000_000;

/// A sealed [`Description`].
pub(crate) struct Contest {
    pub name: String,
    pub seed: Option<Seed>,
    pub tasks: Vec<Task>,
    pub class: Class,
    pub event: Option<Event>,
    pub builder: Arc<Builder>,
    /// What is odd about it, though no error.
    pub notices: Vec<String>,
}

impl Contest {
    /// Refuses more matches than one run can hold, before any is listed.
    pub(crate) fn check_size(&self) -> Result<(), InputError> {
        let mut matches = 0u64;
        for task in &self.tasks {
            let in_task = |error: InputError| error.in_file(format!("task {}", task.name));
            let (entries, cases) = (task.entries.len() as u64, task.cases.count() as u64);
            let tournament = task.tournament().map_err(in_task)?;
            let rivals =
                || HashSet::<_>::from_iter(task.entries.iter().map(|one| &one.source().name)).len();
            // Of an entrant's submissions to an event, only one meets the rivals.
            let each =
                tournament.map_or(entries, |tournament| tournament.most_matches(rivals() as u64));
            // A case takes its room even while nobody plays it.
            matches = matches.saturating_add(each.max(1).saturating_mul(cases));
            if matches > MOST_MATCHES {
                return Err(in_task(InputError::new(format!(
                    "{entries} entries on {cases} cases take the run past {MOST_MATCHES} matches; \
                     use fewer cases, entries or opponents"
                ))));
            }
        }
        Ok(())
    }

    /// Each choice that was made in reading an entry, after the entry's name.
    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        self.entries()
            .map(TaskEntry::source)
            .flat_map(|entry| entry.notes.iter().map(|note| format!("{}: {note}", entry.name)))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &TaskEntry> {
        self.tasks.iter().flat_map(|task| &task.entries)
    }
}
