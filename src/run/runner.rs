//! Plays schedules. The runner is one tokio task that takes commands, keeps a worker on each of some
//! threads, and sends out what happens in one order.
//!
//! It handles no signal and keeps nothing from one schedule to the next, so a server can hold one.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use super::recorder::{Destination, Recorder, Transcript};
use super::schedule::{Finished, Job, Schedule};
use crate::play::{Room, Worker, referee_error};
use crate::process::{Interrupt, THREAD_STACK, has_room, runtime, usable_cores};
use crate::transcript::Record;

/// How far workers, and then the runner, can get ahead of whoever reads from them.
const BACKLOG: usize = 1024;
/// Results that come faster than this are taken in batches, since it costs a worker to wake the runner.
const BATCH_TIME: Duration = Duration::from_millis(10);
/// With more results waiting than this, the runner is not keeping up.
const LARGEST_BATCH: usize = 64;
/// A worker that waits for an open schedule asks again after each result, and at least this often.
const IDLE_TIME: Duration = Duration::from_millis(25);

pub(crate) enum Command<S> {
    /// Plays a schedule, after those that came before it. Raising the interrupt ends it at once.
    Play(S, Interrupt),
}

pub(crate) enum Event<S: Schedule> {
    Played(S::News),
    /// The schedule has no more to play. If it failed or was interrupted, it has been dropped.
    Ended(io::Result<S>),
}

/// A client's end of the runner. Dropping it ends the runner at its next event.
pub(crate) struct Runner<S: Schedule> {
    commands: mpsc::UnboundedSender<Command<S>>,
    events: mpsc::Receiver<Event<S>>,
}

impl<S: Schedule> Runner<S> {
    /// Spawns the task on the current tokio runtime.
    pub(crate) fn start(workers: usize) -> Self {
        let (commands, mut inbox) = mpsc::unbounded_channel();
        let (outbox, events) = mpsc::channel(BACKLOG);
        tokio::spawn(async move {
            while let Some(Command::Play(schedule, interrupt)) = inbox.recv().await {
                let ended = play(schedule, workers, &interrupt, &outbox).await;
                if outbox.send(Event::Ended(ended)).await.is_err() {
                    break;
                }
            }
        });
        Self { commands, events }
    }

    pub(crate) fn send(&self, command: Command<S>) {
        // If the task has gone, `next_event` says so.
        let _ = self.commands.send(command);
    }

    pub(crate) async fn next_event(&mut self) -> Event<S> {
        let failed = || Event::Ended(Err(io::Error::other("the runner has failed")));
        self.events.recv().await.unwrap_or_else(failed)
    }
}

/// Plays one schedule for a client that has nothing else to do. `observe` gets the news of each
/// match, and `None` four times a second.
pub(crate) fn play_to_end<S: Schedule>(
    schedule: S,
    workers: usize,
    interrupt: &Interrupt,
    mut observe: impl FnMut(Option<S::News>),
) -> io::Result<S> {
    runtime()?.block_on(async {
        let mut runner = Runner::start(workers);
        runner.send(Command::Play(schedule, interrupt.clone()));
        let mut ticks = tokio::time::interval(Duration::from_millis(250));
        loop {
            tokio::select! {
                event = runner.next_event() => match event {
                    Event::Played(news) => observe(Some(news)),
                    Event::Ended(ended) => return ended,
                },
                _ = ticks.tick() => observe(None),
            }
        }
    })
}

fn lock<S>(schedule: &Mutex<S>) -> MutexGuard<'_, S> {
    schedule.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn play<S: Schedule>(
    schedule: S,
    workers: usize,
    interrupt: &Interrupt,
    events: &mpsc::Sender<Event<S>>,
) -> io::Result<S> {
    // Workers take their own next job, since waiting for this task to hand one out would idle a core.
    let schedule = Arc::new(Mutex::new(schedule));
    let (sender, mut results) = mpsc::channel(BACKLOG);
    let (mut threads, has_spare_core) = (Vec::new(), workers < usable_cores());
    let (machine, recorded) = (Arc::new(Machine::default()), Arc::new(Condvar::new()));
    let mut ended = (0..workers).try_for_each(|_| {
        let (machine, recorded) = (machine.clone(), recorded.clone());
        let (schedule, interrupt, sender) = (schedule.clone(), interrupt.clone(), sender.clone());
        let thread = std::thread::Builder::new().stack_size(THREAD_STACK);
        let run =
            move || work((&schedule, &recorded), &machine, &interrupt, &sender, has_spare_core);
        threads.push(thread.spawn(run)?);
        Ok(())
    });
    drop(sender);
    let (mut recorder, mut last_result) = (Recorder::new(), Instant::now());
    while ended.is_ok()
        && let Some((job, played)) = results.recv().await
    {
        let (record, transcript) = recorder.store(job.transcript.as_ref(), played);
        let news = lock(&schedule).record(Finished { job, record, transcript });
        // An open schedule's next match may be waiting for this result, so its results are not batched.
        let is_open = lock(&schedule).is_open();
        if is_open {
            recorded.notify_all();
        }
        ended = match news {
            Ok(news) => {
                events.send(Event::Played(news)).await.or(Err(io::ErrorKind::BrokenPipe.into()))
            }
            Err(error) => Err(error),
        };
        let since = std::mem::replace(&mut last_result, Instant::now());
        if !is_open
            && results.is_empty()
            && !results.is_closed()
            && last_result - since < BATCH_TIME
        {
            tokio::time::sleep(BATCH_TIME).await;
        }
    }
    if ended.is_err() {
        interrupt.raise();
        while results.recv().await.is_some() {}
    }
    let panics = threads.into_iter().filter_map(|thread| thread.join().err()).count();
    ended?;
    let schedule = Arc::into_inner(schedule).filter(|_| panics == 0);
    let schedule = schedule.and_then(|schedule| schedule.into_inner().ok());
    let mut schedule = schedule.ok_or_else(|| io::Error::other("a worker has failed"))?;
    schedule.end(interrupt)?;
    interrupt.check().map(|()| schedule)
}

