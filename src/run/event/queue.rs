//! The schedule of an event's session. Entrants take turns, a submission stops at a failure that decides
//! it, and under a server new submissions join while others are being judged.

use std::collections::HashSet;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::EventPlan;
use super::turns::{Readiness, Turns};
use crate::Error;
use crate::contest::{Contest, EntryDescription};
use crate::event::{Database, Records, Submission};
use crate::game::Verdict;
use crate::process::Interrupt;
use crate::run::folder::submitted_folder;
use crate::run::key::Key;
use crate::run::store::place_of;
use crate::run::{Filter, Pairing, Place, Run, Session};
use crate::transcript::Fault;

/// The pause between looks at the database is at least this many times as long as the last look took.
const PAUSE_PER_WORK: u32 = 4;
/// A match that the machine failed, as on a full disk, is tried again after this long.
const RETRY: Duration = Duration::from_secs(20);

/// What a server shares with the queue.
pub(crate) struct Intake {
    pub database: Database,
    /// The submissions that are to be judged again.
    orders: Mutex<Vec<u32>>,
    in_play: Mutex<Vec<InPlay>>,
}

/// A submission that has a match in play.
struct InPlay {
    contest: Arc<Contest>,
    task: usize,
    entry: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Building,
    Playing,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Intake {
    pub(crate) fn new(database: Database) -> Self {
        Self { database, orders: Mutex::default(), in_play: Mutex::default() }
    }

    pub(crate) fn rejudge(&self, submissions: impl IntoIterator<Item = u32>) {
        lock(&self.orders).extend(submissions);
    }

    /// What is being done with each submission that has a match in play.
    pub(crate) fn stages(&self) -> Vec<(u32, Stage)> {
        let stage = |one: &InPlay| {
            let entry = one.contest.tasks[one.task].entry(one.entry);
            Some((
                entry.submission?,
                entry.program.built().map_or(Stage::Building, |_| Stage::Playing),
            ))
        };
        lock(&self.in_play).iter().filter_map(stage).collect()
    }
}

pub(in crate::run) struct Queue {
    turns: Turns,
    scope: Filter,
    interrupt: Interrupt,
    /// The matches that this session has played without a result that is final.
    spent: HashSet<Key>,
    has_begun: bool,
    /// A trial has ended since the lineups were drawn.
    may_lineups_differ: bool,
    /// The entries that have all their results, and await a package's grader.
    ungraded: Vec<(usize, usize)>,
    intake: Option<Arc<Intake>>,
    /// The records that the plan has taken in.
    known: Arc<Records>,
    next_look: Instant,
    retry_at: Option<Instant>,
    pub failure: Option<io::Error>,
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.intake.iter().for_each(|intake| lock(&intake.in_play).clear());
    }
}

impl Queue {
    pub(in crate::run) fn new(
        scope: Filter,
        known: Arc<Records>,
        intake: Option<Arc<Intake>>,
        interrupt: &Interrupt,
    ) -> Self {
        Self {
            turns: Turns::default(),
            scope,
            interrupt: interrupt.clone(),
            spent: HashSet::new(),
            has_begun: false,
            may_lineups_differ: false,
            ungraded: Vec::new(),
            intake,
            known,
            next_look: Instant::now(),
            retry_at: None,
            failure: None,
        }
    }

    /// Whether a match may yet become due.
    pub(in crate::run) fn is_open(&self) -> bool {
        self.failure.is_none()
            && (self.intake.is_some() || !self.turns.is_idle() || self.may_lineups_differ)
    }

    pub(in crate::run) fn next(&mut self, session: &mut Session) -> Option<Pairing> {
        if self.failure.is_none() {
            self.failure = self.catch_up(session).err().map(|error| match error {
                Error::Referee(error) => error,
                other => io::Error::other(other.to_string()),
            });
        }
        let (run, contest) = (&session.run, &session.contest);
        let readiness = |&Pairing { task, case, ref entries, .. }: &Pairing, is_playing: bool| {
            let is_built = contest.tasks[task].entry(entries[0]).program.built().is_some();
            // A second worker would only wait for the first one's build, or play a case in vain.
            if is_playing && (!is_built || run.plan.tasks[task].stops_at_failure) {
                Readiness::Later
            } else if case < run.cases_due(task, entries[0]) {
                Readiness::Ready
            } else {
                Readiness::Needless
            }
        };
        let taken =
            self.failure.is_none().then(|| self.turns.take(Instant::now(), readiness))??;
        self.show_play(contest);
        Some(taken)
    }

    /// Takes note of a match whose result is in the journal.
    pub(in crate::run) fn finish(
        &mut self,
        (run, contest): (&Run, &Arc<Contest>),
        pairing: &Pairing,
    ) {
        let Pairing { task, entries, .. } = pairing;
        self.turns.finish(pairing, Instant::now());
        self.show_play(contest);
        if !run.is_final(pairing) {
            self.spent.insert(run.plan.key_of(pairing));
        }
        if is_machines_fault(run, pairing) {
            self.retry_at.get_or_insert(Instant::now() + RETRY);
        }
        self.may_lineups_differ |= entries.len() > 1 && entries[0] == entries[1];
        let has_grader =
            contest.tasks[*task].grading.as_ref().is_some_and(|one| one.grader.is_some());
        let is_played = |case| run.result(Place { task: *task, entry: entries[0], case }).is_some();
        if self.intake.is_some() && has_grader && (0..run.plan.tasks[*task].cases()).all(is_played)
        {
            self.ungraded.push((*task, entries[0]));
        }
    }

