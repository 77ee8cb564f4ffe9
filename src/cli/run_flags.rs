//! The flags of a run, and the options that they stand for.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::flags::{JobsFlag, SeedFlag};
use crate::Error;
use crate::game::{InputError, Verdict};
use crate::run::slurm::{Size, Submission};
use crate::run::{Filter, Keep, RunOptions, Shard};

#[derive(Args)]
#[group(skip)]
pub(super) struct RunFlags {
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    jobs: JobsFlag,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print each match's result as it ends, as a line of JSON
    #[arg(long, conflicts_with = "slurm")]
    pub json_lines: bool,
    #[command(flatten, next_help_heading = "The run")]
    filter: FilterFlags,
    /// The run's folder [default: in runs/]
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,
    /// Which transcripts to keep
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    transcripts: Keep,
    /// Play again what has a result
    #[arg(long)]
    fresh: bool,
    /// Reuse the results of command lines too
    #[arg(long)]
    resume: bool,
    /// What the history says of the changed programs; if none has changed, it replaces their notes
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Play only part I of N, for merge to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Play as a Slurm job array of N tasks, M at a time, on a shared folder
    #[arg(long, value_name = "N[%M]")]
    slurm: Option<Size>,
    /// Further options for sbatch
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, requires = "slurm")]
    slurm_args: Vec<String>,
    /// The whole run, which each task of an array is given
    #[arg(long, value_name = "DIR", hide = true, requires = "shard")]
    part_of: Option<PathBuf>,
}

#[derive(Args)]
#[group(skip)]
pub(super) struct FilterFlags {
    /// Only this task; repeatable
    #[arg(long, value_name = "NAME")]
    task: Vec<String>,
    /// Only this entry; repeatable
    #[arg(long, value_name = "NAME")]
    entry: Vec<String>,
    /// Only matches with this verdict; repeatable
    #[arg(long, value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(Verdict::names()).try_map(|name| name.parse::<Verdict>()))]
    verdict: Vec<Verdict>,
}

impl FilterFlags {
    pub(super) fn filter(&self) -> Filter {
        Filter {
            tasks: self.task.clone(),
            entries: self.entry.clone(),
            verdicts: self.verdict.clone(),
        }
    }
}

impl RunFlags {
    /// Whether other machines will play parts of the run.
    pub(super) fn is_spread(&self) -> bool {
        self.shard.is_some() || self.slurm.is_some()
    }

    /// How the run is played, and its array if Slurm is to play it.
    pub(super) fn options(&self) -> Result<(RunOptions, Option<Submission>), Error> {
        let options = RunOptions {
            folder: self.run_dir.clone(),
            seed: self.seed.given(),
            keep: self.transcripts,
            filter: self.filter.filter(),
            is_fresh: self.fresh,
            resumes: self.resume,
            shard: self.shard,
            part_of: self.part_of.clone(),
            note: self.note.clone(),
            jobs: 1,
            intake: None,
        };
        if !options.filter.verdicts.is_empty() && !options.is_fresh {
            let cause = "--verdict chooses what --fresh plays again; add --fresh, or use report";
            return Err(InputError::new(cause).into());
        }
        // An array's task is given the whole command line, --slurm included.
        let Some(size) = self.slurm.filter(|_| self.part_of.is_none()) else {
            return Ok((RunOptions { jobs: self.jobs.count(), ..options }, None));
        };
        if self.shard.is_some() {
            let cause = "--slurm makes its own shards, so it cannot go with --shard";
            return Err(InputError::new(cause).into());
        }
        let words =
            [std::env::current_exe()?.into()].into_iter().chain(std::env::args_os().skip(1));
        let command = words.map(|word| word.to_string_lossy().into_owned()).collect();
        let for_sbatch = shell_words::split(&self.slurm_args.join(" "))
            .map_err(|error| InputError::new(format!("--slurm-args has a {error}")))?;
        Ok((options, Some(Submission { command, options: for_sbatch, size })))
    }
}
