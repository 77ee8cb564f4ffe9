use std::path::Path;

use clap::{ArgAction, ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::output::notice;
use super::{CommandResult, Context, Subcommand, run_flags, running};
use crate::contest::{MOST_CASES, Parameter};
use crate::game::Scope;
use crate::run::Bench;
use crate::run::plan::BenchPlan;
use crate::score::Benchmark;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "bench",
    define,
    run,
    examples: &[
        "bench maze new.py old.py builtin:explorer --cases 200",
        "bench maze bot.rs --size 10x10,30x30 --by size",
        "bench maze new.py old.py --until-decided",
        "bench light-cycles a.py b.py builtin:reference",
        "bench maze bot.py --baseline runs/main",
    ],
};

fn define(command: Command, context: &Context) -> Command {
    let tolerance = |text: &str| {
        text.parse()
            .ok()
            .filter(|value| (0.0..=1.0f64).contains(value))
            .ok_or("use a number from 0 to 1")
    };
    let command = command
        .about("Play programs on the same cases, and compare them")
        .args([
            flags::game(context),
            flags::program().num_args(1..),
            flags::count(
                "cases",
                MOST_CASES,
                "How many cases to make [default: 100, or 10000 with --until-decided]",
            ),
            flags::option(
                "by",
                "PROPERTY",
                "Break the scores down by a property of the cases, such as size, or by a [DATA] figure",
            )
            .action(ArgAction::Append)
            .value_delimiter(','),
            flags::option(
                "param",
                "NAME=A,B",
                "Enter each program once for each value of this variable; repeatable",
            )
            .value_parser(clap::value_parser!(Parameter))
            .action(ArgAction::Append),
            flags::switch(
                "until-decided",
                "Stop as soon as every pair has a winner or is within the tolerance",
            )
            .conflicts_with_all(["shard", "slurm"]),
            flags::switch("warm", "Start Python and its libraries once, and fork for each match"),
            flags::option("tolerance", "SCORE", "The difference in mean score that counts as none")
                .value_parser(tolerance)
                .default_value("0.02"),
            flags::path(
                "baseline",
                "RUN",
                "Compare with an earlier bench, on its cases, and exit 1 on a regression",
            )
            .conflicts_with_all(["case", "generator", "seeds"]),
        ])
        .args(flags::case_sources());
    let command = run_flags::with_run_flags(command.args(run_flags::rival_flags()));
    flags::with_settings(
        context.with_rules(command, &[Scope::Generate, Scope::Suite, Scope::Case, Scope::Play]),
    )
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let Given { rules, settings } = Given::of(arguments);
    let bench = Bench {
        game: arguments.game(context)?,
        programs: arguments.texts("PROGRAM"),
        rules,
        settings,
        config: arguments.path("config").map(Path::to_owned),
        case_paths: arguments.paths("case"),
        wanted: flags::wanted_cases(arguments, 0),
        baseline: arguments.path("baseline").map(Path::to_owned),
        counted_cases: Benchmark::cases,
        objective: arguments.get_one("objective").copied(),
        scoring: arguments.get_one("scoring").copied(),
        parameters: arguments.get_many("param").into_iter().flatten().cloned().collect(),
        rivals: run_flags::rivals(arguments)?,
        is_warm: arguments.get_flag("warm"),
        comparing: BenchPlan {
            tolerance: arguments.get_one("tolerance").copied().unwrap_or_default(),
            until_decided: arguments.get_flag("until-decided"),
            by: arguments.texts("by"),
        },
    };
    let mut opened = None;
    let status = running::run(arguments, context, |options, interrupt| {
        let (session, start_ups) = bench.open(options, interrupt, &notice)?;
        opened = Some((session.run.path.clone(), start_ups));
        Ok(session)
    })?;
    opened.and_then(|(folder, start_ups)| start_ups.advice(&folder)).into_iter().for_each(notice);
    Ok(status)
}
