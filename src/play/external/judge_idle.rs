//! Decides when a judge that is not provably blocked counts as waiting for more input.

use std::time::{Duration, Instant};

use crate::process::Process;

/// How long a judge with other threads or timers must have slept in a read to be believed.
const READER: Duration = Duration::from_millis(250);
/// The same when the program has failed, and so the blame hangs on it.
const READER_AFTER_FAILURE: Duration = Duration::from_secs(1);
/// How much time a judge that has read everything, but is never seen waiting, gets to rule.
const POLLER: Duration = Duration::from_secs(10);

/// It counts the judge's own sleep and work, never its wait for a core, so load changes nothing.
#[derive(Default)]
pub(super) struct JudgeIdle {
    last_look: Option<(Instant, Duration)>,
    asleep_reading: Duration,
    drained: Duration,
}

impl JudgeIdle {
    /// Takes in the latest check of the judge.
    pub(super) fn has_run_out(
        &mut self,
        judge: &Process<'_>,
        is_reading: bool,
        player_failed: bool,
    ) -> bool {
        let (now, cpu) = (Instant::now(), judge.cpu());
        let (then, cpu_then) = self.last_look.replace((now, cpu)).unwrap_or((now, cpu));
        let worked = cpu.saturating_sub(cpu_then);
        // After a long gap, the state of one moment says little about the rest.
        let gap = (now - then).min(READER / 10);
        let slept = if judge.is_runnable() { Duration::ZERO } else { gap.saturating_sub(worked) };
        let extend =
            |sum: Duration, holds: bool, more| if holds { sum + more } else { Duration::ZERO };
        self.asleep_reading = extend(self.asleep_reading, is_reading, slept);
        self.drained = extend(self.drained, judge.has_read_all(), slept + worked);
        self.asleep_reading >= if player_failed { READER_AFTER_FAILURE } else { READER }
            || self.drained >= POLLER
    }
}
