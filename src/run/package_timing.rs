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
use crate::transcript::{Record, Usage};

/// The limit while they are timed. A match that is over it says nothing about the right one.
const PROVISIONAL: Duration = Duration::from_secs(30);

impl Timing {
    /// Gives the contest its limit, and says how that came about. `folder` is the contest's run.
    pub(crate) fn settle(
        &self,
        mut contest: Contest,
        folder: &Path,
        options: &RunOptions,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<Contest, Error> {
        set_time(&mut contest, PROVISIONAL);
        let plan = contest.plan(&Seed::new(""), None)?.plan;
        options.filter.check(&plan)?;
        let _outer = Folder::claim(folder)?;
        let mut run = Folder::claim(&folder.join(TIMING))?.begin(plan)?;
        let store = Store(folder.to_owned());
        store.take(&mut contest, &mut run.plan)?;
        let filter = &options.filter;
        run.void(|_, _| {
            options.is_fresh && filter.entries.is_empty() && filter.verdicts.is_empty()
        })?;
        let shared = Arc::new(contest);
        let session = Session::new(shared.clone(), run, (store, Keep::None), |one| {
            self.counts(one.entries[0], one.case)
        });
        let run = play_to_end(session, options.jobs, interrupt, drop)?.close(interrupt)?;
        let mut contest = Arc::into_inner(shared).expect("the session has ended");

        let (limit, reason) = match self.slowest(&run)? {
            Some((time, pairing)) => {
                let (task, factor) = (&run.plan.tasks[0], self.margin.factor);
                let (entry, case) = (&task.names(&pairing.entries), task.case_name(pairing.case));
                let shown = show_duration(time);
                let reason = format!("{factor} times the {shown} of {entry} on {case}, rounded up");
                (self.margin.limit_for(time), reason)
            }
            None => (Limits::PUZZLE_TIME, "no accepted submission could be timed".to_owned()),
        };
        set_time(&mut contest, limit);
        let limit = show_duration(limit);
        notify(format!(
            "the package sets no time limit, so it is {limit}: {reason}; --time sets another"
        ));
        Ok(contest)
    }

    fn slowest(&self, run: &Run) -> std::io::Result<Option<(Duration, Pairing)>> {
        let mut times = Vec::new();
        for pairing in
            run.plan.pairings().filter(|pairing| self.counts(pairing.entries[0], pairing.case))
        {
            if let Some(summary) = run.result_of(&pairing) {
                times.extend(
                    Self::time_of(&run.played(summary)?.result).map(|time| (time, pairing)),
                );
            }
        }
        Ok(times.into_iter().max_by_key(|(time, _)| *time))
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

fn set_time(contest: &mut Contest, time: Duration) {
    for entry in contest.tasks.iter_mut().flat_map(|task| &mut task.entries) {
        entry.settings.limits.time = time;
    }
}
