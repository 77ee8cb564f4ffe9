//! Holds a running program to its limits on time, memory and processes.

mod clock;
pub(super) mod procfs;
mod tree;
mod waits;

use std::fs::File;
use std::time::{Duration, Instant};

use self::clock::{Clock, Reading, Spent};
use self::procfs::Schedule;
use self::tree::Tree;
use self::waits::Waits;
use super::launcher::Report;
use super::{Breach, Limits, TimeLimit};

/// A move this short is charged its wall-clock time, since a look at `/proc` would cost more.
const QUICK_MOVE: Duration = Duration::from_millis(1);
/// How long a program must have lain still before it is called stalled.
const STILLNESS: Duration = Duration::from_millis(50);

/// What the pipes have to say about the time since the last look.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Traffic {
    pub has_talked: bool,
    pub excused: Duration,
}

struct Move {
    limit: TimeLimit,
    began: Instant,
    before: Spent,
    /// How much of it is in `unread` already. A move can be several lines.
    counted: Duration,
}

pub(super) struct Watch {
    pub limits: Limits,
    root: u32,
    stdin: u64,
    always_catches_alarm: bool,
    started: Instant,
    referee_before: Duration,
    tree: Tree,
    clock: Clock,
    current: Option<Move>,
    moves: u64,
    /// The quick moves since the last look.
    unread: Duration,
    still_since: Option<Instant>,
    peak_memory: u64,
    next_share_count: Instant,
}

impl Watch {
    /// Starts the clock for the program under the launcher `root`, whose input pipe is `stdin`.
    pub(super) fn new(limits: &Limits, root: u32, stdin: u64, always_catches_alarm: bool) -> Self {
        let started = Instant::now();
        Self {
            limits: limits.clone(),
            root,
            stdin,
            always_catches_alarm,
            started,
            referee_before: referee_busy(),
            tree: Tree::default(),
            clock: Clock::new(Self::period(limits)),
            current: None,
            moves: 0,
            unread: Duration::ZERO,
            still_since: None,
            peak_memory: 0,
            next_share_count: started,
        }
    }

    /// How often to look. The clock can be wrong by about this much.
    pub(super) fn period(limits: &Limits) -> Duration {
        let shortest = limits.start_time.min(limits.move_time).min(limits.time);
        (shortest / 20).clamp(Duration::from_millis(1), Duration::from_millis(10))
    }

    /// Reads `/proc`. `traffic` is asked afterwards, so that it covers the look itself.
    pub(super) fn look(&mut self, has_moved: bool, traffic: impl FnOnce() -> Traffic) {
        let (now, referee) = (Instant::now(), referee_busy());
        let (cpu_before, sleeps_before) = (self.tree.cpu, self.tree.sleeps);
        self.tree.look(self.root, self.limits.processes, Self::period(&self.limits));
        let Traffic { has_talked, excused } = traffic();
        let Tree { cpu, waited, is_runnable, has_changed, .. } = self.tree;
        let (wall, referee) = (now - self.started, referee.saturating_sub(self.referee_before));
        let reading = Reading {
            stolen: self.tree.stolen,
            has_blocked: self.tree.sleeps != sleeps_before,
            wall,
            cpu,
            waited,
            referee,
            is_runnable,
            has_changed,
            has_talked,
            excused,
        };
        self.clock.advance(reading, has_moved);
        self.unread = Duration::ZERO;
        let is_still = !is_runnable && !has_changed && !has_talked && cpu == cpu_before;
        self.still_since = is_still.then(|| self.still_since.unwrap_or(now));
    }

    /// Takes in the exact CPU time of a program that has ended.
    pub(super) fn take_report(&mut self, report: &Report) {
        self.tree.cpu = self.tree.cpu.max(report.cpu);
    }

    pub(super) fn begin_move(&mut self) {
        self.moves += 1;
        let limit = if self.moves == 1 { TimeLimit::StartTime } else { TimeLimit::MoveTime };
        let mut before = self.clock.spent();
        before.own += self.unread;
        let began = if self.moves == 1 { self.started } else { Instant::now() };
        self.current = Some(Move { limit, began, before, counted: Duration::ZERO });
    }

