//! Brings results from one run folder into another.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::folder::SHARDS;
use super::invalidate::could_be_collateral;
use super::recorder::transcript_path;
use super::{Folder, MatchResult, Pairing, Plan, Run, Shard};
use crate::Error;
use crate::game::InputError;
use crate::text::plural;

/// Joins shards into a new run, or refuses before writing anything.
pub(crate) fn merge(out: &Path, folders: &[PathBuf]) -> Result<Run, Error> {
    let mut shards =
        folders.iter().map(|folder| Run::open(folder)).collect::<Result<Vec<_>, _>>()?;
    let [first, others @ ..] = &shards[..] else {
        return Err(InputError::new("there are no shards to merge").into());
    };
    let differing = |what: &Path, difference: String| {
        InputError::new(format!(
            "this is of another plan than {}: {difference}",
            first.path.display()
        ))
        .in_file(what.display())
    };
    if let Some((other, difference)) =
        others.iter().find_map(|other| Some((other, first.plan.difference(&other.plan)?)))
    {
        return Err(differing(&other.path, difference).into());
    }
    refuse_gaps(&shards)?;
    shards.iter().try_for_each(refuse_lost_transcripts)?;
    let folder = Folder::claim(out)?;
    if let Some(difference) =
        folder.earlier.as_ref().and_then(|earlier| first.plan.difference(earlier))
    {
        return Err(differing(out, difference).into());
    }
    let history = folder.earlier.as_ref().unwrap_or(&first.plan).history.clone();
    let mut run = folder.begin(Plan { shard: None, history, ..first.plan.clone() })?;
    // The order of the arguments must not choose between two results for one match.
    shards.sort_by_key(|shard| (shard.plan.shard, shard.path.clone()));
    run.set_aside_what_was_played_again(&shards)?;
    let mut taken = 0;
    for shard in &shards {
        run.store().take_all_of(&shard.store())?;
        taken += run.take_from(shard, |_| true)?;
    }
    let total = run.plan.pairings().count() as u64;
    run.close(taken.min(total), total.saturating_sub(taken))?;
    Ok(run)
}

fn refuse_gaps(shards: &[Run]) -> Result<(), InputError> {
    let plan = &shards[0].plan;
    let of =
        shards.iter().filter_map(|shard| shard.plan.shard).map(|shard| shard.of).max().unwrap_or(1);
    let holder = |shard: Shard| {
        shards.iter().find(|run| run.plan.shard.unwrap_or(Shard { index: 1, of: 1 }) == shard)
    };
    let is_lacking = |pairing: &Pairing| {
        let likely = holder(plan.shard_of(pairing, of));
        likely.into_iter().chain(shards).all(|shard| shard.result_of(pairing).is_none())
    };
    let lacking: Vec<Pairing> = plan.pairings().filter(is_lacking).collect();
    let gaps: BTreeSet<Shard> = lacking.iter().map(|pairing| plan.shard_of(pairing, of)).collect();
    let describe = |&shard: &Shard| match holder(shard) {
        Some(run) => format!("shard {shard} in {} is unfinished", run.path.display()),
        None => format!("shard {shard} is missing"),
    };
    if gaps.is_empty() {
        return Ok(());
    }
    let gaps: Vec<String> = gaps.iter().map(describe).collect();
    Err(InputError::new(format!("{} ({} in all)", gaps.join("; "), plural(lacking.len(), "match"))))
}

fn refuse_lost_transcripts(shard: &Run) -> Result<(), Error> {
    for summary in shard.plan.pairings().filter_map(|pairing| shard.result_of(&pairing)) {
        if let Some(path) = shard.transcript(&shard.played(summary)?).filter(|path| !path.is_file())
        {
            return Err(InputError::new("this transcript of a shard is missing")
                .in_file(path.display())
                .into());
        }
    }
    Ok(())
}

impl Run {
    /// Sets aside each result that a shard has played again since an earlier merge into this folder.
    fn set_aside_what_was_played_again(&mut self, shards: &[Self]) -> io::Result<()> {
        // Two plays of a match are told apart by their times, which never agree to the microsecond.
        let identity = |played: &MatchResult| {
            (
                played.key,
                played.result.deciding().usage.wall_us,
                played.result.deciding().usage.cpu_us,
                played.result.outcome().verdict,
            )
        };
        let mut known = HashSet::new();
        self.journal.history(|_, played| known.extend([identity(&played)]))?;
        let mut outdated = Vec::new();
        for pairing in self.plan.pairings().filter(|pairing| self.is_settled(pairing)) {
            let pairing = &pairing;
            let Some(shard) = shards.iter().find(|shard| shard.is_settled(pairing)) else {
                continue;
            };
            let offered =
                shard.result_of(pairing).map(|summary| shard.played(summary)).transpose()?;
            outdated.extend(
                offered
                    .filter(|played| !known.contains(&identity(played)))
                    .map(|played| played.key),
            );
        }
        self.journal.void(outdated)
    }

    /// Takes the results of `other`'s plan that this run lacks, and says how many they were.
    fn take_from(
        &mut self,
        other: &Self,
        is_trusted: impl Fn(&MatchResult) -> bool,
    ) -> io::Result<u64> {
        let mut taken = 0;
        for pairing in other.plan.pairings() {
            let pairing = &pairing;
            let key = other.plan.key_of(pairing);
            let Some(summary) = other.result_of(pairing) else { continue };
            // A starved result gives way only to one that is final.
            if self.journal.is_final(key) || self.is_settled(pairing) && !other.is_final(pairing) {
                continue;
            }
            let mut played = other.played(summary)?;
            if !is_trusted(&played) {
                continue;
            }
            let relative = transcript_path(&other.plan, pairing, self.journal.attempts(key));
            let to = self.path.join(&relative);
            let _ = fs::remove_file(&to);
            if let Some((from, stored)) = other.transcript(&played).zip(played.transcript.as_mut())
            {
                stored.path = relative;
                fs::create_dir_all(to.parent().unwrap_or(&self.path))?;
                fs::copy(&from, &to).map_err(|error| {
                    io::Error::other(format!("cannot copy {}: {error}", from.display()))
                })?;
            }
            self.journal.append(&played)?;
            taken += 1;
        }
        Ok(taken)
    }

    /// Moves the results of the folders of Slurm's tasks into this run.
    pub(super) fn collect_shards(&mut self) -> Result<(), Error> {
        let shards = self.path.join(SHARDS);
        for shard in shards.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            // Claiming the shard fails if a task is still writing it.
            if let Some(plan) = Folder::claim(&shard)?.earlier {
                let has_finished = plan.played > 0;
                self.take_from(&Self::open(&shard)?, |played| {
                    has_finished || !could_be_collateral(played)
                })?;
                self.journal.sync()?;
            }
            // The shard is renamed before it is removed, so that a kill cannot leave half a run folder.
            let spent = self.path.join(".collected");
            let _ = fs::remove_dir_all(&spent);
            fs::rename(shard, &spent).and_then(|()| fs::remove_dir_all(&spent))?;
        }
        let _ = fs::remove_dir(shards);
        Ok(())
    }
}
