//! What `grade` and `bench` share: a run folder, its shards, its progress and its report.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::flags::{self, Arguments};
use super::output::{self, fact, notice, say};
use super::progress::Progress;
use super::{Context, Outcome, Status, status};
use crate::Error;
use crate::game::{InputError, Seed, Verdict};
use crate::process::{Interrupt, Launcher, Sandbox};
use crate::report::{Format, View, summary};
use crate::run::plan::BenchPlan;
use crate::run::slurm::{Array, LOGS, News};
use crate::run::{Contest, Filter, Folder, Job, Keep, Place, Run, Shard, Step, execute};
use crate::score::{Finding, Race};
use crate::text::plural;

const PAGE: &str = "report.html";
/// How often a Slurm array is submitted before lost work is left to the next command.
const SLURM_ROUNDS: usize = 3;

pub(super) fn with_run_flags(command: Command) -> Command {
    let keep = flags::option("transcripts", "WHICH", "Which transcripts to keep")
        .value_parser(["all", "failed", "none"]);
    let shard = flags::option("shard", "I/N", "Play only part I of N, for merge to join")
        .value_parser(value_parser!(Shard));
    let slurm_args = flags::option("slurm-args", "WORDS", "Further options for sbatch")
        .allow_hyphen_values(true);
    let command = command
        .args([flags::seed(), flags::jobs(), flags::json()])
        .next_help_heading("The run")
        .args([
            flags::path("run-dir", "DIR", "The run's folder [default: in runs/]"),
            keep.default_value("all"),
            flags::switch("fresh", "Play again what has a result"),
            flags::switch("resume", "Reuse the results of command lines too"),
            shard,
            flags::count(
                "slurm",
                1 << 20,
                "Play as a Slurm job array of N tasks, on a shared folder",
            ),
            slurm_args.action(ArgAction::Append).requires("slurm"),
            // What each task of the array is given.
            flags::path("part-of", "DIR", "").hide(true).requires("shard"),
        ]);
    with_filter_flags(command).next_help_heading(None)
}

pub(super) fn with_filter_flags(command: Command) -> Command {
    let repeated = |flag: Arg| flag.action(ArgAction::Append);
    command.args([
        repeated(flags::option("task", "NAME", "Only this task; repeatable")),
        repeated(flags::option("entry", "NAME", "Only this entry; repeatable")),
        repeated(flags::option("verdict", "VERDICT", "Only matches with this verdict; repeatable"))
            .value_delimiter(',')
            .value_parser(Verdict::names())
            .hide_possible_values(true),
    ])
}

pub(super) fn filter(arguments: &ArgMatches) -> Result<Filter, InputError> {
    let verdicts =
        arguments.texts("verdict").iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
    Ok(Filter { tasks: arguments.texts("task"), entries: arguments.texts("entry"), verdicts })
}

/// The folder that was named, or else `default`, with a name of its own for each shard.
pub(super) fn run_folder(arguments: &ArgMatches, default: PathBuf) -> PathBuf {
    match (arguments.path("run-dir"), arguments.get_one::<Shard>("shard")) {
        (Some(named), _) => named.to_owned(),
        (None, Some(Shard { index, of })) => {
            format!("{}-shard-{index}-of-{of}", default.display()).into()
        }
        (None, None) => default,
    }
}

/// The folders that hold this run's transcripts, which no program may read.
pub(super) fn secrets(arguments: &ArgMatches, folder: &Path) -> Vec<PathBuf> {
    arguments.paths("part-of").into_iter().chain([folder.to_owned()]).collect()
}

/// A contest, and what `bench` adds to it.
pub(super) struct Request {
    pub contest: Contest,
    pub folder: PathBuf,
    pub bench: Option<BenchPlan>,
    pub baseline: Option<Run>,
}

