//! Keeps a program off the core for a while, and tells whether other programs crowd the machine.

use rustix::process::{Pid, Signal, kill_process};

use super::Process;
use crate::process::core::is_crowded;

impl Process<'_> {
    /// Stops all the program's processes until [`resume`](Self::resume).
    pub(crate) fn pause(&mut self) {
        // A process id from an old list may by now be another program's, so the list is read again.
        self.look(false);
        self.is_paused = true;
        self.signal_all(Signal::STOP);
    }

    /// Stops again what the last check found at work: a new child, or a process that woke itself.
    pub(crate) fn keep_paused(&mut self) {
        if self.is_paused && self.watch.is_runnable() {
            self.signal_all(Signal::STOP);
        }
    }

    pub(crate) fn resume(&mut self) {
        self.is_paused = false;
        self.signal_all(Signal::CONT);
    }

    fn signal_all(&self, signal: Signal) {
        let pids = self.watch.pids().filter(|_| self.report.is_none());
        for pid in pids.filter_map(|pid| Pid::from_raw(pid as i32)) {
            // A process that has just ended needs no signal.
            let _ = kill_process(pid, signal);
        }
    }

    /// Whether programs besides this one and those beside it want more cores than there are.
    pub(crate) fn is_machine_crowded<'p>(&self, beside: impl Iterator<Item = &'p Self>) -> bool
    where
        Self: 'p,
    {
        is_crowded(beside.map(|other| other.watch.runnable()).sum::<u64>() + self.watch.runnable())
    }
}
