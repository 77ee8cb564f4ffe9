//! The fair clock: a program's own time is its CPU time plus its sleep.
//!
//! The kernel does not report sleep, so it is worked out. Say that 100 ms pass between two
//! readings, in which the program ran for 10 ms and waited 60 ms for a core. The other 30 ms are
//! sleep, and the program is charged 40 ms.
//!
//! The kernel reports a wait for a core only once it is over. Had the program still been waiting
//! at the second reading, those 30 ms might be part of that wait. So they are set aside, and count
//! as sleep only when no thread is runnable, or when the program has just moved.
//!
//! The kernel can also hold a program back, for a disk or for a lock. Every program that starts
//! takes a lock on the C library, and its holder may be waiting for a core. No count tells that
//! from sleep, so time in which it may have happened is not charged.

use std::time::Duration;

/// Running totals since the program started, and the state of things at one moment.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Reading {
    pub wall: Duration,
    pub cpu: Duration,
    /// The part of `cpu` that was counted while a virtual machine's host had the core.
    pub stolen: Duration,
    /// Finished waits for a core.
    pub waited: Duration,
    /// The referee's own work and waits for a core.
    pub referee: Duration,
    /// How long the referee was kept off its core while it took this reading, after `wall`.
    pub held_up: Duration,
    pub is_runnable: bool,
    /// The kernel holds a thread back, or has had it wait for a disk since the last reading.
    pub is_held: bool,
    /// None of the program's processes is alive, though its launcher may have yet to say so.
    pub is_dead: bool,
    /// Some thread gave up its core of its own accord since the last reading.
    pub has_blocked: bool,
    /// Threads came or went since the last reading, taking their waits with them.
    pub has_changed: bool,
    /// Other programs want more cores than the machine has. This is only looked up if it matters.
    pub is_crowded: bool,
    /// Bytes moved since the last reading, so the program may have been waiting for the referee.
    pub has_talked: bool,
    /// Time since the last reading in which the program may have been waiting for a judge.
    pub excused: Duration,
}

#[derive(Default)]
pub(super) struct Clock {
    period: Duration,
    last: Reading,
    /// At the last reading the program had just moved, or was waiting for a judge or a rival.
    was_out_of_turn: bool,
    sleep: Duration,
    /// Nanoseconds that are sleep unless a wait that is still going on explains them.
    unexplained: i128,
    /// Nanoseconds in which the program was runnable throughout, and that no reported wait explains
    /// yet.
    kept_waiting: i128,
    wall: Duration,
    /// Time on a machine with room, in which processes came and went, or the kernel held one back.
    unmeasured: Duration,
}

impl Clock {
    /// A clock that is read at least once a `period`.
    pub(super) fn new(period: Duration) -> Self {
        let last = Reading { is_runnable: true, ..Reading::default() };
        Self { period, last, ..Self::default() }
    }

    pub(super) fn advance(&mut self, now: Reading, has_moved: bool) {
        let last = std::mem::replace(&mut self.last, now);
        let since = |part: fn(&Reading) -> Duration| part(&now).saturating_sub(part(&last));
        let nanos = |time: Duration| time.as_nanos() as i128;
        let wall = since(|reading| reading.wall);
        let mut gap = nanos(wall) - nanos(since(|r| r.cpu)) - nanos(since(|r| r.waited));
        let referee = since(|r| r.referee);
        // The referee shares the core and sleeps for a period at most. If it lost more time than
        // that, the host had the core, or the referee was stopped, as by Ctrl-Z.
        let lost = wall.saturating_sub(referee + 2 * self.period);
        // Excused time is worked out before the reading, and the referee can be held up in between.
        // It can also be held up after the last reading, before it has worked out the next excused
        // time.
        let is_excused = !now.excused.is_zero();
        let was_out_of_turn = std::mem::replace(&mut self.was_out_of_turn, has_moved || is_excused);
        let may_wait_for_referee = now.has_talked || is_excused || was_out_of_turn;
        // Waits that ended while the referee was held up in the last reading were counted in that
        // reading, though they belong to this interval.
        let not_its_own =
            lost + last.held_up + if may_wait_for_referee { referee } else { Duration::ZERO };
        let unused_allowance = (nanos(not_its_own) - gap.max(0)).max(0);
        if gap > 0 {
            gap = (gap - nanos(not_its_own)).max(0);
        }
        if gap > 0 {
            gap = (gap - nanos(now.excused)).max(0);
        }
        // On a busy core, the launcher can take long to report the end.
        if last.is_dead && now.is_dead {
            gap = gap.min(0);
        }
        let is_runnable_throughout = last.is_runnable && now.is_runnable && !now.has_blocked;
        if is_runnable_throughout || gap < 0 {
            let balance = self.kept_waiting + gap;
            (self.kept_waiting, gap) = (balance.max(0), balance.min(0));
        }
        self.unexplained += gap;
        if now.is_held || last.is_held {
            self.forgive(nanos(wall.saturating_sub(since(|r| r.cpu))));
        } else if last.is_runnable && !is_runnable_throughout {
            // The program may have been held back unseen, for as long as the referee was late.
            if may_wait_for_referee {
                self.forgive(unused_allowance);
            } else if now.is_runnable {
                self.forgive(nanos(referee));
            }
        }
        if now.has_changed && (now.is_runnable || last.is_runnable) {
            self.unexplained = self.unexplained.min(0);
        }
        // The program has lost the core since it moved. That wait is not reported yet, and takes
        // the place of an earlier one in what was set aside. The referee has been waiting for just
        // as long.
        if has_moved && now.is_runnable {
            self.unexplained =
                self.unexplained.min(self.unexplained + self.kept_waiting - unused_allowance);
        }
        if has_moved || !now.is_runnable {
            self.sleep += Duration::from_nanos(self.unexplained.max(0) as u64);
            (self.unexplained, self.kept_waiting) = (0, 0);
        }
        let own_turn = wall.saturating_sub(now.excused);
        self.wall += own_turn.min(Duration::from_secs(1));
        if (now.has_changed || now.is_held) && !now.is_crowded {
            self.unmeasured += own_turn.min(self.period);
        }
    }

