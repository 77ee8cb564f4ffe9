//! Measures a running program: its clock, its moves and what it waits for.

mod clock;
mod deadlines;
pub(super) mod procfs;
mod resources;
mod shared_pages;
mod tree;
mod waits;

use std::fs::File;
use std::time::{Duration, Instant};

use self::clock::{Clock, Reading, Spent};
use self::procfs::Schedule;
use self::shared_pages::SharedPages;
use self::tree::Tree;
pub(super) use self::waits::FileId;
pub(crate) use self::waits::can_see_system_calls;
use self::waits::{Nap, Waits};
use super::core::is_crowded;
use super::launcher::Report;
use super::{Limits, TimeLimit};

/// A move this short is charged its wall-clock time, since a look at `/proc` would cost more.
pub(super) const QUICK_MOVE: Duration = Duration::from_millis(1);
/// How long a program must have lain still before it is called stalled.
const STILLNESS: Duration = Duration::from_millis(50);

/// How much own time the processes that outlive the first get to write more.
const LINGERING_TIME: Duration = Duration::from_secs(1);

/// What the pipes have to say about the time since the last look.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Traffic {
    pub has_talked: bool,
    /// All the bytes that have been read from the program's stdout.
    pub written: u64,
    /// The program may have made its move already, in output that the referee has not taken.
    pub is_pending: bool,
}

/// The time after the first process has ended, in which others may still pass its output on.
#[derive(Clone, Copy)]
struct Lingering {
    /// The clock when the first process ended, or at the last output since.
    spent: Spent,
    is_over: bool,
}

struct Move {
    limit: TimeLimit,
    began: Instant,
    before: Spent,
    /// How much of the move's time is in `unread` already. A move can be several lines.
    counted: Duration,
    /// How much of the move's time was other seats' turns.
    out_of_turn: Duration,
    /// When the move was last timed, if it was quick until then.
    quick_until: Option<Instant>,
}

pub(crate) struct Watch {
    pub limits: Limits,
    /// The launcher, until it has reported that the program is gone.
    root: Option<u32>,
    /// The program has one core, which the referee takes from it at each tick.
    shares_core: bool,
    stdin: u64,
    always_catches_alarm: bool,
    /// When the launcher was asked to start the program. The clock starts later, at `started`, so
    /// as not to charge for the launcher's work.
    pub launched: Instant,
    started: Instant,
    referee_before: Duration,
    tree: Tree,
    clock: Clock,
    current: Option<Move>,
    /// The clock when the last move began. It is kept after that move's limit has ceased to apply.
    before_move: Spent,
    moves: u64,
    /// The time of the quick moves since the last look.
    unread: Duration,
    still_since: Option<Instant>,
    peak_memory: u64,
    next_share_count: Instant,
    shared_pages: SharedPages,
    written: u64,
    /// The sleep that the program is known to have asked for in this move, or in the whole match if
    /// that has no moves.
    announced: Duration,
    lingering: Option<Lingering>,
}

impl Watch {
    /// Starts the clock for the program under the launcher `root`, whose input pipe is `stdin`.
    /// `is_apart` says that the program runs on other cores than the referee.
    pub(super) fn new(
        limits: &Limits,
        (root, is_apart): (u32, bool),
        stdin: u64,
        always_catches_alarm: bool,
        launched: Instant,
    ) -> Self {
        // Asking for these figures can cost the referee its core, so the clock starts only
        // afterwards.
        let referee_before = referee_cpu() + own_schedule().waited;
        let started = Instant::now();
        Self {
            limits: limits.clone(),
            root: Some(root),
            shares_core: limits.cores == 1 && !is_apart,
            stdin,
            always_catches_alarm,
            launched,
            started,
            referee_before,
            tree: Tree::default(),
            clock: Clock::new(Self::period(limits)),
            current: None,
            before_move: Spent::default(),
            moves: 0,
            unread: Duration::ZERO,
            still_since: None,
            peak_memory: 0,
            next_share_count: started,
            shared_pages: SharedPages::default(),
            written: 0,
            announced: Duration::ZERO,
            lingering: None,
        }
    }

    /// How often to look. The clock can be wrong by about this much.
    pub(super) fn period(limits: &Limits) -> Duration {
        let shortest = limits.start_time.min(limits.move_time).min(limits.time);
        (shortest / 20).clamp(Duration::from_millis(1), Duration::from_millis(10))
    }

