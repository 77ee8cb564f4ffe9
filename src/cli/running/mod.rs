//! What `grade` and `bench` share: a run folder, its shards, its progress and its report.

mod cluster;
mod conclude;
mod local;
mod open;
mod options;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::ArgMatches;
pub(super) use conclude::conclude;
pub(super) use open::notice_damage;
pub(super) use options::{filter, run_folder, secrets, with_filter_flags, with_run_flags};

use super::flags::Arguments;
use super::output::notice;
use super::{CommandResult, Context, Status, status};
use crate::Error;
use crate::contest::Contest;
use crate::game::InputError;
use crate::run::plan::BenchPlan;
use crate::run::{Filter, Place, Run, Shard};

/// After Ctrl-C, Slurm gets this long to end the array's tasks.
const SLURM_STOP_GRACE: Duration = Duration::from_secs(30);

/// A contest, and what `bench` adds to it.
pub(super) struct Request {
    pub contest: Contest,
    pub folder: PathBuf,
    pub bench: Option<BenchPlan>,
    pub baseline: Option<Run>,
}

pub(super) fn run(
    arguments: &ArgMatches,
    context: &Context,
    mut request: Request,
) -> CommandResult {
    let shard = arguments.get_one::<Shard>("shard").copied();
    let whole = arguments.path("part-of").map(Run::open).transpose()?;
    let slurm =
        arguments.get_one::<crate::run::slurm::Size>("slurm").copied().filter(|_| whole.is_none());
    let (is_fresh, mut filter) = (arguments.get_flag("fresh"), filter(arguments)?);
    if slurm.is_some() && shard.is_some() {
        let cause = "--slurm makes its own shards, so it cannot go with --shard";
        return Err(InputError::new(cause).into());
    } else if !filter.verdicts.is_empty() && !is_fresh {
        let cause = "--verdict chooses what --fresh plays again; add --fresh, or use report";
        return Err(InputError::new(cause).into());
    }
    let interrupt = status::interruptible(slurm.map_or(status::STOP_GRACE, |_| SLURM_STOP_GRACE))?;
    let mut run = open::open(arguments, &mut request, whole.as_ref(), &filter, &interrupt)?;
    let contest = &request.contest;
    // With --fresh the filters narrow what is played again, and without it the whole command.
    let again = is_fresh.then(|| std::mem::take(&mut filter));
    let plan = run.plan.clone();
    let is_due = |place: Place| {
        shard.is_none_or(|shard| plan.shard_of(place, shard.of) == shard)
            && filter.covers(&plan, place)
            && !plan.tasks[place.task].entries[place.entry].is_baseline
    };
    if whole.is_none() {
        let is_stale = |place: Place| {
            contest.tasks[place.task].entrants[place.entry].contestant.entry.is_command_line
                && !arguments.get_flag("resume")
        };
        let is_chosen = |run: &Run, place| {
            again.as_ref().is_some_and(|again: &Filter| again.admits(run, place))
        };
        run.void(|run, place| is_due(place) && (is_chosen(run, place) || is_stale(place)))?;
    }
    let jobs = run
        .jobs(|place| is_due(place) && whole.as_ref().is_none_or(|whole| !whole.is_settled(place)));
    let reused = (plan.places().filter(|&place| is_due(place)).count() - jobs.len()) as u64;
    let played = match slurm {
        Some(size) => cluster::play(arguments, &mut run, jobs, size, &interrupt),
        None => local::play(arguments, contest, &mut run, &jobs, &interrupt),
    };
    if matches!(&played, Err(Error::Referee(error)) if error.kind() == io::ErrorKind::Interrupted) {
        let change = match (is_fresh, contest.has_command_lines() && !arguments.get_flag("resume"))
        {
            (true, true) => ", with --resume and without --fresh,",
            (true, false) => " without --fresh",
            (false, true) => " with --resume",
            (false, false) => "",
        };
        let folder = run.path.display();
        notice(format!(
            "interrupted; the results so far are in {folder}, and the same command{change} goes on"
        ));
    }
    run.close(played?, reused)?;
    match whole {
        Some(_) => Ok(Status::Done),
        None => conclude(&run, filter, arguments.get_flag("json"), context),
    }
}