    fn show_play(&self, contest: &Arc<Contest>) {
        let Some(intake) = &self.intake else { return };
        let own = self
            .turns
            .playing()
            .filter(|one| one.entries.iter().all(|entry| *entry == one.entries[0]));
        let shown = own.map(|one| InPlay {
            contest: contest.clone(),
            task: one.task,
            entry: one.entries[0],
        });
        *lock(&intake.in_play) = shown.collect();
    }

    /// Brings the lines up to date with the results, the database and the host's orders.
    fn catch_up(&mut self, session: &mut Session) -> Result<(), Error> {
        let began = Instant::now();
        let (is_first, mut has_plan_changed) =
            (!std::mem::replace(&mut self.has_begun, true), false);
        let mut is_all_stale = is_first;
        if let Some(intake) = self.intake.clone().filter(|_| began >= self.next_look) {
            if !Run::is_at(&session.run.path) {
                return Err(
                    io::Error::other("the run's folder has gone, so all is judged anew").into()
                );
            }
            let records = intake.database.records()?;
            let earlier = std::mem::replace(&mut self.known, records.clone());
            if !Arc::ptr_eq(&earlier, &records) && differs_for_judging(&earlier, &records) {
                is_all_stale |= self.take_in(session, &intake.database, &earlier)?;
                (has_plan_changed, self.may_lineups_differ) = (true, true);
            }
            let ordered = HashSet::<u32>::from_iter(std::mem::take(&mut *lock(&intake.orders)));
            let is_retry_due = self.retry_at.take_if(|at| *at <= began).is_some();
            if is_retry_due || !ordered.is_empty() {
                self.reopen(&mut session.run, &ordered)?;
                is_all_stale = true;
            }
        }
        if is_all_stale {
            self.line_up_all(&session.run);
        }
        // Without a server nobody is watching, so no bot meets a rival that is about to be replaced.
        let may_draw = self.intake.is_some() || !self.turns.has_own_waiting();
        self.may_lineups_differ |= is_all_stale;
        if may_draw && std::mem::take(&mut self.may_lineups_differ) {
            let changed = session.run.draw_lineups();
            has_plan_changed |= !changed.is_empty();
            let all = is_all_stale || self.intake.is_none();
            let tasks =
                (0..session.run.plan.tasks.len()).filter(|task| all || changed.contains(task));
            tasks.for_each(|task| self.line_up_meetings(&session.run, task));
        }
        if self.intake.is_some() && (is_first || !self.ungraded.is_empty()) {
            let (due, interrupt) = (std::mem::take(&mut self.ungraded), &self.interrupt);
            let is_due = |task, entry| is_first || due.contains(&(task, entry));
            // The grader's worker pins its thread to a core, so it must not be this worker's thread.
            let consult = || session.run.consult_graders(&session.contest, is_due, interrupt);
            std::thread::scope(|scope| scope.spawn(consult).join())
                .or(Err(io::Error::other("the grader broke off")))??;
            has_plan_changed = true;
        }
        if has_plan_changed {
            session.run.save_plan()?;
            self.next_look =
                Instant::now() + began.elapsed().min(Duration::from_millis(100)) * PAUSE_PER_WORK;
        }
        Ok(())
    }

    /// Adds the new submissions to the plan and to the lines. Says whether an earlier one has changed.
    fn take_in(
        &mut self,
        session: &mut Session,
        database: &Database,
        earlier: &Records,
    ) -> Result<bool, Error> {
        let records = self.known.clone();
        if let Some(event) = &mut session.run.plan.event {
            *event = EventPlan::new(event.rules.clone(), database, &records);
        }
        for submission in
            records.submissions.iter().filter(|one| earlier.submission(one.id).is_none())
        {
            if let Some((task, entry)) = session.admit(submission, (database, &records))? {
                self.line_up(&session.run, task, entry);
            }
        }
        let mut pairs = earlier.submissions.iter().zip(&records.submissions);
        Ok(pairs.any(|(old, new)| old.is_left_out != new.is_left_out))
    }

    /// Sets aside the results of some submissions, and lets the matches that the machine failed be tried again.
    fn reopen(&mut self, run: &mut Run, submissions: &HashSet<u32>) -> io::Result<()> {
        let mut void = Vec::new();
        for pairing in run.plan.pairings().filter(|one| run.result_of(one).is_some()) {
            let (entries, key) = (&run.plan.tasks[pairing.task].entries, run.plan.key_of(&pairing));
            let mut ids = pairing.entries.iter().filter_map(|&entry| entries[entry].submission);
            let is_ordered = ids.any(|id| submissions.contains(&id));
            if is_ordered || is_machines_fault(run, &pairing) {
                self.spent.remove(&key);
            }
            void.extend(is_ordered.then_some(key));
        }
        run.journal.void(void)
    }

