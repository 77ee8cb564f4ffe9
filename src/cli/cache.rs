use std::time::Duration;

use clap::{ArgMatches, Command};
use serde_json::json;

use super::output::{fact, say_json};
use super::{CommandResult, Context, Status, Subcommand, flags};
use crate::process::show_bytes;
use crate::program::{cache_contents, prune_cache};
use crate::text::plural;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "cache",
    define,
    run,
    examples: &["cache", "cache --prune", "cache --prune --older-than 0s"],
};

const MONTH: Duration = Duration::from_secs(30 * 86_400);

fn define(command: Command, _: &Context) -> Command {
    command.about("Show the cache of builds and generated cases, or prune it").args([
        flags::switch("prune", "Remove what has not been used lately"),
        flags::option("older-than", "TIME", "How long it must have gone unused [default: 30d]")
            .value_parser(humantime::parse_duration)
            .requires("prune"),
        flags::json(),
    ])
}

fn run(arguments: &ArgMatches, _: &Context) -> CommandResult {
    let prunes = arguments.get_flag("prune");
    let unused_for = arguments.get_one("older-than").copied().unwrap_or(MONTH);
    let removed = if prunes { prune_cache(unused_for)? } else { Vec::new() };
    let (folder, kept) = cache_contents()?;
    let [kept, removed] = [kept, removed]
        .map(|items| (items.len(), items.iter().map(|item| item.bytes).sum::<u64>()));
    if arguments.get_flag("json") {
        say_json(&json!({
            "folder": folder.to_string_lossy(), "items": kept.0, "bytes": kept.1,
            "removed_items": removed.0, "removed_bytes": removed.1,
        }))?;
        return Ok(Status::Done);
    }
    let size = |(items, bytes)| format!("{}, {}", plural(items, "item"), show_bytes(bytes));
    fact("cache", folder.display())?;
    prunes.then(|| fact("removed", size(removed))).transpose()?;
    fact("holds", size(kept))?;
    Ok(Status::Done)
}
