//! What both viewers say of a whole match: how it ended, where it went wrong, and what can be drawn.

use super::{Timeline, Track};
use crate::game::Verdict;
use crate::transcript::{Record, SeatRecord};

/// The ways of drawing a map that mean something in this match.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Layers {
    /// A player is shown only a part of the map.
    pub view: bool,
    /// A player may stand on a cell more than once.
    pub heat: bool,
    pub route: bool,
}

impl Timeline {
    /// Who won a match of several, and how. It is worded anew from the tracks, since a report may
    /// have given them other names than the recorded message has.
    pub(crate) fn result(&self) -> Option<String> {
        let ranked = self.record.as_ref().filter(|record| record.has_rivals())?.ranked();
        let seats = ranked.iter().zip(&self.seats);
        let seats =
            seats.map(|(seat, track)| SeatRecord { name: track.name.clone(), ..seat.clone() });
        Some(Record::of_seats(seats.collect()).outcome().message.clone())
    }

    /// The first seat that failed, which is the one that the result names.
    pub(crate) fn failed_seat(&self) -> Option<usize> {
        let is_rejected = |track: &Track| {
            track.record.as_ref().is_some_and(|record| record.outcome.verdict != Verdict::Accepted)
        };
        self.seats.iter().position(|track| track.failure.is_some() || is_rejected(track))
    }

    /// The seat and the step that a viewer opens on: where the chosen seat or else the failed one
    /// went out, and otherwise the ending.
    pub(crate) fn opening_place(&self, chosen: Option<usize>) -> (usize, usize) {
        let seat = chosen.or(self.failed_seat());
        let step = seat.and_then(|seat| self.seats[seat].out_at());
        (seat.unwrap_or(0), step.unwrap_or(self.last()))
    }

    /// The step in which a seat went out, or once the match is over, made its last move.
    pub(crate) fn end_of(&self, track: &Track) -> Option<usize> {
        track.out_at().or(self.record.as_ref().map(|_| track.last_move))
    }

    /// The number of the pass that a step opens. The first pass has none.
    pub(crate) fn pass_opened_by(&self, step: usize) -> Option<usize> {
        self.passes.binary_search(&step).ok().map(|index| index + 2)
    }

    pub(crate) fn layers(&self) -> Layers {
        self.map.as_ref().map_or(Layers::default(), |map| Layers {
            view: self.seats.iter().any(|track| track.walk.has_partial_view),
            heat: !map.has_trails,
            route: !map.route.is_empty(),
        })
    }
}
