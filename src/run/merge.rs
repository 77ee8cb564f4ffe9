//! Brings results from one run folder into another.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::folder::{CASES, SOURCES, fill_once};
use super::plan::EntryPlan;
use super::store::transcript_path;
use super::{Folder, Place, Plan, Run, Shard};
use crate::game::InputError;
use crate::play::Error;
use crate::program::copy_folder;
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
    let folder = Folder::claim(out)?;
    if let Some(difference) =
        folder.earlier.as_ref().and_then(|earlier| first.plan.difference(earlier))
    {
        return Err(differing(out, difference).into());
    }
    let mut run = folder.begin(Plan { shard: None, ..first.plan.clone() })?;
    // The order of the arguments must not choose between two results for one match.
    shards.sort_by_key(|shard| (shard.plan.shard, shard.path.clone()));
    let mut taken = 0;
    for shard in &shards {
        taken += run.take_from(shard)?;
        for (part, depth) in [(SOURCES, "*/*"), (CASES, "*")] {
            let pattern =
                format!("{}/{part}/{depth}", glob::Pattern::escape(&shard.path.to_string_lossy()));
            for kept in glob::glob(&pattern).into_iter().flatten().flatten() {
                let tail: Vec<_> = kept.components().rev().take(depth.split('/').count()).collect();
                let copy = run.path.join(part).join(tail.iter().rev().collect::<PathBuf>());
                fill_once(&copy, |partial| copy_folder(&kept, partial))?;
            }
        }
    }
    let total = run.plan.places().count() as u64;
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
    let is_lacking = |&place: &Place| {
        let likely = holder(plan.shard_of(place, of));
        likely.into_iter().chain(shards).all(|shard| shard.result(place).is_none())
    };
    let lacking: Vec<Place> = plan.places().filter(is_lacking).collect();
    let gaps: BTreeSet<Shard> = lacking.iter().map(|&place| plan.shard_of(place, of)).collect();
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

impl Run {
    /// Takes the results of `other`'s plan that this run lacks, and says how many they were.
    pub(super) fn take_from(&mut self, other: &Self) -> io::Result<u64> {
        let mut taken = 0;
        for place in other.plan.places() {
            let key = other.plan.key(place);
            let Some(summary) = other.result(place) else { continue };
            if self
                .journal
                .current(key)
                .is_some_and(|own| own.verdict != crate::game::Verdict::RefereeError)
            {
                continue;
            }
            let mut played = other.played(summary)?;
            if let Some((from, stored)) = other.transcript(&played).zip(played.transcript.as_mut())
            {
                stored.path = transcript_path(&other.plan, place, self.journal.attempts(key));
                let to = self.path.join(&stored.path);
                fs::create_dir_all(to.parent().unwrap_or(&self.path))?;
                let _ = fs::remove_file(&to);
                fs::copy(&from, &to).map_err(|error| {
                    io::Error::other(format!("cannot copy {}: {error}", from.display()))
                })?;
            }
            self.journal.append(&played)?;
            taken += 1;
        }
        Ok(taken)
    }

    /// Copies a baseline's results in as those of the entries that [`Plan::add_baseline`] added.
    pub(crate) fn take_baseline(&mut self, baseline: &Self) -> io::Result<()> {
        let places: Vec<Place> = self.plan.places().collect();
        for place in places {
            let entry = &self.plan.tasks[0].entries[place.entry];
            let theirs = baseline.plan.tasks[0]
                .entries
                .iter()
                .position(|theirs| as_baseline(theirs).key == entry.key);
            let Some(summary) = theirs.and_then(|entry| baseline.result(Place { entry, ..place }))
            else {
                continue;
            };
            let (key, entry) = (self.plan.key(place), entry.name.clone());
            let played =
                super::Played { key, entry, transcript: None, ..baseline.played(summary)? };
            if self.result(place).map(|own| self.played(own)).transpose()?.as_ref() != Some(&played)
            {
                self.journal.append(&played)?;
            }
        }
        Ok(())
    }
}

/// What a baseline's entries are called, before their own names.
pub(crate) const BASELINE: &str = "baseline:";

fn as_baseline(entry: &EntryPlan) -> EntryPlan {
    EntryPlan {
        name: format!("{BASELINE}{}", entry.name),
        key: entry.key.and(b"baseline"),
        is_baseline: true,
        ..entry.clone()
    }
}

impl Plan {
    /// Adds the programs of an earlier bench that this one's are to be held to.
    pub(crate) fn add_baseline(&mut self, baseline: &Self) -> Result<(), InputError> {
        let (ours, theirs) = (&mut self.tasks[0], &baseline.tasks[0]);
        if ours.cases() > theirs.cases() || !ours.shares_cases_with(theirs) {
            return Err(InputError::new(
                "the baseline has other cases; leave out the flags that choose cases",
            ));
        }
        let earlier: Vec<&EntryPlan> =
            theirs.entries.iter().filter(|entry| !entry.is_baseline).collect();
        let is_named = |name: &str| ours.entries.iter().any(|entry| entry.name == name);
        let unmatched =
            ours.entries.iter().find(|entry| earlier.iter().all(|old| old.name != entry.name));
        if let Some(entry) = unmatched.filter(|_| earlier.len() != 1) {
            let names: Vec<&str> = earlier.iter().map(|entry| entry.name.as_str()).collect();
            return Err(InputError::new(format!(
                "the baseline has no program named {}; it has {}",
                entry.name,
                names.join(", ")
            )));
        }
        let added: Vec<_> = earlier
            .iter()
            .filter(|old| earlier.len() == 1 || is_named(&old.name))
            .map(|old| as_baseline(old))
            .collect();
        ours.entries.extend(added);
        Ok(())
    }
}
