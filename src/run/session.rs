//! One command's turn at a run folder: it writes the plan, and schedules what the journal lacks.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tracing::Span;

use super::event::{EventPlan, Intake, Queue};
use super::invalidate::{RecentResults, TaskLiveFiles};
use super::plan::BenchPlan;
use super::recorder::{Destination, transcript_path};
use super::schedule::{Finished, Job, SharedCase, shared_case};
use super::store::{Store, refuse_changed};
use super::{Filter, Folder, Keep, MatchResult, Notify, Pairing, Plan, Run, Schedule, Shard};
use crate::Error;
use crate::contest::Contest;
use crate::event::{Moment, Records};
use crate::game::{Case, InputError, Seed};
use crate::play::referee_error;
use crate::process::{Interrupt, Launcher, Sandbox, host_name};

/// How a run is played, whichever command it is of.
#[derive(Clone, Default)]
pub(crate) struct RunOptions {
    pub folder: Option<PathBuf>,
    pub seed: Option<Seed>,
    pub jobs: usize,
    pub keep: Keep,
    /// With `is_fresh`, the filter chooses what is played again. Without it, the filter chooses all
    /// that is played.
    pub filter: Filter,
    pub is_fresh: bool,
    /// Whether the results of command lines are reused too.
    pub resumes: bool,
    pub shard: Option<Shard>,
    /// What the history says of the versions that are new.
    pub note: Option<String>,
    /// For a task of a Slurm array, the run that it is a part of.
    pub part_of: Option<PathBuf>,
    /// For an event that is being served, where new submissions come from.
    pub intake: Option<Arc<Intake>>,
}

impl RunOptions {
    /// The folder that was named, or else `default`, with a name of its own for each shard.
    pub(super) fn folder_or(&self, default: PathBuf) -> PathBuf {
        match (&self.folder, self.shard) {
            (Some(named), _) => named.clone(),
            (None, Some(Shard { index, of })) => {
                format!("{}-shard-{index}-of-{of}", default.display()).into()
            }
            (None, None) => default,
        }
    }

    /// What the whole command is narrowed to.
    pub(crate) fn scope(&self) -> Filter {
        if self.is_fresh { Filter::default() } else { self.filter.clone() }
    }
}

/// What a session is opened on.
pub(super) struct Request {
    pub contest: Contest,
    pub folder: PathBuf,
    pub bench: Option<BenchPlan>,
    pub baseline: Option<Run>,
    /// For an event, its plan and the records that this was made from.
    pub event: Option<(EventPlan, Arc<Records>)>,
}

/// Says whether a run has enough results, so that the rest need not be played.
pub(crate) type StopRule = Box<dyn FnMut(&Run) -> bool + Send>;

pub(crate) struct Session {
    pub run: Run,
    pub contest: Arc<Contest>,
    pub(super) store: Store,
    keep: Keep,
    /// The matches that are not started yet, each with how many results it had before.
    pub(super) left: VecDeque<(Pairing, u32)>,
    /// In an event this chooses the matches, and `left` only says what was due at first.
    pub(super) queue: Option<Queue>,
    /// The task and the case of the last match that was started.
    last_case: Option<((usize, usize), SharedCase)>,
    stop_rule: Option<StopRule>,
    recent: RecentResults,
    is_slurm_task: bool,
    pub(super) live_files: Vec<TaskLiveFiles>,
    host: String,
    played: u64,
    reused: u64,
}

