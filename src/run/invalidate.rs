//! Results that are in the journal but cannot be trusted, and so are set aside.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::key::Key;
use super::{Job, MatchResult};
use crate::contest::Contest;
use crate::game::Verdict;
use crate::process::Exit;
use crate::program::Languages;

/// The last matches that ended as those of a killed program do.
///
/// Slurm and a shutdown signal every process at once, so a program can die of the signal a moment
/// before the referee hears of its own.
#[derive(Default)]
pub(super) struct RecentDeaths(VecDeque<(Instant, Key)>);

impl RecentDeaths {
    const MOMENT: Duration = Duration::from_secs(1);

    pub(super) fn note(&mut self, key: Key, verdict: Verdict, now: Instant) {
        use Verdict::{BadOutput, BuildFailed, Crashed, Quit, RefereeError};
        self.forget_old(now);
        if matches!(verdict, Crashed | Quit | BadOutput | BuildFailed | RefereeError) {
            self.0.push_back((now, key));
        }
    }

    pub(super) fn keys(mut self, now: Instant) -> Vec<Key> {
        self.forget_old(now);
        self.0.into_iter().map(|(_, key)| key).collect()
    }

    fn forget_old(&mut self, now: Instant) {
        while self.0.front().is_some_and(|&(at, _)| now - at > Self::MOMENT) {
            self.0.pop_front();
        }
    }
}

/// Whether a result of a lost Slurm task could be the work of the SIGKILL that ended the task.
pub(super) fn could_be_collateral(played: &MatchResult) -> bool {
    played.result.outcome.verdict == Verdict::RefereeError
        || played.result.outcome.verdict == Verdict::Crashed
            && played.result.exit == Some(Exit::SIGKILL)
}

/// The source files that are read anew by each match, as they were before the first.
///
/// An author who edits one during a run would get a mixture of two programs under the old one's key.
pub(super) struct LiveSources(BTreeMap<(usize, usize), Hashes>);

/// Each file, with its hash if it can be read.
type Hashes = Vec<(PathBuf, Option<blake3::Hash>)>;

impl LiveSources {
    pub(super) fn of(contest: &Contest, jobs: &[Job]) -> Self {
        let players: BTreeSet<_> =
            jobs.iter().map(|job| (job.place.task, job.place.entry)).collect();
        let sources = players.into_iter().map(|(task, entry)| {
            let program = &contest.tasks[task].entrants[entry].contestant.entry;
            let paths = program.paths().filter(|_| !program.is_built());
            let files = paths.flat_map(|path| source_files(path, &contest.builder.languages));
            ((task, entry), files.map(|file| (file.clone(), hash(&file))).collect())
        });
        Self(sources.collect())
    }

    /// Each task and entry that has changed, with a file that shows it.
    pub(super) fn changed(&self) -> BTreeMap<(usize, usize), &Path> {
        let changed = self.0.iter().filter_map(|(&player, files)| {
            let (file, _) = files.iter().find(|(file, before)| hash(file) != *before)?;
            Some((player, file.as_path()))
        });
        changed.collect()
    }
}

/// A folder's other files, such as a log of this very run, may change.
fn source_files(path: PathBuf, languages: &Languages) -> Vec<PathBuf> {
    let Ok(children) = path.read_dir() else { return vec![path] };
    let is_source = |child: &std::fs::DirEntry| {
        child.file_type().is_ok_and(|kind| match kind.is_dir() {
            true => !child.file_name().as_encoded_bytes().starts_with(b"."),
            false => kind.is_file() && languages.of_file(&child.path()).is_some(),
        })
    };
    let children = children.flatten().filter(is_source);
    children.flat_map(|child| source_files(child.path(), languages)).collect()
}

fn hash(file: &Path) -> Option<blake3::Hash> {
    Some(blake3::Hasher::new().update_reader(std::fs::File::open(file).ok()?).ok()?.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_death_just_before_the_signal_is_in_doubt() {
        let (mut deaths, start) = (RecentDeaths::default(), Instant::now());
        let at = |ms| start + Duration::from_millis(ms);
        for (ms, verdict) in [
            (0, Verdict::Crashed),
            (900, Verdict::Crashed),
            (950, Verdict::Accepted),
            (999, Verdict::WrongAnswer),
        ] {
            deaths.note(Key::of(&ms), verdict, at(ms));
        }
        assert_eq!(deaths.keys(at(1500)), [Key::of(&900)]);
    }
}
