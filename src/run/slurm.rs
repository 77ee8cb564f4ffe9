//! Plays a run's shards as one Slurm job array on a shared folder.
//!
//! Each task writes a run folder of its own under `shards/`, so no two machines write one file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use tokio::process::Command;

use super::folder::JOURNAL;
use super::invalidate::could_be_collateral;
use super::journal::Follower;
use super::{Folder, Run};
use crate::play::Error;
use crate::process::{Interrupt, runtime};

const SHARDS: &str = "shards";
/// Where the tasks' own output goes, inside the run's folder.
pub(crate) const LOGS: &str = "slurm";
const POLL: Duration = Duration::from_millis(100);
/// How many times in a row `squeue` may fail, as it does while the controller restarts.
const MOST_FAILED_QUERIES: u32 = 30;

/// A job array whose tasks each play one shard.
pub(crate) struct Array<'a> {
    /// The command that was typed, with the binary's full path first.
    pub command: &'a [String],
    /// Further options for `sbatch`.
    pub options: &'a [String],
    /// The shards to play, from 1.
    pub shards: &'a BTreeSet<u32>,
    pub of: u32,
}

/// What happens while an array runs.
pub(crate) enum News<'a> {
    Submitted { job: &'a str },
    MatchResult { done: u64, failed: u64 },
    Cancelled { job: &'a str },
}

impl Array<'_> {
    /// Submits it and waits until Slurm has done with it. An interrupt cancels it.
    pub(crate) fn run(
        &self,
        folder: &Path,
        interrupt: &Interrupt,
        mut tell: impl FnMut(News<'_>),
    ) -> io::Result<()> {
        let folder = std::path::absolute(folder)?;
        fs::create_dir_all(folder.join(LOGS))?;
        let journal = |shard: &u32| {
            (folder.join(SHARDS).join(shard.to_string()).join(JOURNAL), Follower::default())
        };
        let mut journals: Vec<(PathBuf, Follower)> = self.shards.iter().map(journal).collect();
        runtime()?.block_on(async {
            let job = self.submit(&folder).await?;
            tell(News::Submitted { job: &job });
            let (mut failed_queries, mut polls_between, mut is_cancelled) = (0, 2, false);
            loop {
                for _ in 0..polls_between {
                    tokio::time::sleep(POLL).await;
                    if interrupt.is_raised() {
                        break;
                    }
                }
                // A long job asks the controller, which many people share, less and less often.
                polls_between = (polls_between + 1).min(100);
                if interrupt.is_raised() && !std::mem::replace(&mut is_cancelled, true) {
                    call(Command::new("scancel").arg(&job)).await?;
                    tell(News::Cancelled { job: &job });
                }
                let queued = queued_tasks(&job).await;
                let news =
                    journals.iter_mut().filter_map(|(path, follower)| follower.news(path).ok());
                let (done, failed) =
                    news.fold((0, 0), |sum, news| (sum.0 + news.0, sum.1 + news.1));
                tell(News::MatchResult { done, failed });
                match queued {
                    Ok(tasks) if tasks.is_empty() => return interrupt.check(),
                    Ok(_) => failed_queries = 0,

                    Err(error) if failed_queries == MOST_FAILED_QUERIES => return Err(error),
                    Err(_) => failed_queries += 1,
                }
            }
        })
    }

    async fn submit(&self, folder: &Path) -> io::Result<String> {
        let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
        let (flags, operands) =
            self.command.split_at(self.command.iter().take_while(|word| *word != "--").count());
        // Tasks count from 0, since Slurm caps the highest index, at 1,000 by default.
        let script = format!(
            "shard=$((SLURM_ARRAY_TASK_ID + 1)); exec {} --shard \"$shard/{}\" --run-dir {}/\"$shard\" --part-of {} {}",
            shell_words::join(flags),
            self.of,
            quoted(&folder.join(SHARDS)),
            quoted(folder),
            shell_words::join(operands),
        );
        let logs = folder.join(LOGS).to_string_lossy().replace('%', "%%");
        let mut sbatch = Command::new("sbatch");
        sbatch.args(["--parsable", "--job-name=referee", &format!("--output={logs}/%A_%a.log")]);
        sbatch
            .args(self.options)
            .arg(format!("--array={}", task_list(self.shards)))
            .arg(format!("--wrap={script}"));
        let printed = call(&mut sbatch).await.map_err(|error| {
            match error.to_string().contains("Invalid job array") {
                true => io::Error::other(format!(
                    "{error}\nhint: an array holds at most MaxArraySize tasks, 1001 by default"
                )),
                false => error,
            }
        })?;
        let job = printed
            .lines()
            .last()
            .and_then(|line| line.split(';').next())
            .filter(|job| job.parse::<u64>().is_ok());
        job.map(str::to_owned)
            .ok_or_else(|| io::Error::other(format!("sbatch gave no job number, but: {printed}")))
    }
}

/// The tasks of an array that have not ended, one a line.
async fn queued_tasks(job: &str) -> io::Result<String> {
    let mut squeue = Command::new("squeue");
    squeue.args(["--all", "--noheader", "--format=%i", "--jobs", job]);
    // A user's own filters could hide a task that is still running.
    let variables = std::env::vars_os().map(|(name, _)| name);
    for name in variables.filter(|name| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
        squeue.env_remove(name);
    }
    match call(&mut squeue).await {
        Err(error) if error.to_string().contains("Invalid job id") => Ok(String::new()),
        other => other,
    }
}

/// The last line of the newest of the tasks' logs, which is likely to say why they failed.
pub(crate) fn last_words(logs: &Path) -> Option<String> {
    let logs = logs.read_dir().ok()?.flatten();
    let newest = logs.max_by_key(|log| log.metadata().and_then(|log| log.modified()).ok())?;
    Some(String::from_utf8_lossy(&fs::read(newest.path()).ok()?).lines().last()?.to_owned())
}

/// Shards as task numbers in Slurm's notation, such as `0-3,7`.
fn task_list(shards: &BTreeSet<u32>) -> String {
    let tasks: Vec<u32> = shards.iter().map(|shard| shard - 1).collect();
    let ranges = tasks.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(",")
}

/// What a Slurm command prints. It is kept from the terminal's Ctrl-C, so that no job goes unrecorded.
async fn call(command: &mut Command) -> io::Result<String> {
    let name = command.as_std().get_program().to_string_lossy().into_owned();
    let output = command.stdin(std::process::Stdio::null()).process_group(0).output().await;
    let output = output.map_err(|error| {
        io::Error::other(format!("cannot run {name}, which --slurm needs: {error}"))
    })?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(io::Error::other(format!("{name} failed: {}", text(&output.stderr)))),
    }
}

impl Run {
    /// Moves the results of the tasks' folders into this run.
    pub(crate) fn collect_shards(&mut self) -> Result<(), Error> {
        let shards = self.path.join(SHARDS);
        for shard in shards.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            // Claiming it refuses one that a task is still writing.
            if let Some(plan) = Folder::claim(&shard)?.earlier {
                let has_finished = plan.played > 0;
                self.take_from(&Self::open(&shard)?, |played| {
                    has_finished || !could_be_collateral(played)
                })?;
                self.journal.sync()?;
            }
            // Renamed first, so that a kill cannot leave half a run folder.
            let spent = self.path.join(".collected");
            let _ = fs::remove_dir_all(&spent);
            fs::rename(shard, &spent).and_then(|()| fs::remove_dir_all(&spent))?;
        }
        let _ = fs::remove_dir(shards);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_unfinished_shards_are_listed() {
        assert_eq!(task_list(&[1, 2, 3, 4, 8, 10, 11].into()), "0-3,7,9-10");
    }
}
