//! One seat's part of a match, step by step: what it wrote, what it was sent, its time and stderr.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::pool::{Packed, Pool};
use super::stderr_log::StderrLog;
use super::walk::Walk;
use crate::game::external::LABEL_DETAIL;
use crate::game::{Map, Mark, Verdict};
use crate::process::{Breach, Limits, TimeLimit};
use crate::text::{visible, visible_lines};
use crate::transcript::{Cause, SeatResult};

#[derive(Default)]
pub(crate) struct Track {
    pub name: String,
    /// The seat's own result, once the match is over.
    pub record: Option<SeatResult>,
    /// Only a seat with rivals has a rank and points.
    pub rank: Option<u32>,
    pub points: Option<f64>,
    pub walk: Walk,
    /// What the program wrote that the game never took.
    pub unread: Vec<u8>,
    pub failure: Option<Failure>,
    /// How many lines the game has taken from the seat.
    pub lines: u64,
    /// The last step in which the game has taken a line from the seat.
    pub last_move: usize,
    /// What the seat was sent before step 0, in a game that walks the map itself.
    pub(super) opening: Vec<u8>,
    pub(super) log: StderrLog,
    /// All steps but the last.
    steps: Vec<Step<u32>>,
    last: Step<Vec<u8>>,
    texts: Pool<Packed>,
}

/// `Text` is bytes while they may still grow, and then their number in the pool.
#[derive(Default)]
struct Step<Text> {
    received: Text,
    sent: Text,
    lines_before: u64,
    micros: u64,
}

/// The move that a program never finished, or during which it broke a limit.
pub(crate) struct Failure {
    pub step: usize,
    pub verdict: Verdict,
    /// The time that the move was allowed, if it ran out.
    pub allowed: Option<Duration>,
}

/// Steps whose stderr the transcript holds only in part, or not at all.
pub(crate) struct StderrGap {
    pub steps: RangeInclusive<usize>,
    pub bytes: u64,
}

impl std::fmt::Display for StderrGap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (first, last) = self.steps.clone().into_inner();
        write!(f, "[{} bytes not kept, from step {first} to step {last}]", self.bytes)
    }
}

impl Track {
    pub(super) fn new(name: &str, map: Option<&Map>) -> Self {
        Self { name: name.to_owned(), walk: Walk::new(map), ..Self::default() }
    }

    pub(super) fn begin_step(&mut self) {
        let next = Step { lines_before: self.lines, ..Step::default() };
        let Step { received, sent, lines_before, micros } = std::mem::replace(&mut self.last, next);
        let [received, sent] = [received, sent].map(|text| self.texts.add(Packed::new(text)).0);
        self.steps.push(Step { received, sent, lines_before, micros });
        self.walk.stay_until(self.steps.len());
    }

    pub(super) fn send(&mut self, bytes: &[u8]) {
        self.last.sent.extend(bytes);
    }

    /// Adds a line to the current move. `time` is that of the whole move so far.
    pub(super) fn receive(&mut self, bytes: &[u8], time: Duration) {
        (self.lines, self.last_move) = (self.lines + 1, self.last_step());
        self.last.received.extend(bytes);
        self.set_time(self.last_step(), time);
    }

    pub(super) fn fail(&mut self, step: usize, verdict: Verdict) {
        self.failure = Some(Failure { step, verdict, allowed: None });
    }

    /// Takes the seat's result, since only the result tells how long a failing move took.
    pub(super) fn end(&mut self, record: SeatResult, limits: &Limits, pass_start: usize) {
        if let Some(step) = self.failure.as_ref().map(|failure| failure.step) {
            let (mut time, mut allowed) =
                (record.usage.failed_move_us.map(Duration::from_micros), None);
            if let Cause::Limit(Breach::Time { limit, used, .. }) = record.cause {
                // The limit on the whole match, and the time used against it, include the pass's
                // earlier moves.
                let moves = (pass_start..step).filter(|_| limit == TimeLimit::Time);
                let times = moves.filter_map(|step| self.time(step));
                let earlier = times.fold(Duration::ZERO, Duration::saturating_add);
                time = Some(used.saturating_sub(earlier));
                allowed = Some(limit.of(limits).saturating_sub(earlier));
            }
            time.into_iter().for_each(|time| self.set_time(step, time));
            self.failure.iter_mut().for_each(|failure| failure.allowed = allowed);
        }
        self.record = Some(record);
    }

    /// Leaves what a rival may know: its moves, but not its stderr or the output that was never taken.
    pub(crate) fn drop_private_words(&mut self) {
        (self.log, self.unread) = Default::default();
    }

