//! Keeps the manual's tables of flags and keys the same as the code's.
//!
//! A page asks for tables with a line `<!-- generated: WHAT -->`. They stand between that line and
//! the next `<!-- end -->`, and [`generate`] knows each `WHAT`.

use std::fs;

use clap::{Arg, Command};
use regex::{Captures, Regex};
use serde_json::Value;

use super::flags::{is_rule, with_limits, with_rules, with_task_settings};
use super::{Context, SUBCOMMANDS, command};
use crate::contest::{TaskSettings, schema_text};
use crate::game::{Games, Scope};
use crate::program::Settings;

const SCOPES: [Scope; 5] = [Scope::Generate, Scope::Suite, Scope::Case, Scope::Play, Scope::Solve];

#[test]
fn the_manuals_tables_are_those_of_the_code() {
    let marked = Regex::new(r"(?s)(<!-- generated: ([^\n]*) -->\n).*?(<!-- end -->)").unwrap();
    let pages = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/**/*.md")).unwrap();
    let (mut asked, mut stale) = (Vec::new(), Vec::new());
    for page in pages.map(Result::unwrap) {
        let old = fs::read_to_string(&page).unwrap();
        let new = marked.replace_all(&old, |found: &Captures<'_>| {
            asked.push(found[2].to_owned());
            format!("{}{}{}", &found[1], generate(&found[2]), &found[3])
        });
        if new != old && std::env::var_os("REFEREE_WRITE_DOCS").is_some() {
            fs::write(&page, &*new).unwrap();
        } else if new != old {
            stale.push(page);
        }
    }
    let command = "REFEREE_WRITE_DOCS=1 cargo test --lib cli::reference";
    assert!(stale.is_empty(), "the tables of {stale:?} have changed; run {command}");
    let rules =
        Vec::from_iter(Games::builtin().iter().map(|game| format!("rules {}", game.name())));
    for what in rules.iter().map(String::as_str).chain(["commands", "limits", "settings", "keys"]) {
        assert!(asked.iter().any(|found| found == what), "no page asks for {what}");
    }
}

fn generate(what: &str) -> String {
    let (games, bare) = (Games::builtin(), Command::new(""));
    let flags =
        |command: Command| table("Flag and key | Meaning", command.get_arguments().map(flag_row));
    match Vec::from_iter(what.split(' '))[..] {
        ["commands"] => commands(games),
        ["limits"] => flags(with_limits(bare, |_| true)),
        ["settings"] => flags(with_task_settings(bare, |_, _| true)),
        ["rules", game] => {
            flags(with_rules(bare, games.iter().filter(|one| one.name() == game), None, &SCOPES))
        }
        ["keys"] => keys(&games, ""),
        ["keys", name] => keys(&games, &format!("/definitions/{name}")),
        _ => panic!("nothing generates {what:?}"),
    }
}

/// A section for each command, and then one for the flags that several commands share.
fn commands(games: Games) -> String {
    let context = Context { games, name: "referee".to_owned(), named_game: None };
    let whole = command(&context, SUBCOMMANDS);
    let commands = leaves(&whole, "");
    let users = |flag: &Arg| {
        let has_it = |command| own_flags(command).any(|own| flag_row(own) == flag_row(flag));
        let users = commands.iter().filter(|(_, command)| has_it(command));
        Vec::from_iter(users.map(|(name, _)| name.as_str()))
    };
    let (mut text, mut shared) = (String::new(), Vec::new());
    for (name, command) in &commands {
        let (mut rows, mut others) = (Vec::new(), Vec::new());
        for flag in own_flags(command) {
            let users = users(flag);
            if users.len() == 1 || flag.is_positional() {
                rows.push(flag_row(flag));
                continue;
            }
            others.push(format!("`--{}`", flag.get_long().unwrap()));
            if users[0] == name {
                shared.push(format!("{} | {}", flag_row(flag), users.join(", ")));
            }
        }
        text += &format!("## {name}\n\n{}.\n\n", command.get_about().unwrap());
        if !others.is_empty() {
            let others = others.join(", ");
            text += &format!("[Shared flags](#flags-of-several-commands): {others}.\n\n");
        }
        if !rows.is_empty() {
            text += &(table("Argument | Meaning", rows) + "\n");
        }
    }
    text + "## Flags of several commands\n\n" + &table("Flag | Meaning | Commands", shared)
}

/// The commands that have none below them, each with all the words that call it.
fn leaves<'a>(command: &'a Command, name: &str) -> Vec<(String, &'a Command)> {
    if !command.has_subcommands() {
        return vec![(name.trim_start().to_owned(), command)];
    }
    let below = command.get_subcommands();
    below.flat_map(|one| leaves(one, &format!("{name} {}", one.get_name()))).collect()
}

/// Rules, limits and a task's settings are left out, since they have tables of their own.
fn own_flags(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|flag| {
        let id = flag.get_id().as_str();
        !(flag.is_hide_set() || is_rule(flag) || Settings::knows(id) || TaskSettings::knows(id))
    })
}

fn flag_row(flag: &Arg) -> String {
    let takes_value = flag.get_action().takes_values();
    let value = match flag.get_value_names() {
        Some([name, ..]) => name.to_string(),
        _ => flag.get_id().as_str().to_uppercase(),
    };
    let words = flag
        .get_long()
        .map(|long| format!("--{long}"))
        .into_iter()
        .chain(takes_value.then_some(value));
    let mut help = flag.get_help().unwrap().to_string();
    let choices = flag.get_possible_values();
    let is_listed = takes_value && !flag.is_positional() && !flag.is_hide_possible_values_set();
    if is_listed && !choices.is_empty() {
        let names = Vec::from_iter(choices.iter().map(|choice| choice.get_name()));
        help += &format!(" [one of: {}]", names.join(", "));
    }
    let is_shown = takes_value && !flag.is_hide_default_value_set();
    if let Some(default) = flag.get_default_values().first().filter(|_| is_shown) {
        help += &format!(" [default: {}]", default.display());
    }
    row(&Vec::from_iter(words).join(" "), &help)
}

/// The keys of one table of `referee.toml`, from its schema.
fn keys(games: &Games, pointer: &str) -> String {
    let schema: Value = serde_json::from_str(&schema_text(games)).unwrap();
    let keys = schema.pointer(pointer).unwrap()["properties"].as_object().unwrap();
    let is_setting = |name: &str| pointer.ends_with("/task") && TaskSettings::knows(name);
    // A limit or a rule is only a reference there, without a description.
    let rows = keys.iter().filter(|(name, _)| !is_setting(name)).filter_map(|(name, key)| {
        let mut help = key["description"].as_str()?.to_owned();
        if let Some(choices) = key["enum"].as_array() {
            let names = Vec::from_iter(choices.iter().filter_map(Value::as_str));
            help += &format!(" [one of: {}]", names.join(", "));
        }
        Some(row(name, &help))
    });
    table("Key | Meaning", rows)
}

fn row(name: &str, help: &str) -> String {
    [format!("`{name}`"), help.to_owned()].map(|cell| cell.replace('|', r"\|")).join(" | ")
}

fn table(heading: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rule = vec!["---"; heading.split('|').count()].join(" | ");
    let lines = [heading.to_owned(), rule].into_iter().chain(rows);
    lines.map(|line| format!("| {line} |\n")).collect()
}
