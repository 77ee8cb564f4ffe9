//! Describes a task's `entries`, its `submissions` and its `[task.entry.NAME]` tables.

use std::collections::HashSet;

use super::keys;
use super::names::one_of_each_name;
use super::node::Node;
use super::values::{assignments_of, encoding, golf};
use crate::contest::Expectation;
use crate::contest::class::Submission;
use crate::contest::description::{EntryDescription, Work};
use crate::contest::patterns::{awaits_entries, expand_entries, is_pattern, names_entrants};
use crate::game::{Game, InputError, Scope, Verdict};
use crate::program::{Builder, Entry, SourceOptions};
use crate::text::{did_you_mean, quote, visible};

pub(super) fn describe(
    task: Node<'_>,
    game: &dyn Game,
    submissions: Vec<Submission>,
    builder: &Builder,
    notices: &mut Vec<String>,
) -> Result<Vec<EntryDescription>, InputError> {
    let own_tables = task.read("entry", Node::table)?.unwrap_or_default();
    let mut entries = named_in_entries(task, game, builder)?;
    for Submission { name, given, work, author, .. } in submissions {
        let place = task.get("submissions").unwrap_or(task);
        let spelling = format!("{}/{given}", place.string()?);
        let entry = EntryDescription::new(name, &spelling, Work::HandedIn(work), place.place());
        entries.push(EntryDescription { author: Some(author), ..entry });
    }
    for table in &own_tables {
        if let Some(program) = table.get("program") {
            let (name, spelling) = (table.key.to_owned(), program.string()?);
            entries.push(EntryDescription::new(name, spelling, Work::Spelled, program.place()));
        }
    }
    let wanted_names: HashSet<String> = entries.iter().map(|entry| entry.name.clone()).collect();
    let mut entries = one_of_each_name(entries)?;
    let patterns = task.read("entries", Node::words)?.unwrap_or_default();
    let is_for_a_class =
        task.get("submissions").is_some() || patterns.iter().any(|pattern| names_entrants(pattern));
    for table in own_tables {
        if let Some(entry) = entries.iter_mut().find(|entry| entry.name == table.key) {
            add_own_table(entry, table, game, builder)?;
            continue;
        } else if is_for_a_class && super::class::is_only_about_marks(table) {
            continue;
        }
        let hint = did_you_mean(table.key, entries.iter().map(|entry| &*entry.name));
        let cause =
            format!("this task has no entry {}{}", quote(table.key), hint.unwrap_or_default());
        // Whether an entrant has handed anything in, and under which name, is up to them.
        match is_for_a_class || wanted_names.contains(table.key) {
            true => notices.push(visible(table.error(cause).to_string())),
            false => return Err(table.error(cause)),
        }
    }
    Ok(entries)
}

fn named_in_entries(
    task: Node<'_>,
    game: &dyn Game,
    builder: &Builder,
) -> Result<Vec<EntryDescription>, InputError> {
    let mut entries = Vec::new();
    for item in task.get("entries").iter().flat_map(Node::items) {
        let (text, place) = (item.string()?, item.place());
        let base = place.folder();
        match expand_entries(text, base) {
            Ok(found) if !found.is_empty() => entries.extend(found.into_iter().map(|found| {
                let name = found.captured.clone().unwrap_or_else(|| Entry::name_of(&found.path));
                EntryDescription::new(name, &found.name.clone(), Work::Found(found), item.place())
            })),
            _ if !is_pattern(text, base) => {
                entries.push(EntryDescription::spelled(text, item.place(), game, builder)?)
            }
            Err(error) => return Err(item.error(error)),
            Ok(_) if awaits_entries(text, base) => {}
            Ok(_) => return Err(item.error(format!("{} matches nothing", quote(text)))),
        }
    }
    Ok(entries)
}

fn add_own_table(
    entry: &mut EntryDescription,
    table: Node<'_>,
    game: &dyn Game,
    builder: &Builder,
) -> Result<(), InputError> {
    // All entries of a task must meet the same cases and the same judge.
    let rules = game.rules().into_iter().filter(|rule| rule.scope == Scope::Play && !rule.is_fixed);
    let rules = Vec::from_iter(rules.map(|rule| rule.name));
    let verdict =
        |node: &Node<'_>| node.string()?.parse::<Verdict>().map_err(|error| node.error(error));
    entry.written = assignments_of(table, keys::of_entry(), &rules)?;
    entry.variables = table.read("params", Node::variables)?.unwrap_or_default();
    entry.options = source_options(table, builder)?;
    entry.expect = table.read("expect", verdict)?.map(Expectation::Verdict);
    Ok(())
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
        encoding: encoding(own)?,
        ..SourceOptions::default()
    })
}