impl Session {
    /// Claims the folder and gives it its plan. Whatever can be refused is refused before that.
    pub(super) fn open(
        mut request: Request,
        options: &RunOptions,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<Self, Error> {
        let _run = run_span(&request.folder).entered();
        let whole = options.part_of.as_deref().map(Run::open).transpose()?;
        let mut plan = request.plan(options, whole.as_ref(), interrupt, notify)?;
        let Request { mut contest, folder, baseline, event, .. } = request;
        try_sandbox(&contest, interrupt, notify)?;
        let is_drawn = plan.drawn_seed.is_some();
        let mut claimed = Folder::claim(&folder)?;
        claimed.earlier.iter().for_each(|earlier| plan.log_changes(earlier));
        claimed.earlier.iter().for_each(|earlier| plan.continue_league(earlier));
        let history = claimed.earlier.as_mut().map(|earlier| std::mem::take(&mut earlier.history));
        plan.continue_history(history.unwrap_or_default(), options.note.as_deref());
        let mut run = claimed.begin(plan)?;
        if is_drawn {
            notify(format!(
                "drew --seed {}, which {} remembers",
                run.plan.seed,
                run.path.display()
            ));
        }
        run.damage().into_iter().for_each(notify);

        let store = whole.as_ref().unwrap_or(&run).store();
        store.take(&mut contest, &mut run.plan)?;
        if run.plan.bench.is_some() && options.shard.is_none() && baseline.is_none() {
            run.list_stored_matches(|entry| {
                let is_command_line = contest.tasks[0].entries[entry].source().is_command_line;
                !options.is_fresh && (options.resumes || !is_command_line)
            })?;
        }
        if whole.is_none() && !run.draw_lineups().is_empty() {
            run.save_plan()?;
        }
        let (plan, scope) = (run.plan.clone(), options.scope());
        let is_due = |pairing: &Pairing| {
            let is_copied = |&entry: &usize| plan.tasks[pairing.task].entries[entry].is_baseline;
            plan.is_in_shard(pairing)
                && scope.covers(&plan, pairing.task, &pairing.entries)
                && !pairing.entries.iter().any(is_copied)
        };
        if whole.is_none() {
            run.collect_shards()?;
            baseline.iter().try_for_each(|baseline| run.take_baseline(baseline))?;
            run.void(|pairing, result| {
                let is_chosen = options.filter.covers(&plan, pairing.task, &pairing.entries)
                    && options.filter.has_verdict(result.verdict);
                let is_command_line = |&entry: &usize| {
                    contest.tasks[pairing.task].entries[entry].source().is_command_line
                };
                is_due(pairing)
                    && (options.is_fresh && is_chosen
                        || !options.resumes && pairing.entries.iter().any(is_command_line))
            })?;
        }
        let mut session = Self::new(Arc::new(contest), run, (store, options.keep), is_due);
        session.is_slurm_task = whole.is_some();
        session.queue = event
            .filter(|_| whole.is_none())
            .map(|(_, known)| Queue::new(scope.clone(), known, options.intake.clone(), interrupt));
        // Files that are played in place are watched from now on. This check covers the time since they
        // were hashed.
        for task in &session.contest.tasks {
            let programs = task.programs().enumerate();
            let mut changed =
                programs.filter(|(_, one)| one.plays_in_place() && !one.is_unchanged());
            changed.try_for_each(|(at, _)| refuse_changed(task, at))?;
        }
        let wanted = session.left.len();
        session.left.retain(|(one, _)| whole.as_ref().is_none_or(|whole| !whole.is_final(one)));
        session.reused += (wanted - session.left.len()) as u64;
        Ok(session)
    }

    /// Schedules the matches that are due and have no result that stands.
    pub(super) fn new(
        contest: Arc<Contest>,
        run: Run,
        (store, keep): (Store, Keep),
        is_due: impl Fn(&Pairing) -> bool,
    ) -> Self {
        let due = Vec::from_iter(run.needed_pairings().filter(is_due));
        let live_files =
            contest.tasks.iter().map(|task| TaskLiveFiles::of(task, &contest.builder.languages));
        let mut session = Self {
            live_files: live_files.collect(),
            run,
            contest,
            store,
            keep,
            left: VecDeque::new(),
            queue: None,
            last_case: None,
            stop_rule: None,
            recent: RecentResults::default(),
            is_slurm_task: false,
            host: host_name(),
            played: 0,
            reused: 0,
        };
        session.schedule(due);
        session
    }

    fn schedule(&mut self, due: Vec<Pairing>) {
        for pairing in due {
            self.run.log_standing_of(&pairing);
            let key = self.run.plan.key_of(&pairing);
            match self.run.journal.is_final(key) {
                true => self.reused += 1,
                false => self.left.push_back((pairing, self.run.journal.attempts(key))),
            }
        }
    }

    /// Schedules a league's next round, given each table's case and entries.
    pub(crate) fn add_round(&mut self, tables: Vec<(usize, Vec<usize>)>) -> io::Result<()> {
        let _run = self.span().entered();
        tracing::debug!(tables = tables.len(), "the league has chosen a round");
        let due = self.run.list_round(tables)?;
        self.schedule(due);
        Ok(())
    }

    /// The matches that are not started yet, in the order of play.
    pub(crate) fn left(&self) -> impl ExactSizeIterator<Item = &Pairing> {
        self.left.iter().map(|(pairing, _)| pairing)
    }

    /// The matches in its scope that have a result which stands.
    pub(crate) fn settled(&self, scope: &Filter) -> impl Iterator<Item = io::Result<MatchResult>> {
        let run = &self.run;
        let settled = run.plan.pairings().filter(move |one| {
            scope.covers(&run.plan, one.task, &one.entries) && run.is_final(one)
        });
        settled.filter_map(|pairing| {
            // A version may have played under another name.
            let entry = run.plan.tasks[pairing.task].names(&pairing.entries);
            Some(run.played(run.result_of(&pairing)?).map(|played| MatchResult { entry, ..played }))
        })
    }

    pub(crate) fn has_command_lines(&self) -> bool {
        self.contest.entries().any(|entry| entry.source().is_command_line)
    }

    /// Starts no more matches once the rule holds.
    pub(crate) fn stop_when(&mut self, mut rule: StopRule) {
        if rule(&self.run) {
            self.left.clear();
        }
        self.stop_rule = Some(rule);
    }

    /// Takes in what the tasks of a Slurm array have played.
    pub(super) fn collect_shards(&mut self) -> Result<(), Error> {
        let (run, wanted) = (&mut self.run, self.left.len());
        run.collect_shards()?;
        self.left.retain(|(one, attempts)| run.journal.attempts(run.plan.key_of(one)) == *attempts);
        self.played += (wanted - self.left.len()) as u64;
        Ok(())
    }

    /// Notes in the plan what the session did, and syncs the results to the disk.
    pub(crate) fn close(mut self, interrupt: &Interrupt) -> io::Result<Run> {
        let _run = self.span().entered();
        self.run.log_holds();
        tracing::debug!(played = self.played, reused = self.reused, "the run is closed");
        self.run.close(self.played, self.reused)?;
        self.run.consult_graders(&self.contest, |_, _| true, interrupt)?;
        Ok(self.run)
    }
}

fn run_span(folder: &Path) -> Span {
    tracing::debug_span!("run", folder = %folder.display())
}

impl Schedule for Session {
    type Ticket = Pairing;
    type News = MatchResult;

