//! Infers the time limit of a package that sets none, by timing its submissions.
//!
//! The timing is a run of its own inside the package's run, so the next command finds the same
//! limit, and times only what has changed.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use crate::contest::Contest;
use crate::contest::package::Timing;
use crate::game::{Seed, Verdict};
use crate::play::Error;
use crate::process::{Interrupt, Limits, show_duration};
use crate::run::folder::TIMING;
use crate::run::{Folder, Keep, Place, Run, execute};
use crate::transcript::Record;

/// The limit while they are timed. A match that is over it says nothing about the right one.
const PROVISIONAL: Duration = Duration::from_secs(30);

impl Timing {
    /// Gives the contest its limit, and says how that came about. `folder` is the contest's run.
    pub(crate) fn settle(
        &self,
        contest: &mut Contest,
        folder: &Path,
        (workers, is_afresh): (usize, bool),
        interrupt: &Interrupt,
    ) -> Result<String, Error> {
        set_time(contest, PROVISIONAL);
        let plan = contest.plan(&Seed::new(""), None)?.plan;
        let _outer = Folder::claim(folder)?;
        contest.hide([folder.to_owned()]);
        let mut run = Folder::claim(&folder.join(TIMING))?.begin(plan)?;
        run.void(|_, _| is_afresh)?;
        let jobs = run.jobs(|place| self.is_timed[place.entry]);
        let go_on = |_: &Run, _| ControlFlow::Continue(());
        execute(contest, &mut run, &jobs, (workers, Keep::None), interrupt, go_on)?;
        run.close(jobs.len() as u64, 0)?;

        let (limit, reason) = match self.slowest(&run)? {
            Some((time, place)) => {
                let (task, factor) = (&run.plan.tasks[0], self.margin.factor);
                let (entry, case) = (&task.entries[place.entry].name, task.case_name(place.case));
                let shown = show_duration(time);
                let reason = format!("{factor} times the {shown} of {entry} on {case}, rounded up");
                (self.margin.limit_for(time), reason)
            }
            None => (Limits::PUZZLE_TIME, "no accepted submission could be timed".to_owned()),
        };
        set_time(contest, limit);
        let limit = show_duration(limit);
        Ok(format!(
            "the package sets no time limit, so it is {limit}: {reason}; --time sets another"
        ))
    }

    fn slowest(&self, run: &Run) -> std::io::Result<Option<(Duration, Place)>> {
        let mut times = Vec::new();
        for place in run.plan.places().filter(|place| self.is_timed[place.entry]) {
            if let Some(summary) = run.result(place) {
                times.extend(self.time_of(&run.played(summary)?.result).map(|time| (time, place)));
            }
        }
        Ok(times.into_iter().max_by_key(|(time, _)| *time))
    }

    /// The program's own time. Only its CPU time is on record for a whole dialogue.
    fn time_of(&self, record: &Record) -> Option<Duration> {
        use Verdict::{BuildFailed, RefereeError, Stalled, TimeLimit};
        let is_timed =
            !matches!(record.outcome.verdict, BuildFailed | RefereeError | Stalled | TimeLimit);
        let whole = if self.is_interactive { 0 } else { record.usage.move_us };
        is_timed.then(|| Duration::from_micros(record.usage.cpu_us.max(whole)))
    }
}

fn set_time(contest: &mut Contest, time: Duration) {
    for entrant in contest.tasks.iter_mut().flat_map(|task| &mut task.entrants) {
        entrant.settings.limits.time = time;
    }
}
