//! The book-keeping of a relay between a program and an interactive judge. It has no I/O.
//!
//! The referee sees only bytes, not turns, so it works out whose sleep was waiting for the other.
//! Say that the judge writes a line, sleeps 7 ms, and writes a second line, and that the program
//! answers 3 ms after that. The 7 ms seem at first to be the program's turn, so they are held
//! open. The second line shows that the judge had not finished, and the program is excused for
//! them. The 3 ms end with the program's answer, so they stay the program's.

use std::time::Duration;

use crate::process::{Breach, Limits};

/// Sleep that is not to be charged, since it was spent waiting for the other side.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Excuses {
    pub player: Duration,
    pub judge: Duration,
}

/// Whose turn it is.
pub(crate) struct Turn {
    is_judges: bool,
    /// Time that counts as the player's, unless the judge turns out to have been busy in it.
    held_open: Duration,
}

impl Turn {
    /// The judge starts.
    pub(crate) fn new() -> Self {
        Self { is_judges: true, held_open: Duration::ZERO }
    }

    /// Takes in a wait of `elapsed`, and who had written by its end.
    pub(crate) fn pass(&mut self, elapsed: Duration, by_judge: bool, by_player: bool) -> Excuses {
        self.held_open += elapsed;
        let excuses = match self.is_judges || by_judge {
            true => Excuses { player: std::mem::take(&mut self.held_open), ..Excuses::default() },
            false => Excuses { judge: elapsed, ..Excuses::default() },
        };
        self.is_judges = by_player || self.is_judges && !by_judge;
        if by_player {
            self.held_open = Duration::ZERO;
        }
        excuses
    }

    /// Takes in whether a tick found the judge reading, and gives what the player is excused for.
    pub(crate) fn judge_seen(&mut self, is_reading: bool) -> Option<Duration> {
        self.is_judges = !is_reading;
        Some(std::mem::take(&mut self.held_open)).filter(|_| !is_reading)
    }
}

/// Holds the player's output to its limits.
#[derive(Default)]
pub(crate) struct OutputCount {
    written: u64,
    line_length: u64,
}

impl OutputCount {
    /// How much of `pending` to pass on next: a line, or as much of it as has come. An excess is
    /// cut at the limit exactly, so that what the judge gets does not depend on timing.
    pub(crate) fn next_piece(
        &mut self,
        pending: &[u8],
        limits: &Limits,
    ) -> (usize, Option<Breach>) {
        let newline = memchr::memchr(b'\n', pending);
        let text = newline.unwrap_or(pending.len()) as u64;
        let whole = text + u64::from(newline.is_some());
        let (line_room, room) = (limits.line - self.line_length, limits.output - self.written);
        let (length, breach) = if text > line_room && line_room <= room {
            (line_room, Some(Breach::Line { bytes: self.line_length + text }))
        } else if whole > room {
            (room, Some(Breach::Answer { bytes: self.written + whole }))
        } else {
            (whole, None)
        };
        self.written += length;
        self.line_length = if length > text { 0 } else { self.line_length + length };
        (length as usize, breach)
    }
}

/// Both sides at one tick.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pressure {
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
/// Either has to wait while the judge's input is full. That wait is measured in the judge's own
/// time, so load does not lengthen it. A program that ignores the judge's replies meanwhile gets the
/// time of one move; any other gets the wall-clock cap of its whole time.
#[derive(Default)]
pub(crate) struct Backlog {
    judge_time: Duration,
    waited: Duration,
    has_replied: bool,
    has_progressed: bool,
}

impl Backlog {
    /// Notes that the judge has written, or has made room for more input.
    pub(crate) fn note_judge(&mut self, has_replied: bool, has_made_room: bool) {
        self.has_replied |= has_replied && !self.waited.is_zero();
        self.has_progressed |= self.has_replied || has_made_room;
    }

    pub(crate) fn tick(&mut self, now: Pressure, limits: &Limits) -> Option<Breach> {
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

    /// The player's fault, if the judge is working through more than the player should have sent.
    pub(crate) fn flood(&self) -> Option<Breach> {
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

    #[test]
    fn a_pause_between_two_lines_of_the_judges_is_not_the_players() {
        let mut turn = Turn::new();
        assert_eq!(turn.pass(ms(1), true, false).player, ms(1));
        assert_eq!(turn.pass(ms(4), false, false), Excuses { player: ms(0), judge: ms(4) });
        assert_eq!(turn.pass(ms(3), true, false).player, ms(7));
        assert_eq!(turn.pass(ms(3), false, true), Excuses { player: ms(0), judge: ms(3) });
        assert_eq!(turn.pass(ms(2), false, false), Excuses { player: ms(2), judge: ms(0) });
    }

    #[test]
    fn a_judge_that_is_found_at_work_still_has_the_turn() {
        for (is_reading, excused) in [(false, Some(ms(5))), (true, None)] {
            let mut turn = Turn::new();
            turn.pass(ms(1), true, false);
            turn.pass(ms(5), false, false);
            assert_eq!(turn.judge_seen(is_reading), excused);
            assert_eq!(turn.pass(ms(2), false, false).player.is_zero(), is_reading);
        }
    }

    #[test]
    fn output_is_cut_at_the_same_byte_however_it_is_split() {
        let limits = Limits { line: 5, output: 9, ..Limits::default() };
        for (text, passed) in [("abc\nabcdefg\n", 9), ("abcdefg", 5), ("a\nb\n", 4)] {
            for split in 1..=text.len() {
                let (mut count, mut taken) = (OutputCount::default(), 0);
                while taken < text.len() {
                    let end = if taken < split { split } else { text.len() };
                    let (length, breach) = count.next_piece(&text.as_bytes()[taken..end], &limits);
                    taken += length;
                    if breach.is_some() {
                        break;
                    }
                }
                assert_eq!(taken, passed, "{text:?} split at {split}");
            }
        }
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