    fn span(&self) -> Span {
        run_span(&self.run.path)
    }

    fn next(&mut self) -> Option<Job<Pairing>> {
        let (pairing, attempts) = match self.queue.take() {
            Some(mut queue) => {
                let next = queue.next(self);
                self.queue = Some(queue);
                next.map(|one| {
                    (one.clone(), self.run.journal.attempts(self.run.plan.key_of(&one)))
                })?
            }
            None => self.left.pop_front()?,
        };
        let Pairing { task, case, .. } = pairing;
        let last = self.last_case.take().filter(|(last, _)| *last == (task, case));
        let (_, shared) = self.last_case.insert(last.unwrap_or_else(|| {
            let (contest, seed) = (self.contest.clone(), self.run.plan.seed.clone());
            let store = self.store.clone();
            let load = move || {
                let mut case = contest.tasks[task].case(&seed, case)?;
                store
                    .keep_if_large(&mut case.loaded)
                    .map_err(|error| InputError::new(error.to_string()))?;
                Ok(case)
            };
            ((task, case), shared_case(load))
        }));
        let relative = transcript_path(&self.run.plan, &pairing, attempts);
        Some(Job {
            contest: self.contest.clone(),
            task,
            entries: pairing.entries.clone(),
            case: shared.clone(),
            transcript: Some(Destination {
                folder: self.run.path.clone(),
                relative,
                keep: self.keep,
            }),
            ticket: pairing,
        })
    }

