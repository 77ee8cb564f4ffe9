//! Notices a program that floods an interactive judge.

use std::time::Duration;

use crate::process::{Breach, Limits};

/// The judge and the player at one tick.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pressure {
    /// The judge's own time in all.
    pub judge_time: Duration,
    /// The judge has input that it has not read.
    pub is_judge_behind: bool,
    /// The player sleeps with its stdout full, or has been stopped for breaking a limit.
    pub is_player_blocked: bool,
    /// The player leaves the judge's words unread.
    pub is_player_deaf: bool,
}

/// Tells a program that floods the judge from one that only has much to say.
///
/// Both kinds of program have to wait while the judge's input is full. That wait is measured in the
/// judge's own time, so load does not lengthen it. A program that ignores the judge's replies meanwhile
/// may wait for the time of one move. Any other program may wait up to the wall-clock cap of its whole
/// time.
#[derive(Default)]
pub(super) struct Backlog {
    judge_time: Duration,
    waited: Duration,
    has_replied: bool,
    has_progressed: bool,
}

impl Backlog {
    /// Notes that the judge has written, or has made room for more input.
    pub(super) fn note_judge(&mut self, has_replied: bool, has_made_room: bool) {
        self.has_replied |= has_replied && !self.waited.is_zero();
        self.has_progressed |= self.has_replied || has_made_room;
    }

    pub(super) fn tick(&mut self, now: Pressure, limits: &Limits) -> Option<Breach> {
        let elapsed = now.judge_time.saturating_sub(self.judge_time);
        self.judge_time = now.judge_time;
        if !now.is_judge_behind {
            *self = Self { judge_time: now.judge_time, ..Self::default() };
        } else if now.is_player_blocked {
            self.waited += elapsed;
        }
        let allowed = match self.has_replied && now.is_player_deaf {
            true => limits.move_time.min(limits.time),
            false => Limits::wall_cap(limits.time),
        };
        self.flood().filter(|_| self.waited > allowed && !limits.no_time_limits)
    }

    /// The player's breach, if the judge has been working while the player waited to write more.
    pub(super) fn flood(&self) -> Option<Breach> {
        let is_flood = self.has_progressed && !self.waited.is_zero();
        is_flood.then_some(Breach::Flood { waited: self.waited })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// The judge's own time at which a blocked player is convicted, within a minute.
    fn convicted_at(has_replied: bool, has_made_room: bool) -> Option<Duration> {
        let (mut backlog, limits) =
            (Backlog::default(), Limits { time: ms(2000), ..Limits::default() });
        (1..600).map(|tick| ms(tick * 100)).find(|&judge_time| {
            backlog.note_judge(has_replied, has_made_room);
            let now = Pressure {
                judge_time,
                is_judge_behind: true,
                is_player_blocked: true,
                is_player_deaf: true,
            };
            backlog.tick(now, &limits).is_some()
        })
    }

    #[test]
    fn only_a_player_that_ignores_replies_is_convicted_within_a_move() {
        assert_eq!(convicted_at(true, false), Some(ms(1100)));
        assert_eq!(convicted_at(false, true), Some(ms(40_100)));
        assert_eq!(convicted_at(false, false), None, "a judge that hangs is at fault itself");
    }
}
