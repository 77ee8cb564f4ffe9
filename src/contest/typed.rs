//! Describes what a command's words say: one task, or changes to the tasks of a contest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::description::{EntryDescription, Work};
use super::parameters::{Parameter, combinations};
use super::{
    Assignment, CaseFile, Description, Location, Place, Purpose, TaskDescription, TaskSettings,
};
use crate::Error;
use crate::game::{Game, Games, InputError, Rule, seat_count};
use crate::process::Helper;
use crate::program::{Builder, Entry, Settings, SourceOptions};
use crate::text::{did_you_mean, quote};

/// The words of a command that plays one task.
#[derive(Clone, Default)]
pub(crate) struct TypedTask {
    pub game: Option<String>,
    pub programs: Vec<String>,
    /// In place of programs, these entries of a contest, with all that the contest says of them.
    pub entries: Vec<String>,
    /// The task of those entries, if they are in several.
    pub task: Option<String>,
    /// The contest of the entries, or else the file that has the languages.
    pub config: Option<PathBuf>,
    /// Files, folders or globs.
    pub cases: Vec<PathBuf>,
    pub assignments: Vec<Assignment>,
    /// Each program is entered once for each combination of their values.
    pub parameters: Vec<Parameter>,
}

impl TypedTask {
    /// The task that is to be played is the description's first.
    pub(crate) fn describe(&self, games: &Games, purpose: Purpose) -> Result<Description, Error> {
        let (helper, config) = (Helper::this_binary()?, self.config.as_deref());
        if self.entries.is_empty() {
            let game = games.get(self.game.as_deref().unwrap_or_default())?;
            let mut description = Description::here(game.name(), config, helper)?;
            self.add_to(&mut description, game, purpose)?;
            return Ok(description);
        }
        let mut description =
            Location(config).describe(games, (None, &self.assignments), helper)?;
        let chosen = self.task_of_entries(&description.tasks)?;
        description.tasks.swap(0, chosen);
        description.players = Some(self.entries.clone());
        let task = &mut description.tasks[0];
        if task.judge.is_some() {
            task.offer(&self.assignments)?.map_or(Ok(()), |idle| Err(unused(idle)))?;
        }
        task.typed = self.assignments.clone();
        if !self.cases.is_empty() {
            task.written.retain(|given| !["cases", "seeds", "generator"].contains(&&*given.name));
            let own =
                std::mem::replace(&mut task.files, CaseFile::typed(&self.cases, &*task.game)?);
            description.inputs.extend(own.iter().flat_map(CaseFile::paths));
        }
        if purpose == Purpose::Search {
            // A search makes many more cases than a contest grades on, also where it has files.
            task.purpose = purpose;
            task.written.retain(|given| !["cases", "seeds"].contains(&&*given.name));
            let has_own_files = self.cases.is_empty() && !task.files.is_empty();
            task.defaults.task_settings.cases = has_own_files.then_some(purpose.default_cases());
        }
        Ok(description)
    }

    /// Gives a description the task of the typed programs.
    pub(crate) fn add_to(
        &self,
        description: &mut Description,
        game: Arc<dyn Game>,
        purpose: Purpose,
    ) -> Result<(), InputError> {
        let (builder, files) = (description.bare_builder(), CaseFile::typed(&self.cases, &*game)?);
        let describe = |spelling: &String| {
            refuse_case_as_program(spelling, &files, &builder)?;
            EntryDescription::spelled(spelling, Place::default(), &*game, &builder)
        };
        let mut programs = self.programs.iter().map(describe).collect::<Result<Vec<_>, _>>()?;
        tell_apart(&mut programs);
        let (combinations, mut entries) = (combinations(&self.parameters)?, Vec::new());
        for EntryDescription { name, spelling, .. } in programs {
            entries.extend(combinations.iter().map(|variables| {
                let name = match variables.is_empty() {
                    true => name.clone(),
                    false => format!("{name}[{}]", variables.join(",")),
                };
                let entry = EntryDescription::new(name, &spelling, Work::Typed, Place::default());
                EntryDescription { variables: variables.clone(), ..entry }
            }));
        }
        let typed = self.assignments.clone();
        description.tasks.push(TaskDescription {
            typed,
            files,
            entries,
            ..TaskDescription::new(game, purpose)
        });
        Ok(())
    }