    fn is_open(&self) -> bool {
        self.queue.as_ref().is_some_and(Queue::is_open)
    }

    fn record(&mut self, played: Finished<Pairing>) -> io::Result<MatchResult> {
        let Finished { job, mut record, mut transcript } = played;
        if let Some(file) = self.live_files[job.task].changed(&job.entries) {
            let cause = "this changed while it was being played; run the command again";
            (record, transcript) = (referee_error(&format!("{}: {cause}", file.display())), None);
        }
        let (plan, verdict) = (&self.run.plan.tasks[job.task], record.outcome().verdict);
        let case = (**job.case).as_ref();
        let mut properties = case.map(|case| case.loaded.properties.clone()).unwrap_or_default();
        // With one seed for every match, a repeated case is bound to go the same way.
        if job
            .entries
            .iter()
            .all(|&entry| self.contest.tasks[job.task].entry(entry).settings.player_seed.is_some())
        {
            properties.remove(Case::REPEAT);
        }
        let is_listed = plan.files.get(job.ticket.case).is_some_and(|file| file.seed.is_some());
        let seeded = case.ok().map(|case| &case.loaded).filter(|case| case.is_seeded || is_listed);
        let result = MatchResult {
            seed: seeded.and_then(|case| case.shown_seed(&self.contest.tasks[job.task].judge.kind)),
            key: self.run.plan.key_of(&job.ticket),
            task: plan.name.clone(),
            entry: plan.names(&job.entries),
            seat_keys: match plan.tournament {
                Some(_) => job.entries.iter().map(|&entry| plan.entries[entry].key).collect(),
                None => Vec::new(),
            },
            case: plan.case_name(job.ticket.case),
            host: self.host.clone(),
            ended: self.run.plan.event.as_ref().map(|_| Moment::now()),
            properties,
            transcript,
            result: record,
        };
        self.recent.note(result.key, verdict, Instant::now());
        self.run.journal.append(&result)?;
        self.played += 1;
        if let Some(queue) = &mut self.queue {
            queue.finish((&self.run, &self.contest), &job.ticket);
        }
        if self.stop_rule.as_mut().is_some_and(|rule| rule(&self.run)) {
            self.left.clear();
        }
        Ok(result)
    }