    /// Drops up to this many nanoseconds of what was set aside. The latest gap alone would not do:
    /// an earlier wait that is reported in the same interval hides as much of a hold.
    fn forgive(&mut self, mut time: i128) {
        for set_aside in [&mut self.unexplained, &mut self.kept_waiting] {
            let part = time.min(*set_aside).max(0);
            *set_aside -= part;
            time -= part;
        }
    }

    /// Adds sleep that is known from other evidence than the readings.
    pub(super) fn add_sleep(&mut self, time: Duration) {
        self.sleep += time;
    }

    pub(super) fn spent(&self) -> Spent {
        let cpu = self.last.cpu.saturating_sub(self.last.stolen);
        Spent { own: cpu + self.sleep, cpu, wall: self.wall, unmeasured: self.unmeasured }
    }
}

/// Time on each of the clocks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Spent {
    /// What the program is charged.
    pub own: Duration,
    pub cpu: Duration,
    /// Wall-clock time, less any for which the referee was stopped or a judge was working.
    pub wall: Duration,
    /// The part of `wall` in which the program may have worked unseen, in processes that were soon
    /// gone, or may have had the kernel hold it back on purpose.
    pub unmeasured: Duration,
}

impl Spent {
    pub(super) fn since(self, earlier: Self) -> Self {
        Self {
            own: self.own.saturating_sub(earlier.own),
            cpu: self.cpu.saturating_sub(earlier.cpu),
            wall: self.wall.saturating_sub(earlier.wall),
            unmeasured: self.unmeasured.saturating_sub(earlier.unmeasured),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(wall: u64, cpu: u64, waited: u64, is_runnable: bool) -> Reading {
        let [wall, cpu, waited] = [wall, cpu, waited].map(Duration::from_millis);
        // A referee that is kept waiting throughout has lost no time.
        Reading { wall, cpu, waited, is_runnable, referee: wall, ..Reading::default() }
    }

    fn charged(readings: &[Reading]) -> u128 {
        let mut clock = Clock::new(Duration::from_millis(10));
        for &reading in readings {
            clock.advance(reading, false);
        }
        clock.spent().own.as_millis()
    }

    #[test]
    fn a_wait_for_a_core_is_free_before_and_after_the_kernel_reports_it() {
        assert_eq!(charged(&[at(100, 5, 0, true)]), 5);
        assert_eq!(charged(&[at(100, 5, 0, true), at(110, 10, 100, false)]), 10);
    }

    #[test]
    fn a_wait_that_follows_a_move_is_not_taken_for_sleep() {
        let mut clock = Clock::new(Duration::from_millis(10));
        clock.advance(Reading { has_blocked: true, ..at(30, 1, 0, true) }, false);
        // The program got the core after 29 ms, worked for 4, wrote its line, and has waited 30 ms
        // since.
        clock.advance(Reading { has_talked: true, ..at(64, 5, 29, true) }, true);
        assert_eq!(clock.spent().own.as_millis(), 5);
    }

    #[test]
    fn a_reading_that_was_held_up_does_not_turn_a_wait_into_sleep() {
        // The program was read at 50 ms, not 10, by when it had waited for 40 more and gone to
        // sleep.
        let torn = Reading { held_up: Duration::from_millis(40), ..at(10, 1, 49, false) };
        assert_eq!(charged(&[torn, at(55, 1, 49, false)]), 6);
    }

    #[test]
    fn sleep_is_charged_even_after_threads_have_starved_each_other() {
        assert_eq!(charged(&[at(10, 1, 0, false), at(50, 1, 0, false)]), 50);
        assert_eq!(charged(&[at(20, 20, 900, false), at(60, 20, 900, false)]), 60);
    }

    #[test]
    fn the_waits_of_a_child_that_has_ended_are_not_taken_for_sleep() {
        let after = Reading { has_changed: true, ..at(110, 6, 0, false) };
        assert_eq!(charged(&[at(100, 5, 0, true), after]), 6);
    }

    #[test]
    fn a_program_that_has_ended_does_not_sleep_while_its_launcher_waits_for_a_core() {
        let dead = |wall| Reading { is_dead: true, has_changed: true, ..at(wall, 6, 0, false) };
        assert_eq!(charged(&[at(100, 5, 0, true), dead(110), dead(130), dead(160)]), 6);
    }

    #[test]
    fn brief_processes_count_towards_the_cap_only_while_the_machine_has_room() {
        let unmeasured = |is_crowded| {
            let mut clock = Clock::new(Duration::from_millis(10));
            clock.advance(Reading { has_changed: true, is_crowded, ..at(10, 1, 0, true) }, false);
            clock.advance(at(900, 1, 0, true), false);
            clock.spent().unmeasured.as_millis()
        };
        assert_eq!([unmeasured(false), unmeasured(true)], [10, 0]);
    }

    #[test]
    fn a_late_referee_is_not_the_programs_fault() {
        let late = Reading { has_talked: true, ..at(500, 2, 0, false) };
        assert_eq!(charged(&[Reading { referee: Duration::from_millis(498), ..late }]), 2);
        assert_eq!(charged(&[Reading { referee: Duration::ZERO, ..late }]), 20);
    }

    #[test]
    fn nor_is_a_referee_that_is_late_while_another_has_the_turn() {
        let [excused, referee] = [5, 25].map(Duration::from_millis);
        assert_eq!(charged(&[Reading { excused, referee, ..at(30, 0, 0, false) }]), 0);
    }

    #[test]
    fn nor_is_one_that_loses_the_core_as_it_passes_a_move_on() {
        let mut clock = Clock::new(Duration::from_millis(10));
        clock.advance(Reading { has_talked: true, ..at(8, 8, 0, false) }, true);
        clock.advance(at(73, 8, 0, false), false);
        assert_eq!(clock.spent().own.as_millis(), 8);
        clock.advance(at(83, 8, 0, false), false);
        assert_eq!(clock.spent().own.as_millis(), 18);
    }

    #[test]
    fn time_that_the_host_takes_is_neither_sleep_nor_work() {
        assert_eq!(charged(&[at(5, 5, 0, true), at(95, 10, 0, true), at(100, 15, 0, false)]), 15);
        let paused = Reading { stolen: Duration::from_millis(80), ..at(100, 100, 0, true) };
        assert_eq!(charged(&[paused]), 20);
    }

    #[test]
    fn short_sleeps_between_two_readings_are_charged() {
        let dozing = Reading { has_blocked: true, referee: Duration::ZERO, ..at(10, 2, 0, true) };
        assert_eq!(charged(&[dozing, at(11, 3, 0, false)]), 11);
    }

    #[test]
    fn a_wait_for_a_lock_in_the_kernel_is_not_sleep() {
        let held = |wall| Reading { is_held: true, ..at(wall, 1, 0, false) };
        let freed = Reading { has_blocked: true, ..at(90, 3, 20, true) };
        assert_eq!(charged(&[held(5), held(55), freed, at(92, 5, 20, false)]), 5);
        assert_eq!(charged(&[held(55), at(65, 1, 0, false), at(95, 1, 0, false)]), 31);
    }

    #[test]
    fn nor_is_one_that_a_late_referee_may_have_missed() {
        // The program waits 40 ms for the core, runs for 2, is held back for 40, and runs again.
        let blocked =
            |wall, cpu, waited| Reading { has_blocked: true, ..at(wall, cpu, waited, true) };
        let on_time = Reading { referee: Duration::from_millis(21), ..blocked(41, 1, 0) };
        for has_talked in [false, true] {
            let after = Reading { has_talked, ..blocked(83, 3, 40) };
            assert_eq!(charged(&[on_time, after, at(85, 5, 40, false)]), 5);
        }
    }
}
