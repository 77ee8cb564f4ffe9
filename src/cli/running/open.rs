//! From a contest to a run folder with its plan.

use clap::ArgMatches;

use super::Request;
use crate::Error;
use crate::cli::flags::Arguments;
use crate::cli::output::{self, notice};
use crate::contest::Contest;
use crate::game::{InputError, Seed};
use crate::process::{Interrupt, Launcher, Sandbox};
use crate::run::{Filter, Folder, Run, Shard};

/// Claims the folder and gives it its plan. Whatever can be refused is refused before that.
///
/// A task of a Slurm array is given the `whole` run that it is a part of.
pub(super) fn open(
    arguments: &ArgMatches,
    request: &mut Request,
    whole: Option<&Run>,
    filter: &Filter,
    interrupt: &Interrupt,
) -> Result<Run, Error> {
    let shard = arguments.get_one::<Shard>("shard").copied();
    let contest = &mut request.contest;
    // Shards whose cases need no seed must still agree on one. It never stands in for a drawn one.
    let no_seed = Seed::new("");
    if arguments.seed().as_ref() == Some(&no_seed) {
        return Err(InputError::new("--seed is empty; is a variable not set?").into());
    }
    let remembered = || match whole {
        Some(whole) => Some(whole.plan.seed.clone()),
        None => {
            let earlier = Run::read_plan(&request.folder).ok()?;
            earlier.drawn_seed.or(Some(earlier.seed).filter(|seed| *seed != no_seed))
        }
    };
    let known = arguments.seed().or(contest.seed.clone()).or_else(remembered);
    let seed = known.clone().or(shard.map(|_| no_seed)).unwrap_or_else(Seed::draw);
    let planned = contest.plan(&seed, request.bench.clone())?;
    let needs_seed = known.is_none() && planned.is_seeded;
    if needs_seed && shard.is_some() {
        let cause = "all shards must make the same cases, so --shard needs a --seed";
        return Err(InputError::new(cause).into());
    }
    let mut plan = planned.plan;
    plan.shard = shard;
    plan.drawn_seed = needs_seed.then_some(seed);
    if let Some(baseline) = &request.baseline {
        let in_baseline = |error: InputError| error.in_file(baseline.path.display());
        if baseline.path.canonicalize().ok() == request.folder.canonicalize().ok() {
            let cause = "a baseline is only read, so it cannot be the --run-dir too";
            return Err(in_baseline(InputError::new(cause)).into());
        }
        plan.add_baseline(&baseline.plan).map_err(in_baseline)?;
    }
    if let Some(difference) = whole.and_then(|whole| plan.difference(&whole.plan)) {
        let cause = format!("this machine does not make the plan that was submitted: {difference}");
        return Err(InputError::new(cause).into());
    }
    filter.check(&plan)?;
    planned.notices.iter().for_each(notice);
    try_sandbox(contest, interrupt)?;

    let mut run = Folder::claim(&request.folder)?.begin(plan)?;
    contest.hide([request.folder.clone()]);
    if needs_seed {
        notice(format!("drew --seed {}, which {} remembers", run.plan.seed, run.path.display()));
    }
    notice_damage(&run);
    if whole.is_none() {
        run.collect_shards()?;
        run.keep_sources(contest)?;
        request.baseline.iter().try_for_each(|baseline| run.take_baseline(baseline))?;
    }
    Ok(run)
}

pub(in crate::cli) fn notice_damage(run: &Run) {
    let Some(first) = run.damaged_lines().first() else { return };
    notice(match run.damaged_lines().len() {
        1 => format!("line {first} of the journal is damaged, and does not count"),
        count => format!(
            "{count} lines of the journal, from line {first} on, are damaged, and do not count"
        ),
    });
}

/// Fails, or says what is missing, if the machine lacks the strictest sandbox that is asked for.
fn try_sandbox(contest: &Contest, interrupt: &Interrupt) -> Result<(), Error> {
    let entrants = || contest.tasks.iter().flat_map(|task| &task.entrants);
    let is_wanted =
        |wanted: &Sandbox| entrants().any(|entrant| entrant.settings.sandbox == *wanted);
    if let Some(sandbox) = [Sandbox::Require, Sandbox::Auto].into_iter().find(is_wanted) {
        let launcher = Launcher::start(&contest.builder.helper, sandbox, interrupt)?;
        output::notice_isolation(sandbox, launcher.isolation());
    }
    Ok(())
}