    fn end(&mut self, interrupt: &Interrupt) -> io::Result<()> {
        // Slurm signals the deepest process first, so a launcher can be gone before the referee gets
        // its own signal.
        let is_broadcast = self.is_slurm_task || interrupt.is_broadcast();
        if is_broadcast {
            self.recent.wait_for(interrupt);
        }
        let in_doubt = interrupt.raised_at().map(|at| self.recent.in_doubt(at, is_broadcast));
        self.run.journal.void(in_doubt.unwrap_or_default())?;
        self.queue.as_mut().and_then(|queue| queue.failure.take()).map_or(Ok(()), Err)
    }
}

impl Request {
    /// Makes the plan. A task of a Slurm array is given the `whole` run that it is a part of.
    fn plan(
        &mut self,
        options: &RunOptions,
        whole: Option<&Run>,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<Plan, Error> {
        // Shards whose cases need no seed must still agree on one, so they use the empty seed. It is
        // never remembered in place of a drawn seed.
        let no_seed = Seed::new("");
        if options.seed.as_ref() == Some(&no_seed) {
            return Err(InputError::new("--seed is empty; is a variable not set?").into());
        }
        let remembered = || match whole {
            Some(whole) => Some(whole.plan.seed.clone()),
            None => {
                let earlier = Run::read_plan(&self.folder).ok();
                match &self.event {
                    Some((event, _)) => Some(event.seed_after(earlier)),
                    None => earlier.and_then(|earlier| {
                        earlier.drawn_seed.or(Some(earlier.seed).filter(|seed| *seed != no_seed))
                    }),
                }
            }
        };
        let known = options.seed.clone().or(self.contest.seed.clone()).or_else(remembered);
        let seed = known.clone().or(options.shard.map(|_| no_seed)).unwrap_or_else(Seed::draw);
        let draws_seeds = self.contest.tasks.iter().any(|task| task.cases.draws_seeds());
        self.contest.make_cases(&seed, options.jobs, interrupt)?;
        let planned = self.contest.plan(&seed, self.bench.clone())?;
        let needs_seed = known.is_none() && (draws_seeds || planned.is_seeded);
        if needs_seed && options.shard.is_some() {
            return Err(InputError::new(
                "all shards must make the same cases, so --shard needs a --seed",
            )
            .into());
        }
        let mut plan =
            Plan { shard: options.shard, drawn_seed: needs_seed.then_some(seed), ..planned.plan };
        plan.event = self.event.as_ref().map(|(event, _)| event.clone());
        for (task, theirs) in
            plan.tasks.iter_mut().zip(whole.iter().flat_map(|whole| &whole.plan.tasks))
        {
            task.lineups.clone_from(&theirs.lineups);
        }
        if let Some(baseline) = &self.baseline {
            let in_baseline = |error: InputError| error.in_file(baseline.path.display());
            if baseline.path.canonicalize().ok() == self.folder.canonicalize().ok() {
                let cause = "a baseline is only read, so it cannot be the --run-dir too";
                return Err(in_baseline(InputError::new(cause)).into());
            }
            baseline.lend_cases(&mut self.contest.tasks[0], &mut plan).map_err(in_baseline)?;
            plan.add_baseline(&baseline.plan).map_err(in_baseline)?;
        }
        if let Some(difference) = whole.and_then(|whole| plan.difference(&whole.plan)) {
            let cause =
                format!("this machine does not make the plan that was submitted: {difference}");
            return Err(InputError::new(cause).into());
        }
        options.filter.check(&plan)?;
        planned.notices.into_iter().for_each(notify);
        Ok(plan)
    }
}

/// Fails, or says what is missing, if the machine lacks the strictest sandbox that is asked for.
pub(crate) fn try_sandbox(
    contest: &Contest,
    interrupt: &Interrupt,
    notify: Notify<'_>,
) -> io::Result<()> {
    let is_wanted = |mode: &Sandbox| contest.entries().any(|entry| entry.settings.sandbox == *mode);
    if contest.event.is_some() {
        return require_sandbox(contest, interrupt);
    }
    if let Some(sandbox) = [Sandbox::Require, Sandbox::Auto].into_iter().find(is_wanted) {
        let launcher = Launcher::start(&contest.builder.helper, sandbox, interrupt)?;
        if let Some(shortfall) = launcher.isolation().shortfall() {
            notify(format!("{shortfall}. {} says what to do", crate::text::doctor_command()));
        }
    }
    Ok(())
}

/// Fails unless programs are kept from an event's database and from its server.
pub(crate) fn require_sandbox(contest: &Contest, interrupt: &Interrupt) -> io::Result<()> {
    let isolation = Launcher::start(&contest.builder.helper, Sandbox::Auto, interrupt)?.isolation();
    if isolation.landlock && isolation.seccomp {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "an event needs both Landlock and seccomp, and {}. {} says what to do",
        isolation.shortfall().unwrap_or_default(),
        crate::text::doctor_command()
    )))
}
