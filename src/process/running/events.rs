//! Waits for a program, and takes in what its pipes and its launcher have to say.

use std::io;
use std::os::fd::BorrowedFd;
use std::rc::Rc;
use std::time::Duration;

use super::Process;
use crate::process::launcher::Status;
use crate::process::pace;
use crate::process::poller::Channel;

impl Process<'_> {
    /// Waits until bytes have moved, the program has ended, or a tick is due, and says whether a
    /// tick is due.
    pub(crate) fn wait(&mut self) -> io::Result<bool> {
        Self::wait_for_any(&mut [self])
    }

    /// Like [`wait`](Self::wait), for all the running programs that were started beside each other.
    pub(crate) fn wait_for_any(processes: &mut [&mut Self]) -> io::Result<bool> {
        for process in processes.iter_mut() {
            if std::mem::take(&mut process.was_sent) && process.read_ahead()? {
                return Ok(false);
            }
        }
        Self::poll(processes)
    }

    #[inline(never)]
    fn poll(processes: &mut [&mut Self]) -> io::Result<bool> {
        processes.iter_mut().try_for_each(|process| process.choose_channels())?;
        let poller = processes[0].poller.clone();
        let is_tick = poller.wait(|owner, channel| {
            let process = processes.iter_mut().find(|process| process.launcher.server_pid == owner);
            process.map_or(Ok(()), |process| process.handle(channel))
        })?;
        let reads_ahead = processes.iter_mut().map(|one| std::mem::take(&mut one.reads_ahead));
        let is_fast = pace::note_wait(reads_ahead.sum(), is_tick);
        processes.iter_mut().for_each(|process| process.is_fast = is_fast);
        if is_tick {
            processes[0].launcher.interrupt().check()?;
        }
        Ok(is_tick)
    }

    /// Takes an answer that has come at once, and says whether one has. In a fast dialogue most
    /// answers do, and reading costs less than asking what is ready.
    fn read_ahead(&mut self) -> io::Result<bool> {
        /// After this many reads ahead a real wait must follow, so that no tick is missed.
        const RUN: u32 = 128;
        let has_answered = self.is_fast
            && self.reads_ahead < RUN
            && !self.is_held_back
            && !self.stdin.is_backed_up()
            && (self.stdout.fill()? || {
                // The program has not been given the core. Handing the core over costs less than
                // sleeping.
                std::thread::yield_now();
                self.stdout.fill()?
            });
        self.reads_ahead += u32::from(has_answered);
        self.traffic.has_talked |= has_answered;
        // What the program wrote to stderr before its answer belongs to the same move.
        if has_answered && self.stderr_bell.may_have_rung(self.stderr.pipe()) {
            self.stderr.fill()?;
        }
        Ok(has_answered)
    }

    /// Whether a [`wait`](Self::wait) would return within `time`.
    pub(crate) fn is_ready_within(&mut self, time: Duration) -> io::Result<bool> {
        self.choose_channels()?;
        Ok(self.poller.is_ready_within(time))
    }

    /// Makes the poller wait on just the channels from which something is expected.
    fn choose_channels(&mut self) -> io::Result<()> {
        for channel in Channel::ALL {
            let is_wanted = self.report.is_none()
                && match channel {
                    Channel::Stdin => self.stdin.is_backed_up(),
                    Channel::Stdout => !self.stdout.is_closed() && !self.is_held_back,
                    Channel::Stderr => !self.stderr.is_closed(),
                    Channel::Status | Channel::MetadataRequests => true,
                };
            if std::mem::replace(&mut self.polled[channel as usize], is_wanted) != is_wanted {
                match self.file(channel) {
                    Some(file) if is_wanted => {
                        self.poller.add(file, self.launcher.server_pid, channel)?;
                    }
                    Some(file) => self.poller.remove(file)?,
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn file(&self, channel: Channel) -> Option<BorrowedFd<'_>> {
        match channel {
            Channel::Stdin => self.stdin.pipe(),
            Channel::Stdout => Some(self.stdout.pipe()),
            Channel::Stderr => Some(self.stderr.pipe()),
            Channel::Status => Some(self.launcher.socket()),
            Channel::MetadataRequests => self.launcher.metadata_requests(),
        }
    }

    fn handle(&mut self, channel: Channel) -> io::Result<()> {
        self.traffic.has_talked = true;
        match channel {
            Channel::Stdin => self.stdin.pump(),
            Channel::Stdout => self.stdout.fill().map(drop),
            Channel::Stderr => self.stderr.fill().map(drop),
            Channel::Status => self.take_status(),
            Channel::MetadataRequests => {
                self.launcher.answer_metadata_request();
                Ok(())
            }
        }
    }

    pub(super) fn take_status(&mut self) -> io::Result<()> {
        let Status::Ended(mut report) = self.launcher.status()? else {
            self.look(false);
            self.watch.begin_lingering();
            return Ok(());
        };
        if !report.peak_is_exact {
            report.peak_memory = report.peak_memory.min(self.watch.limits.memory);
        }
        self.report = Some(report);
        self.watch.take_report(&report);
        while self.stdout.fill()? {}
        while self.stderr.fill()? {}
        // The programs that were started beside this one go on using the poller.
        if Rc::strong_count(&self.poller) > 1 { self.choose_channels() } else { Ok(()) }
    }
}
