//! An earlier bench's programs, as further entries whose results are copied and not played.

use std::path::Path;
use std::{fs, io};

use super::plan::{BenchPlan, EntryPlan, TaskPlan};
use super::{MatchResult, Pairing, Plan, Run};
use crate::contest::{LentCase, Rivals, Task};
use crate::game::{Game, InputError, Scope};
use crate::program::hash_of;

pub(super) fn open_baseline(path: &Path, game: &dyn Game) -> Result<Run, InputError> {
    let run = Run::open(path)?;
    let cause = match &run.plan {
        plan if plan.bench.is_none() => {
            "a baseline is a run of bench, and this is one of grade".to_owned()
        }
        plan if plan.shard.is_some() => {
            "this is one shard of a run; merge the shards first".to_owned()
        }
        plan if plan.tasks[0].league_matches().is_some() => {
            "a league chooses other matches for other programs, so it cannot be a baseline"
                .to_owned()
        }
        plan if plan.tasks[0].game != game.name() => {
            format!("this is a run of {}, not of {}", plan.tasks[0].game, game.name())
        }
        _ => return Ok(run),
    };
    Err(InputError::new(cause).in_file(path.display()))
}

/// How many of a benchmark's cases count. Its workers may have played on past a decision.
pub(crate) type CountedCases = fn(&Run, &BenchPlan) -> usize;

/// How many of a baseline's made cases, from the first on, have results that count.
pub(super) fn played_cases(baseline: &Run, counted: CountedCases) -> Result<u64, InputError> {
    let task = &baseline.plan.tasks[0];
    let first_gap = baseline.plan.pairings().find(|pairing| !baseline.is_settled(pairing));
    let is_early_stop = baseline.plan.bench.as_ref().is_some_and(|bench| bench.until_decided);
    let counted = baseline.plan.bench.as_ref().map_or(usize::MAX, |bench| counted(baseline, bench));
    let made = |cases: usize| cases.min(counted).saturating_sub(task.files.len()) as u64;
    match first_gap.map(|pairing| pairing.case) {
        None => Ok(made(task.cases())),
        Some(case) if is_early_stop && case >= task.files.len().max(1) => Ok(made(case)),
        Some(case) => Err(InputError::new(format!(
            "this run is unfinished: case {} has no result",
            task.case_name(case)
        ))
        .in_file(baseline.path.display())),
    }
}

impl Run {
    /// Makes a task play the very cases that this run played, in place of those that its seed makes.
    ///
    /// A seed may give other cases today, so the cases are read from the transcripts. A task with
    /// another seed or other rules gets none, and [`Plan::add_baseline`] then refuses it.
    pub(super) fn lend_cases(&self, task: &mut Task, plan: &mut Plan) -> Result<(), InputError> {
        let (game, ours, theirs) = (&*task.game, &mut plan.tasks[0], &self.plan.tasks[0]);
        let making = |task: &TaskPlan| {
            let rules = task.rules.within(game, &[Scope::Generate, Scope::Suite, Scope::Case]);
            rules.with(&task.rules.mixed())
        };
        if plan.seed != self.plan.seed || making(ours) != making(theirs) {
            return Ok(());
        }
        let is_same_suite = ours.generated_key == theirs.generated_key;
        let made = (theirs.files.len()..theirs.cases()).take(ours.generated as usize);
        let lend = |case| match self.recorded_case(case) {
            None if !is_same_suite => Err(InputError::new(format!(
                "case {} has no whole transcript to be read from, and this release makes other \
                 cases from the seed; bench the baseline's programs again",
                theirs.case_name(case)
            ))),
            recorded => Ok(recorded),
        };
        task.cases.lent = made.map(lend).collect::<Result<_, _>>()?;
        if ours.generated > 0 {
            ours.generated_key = theirs.generated_key;
        }
        Ok(())
    }

    /// One of a bench's cases, read from any transcript of it that is unchanged.
    fn recorded_case(&self, case: usize) -> Option<LentCase> {
        self.plan.pairings_on(0, case).find_map(|pairing| {
            let played = self.played(self.result_of(&pairing)?).ok()?;
            let transcript = self.transcript(&played)?;
            let hash = hash_of(&transcript).ok()?.to_string();
            let is_whole = played.transcript.is_none_or(|stored| stored.hash == hash);
            let lent = LentCase { transcript, properties: played.properties };
            (is_whole && lent.read().is_ok()).then_some(lent)
        })
    }

