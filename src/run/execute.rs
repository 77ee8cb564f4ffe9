//! Plays the matches that a run lacks, on all cores.

use std::io;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::dispatch::{Event, dispatch};
use super::invalidate::{LiveSources, RecentDeaths};
use super::store::{Store, transcript_path};
use super::{Keep, MatchResult, Place, Plan, Run};
use crate::contest::Contest;
use crate::game::{Case, InputError, Verdict};
use crate::play::{Error, LoadedCase, MatchSetup, Worker, play, referee_error};
use crate::process::{Interrupt, Sandbox, host_name};

/// A match to play.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Job {
    pub place: Place,
    earlier_attempts: u32,
}

impl Run {
    /// The matches that are wanted and have no result that stands, in the order of play.
    pub(crate) fn jobs(&self, is_wanted: impl Fn(Place) -> bool) -> Vec<Job> {
        let places =
            self.plan.places().filter(|&place| is_wanted(place) && !self.is_settled(place));
        places
            .map(|place| Job {
                place,
                earlier_attempts: self.journal.attempts(self.plan.key(place)),
            })
            .collect()
    }

    /// Whether a job has been played since it was listed.
    pub(crate) fn has_played(&self, job: &Job) -> bool {
        self.journal.attempts(self.plan.key(job.place)) > job.earlier_attempts
    }
}

/// What a run's observer hears.
pub(crate) enum Step {
    /// A match is in the journal.
    Recorded(Verdict),
    Tick,
}

/// A case that the first worker to need it makes for all of its entries.
type SharedCase = Arc<OnceLock<Result<LoadedCase, InputError>>>;

/// Plays `jobs` on `workers` threads. Once `observe` breaks, no more are started.
pub(crate) fn execute(
    contest: &Contest,
    run: &mut Run,
    jobs: &[Job],
    (workers, keep): (usize, Keep),
    interrupt: &Interrupt,
    observe: impl FnMut(&Run, Step) -> ControlFlow<()>,
) -> Result<(), Error> {
    let sources = LiveSources::of(contest, jobs);
    let ended = play_all(contest, run, jobs, (workers, keep), interrupt, observe);
    let changed = sources.changed();
    let Some(file) = changed.values().next() else { return Ok(ended?) };
    let mixed = jobs.iter().filter(|job| changed.contains_key(&(job.place.task, job.place.entry)));
    run.journal.void(mixed.map(|job| run.plan.key(job.place)).collect())?;
    ended?;
    let cause = "this changed while it was being played, so its new results are set aside; run the command again";
    Err(InputError::new(cause).in_file(file.display()).into())
}

fn play_all(
    contest: &Contest,
    run: &mut Run,
    jobs: &[Job],
    (workers, keep): (usize, Keep),
    interrupt: &Interrupt,
    mut observe: impl FnMut(&Run, Step) -> ControlFlow<()>,
) -> io::Result<()> {
    let (plan, folder, host) = (run.plan.clone(), run.path.clone(), host_name());
    let is_enough = AtomicBool::new(false);
    let by_case =
        jobs.chunk_by(|a, b| (a.place.task, a.place.case) == (b.place.task, b.place.case));
    let queue = Mutex::new(by_case.flat_map(|jobs| {
        let problem = SharedCase::default();
        jobs.iter().map(move |job| (job, problem.clone()))
    }));
    let next = || {
        queue
            .lock()
            .ok()?
            .next()
            .filter(|_| !is_enough.load(Ordering::Relaxed) && !interrupt.is_raised())
    };
    let work = |report: &dyn Fn(MatchResult)| {
        let mut worker = Worker::new(contest.builder.clone(), Sandbox::Auto, interrupt.clone());
        let mut store = Store::new(keep);
        while let Some((job, problem)) = next() {
            let Place { task, entry, case } = job.place;
            let problem = problem.get_or_init(|| contest.tasks[task].problem(&plan.seed, case));
            let path = transcript_path(&plan, job.place, job.earlier_attempts);
            let played = store.record(&folder, path, |sink| {
                play_one(contest, &plan, job.place, problem, &mut worker, sink)
            });
            if interrupt.is_raised() && played.is_err() {
                return;
            }
            let (result, transcript) = played.unwrap_or_else(|error| (referee_error(&error), None));
            let mut properties =
                problem.as_ref().map(|problem| problem.properties.clone()).unwrap_or_default();
            // With one seed for every match, a repeated case is bound to go the same way.
            if contest.tasks[task].entrants[entry].settings.player_seed.is_some() {
                properties.remove(Case::REPEAT);
            }
            let task = &plan.tasks[task];
            report(MatchResult {
                key: plan.key(job.place),
                task: task.name.clone(),
                entry: task.entries[entry].name.clone(),
                case: task.case_name(case),
                host: host.clone(),
                properties,
                transcript,
                result,
            });
        }
    };
    let mut deaths = RecentDeaths::default();
    let ended = dispatch(workers.min(jobs.len()), interrupt, work, |event| {
        let step = match event {
            Event::Report(played) => {
                run.journal.append(&played)?;
                deaths.note(played.key, played.result.outcome.verdict, Instant::now());
                Step::Recorded(played.result.outcome.verdict)
            }
            Event::Tick => Step::Tick,
        };
        if observe(run, step).is_break() {
            is_enough.store(true, Ordering::Relaxed);
        }
        Ok(())
    });
    if ended.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
        run.journal.void(deaths.keys(Instant::now()))?;
    }
    ended
}

fn play_one(
    contest: &Contest,
    plan: &Plan,
    place: Place,
    problem: &Result<LoadedCase, InputError>,
    worker: &mut Worker,
    sink: &mut dyn io::Write,
) -> io::Result<crate::transcript::Record> {
    let task = &contest.tasks[place.task];
    let entrant = &task.entrants[place.entry];
    worker.set_sandbox(entrant.settings.sandbox);
    let setup = MatchSetup {
        game: &task.game,
        problem: problem.as_ref().map_err(|error| io::Error::other(error.clone()))?,
        rules: &task.rules_of(place.case, &entrant.rules).map_err(io::Error::other)?,
        limits: &entrant.settings.limits,
        player_seed: entrant
            .settings
            .player_seed_for(&plan.tasks[place.task].case_name(place.case)),
        player: &entrant.contestant,
        judges: &task.judges,
    };
    play(worker, &setup, sink)
}
