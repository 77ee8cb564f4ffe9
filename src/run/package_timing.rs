//! Infers the time limit of a package that sets none, by timing its submissions.
//!
//! The timing is a run of its own inside the package's run, so the next command finds the same
//! limit, and times only what has changed.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::Error;
use crate::contest::Contest;
use crate::contest::package::Timing;
use crate::game::{Seed, Verdict};
use crate::process::{Interrupt, Limits, show_duration};
use crate::run::folder::TIMING;
use crate::run::runner::play_to_end;
use crate::run::store::Store;
use crate::run::{Folder, Keep, Notify, Pairing, Run, RunOptions, Session};
use crate::text::visible;
use crate::transcript::{Record, Usage};

/// The limit while they are timed. A match that is over it says nothing about the right one.
const PROVISIONAL: Duration = Duration::from_secs(30);

impl Contest {
    /// Gives each task whose package sets no time limit its limit, and says how that came about.
    /// `folder` is the contest's run.
    pub(crate) fn settle_time_limits(
        mut self,
        folder: &Path,
        options: &RunOptions,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<Self, Error> {
        let (mut timings, mut others) = (Vec::new(), Vec::new());
        if self.tasks.iter().all(|task| task.timing.is_none()) {
            return Ok(self);
        }
        options.filter.check_names(self.tasks.iter().map(|task| {
            (&*task.name, task.entries.iter().map(|entry| &*entry.source().name).collect())
        }))?;
        // Meanwhile the contest has only those tasks, with the packages' submissions as their entries.
        for (position, mut task) in std::mem::take(&mut self.tasks).into_iter().enumerate() {
            let Some(mut pending) = task.timing.take() else {
                others.push((position, task));
                continue;
            };
            pending.submissions.iter_mut().for_each(|one| one.settings.limits.time = PROVISIONAL);
            let entries = std::mem::replace(&mut task.entries, pending.submissions);
            timings.push((pending.timing, entries, pending.has_own_time));
            self.tasks.push(task);
        }
        let plan = self.plan(&Seed::new(""), None)?.plan;
        let _outer = Folder::claim(folder)?;
        let mut run = Folder::claim(&folder.join(TIMING))?.begin(plan)?;
        let store = Store(folder.to_owned());
        store.take(&mut self, &mut run.plan)?;
        let (filter, shared) = (&options.filter, Arc::new(self));
        let is_fresh = options.is_fresh && filter.entries.is_empty() && filter.verdicts.is_empty();
        run.void(|pairing, _| is_fresh && filter.has_task(&shared.tasks[pairing.task].name))?;
        let counts = |one: &Pairing| timings[one.task].0.counts(one.entries[0], one.case);
        let session = Session::new(shared.clone(), run, (store, Keep::None), counts);
        let run = play_to_end(session, options.jobs, interrupt, drop)?.close(interrupt)?;
        let mut contest = Arc::into_inner(shared).expect("the session has ended");

        let has_one_task = contest.tasks.len() + others.len() == 1;
        for (index, (timing, mut entries, has_own_time)) in timings.into_iter().enumerate() {
            let (limit, reason) = timing.limit(&run, index)?;
            let without_own = entries.iter_mut().zip(has_own_time).filter(|(_, has_own)| !has_own);
            without_own.for_each(|(entry, _)| entry.settings.limits.time = limit);
            contest.tasks[index].measured_time = Some(limit);
            let (task, limit) = (&mut contest.tasks[index], show_duration(limit));
            let whose =
                if has_one_task { String::new() } else { format!("{}: ", visible(&task.name)) };
            notify(format!(
                "{whose}the package sets no time limit, so it is {limit}: {reason}; --time sets another"
            ));
            task.entries = entries;
        }
        others.into_iter().for_each(|(position, task)| contest.tasks.insert(position, task));
        Ok(contest)
    }
}

impl Timing {
    /// The limit of a task of the timing's run, and the reason for it.
    fn limit(&self, run: &Run, task: usize) -> std::io::Result<(Duration, String)> {
        let mut times = Vec::new();
        let timed = run
            .plan
            .pairings()
            .filter(|one| one.task == task && self.counts(one.entries[0], one.case));
        for pairing in timed {
            if let Some(summary) = run.result_of(&pairing) {
                times.extend(
                    Self::time_of(&run.played(summary)?.result).map(|time| (time, pairing)),
                );
            }
        }
        let Some((time, slowest)) = times.into_iter().max_by_key(|(time, _)| *time) else {
            return Ok((Limits::PUZZLE_TIME, "no accepted submission could be timed".to_owned()));
        };
        let (task, factor, shown) =
            (&run.plan.tasks[task], self.margin.factor, show_duration(time));
        let (entry, case) = (task.names(&slowest.entries), task.case_name(slowest.case));
        Ok((
            self.margin.limit_for(time),
            format!("{factor} times the {shown} of {entry} on {case}, rounded up"),
        ))
    }

    /// The program's CPU time. One that mostly sleeps counts as slow enough to fit under the cap.
    fn time_of(record: &Record) -> Option<Duration> {
        use Verdict::{BuildFailed, RefereeError, Stalled, TimeLimit};
        let is_timed =
            !matches!(record.outcome().verdict, BuildFailed | RefereeError | Stalled | TimeLimit);
        let Usage { cpu_us, own_us, .. } = record.deciding().usage;
        is_timed.then(|| Duration::from_micros(cpu_us.max(own_us.unwrap_or(0) / 2)))
    }
}