    /// Copies a baseline's results in as those of the entries that [`Plan::add_baseline`] added.
    pub(crate) fn take_baseline(&mut self, baseline: &Self) -> io::Result<()> {
        let earlier = &baseline.plan.tasks[0].entries;
        let position =
            |entry: &EntryPlan| earlier.iter().position(|old| as_baseline(old).key == entry.key);
        let positions = Vec::from_iter(self.plan.tasks[0].entries.iter().map(position));
        for pairing in self.plan.clone().pairings() {
            let entries =
                pairing.entries.iter().map(|&entry| positions[entry]).collect::<Option<_>>();
            let theirs = entries.map(|entries| Pairing { entries, ..pairing });
            let Some(summary) = theirs.and_then(|theirs| baseline.result_of(&theirs)) else {
                continue;
            };
            let (key, entry) =
                (self.plan.key_of(&pairing), self.plan.tasks[0].names(&pairing.entries));
            let theirs = baseline.played(summary)?;
            let copy = self.baseline_transcript(key);
            // If the transcript cannot be copied, the result still counts, and only has no replay.
            let _ = baseline.transcript(&theirs).map(|original| link_or_copy(&original, &copy));
            let played =
                MatchResult { key, entry, seat_keys: Vec::new(), transcript: None, ..theirs };
            if self.result_of(&pairing).map(|own| self.played(own)).transpose()?.as_ref()
                != Some(&played)
            {
                self.journal.void(self.result_of(&pairing).map(|_| key).into_iter().collect())?;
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
const BASELINE: &str = "baseline:";

fn as_baseline(entry: &EntryPlan) -> EntryPlan {
    EntryPlan {
        name: format!("{BASELINE}{}", entry.name),
        key: entry.key.and(b"baseline"),
        is_baseline: true,
        ..entry.clone()
    }
}

impl Plan {
    /// Adds the programs of an earlier bench, for this bench's programs to be compared with.
    pub(crate) fn add_baseline(&mut self, baseline: &Self) -> Result<(), InputError> {
        let (ours, theirs) = (&mut self.tasks[0], &baseline.tasks[0]);
        if ours.cases() > theirs.cases() || !ours.shares_cases_with(theirs) {
            return Err(InputError::new(
                "the baseline has other cases; leave out the flags that choose cases",
            ));
        }
        let earlier: Vec<&EntryPlan> =
            theirs.entries.iter().filter(|entry| !entry.is_baseline).collect();
        if ours.tournament.is_some() || theirs.tournament.is_some() {
            check_same_field(ours, theirs, &earlier)?;
            ours.entries.extend(earlier.into_iter().map(as_baseline));
            return Ok(());
        }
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

/// Results against rivals compare only if the rivals are the same. One program may have a new name.
fn check_same_field(
    ours: &TaskPlan,
    theirs: &TaskPlan,
    earlier: &[&EntryPlan],
) -> Result<(), InputError> {
    let names = Vec::from_iter(earlier.iter().map(|entry| entry.name.as_str()));
    let renamed = ours.entries.iter().filter(|entry| !names.contains(&&*entry.name)).count();
    let has_same_place = |entry: &EntryPlan| match names.iter().position(|name| *name == entry.name)
    {
        Some(position) => position == 0,
        None => ours.entries.iter().all(|entry| entry.name != names[0]),
    };
    let is_same = ours.entries.len() == names.len()
        && match ours.tournament.map(|one| one.rivals) {
            Some(Rivals::Gauntlet) => renamed <= 1 && has_same_place(&ours.entries[0]),
            // Rivals are drawn by their names.
            Some(Rivals::Opponents(_)) => renamed == 0,
            _ => renamed <= 1,
        };
    match (ours.tournament == theirs.tournament, is_same) {
        (true, true) => Ok(()),
        (false, _) => Err(InputError::new(
            "the baseline has other seats or rivals; leave out the flags that choose them",
        )),
        (_, false) => Err(InputError::new(format!(
            "a new version is compared by its results against the same rivals; name the baseline's programs again: {}",
            names.join(", ")
        ))),
    }
}

impl TaskPlan {
    /// The pairs to compare: a program of the baseline, and then the present program.
    ///
    /// In a tournament one program's gain is its rivals' loss, so only the programs that have changed
    /// are compared, or the first if none has.
    pub(crate) fn baseline_pairs(&self) -> Vec<(usize, usize)> {
        let entry = |position: usize| &self.entries[position];
        let (baselines, programs): (Vec<usize>, Vec<usize>) =
            (0..self.entries.len()).partition(|&position| entry(position).is_baseline);
        let are_namesakes = |old: usize, new: usize| {
            entry(old).name.strip_prefix(BASELINE) == Some(&entry(new).name)
        };
        let spare =
            baselines.iter().find(|&&old| !programs.iter().any(|&new| are_namesakes(old, new)));
        let pair = |&new: &usize| {
            let namesake = baselines.iter().find(|&&old| are_namesakes(old, new));
            Some((*namesake.or(spare).or(baselines.first())?, new))
        };
        let mut pairs: Vec<_> = programs.iter().filter_map(pair).collect();
        let has_changed = |&(old, new): &(usize, usize)| {
            entry(old).hash != entry(new).hash || !are_namesakes(old, new)
        };
        if self.tournament.is_some() && pairs.iter().any(has_changed) {
            pairs.retain(has_changed);
        } else if self.tournament.is_some() {
            pairs.truncate(1);
        }
        pairs
    }
}
