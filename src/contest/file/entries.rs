//! Reads a task's `entries`, its `submissions` and its `[task.entry.NAME]` tables.

use std::path::{Path, PathBuf};

use super::keys;
use super::names::{Listed, Work, one_of_each_name};
use super::node::Node;
use super::task::TaskReader;
use super::values::{encoding, golf, settings, values_of};
use crate::contest::patterns::{Found, awaits_entries, expand_entries, is_pattern, names_entrants};
use crate::contest::{Expectation, RuleGrid, TaskEntry};
use crate::game::{InputError, Rule, Scope, Style, Verdict};
use crate::program::{Builder, Commands, Entry, Settings, SourceOptions, Words};
use crate::text::{did_you_mean, quote, visible};

const ESCAPES: &str = "it is a link that leads out of the entrant's folder; \
                       if you trust it, allow-read opens its target";
const TRESPASSES: &str = "it is a link to another entry, a case or a judge";
/// The rule of a puzzle that a language may set.
const INPUT: &str = "input";

impl<'a> TaskReader<'a> {
    pub(super) fn list_entries(
        &self,
        style: Style,
        builder: &Builder,
    ) -> Result<Vec<TaskEntry>, InputError> {
        let own_tables = self.node.read("entry", Node::table)?.unwrap_or_default();
        let mut listed = self.named_in_entries(builder)?;
        for submission in &self.submissions {
            let place = self.node.get("submissions").unwrap_or(self.node);
            let spelling = format!("{}/{}", place.string()?, submission.given);
            let work = Work::HandedIn(submission.work.clone());
            let author = Some(submission.author.clone());
            listed.push(Listed {
                author,
                ..Listed::new(place, submission.name.clone(), &spelling, work)
            });
        }
        for table in &own_tables {
            if let Some(program) = table.get("program") {
                listed.push(Listed::new(
                    program,
                    table.key.into(),
                    program.string()?,
                    Work::Spelled,
                ));
            }
        }
        let listed = one_of_each_name(listed)?;
        let names = || listed.iter().map(|entry| entry.name.as_str());
        let patterns = self.node.read("entries", Node::words)?.unwrap_or_default();
        let is_for_a_class = self.node.get("submissions").is_some()
            || patterns.iter().any(|pattern| names_entrants(pattern));
        for stray in own_tables.iter().filter(|table| names().all(|name| name != table.key)) {
            let hint = did_you_mean(stray.key, names()).unwrap_or_default();
            let error = stray.error(format!("this task has no entry {}{hint}", quote(stray.key)));
            // Whether an entrant has handed anything in, and under which name, is up to them.
            match is_for_a_class || listed.iter().any(|entry| entry.wanted_name == stray.key) {
                true => self
                    .notices
                    .borrow_mut()
                    .push(visible(format!("in the contest's file, {error}"))),
                false => return Err(error),
            }
        }
        let commands = commands(self.node)?;
        let all = &listed[..];
        let read = |listed: &Listed<'a>| {
            let own = own_tables.iter().find(|table| table.key == listed.name).copied();
            let options = own.map(|own| source_options(own, builder)).transpose()?;
            let options =
                SourceOptions { commands: commands.clone(), ..options.unwrap_or_default() };
            let read = |settings: &Settings| self.read((listed, all), &options, settings, builder);
            Ok(TaskEntry { author: listed.author.clone(), ..self.task_entry(read, own, style)? })
        };
        all.iter().map(read).collect()
    }

    fn named_in_entries(&self, builder: &Builder) -> Result<Vec<Listed<'a>>, InputError> {
        let mut listed = Vec::new();
        for item in self.node.get("entries").iter().flat_map(Node::items) {
            let text = item.string()?;
            match expand_entries(text, self.base) {
                Ok(found) if !found.is_empty() => listed.extend(found.into_iter().map(|found| {
                    let name =
                        found.captured.clone().unwrap_or_else(|| Entry::name_of(&found.path));
                    Listed::new(item, name, &found.name.clone(), Work::Found(found))
                })),
                Err(error) if is_pattern(text, self.base) => return Err(item.error(error)),
                _ if is_pattern(text, self.base) && awaits_entries(text, self.base) => {}
                _ if is_pattern(text, self.base) => {
                    return Err(item.error(format!("{} matches nothing", quote(text))));
                }
                _ => {
                    let options = SourceOptions::default();
                    let entry = Entry::resolve(text, self.base, &*self.game, &options, builder);
                    let name = entry.map_err(|error| item.error(error))?.name;
                    listed.push(Listed::new(item, name, text, Work::Spelled));
                }
            }
        }
        Ok(listed)
    }

    fn read(
        &self,
        (listed, all): (&Listed<'_>, &[Listed<'_>]),
        options: &SourceOptions,
        settings: &Settings,
        builder: &Builder,
    ) -> Result<Entry, InputError> {
        let is_closed =
            |real: &Path| !settings.allow_read.iter().any(|open| real.starts_with(open));
        let is_anothers = |real: &Path| {
            let overlaps = |other: PathBuf| real.starts_with(&other) || other.starts_with(real);
            builder.hidden.iter().any(|secret| real.starts_with(secret))
                || all.iter().filter_map(Listed::path).any(overlaps)
        };
        let entry = match &listed.work {
            Work::Spelled => {
                Entry::resolve(&listed.spelling, self.base, &*self.game, options, builder)
            }
            Work::Found(found @ Found { fault: Some(reason), .. }) => {
                Ok(Entry::refused(&found.place(), reason))
            }
            Work::Found(found) => match found.escape() {
                None => Entry::from_path(&found.path, options, builder),
                Some(real) if is_closed(&real) => Ok(Entry::refused(&found.place(), ESCAPES)),
                Some(real) if is_anothers(&real) => Ok(Entry::refused(&found.place(), TRESPASSES)),
                Some(_) => Entry::from_path(&found.path, options, builder).map(|mut entry| {
                    entry.is_borrowed = found.is_in_own_folder();
                    entry
                }),
            },
            Work::HandedIn(Ok(path)) => Entry::from_path(path, options, builder),
            Work::HandedIn(Err(reason)) => {
                Ok(Entry::refused(&self.base.join(&listed.spelling), reason))
            }
            Work::Refused(path, reason) => Ok(Entry::refused(path, reason)),
        };
        let mut entry = entry.map_err(|error| listed.place.error(error))?;
        entry.notes.splice(0..0, listed.notes.iter().cloned());
        Ok(entry.named(listed.name.clone(), &listed.spelling).owning(listed.passed_over.clone()))
    }

    fn task_entry(
        &self,
        read: impl FnOnce(&Settings) -> Result<Entry, InputError>,
        own: Option<Node<'a>>,
        style: Style,
    ) -> Result<TaskEntry, InputError> {
        // All entries of a task must meet the same cases and the same judge.
        let rules = self.game.rules().into_iter().filter(|rule| !rule.is_fixed);
        let rules =
            Vec::from_iter(rules.filter(|rule| rule.scope == Scope::Play).map(|rule| rule.name));
        let keys = keys::names(keys::ENTRY).chain(keys::names(keys::GOLF));
        let values = own.map(|own| values_of(own, keys, &rules)).transpose()?.unwrap_or_default();
        let settings =
            settings(style, &[&self.values[..], &values].concat(), self.base, self.overrides)?;
        let expect = own.and_then(|own| own.get("expect"));
        let expect = expect
            .map(|node| node.string()?.parse::<Verdict>().map_err(|error| node.error(error)))
            .transpose()?;
        let rules = self.rule_grid(&values)?;
        let is_mixed =
            |value: &&Node<'_>| rules.mixed().values(0).any(|(name, _)| name == value.key);
        if let Some(value) = values.iter().find(is_mixed) {
            return Err(value.error(format!("for one entry, {} takes one value", value.key)));
        }
        let entry = read(&settings)?;
        let mut of_language = RuleGrid::default();
        if let Some(input) =
            entry.language_input().filter(|_| Rule::find(&*self.game, INPUT).is_ok())
        {
            of_language.set(&*self.game, INPUT, &[input.to_owned()]).map_err(|error| {
                let language = entry.language_name().unwrap_or_default();
                self.node.error(format!("in [language.{language}], {error}"))
            })?;
        }
        Ok(TaskEntry {
            rules: of_language.with(&rules),
            expect: expect.map(Expectation::Verdict),
            ..TaskEntry::new(entry, settings)
        })
    }
}

