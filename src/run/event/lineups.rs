//! Which bots of an event meet. Each submission first plays a trial against itself, which shows whether
//! it builds and runs. An entrant's last bot that does so is in the lineup.
//!
//! The matches follow from the lineup alone, and not from the order in which bots arrived. So a run that
//! was interrupted ends as a clean one does, and `grade` gives the server's table.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::event::Submission;
use crate::game::Verdict;
use crate::run::journal::Derived;
use crate::run::plan::TaskPlan;
use crate::run::{Pairing, Run};

/// How many frozen bots an entrant's first bot meets on a case, if it comes during the freeze.
const RIVALS_OF_A_NEWCOMER: usize = 8;

/// Positions among a task's entries, in rising order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lineups {
    pub present: Vec<usize>,
    /// The lineup as the freeze found it.
    pub frozen: Vec<usize>,
}

impl TaskPlan {
    pub(crate) fn trial(&self, task: usize, entry: usize) -> Pairing {
        Pairing { task, case: 0, number: entry, entries: vec![entry; self.seats_on(0)] }
    }

    /// The trials, and the matches of both lineups.
    pub(in crate::run) fn event_seatings(&self, case: usize, lineups: &Lineups) -> Vec<Vec<usize>> {
        let trials =
            (0..self.entries.len()).filter(|_| case == 0).map(|entry| self.trial(0, entry).entries);
        let mut meetings = BTreeSet::from_iter(self.draw(case, lineups.present.clone()));
        if lineups.frozen != lineups.present {
            meetings.extend(self.draw(case, lineups.frozen.clone()));
            meetings.extend(self.challenges(case, lineups));
        }
        trials.chain(meetings).collect()
    }

    /// The matches of each bot that came during the freeze against the frozen lineup. Its owner may
    /// watch these, since they show no other entrant's new bot.
    pub(crate) fn challenges(&self, case: usize, lineups: &Lineups) -> Vec<Vec<usize>> {
        let frozen = HashMap::<_, _>::from_iter(
            lineups.frozen.iter().map(|&one| (&self.entries[one].name, one)),
        );
        let (mut successors, mut newcomers) = (HashMap::new(), Vec::new());
        for &entry in &lineups.present {
            match frozen.get(&self.entries[entry].name) {
                Some(&earlier) if earlier == entry => {}
                Some(&earlier) => drop(successors.insert(earlier, entry)),
                None => newcomers.push(entry),
            }
        }
        let mut seatings = Vec::new();
        for seating in self.draw(case, lineups.frozen.clone()) {
            for (seat, successor) in seating.iter().map(|entry| successors.get(entry)).enumerate() {
                seatings.extend(
                    successor.map(|&new| [&seating[..seat], &[new], &seating[seat + 1..]].concat()),
                );
            }
        }
        for entry in newcomers {
            let mut rivals = lineups.frozen.clone();
            let start = (entry + case * RIVALS_OF_A_NEWCOMER) % rivals.len().max(1);
            rivals.rotate_left(start);
            let tables = rivals.chunks_exact(self.seats_on(case) - 1).take(RIVALS_OF_A_NEWCOMER);
            seatings.extend(tables.flat_map(|rivals| {
                crate::contest::Tournament::rotations([&[entry], rivals].concat())
            }));
        }
        seatings
    }
}

impl Run {
    /// How a bot's trial went: the first verdict of its seats that is not `accepted`, if there is one.
    pub(crate) fn trial_verdict(&self, task: usize, entry: usize) -> Option<Verdict> {
        let trial = self.plan.tasks[task].trial(task, entry);
        let verdicts = self.seats_of(&trial).map(|seat| seat.verdict);
        verdicts.reduce(|first, next| if first == Verdict::Accepted { next } else { first })
    }

    /// Each entrant's last bot that builds, among the submissions that `is_seen`.
    pub(crate) fn lineup(&self, task: usize, is_seen: impl Fn(&Submission) -> bool) -> Vec<usize> {
        let (plan, mut latest) = (&self.plan.tasks[task], BTreeMap::new());
        let Some(event) = &self.plan.event else { return Vec::new() };
        for (position, entry) in plan.entries.iter().enumerate() {
            let submission = event.submission_of(entry);
            let verdict = self.trial_verdict(task, position);
            if submission.is_none_or(|one| event.rules.takes(one) && is_seen(one))
                && !matches!(verdict, None | Some(Verdict::BuildFailed | Verdict::RefereeError))
            {
                let own = (submission.map(|one| (one.time, one.id)), position);
                latest.entry(&entry.name).and_modify(|last| *last = own.max(*last)).or_insert(own);
            }
        }
        BTreeSet::from_iter(latest.into_values().map(|(_, position)| position))
            .into_iter()
            .collect()
    }

    pub(crate) fn lineups(&self, task: usize) -> Lineups {
        let from = self.plan.event.as_ref().and_then(|event| event.rules.hides_from(event.freeze));
        Lineups {
            present: self.lineup(task, |_| true),
            frozen: self.lineup(task, |one| from.is_none_or(|from| one.time < from)),
        }
    }

    /// Brings the plan's lineups up to date with the trials, and returns the tasks in which they changed.
    pub(in crate::run) fn draw_lineups(&mut self) -> Vec<usize> {
        let mut changed = Vec::new();
        for task in 0..self.plan.tasks.len() {
            let lineups = self.plan.tasks[task].lineups.as_ref().map(|_| self.lineups(task));
            let plan = &mut self.plan.tasks[task];
            if plan.lineups != lineups {
                (plan.lineups, plan.matches_per_case) = (lineups, OnceLock::new());
                self.journal.derived = Derived::default();
                changed.push(task);
            }
        }
        changed
    }
}
