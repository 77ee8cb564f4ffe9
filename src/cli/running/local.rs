//! Playing on this machine.

use std::ops::ControlFlow;

use clap::ArgMatches;

use crate::Error;
use crate::cli::flags::Arguments;
use crate::cli::progress::Progress;
use crate::contest::Contest;
use crate::game::Verdict;
use crate::process::Interrupt;
use crate::run::{Job, Keep, Run, Step, execute};
use crate::score::Race;

/// Plays the jobs, or as many as `--until-decided` needs, and says how many they were.
pub(super) fn play(
    arguments: &ArgMatches,
    contest: &Contest,
    run: &mut Run,
    jobs: &[Job],
    interrupt: &Interrupt,
) -> Result<u64, Error> {
    let keep = match arguments.text("transcripts") {
        Some("failed") => Keep::Failed,
        Some("none") => Keep::None,
        _ => Keep::All,
    };
    let bench = run.plan.bench.as_ref().filter(|bench| bench.until_decided);
    let mut race = bench.map(|bench| Race::new(run, bench));
    if race.as_mut().is_some_and(|race| race.decided_after(run).is_some()) {
        return Ok(0);
    }
    let (mut progress, mut played) = (Progress::new(jobs.len() as u64), 0);
    progress.may_stop_early = race.is_some();
    execute(contest, run, jobs, (arguments.jobs(), keep), interrupt, |run, step| {
        let Step::Recorded(verdict) = step else {
            progress.draw();
            return ControlFlow::Continue(());
        };
        played += 1;
        progress.add(1, u64::from(verdict != Verdict::Accepted));
        // A race takes its cases in order, so it cannot get past one that has no score.
        let is_over = race.as_mut().is_some_and(|race| {
            verdict == Verdict::RefereeError || race.decided_after(run).is_some()
        });
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    progress.finish();
    Ok(played)
}
