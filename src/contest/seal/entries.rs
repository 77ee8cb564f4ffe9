//! Reads a task's entries, and settles the terms on which each takes part.

use std::path::{Path, PathBuf};

use crate::contest::description::{EntryDescription, Work};
use crate::contest::package::Python;
use crate::contest::patterns::Found;
use crate::contest::{RuleGrid, TaskDescription, TaskEntry, TaskSettings};
use crate::game::{InputError, Rule};
use crate::process::Limits;
use crate::program::{Builder, Commands, Entry, LazyProgram, Settings, SourceOptions};
use crate::text::read_file;

const ESCAPES: &str = "it is a link that leads out of the entrant's folder; \
                       if you trust it, allow-read opens its target";
const TRESPASSES: &str = "it is a link to another entry, a case or a judge";
/// The rule of a puzzle that a language may set.
const INPUT: &str = "input";

/// The builder must know every secret but the entries themselves.
pub(super) fn read(
    task: &TaskDescription,
    entries: &[EntryDescription],
    builder: &Builder,
) -> Result<Vec<TaskEntry>, InputError> {
    let reader = Reader {
        task,
        builder,
        commands: task.task_settings()?.commands,
        typed_rules: RuleGrid::of(&*task.game, &task.typed)?,
    };
    entries.iter().map(|described| reader.entry(described)).collect()
}

/// Refuses a program of which nothing says how to run it.
pub(super) fn usable(entry: Entry) -> Result<Entry, InputError> {
    match entry.why_unusable() {
        Some(reason) => Err(InputError::new(reason).in_file(&entry.spelling)),
        None => Ok(entry),
    }
}

struct Reader<'a> {
    task: &'a TaskDescription,
    builder: &'a Builder,
    commands: Commands,
    typed_rules: RuleGrid,
}

impl Reader<'_> {
    fn entry(&self, described: &EntryDescription) -> Result<TaskEntry, InputError> {
        let mut settings = self.task.settings(described.settings.as_ref(), &described.written)?;
        for variable in &described.variables {
            let (name, value) = variable.split_once('=').unwrap_or((variable, ""));
            settings.set_param(name, value).map_err(|error| described.place.blame(error))?;
        }
        let own_rules = RuleGrid::of(&*self.task.game, &described.written)?;
        let mixed = own_rules.mixed();
        if let Some(given) = described.written.iter().find(|given| mixed.has(&given.name)) {
            return Err(given
                .place
                .error(format!("for one entry, {} takes one value", given.name)));
        }
        let program = self.program_as_the_task_runs_it(described, &settings);
        let mut program = program.map_err(|error| described.place.blame(error))?;
        program.notes.splice(0..0, described.notes.iter().cloned());
        let is_person = matches!(described.work, Work::Person);
        if is_person {
            (settings.limits.no_time_limits, settings.limits.line) = (true, Limits::default().line);
        }
        let spelling = if is_person { &described.name } else { &described.spelling };
        let program =
            program.named(described.name.clone(), spelling).owning(described.passed_over.clone());
        let rules = self.rules_of_language(&program)?.with(&own_rules).without(&self.typed_rules);
        let mut program = match &described.work {
            Work::Read(_, Some(lack)) => LazyProgram::unsupported(program, lack.clone()),
            _ => LazyProgram::new(program, &settings),
        };
        program.is_person = is_person;
        Ok(TaskEntry {
            program,
            rules,
            settings,
            expect: described.expect.clone(),
            author: described.author.clone(),
            submission: described.submission,
        })
    }

    fn program_as_the_task_runs_it(
        &self,
        described: &EntryDescription,
        settings: &Settings,
    ) -> Result<Entry, InputError> {
        let mut program = self.program(described, settings)?;
        let is_free =
            described.options.language.is_none() && !matches!(described.work, Work::Read(..));
        if self.task.prefers_pypy && is_free && program.language_name() == Some("python") {
            let sources = program.files().filter(|file| {
                self.builder.languages.of_file(file).is_some() && !file.is_symlink()
            });
            match Python::for_sources(sources.flat_map(|file| read_file(&file)), self.builder)? {
                Python::PyPy => {
                    let mut under_pypy = described.clone();
                    under_pypy.options.language = Some(Python::PYPY.to_owned());
                    program = self.program(&under_pypy, settings)?;
                }
                python => program.slowness_hint = python.slowness_hint(),
            }
        }
        Ok(program)
    }

    fn program(
        &self,
        described: &EntryDescription,
        settings: &Settings,
    ) -> Result<Entry, InputError> {
        let EntryDescription { spelling, place, work, options, .. } = described;
        let own = TaskSettings::read(&described.written, 0)?.commands;
        let options = &SourceOptions {
            outranks_manifest: options.outranks_manifest || !own.is_empty(),
            commands: own.over(options.commands.clone()).over(self.commands.clone()),
            included: self.task.included.clone().or(options.included.clone()),
            ..options.clone()
        };
        let spelled =
            || Entry::resolve(spelling, place.folder(), &*self.task.game, options, self.builder);
        match work {
            Work::Spelled | Work::Person => spelled(),
            Work::Typed => spelled().and_then(usable),
            Work::Found(found) => self.found_program(found, options, settings),
            Work::HandedIn(Ok(path)) => Entry::from_path(path, options, self.builder),
            Work::HandedIn(Err(reason)) => {
                Ok(Entry::refused(&place.folder().join(spelling), reason))
            }
            Work::Refused(path, reason) => Ok(Entry::refused(path, reason)),
            Work::Read(entry, _) => Ok((**entry).clone()),
        }
    }

    /// What a glob has found may be an entrant's link to what they may not read.
    fn found_program(
        &self,
        found: &Found,
        options: &SourceOptions,
        settings: &Settings,
    ) -> Result<Entry, InputError> {
        let is_open = |real: &Path| settings.allow_read.iter().any(|open| real.starts_with(open));
        let is_anothers = |real: &Path| {
            let overlaps = |other: PathBuf| real.starts_with(&other) || other.starts_with(real);
            self.builder.hidden.iter().any(|secret| real.starts_with(secret))
                || self.task.entries.iter().filter_map(EntryDescription::path).any(overlaps)
        };
        let refused = |reason: &str| Ok(Entry::refused(&found.place(), reason));
        match (&found.fault, found.escape()) {
            (Some(reason), _) => refused(reason),
            (_, Some(real)) if !is_open(&real) => refused(ESCAPES),
            (_, Some(real)) if is_anothers(&real) => refused(TRESPASSES),
            (_, target) => {
                let mut entry = Entry::from_path(&found.path, options, self.builder)?;
                entry.is_borrowed = target.is_some() && found.is_in_own_folder();
                Ok(entry)
            }
        }
    }

    fn rules_of_language(&self, program: &Entry) -> Result<RuleGrid, InputError> {
        let (game, mut rules) = (&*self.task.game, RuleGrid::default());
        if let Some(input) = program.language_input().filter(|_| Rule::find(game, INPUT).is_ok()) {
            rules.set(game, INPUT, &[input.to_owned()]).map_err(|error| {
                let language = program.language_name().unwrap_or_default();
                self.task.place.error(format!("in [language.{language}], {error}"))
            })?;
        }
        Ok(rules)
    }
}
