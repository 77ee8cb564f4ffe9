//! A program while it runs.

mod ending;
mod events;
mod pausing;

use std::io;
use std::os::fd::AsFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub(crate) use self::ending::Ending;
use super::doorbell::Doorbell;
use super::launcher::Report;
use super::pipes::{Inlet, Outlet};
use super::poller::{Channel, Poller};
use super::watch::{QUICK_MOVE, Traffic, Watch};
use super::{Breach, Exit, Launch, Launcher, Limits};

/// A running program. Dropping this ends the program and all its descendants.
pub(crate) struct Process<'a> {
    launcher: &'a Launcher,
    poller: Rc<Poller>,
    /// Which of the program's channels have been added to the poller.
    polled: [bool; Channel::ALL.len()],
    stdin: Inlet,
    pub stdout: Outlet,
    pub stderr: Outlet,
    /// Stdout is left unread, so that a program that keeps writing has to wait.
    pub is_held_back: bool,
    is_paused: bool,
    stderr_bell: Doorbell,
    /// The program has been sent something since the last wait.
    was_sent: bool,
    /// The dialogue was fast at the last wait, and the moves since then have been quick.
    is_fast: bool,
    /// How often stdout has been read ahead since the last wait.
    reads_ahead: u32,
    watch: Watch,
    traffic: Traffic,
    /// How long the program has waited for a judge or a rival since the last look at `/proc`.
    excused: Duration,
    next_check: Instant,
    report: Option<Report>,
    /// The program's peak of memory when the game was decided. What it does later is no part of the
    /// match.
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
        Self::start_on(Rc::new(Poller::new()?), launcher, launch, limits, input)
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
        poller.tick_every(Watch::period(limits))?;
        let watch = Watch::new(
            limits,
            (launcher.server_pid, launcher.is_apart),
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
            is_paused: false,
            stderr_bell: Doorbell::default(),
            was_sent: false,
            is_fast: false,
            reads_ahead: 0,
            traffic: Traffic { has_talked: true, ..Traffic::default() },
            excused: Duration::ZERO,
            next_check: launched,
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

    /// The program's measurements as of the last check.
    pub(crate) fn watch(&self) -> &Watch {
        &self.watch
    }

    /// Whether the program's first process has ended, though others may linger.
    pub(crate) fn has_first_ended(&self) -> bool {
        self.report.is_some() || self.watch.is_lingering()
    }

    /// Whether the program has lain still, and nothing but its pipes can wake it.
    pub(crate) fn is_blocked_for_good(&self) -> bool {
        !self.has_first_ended() && self.watch.has_lain_still() && self.watch.has_no_timer()
    }

    /// Whether, as of the last check, the program sleeps and something besides its pipes can wake
    /// it.
    pub(crate) fn sleeps_with_timer(&self) -> bool {
        !self.has_first_ended() && !self.watch.is_runnable() && self.watch.has_timed_wait()
    }

    /// Whether the program is alive and sleeps. Between its death and the launcher's report of
    /// that, no thread of it is runnable either, so the launcher must have nothing to say.
    pub(crate) fn is_asleep(&mut self) -> bool {
        self.look(false);
        self.watch.is_asleep() && !self.launcher.has_news()
    }

    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.traffic.has_talked |= !bytes.is_empty();
        self.was_sent |= !bytes.is_empty();
        self.stdin.send(bytes)
    }

    /// Closes the program's stdin once all that was sent is in the pipe.
    pub(crate) fn close_stdin(&mut self) -> io::Result<()> {
        self.stdin.close()
    }

    /// How the program's first process ended, once all its processes have ended. All that they
    /// wrote is then in the outlets.
    pub(crate) fn exit(&self) -> Option<Exit> {
        self.report.map(|report| report.exit)
    }

    fn look(&mut self, has_moved: bool) {
        let mut traffic = std::mem::take(&mut self.traffic);
        let (is_in_move, excused) = (self.watch.is_in_move(), std::mem::take(&mut self.excused));
        let report = || self.report.or_else(|| is_in_move.then(|| self.launcher.peek_report())?);
        self.watch.look(has_moved, excused, report, || {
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
        let breach = if self.report.is_some() { Ok(None) } else { self.check_running() };
        // The pause begins afterwards, so that slow checks cannot follow each other without one.
        self.next_check = Instant::now() + Watch::period(&self.watch.limits) * 3 / 4;
        breach
    }

    fn check_running(&mut self) -> io::Result<Option<Breach>> {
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

    /// Whether most of a tick's period has passed since the last [`check`](Self::check).
    pub(crate) fn is_check_due(&self) -> bool {
        Instant::now() >= self.next_check
    }

    /// Like [`check`](Self::check), for a program that owes a move and might never make it.
    pub(crate) fn check_move(&mut self) -> io::Result<Option<Breach>> {
        let breach = self.check()?;
        let is_suspect = match breach {
            Some(Breach::Time { reading, .. }) => reading,
            Some(_) => false,
            None => self.report.is_none() && self.watch.has_lain_still(),
        };
        // No flush would help a program that has closed its stdout, so that one runs into its time
        // limit.
        let is_stalled = is_suspect && !self.stdout.is_closed() && self.is_stalled();
        Ok(if is_stalled { Some(Breach::Stalled) } else { breach })
    }

    /// Whether the program waits for input that has not been sent, and nothing else can wake it.
    pub(crate) fn is_stalled(&mut self) -> bool {
        if !self.stdin.is_open_and_empty() || !self.watch.only_input_can_wake_it() {
            return false;
        }
        self.look(false);
        self.watch.still_for().is_some()
    }

    /// Whether, as of the last check, the program has read all its input and a thread waits for
    /// more.
    pub(crate) fn wants_input(&self) -> bool {
        self.stdin.is_open_and_empty() && self.watch.is_reading()
    }

    /// Whether the program's stdin is full, and more input waits to be written.
    pub(crate) fn is_backed_up(&self) -> bool {
        self.stdin.is_backed_up()
    }

    /// Whether the program's stdin is open, and holds something that it has yet to read.
    pub(crate) fn has_unread_input(&self) -> bool {
        self.stdin.pipe().is_some() && !self.has_read_all()
    }

    /// Whether the program has read all that it was sent.
    pub(crate) fn has_read_all(&self) -> bool {
        self.stdin.is_open_and_empty()
    }

    /// Leaves up to this much sleep uncharged at the next check, since the program was waiting for
    /// a judge or a rival.
    pub(crate) fn excuse(&mut self, time: Duration) {
        self.excused += time;
    }

    /// Notes that the program has spent this long waiting for its turn. Only its CPU time counts
    /// for that time.
    pub(crate) fn excuse_turn(&mut self, time: Duration) {
        self.excuse(time);
        self.watch.note_out_of_turn(time);
    }

    /// Like [`excuse_turn`](Self::excuse_turn), at the moment when the program's turn comes.
    pub(crate) fn waited_for_turn(&mut self, time: Duration) {
        self.excuse_turn(time);
        // A look at `/proc` now uses up the excused time, which would otherwise also cover sleep in
        // the program's own turn.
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

    /// Starts the clock of the next move, and says when that was.
    pub(crate) fn begin_move(&mut self) -> Instant {
        self.watch.begin_move(Instant::now())
    }

    /// Starts the clock of the next move at the moment when the last was timed, which has just been.
    pub(crate) fn begin_move_at_once(&mut self) {
        self.watch.begin_move(self.watch.quick_move_ended().unwrap_or_else(Instant::now));
    }

    /// The time that the current move has taken, or the whole match if it has no moves. An error is
    /// the limit which that time breaks.
    pub(crate) fn time_of_move(&mut self) -> Result<Duration, Breach> {
        if let Some(time) = self.watch.quick_move() {
            return Ok(time);
        }
        // A tick may be due after so long a move, and reading ahead would put it off.
        (self.traffic.has_talked, self.is_fast) = (true, false);
        self.look(true);
        self.watch.time_breach(false).map_or(Ok(self.watch.move_time()), Err)
    }
}
