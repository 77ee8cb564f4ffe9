//! Results that cannot be trusted, and so are played again.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::MatchResult;
use super::key::Key;
use crate::contest::Task;
use crate::game::Verdict;
use crate::process::{Exit, Interrupt, Stamp};
use crate::program::{Entry, Languages};

/// The matches that ended in the last moment.
///
/// Slurm and a shutdown signal every process in turn, so a program can get the signal a moment
/// before the referee hears of its own.
#[derive(Default)]
pub(super) struct RecentResults(VecDeque<(Instant, Key, Verdict)>);

impl RecentResults {
    const MOMENT: Duration = Duration::from_secs(1);
    /// Results still come in after a signal, and must not push out those from just before it.
    const KEPT_FOR: Duration = Duration::from_secs(10);

    pub(super) fn note(&mut self, key: Key, verdict: Verdict, now: Instant) {
        while self.0.front().is_some_and(|&(at, ..)| now - at > Self::KEPT_FOR) {
            self.0.pop_front();
        }
        self.0.push_back((now, key, verdict));
    }

    /// Gives a signal that may have decided the last result the time to arrive.
    pub(super) fn wait_for(&self, interrupt: &Interrupt) {
        while self.0.back().is_some_and(|(at, ..)| at.elapsed() < Self::MOMENT)
            && !interrupt.is_raised()
        {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// The results that a signal may have decided. If the signal is known to have reached the programs,
    /// every recent result is in doubt: a script goes on without its child, and a solver prints its
    /// best so far.
    pub(super) fn in_doubt(&self, signalled: Instant, is_broadcast: bool) -> Vec<Key> {
        use Verdict::{BadOutput, BuildFailed, Crashed, Quit, RefereeError};
        let recent = self.0.iter().filter(|&&(at, ..)| signalled <= at + Self::MOMENT);
        let in_doubt = recent.filter(|(_, _, verdict)| {
            is_broadcast
                || matches!(verdict, Crashed | Quit | BadOutput | BuildFailed | RefereeError)
        });
        in_doubt.map(|&(_, key, _)| key).collect()
    }
}

/// Whether a result of a lost Slurm task could be the work of the signal that ended the task.
pub(super) fn could_be_collateral(played: &MatchResult) -> bool {
    played.result.seats().iter().any(|seat| {
        seat.result.outcome.verdict == Verdict::RefereeError
            || seat.result.exit.is_some_and(Exit::is_terminated)
    })
}

/// The live files of all the programs that play a task.
pub(super) struct TaskLiveFiles {
    entries: Vec<LiveFiles>,
    judges: Vec<LiveFiles>,
}

impl TaskLiveFiles {
    pub(super) fn of(task: &Task, languages: &Languages) -> Self {
        let of = |program| LiveFiles::of(program, languages);
        Self {
            entries: task.entries.iter().map(|entry| of(entry.source())).collect(),
            judges: task.judge.entries().map(of).collect(),
        }
    }

    pub(super) fn add_entry(&mut self, program: &Entry, languages: &Languages) {
        self.entries.push(LiveFiles::of(program, languages));
    }

    /// A file of these entries or of the judges that has changed.
    pub(super) fn changed(&self, entries: &[usize]) -> Option<&Path> {
        let entries = entries.iter().map(|&entry| &self.entries[entry]);
        entries.chain(&self.judges).find_map(LiveFiles::changed)
    }
}

/// The source files that are played in place and not from a copy, with their state before the first
/// match.
///
/// A match that is played after an edit would put another program's result under the old program's key.
struct LiveFiles(Vec<(PathBuf, Option<Stamp>)>);

impl LiveFiles {
    fn of(program: &Entry, languages: &Languages) -> Self {
        // A folder's other files, such as a log of this very run, may change.
        let sources = program.files().filter(|file| languages.of_file(file).is_some());
        let files = program.paths().chain(sources).filter(|path| path.is_file());
        Self(
            files
                .filter(|_| program.plays_in_place())
                .map(|file| (file.clone(), Stamp::at(&file)))
                .collect(),
        )
    }

    fn changed(&self) -> Option<&Path> {
        self.0
            .iter()
            .find(|(file, before)| Stamp::at(file) != *before)
            .map(|(file, _)| file.as_path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_death_just_before_the_signal_is_in_doubt_and_after_a_broadcast_any_result() {
        let start = Instant::now();
        let at = |ms| start + Duration::from_millis(ms);
        for (is_broadcast, in_doubt) in [(false, &[900][..]), (true, &[900, 950, 999, 4000])] {
            let mut recent = RecentResults::default();
            for (ms, verdict) in [
                (0, Verdict::Crashed),
                (900, Verdict::Crashed),
                (950, Verdict::Accepted),
                (999, Verdict::WrongAnswer),
                (4000, Verdict::Accepted),
            ] {
                recent.note(Key::of(&ms), verdict, at(ms));
            }
            let in_doubt: Vec<Key> = in_doubt.iter().map(|ms: &u64| Key::of(ms)).collect();
            assert_eq!(recent.in_doubt(at(1500), is_broadcast), in_doubt);
        }
    }
}
