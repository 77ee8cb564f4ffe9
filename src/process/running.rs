//! A program while it runs.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::launcher::{Report, Status};
use super::pipes::{Inlet, Outlet};
use super::poller::{Channel, Poller};
use super::watch::{QUICK_MOVE, Traffic, Watch};
use super::{Breach, Exit, Launch, Launcher, Limits};

/// How much own time a program gets to come to rest, counted anew whenever it grows.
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
}

/// A running program. Dropping it ends the program and all its descendants.
pub(crate) struct Process<'a> {
    launcher: &'a Launcher,
    poller: Rc<Poller>,
    /// Which of its channels the poller has.
    polled: [bool; Channel::ALL.len()],
    stdin: Inlet,
    pub stdout: Outlet,
    pub stderr: Outlet,
    /// Its stdout is left unread, so that a program that keeps writing has to wait.
    pub is_held_back: bool,
    watch: Watch,
    traffic: Traffic,
    report: Option<Report>,
    /// Its peak of memory when the game was decided. What it does later is no part of the match.
    final_peak: Option<u64>,
}

impl<'a> Process<'a> {
    /// Starts a program in the launcher's working folder, with `input` waiting on its stdin.
    pub(crate) fn start(
        launcher: &'a mut Launcher,
        launch: &Launch,
        limits: &Limits,
        input: &[u8],
    ) -> io::Result<Self> {
        let poller = Rc::new(Poller::new(Watch::period(limits))?);
        Self::start_on(poller, launcher, launch, limits, input)
    }

