//! Playing as a Slurm job array.

use std::collections::BTreeSet;
use std::io;

use clap::ArgMatches;

use crate::Error;
use crate::cli::flags::Arguments;
use crate::cli::output::notice;
use crate::cli::progress::Progress;
use crate::game::InputError;
use crate::process::Interrupt;
use crate::run::slurm::{Array, LOGS, News, Size, last_words};
use crate::run::{Job, Run};
use crate::text::plural;

/// How often an array is submitted before lost work is left to the next command.
const ROUNDS: usize = 3;

/// Plays the jobs as an array, submitting again what lost tasks have left undone.
pub(super) fn play(
    arguments: &ArgMatches,
    run: &mut Run,
    mut jobs: Vec<Job>,
    size: Size,
    interrupt: &Interrupt,
) -> Result<u64, Error> {
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let command: Vec<String> =
        [std::env::current_exe()?.to_string_lossy().into()].into_iter().chain(typed).collect();
    let options = shell_words::split(&arguments.texts("slurm-args").join(" "))
        .map_err(|error| InputError::new(format!("--slurm-args has a {error}")))?;
    let wanted = jobs.len();
    let mut progress = Progress::new(wanted as u64);
    for round in 0..ROUNDS {
        let shards: BTreeSet<u32> =
            jobs.iter().map(|job| run.plan.shard_of(job.place, size.tasks).index).collect();
        if shards.is_empty() {
            break;
        }
        let purpose = match round {
            0 => String::new(),
            _ => format!(", for the {} left unplayed", plural(jobs.len(), "match")),
        };
        let array = Array {
            command: &command,
            options: &options,
            shards: &shards,
            size,
            purpose: &purpose,
        };
        let ended = array.run(&run.path, interrupt, |news| match news {
            News::Notice(text) => progress.aside(|| notice(text)),
            News::Played { done, failed } => {
                progress.add(done, failed);
                progress.draw();
            }
        });
        // What a cancelled array has played counts too.
        let collected = run.collect_shards();
        ended?;
        collected?;
        jobs.retain(|job| !run.has_played(job));
    }
    progress.finish();
    if jobs.is_empty() {
        return Ok(wanted as u64);
    }
    let (undone, logs) = (plural(jobs.len(), "match"), run.path.join(LOGS));
    let words = last_words(&logs).map(|words| format!("\nthe newest log ends: {words}"));
    Err(io::Error::other(format!(
        "Slurm's tasks left {undone} unplayed; see {}, then run the same command again{}",
        logs.display(),
        words.unwrap_or_default()
    ))
    .into())
}
