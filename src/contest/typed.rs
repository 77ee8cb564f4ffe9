//! Describes what a command's words say: one task, or changes to the tasks of a contest.

use std::path::PathBuf;
use std::sync::Arc;

use super::parameters::{Parameter, with_parameters};
use super::typed_programs::describe_all;
use super::{Assignment, CaseFile, Description, Location, Purpose, TaskDescription, TaskSettings};
use crate::Error;
use crate::game::{Game, Games, InputError, Rule, seat_count};
use crate::process::Helper;
use crate::program::{Builder, Settings};
use crate::text::{did_you_mean, quote};

/// The words of a command that plays one task.
#[derive(Clone, Default)]
pub(crate) struct TypedTask {
    /// Without a game, the task is one of the contest's.
    pub game: Option<String>,
    /// Without a game, these can be names of the task's entries too, and by default are all of them.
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
        if let Some(game) = self.game.as_ref().filter(|_| self.entries.is_empty()) {
            let game = games.get(game)?;
            let mut description = Description::here(game.name(), config, helper)?;
            self.add_to(&mut description, game, purpose)?;
            return Ok(description);
        }
        let mut description =
            Location(config).describe(games, (None, &self.assignments), helper)?;
        // A command that tries the host's own programs has no part in the event.
        description.event = None;
        let chosen = self.task_of_entries(&description.tasks)?;
        description.tasks.swap(0, chosen);
        let builder = description.bare_builder();
        let task = &mut description.tasks[0];
        if task.judge.is_some() {
            task.offer(&self.assignments)?.map_or(Ok(()), |idle| Err(unused(idle)))?;
        }
        task.typed = self.assignments.clone();
        if !self.cases.is_empty() || self.assignments.iter().any(|given| given.name == "case-lines")
        {
            task.written.retain(|given| {
                !["cases", "seeds", "generator", "case-lines"].contains(&&*given.name)
            });
            let own =
                std::mem::replace(&mut task.files, CaseFile::typed(&self.cases, &*task.game)?);
            description.inputs.extend(own.iter().flat_map(CaseFile::paths));
        }
        description.players = Some(match self.entries.is_empty() {
            true => self.enter_in(task, &builder)?,
            false => self.entries.clone(),
        });
        if matches!(purpose, Purpose::Benchmark | Purpose::OpenEnded) {
            task.purpose = purpose;
        } else if purpose == Purpose::Search {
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
        let mut task = TaskDescription { files, ..TaskDescription::new(game, purpose) };
        task.entries =
            with_parameters(describe_all(&self.programs, &task, &builder)?, &self.parameters)?;
        description.tasks.push(TaskDescription { typed: self.assignments.clone(), ..task });
        Ok(())
    }

    /// Enters the typed programs in a contest's task, and gives the names of those that play. The
    /// task's other entries stay in it, to be kept secret.
    fn enter_in(
        &self,
        task: &mut TaskDescription,
        builder: &Builder,
    ) -> Result<Vec<String>, InputError> {
        let programs = match self.programs.is_empty() {
            true => std::mem::take(&mut task.entries),
            false => describe_all(&self.programs, task, builder)?,
        };
        let players = with_parameters(programs, &self.parameters)?;
        let names = Vec::from_iter(players.iter().map(|entry| entry.name.clone()));
        task.entries.retain(|own| players.iter().all(|player| player.spelling != own.spelling));
        for replaced in task.entries.iter_mut().filter(|own| names.contains(&own.name)) {
            replaced.name += " (not entered)";
        }
        task.entries.extend(players);
        Ok(names)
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
            let start =
                if self.entries.is_empty() { "the contest has" } else { "this entry is in" };
            let cause = format!("{start} the tasks {names}; choose one with --task");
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
