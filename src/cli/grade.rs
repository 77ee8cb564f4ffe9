use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::output::notice;
use super::running::{self, Request};
use super::{CommandResult, Context, Subcommand, setup, status};
use crate::contest::package::{PROBLEM, Package};
use crate::contest::{Overrides, read_contest};
use crate::game::InputError;
use crate::process::Helper;
use crate::run::Shard;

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
    let config =
        "For a package, take [language.NAME] tables from this file [default: referee.toml]";
    flags::with_limits(running::with_run_flags(command))
        .arg(flags::path("config", "FILE", config).help_heading("Limits and sandbox"))
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let given = Given::of(arguments);
    let named = arguments.path("CONFIG");
    let file = match named {
        Some(folder) if folder.is_dir() => folder.join(setup::CONTEST),
        Some(file) => file.to_owned(),
        None => setup::CONTEST.into(),
    };
    let base = file.parent().unwrap_or(Path::new(""));
    let is_in_package = named.is_none_or(Path::is_dir) && base.join(PROBLEM).is_file();
    if file.ends_with(PROBLEM) || is_in_package && !file.exists() {
        let root = if base == Path::new("") { Path::new(".") } else { base };
        return grade_package(arguments, context, root);
    } else if file.extension().is_some_and(|end| end == "zip" || end == "kpp") {
        let cause = "an archive is not supported; unpack it, and name the folder";
        return Err(InputError::new(cause).in_file(file.display()).into());
    } else if arguments.path("config").is_some() {
        return Err(
            InputError::new("--config is for a package; a contest has its own languages").into()
        );
    } else if named.is_none() && !file.exists() {
        let cause = format!(
            "there is none here; `{} init` writes a small contest to start from",
            context.name
        );
        return Err(InputError::new(cause).in_file(file.display()).into());
    }
    let folder = running::run_folder(
        arguments,
        base.join(setup::RUNS).join(file.file_stem().unwrap_or_default()),
    );
    let mut hidden = running::secrets(arguments, &folder);
    hidden.extend([setup::RUNS, setup::TRANSCRIPTS].map(|name| base.join(name)));
    let overrides = Overrides { apply: &|settings| given.apply(settings), hidden: &hidden };
    let contest = read_contest(&file, &context.games, Helper::this_binary()?, &overrides)?;
    running::run(arguments, context, Request { contest, folder, bench: None, baseline: None })
}

fn grade_package(arguments: &ArgMatches, context: &Context, root: &Path) -> CommandResult {
    let given = Given::of(arguments);
    let package = Package::open(root, &|settings| given.apply(settings))?;
    let folder = running::run_folder(arguments, runs_outside(&package.root).join(&package.name));
    let builder =
        setup::builder(arguments, &package.settings, running::secrets(arguments, &folder))?;
    let (mut contest, timing) = package.contest(&context.games, builder, &notice)?;
    let is_timed =
        given.settings.iter().any(|(name, _)| name == "time" || name == "no-time-limits");
    if let Some(timing) = timing.filter(|_| !is_timed) {
        if arguments.get_one::<Shard>("shard").is_some() || arguments.contains_id("slurm") {
            let cause = "it sets no time limit, and all shards must have the same one; give --time";
            return Err(InputError::new(cause).in_file(root.display()).into());
        }
        let filter = running::filter(arguments)?;
        let is_afresh =
            arguments.get_flag("fresh") && filter.entries.is_empty() && filter.verdicts.is_empty();
        let interrupt = status::interruptible(status::STOP_GRACE)?;
        notice(timing.settle(&mut contest, &folder, (arguments.jobs(), is_afresh), &interrupt)?);
    }
    running::run(arguments, context, Request { contest, folder, bench: None, baseline: None })
}

/// The usual folder of runs, or one beside the package for a command that is typed inside it.
fn runs_outside(package: &Path) -> PathBuf {
    let is_inside = Path::new(".").canonicalize().is_ok_and(|here| here.starts_with(package));
    package.parent().filter(|_| is_inside).unwrap_or(Path::new("")).join(setup::RUNS)
}