    fn line_up_all(&mut self, run: &Run) {
        self.turns.drop_own(|_| true);
        for (task, plan) in run.plan.tasks.iter().enumerate() {
            (0..plan.entries.len()).for_each(|entry| self.line_up(run, task, entry));
        }
    }

    fn is_due(&self, run: &Run, pairing: &Pairing) -> bool {
        let is_same = |one: &Pairing| {
            (one.task, one.case, &one.entries) == (pairing.task, pairing.case, &pairing.entries)
        };
        !run.is_final(pairing)
            && !self.spent.contains(&run.plan.key_of(pairing))
            && self.scope.covers(&run.plan, pairing.task, &pairing.entries)
            && !self.turns.playing().any(is_same)
    }

    /// Lines up the matches that give an entry its verdict.
    fn line_up(&mut self, run: &Run, task: usize, entry: usize) {
        let plan = &run.plan.tasks[task];
        let on = |case: usize| match plan.tournament {
            Some(_) => plan.trial(task, entry),
            None => Pairing { task, case, number: entry, entries: vec![entry] },
        };
        let cases = if plan.tournament.is_some() { 1 } else { plan.cases() };
        // A failure that is played again may pass, and the cases after it are then needed after all.
        if (0..cases.min(run.cases_due(task, entry))).any(|case| !run.is_final(&on(case))) {
            let due = Vec::from_iter((0..cases).map(on).filter(|one| self.is_due(run, one)));
            self.turns.add_own(&plan.entries[entry].name, due.into_iter());
        }
    }

    /// A match of rivals is charged to whoever submitted last, since that submission called for it.
    fn line_up_meetings(&mut self, run: &Run, task: usize) {
        let plan = &run.plan.tasks[task];
        self.turns.drop_meetings(task);
        for case in 0..plan.lineups.as_ref().map_or(0, |_| plan.cases()) {
            for pairing in
                run.plan.pairings_on(task, case).filter(|one| one.entries[0] != one.entries[1])
            {
                if self.is_due(run, &pairing) {
                    let latest = pairing.entries.iter().copied().fold(0, usize::max);
                    self.turns.add_meeting(&plan.entries[latest].name, pairing);
                }
            }
        }
    }
}

/// Messages and new passwords have no bearing on the plan.
fn differs_for_judging(earlier: &Records, later: &Records) -> bool {
    let removals =
        |records: &Records| Vec::from_iter(records.entrants.iter().map(|one| one.is_removed));
    (earlier.freeze, removals(earlier), &earlier.submissions)
        != (later.freeze, removals(later), &later.submissions)
}

fn is_machines_fault(run: &Run, pairing: &Pairing) -> bool {
    run.result_of(pairing).is_some_and(|result| result.verdict == Verdict::RefereeError)
        && matches!(run.error_of(pairing), Some(None | Some(Fault::Load { .. })))
}

impl Session {
    /// Makes a new submission an entry of the contest and of the plan. Returns its task and its position.
    fn admit(
        &mut self,
        submission: &Submission,
        stored: (&Database, &Records),
    ) -> Result<Option<(usize, usize)>, Error> {
        let contest = &self.contest;
        let Some(index) = contest.tasks.iter().position(|task| task.name == submission.task) else {
            return Ok(None);
        };
        let (task, builder, folder) =
            (&contest.tasks[index], &contest.builder, submitted_folder(&self.run.path)?);
        let described =
            EntryDescription::of_submission(submission, stored, &folder, &builder.languages)?;
        let entered = contest.read_submission(index, described)?;
        let planned = contest.plan_latecomer(task, &entered)?;
        let place = place_of(&task.name, entered.source())?;
        let sees_around = !entered.settings.allow_read.is_empty();
        if !self.store.take_program(entered.source(), place.as_deref(), sees_around, builder)? {
            return Err(io::Error::other(format!(
                "submission {} changed while it was read",
                submission.id
            ))
            .into());
        }
        let plan = &mut self.run.plan.tasks[index];
        let position = plan.entries.len();
        self.live_files[index].add_entry(entered.source(), &builder.languages);
        // The judges' sources come after those of the entries.
        plan.sources.insert(position, place);
        plan.entries.push(planned);
        task.latecomers.push(entered);
        Ok(Some((index, position)))
    }

    /// For Slurm, which plays fixed lists: schedules what the results so far have made due. Says whether
    /// there is any such match.
    pub(in crate::run) fn schedule_next_event_round(&mut self) -> io::Result<bool> {
        let Some(queue) = &self.queue else { return Ok(false) };
        self.run.draw_lineups();
        self.run.save_plan()?;
        let (run, scope) = (&self.run, &queue.scope);
        let due = run.needed_pairings().filter(|one| {
            run.result_of(one).is_none() && scope.covers(&run.plan, one.task, &one.entries)
        });
        self.left =
            due.map(|one| (one.clone(), run.journal.attempts(run.plan.key_of(&one)))).collect();
        Ok(!self.left.is_empty())
    }
}