pub(super) fn run(arguments: &ArgMatches, context: &Context, mut request: Request) -> Outcome {
    let shard = arguments.get_one::<Shard>("shard").copied();
    let whole = arguments.path("part-of").map(Run::open).transpose()?;
    let slurm = arguments.count("slurm").filter(|_| whole.is_none());
    let (is_fresh, mut filter) = (arguments.get_flag("fresh"), filter(arguments)?);
    if slurm.is_some() && shard.is_some() {
        return Err(
            InputError::new("--slurm makes its own shards, so it cannot go with --shard").into()
        );
    } else if !filter.verdicts.is_empty() && !is_fresh {
        return Err(InputError::new(
            "--verdict chooses what --fresh plays again; add --fresh, or use report",
        )
        .into());
    }
    let interrupt = status::interruptible(if slurm.is_some() {
        Duration::from_secs(30)
    } else {
        status::PATIENCE
    })?;
    let mut run = open(arguments, &mut request, whole.as_ref(), &filter, &interrupt)?;
    let contest = &request.contest;
    let chosen = if is_fresh { std::mem::take(&mut filter) } else { Filter::default() };
    let plan = run.plan.clone();
    let is_due = |place: Place| {
        let is_in_shard = shard.is_none_or(|shard| plan.shard_of(place, shard.of) == shard);
        is_in_shard
            && filter.covers(&plan, place)
            && !plan.tasks[place.task].entries[place.entry].is_baseline
    };
    if whole.is_none() {
        let is_stale = |place: Place| {
            contest.tasks[place.task].entrants[place.entry].contestant.entry.is_command_line
                && !arguments.get_flag("resume")
        };
        run.void(|run, place| {
            is_due(place) && (is_fresh && chosen.admits(run, place) || is_stale(place))
        })?;
    }
    let jobs = run
        .jobs(|place| is_due(place) && whole.as_ref().is_none_or(|whole| !whole.is_settled(place)));
    let reused = (plan.places().filter(|&place| is_due(place)).count() - jobs.len()) as u64;
    let played = match slurm {
        Some(tasks) => on_slurm(arguments, &mut run, jobs, tasks as u32, &interrupt),
        None => here(arguments, contest, &mut run, &jobs, &interrupt),
    };
    let played = played.inspect_err(|_| {
        if interrupt.is_raised() {
            let flag = if contest.has_command_lines() { " with --resume" } else { "" };
            notice(format!(
                "interrupted; the results so far are in {}, and the same command{flag} goes on",
                run.path.display()
            ));
        }
    })?;
    run.close(played, reused)?;
    if whole.is_some() {
        return Ok(Status::Done);
    }
    conclude(&run, filter, arguments.get_flag("json"), context)
}

/// Claims the folder and gives it its plan. Whatever can be refused is refused before that.
fn open(
    arguments: &ArgMatches,
    request: &mut Request,
    whole: Option<&Run>,
    filter: &Filter,
    interrupt: &Interrupt,
) -> Result<Run, Error> {
    let shard = arguments.get_one::<Shard>("shard").copied();
    let contest = &mut request.contest;
    let remembered = || {
        Run::read_plan(whole.map_or(&request.folder, |whole| &whole.path))
            .ok()
            .map(|plan| plan.seed)
    };
    let given = arguments.seed().or(contest.seed.clone());
    let known = given.clone().or_else(remembered);
    let mut planned =
        contest.plan(&known.clone().unwrap_or_else(Seed::draw), request.bench.clone())?;
    if known.is_none() && shard.is_some() {
        if planned.is_seeded {
            return Err(InputError::new(
                "all shards must make the same cases, so --shard needs a --seed",
            )
            .into());
        }
        planned = contest.plan(&Seed::new(""), request.bench.clone())?;
    }
    let mut plan = planned.plan;
    plan.shard = shard;
    if let Some(baseline) = &request.baseline {
        plan.add_baseline(&baseline.plan)
            .map_err(|error| error.in_file(baseline.path.display()))?;
    }
    if let Some(difference) = whole.and_then(|whole| plan.difference(&whole.plan)) {
        return Err(InputError::new(format!(
            "this machine does not make the plan that was submitted: {difference}"
        ))
        .into());
    }
    filter.check(&plan)?;
    planned.notices.iter().for_each(notice);
    let sandboxes = contest
        .tasks
        .iter()
        .flat_map(|task| &task.entrants)
        .map(|entrant| entrant.settings.sandbox);
    let strictest = [Sandbox::Require, Sandbox::Auto]
        .into_iter()
        .find(|wanted| sandboxes.clone().any(|sandbox| sandbox == *wanted));
    if let Some(sandbox) = strictest {
        output::notice_isolation(
            sandbox,
            Launcher::start(&contest.workshop.helper, sandbox, interrupt)?.isolation(),
        );
    }

    let mut run = Folder::claim(&request.folder)?.begin(plan)?;
    contest.hide([request.folder.clone()]);
    if known.is_none() && planned.is_seeded {
        notice(format!("drew --seed {}, which {} remembers", run.plan.seed, run.path.display()));
    }
    for line in run.damaged_lines() {
        notice(format!("line {line} of the journal is damaged, so its match is played again"));
    }
    if whole.is_none() {
        run.collect_shards()?;
        run.keep_sources(contest)?;
        request.baseline.iter().try_for_each(|baseline| run.take_baseline(baseline))?;
    }
    Ok(run)
}

