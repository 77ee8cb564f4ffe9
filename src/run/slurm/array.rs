//! One job array, through `sbatch`, `squeue` and `scancel`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use std::{fmt, fs, io};

use tokio::process::Command;

use crate::process::{Interrupt, runtime};
use crate::run::folder::{JOURNAL, SHARDS};
use crate::run::journal::Follower;
use crate::text::plural;

/// Where the tasks' own output goes, inside the run's folder.
pub(super) const LOGS: &str = "slurm";
const POLL: Duration = Duration::from_millis(100);
/// How many times in a row `squeue` may fail, as it does while the controller restarts.
const MOST_FAILED_QUERIES: u32 = 30;

/// How often `scancel` is tried, a second apart.
const CANCEL_ATTEMPTS: u32 = 5;

/// The size of an array, as `N` or in Slurm's notation `N%M`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    pub tasks: u32,
    /// The most tasks that run at once.
    pub throttle: Option<u32>,
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = |text: &str| {
            let count = text.parse().ok().filter(|count| (1..=1 << 20).contains(count));
            count.ok_or("use N tasks, or N%M to run at most M at once, from 1 to 1048576")
        };
        let (tasks, throttle) = text.split_once('%').map_or((text, None), |(n, m)| (n, Some(m)));
        Ok(Self { tasks: count(tasks)?, throttle: throttle.map(count).transpose()? })
    }
}

/// What `--slurm` asks for.
pub(crate) struct Submission {
    /// The command that was typed, with the binary's full path first.
    pub command: Vec<String>,
    /// Further options for `sbatch`.
    pub options: Vec<String>,
    pub size: Size,
}

/// A submitted array. Each cluster numbers its own jobs, so the number alone could name another's.
struct SlurmJob {
    number: u64,
    cluster: Option<String>,
}

impl SlurmJob {
    /// Reads `NUMBER` or `NUMBER;CLUSTER`, as `sbatch --parsable` prints it.
    fn parse(line: &str) -> Option<Self> {
        let mut parts = line.trim().splitn(2, ';');
        Some(Self { number: parts.next()?.parse().ok()?, cluster: parts.next().map(str::to_owned) })
    }

    /// An `squeue` or `scancel` command for the job's cluster. The user's own filters are left out,
    /// since they could hide a task.
    fn command(&self, name: &str) -> Command {
        let (mut command, prefix) = (Command::new(name), format!("{}_", name.to_uppercase()));
        let variables = std::env::vars_os().map(|(name, _)| name);
        for name in variables.filter(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
        {
            command.env_remove(name);
        }
        command.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        command
    }

    async fn is_queued(&self) -> io::Result<bool> {
        let mut squeue = self.command("squeue");
        squeue.args(["--all", "--noheader", "--format=%i", "--jobs", &self.number.to_string()]);
        match call(&mut squeue).await {
            Err(error) if error.to_string().contains("Invalid job id") => Ok(false),
            // With --clusters, a line that names the cluster can come before the tasks.
            listed => Ok(listed?.lines().any(|line| !line.starts_with("CLUSTER:"))),
        }
    }

    async fn cancel(&self) -> Result<(), String> {
        let mut attempts = 0;
        while let Err(error) = call(self.command("scancel").arg(self.number.to_string())).await {
            attempts += 1;
            if self.is_queued().await.is_ok_and(|is_queued| !is_queued) {
                break;
            } else if attempts == CANCEL_ATTEMPTS {
                let cluster = self.cluster.iter().map(|name| format!("--clusters={name} "));
                let cure = format!("scancel {}{}", cluster.collect::<String>(), self.number);
                return Err(format!(
                    "{error}\nhint: it may still be running; end it with `{cure}`"
                ));
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        Ok(())
    }
}

impl fmt::Display for SlurmJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Slurm job {}", self.number)?;
        self.cluster.iter().try_for_each(|cluster| write!(f, " on {cluster}"))
    }
}

/// What happens while an array runs.
pub(crate) enum News {
    Notice(String),
    Played { done: u64, failed: u64 },
}

impl Submission {
    /// Submits an array of these shards, and waits until Slurm has done with it. An interrupt cancels
    /// it. `purpose` ends the notice that it was submitted.
    pub(super) fn run(
        &self,
        (shards, purpose): (&BTreeSet<u32>, &str),
        folder: &Path,
        interrupt: &Interrupt,
        mut tell: impl FnMut(News),
    ) -> io::Result<()> {
        let folder = std::path::absolute(folder)?;
        fs::create_dir_all(folder.join(LOGS))?;
        let journal = |shard: &u32| {
            (folder.join(SHARDS).join(shard.to_string()).join(JOURNAL), Follower::default())
        };
        let mut journals: Vec<(PathBuf, Follower)> = shards.iter().map(journal).collect();
        runtime()?.block_on(async {
            let job = self.submit(shards, &folder).await?;
            let tasks = plural(shards.len(), "task");
            tell(News::Notice(format!("submitted {job}, an array of {tasks}{purpose}")));
            let (mut failed_queries, mut polls_between, mut is_cancelled) = (0, 2, false);
            loop {
                for _ in 0..polls_between {
                    tokio::time::sleep(POLL).await;
                    if interrupt.is_raised() {
                        break;
                    }
                }
                // The longer a job runs, the less often the controller is asked, since many people
                // share it.
                polls_between = (polls_between + 1).min(100);
                if interrupt.is_raised() && !std::mem::replace(&mut is_cancelled, true) {
                    if let Err(cause) = job.cancel().await {
                        tell(News::Notice(format!("cannot cancel {job}: {cause}")));
                        return interrupt.check();
                    }
                    tell(News::Notice(format!("cancelled {job}")));
                }
                let queued = job.is_queued().await;
                let news =
                    journals.iter_mut().filter_map(|(path, follower)| follower.news(path).ok());
                let (done, failed) =
                    news.fold((0, 0), |sum, news| (sum.0 + news.0, sum.1 + news.1));
                tell(News::Played { done, failed });
                match queued {
                    Ok(false) => return interrupt.check(),
                    Ok(true) => failed_queries = 0,
                    Err(error) if failed_queries == MOST_FAILED_QUERIES => return Err(error),
                    Err(_) => failed_queries += 1,
                }
            }
        })
    }

