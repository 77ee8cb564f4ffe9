//! An earlier bench's programs, as further entries whose results are copied and not played.

use std::path::Path;
use std::{fs, io};

use super::plan::EntryPlan;
use super::{MatchResult, Place, Plan, Run};
use crate::game::{Game, InputError};

pub(super) fn open_baseline(path: &Path, game: &dyn Game) -> Result<Run, InputError> {
    let run = Run::open(path)?;
    let cause = match &run.plan {
        plan if plan.bench.is_none() => {
            "a baseline is a run of bench, and this is one of grade".to_owned()
        }
        plan if plan.shard.is_some() => {
            "this is one shard of a run; merge the shards first".to_owned()
        }
        plan if plan.tasks[0].game != game.name() => {
            format!("this is a run of {}, not of {}", plan.tasks[0].game, game.name())
        }
        _ => return Ok(run),
    };
    Err(InputError::new(cause).in_file(path.display()))
}

/// How many made cases a baseline has results for, from the first on.
pub(super) fn played_cases(baseline: &Run) -> Result<u64, InputError> {
    let task = &baseline.plan.tasks[0];
    let first_gap = baseline.plan.pairings().find(|pairing| !baseline.is_settled(pairing));
    let is_early_stop = baseline.plan.bench.as_ref().is_some_and(|bench| bench.until_decided);
    match first_gap.map(|pairing| pairing.case) {
        None => Ok(task.generated.into()),
        Some(case) if is_early_stop && case >= task.files.len().max(1) => {
            Ok((case - task.files.len()) as u64)
        }
        Some(case) => Err(InputError::new(format!(
            "this run is unfinished: case {} has no result",
            task.case_name(case)
        ))
        .in_file(baseline.path.display())),
    }
}

impl Run {
    /// Copies a baseline's results in as those of the entries that [`Plan::add_baseline`] added.
    pub(crate) fn take_baseline(&mut self, baseline: &Self) -> io::Result<()> {
        let (cases, entries) = (self.plan.tasks[0].cases(), self.plan.tasks[0].entries.len());
        let places = (0..cases)
            .flat_map(|case| (0..entries).map(move |entry| Place { task: 0, entry, case }));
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
            let theirs = baseline.played(summary)?;
            let copy = self.baseline_transcript(key);
            // A transcript that cannot be had costs only its replay.
            let _ = baseline.transcript(&theirs).map(|original| link_or_copy(&original, &copy));
            let played = MatchResult { key, entry, transcript: None, ..theirs };
            if self.result(place).map(|own| self.played(own)).transpose()?.as_ref() != Some(&played)
            {
                self.journal.void(self.result(place).map(|_| key).into_iter().collect())?;
                self.journal.append(&played)?;
            }
        }
        Ok(())
    }
}

fn link_or_copy(original: &Path, copy: &Path) -> io::Result<()> {
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    if original.canonicalize()? == copy.canonicalize().unwrap_or_default() {
        return Ok(());
    }
    let _ = fs::remove_file(copy);
    fs::hard_link(original, copy).or_else(|_| fs::copy(original, copy).map(drop))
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
