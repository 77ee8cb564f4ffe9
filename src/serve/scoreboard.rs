//! Follows a run on disk. It scores the run once for each change, however many are watching.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use tokio::sync::{oneshot, watch};

use crate::process::Interrupt;
use crate::report::html::{
    FoundMatch, LiveStatus, MatchQuery, Meetings, PairQuery, Window, live_results,
};
use crate::report::{Audience, Report};
use crate::run::{Run, RunStamp};

/// How often the server's threads look whether they are to stop.
pub(super) const TICK: Duration = Duration::from_millis(50);
/// The pause between updates is at least this, and at least `PAUSE_PER_WORK` times as long as the
/// last update took. That leaves nearly all of the machine to a large run's matches.
const LEAST_PAUSE: Duration = Duration::from_millis(750);
const PAUSE_PER_WORK: u32 = 25;
const WINDOWS_KEPT: usize = 8;

/// The results as JSON.
#[derive(Clone)]
pub(super) struct Results {
    pub plain: Bytes,
    pub gzipped: Bytes,
}

enum Question {
    Results(Window, oneshot::Sender<Results>),
    Match(MatchQuery, oneshot::Sender<FoundMatch>),
    Pair(PairQuery, oneshot::Sender<Meetings>),
}

/// How other threads reach the scoreboard.
#[derive(Clone)]
pub(super) struct Handle {
    /// Each connection asks one question at a time, so the limit on connections bounds this queue.
    questions: mpsc::Sender<Question>,
    status: Arc<Mutex<LiveStatus>>,
    pub revisions: watch::Receiver<u64>,
}

impl Handle {
    pub(super) async fn results(&self, window: Window) -> Option<Results> {
        self.ask(|reply| Question::Results(window, reply)).await
    }

    pub(super) async fn find_match(&self, query: MatchQuery) -> Option<FoundMatch> {
        self.ask(|reply| Question::Match(query, reply)).await
    }

    pub(super) async fn find_pair(&self, query: PairQuery) -> Option<Meetings> {
        self.ask(|reply| Question::Pair(query, reply)).await
    }

    async fn ask<T>(&self, question: impl FnOnce(oneshot::Sender<T>) -> Question) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.questions.send(question(reply)).ok()?;
        answer.await.ok()
    }

    /// Returns the status before.
    pub(super) fn replace_status(&self, status: LiveStatus) -> LiveStatus {
        std::mem::replace(&mut self.status.lock().unwrap_or_else(PoisonError::into_inner), status)
    }
}

pub(super) struct Scoreboard {
    folder: PathBuf,
    audience: Audience,
    is_anonymous: bool,
    questions: mpsc::Receiver<Question>,
    status: Arc<Mutex<LiveStatus>>,
    revisions: watch::Sender<u64>,
}

impl Scoreboard {
    pub(super) fn new(folder: PathBuf, audience: Audience, is_anonymous: bool) -> (Self, Handle) {
        let (sender, questions) = mpsc::channel();
        let (revisions, receiver) = watch::channel(0);
        let status = Arc::<Mutex<LiveStatus>>::default();
        let handle = Handle { questions: sender, status: status.clone(), revisions: receiver };
        (Self { folder, audience, is_anonymous, questions, status, revisions }, handle)
    }

    pub(super) fn run(self, stop: &Interrupt, notify: &dyn Fn(String)) {
        let (mut run, mut last_stamp, mut last_fault) = (None, None, None);
        while !stop.is_raised() {
            let (stamp, status) = self.state();
            let followed = self.follow(&mut run, last_stamp.replace(stamp), stamp);
            let began = Instant::now();
            let report = followed.and_then(|run| {
                let report = run.map(|run| Report::new(run, self.audience));
                report.transpose().map_err(|error| error.to_string())
            });
            let fault = report.as_ref().err().cloned();
            fault.iter().filter(|_| fault != last_fault).cloned().for_each(notify);
            last_fault.clone_from(&fault);
            let shown = LiveStatus { problem: status.problem.clone().or(fault), ..status };
            let mut revision = Revision {
                report: report.ok().flatten(),
                status: if self.audience == Audience::Host { shown } else { shown.for_public() },
                windows: HashMap::new(),
            };
            let _ = revision.results(Window::default());
            self.revisions.send_modify(|number| *number += 1);
            // Until there is something to show, the page should not be kept waiting for it.
            let pause = revision.report.as_ref().map_or(TICK, |_| LEAST_PAUSE);
            let next = Instant::now() + pause.max(began.elapsed() * PAUSE_PER_WORK);
            let state = (stamp, status);
            while !stop.is_raised() && (Instant::now() < next || self.state() == state) {
                if let Ok(question) = self.questions.recv_timeout(TICK) {
                    revision.answer(question).unwrap_or_else(|error| notify(error.to_string()));
                }
            }
        }
    }

    fn state(&self) -> (RunStamp, LiveStatus) {
        let status = self.status.lock().unwrap_or_else(PoisonError::into_inner).clone();
        (RunStamp::of(&self.folder), status)
    }

    /// Brings the run up to date, reading only the journal's new lines if nothing else has changed.
    fn follow<'a>(
        &self,
        run: &'a mut Option<Run>,
        earlier: Option<RunStamp>,
        stamp: RunStamp,
    ) -> Result<Option<&'a Run>, String> {
        let has_grown = earlier.is_some_and(|earlier| stamp.continues(earlier));
        if !has_grown || run.as_mut().is_none_or(|run| run.catch_up().is_err()) {
            // The old run is dropped first, so that a large run is never in memory twice.
            *run = None;
            let opened = Run::is_at(&self.folder).then(|| Run::open(&self.folder));
            let mut opened = opened.transpose().map_err(|error| error.to_string())?;
            if let Some(opened) = opened.as_mut().filter(|_| self.is_anonymous) {
                opened.anonymize().map_err(|error| error.to_string())?;
            }
            *run = opened;
        }
        Ok(run.as_ref())
    }
}

/// The run at one moment.
struct Revision<'a> {
    /// `None` until the run has begun.
    report: Option<Report<'a>>,
    status: LiveStatus,
    windows: HashMap<Window, Results>,
}

impl Revision<'_> {
    /// A question that has no answer is dropped, and the asker sees its channel close.
    fn answer(&mut self, question: Question) -> io::Result<()> {
        match (question, &self.report) {
            (Question::Results(window, reply), _) => drop(reply.send(self.results(window)?)),
            (Question::Match(query, reply), Some(report)) => {
                if let Some(found) = FoundMatch::find(report, &query)? {
                    drop(reply.send(found));
                }
            }
            (Question::Pair(query, reply), Some(report)) => {
                if let Some(found) = query.find(report)? {
                    drop(reply.send(found));
                }
            }
            (Question::Match(..) | Question::Pair(..), None) => {}
        }
        Ok(())
    }

    fn results(&mut self, window: Window) -> io::Result<Results> {
        if let Some(results) = self.windows.get(&window) {
            return Ok(results.clone());
        }
        let plain = live_results(self.report.as_ref(), &window, &self.status)?;
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&plain)?;
        let results = Results { gzipped: encoder.finish()?.into(), plain: plain.into() };
        if self.windows.len() == WINDOWS_KEPT {
            self.windows.retain(|window, _| *window == Window::default());
        }
        self.windows.insert(window, results.clone());
        Ok(results)
    }
}
