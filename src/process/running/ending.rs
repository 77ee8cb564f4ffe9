//! The end of a program: its last check, and stopping it.

use std::io;
use std::time::{Duration, Instant};

use super::Process;
use crate::process::launcher::Report;
use crate::process::{Breach, Exit};

/// How much own time a program gets to come to rest, counted anew whenever the program grows.
const SETTLING_TIME: Duration = Duration::from_millis(250);
/// More unread output than this, once the game is decided, is a flood.
const FLOOD: usize = 1 << 20;

/// What a program used, and how it ended.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ending {
    pub exit: Exit,
    pub cpu: Duration,
    pub wall: Duration,
    pub peak_memory: u64,
    /// How long other programs kept this one off the core.
    pub kept_waiting: Duration,
}

impl Process<'_> {
    /// The last check of memory, processes and the working folder, when the game is decided.
    pub(crate) fn check_resources(&mut self) -> io::Result<Option<Breach>> {
        self.watch.end_move();
        let breach = self.settle()?;
        self.weigh_peaks(breach)
    }

    /// Like [`check_resources`](Self::check_resources), without waiting for the program to come to
    /// rest.
    pub(crate) fn check_resources_at_once(&mut self) -> io::Result<Option<Breach>> {
        self.watch.end_move();
        let breach = if self.report.is_none() { self.look_for_excess() } else { None };
        self.weigh_peaks(breach)
    }

    fn look_for_excess(&mut self) -> Option<Breach> {
        self.look(true);
        self.watch.resource_breach().or_else(|| self.output_breach())
    }

    fn weigh_peaks(&mut self, breach: Option<Breach>) -> io::Result<Option<Breach>> {
        if self.report.is_none()
            && let Some(peak) = self.watch.living_peak()
        {
            let breach = breach.or_else(|| self.watch.note_memory(peak));
            self.final_peak = Some(self.watch.peak_memory());
            return Ok(breach);
        }
        // With no living process left, the report is on its way.
        let report = self.stop()?;
        if breach.is_some() {
            return Ok(breach);
        } else if report.processes > self.watch.limits.processes {
            return Ok(Some(Breach::Processes { count: report.processes }));
        }
        Ok(self.watch.note_memory(report.peak_memory).or_else(|| self.output_breach()))
    }

    /// Waits until the program has ended, or has read all its input and sleeps. A program that
    /// wrote its moves ahead would otherwise be measured at whatever point it had happened to
    /// reach.
    fn settle(&mut self) -> io::Result<Option<Breach>> {
        let (mut pause, mut grown) = (Duration::from_micros(50), None);
        // Most programs are just about to read again, and only need the core to do so.
        if self.report.is_none() {
            std::thread::yield_now();
        }
        while self.report.is_none() {
            let breach = self.look_for_excess();
            let (size, now) = (self.watch.size(), self.watch.own_time());
            let (_, since) =
                *grown.insert(grown.filter(|&(old, _)| old >= size).unwrap_or((size, now)));
            let is_at_rest = !self.watch.is_runnable() && self.has_read_all();
            if breach.is_some() || is_at_rest || self.is_flooding() || now - since > SETTLING_TIME {
                return Ok(breach);
            }
            if self.is_ready_within(pause)? {
                self.wait()?;
            }
            pause = pause.saturating_mul(2).min(SETTLING_TIME);
        }
        Ok(None)
    }

    fn is_flooding(&self) -> bool {
        self.stdout.pending().len().max(self.stderr.pending().len()) > FLOOD
    }

    /// Closes the program's stdin and gives the program a moment to end by itself, unless it floods
    /// its stdout.
    pub(crate) fn let_go(&mut self, grace: Duration) -> io::Result<()> {
        self.close_stdin()?;
        let began = Instant::now();
        while self.report.is_none() && !self.is_flooding() {
            if self.wait()? && (began.elapsed() >= grace || self.check()?.is_some()) {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn stop(&mut self) -> io::Result<Report> {
        loop {
            if let Some(report) = self.report {
                return Ok(report);
            }
            self.launcher.kill()?;
            self.take_status()?;
        }
    }

    /// Ends the program, if it has not ended. What it wrote stays in the outlets.
    pub(crate) fn finish(&mut self) -> io::Result<Ending> {
        let report = self.stop()?;
        Ok(Ending {
            exit: report.exit,
            cpu: self.watch.cpu(),
            wall: self.watch.launched.elapsed(),
            kept_waiting: self.watch.kept_waiting(),
            peak_memory: self
                .final_peak
                .unwrap_or(self.watch.peak_memory().max(report.peak_memory)),
        })
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
