use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::output::{fact, say_json};
use super::{CommandResult, Context, Status, Verb};
use crate::process::show_bytes;
use crate::program::{cache_contents, prune_cache};
use crate::text::plural;

#[derive(Args)]
pub(super) struct Cache {
    /// Remove what has not been used lately
    #[arg(long)]
    prune: bool,
    /// How long it must have gone unused
    #[arg(long, value_name = "TIME", default_value = "30d", requires = "prune")]
    #[arg(value_parser = humantime::parse_duration)]
    older_than: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Verb for Cache {
    const NAME: &str = "cache";
    const ABOUT: &str = "Show the cache of builds and generated cases, or prune it";
    const EXAMPLES: &[&str] = &["cache", "cache --prune", "cache --prune --older-than 0s"];

    fn run(self, _: &Context) -> CommandResult {
        let removed = if self.prune { prune_cache(self.older_than)? } else { Vec::new() };
        let (folder, kept) = cache_contents()?;
        let [kept, removed] = [kept, removed]
            .map(|items| (items.len(), items.iter().map(|item| item.bytes).sum::<u64>()));
        if self.json {
            say_json(&json!({
                "folder": folder.to_string_lossy(), "items": kept.0, "bytes": kept.1,
                "removed_items": removed.0, "removed_bytes": removed.1,
            }))?;
            return Ok(Status::Done);
        }
        let size = |(items, bytes)| format!("{}, {}", plural(items, "item"), show_bytes(bytes));
        fact("cache", folder.display())?;
        self.prune.then(|| fact("removed", size(removed))).transpose()?;
        fact("holds", size(kept))?;
        Ok(Status::Done)
    }
}