    async fn submit(&self, shards: &BTreeSet<u32>, folder: &Path) -> io::Result<SlurmJob> {
        let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
        let (flags, operands) =
            self.command.split_at(self.command.iter().take_while(|word| *word != "--").count());
        // Tasks count from 0, since Slurm caps the highest index, at 1,000 by default.
        let script = format!(
            "shard=$((SLURM_ARRAY_TASK_ID + 1)); exec {} --shard \"$shard/{}\" --run-dir {}/\"$shard\" --part-of {} {}",
            shell_words::join(flags),
            self.size.tasks,
            quoted(&folder.join(SHARDS)),
            quoted(folder),
            shell_words::join(operands),
        );
        let logs = folder.join(LOGS).to_string_lossy().replace('%', "%%");
        let mut sbatch = Command::new("sbatch");
        sbatch.args(["--parsable", "--job-name=referee", &format!("--output={logs}/%A_%a.log")]);
        // Some options are left out, since with them sbatch would not print the job's number, or not
        // return until the end.
        let is_harmless = |word: &&String| {
            !["-Q", "--qui", "--quie", "--quiet", "-W", "--wait"].contains(&word.as_str())
        };
        let throttle = self.size.throttle.or_else(|| throttle_among(&self.options));
        let throttle = throttle.map(|most| format!("%{most}")).unwrap_or_default();
        sbatch
            .env_remove("SBATCH_WAIT")
            .args(self.options.iter().filter(is_harmless))
            .arg(format!("--array={}{throttle}", task_list(shards)))
            .arg(format!("--wrap={script}"));
        let printed = call(&mut sbatch).await.map_err(|error| {
            match error.to_string().contains("Invalid job array") {
                true => io::Error::other(format!(
                    "{error}\nhint: an array holds at most MaxArraySize tasks, 1001 by default"
                )),
                false => error,
            }
        })?;
        let job = printed.lines().rev().find_map(SlurmJob::parse);
        job.ok_or_else(|| io::Error::other(format!("sbatch gave no job number, but: {printed}")))
    }
}

/// The `%M` of an `--array` among the user's options, which the real `--array` would override.
fn throttle_among(options: &[String]) -> Option<u32> {
    let at =
        options.iter().rposition(|word| word.starts_with("--array") || word.starts_with("-a"))?;
    let is_apart = ["--array", "-a"].contains(&options[at].as_str());
    options.get(at + usize::from(is_apart))?.rsplit_once('%')?.1.parse().ok()
}

/// The last line of the newest of the tasks' logs, which is likely to say why they failed.
pub(super) fn last_words(logs: &Path) -> Option<String> {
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

/// Runs a Slurm command, and gives what it prints. The terminal's Ctrl-C does not reach the command, so
/// that no job is submitted unrecorded.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_unfinished_shards_are_listed() {
        assert_eq!(task_list(&[1, 2, 3, 4, 8, 10, 11].into()), "0-3,7,9-10");
    }
}
