//! The matches of a tournament that no draw gives: those that a league has chosen, and those that the
//! journal already has.

use std::collections::HashMap;
use std::io;

use super::journal::Derived;
use super::key::Key;
use super::plan::TaskPlan;
use super::{MatchResult, Pairing, Plan, Run, Summary};
use crate::contest::{Rivals, Tournament};

/// A match with a result, among any versions of any programs.
pub(crate) struct StoredMatch {
    pub case: usize,
    pub seat_keys: Vec<Key>,
    key: Key,
}

impl TaskPlan {
    /// How many matches a league is to have in all.
    pub(crate) fn league_matches(&self) -> Option<usize> {
        let Rivals::League(each) = self.tournament?.rivals else { return None };
        Some(each.saturating_mul(self.entries.len()))
    }

    /// How many matches a league has yet to choose.
    pub(crate) fn unchosen_matches(&self) -> usize {
        let chosen = self.listed.values().map(|seatings| seatings.len()).sum();
        self.league_matches().unwrap_or(0).saturating_sub(chosen)
    }

    fn positions(&self) -> HashMap<Key, usize> {
        self.entries.iter().map(|entry| entry.key).zip(0..).collect()
    }
}

impl Plan {
    /// Keeps the matches that an earlier league chose among these entries, so that a round that was
    /// interrupted goes on as it was chosen.
    pub(super) fn continue_league(&mut self, earlier: &Self) {
        let (Some(ours), Some(theirs)) = (self.tasks.first_mut(), earlier.tasks.first()) else {
            return;
        };
        if ours.league_matches().and(theirs.league_matches()).is_none() {
            return;
        }
        let positions = ours.positions();
        let position = |&entry: &usize| positions.get(&theirs.entries[entry].key).copied();
        for (&case, seatings) in theirs.listed.range(..ours.cases().min(theirs.cases())) {
            if ours.case_key(case) == theirs.case_key(case)
                && ours.seats_on(case) == theirs.seats_on(case)
            {
                let kept = seatings
                    .iter()
                    .filter_map(|one| one.iter().map(position).collect::<Option<_>>());
                ours.listed.entry(case).or_default().extend(kept.collect::<Vec<Vec<usize>>>());
            }
        }
    }
}

impl Run {
    /// Every match of a tournament that has a result on one of its present cases, in no order.
    pub(crate) fn stored_matches(&self, task: usize) -> io::Result<Vec<StoredMatch>> {
        let plan = &self.plan.tasks[task];
        let (mut found, mut cases) = (HashMap::new(), HashMap::<String, Vec<usize>>::new());
        let mut note = |case: usize, seat_keys: Vec<Key>| {
            let key = seat_keys.iter().rfold(plan.case_key(case), |later, seat| seat.with(later));
            if seat_keys.len() == plan.seats_on(case) && self.journal.current(key).is_some() {
                found.insert(key, StoredMatch { case, seat_keys, key });
            }
        };
        for case in 0..plan.cases() {
            cases.entry(plan.case_name(case)).or_default().push(case);
            // Lines of earlier releases have no keys of their seats, but the plan's own are known.
            for seating in plan.seatings(case) {
                note(case, seating.iter().map(|&entry| plan.entries[entry].key).collect());
            }
        }
        self.journal.history(|_, played| {
            let namesakes = cases.get(&played.case).filter(|_| played.task == plan.name);
            namesakes.into_iter().flatten().for_each(|&case| note(case, played.seat_keys.clone()));
        })?;
        Ok(found.into_values().collect())
    }

    /// The match of the plan that a result on this case belongs to.
    pub(crate) fn pairing_of(
        &self,
        played: &MatchResult,
        task: usize,
        case: usize,
    ) -> Option<Pairing> {
        let entries = &self.plan.tasks[task].entries;
        self.plan.pairings_on(task, case).find(|pairing| {
            pairing.entries.iter().map(|&entry| &entries[entry].key).eq(&played.seat_keys)
                || played.seat_keys.is_empty() && self.plan.key_of(pairing) == played.key
        })
    }

    pub(crate) fn seats_of_stored(&self, stored: &StoredMatch) -> impl Iterator<Item = Summary> {
        self.journal.seats(stored.key, stored.seat_keys.len())
    }

    /// Makes the stored matches among a benchmark's entries count, if it is a league or a gauntlet. A
    /// gauntlet plays none of them again, so it takes only those of rivals whose results it `reuses`.
    pub(super) fn list_stored_matches(&mut self, reuses: impl Fn(usize) -> bool) -> io::Result<()> {
        let task = &self.plan.tasks[0];
        let is_league = match task.tournament.map(|tournament| tournament.rivals) {
            Some(Rivals::League(_)) => true,
            Some(Rivals::Gauntlet) => false,
            _ => return Ok(()),
        };
        let (positions, mut seatings) = (task.positions(), Vec::new());
        for StoredMatch { case, seat_keys, key } in self.stored_matches(0)? {
            let entries = seat_keys.iter().map(|key| positions.get(key).copied());
            let Some(entries) = entries.collect::<Option<Vec<usize>>>() else { continue };
            if is_league {
                // A table that lacks a seating would favour whoever has had the better seat.
                seatings.extend(Tournament::rotations(entries).map(|seating| (case, seating)));
            } else if self.journal.is_final(key)
                && entries.iter().all(|&one| one > 0 && reuses(one))
            {
                seatings.push((case, entries));
            }
        }
        self.list(seatings)
    }

    /// Adds a league's next round to the plan, given each table's case and entries, and returns its matches.
    pub(super) fn list_round(
        &mut self,
        tables: Vec<(usize, Vec<usize>)>,
    ) -> io::Result<Vec<Pairing>> {
        let task = &self.plan.tasks[0];
        let seatings = tables.into_iter().flat_map(|(case, mut entries)| {
            task.draw_order(Some(task.case_key(case)), &mut entries);
            Tournament::rotations(entries).map(move |seating| (case, seating))
        });
        let seatings = Vec::from_iter(seatings);
        self.list(seatings.clone())?;
        let pairing = |(case, entries): (usize, Vec<usize>)| {
            self.plan.pairings_on(0, case).find(|pairing| pairing.entries == entries)
        };
        Ok(seatings.into_iter().filter_map(pairing).collect())
    }

    fn list(&mut self, seatings: Vec<(usize, Vec<usize>)>) -> io::Result<()> {
        for (case, seating) in seatings {
            self.plan.tasks[0].listed.entry(case).or_default().insert(seating);
        }
        self.journal.derived = Derived::default();
        self.save_plan()
    }
}
