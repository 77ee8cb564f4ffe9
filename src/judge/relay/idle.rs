//! Decides when an interactive judge counts as waiting for more input, if that cannot be proved.
//!
//! Once the program has ended, the judge is shown the end of file only when it asks for more. A
//! judge with one thread is seen to ask. One with other threads or timers, such as a JVM, might
//! still rule without it, so it must be seen to have stopped working for a while.

use std::time::Duration;

use super::JudgeLook;

/// How long such a judge must have slept in a read.
const READER: Duration = Duration::from_millis(250);
/// How long the judge must have slept in a read if the program has failed, since the blame then depends
/// on it.
const READER_AFTER_FAILURE: Duration = Duration::from_secs(1);
/// How much time a judge that has read everything, but is never seen in a read, gets to rule.
const POLLER: Duration = Duration::from_secs(10);

/// Adds up the judge's own sleep and work. Its wait for a core is left out, so load changes nothing.
#[derive(Default)]
pub(super) struct JudgeIdle {
    cpu: Option<Duration>,
    asleep_in_read: Duration,
    since_last_input: Duration,
}

impl JudgeIdle {
    /// Takes in a look that came `elapsed` after the last, and says whether the judge now counts as
    /// waiting.
    pub(super) fn is_waiting(
        &mut self,
        look: JudgeLook,
        elapsed: Duration,
        has_player_failed: bool,
    ) -> bool {
        let worked = look.cpu.saturating_sub(self.cpu.replace(look.cpu).unwrap_or(look.cpu));
        // One look says little about a long gap before it, so only a part of such a gap counts.
        let gap = elapsed.min(READER / 10);
        let slept = if look.is_runnable { Duration::ZERO } else { gap.saturating_sub(worked) };
        let extend =
            |sum: Duration, holds: bool, more| if holds { sum + more } else { Duration::ZERO };
        self.asleep_in_read = extend(self.asleep_in_read, look.is_reading == Some(true), slept);
        self.since_last_input = extend(self.since_last_input, look.has_read_all, slept + worked);
        self.asleep_in_read >= if has_player_failed { READER_AFTER_FAILURE } else { READER }
            || self.since_last_input >= POLLER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After how many ticks of 10 ms a judge that always looks the same counts as waiting.
    fn ticks_until_waiting(look: JudgeLook, has_player_failed: bool) -> Option<usize> {
        let mut idle = JudgeIdle::default();
        (1..5000).find(|_| idle.is_waiting(look, Duration::from_millis(10), has_player_failed))
    }

    #[test]
    fn a_reader_is_believed_sooner_than_a_poller_and_later_if_blame_depends_on_it() {
        let poller = JudgeLook { has_read_all: true, ..JudgeLook::default() };
        let reader = JudgeLook { is_reading: Some(true), ..poller };
        assert_eq!(ticks_until_waiting(reader, false), Some(25));
        assert_eq!(ticks_until_waiting(reader, true), Some(100));
        assert_eq!(ticks_until_waiting(poller, false), Some(1000));
    }

    #[test]
    fn a_judge_that_waits_for_a_core_or_has_input_left_is_never_waiting() {
        let reader =
            JudgeLook { is_reading: Some(true), has_read_all: true, ..JudgeLook::default() };
        let starved = JudgeLook { is_runnable: true, ..reader };
        assert_eq!(ticks_until_waiting(starved, false), None);
        assert_eq!(ticks_until_waiting(JudgeLook::default(), false), None);
    }
}
