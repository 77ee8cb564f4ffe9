//! Reads a task's `entries`, its `submissions` and its `[task.entry.NAME]` tables.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::keys;
use super::node::Node;
use super::task::TaskReader;
use super::values::{golf, settings, values_of};
use crate::contest::patterns::{Found, expand, is_pattern};
use crate::contest::{Author, Expectation, RuleGrid, TaskEntry};
use crate::game::{InputError, Rule, Scope, Style, Verdict};
use crate::program::{Builder, Commands, Entry, Settings, SourceOptions, Words, original_of};
use crate::text::{did_you_mean, quote};

const ESCAPES: &str = "it is a link that leads out of the entrant's folder; \
                       if you trust it, allow-read opens its target";
/// The rule of a puzzle that a language may set.
const INPUT: &str = "input";

/// An entry that has been found, but not yet read.
struct Listed<'a> {
    /// Where the file names it.
    place: Node<'a>,
    name: String,
    spelling: String,
    work: Work,
    author: Option<Author>,
    notes: Vec<String>,
}

enum Work {
    /// Whatever its spelling names.
    Spelled,
    Found(Found),
    /// A submission's file or folder, or why it has none.
    HandedIn(Result<PathBuf, String>),
}

impl<'a> Listed<'a> {
    fn new(place: Node<'a>, name: String, spelling: &str, work: Work) -> Self {
        Self { place, name, spelling: spelling.to_owned(), work, author: None, notes: Vec::new() }
    }
}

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
        if let Some(stray) = own_tables.iter().find(|table| names().all(|name| name != table.key)) {
            let hint = did_you_mean(stray.key, names()).unwrap_or_default();
            return Err(stray.error(format!("this task has no entry {}{hint}", quote(stray.key))));
        } else if listed.is_empty() {
            return Err(self.node.error("this task has no entries"));
        }
        let commands = commands(self.node)?;
        let read = |listed: Listed<'a>| {
            let own = own_tables.iter().find(|table| table.key == listed.name).copied();
            let options = own.map(|own| source_options(own, builder)).transpose()?;
            let options =
                SourceOptions { commands: commands.clone(), ..options.unwrap_or_default() };
            let read = |settings: &Settings| self.read(&listed, &options, settings, builder);
            Ok(TaskEntry { author: listed.author.clone(), ..self.task_entry(read, own, style)? })
        };
        listed.into_iter().map(read).collect()
    }

    fn named_in_entries(&self, builder: &Builder) -> Result<Vec<Listed<'a>>, InputError> {
        let mut listed = Vec::new();
        for item in self.node.get("entries").iter().flat_map(Node::items) {
            let text = item.string()?;
            match expand(text, self.base) {
                Ok(found) if !found.is_empty() => listed.extend(found.into_iter().map(|found| {
                    let name =
                        found.captured.clone().unwrap_or_else(|| Entry::name_of(&found.path));
                    Listed::new(item, name, &found.name.clone(), Work::Found(found))
                })),
                Err(error) if is_pattern(text, self.base) => return Err(item.error(error)),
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
        listed: &Listed<'_>,
        options: &SourceOptions,
        settings: &Settings,
        builder: &Builder,
    ) -> Result<Entry, InputError> {
        let is_closed =
            |real: PathBuf| !settings.allow_read.iter().any(|open| real.starts_with(open));
        let entry = match &listed.work {
            Work::Spelled => {
                Entry::resolve(&listed.spelling, self.base, &*self.game, options, builder)
            }
            Work::Found(link) if link.escape().is_some_and(is_closed) => {
                Ok(Entry::refused(&link.path, ESCAPES))
            }
            Work::Found(Found { path, .. }) | Work::HandedIn(Ok(path)) => {
                Entry::from_path(path, options, builder)
            }
            Work::HandedIn(Err(reason)) => {
                Ok(Entry::refused(&self.base.join(&listed.spelling), reason))
            }
        };
        let mut entry = entry.map_err(|error| listed.place.error(error))?;
        entry.notes.splice(0..0, listed.notes.iter().cloned());
        Ok(entry.named(listed.name.clone(), &listed.spelling))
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

/// Of `solve.py` and `solve (1).py`, keeps the later. Any other two of one name are an error.
fn one_of_each_name(listed: Vec<Listed<'_>>) -> Result<Vec<Listed<'_>>, InputError> {
    let (mut kept, mut positions) = (Vec::<Listed<'_>>::new(), HashMap::new());
    for mut entry in listed {
        let position = *positions.entry(entry.name.clone()).or_insert(kept.len());
        let Some(twin) = kept.get_mut(position) else {
            kept.push(entry);
            continue;
        };
        let [first, second] = [&*twin, &entry].map(|one| original_of(Path::new(&one.spelling)));
        if first.0 != second.0 || first.1 == second.1 {
            let (name, first, second) = (quote(&entry.name), &twin.spelling, &entry.spelling);
            let cause = format!("two entries of this task are named {name}: {first} and {second}");
            return Err(entry.place.error(cause));
        } else if second.1 > first.1 {
            std::mem::swap(twin, &mut entry);
        }
        twin.notes.push(format!("took {} as the later copy of {}", twin.spelling, entry.spelling));
    }
    Ok(kept)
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
    })
}