/// A task's `build`, `run` and `main`.
fn commands(task: Node<'_>) -> Result<Commands, InputError> {
    let words = |node: &Node<'_>| {
        let words = match node.string() {
            Ok(line) => Words::Line(line.to_owned()),
            Err(_) => Words::List(node.words()?),
        };
        words.split().map_err(|error| node.error(error))
    };
    let main =
        |node: &Node<'_>| Commands::main_pattern(node.string()?).map_err(|error| node.error(error));
    Ok(Commands {
        build: task.read("build", words)?,
        run: task.read("run", words)?,
        main: task.read("main", main)?,
    })
}

fn source_options(own: Node<'_>, builder: &Builder) -> Result<SourceOptions, InputError> {
    let language = own.read("language", |node| {
        builder.languages.named(node.string()?).map_err(|error| node.error(error))
    })?;
    let flags = own.read("flags", |node| match node.string() {
        Ok(line) => {
            shell_words::split(line).map_err(|error| node.error(format!("flags has a {error}")))
        }
        Err(_) => node.words(),
    })?;
    Ok(SourceOptions {
        language: language.map(|language| language.name.clone()),
        golf: golf(own)?,
        flags: flags.unwrap_or_default(),
        commands: Commands::default(),
        encoding: encoding(own)?,
    })
}
