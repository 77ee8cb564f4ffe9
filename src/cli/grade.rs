use std::path::Path;

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::running::{self, Request};
use super::{Context, Outcome, Subcommand, setup};
use crate::game::InputError;
use crate::process::Helper;
use crate::run::contest::{Overrides, read_contest};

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
    flags::with_limits(running::with_run_flags(command))
}

fn run(arguments: &ArgMatches, context: &Context) -> Outcome {
    let given = Given::of(arguments);
    let named = arguments.path("CONFIG");
    let file = match named {
        Some(folder) if folder.is_dir() => folder.join(setup::CONTEST),
        Some(file) => file.to_owned(),
        None => setup::CONTEST.into(),
    };
    if named.is_none() && !file.exists() {
        let cause = format!(
            "there is none here; `{} init` writes a small contest to start from",
            context.name
        );
        return Err(InputError::new(cause).in_file(file.display()).into());
    }
    let base = file.parent().unwrap_or(Path::new(""));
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
