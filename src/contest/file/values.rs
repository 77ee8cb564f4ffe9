//! The tables that several places of `referee.toml` share: limits, rules, languages and golf.

use super::keys::{self, COUNTS};
use super::node::Node;
use crate::contest::{Assignment, TaskSettings};
use crate::game::{Game, InputError, Scope, Style};
use crate::program::settings::SETTINGS;
use crate::program::{Count, Golf, Language, Languages, Settings};
use crate::text::Encoding;

/// One builder builds for all tasks.
const CONTEST_WIDE: [&str; 2] = ["build-time", "build-memory"];

pub(super) fn setting_names() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|setting| setting.name)
}

pub(super) fn rule_names(game: &dyn Game, scopes: &[Scope]) -> Vec<&'static str> {
    game.rules().iter().filter(|rule| scopes.contains(&rule.scope)).map(|rule| rule.name).collect()
}

/// A file that is not trusted loses all that reaches past the sandbox: its `version` commands, its
/// `allow-read`, and the variables that it would take from the caller.
pub(super) fn languages(root: Node<'_>, is_trusted: bool) -> Result<Languages, InputError> {
    let mut languages = Languages::default();
    for node in root.read("language", Node::table)?.unwrap_or_default() {
        node.allow_only(keys::names(keys::LANGUAGE).chain(keys::names(keys::GOLF)))?;
        let text = |key| node.read(key, |value| value.string().map(str::to_owned));
        let (mut grants, mut has_ignored_grants) = (Settings::new(Style::Puzzle), false);
        for value in ["env", "allow-read"].into_iter().filter_map(|key| node.get(key)) {
            let is_variable = value.key == "env";
            let mut words = value.assignment()?.words;
            let given = words.len();
            words.retain(|word| is_trusted || is_variable && word.contains('='));
            has_ignored_grants |= words.len() < given;
            for word in words {
                grants
                    .set(value.key, &word, value.place().folder())
                    .map_err(|error| value.error(error))?;
            }
        }
        let language = Language {
            name: node.key.to_owned(),
            extensions: node.read("extensions", Node::words)?.unwrap_or_default(),
            interpreters: node.read("interpreters", Node::words)?.unwrap_or_default(),
            build: text("build")?,
            run: text("run")?,
            version: text("version")?.filter(|_| is_trusted),
            flush: text("flush")?,
            env: grants.env,
            allow_read: grants.allow_read,
            golf: golf(node)?,
            input: text("input")?,
            has_ignored_grants,
            ..Language::default()
        };
        languages.define(language).map_err(|error| node.error(error))?;
    }
    Ok(languages)
}

pub(super) fn golf(node: Node<'_>) -> Result<Golf, InputError> {
    let text = |key| node.read(key, |value| value.string().map(str::to_owned));
    let count = node.read("count", |value| value.choice(&COUNTS))?;
    Ok(Golf {
        count: count.map(|choice| [Count::Bytes, Count::Characters][choice]),
        header: text("header")?,
        footer: text("footer")?,
        extra_bytes: node
            .read("extra-bytes", |count| {
                count.parse::<u32>(&format!("a whole number from 0 to {}", u32::MAX), |_| true)
            })?
            .map(u64::from),
    })
}

/// The assignments of a task or an entry. Its limits and its `rules` stand in it, or in its tables
/// `limits` or `rules`.
pub(super) fn assignments_of(
    node: Node<'_>,
    keys: impl Iterator<Item = &'static str>,
    rules: &[&'static str],
) -> Result<Vec<Assignment>, InputError> {
    let names = || rules.iter().copied().chain(setting_names());
    node.allow_only(keys.chain(names()))?;
    let mut values = node.table()?;
    for table in ["limits", "rules"].into_iter().filter_map(|key| node.get(key)) {
        table.allow_only(names())?;
        values.extend(table.table()?);
    }
    values.retain(|value| TaskSettings::knows(value.key) || names().any(|name| name == value.key));
    match values.iter().find(|value| CONTEST_WIDE.contains(&value.key)) {
        Some(value) => {
            Err(value.error(format!("{} is for the whole contest; put it in [limits]", value.key)))
        }
        None => values.iter().map(Node::assignment).collect(),
    }
}

/// The `encoding` of the contest or of an entry.
pub(super) fn encoding(table: Node<'_>) -> Result<Encoding, InputError> {
    let named =
        |node: &Node<'_>| Encoding::named(node.string()?).map_err(|error| node.error(error));
    Ok(table.read("encoding", named)?.unwrap_or_default())
}
