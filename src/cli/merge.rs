use std::path::PathBuf;

use clap::Args;

use super::running::{self, Printing};
use super::{CommandResult, Context, Verb};
use crate::run::{Filter, merge};

#[derive(Args)]
pub(super) struct Merge {
    /// The folder of the joined run
    out: PathBuf,
    /// The shards' folders, in any order
    #[arg(value_name = "RUN", required = true)]
    shards: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Verb for Merge {
    const NAME: &str = "merge";
    const ABOUT: &str = "Join the shards of one run";
    const EXAMPLES: &[&str] = &["merge runs/all runs/referee-shard-*"];

    fn run(self, context: &Context) -> CommandResult {
        let printing = if self.json { Printing::Json } else { Printing::Table };
        running::conclude(&merge(&self.out, &self.shards)?, Filter::default(), printing, context)
    }
}
