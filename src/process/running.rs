//! A program while it runs.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::time::{self, Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags};

use super::launcher::Report;
use super::pipes::{Inlet, Outlet};
use super::watch::{Traffic, Watch};
use super::{Breach, Exit, Launch, Launcher, Limits};

const STDIN: u64 = 0;
const STDOUT: u64 = 1;
const STDERR: u64 = 2;
const ENDED: u64 = 3;
const TICK: u64 = 4;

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
    events: OwnedFd,
    ticks: OwnedFd,
    stdin: Inlet,
    waits_for_room: bool,
    pub stdout: Outlet,
    pub stderr: Outlet,
    watch: Watch,
    /// The clock starts later, so as not to charge for the launcher's work.
    launched: Instant,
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
        launcher.interrupt().check()?;
        let (stdin, their_stdin) =
            if launch.stdin_is_file { Inlet::file(input)? } else { Inlet::new(input)? };
        let (stdout, their_stdout) = Outlet::new()?;
        let (stderr, their_stderr) = Outlet::new()?;
        let stdin_inode = rustix::fs::fstat(&their_stdin)?.st_ino;
        let ticks = ticker(Watch::period(limits))?;
        let events = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        let sources = [
            (stdout.pipe(), STDOUT),
            (stderr.pipe(), STDERR),
            (launcher.socket(), ENDED),
            (ticks.as_fd(), TICK),
        ];
        for (source, token) in sources {
            epoll::add(&events, source, EventData::new_u64(token), EventFlags::IN)?;
        }
        let launched = Instant::now();
        launcher.spawn(
            launch,
            limits,
            [&their_stdin, &their_stdout, &their_stderr].map(AsFd::as_fd),
        )?;
        Ok(Self {
            watch: Watch::new(
                limits,
                launcher.server_pid,
                stdin_inode,
                launch.always_catches_alarm,
            ),
            launched,
            launcher,
            events,
            ticks,
            stdin,
            waits_for_room: false,
            stdout,
            stderr,
            traffic: Traffic { has_talked: true, ..Traffic::default() },
            report: None,
            final_peak: None,
        })
    }

    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.traffic.has_talked = true;
        self.stdin.send(bytes)
    }

    /// Closes its stdin once it has been given all that was sent.
    pub(crate) fn close_stdin(&mut self) -> io::Result<()> {
        self.stdin.close()
    }

    /// How its first process ended. By then all that it wrote is pending in the outlets.
    pub(crate) fn exit(&self) -> Option<Exit> {
        self.report.map(|report| report.exit)
    }

    /// Waits until bytes have moved, the program has ended, or a tick is due, and says if one is.
    pub(crate) fn wait(&mut self) -> io::Result<bool> {
        self.handle_events(None)
    }

    /// Like [`wait`](Self::wait), for two programs at once.
    pub(crate) fn wait_with(&mut self, other: &mut Process<'_>) -> io::Result<bool> {
        self.ask_for_room()?;
        other.ask_for_room()?;
        let mut both =
            [&self.events, &other.events].map(|events| PollFd::new(events, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut both, None))?;
        let now = Timespec::default();
        let [mine, theirs] = both.map(|events| !events.revents().is_empty());
        let ticked = mine && self.handle_events(Some(&now))?;
        if theirs {
            other.handle_events(Some(&now))?;
        }
        Ok(ticked)
    }

    fn ask_for_room(&mut self) -> io::Result<()> {
        if let Some(pipe) =
            self.stdin.pipe().filter(|_| self.stdin.is_backed_up() != self.waits_for_room)
        {
            self.waits_for_room = !self.waits_for_room;
            if self.waits_for_room {
                epoll::add(&self.events, pipe, EventData::new_u64(STDIN), EventFlags::OUT)?;
            } else {
                epoll::delete(&self.events, pipe)?;
            }
        }
        Ok(())
    }

    fn handle_events(&mut self, timeout: Option<&Timespec>) -> io::Result<bool> {
        self.ask_for_room()?;
        let mut space = [MaybeUninit::uninit(); 5];
        let events = match epoll::wait(&self.events, &mut space, timeout) {
            Err(rustix::io::Errno::INTR) => return Ok(false),
            other => other?.0,
        };
        let mut ticked = false;
        for token in events.iter().map(|event| event.data.u64()) {
            self.traffic.has_talked |= token != TICK;
            match token {
                STDIN => self.stdin.pump()?,
                STDOUT | STDERR => {
                    let outlet = if token == STDOUT { &mut self.stdout } else { &mut self.stderr };
                    if !outlet.fill()? && outlet.is_closed() {
                        epoll::delete(&self.events, outlet.pipe())?;
                    }
                }
                ENDED => self.take_report()?,
                _ => {
                    let _ = rustix::io::read(&self.ticks, &mut [0; 8]);
                    self.launcher.interrupt().check()?;
                    ticked = true;
                }
            }
        }
        Ok(ticked)
    }

    fn take_report(&mut self) -> io::Result<()> {
        let mut report = self.launcher.report()?;
        if !report.peak_is_exact {
            report.peak_memory = report.peak_memory.min(self.watch.limits.memory);
        }
        self.report = Some(report);
        self.watch.take_report(&report);
        while self.stdout.fill()? {}
        while self.stderr.fill()? {}
        Ok(())
    }

    fn look(&mut self, has_moved: bool) {
        let mut traffic = std::mem::take(&mut self.traffic);
        self.watch.look(has_moved, || {
            traffic.has_talked |= self.stdout.has_more() || self.stderr.has_more();
            traffic
        });
    }

    /// Measures a program that the referee is still waiting for, at a tick.
    pub(crate) fn check(&mut self) -> Option<Breach> {
        if self.report.is_some() {
            return None;
        }
        self.look(false);
        if let Some(breach) = self.watch.resource_breach().or_else(|| self.folder_breach()) {
            return Some(breach);
        }
        self.watch.time_breach(true)
    }

    /// Like [`check`](Self::check), for a program that owes a move and might never make it.
    pub(crate) fn check_move(&mut self) -> Option<Breach> {
        let breach = self.check();
        let is_suspect = match breach {
            Some(Breach::Time { reading, .. }) => reading,
            Some(_) => false,
            None => self.watch.has_settled(),
        };
        // With its stdout closed no flush would help, so it runs into its time limit.
        if is_suspect && !self.stdout.is_closed() && self.is_stalled() {
            Some(Breach::Stalled)
        } else {
            breach
        }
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

    /// Whether it has read all that it was sent.
    pub(crate) fn has_read_all(&self) -> bool {
        self.stdin.is_open_and_empty()
    }

    /// Leaves up to this much of its sleep uncharged at the next check: it waited for the other side.
    pub(crate) fn excuse(&mut self, time: Duration) {
        self.traffic.excused += time;
    }

    fn folder_breach(&self) -> Option<Breach> {
        let limit = self.watch.limits.output;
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

    /// The last check of memory, processes and the working folder, when the game is decided.
    pub(crate) fn check_resources(&mut self) -> io::Result<Option<Breach>> {
        self.watch.end_move();
        if self.report.is_none() {
            self.look(true);
            if let Some(peak) = self.watch.living_peak() {
                let breach = self.watch.resource_breach().or_else(|| self.watch.note_memory(peak));
                self.final_peak = Some(self.watch.peak_memory());
                return Ok(breach.or_else(|| self.folder_breach()));
            }
        }
        // With no living process left, the report is on its way.
        let report = self.stop()?;
        if report.processes > self.watch.limits.processes {
            return Ok(Some(Breach::Processes { count: report.processes }));
        }
        Ok(self.watch.note_memory(report.peak_memory).or_else(|| self.folder_breach()))
    }

    /// Closes its stdin and gives it a moment to end by itself, unless it floods its stdout.
    pub(crate) fn let_go(&mut self, grace: Duration) -> io::Result<()> {
        self.close_stdin()?;
        let began = Instant::now();
        let is_quiet = |outlet: &Outlet| outlet.pending().len() <= 1 << 20;
        while self.report.is_none() && is_quiet(&self.stdout) && is_quiet(&self.stderr) {
            if self.wait()? && (began.elapsed() >= grace || self.check().is_some()) {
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
            self.take_report()?;
        }
    }

    /// Ends it, if it has not ended. What it wrote stays in the outlets.
    pub(crate) fn finish(&mut self) -> io::Result<Ending> {
        let report = self.stop()?;
        Ok(Ending {
            exit: report.exit,
            cpu: self.watch.cpu(),
            wall: self.launched.elapsed(),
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

fn ticker(period: Duration) -> io::Result<OwnedFd> {
    let flags = TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK;
    let timer = time::timerfd_create(TimerfdClockId::Monotonic, flags)?;
    let period = Timespec::try_from(period).map_err(io::Error::other)?;
    let every_period = Itimerspec { it_interval: period, it_value: period };
    time::timerfd_settime(&timer, TimerfdTimerFlags::empty(), &every_period)?;
    Ok(timer)
}
