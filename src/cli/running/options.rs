//! The flags of a run, and the folder that they lead to.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::cli::flags::{self, Arguments};
use crate::game::{InputError, Verdict};
use crate::run::{Filter, Shard};

pub(in crate::cli) fn with_run_flags(command: Command) -> Command {
    let keep = flags::option("transcripts", "WHICH", "Which transcripts to keep")
        .value_parser(["all", "failed", "none"]);
    let shard = flags::option("shard", "I/N", "Play only part I of N, for merge to join")
        .value_parser(value_parser!(Shard));
    let slurm_args = flags::option("slurm-args", "WORDS", "Further options for sbatch")
        .allow_hyphen_values(true);
    let command = command
        .args([flags::seed(), flags::jobs(), flags::json()])
        .next_help_heading("The run")
        .args([
            flags::path("run-dir", "DIR", "The run's folder [default: in runs/]"),
            keep.default_value("all"),
            flags::switch("fresh", "Play again what has a result"),
            flags::switch("resume", "Reuse the results of command lines too"),
            shard,
            flags::option(
                "slurm",
                "N[%M]",
                "Play as a Slurm job array of N tasks, M at a time, on a shared folder",
            )
            .value_parser(value_parser!(crate::run::slurm::Size)),
            slurm_args.action(ArgAction::Append).requires("slurm"),
            // What each task of the array is given.
            flags::path("part-of", "DIR", "").hide(true).requires("shard"),
        ]);
    with_filter_flags(command).next_help_heading(None)
}

pub(in crate::cli) fn with_filter_flags(command: Command) -> Command {
    let repeated = |flag: Arg| flag.action(ArgAction::Append);
    command.args([
        repeated(flags::option("task", "NAME", "Only this task; repeatable")),
        repeated(flags::option("entry", "NAME", "Only this entry; repeatable")),
        repeated(flags::option("verdict", "VERDICT", "Only matches with this verdict; repeatable"))
            .value_delimiter(',')
            .value_parser(Verdict::names())
            .hide_possible_values(true),
    ])
}

pub(in crate::cli) fn filter(arguments: &ArgMatches) -> Result<Filter, InputError> {
    let verdicts =
        arguments.texts("verdict").iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
    Ok(Filter { tasks: arguments.texts("task"), entries: arguments.texts("entry"), verdicts })
}

/// The folder that was named, or else `default`, with a name of its own for each shard.
pub(in crate::cli) fn run_folder(arguments: &ArgMatches, default: PathBuf) -> PathBuf {
    match (arguments.path("run-dir"), arguments.get_one::<Shard>("shard")) {
        (Some(named), _) => named.to_owned(),
        (None, Some(Shard { index, of })) => {
            format!("{}-shard-{index}-of-{of}", default.display()).into()
        }
        (None, None) => default,
    }
}

/// The folders that hold this run's transcripts, which no program may read.
pub(in crate::cli) fn secrets(arguments: &ArgMatches, folder: &Path) -> Vec<PathBuf> {
    arguments.paths("part-of").into_iter().chain([folder.to_owned()]).collect()
}
