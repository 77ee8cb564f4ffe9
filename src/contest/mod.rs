//! What a contest is: tasks, each with its cases, its judge and its entries.
//!
//! `file` reads one from `referee.toml`, `package` from a problem package, and `typed` from the
//! words of a command.

mod cases;
mod class;
mod file;
pub(crate) mod groups;
mod lent;
pub(crate) mod package;
mod patterns;
mod rule_grid;
mod seeds;
mod task;
mod template;
mod tournament;
mod typed;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use cases::{CaseFile, Cases, MOST_CASES, TaskCase, Wanted};
pub(crate) use class::{Author, Class, Person, Roster};
pub(crate) use file::{Kit, Overrides, is_own_key, read_contest, read_languages, schema_text};
pub(crate) use lent::LentCase;
pub(crate) use patterns::matching_paths;
pub(crate) use rule_grid::RuleGrid;
pub(crate) use seeds::SeedList;
pub(crate) use task::{Demand, Expectation, Scoring, Task, TaskEntry};
pub(crate) use template::Template;
pub(crate) use tournament::{Rivals, Tournament};
pub(crate) use typed::{Parameter, TypedTask, builder_here};

use crate::Error;
use crate::game::{InputError, Seed};
use crate::process::Interrupt;
use crate::program::Builder;

/// The default contest file.
pub(crate) const CONTEST_FILE: &str = "referee.toml";
/// Where `play` leaves its transcripts.
pub(crate) const TRANSCRIPTS_FOLDER: &str = "transcripts";
/// Where `grade` and `bench` make their run folders.
pub(crate) const RUNS_FOLDER: &str = "runs";

/// A run lists all of its matches in memory, at about a hundred bytes each.
const MOST_MATCHES: u64 = 10_000_000;

pub(crate) struct Contest {
    pub name: String,
    pub seed: Option<Seed>,
    pub tasks: Vec<Task>,
    pub class: Class,
    pub builder: Arc<Builder>,
    /// What is odd about it, though no error.
    pub notices: Vec<String>,
}

/// Reads one task, in the steps that [`Contest::read`] takes.
trait ReadTask {
    fn case_files(&self) -> Result<Vec<CaseFile>, InputError>;
    /// The task with its judge, but without entries.
    fn task(&self, files: Vec<CaseFile>, builder: &mut Builder) -> Result<Task, InputError>;
    fn entries(&self, task: &Task, builder: &Builder) -> Result<Vec<TaskEntry>, InputError>;
}

impl Contest {
    /// Reads all cases, then all judges, then all entries. A program's folder may hold any task's
    /// case or judge, which is left out of the program only if it is known by then.
    fn read(
        name: String,
        readers: &[impl ReadTask],
        mut builder: Builder,
    ) -> Result<Self, InputError> {
        let files = readers.iter().map(ReadTask::case_files).collect::<Result<Vec<_>, _>>()?;
        builder.hide(files.iter().flatten().flat_map(CaseFile::paths));
        let mut tasks = Vec::new();
        for (reader, files) in readers.iter().zip(files) {
            let task = reader.task(files, &mut builder)?;
            builder.hide(task.judge.paths());
            tasks.push(task);
        }
        for (reader, task) in readers.iter().zip(&mut tasks) {
            task.entries = reader.entries(task, &builder)?;
        }
        Ok(Self::new(name, tasks, builder))
    }

    /// Closes each program to the others. The builder must hide the cases already.
    fn new(name: String, tasks: Vec<Task>, mut builder: Builder) -> Self {
        for task in &tasks {
            let own = task.programs().filter(|program| !program.is_borrowed);
            builder.entries.extend(own.flat_map(|program| program.paths()));
        }
        Self {
            name,
            seed: None,
            tasks,
            class: Class::default(),
            builder: Arc::new(builder),
            notices: Vec::new(),
        }
    }

    /// Makes the cases that come from seeds, so that a generator that fails does so before any match.
    pub(crate) fn make_cases(
        &mut self,
        seed: &Seed,
        jobs: usize,
        interrupt: &Interrupt,
    ) -> Result<(), Error> {
        let mut made = Vec::new();
        for task in &mut self.tasks {
            let known = task.cases.files.len();
            task.cases.make(&seed.derive(&task.name), &self.builder, jobs, interrupt)?;
            made.extend(task.cases.files[known..].iter().flat_map(CaseFile::paths));
        }
        self.hide(made);
        Ok(())
    }

    /// Refuses more matches than one run can hold, before any is listed.
    pub(crate) fn check_size(&self) -> Result<(), InputError> {
        let mut matches = 0u64;
        for task in &self.tasks {
            let in_task = |error: InputError| error.in_file(format!("task {}", task.name));
            let (entries, cases) = (task.entries.len() as u64, task.cases.count() as u64);
            let tournament = task.tournament().map_err(in_task)?;
            let each = tournament.map_or(entries, |tournament| tournament.most_matches(entries));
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

    /// Closes more paths to programs. It must come before the first match.
    pub(crate) fn hide(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        Arc::get_mut(&mut self.builder).expect("no worker has the builder yet").hide(paths);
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
