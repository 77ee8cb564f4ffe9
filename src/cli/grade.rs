use std::path::Path;

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::output::notice;
use super::{CommandResult, Context, Subcommand, run_flags, running};
use crate::game::MOST_SEATS;
use crate::run::Grade;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "grade",
    define,
    run,
    examples: &[
        "grade",
        "grade spring.toml --fresh --entry alice",
        "grade problems/hello",
        "grade --slurm 20 --slurm-args '--time 30'",
    ],
};

fn define(command: Command, _: &Context) -> Command {
    let command = command
        .about("Grade a contest, playing only what is missing or has changed")
        .arg(flags::operand(
            "CONFIG",
            "A contest file, or an ICPC problem package's folder [default: referee.toml]",
        ));
    let seats = flags::count("seats", MOST_SEATS as u64, "How many programs play each match");
    let command =
        command.arg(seats.help_heading(run_flags::TOURNAMENTS)).args(run_flags::rival_flags());
    let config =
        "For a package, take [language.NAME] tables from this file [default: referee.toml]";
    flags::with_limits(run_flags::with_run_flags(command))
        .arg(flags::path("config", "FILE", config).help_heading("Limits and sandbox"))
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let grade = Grade {
        contest: arguments.path("CONFIG").map(Path::to_owned),
        config: arguments.path("config").map(Path::to_owned),
        settings: Given::of(arguments).settings,
        objective: arguments.get_one("objective").copied(),
        scoring: arguments.get_one("scoring").copied(),
        seats: arguments.count("seats"),
        rivals: run_flags::rivals(arguments)?,
        is_spread: arguments.contains_id("shard") || arguments.contains_id("slurm"),
    };
    running::run(arguments, context, |options, interrupt| {
        grade.open(&context.games, options, interrupt, &notice)
    })
}
