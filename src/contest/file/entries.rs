//! Reads a task's `entries` and its `[task.entry.NAME]` tables.

use std::path::PathBuf;

use super::keys;
use super::node::Node;
use super::patterns::{Found, expand, is_pattern};
use super::task::TaskReader;
use super::values::{golf, rule_names, settings, values_of};
use crate::contest::Expectation;
use crate::contest::TaskEntry;
use crate::game::{InputError, Scope, Style, Verdict, external};
use crate::play::Settings;
use crate::program::{Builder, Entry, SourceOptions};
use crate::text::{did_you_mean, quote};

const ESCAPES: &str = "it is a link that leads out of the entrant's folder; if you trust it, allow-read opens its target";

impl<'a> TaskReader<'a> {
    pub(super) fn list_entries(
        &self,
        style: Style,
        builder: &Builder,
    ) -> Result<Vec<TaskEntry>, InputError> {
        let own_tables = self.node.read("entry", Node::table)?.unwrap_or_default();
        let own_table = |name: &str| own_tables.iter().find(|table| table.key == name).copied();
        let mut entries: Vec<TaskEntry> = Vec::new();
        let mut add =
            |place: Node<'_>, name: Option<String>, spelling: &str, found: Option<&Found>| {
                let resolve = |options: &SourceOptions| match found {
                    Some(found) => Entry::from_path(&found.path, options, builder),
                    None => Entry::resolve(spelling, self.base, &*self.game, options, builder),
                };
                let name = match name.or(found.map(|found| Entry::name_of(&found.path))) {
                    Some(name) => name,
                    None => {
                        resolve(&SourceOptions::default()).map_err(|error| place.error(error))?.name
                    }
                };
                if let Some(twin) = entries.iter().find(|known| known.source().name == name) {
                    let (name, twin) = (quote(&name), &twin.source().spelling);
                    return Err(place.error(format!(
                        "two entries of this task are named {name}: {twin} and {spelling}"
                    )));
                }
                let own = own_table(&name);
                let options =
                    own.map(|own| source_options(own, builder)).transpose()?.unwrap_or_default();
                let read = |settings: &Settings| {
                    let is_open = |real: &PathBuf| {
                        settings.allow_read.iter().any(|open| real.starts_with(open))
                    };
                    let entry = match found
                        .filter(|found| found.escape().is_some_and(|real| !is_open(&real)))
                    {
                        Some(link) => Entry::refused(&link.path, ESCAPES),
                        None => resolve(&options).map_err(|error| place.error(error))?,
                    };
                    Ok(entry.named(name, spelling))
                };
                entries.push(self.task_entry(read, own, style)?);
                Ok(())
            };
        for item in self.node.get("entries").iter().flat_map(Node::items) {
            let text = item.string()?;
            match expand(text, self.base) {
                Ok(found) if !found.is_empty() => {
                    found.into_iter().try_for_each(|found| {
                        add(item, found.captured.clone(), &found.name, Some(&found))
                    })?;
                }
                Err(error) if is_pattern(text, self.base) => return Err(item.error(error)),
                _ if is_pattern(text, self.base) => {
                    return Err(item.error(format!("{} matches nothing", quote(text))));
                }
                _ => add(item, None, text, None)?,
            }
        }
        for (table, program) in
            own_tables.iter().filter_map(|table| Some((table, table.get("program")?)))
        {
            add(program, Some(table.key.to_owned()), program.string()?, None)?;
        }
        let names = || entries.iter().map(|entry| entry.source().name.as_str());
        if let Some(stray) = own_tables.iter().find(|table| names().all(|name| name != table.key)) {
            let hint = did_you_mean(stray.key, names());
            return Err(stray.error(format!(
                "this task has no entry {}{}",
                quote(stray.key),
                hint.unwrap_or_default()
            )));
        } else if entries.is_empty() {
            return Err(self.node.error("this task has no entries"));
        }
        Ok(entries)
    }

    fn task_entry(
        &self,
        read: impl FnOnce(&Settings) -> Result<Entry, InputError>,
        own: Option<Node<'a>>,
        style: Style,
    ) -> Result<TaskEntry, InputError> {
        // All entries of a task must meet the same cases and the same judge.
        let rules = if external::has_judge(self.game.name()) {
            Vec::new()
        } else {
            rule_names(&*self.game, &[Scope::Play])
        };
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
        Ok(TaskEntry {
            rules,
            expect: expect.map(Expectation::Verdict),
            ..TaskEntry::new(read(&settings)?, settings)
        })
    }
}

fn source_options(own: Node<'_>, builder: &Builder) -> Result<SourceOptions, InputError> {
    let language = own.read("language", |node| {
        builder.languages.named(node.string()?).map_err(|error| node.error(error))
    })?;
    Ok(SourceOptions { language: language.map(|language| language.name.clone()), golf: golf(own)? })
}
