//! The flags of a run, and the options that they stand for.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::Error;
use crate::cli::flags::{self, Arguments};
use crate::contest::{Rivals, Scoring};
use crate::game::{InputError, Verdict};
use crate::run::slurm::{Size, Submission};
use crate::run::{Filter, Keep, RunOptions, Shard};

pub(super) const TOURNAMENTS: &str = "Games with rivals";

pub(super) fn with_run_flags(command: Command) -> Command {
    let keep = flags::option("transcripts", "WHICH", "Which transcripts to keep")
        .value_parser(["all", "failed", "none"]);
    let shard = flags::option("shard", "I/N", "Play only part I of N, for merge to join")
        .value_parser(value_parser!(Shard));
    let slurm_args = flags::option("slurm-args", "WORDS", "Further options for sbatch")
        .allow_hyphen_values(true);
    let help = "The mean score, the mean share of each case's best, or with rivals the rating";
    let named = |word: String| {
        Scoring::ALL[Scoring::NAMES.iter().position(|name| *name == word).unwrap_or(0)]
    };
    let scoring = flags::option("scoring", "HOW", help)
        .value_parser(PossibleValuesParser::new(["mean", "relative", "rating"]).map(named));
    let command = command
        .args([flags::seed(), flags::jobs(), flags::json()])
        .arg(
            flags::switch("json-lines", "Print each match's result as it ends, as a line of JSON")
                .conflicts_with("slurm"),
        )
        .next_help_heading("Scores")
        .args([flags::objective(), scoring])
        .next_help_heading("The run")
        .args([
            flags::path("run-dir", "DIR", "The run's folder [default: in runs/]"),
            keep.default_value("all"),
            flags::switch("fresh", "Play again what has a result"),
            flags::switch("resume", "Reuse the results of command lines too"),
            flags::option(
                "note",
                "TEXT",
                "What the history says of the programs that are new or changed",
            ),
            shard,
            flags::option(
                "slurm",
                "N[%M]",
                "Play as a Slurm job array of N tasks, M at a time, on a shared folder",
            )
            .value_parser(value_parser!(Size)),
            slurm_args.action(ArgAction::Append).requires("slurm"),
            // What each task of the array is given.
            flags::path("part-of", "DIR", "").hide(true).requires("shard"),
        ]);
    with_filter_flags(command).next_help_heading(None)
}

/// The flags that choose who meets whom.
pub(super) fn rival_flags() -> [Arg; 2] {
    let gauntlet = flags::switch("gauntlet", "Play only the first program against each other one");
    let opponents = flags::count(
        "opponents",
        Rivals::MOST_OPPONENTS,
        "Give each program only this many rivals",
    );
    [gauntlet, opponents].map(|flag| flag.help_heading(TOURNAMENTS))
}

pub(super) fn rivals(arguments: &ArgMatches) -> Result<Option<Rivals>, InputError> {
    Rivals::chosen(arguments.get_flag("gauntlet"), arguments.count("opponents"))
}

pub(super) fn with_filter_flags(command: Command) -> Command {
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

pub(super) fn filter(arguments: &ArgMatches) -> Result<Filter, InputError> {
    let verdicts =
        arguments.texts("verdict").iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
    Ok(Filter { tasks: arguments.texts("task"), entries: arguments.texts("entry"), verdicts })
}

/// How the run is played, and its array if Slurm is to play it.
pub(super) fn options(arguments: &ArgMatches) -> Result<(RunOptions, Option<Submission>), Error> {
    let options = RunOptions {
        folder: arguments.path("run-dir").map(Path::to_owned),
        seed: arguments.seed(),
        keep: match arguments.text("transcripts") {
            Some("failed") => Keep::Failed,
            Some("none") => Keep::None,
            _ => Keep::All,
        },
        filter: filter(arguments)?,
        is_fresh: arguments.get_flag("fresh"),
        resumes: arguments.get_flag("resume"),
        shard: arguments.get_one("shard").copied(),
        part_of: arguments.path("part-of").map(Path::to_owned),
        note: arguments.text("note").map(str::to_owned),
        jobs: 1,
    };
    if !options.filter.verdicts.is_empty() && !options.is_fresh {
        let cause = "--verdict chooses what --fresh plays again; add --fresh, or use report";
        return Err(InputError::new(cause).into());
    }
    // An array's task is given the whole command line, --slurm included.
    let Some(&size) = arguments.get_one("slurm").filter(|_| options.part_of.is_none()) else {
        return Ok((RunOptions { jobs: arguments.jobs(), ..options }, None));
    };
    if options.shard.is_some() {
        let cause = "--slurm makes its own shards, so it cannot go with --shard";
        return Err(InputError::new(cause).into());
    }
    let words = [std::env::current_exe()?.into()].into_iter().chain(std::env::args_os().skip(1));
    let command = words.map(|word| word.to_string_lossy().into_owned()).collect();
    let for_sbatch = shell_words::split(&arguments.texts("slurm-args").join(" "))
        .map_err(|error| InputError::new(format!("--slurm-args has a {error}")))?;
    Ok((options, Some(Submission { command, options: for_sbatch, size })))
}