    /// The time of the current move, if it was too quick to be worth a look.
    pub(super) fn quick_move(&mut self) -> Option<Duration> {
        let current = self.current.as_mut()?;
        let wall = current.began.elapsed();
        let is_quick = wall < QUICK_MOVE.min(current.limit.of(&self.limits));
        is_quick.then(|| {
            self.unread += wall - std::mem::replace(&mut current.counted, wall);
            wall
        })
    }

    /// Its own time in the current move, or without moves in the whole match.
    pub(super) fn move_time(&self) -> Duration {
        let before = self.current.as_ref().map(|current| current.before);
        self.clock.spent().since(before.unwrap_or_default()).own
    }

    pub(super) fn end_move(&mut self) {
        self.current = None;
    }

    /// The wall-clock cap binds only while the referee is still waiting.
    pub(super) fn time_breach(&self, is_waiting: bool) -> Option<Breach> {
        let total = self.clock.spent();
        let current =
            self.current.iter().map(|current| (current.limit, total.since(current.before)));
        let (limit, spent) = current.chain([(TimeLimit::Time, total)]).find(|(limit, spent)| {
            let allowed = limit.of(&self.limits);
            !self.limits.no_time_limits
                && (spent.own > allowed || is_waiting && spent.wall > Limits::wall_cap(allowed))
        })?;
        let reading = is_waiting && self.waits().for_input;
        Some(Breach::Time {
            limit,
            used: spent.own,
            cpu: spent.cpu.min(spent.own),
            wall: spent.wall,
            reading,
        })
    }

    pub(super) fn resource_breach(&mut self) -> Option<Breach> {
        if self.tree.tasks > self.limits.processes {
            return Some(Breach::Processes { count: self.tree.tasks });
        }
        let resident = self.tree.resident();
        if self.tree.members.len() == 1 {
            return self.note_memory(resident);
        }
        let began = Instant::now();
        if resident <= self.peak_memory
            || resident <= self.limits.memory && began < self.next_share_count
        {
            return None;
        }
        let mut shares = self.tree.proportional();
        self.next_share_count = began + began.elapsed() * 20;
        // Between `vfork` and `exec`, and while they fork, two processes can report the same pages.
        if shares > self.limits.memory {
            std::thread::sleep(Duration::from_millis(2));
            shares = shares.min(self.tree.proportional());
        }
        self.note_memory(shares)
    }

    /// The peak of its largest living process, which catches an excess between two looks.
    pub(super) fn living_peak(&self) -> Option<u64> {
        self.tree.largest_peak()
    }

    pub(super) fn note_memory(&mut self, bytes: u64) -> Option<Breach> {
        self.peak_memory = self.peak_memory.max(bytes);
        (bytes > self.limits.memory).then_some(Breach::Memory { bytes })
    }

    pub(super) fn peak_memory(&self) -> u64 {
        self.peak_memory
    }

    /// How long no thread has run and no byte has moved.
    pub(super) fn still_for(&self) -> Option<Duration> {
        self.still_since.map(|since| since.elapsed())
    }

    pub(super) fn has_settled(&self) -> bool {
        self.still_for().is_some_and(|time| time >= STILLNESS)
    }

    pub(super) fn is_reading(&self) -> bool {
        self.waits().for_input
    }

    /// Whether only input can wake it. Threads are read one by one, so the caller must look again
    /// and find that none has run meanwhile.
    pub(super) fn only_input_can_wake_it(&self) -> bool {
        self.waits() == Waits { for_input: true, untimed: true }
    }

    fn waits(&self) -> Waits {
        Waits::of(&self.tree.members, self.stdin, self.always_catches_alarm)
    }

    pub(super) fn is_runnable(&self) -> bool {
        self.tree.is_runnable
    }

    pub(super) fn cpu(&self) -> Duration {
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

/// This thread's time on a core and waiting for one.
fn referee_busy() -> Duration {
    let waited = own_schedule().waited;
    // The file's CPU time lags by up to a scheduler tick for a thread that is running.
    let ran = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    waited + Duration::try_from(ran).unwrap_or_default()
}
