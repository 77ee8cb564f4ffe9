//! Says in the log why a run reuses a result, plays a match, or holds an entry.

use std::collections::HashSet;

use tracing::{Level, debug, enabled};

use super::{Pairing, Plan, Run};

impl Plan {
    /// Logs how each case and each entry differs from the one in the folder's `earlier` plan.
    pub(super) fn log_changes(&self, earlier: &Self) {
        for task in self.tasks.iter().filter(|_| enabled!(Level::DEBUG)) {
            let Some(before) = earlier.tasks.iter().find(|one| one.name == task.name) else {
                continue;
            };
            let old_keys = HashSet::<_>::from_iter(before.files.iter().map(|file| file.key));
            for file in task.files.iter().filter(|file| !old_keys.contains(&file.key)) {
                let change = match file.seed {
                    Some(_) => "the case is new, or its seed or its generator has changed",
                    None => "the case is new, or its file or its rules have changed",
                };
                debug!(task = task.name, case = file.name, "{change}");
            }
            if task.generated > 0 && task.generated_key != before.generated_key {
                debug!(task = task.name, "the seed, or a rule that makes cases, has changed");
            }
            for entry in &task.entries {
                let change = match before.entries.iter().find(|one| one.name == entry.name) {
                    None => "the entry is new",
                    Some(old) if old.key == entry.key => continue,
                    Some(old) if old.hash != entry.hash => "the entry's source has changed",
                    _ if earlier.referee != self.referee => "another release played the entry",
                    _ if before.terms != task.terms => "the judge or the rules have changed",
                    _ => "the entry's settings or toolchain have changed",
                };
                debug!(task = task.name, entry = entry.name, "{change}");
            }
        }
    }
}

impl Run {
    /// Logs whether a match of the plan is reused or is to be played.
    pub(super) fn log_standing_of(&self, pairing: &Pairing) {
        if !enabled!(Level::DEBUG) {
            return;
        }
        let (task, key) = (&self.plan.tasks[pairing.task], self.plan.key_of(pairing));
        let reason = match self.journal.current(key) {
            _ if self.journal.is_final(key) => {
                "reused: nothing that its result depends on has changed"
            }
            Some(result) if result.is_starved => "due again: it was starved of the core",
            Some(_) => "due again: it ended in referee-error",
            None if self.journal.attempts(key) > 0 => {
                "due again: its result was set aside, by --fresh, an interruption or a command line without --resume"
            }
            None => "due: it has no result with these inputs",
        };
        let (entries, case) = (task.names(&pairing.entries), task.case_name(pairing.case));
        debug!(task = task.name, entries, case, "{reason}");
    }

    pub(super) fn log_holds(&self) {
        for (number, task) in self.plan.tasks.iter().enumerate().filter(|_| enabled!(Level::DEBUG))
        {
            for (position, entry) in task.entries.iter().enumerate() {
                if let Some(hold) = self.holds(number).of(position) {
                    debug!(task = task.name, entry = entry.name, "held: {hold}");
                }
            }
        }
    }
}