/// Plays on this machine, and says how many matches that was.
fn here(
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
    let mut race = run
        .plan
        .bench
        .as_ref()
        .filter(|bench| bench.until_decided)
        .map(|bench| Race::new(run, bench));
    let mut is_decided =
        |run: &Run| race.as_mut().is_some_and(|race| race.decided_after(run).is_some());
    if is_decided(run) {
        return Ok(0);
    }
    let (mut progress, mut played) = (Progress::new(jobs.len() as u64), 0);
    execute(contest, run, jobs, (arguments.jobs(), keep), interrupt, |run, step| {
        match step {
            Step::Tick => progress.draw(),
            Step::Recorded(verdict) => {
                played += 1;
                progress.add(1, u64::from(verdict != Verdict::Accepted));
            }
        }
        if is_decided(run) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    progress.finish();
    Ok(played)
}

/// Plays on a cluster, submitting again what lost tasks have left undone.
fn on_slurm(
    arguments: &ArgMatches,
    run: &mut Run,
    mut jobs: Vec<Job>,
    of: u32,
    interrupt: &Interrupt,
) -> Result<u64, Error> {
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let command: Vec<String> =
        [std::env::current_exe()?.to_string_lossy().into()].into_iter().chain(typed).collect();
    let options = shell_words::split(&arguments.texts("slurm-args").join(" "));
    let options =
        options.map_err(|error| InputError::new(format!("--slurm-args has a {error}")))?;
    let (mut progress, mut played) = (Progress::new(jobs.len() as u64), 0);
    for _ in 0..SLURM_ROUNDS {
        let shards: BTreeSet<u32> =
            jobs.iter().map(|job| run.plan.shard_of(job.place, of).index).collect();
        if shards.is_empty() {
            break;
        }
        let ended = Array { command: &command, options: &options, shards: &shards, of }.run(
            &run.path,
            interrupt,
            |news| match news {
                News::Submitted { job } => progress.aside(|| {
                    notice(format!(
                        "submitted Slurm job {job}, an array of {}",
                        plural(shards.len(), "task")
                    ))
                }),
                News::Played { done, failed } => {
                    progress.add(done, failed);
                    progress.draw();
                }
            },
        );
        ended?;
        played += run.collect_shards()?;
        jobs.retain(|job| run.result(job.place).is_none());
    }
    progress.finish();
    if jobs.is_empty() {
        return Ok(played);
    }
    let (undone, logs) = (plural(jobs.len(), "match"), run.path.join(LOGS));
    Err(io::Error::other(format!(
        "Slurm's tasks left {undone} unplayed; see {}, then run the same command again",
        logs.display()
    ))
    .into())
}

/// Writes the run's page, prints its results, and gives the status that they call for.
pub(super) fn conclude(run: &Run, filter: Filter, is_json: bool, context: &Context) -> Outcome {
    let mut view = View::new(run, Filter::default(), false)?;
    let page = run.path.join(PAGE);
    let write_page = || {
        let mut file = BufWriter::new(std::fs::File::create(&page)?);
        Format::Html.write(&mut file, &view, &context.games).and_then(|()| file.flush())
    };
    // The results are safe in the journal, so they are still worth printing.
    let has_page = write_page()
        .inspect_err(|error| notice(format!("cannot write {}: {error}", page.display())))
        .is_ok();
    view.filter = filter;
    if is_json {
        let mut summary = summary(&view)?;
        summary["page"] = has_page.then(|| page.to_string_lossy()).into();
        output::say_json(&summary)?;
    } else {
        match run.plan.shard {
            Some(shard) => say(format!(
                "shard {shard} is done; `{} merge` joins it to the others",
                context.name
            ))?,
            None => Format::Table
                .write(&mut anstream::stdout(), &view, &context.games)
                .and_then(|()| say(""))?,
        }
        fact("matches", format!("{} played, {} reused", run.plan.played, run.plan.reused))?;
        fact("seed", &run.plan.seed)?;
        fact("run", run.path.display())?;
        has_page.then(|| fact("page", page.display())).transpose()?;
    }
    let rows = || view.tasks().flat_map(|(task, _)| view.standings(task));
    let entries = &run.plan.tasks[0].entries;
    let mut pairs = view
        .benchmark
        .iter()
        .flat_map(|benchmark| &benchmark.comparisons)
        .filter(|_| run.plan.shard.is_none());
    let has_regressed =
        pairs.any(|pair| entries[pair.a].is_baseline && pair.finding == Finding::ABetter);
    Ok(match () {
        () if rows().any(|row| row.count(Verdict::RefereeError) > 0) => Status::RefereeFailed,
        () if has_regressed || rows().any(|row| row.surprise.is_some()) => Status::Wanting,
        () => Status::Done,
    })
}