    /// Starts a program that [`wait_for_any`](Self::wait_for_any) can wait for with this one.
    pub(crate) fn start_beside<'b>(
        &self,
        launcher: &'b mut Launcher,
        launch: &Launch,
        limits: &Limits,
    ) -> io::Result<Process<'b>> {
        Process::start_on(self.poller.clone(), launcher, launch, limits, b"")
    }

    fn start_on(
        poller: Rc<Poller>,
        launcher: &'a mut Launcher,
        launch: &Launch,
        limits: &Limits,
        input: &[u8],
    ) -> io::Result<Self> {
        launcher.interrupt().check()?;
        let (stdin, their_stdin) =
            if launch.stdin_is_file { Inlet::file(input)? } else { Inlet::new(input)? };
        let (stdout, their_stdout) = Outlet::new()?;
        let (stderr, their_stderr) = Outlet::new()?;
        let stdin_inode = rustix::fs::fstat(&their_stdin)?.st_ino;
        let launched = Instant::now();
        let stdio = [&their_stdin, &their_stdout, &their_stderr].map(AsFd::as_fd);
        launcher.spawn(launch, limits, stdio)?;
        let watch = Watch::new(
            limits,
            launcher.server_pid,
            stdin_inode,
            launch.always_catches_alarm,
            launched,
        );
        Ok(Self {
            watch,
            launcher,
            poller,
            polled: Default::default(),
            stdin,
            stdout,
            stderr,
            is_held_back: false,
            traffic: Traffic { has_talked: true, ..Traffic::default() },
            report: None,
            final_peak: None,
        })
    }

    pub(crate) fn launcher(&self) -> &'a Launcher {
        self.launcher
    }

    pub(super) fn poller(&self) -> &Poller {
        &self.poller
    }

    pub(super) fn watch(&self) -> &Watch {
        &self.watch
    }

    /// Whether its first process has ended, though others may linger.
    pub(crate) fn has_first_ended(&self) -> bool {
        self.report.is_some() || self.watch.is_lingering()
    }

    /// Whether it has lain still, and nothing but its pipes can wake it.
    pub(crate) fn is_blocked_for_good(&self) -> bool {
        !self.has_first_ended() && self.watch.has_lain_still() && self.watch.has_no_timer()
    }

    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.traffic.has_talked |= !bytes.is_empty();
        self.stdin.send(bytes)
    }

    /// Closes its stdin once it has been given all that was sent.
    pub(crate) fn close_stdin(&mut self) -> io::Result<()> {
        self.stdin.close()
    }

    /// How its first process ended, once all of it has. All that it wrote is then in the outlets.
    pub(crate) fn exit(&self) -> Option<Exit> {
        self.report.map(|report| report.exit)
    }

    /// Waits until bytes have moved, the program has ended, or a tick is due, and says if one is.
    pub(crate) fn wait(&mut self) -> io::Result<bool> {
        Self::wait_for_any(&mut [self])
    }

    /// Like [`wait`](Self::wait), for all the running programs that were started beside each other.
    pub(crate) fn wait_for_any(processes: &mut [&mut Self]) -> io::Result<bool> {
        processes.iter_mut().try_for_each(|process| process.choose_channels())?;
        let poller = processes[0].poller.clone();
        let is_tick = poller.wait(|owner, channel| {
            let process = processes.iter_mut().find(|process| process.launcher.server_pid == owner);
            process.map_or(Ok(()), |process| process.handle(channel))
        })?;
        if is_tick {
            processes[0].launcher.interrupt().check()?;
        }
        Ok(is_tick)
    }

    /// Whether a [`wait`](Self::wait) would return within `time`.
    pub(crate) fn is_ready_within(&mut self, time: Duration) -> io::Result<bool> {
        self.choose_channels()?;
        Ok(self.poller.is_ready_within(time))
    }

    /// Has the poller wait on just the channels from which something is expected.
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

    fn take_status(&mut self) -> io::Result<()> {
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
        // The programs beside it go on using the poller.
        if Rc::strong_count(&self.poller) > 1 { self.choose_channels() } else { Ok(()) }
    }

    fn look(&mut self, has_moved: bool) {
        let mut traffic = std::mem::take(&mut self.traffic);
        let is_in_move = self.watch.is_in_move();
        self.watch.look(has_moved, || {
            let has_output = self.stdout.has_more();
            traffic.has_talked |= has_output || self.stderr.has_more();
            traffic.is_pending =
                is_in_move && (has_output || self.stdout.pending().contains(&b'\n'));
            traffic.written = self.stdout.total();
            traffic
        });
    }

    /// Measures a program that the referee is still waiting for, at a tick.
    pub(crate) fn check(&mut self) -> io::Result<Option<Breach>> {
        if self.report.is_some() {
            return Ok(None);
        }
        self.look(false);
        if let Some(breach) = self.watch.resource_breach().or_else(|| self.output_breach()) {
            return Ok(Some(breach));
        }
        if self.watch.is_done_lingering(self.stdout.is_closed()) {
            return self.stop().map(|_| None);
        }
        self.watch.check_starvation()?;
        Ok(self.watch.time_breach(true))
    }

    /// Like [`check`](Self::check), for a program that owes a move and might never make it.
    pub(crate) fn check_move(&mut self) -> io::Result<Option<Breach>> {
        let breach = self.check()?;
        let is_suspect = match breach {
            Some(Breach::Time { reading, .. }) => reading,
            Some(_) => false,
            None => self.report.is_none() && self.watch.has_lain_still(),
        };
        // With its stdout closed no flush would help, so it runs into its time limit.
        let is_stalled = is_suspect && !self.stdout.is_closed() && self.is_stalled();
        Ok(if is_stalled { Some(Breach::Stalled) } else { breach })
    }

    /// Whether it waits for input that has not been sent, and nothing else can wake it.
    pub(crate) fn is_stalled(&mut self) -> bool {
        if !self.stdin.is_open_and_empty() || !self.watch.only_input_can_wake_it() {
            return false;
        }
        self.look(false);
        self.watch.still_for().is_some()
    }

    /// Whether, as of the last check, it has read all its input and a thread waits for more.
    pub(crate) fn wants_input(&self) -> bool {
        self.stdin.is_open_and_empty() && self.watch.is_reading()
    }

    /// Whether, as of the last check, a thread was on a core or waiting for one.
    pub(crate) fn is_runnable(&self) -> bool {
        self.watch.is_runnable()
    }

    /// Its CPU time as of the last check.
    pub(crate) fn cpu(&self) -> Duration {
        self.watch.cpu()
    }

    /// Its time on the fair clock as of the last check.
    pub(crate) fn own_time(&self) -> Duration {
        self.watch.own_time()
    }

    /// Whether its stdin is full, with more waiting behind it.
    pub(crate) fn is_backed_up(&self) -> bool {
        self.stdin.is_backed_up()
    }

    /// Whether its stdin is open, and holds something that it has yet to read.
    pub(crate) fn has_unread_input(&self) -> bool {
        self.stdin.pipe().is_some() && !self.has_read_all()
    }

    /// Whether it has read all that it was sent.
    pub(crate) fn has_read_all(&self) -> bool {
        self.stdin.is_open_and_empty()
    }

    /// Leaves up to this much of its sleep uncharged at the next check: it waited for the other side.
    pub(crate) fn excuse(&mut self, time: Duration) {
        self.traffic.excused += time;
    }

    /// Notes that it has spent this long waiting for its turn. Only its CPU time counts for that.
    pub(crate) fn excuse_turn(&mut self, time: Duration) {
        self.excuse(time);
        self.watch.note_out_of_turn(time);
    }

    /// Like [`excuse_turn`](Self::excuse_turn), at the moment when its turn comes.
    pub(crate) fn waited_for_turn(&mut self, time: Duration) {
        self.excuse_turn(time);
        // The look uses up the excuse, which would otherwise cover sleep in its own turn too.
        if time >= QUICK_MOVE && self.report.is_none() {
            self.look(false);
        }
    }

    fn output_breach(&self) -> Option<Breach> {
        let (limit, bytes) = (self.watch.limits.output, self.stdout.total() + self.stderr.total());
        if self.watch.limits.counts_stderr && bytes > limit {
            return Some(Breach::Answer { bytes });
        }
        let breach = self.launcher.workdir().ok()?.breach(limit);
        let file_too_large = self.exit() == Some(Exit::Signal(libc::SIGXFSZ));
        breach.or(file_too_large.then_some(Breach::Folder { bytes: limit + 1 }))
    }

    /// Starts the clock of the next move.
    pub(crate) fn begin_move(&mut self) {
        self.watch.begin_move();
    }

    /// The time that the current move has taken, or without moves the whole match, if it is legal.
    pub(crate) fn time_of_move(&mut self) -> Result<Duration, Breach> {
        if let Some(time) = self.watch.quick_move() {
            return Ok(time);
        }
        self.traffic.has_talked = true;
        self.look(true);
        self.watch.time_breach(false).map_or(Ok(self.watch.move_time()), Err)
    }

    /// The time of the current move as of the last check, legal or not.
    pub(crate) fn time_so_far(&self) -> Duration {
        self.watch.move_time()
    }

    /// The last check of memory, processes and the working folder, when the game is decided.
    pub(crate) fn check_resources(&mut self) -> io::Result<Option<Breach>> {
        self.watch.end_move();
        let breach = self.settle()?;
        if let Some(peak) = self.watch.living_peak().filter(|_| self.report.is_none()) {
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

    /// Waits until it has ended, or has read all its input and sleeps. A program that wrote its
    /// moves ahead would otherwise be measured at whatever point it had happened to reach.
    fn settle(&mut self) -> io::Result<Option<Breach>> {
        let (mut pause, mut grown) = (Duration::from_micros(50), None);
        // Most programs are just about to read again, and only need the core for it.
        std::thread::yield_now();
        while self.report.is_none() {
            self.look(true);
            let breach = self.watch.resource_breach().or_else(|| self.output_breach());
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

    /// Closes its stdin and gives it a moment to end by itself, unless it floods its stdout.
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

    fn stop(&mut self) -> io::Result<Report> {
        loop {
            if let Some(report) = self.report {
                return Ok(report);
            }
            self.launcher.kill()?;
            self.take_status()?;
        }
    }

    /// Ends it, if it has not ended. What it wrote stays in the outlets.
    pub(crate) fn finish(&mut self) -> io::Result<Ending> {
        let report = self.stop()?;
        Ok(Ending {
            exit: report.exit,
            cpu: self.watch.cpu(),
            wall: self.watch.launched.elapsed(),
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