    /// Reads `/proc`. `traffic` is asked afterwards, so that it covers the look itself. A program that
    /// has moved and gone has left nothing there, so its `report` is asked for.
    pub(super) fn look(
        &mut self,
        has_moved: bool,
        excused: Duration,
        report: impl FnOnce() -> Option<Report>,
        traffic: impl FnOnce() -> Traffic,
    ) {
        let (now, ran) = (Instant::now(), referee_cpu());
        let referee = ran + own_schedule().waited;
        let Tree { cpu: cpu_before, sleeps: sleeps_before, major_faults, .. } = self.tree;
        let period = Some(Self::period(&self.limits)).filter(|_| self.shares_core);
        self.tree.look(self.root, self.limits.processes, period);
        if has_moved
            && self.tree.has_vanished
            && let Some(report) = report()
        {
            self.take_report(&report);
        }
        let has_dozed_off = !has_moved && self.tree.runnable == 0 && self.tree.cpu != cpu_before;
        let may_nap = has_dozed_off && excused.is_zero();
        let nap = may_nap.then(|| Nap::of(&self.tree.members, self.stdin)).flatten();
        let Traffic { has_talked, written, is_pending } = traffic();
        let Tree { cpu, waited, runnable, has_changed, .. } = self.tree;
        let is_runnable = runnable > 0;
        let is_held = self.tree.is_held || self.tree.major_faults != major_faults;
        let is_crowded = (has_changed || is_held) && !has_moved && is_crowded(runnable);
        let (wall, referee) = (now - self.started, referee.saturating_sub(self.referee_before));
        let held_up = match now.elapsed() {
            took if took > QUICK_MOVE => took.saturating_sub(referee_cpu().saturating_sub(ran)),
            _ => Duration::ZERO,
        };
        let reading = Reading {
            held_up,
            stolen: self.tree.stolen,
            has_blocked: self.tree.sleeps != sleeps_before,
            wall,
            cpu,
            waited,
            referee,
            is_runnable,
            is_held,
            is_dead: self.tree.members.is_empty(),
            has_changed,
            is_crowded,
            has_talked,
            excused,
        };
        self.clock.advance(reading, has_moved);
        self.unread = Duration::ZERO;
        self.charge_nap(nap.filter(|_| !is_pending), !excused.is_zero());
        let is_still = !is_runnable && !has_changed && !has_talked && cpu == cpu_before;
        self.still_since = is_still.then(|| self.still_since.unwrap_or(now));
        if std::mem::replace(&mut self.written, written) != written
            && let Some(lingering) = self.lingering.as_mut().filter(|lingering| !lingering.is_over)
        {
            lingering.spent = self.clock.spent();
        }
    }

    /// The readings miss sleep while the referee is kept waiting too. So a sleep that the program is
    /// seen to have asked for is the least that it is charged, once that much time has passed.
    fn charge_nap(&mut self, nap: Option<Nap>, is_excused: bool) {
        let (before, began) = match &self.current {
            Some(current) => (current.before, current.began + current.out_of_turn),
            None => (Spent::default(), self.started),
        };
        let spent = self.clock.spent().since(before);
        let slept = spent.own.saturating_sub(spent.cpu);
        self.announced = match nap {
            _ if is_excused || self.lingering.is_some() => Duration::ZERO,
            Some(Nap::For(length)) => self.announced.max(length),
            Some(Nap::Left(rest)) => self.announced.max(slept.saturating_add(rest)),
            None => self.announced,
        };
        let passed = if self.moves > 1 { began } else { self.launched }.elapsed();
        self.clock.add_sleep(self.announced.min(passed).saturating_sub(slept));
    }

    /// What the program is charged. Processes that linger after its last output add nothing.
    fn spent(&self) -> Spent {
        let ended = self.lingering.filter(|lingering| lingering.is_over);
        ended.map_or_else(|| self.clock.spent(), |lingering| lingering.spent)
    }

    /// The program's time on the fair clock.
    pub(crate) fn own_time(&self) -> Duration {
        self.spent().own
    }

    /// Notes that the first process has ended and others have not.
    pub(super) fn begin_lingering(&mut self) {
        self.lingering = Some(Lingering { spent: self.clock.spent(), is_over: false });
    }

    /// Whether the processes that outlive the first have nothing more to pass on, or no more time.
    pub(super) fn is_done_lingering(&mut self, is_stdout_closed: bool) -> bool {
        let Some(Lingering { spent, .. }) = self.lingering else { return false };
        let is_relay = |member| !is_stdout_closed && waits::is_relay(member, self.stdin);
        let is_idle = self.is_asleep() && !self.tree.members.iter().any(is_relay);
        let is_over = is_idle
            || self.clock.spent().since(spent).own > LINGERING_TIME
            || self.time_breach(true).is_some();
        self.lingering = Some(Lingering { spent, is_over });
        is_over
    }

    /// Takes in the exact CPU time of a program that has ended.
    pub(super) fn take_report(&mut self, report: &Report) {
        (self.root, self.tree.cpu) = (None, self.tree.cpu.max(report.cpu));
    }

