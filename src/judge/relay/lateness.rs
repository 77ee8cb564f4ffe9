//! Tells whether a host gave up on a seat before it answered, and whether load was the cause.
//!
//! A host does not say when its clock runs out. It shows it by what it does: it turns to another seat,
//! kills the stub, ends, or leaves the answer unread.

use std::time::Duration;

use super::{Relay, Used};

/// No host is taken to allow less than this for a move.
pub(super) const SHORTEST_CLOCK: Duration = Duration::from_millis(10);
/// A shorter wait for a core is part of passing any move on.
const NOTICEABLE_WAIT: Duration = Duration::from_millis(3);

/// How likely it is that a wait for a core decided what the host made of a seat.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    #[default]
    None,
    /// It is worth playing the match again, but a second result like it stands.
    Slight,
    /// The match must not be scored.
    Grave,
}

/// A seat's latest move, from its input to its last line, or to the last look if it has written none.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Move {
    asked_at: Duration,
    before: Used,
    wall: Duration,
    used: Used,
    /// How long the move's input or answer may have been held up in the referee while the host's clock
    /// ran.
    held_up: Duration,
    /// This is not the first move, whose time includes the start of the program.
    is_later: bool,
    is_answered: bool,
    /// The host has stopped waiting, so any line from now on is too late.
    is_given_up: bool,
    /// The host got a line of this move too late, or never read one.
    is_missed: bool,
    is_unread: bool,
    was_crowded: bool,
}

impl Move {
    pub(super) fn note_line(&mut self, now: Duration, used: Used) {
        // Once a move was answered in time and the host has gone on, further lines are not part of it.
        if !self.is_answered || !self.is_given_up {
            self.measure(now, used);
            (self.is_answered, self.is_missed) = (true, self.is_missed || self.is_given_up);
        }
    }

    pub(super) fn note_look(&mut self, now: Duration, used: Used, is_machine_crowded: bool) {
        self.was_crowded |= is_machine_crowded;
        if !self.is_answered {
            self.measure(now, used);
        }
    }

    fn measure(&mut self, now: Duration, used: Used) {
        self.wall = now - self.asked_at;
        self.used = Used {
            own: used.own.saturating_sub(self.before.own),
            waited: used.waited.saturating_sub(self.before.waited),
        };
    }

    pub(super) fn give_up(&mut self) {
        self.is_given_up = true;
    }

    pub(super) fn note_unread(&mut self) {
        self.is_unread = true;
        self.is_missed |= self.is_answered;
    }

    pub(super) fn is_unread(&self) -> bool {
        self.is_unread
    }

    /// How long the answer took by the wall clock, if it came after the host had given up.
    pub(super) fn late_by(&self) -> Option<Duration> {
        Some(self.wall).filter(|wall| self.is_missed && *wall >= SHORTEST_CLOCK)
    }

    /// Whether the seat waited for a core for at least `1 / parts` of the move. A program's own threads
    /// keep each other waiting too, so the wait counts only up to the gap between its own time and the
    /// wall clock. On a crowded machine the whole gap counts, since the referee waits for a core too.
    fn has_waited(&self, parts: u32) -> bool {
        let gap = self.wall.saturating_sub(self.used.own);
        let delay = if self.was_crowded { gap } else { self.used.waited.min(gap) };
        let delay = delay + self.held_up;
        delay >= NOTICEABLE_WAIT && delay * parts >= self.wall
    }

    /// The doubt about a move that the host may have given up on without saying so.
    pub(super) fn doubt(&self) -> Doubt {
        if self.late_by().is_some() && self.has_waited(5) { Doubt::Grave } else { Doubt::None }
    }

    /// The doubt about the last move of a seat that the host has failed.
    pub(super) fn doubt_of_failure(&self, has_clock: bool) -> Doubt {
        let is_late = self.is_missed || !self.is_answered;
        // A clock stays unseen if the host looks at the time only once it has the answer, or is too
        // starved ever to be found asleep.
        let took_long = self.is_later
            && (self.used.own * 2 >= SHORTEST_CLOCK || self.wall >= 3 * SHORTEST_CLOCK);
        let may_be_late =
            self.was_crowded && self.wall >= SHORTEST_CLOCK && (has_clock || took_long);
        // The stub and the referee wait for a core too, which the seat's own figures do not show.
        let may_be_delayed = self.was_crowded && has_clock;
        if (is_late || may_be_late) && self.has_waited(5)
            || is_late && may_be_delayed && self.used.own < SHORTEST_CLOCK
        {
            Doubt::Grave
        } else if self.has_waited(20) || may_be_delayed {
            Doubt::Slight
        } else {
            Doubt::None
        }
    }
}

impl Relay {
    pub(super) fn note_absence(&mut self, time: Duration) {
        self.absence = (self.now, time);
        for current in self.seats.iter_mut().map(|one| &mut one.current) {
            if !current.is_answered && !current.is_given_up {
                current.held_up += time;
            }
        }
    }

    /// For how long the input that a seat gets now may already have been on the host's clock.
    fn delay_of_input(&self, seat: usize) -> Duration {
        let (back_at, absence) = self.absence;
        let absence = if self.now - back_at < NOTICEABLE_WAIT { absence } else { Duration::ZERO };
        // A rival that computes on after its answer keeps the stub and the referee off the core.
        let is_hindered = self.seats.iter().enumerate().any(|(rival, one)| {
            rival != seat && one.is_restless && one.is_running() && !one.is_paused
        });
        absence.max(if is_hindered { self.now - self.floor.wrote_at } else { Duration::ZERO })
    }

    /// Notes that the host writes to a seat. That shows it has given up on any seat that is long overdue.
    pub(super) fn note_moving_on(&mut self, to: usize) {
        let held_up = self.delay_of_input(to);
        for (seat, one) in self.seats.iter_mut().enumerate() {
            let is_overdue = self.has_clock
                && one.is_due
                && one.owes_answer
                && !one.is_at_rest()
                && self.now - one.current.asked_at >= SHORTEST_CLOCK;
            if is_overdue {
                one.current.give_up();
            } else if seat == to {
                one.doubt = one.doubt.max(one.current.doubt());
                one.late_by = one.current.late_by().or(one.late_by);
                let (before, was_crowded) = (one.used(), self.judge.is_machine_crowded);
                let (asked_at, is_later) = (self.now, one.answers > 0);
                one.current =
                    Move { asked_at, before, held_up, was_crowded, is_later, ..Move::default() };
            }
        }
    }
}
