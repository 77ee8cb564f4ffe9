//! Which entries are held, so that the matches without a result cost nobody else a rank.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use super::{Pairing, Run};
use crate::transcript::Fault;

/// Why an entry is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hold {
    Unrunnable,
    BrokeJudge,
    Load,
    Machine,
}

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unrunnable => "this machine cannot run it",
            Self::BrokeJudge => "the judge broke in its matches",
            Self::Load => "a seat had to wait for a core in its matches",
            Self::Machine => "the referee could not play its matches",
        })
    }
}

/// A match that ended in `referee-error`.
#[derive(Debug, Clone)]
struct Broken {
    entries: Vec<usize>,
    fault: Option<Fault>,
}

impl Broken {
    fn suspect(&self) -> Option<usize> {
        self.entries.get(self.fault?.suspect()?).copied()
    }

    fn hold(&self) -> Hold {
        match self.fault {
            Some(Fault::Entry { .. }) => Hold::Unrunnable,
            Some(Fault::Judge { .. }) => Hold::BrokeJudge,
            Some(Fault::Load { .. }) => Hold::Load,
            None => Hold::Machine,
        }
    }
}

/// The held entries of one task.
#[derive(Debug, Clone, Default)]
pub(crate) struct Holds {
    broken: Vec<Broken>,
    held: BTreeMap<usize, Hold>,
}

impl Holds {
    pub(crate) fn of(&self, entry: usize) -> Option<Hold> {
        self.held.get(&entry).copied()
    }

    pub(crate) fn is_any_held(&self) -> bool {
        !self.held.is_empty()
    }

    pub(crate) fn leaves_out(&self, pairing: &Pairing) -> bool {
        pairing.entries.iter().any(|entry| self.held.contains_key(entry))
    }

    /// Takes more of the task's matches into account.
    pub(crate) fn add(&mut self, run: &Run, pairings: impl IntoIterator<Item = Pairing>) {
        if run.journal.errors.is_empty() {
            return;
        }
        let known = self.broken.len();
        self.broken.extend(pairings.into_iter().filter_map(|pairing| {
            let fault = run.error_of(&pairing)?;
            Some(Broken { entries: pairing.entries, fault })
        }));
        if self.broken.len() > known {
            self.held = fewest_to_hold(&self.broken);
        }
    }
}

/// Holds the entries that cannot run, and then as few others as account for all broken matches. The
/// entry that is in most broken matches goes first, and on a tie the one that most of them point at.
fn fewest_to_hold(broken: &[Broken]) -> BTreeMap<usize, Hold> {
    let is_certain = |one: &&Broken| one.entries.len() == 1 || one.hold() == Hold::Unrunnable;
    let owner = |one: &Broken| (one.suspect().unwrap_or(one.entries[0]), one.hold());
    let mut held = BTreeMap::from_iter(broken.iter().filter(is_certain).map(owner));
    let mut left = Vec::from_iter(broken);
    loop {
        left.retain(|one| !one.entries.iter().any(|entry| held.contains_key(entry)));
        let mut counts: BTreeMap<usize, (usize, usize, Hold)> = BTreeMap::new();
        for one in &left {
            for &entry in &one.entries {
                let (matches, suspicions, _) = counts.entry(entry).or_insert((0, 0, one.hold()));
                *matches += 1;
                *suspicions += usize::from(one.suspect() == Some(entry));
            }
        }
        let likeliest = counts.into_iter().min_by_key(|(_, count)| Reverse((count.0, count.1)));
        let Some((entry, (_, _, hold))) = likeliest else { return held };
        held.insert(entry, hold);
    }
}

impl Run {
    /// Whose fault a match's `referee-error` was. It is `None` for any other match, and `Some(None)`
    /// for the machine's own fault.
    pub(crate) fn error_of(&self, pairing: &Pairing) -> Option<Option<Fault>> {
        let errors = Some(&self.journal.errors).filter(|errors| !errors.is_empty())?;
        errors.get(&self.plan.key_of(pairing)).copied()
    }

    pub(crate) fn holds(&self, task: usize) -> &Holds {
        let of_task = |task: usize| {
            let (mut holds, cases) = (Holds::default(), 0..self.plan.tasks[task].cases());
            holds.add(self, cases.flat_map(|case| self.plan.pairings_on(task, case)));
            holds
        };
        let all = || (0..self.plan.tasks.len()).map(of_task).collect();
        &self.journal.derived.holds.get_or_init(all)[task]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fewest_entries_that_account_for_all_broken_matches_are_held() {
        let judge = |seat| Some(Fault::Judge { seat: Some(seat) });
        let entry = |seat| Some(Fault::Entry { seat });
        for (matches, expected) in [
            (vec![], &[][..]),
            // The one in most matches is held, whatever the last lines say.
            (vec![(vec![0, 2], judge(1)), (vec![1, 2], judge(1))], &[2]),
            (vec![(vec![0, 1], judge(2)), (vec![1, 0], judge(1))], &[1]),
            (vec![(vec![0, 1], None), (vec![2, 3], judge(2))], &[0, 3]),
            (
                vec![(vec![0, 1], entry(2)), (vec![0, 2], entry(2)), (vec![0, 3], entry(2))],
                &[1, 2, 3],
            ),
            (vec![(vec![0, 1], entry(2)), (vec![0, 1], judge(1))], &[1]),
            (vec![(vec![0, 1, 2], judge(1)), (vec![2, 3, 4], judge(3))], &[2]),
            (vec![(vec![4], None), (vec![5], judge(1))], &[4, 5]),
        ] {
            let broken = matches.iter().cloned().map(|(entries, fault)| Broken { entries, fault });
            let held = Vec::from_iter(fewest_to_hold(&Vec::from_iter(broken)).into_keys());
            assert_eq!(held, expected, "{matches:?}");
        }
    }
}
