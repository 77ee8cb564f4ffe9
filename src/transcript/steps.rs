//! Numbers the steps of a match. The writer and the timeline both count with this, so the move that
//! a verdict names is the step that the viewers show.

use super::Header;
use crate::game::{Judge, MOST_SEATS, Verdict};

pub(super) struct Steps {
    /// The number of the step in progress. Step 0 is the opening.
    pub last: usize,
    /// Whether the last step's move is complete, so that the next line begins a new step.
    pub is_move_over: bool,
    /// An interactive judge takes no turns, so nothing but a newline ends its one seat's move.
    is_line_a_move: bool,
    /// A host's failed seats are known, and written down, only when the whole match is over.
    is_hosted: bool,
    seats: [SeatSteps; MOST_SEATS],
}

#[derive(Clone, Default)]
struct SeatSteps {
    last_move: usize,
    /// The first step since its last move in which the seat was sent something.
    asked_in: Option<usize>,
    failed_in: Option<usize>,
}

impl Steps {
    pub(super) fn new(header: &Header) -> Self {
        let takes_turns = matches!(header.judge, Judge::Rules | Judge::Seats { .. });
        Self {
            last: 0,
            is_move_over: true,
            is_line_a_move: !takes_turns && !header.has_rivals(),
            is_hosted: !takes_turns && header.has_rivals(),
            seats: Default::default(),
        }
    }

    pub(super) fn sent(&mut self, seat: usize) {
        self.is_move_over = true;
        self.seats[seat].asked_in.get_or_insert(self.last);
    }

    pub(super) fn received(&mut self, seat: usize, bytes: &[u8]) {
        self.last += usize::from(self.is_move_over);
        self.is_move_over = self.is_line_a_move && bytes.ends_with(b"\n");
        (self.seats[seat].last_move, self.seats[seat].asked_in) = (self.last, None);
    }

    /// Each pass has an opening of its own, which is a step.
    pub(super) fn begin_pass(&mut self) {
        (self.last, self.is_move_over) = (self.last + 1, true);
    }

    /// Notes a seat's failure, and returns its step.
    pub(super) fn fail(&mut self, seat: usize, verdict: Verdict) -> usize {
        let step = self.of_failure(seat, verdict);
        if step > self.last {
            (self.last, self.is_move_over) = (step, false);
        }
        *self.seats[seat].failed_in.insert(step)
    }

    /// The step in which a seat has failed, or else the step in which it would fail now.
    pub(super) fn of_failure(&self, seat: usize, verdict: Verdict) -> usize {
        let SeatSteps { last_move, asked_in, failed_in } = self.seats[seat];
        failed_in.unwrap_or(match verdict {
            Verdict::BuildFailed if self.is_hosted => 0,
            Verdict::BuildFailed => self.last,
            _ if !self.is_hosted => self.last + usize::from(self.is_move_over),
            Verdict::WrongAnswer | Verdict::BadOutput if last_move > 0 => last_move,
            _ => asked_in.map_or(last_move.max(1), |step| step + 1),
        })
    }
}