    pub(super) fn begin_move(&mut self, now: Instant) -> Instant {
        self.moves += 1;
        self.announced = Duration::ZERO;
        let limit = if self.moves == 1 { TimeLimit::StartTime } else { TimeLimit::MoveTime };
        let mut before = self.clock.spent();
        before.own += self.unread;
        self.before_move = before;
        let began = if self.moves == 1 { self.started } else { now };
        self.current = Some(Move {
            limit,
            began,
            before,
            counted: Duration::ZERO,
            out_of_turn: Duration::ZERO,
            quick_until: None,
        });
        began
    }

    /// Notes that this much of the current move was other seats' turns.
    pub(super) fn note_out_of_turn(&mut self, time: Duration) {
        self.current.iter_mut().for_each(|current| current.out_of_turn += time);
    }

    /// The time of the current move, if it was too quick to be worth a look.
    pub(super) fn quick_move(&mut self) -> Option<Duration> {
        let current = self.current.as_mut()?;
        let now = Instant::now();
        let wall = now - current.began;
        let is_quick = wall < QUICK_MOVE.min(current.limit.of(&self.limits));
        current.quick_until = is_quick.then_some(now);
        let wall = wall.saturating_sub(current.out_of_turn);
        is_quick.then(|| {
            self.unread += wall.saturating_sub(std::mem::replace(&mut current.counted, wall));
            wall
        })
    }

    pub(super) fn quick_move_ended(&self) -> Option<Instant> {
        self.current.as_ref()?.quick_until
    }

    /// The program's own time in the current move, or in the whole match if that has no moves.
    pub(crate) fn move_time(&self) -> Duration {
        self.charged(self.spent().since(self.before_move))
    }

    /// The part of `spent` that counts against a time limit.
    fn charged(&self, spent: Spent) -> Duration {
        if self.limits.cpu_time_only { spent.cpu } else { spent.own }
    }

    pub(super) fn is_in_move(&self) -> bool {
        self.current.is_some()
    }

    pub(super) fn end_move(&mut self) {
        (self.current, self.announced) = (None, Duration::ZERO);
    }

    /// How long no thread has run and no byte has moved.
    pub(super) fn still_for(&self) -> Option<Duration> {
        self.still_since.map(|since| since.elapsed())
    }

    /// Whether no thread has run since the look before, and the kernel holds none back.
    pub(super) fn is_asleep(&self) -> bool {
        self.still_since.is_some() && !self.tree.is_held
    }

    pub(super) fn has_lain_still(&self) -> bool {
        self.still_for().is_some_and(|time| time >= STILLNESS)
    }

    pub(super) fn is_reading(&self) -> bool {
        waits::is_reading(&self.tree.members, self.stdin)
    }

    /// Whether only input can wake the program. Threads are read one by one, so the caller must
    /// look again and find that none has run meanwhile.
    pub(super) fn only_input_can_wake_it(&self) -> bool {
        self.waits() == Waits { for_input: true, untimed: true }
    }

    pub(super) fn has_no_timer(&self) -> bool {
        self.waits().untimed
    }

    pub(super) fn has_timed_wait(&self) -> bool {
        waits::has_timed_wait(&self.tree.members)
    }

    pub(super) fn pids(&self) -> impl Iterator<Item = u32> {
        self.tree.members.iter().map(|member| member.pid)
    }

    pub(super) fn blocked_reads(&self) -> Vec<waits::BlockedRead> {
        waits::blocked_reads(&self.tree.members)
    }

    pub(super) fn is_lingering(&self) -> bool {
        self.lingering.is_some()
    }

    fn waits(&self) -> Waits {
        Waits::of(&self.tree.members, self.stdin, self.always_catches_alarm)
    }

    pub(crate) fn is_runnable(&self) -> bool {
        self.tree.runnable > 0
    }

    /// How many of the program's threads are on a core or waiting for one.
    pub(super) fn runnable(&self) -> u64 {
        self.tree.runnable
    }

    /// The waits of all the program's threads for a core.
    pub(crate) fn waited(&self) -> Duration {
        self.tree.waited
    }

    /// How long other programs kept this one off the core. Its own threads keep each other waiting
    /// too, but that leaves no gap in its own time.
    pub(super) fn kept_waiting(&self) -> Duration {
        let spent = self.spent();
        self.tree.waited.min(spent.wall.saturating_sub(spent.own))
    }

    pub(crate) fn cpu(&self) -> Duration {
        self.tree.cpu
    }
}

/// Whether the kernel reports how long threads wait for a core.
pub(crate) fn has_fair_clock() -> bool {
    std::thread::yield_now();
    own_schedule() != Schedule::default()
}

fn own_schedule() -> Schedule {
    thread_local! {
        static SCHEDULE: Option<File> = File::open("/proc/thread-self/schedstat").ok();
    }
    SCHEDULE.with(|file| Schedule::from_file(file.as_ref()?)).unwrap_or_default()
}

/// This thread's time on a core. The figure in its [`Schedule`] lags by up to a scheduler tick.
pub(super) fn referee_cpu() -> Duration {
    let ran = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::try_from(ran).unwrap_or_default()
}
