use std::path::Path;

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments};
use super::running::Printing;
use super::{CommandResult, Context, Subcommand, running};
use crate::run::{Filter, merge};

pub(super) const SUBCOMMAND: Subcommand =
    Subcommand { name: "merge", define, run, examples: &["merge runs/all runs/referee-shard-*"] };

fn define(command: Command, _: &Context) -> Command {
    command.about("Join the shards of one run").args([
        flags::operand("OUT", "The folder of the joined run").required(true),
        flags::operand("RUN", "The shards' folders, in any order").required(true).num_args(1..),
        flags::json(),
    ])
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let run = merge(arguments.path("OUT").unwrap_or(Path::new("")), &arguments.paths("RUN"))?;
    let printing = if arguments.get_flag("json") { Printing::Json } else { Printing::Table };
    running::conclude(&run, Filter::default(), printing, context)
}