    /// The position of the one task that has all the entries, and fits `--task` and the game.
    fn task_of_entries(&self, tasks: &[TaskDescription]) -> Result<usize, InputError> {
        let missing = |what: &str, name: &str, known: Vec<&str>| {
            let hint = did_you_mean(name, known).unwrap_or_default();
            InputError::new(format!("there is no {what} {}{hint}", quote(name)))
        };
        let mut fitting = Vec::from_iter(0..tasks.len());
        if let Some(name) = &self.task {
            fitting.retain(|&at| tasks[at].name == *name);
            if fitting.is_empty() {
                return Err(missing("task", name, tasks.iter().map(|task| &*task.name).collect()));
            }
        }
        if let Some(game) = &self.game {
            fitting.retain(|&at| tasks[at].game.name() == game);
            if fitting.is_empty() {
                return Err(InputError::new(format!("no such task plays {game}")));
            }
        }
        for name in &self.entries {
            let names_in = |at: usize| tasks[at].entries.iter().map(|entry| &*entry.name);
            let known = Vec::from_iter(fitting.iter().flat_map(|&at| names_in(at)));
            fitting.retain(|&at| names_in(at).any(|known| known == name));
            if fitting.is_empty() {
                return Err(missing("entry", name, known));
            }
        }
        let [only] = fitting[..] else {
            let names = Vec::from_iter(fitting.iter().map(|&at| &*tasks[at].name)).join(", ");
            let cause = format!("this entry is in the tasks {names}; choose one with --task");
            return Err(InputError::new(cause));
        };
        Ok(only)
    }
}

impl Description {
    /// Gives each task those of the typed assignments that have a meaning in it. If any tasks are
    /// `chosen` by name, the others get only the limits.
    pub(crate) fn assign(
        &mut self,
        typed: &[Assignment],
        chosen: &[String],
    ) -> Result<(), InputError> {
        let limits = Vec::from_iter(typed.iter().filter(|one| Settings::knows(&one.name)).cloned());
        for task in &mut self.tasks {
            let is_chosen = chosen.is_empty() || chosen.contains(&task.name);
            task.offer(if is_chosen { typed } else { &limits })?;
        }
        let is_taken =
            |name: &str| self.tasks.iter().flat_map(|task| &task.typed).any(|one| one.name == name);
        typed.iter().find(|given| !is_taken(&given.name)).map_or(Ok(()), |idle| Err(unused(idle)))
    }
}

impl TaskDescription {
    /// Takes the typed assignments that have a meaning in this task, and returns the first other one.
    fn offer<'a>(&mut self, typed: &'a [Assignment]) -> Result<Option<&'a Assignment>, InputError> {
        let has_rivals = seat_count(&*self.game, &self.first_rules()?) > 1;
        let has_meaning = |given: &&Assignment| match &*given.name {
            name if Settings::knows(name) => true,
            "objective" | "scoring" => true,
            "seats" | "gauntlet" | "opponents" if !has_rivals => false,
            // A package has its own cases, judge and ways to build.
            _ if self.judge.is_some() => false,
            name => TaskSettings::knows(name) || Rule::find(&*self.game, name).is_ok(),
        };
        let (taken, idle): (Vec<_>, Vec<_>) = typed.iter().partition(has_meaning);
        self.typed = taken.into_iter().cloned().collect();
        Ok(idle.first().copied())
    }
}

/// A flag that is silently ignored would look as if it had held.
fn unused(given: &Assignment) -> InputError {
    InputError::new(format!("--{} has no meaning in any task that is played here", given.name))
}

/// The shell turns `--case in/*.txt` into one case and many programs.
fn refuse_case_as_program(
    spelling: &str,
    cases: &[CaseFile],
    builder: &Builder,
) -> Result<(), InputError> {
    let path = Path::new(spelling);
    let is_twin = |case: &CaseFile| {
        case.path.parent() == path.parent() && case.path.extension() == path.extension()
    };
    let is_data = || match path.extension() {
        Some(_) => builder.languages.of_file(path).is_none(),
        None => Entry::from_path(path, &SourceOptions::default(), builder)
            .is_ok_and(|entry| entry.why_unusable().is_some()),
    };
    if !(path.is_file() && cases.iter().any(is_twin) && is_data()) {
        return Ok(());
    }
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    let cure = folder.map_or("put the glob in quotes".to_owned(), |folder| {
        format!("name the folder: --case {}", folder.display())
    });
    let cause = format!(
        "this is a case, not a program; if the shell has expanded a glob after --case, {cure}"
    );
    Err(InputError::new(cause).in_file(spelling))
}

/// Programs with one stem go by what was typed, and then by a number.
fn tell_apart(entries: &mut [EntryDescription]) {
    let before = Vec::from_iter(entries.iter().map(|one| (one.name.clone(), one.spelling.clone())));
    let mut taken = BTreeSet::new();
    for entry in entries {
        if before.iter().any(|(name, spelling)| *name == entry.name && *spelling != entry.spelling)
        {
            entry.name = entry.spelling.clone();
        }
        let stem = entry.name.clone();
        for number in 2.. {
            if taken.insert(entry.name.clone()) {
                break;
            }
            entry.name = format!("{stem}-{number}");
        }
    }
}
