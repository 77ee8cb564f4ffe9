//! What a plan says of its event, so that a run's folder gives the standings without the database.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::event::{Database, EventRules, Freeze, Moment, Records, Submission};
use crate::game::{Seed, Verdict};
use crate::run::plan::EntryPlan;
use crate::run::{Pairing, Place, Plan, Run};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct EventPlan {
    pub rules: EventRules,
    pub database: PathBuf,
    /// This and the next five are as in the database's records.
    pub id: String,
    pub created: Moment,
    pub freeze: Freeze,
    pub entrants: Vec<String>,
    /// The positions of the entrants whom the host has removed.
    pub removed: Vec<usize>,
    pub submissions: Vec<Submission>,
    /// Present once the run has been cut down to the entries that count.
    #[serde(skip)]
    pub count: Option<Count>,
}

/// What the entries that count do not say by themselves.
#[derive(Debug, Clone, Default)]
pub(crate) struct Count {
    /// By entrant and then by task. The contest file's own entries have joined the entrants.
    pub tries: Vec<Vec<Tries>>,
    /// Whether the freeze keeps any result out.
    pub is_frozen: bool,
    /// The submissions that await a result, and the matches of rivals that are yet to be played.
    pub waiting: usize,
    pub unplayed: usize,
    /// The ids of the submissions that are held.
    pub held: Vec<u32>,
}

/// One entrant's submissions to one task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Tries {
    /// Those with a result. Under `icpc` they end with the first that is accepted, and leave out failed builds.
    pub judged: usize,
    /// Those that wait, are held, or are behind the freeze.
    pub pending: usize,
    /// The id of the one that counts.
    pub submission: Option<u32>,
    /// The whole minutes from the start to the one that counts.
    pub minute: Option<i64>,
    pub solved: bool,
}

impl EventPlan {
    pub(crate) fn new(rules: EventRules, database: &Database, records: &Records) -> Self {
        Self {
            rules,
            database: database.path.clone(),
            id: records.id.clone(),
            created: records.created,
            freeze: records.freeze,
            removed: (0..records.entrants.len())
                .filter(|&one| records.entrants[one].is_removed)
                .collect(),
            entrants: records.entrants.iter().map(|entrant| entrant.name.clone()).collect(),
            submissions: records.submissions.clone(),
            count: None,
        }
    }

    /// The seed of an event that is given none. It is the database's own drawn id, so that the database
    /// alone gives the same cases in any run folder. A folder keeps a seed that this event was given before.
    pub(in crate::run) fn seed_after(&self, earlier: Option<Plan>) -> Seed {
        let earlier =
            earlier.filter(|plan| plan.event.as_ref().is_some_and(|event| event.id == self.id));
        earlier.map_or_else(|| Seed::new(&self.id), |plan| plan.seed)
    }

    /// The names of the entrants who have not been removed.
    pub(crate) fn present_entrants(&self) -> impl Iterator<Item = &String> {
        self.entrants
            .iter()
            .enumerate()
            .filter(|(at, _)| !self.removed.contains(at))
            .map(|(_, name)| name)
    }

    pub(crate) fn submission_of(&self, entry: &EntryPlan) -> Option<&Submission> {
        Submission::among(&self.submissions, entry.submission?)
    }

    /// Whether every submission is by one of its entrants. A plan may be a stranger's.
    pub(in crate::run) fn is_sound(&self) -> bool {
        self.submissions.iter().all(|submission| submission.entrant < self.entrants.len())
    }
}

impl Run {
    /// Takes in, in memory only, what has happened in the event since the plan was written: a thaw, or
    /// submissions that are yet to be graded. A run whose database is gone stays as it is.
    pub(crate) fn follow_event(&mut self) {
        let Some(event) = self.plan.event.as_mut().filter(|event| {
            event.database.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        }) else {
            return;
        };
        if let Ok(database) = Database::open(&event.database)
            && let Ok(records) = database.records()
            && records.id == event.id
        {
            *event = EventPlan::new(event.rules.clone(), &database, &records);
        }
    }

    /// How many of a task's cases, from the first on, an entry must play.
    pub(crate) fn cases_due(&self, task: usize, entry: usize) -> usize {
        let plan = &self.plan.tasks[task];
        if let Some(event) = &self.plan.event
            && event.submission_of(&plan.entries[entry]).is_some_and(|one| !event.rules.takes(one))
        {
            return 0;
        }
        let searched = if plan.stops_at_failure { plan.cases() } else { 0 };
        let has_failed = |&case: &usize| {
            self.result(Place { task, entry, case })
                .is_some_and(|one| one.verdict != Verdict::Accepted)
        };
        (0..searched).find(has_failed).map_or(plan.cases(), |case| case + 1)
    }

    /// The plan's matches, but for those that an event has no need of.
    pub(in crate::run) fn needed_pairings(&self) -> impl Iterator<Item = Pairing> {
        let tasks = self.plan.tasks.iter().enumerate().filter(|_| self.plan.event.is_some());
        let due = Vec::from_iter(tasks.map(|(task, plan)| {
            Vec::from_iter((0..plan.entries.len()).map(|entry| self.cases_due(task, entry)))
        }));
        self.plan
            .pairings()
            .filter(move |one| due.get(one.task).is_none_or(|due| one.case < due[one.entries[0]]))
    }
}