    fn set_time(&mut self, step: usize, time: Duration) {
        *self.steps.get_mut(step).map_or(&mut self.last.micros, |step| &mut step.micros) =
            time.as_micros() as u64;
    }

    pub(super) fn last_step(&self) -> usize {
        self.steps.len()
    }

    pub(crate) fn received(&self, step: usize) -> Cow<'_, [u8]> {
        let closed = self.steps.get(step).map(|step| self.texts.get(step.received).bytes());
        closed.unwrap_or(Cow::Borrowed(&self.last.received))
    }

    /// What the game sent after the step's move.
    pub(crate) fn sent(&self, step: usize) -> Cow<'_, [u8]> {
        let closed = self.steps.get(step).map(|step| self.texts.get(step.sent).bytes());
        closed.unwrap_or(Cow::Borrowed(&self.last.sent))
    }

    /// What the game sent just before the step's move.
    pub(crate) fn input(&self, step: usize) -> Cow<'_, [u8]> {
        step.checked_sub(1).map_or(Cow::Borrowed(&self.opening), |before| self.sent(before))
    }

    /// `None` if the seat made no move in this step, or its time was not measured.
    pub(crate) fn time(&self, step: usize) -> Option<Duration> {
        let micros = self.steps.get(step).map_or(self.last.micros, |step| step.micros);
        (micros > 0).then(|| Duration::from_micros(micros))
    }

    /// What the judge calls the seat, such as `White`.
    pub(crate) fn label(&self) -> Option<String> {
        Some(visible(self.record.as_ref()?.outcome.details.get(LABEL_DETAIL)?.to_string()))
    }

    pub(crate) fn labelled_name(&self) -> String {
        self.label().map_or_else(|| self.name.clone(), |label| format!("{} ({label})", self.name))
    }

    /// The step in which the seat failed, or in which the game put it out.
    pub(crate) fn out_at(&self) -> Option<usize> {
        let failed_at = self.failure.as_ref().map(|failure| failure.step);
        failed_at.into_iter().chain(self.walk.first(Mark::Out)).min()
    }

    pub(crate) fn failure_at(&self, step: usize) -> Option<&Failure> {
        self.failure.as_ref().filter(|failure| failure.step == step)
    }

    /// What the program wrote to stderr while it worked out the step's move.
    pub(crate) fn stderr(&self, step: usize) -> Vec<u8> {
        match &self.failure {
            Some(failure) if failure.step == step => {
                self.log.between(self.lines_before(step)..u64::MAX)
            }
            _ => self.log.between(self.lines_before(step)..self.lines_before(step + 1)),
        }
    }

    /// What a program that did not fail wrote to stderr after its last move.
    pub(crate) fn late_stderr(&self) -> Vec<u8> {
        if self.failure.is_some() { Vec::new() } else { self.log.between(self.lines..u64::MAX) }
    }

    /// The seat's message, safe for a terminal. The further lines of a crash's message are left out,
    /// since they quote stderr, which the viewers show with the failing step.
    pub(crate) fn message(&self) -> Option<String> {
        let record = self.record.as_ref()?;
        let stderr = match record.cause {
            Cause::Exit => visible_lines(self.log.end(4096)),
            _ => String::new(),
        };
        let quoted: HashSet<_> = stderr.lines().collect();
        let message = visible_lines(&record.outcome.message);
        let mut lines = message.lines();
        let first = lines.next().into_iter();
        Some(Vec::from_iter(first.chain(lines.filter(|line| !quoted.contains(line)))).join("\n"))
    }

    pub(crate) fn steps_with_stderr(&self) -> impl Iterator<Item = usize> {
        self.log.places().map(|after| self.step_after(after))
    }

    pub(crate) fn stderr_gaps(&self) -> impl Iterator<Item = StderrGap> {
        self.log.gaps.iter().map(|(lines, bytes)| StderrGap {
            steps: self.step_after(*lines.start())..=self.step_after(*lines.end()),
            bytes: *bytes,
        })
    }

    fn lines_before(&self, step: usize) -> u64 {
        match self.steps.get(step) {
            Some(step) => step.lines_before,
            None if step == self.last_step() => self.last.lines_before,
            None => self.lines,
        }
    }

    /// The step that the program was working out once this many of its lines had been taken.
    pub(crate) fn step_after(&self, lines: u64) -> usize {
        match &self.failure {
            Some(failure) if lines >= self.lines_before(failure.step) => failure.step,
            _ if lines >= self.last.lines_before => self.last_step(),
            _ => self.steps.partition_point(|step| step.lines_before <= lines).saturating_sub(1),
        }
    }
}