/// A match as its worker hands it in.
type Played<T> = (Job<T>, (Record, Transcript));

/// A lock that each match holds for reading. A match that needs the machine to itself holds it for
/// writing.
type Machine = RwLock<()>;

/// Plays a match, and once more while no other is played if load may have decided it.
fn play_fairly<T>(
    job: &Job<T>,
    (worker, recorder): &mut (Worker, Recorder),
    machine: &Machine,
) -> io::Result<(Record, Transcript)> {
    let _task = tracing::debug_span!("task", name = job.contest.tasks[job.task].name).entered();
    let mut play = |room| {
        worker.room = room;
        recorder.record(job.transcript.as_ref(), |transcript| {
            let case = (**job.case).as_ref().map_err(|error| io::Error::other(error.clone()))?;
            job.contest.tasks[job.task].play(worker, &job.entries, case, transcript)
        })
    };
    let shared = machine.read().unwrap_or_else(PoisonError::into_inner);
    let played = play(Room::Shared)?;
    drop(shared);
    let record = &played.0;
    if !record.is_voided_by_load() && !record.deciding().starved {
        return Ok(played);
    }
    let _whole = machine.write().unwrap_or_else(PoisonError::into_inner);
    // While other programs take the core, a starved result is the best that can be had.
    if record.deciding().starved && !has_room() {
        return Ok(played);
    }
    tracing::debug!("load may have decided the match, so it is played again while no other is");
    job.transcript.iter().for_each(Destination::clear);
    play(Room::Whole)
}

struct PanicAlarm<'a>(&'a Interrupt);

impl Drop for PanicAlarm<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.raise();
        }
    }
}

fn work<S: Schedule>(
    (schedule, recorded): (&Mutex<S>, &Condvar),
    machine: &Machine,
    interrupt: &Interrupt,
    results: &mpsc::Sender<Played<S::Ticket>>,
    has_spare_core: bool,
) {
    let next = || {
        let mut schedule = lock(schedule);
        while !interrupt.is_raised() {
            match schedule.next() {
                None if schedule.is_open() => {}
                job => return job,
            }
            schedule = recorded
                .wait_timeout(schedule, IDLE_TIME)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        None
    };
    let _run = lock(schedule).span().entered();
    // A worker that panics never hands its match in, and the others would wait for that result for ever.
    let _alarm = PanicAlarm(interrupt);
    let mut tools = None;
    while let Some(job) = next() {
        let tools = tools.get_or_insert_with(|| {
            let builder = job.contest.builder.clone();
            (Worker::new(builder, interrupt.clone()), Recorder::new())
        });
        // A game may panic as it makes or starts one case, and that must not stop the others.
        let played = catch_unwind(AssertUnwindSafe(|| play_fairly(&job, tools, machine)));
        let played = played.unwrap_or_else(|_| {
            tools.0.reset();
            job.transcript.iter().for_each(Destination::clear);
            Err(io::Error::other(
                "the game or the referee panicked in this match; stderr has its words",
            ))
        });
        if interrupt.is_raised() && played.is_err() {
            return;
        }
        let mut played =
            played.unwrap_or_else(|error| (referee_error(&error), Transcript::Done(None)));
        // The worker stores the transcript itself, unless the runner has a spare core and is keeping up.
        if !has_spare_core || results.capacity() < BACKLOG - LARGEST_BATCH {
            let (record, stored) = tools.1.store(job.transcript.as_ref(), played);
            played = (record, Transcript::Done(stored));
        }
        if results.blocking_send((job, played)).is_err() {
            return;
        }
    }
}
