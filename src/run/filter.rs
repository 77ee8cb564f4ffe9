use super::{Pairing, Place, Plan, Run};
use crate::game::{InputError, Verdict};
use crate::text::{did_you_mean, quote};

/// What `--task`, `--entry` and `--verdict` narrow a command to. An empty list narrows nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Filter {
    pub tasks: Vec<String>,
    pub entries: Vec<String>,
    pub verdicts: Vec<Verdict>,
}

impl Filter {
    /// Refuses a name that the plan does not have.
    pub(crate) fn check(&self, plan: &Plan) -> Result<(), InputError> {
        self.check_names(
            plan.tasks
                .iter()
                .map(|task| (&*task.name, task.entries.iter().map(|entry| &*entry.name).collect())),
        )
    }

    /// Refuses a name that is not among these tasks, each of which comes with its entries.
    pub(super) fn check_names<'a>(
        &self,
        tasks: impl Iterator<Item = (&'a str, Vec<&'a str>)> + Clone,
    ) -> Result<(), InputError> {
        let chosen = tasks.clone().filter(|(task, _)| self.has_task(task));
        let entries = chosen.flat_map(|(_, entries)| entries).collect();
        let tasks = tasks.map(|(task, _)| task).collect();
        let lists: [(_, _, Vec<&str>); 2] =
            [("task", &self.tasks, tasks), ("entry", &self.entries, entries)];
        for (what, wanted, known) in lists {
            if let Some(unknown) = wanted.iter().find(|name| !known.contains(&name.as_str())) {
                let hint = did_you_mean(unknown, known);
                return Err(InputError::new(format!(
                    "there is no {what} {}{}",
                    quote(unknown),
                    hint.unwrap_or_default()
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn has_task(&self, name: &str) -> bool {
        self.tasks.is_empty() || self.tasks.iter().any(|task| task == name)
    }

    pub(crate) fn has_entry(&self, name: &str) -> bool {
        self.entries.is_empty() || self.entries.iter().any(|entry| entry == name)
    }

    pub(crate) fn has_verdict(&self, verdict: Verdict) -> bool {
        self.verdicts.is_empty() || self.verdicts.contains(&verdict)
    }

    /// Whether the filter covers a match, whatever its verdict.
    pub(super) fn covers(&self, plan: &Plan, task: usize, entries: &[usize]) -> bool {
        let task = &plan.tasks[task];
        self.has_task(&task.name)
            && entries.iter().any(|&entry| self.has_entry(&task.entries[entry].name))
    }

    /// Whether a match has a result that passes the filter.
    pub(crate) fn admits_match(&self, run: &Run, pairing: &Pairing) -> bool {
        run.seats_of(pairing).zip(&pairing.entries).any(|(seat, &entry)| {
            self.covers(&run.plan, pairing.task, &[entry]) && self.has_verdict(seat.verdict)
        })
    }

    /// Whether an entry has a result on a case that passes the filter.
    pub(crate) fn admits(&self, run: &Run, place: Place) -> bool {
        self.covers(&run.plan, place.task, &[place.entry])
            && run.result(place).is_some_and(|summary| self.has_verdict(summary.verdict))
    }
}
