//! Decides when an interactive judge counts as waiting for more input, if that cannot be proved.
//!
//! Once the program has ended, the judge is shown the end of file only when it asks for more. A
//! judge with one thread is seen to ask. One with other threads or timers, such as a JVM, might
//! still rule without it, so it must be seen to have stopped working for a while.

use std::time::Duration;

/// How long such a judge must have slept in a read.
const READER: Duration = Duration::from_millis(250);
/// How long the judge must have slept in a read if the program has failed, since the blame then depends
/// on it.
const READER_AFTER_FAILURE: Duration = Duration::from_secs(1);
/// How much time a judge that has read everything, but is never seen in a read, gets to rule.
const POLLER: Duration = Duration::from_secs(10);

/// The judge at one tick.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Look {
    /// The wall-clock time since the last tick.
    pub elapsed: Duration,
    /// The judge's CPU time so far.
    pub cpu: Duration,
    pub is_runnable: bool,
    pub is_reading: bool,
    pub has_read_all: bool,
}

/// Adds up the judge's own sleep and work. Its wait for a core is left out, so load changes nothing.
#[derive(Default)]
pub(super) struct JudgeIdle {
    cpu: Option<Duration>,
    asleep_in_read: Duration,
    since_last_input: Duration,
}

impl JudgeIdle {
    /// Takes in one tick, and says whether the judge now counts as waiting.
    pub(super) fn is_waiting(&mut self, look: Look, has_player_failed: bool) -> bool {
        let worked = look.cpu.saturating_sub(self.cpu.replace(look.cpu).unwrap_or(look.cpu));
        // One look says little about a long gap before it, so only a part of such a gap counts.
        let gap = look.elapsed.min(READER / 10);
        let slept = if look.is_runnable { Duration::ZERO } else { gap.saturating_sub(worked) };
        let extend =
            |sum: Duration, holds: bool, more| if holds { sum + more } else { Duration::ZERO };
        self.asleep_in_read = extend(self.asleep_in_read, look.is_reading, slept);
        self.since_last_input = extend(self.since_last_input, look.has_read_all, slept + worked);
        self.asleep_in_read >= if has_player_failed { READER_AFTER_FAILURE } else { READER }
            || self.since_last_input >= POLLER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After how many ticks of 10 ms a judge that always looks the same counts as waiting.
    fn ticks_until_waiting(look: Look, has_player_failed: bool) -> Option<usize> {
        let (mut idle, look) =
            (JudgeIdle::default(), Look { elapsed: Duration::from_millis(10), ..look });
        (1..5000).find(|_| idle.is_waiting(look, has_player_failed))
    }

    #[test]
    fn a_reader_is_believed_sooner_than_a_poller_and_later_if_blame_depends_on_it() {
        let poller = Look { has_read_all: true, ..Look::default() };
        let reader = Look { is_reading: true, ..poller };
        assert_eq!(ticks_until_waiting(reader, false), Some(25));
        assert_eq!(ticks_until_waiting(reader, true), Some(100));
        assert_eq!(ticks_until_waiting(poller, false), Some(1000));
    }

    #[test]
    fn a_judge_that_waits_for_a_core_or_has_input_left_is_never_waiting() {
        let starved =
            Look { is_runnable: true, is_reading: true, has_read_all: true, ..Look::default() };
        assert_eq!(ticks_until_waiting(starved, false), None);
        assert_eq!(ticks_until_waiting(Look::default(), false), None);
    }
}
