use std::path::PathBuf;

use clap::{Args, Command};

use super::flags::Given;
use super::output::notice;
use super::run_flags::RunFlags;
use super::{CommandResult, Context, Verb, running};
use crate::contest::Extent;
use crate::run;

#[derive(Args)]
pub(super) struct Grade {
    /// A contest file, or an ICPC problem package's folder [default: referee.toml]
    #[arg(value_name = "CONFIG")]
    contest: Option<PathBuf>,
    /// For a package, take [language.NAME] tables from this file [default: referee.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    run_flags: RunFlags,
    #[command(flatten)]
    given: Given,
}

impl Verb for Grade {
    const NAME: &str = "grade";
    const ABOUT: &str = "Grade a contest, playing only what is missing or has changed";
    const EXAMPLES: &[&str] = &[
        "grade",
        "grade spring.toml --fresh --entry alice",
        "grade problems/hello",
        "grade --slurm 20 --slurm-args '--time 30'",
    ];

    fn add_flags(command: Command, context: &Context) -> Command {
        context.with_task_flags(command, Extent::Standings)
    }

    fn run(self, context: &Context) -> CommandResult {
        let grade = run::Grade {
            contest: self.contest,
            config: self.config,
            assignments: self.given.0,
            is_spread: self.run_flags.is_spread(),
            helper: None,
        };
        running::run(&self.run_flags, context, |options, interrupt| {
            grade.open(&context.games, options, interrupt, &notice)
        })
    }
}
