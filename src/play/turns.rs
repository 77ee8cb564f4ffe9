//! The match loop: asks each seat in its turn, until the game or the failures end the match.

use std::io;

use super::blame::{Decision, record_of_seats};
use super::seat::Seat;
use crate::game::{Arbiter, Outcome, SeatedState, Style, Verdict};
use crate::transcript::{Fault, Record, Writer};

/// A match that is being played: its seats, and the writer of its transcript.
pub(super) struct LiveMatch<'a, 'w> {
    pub seats: Vec<Seat<'a>>,
    pub writer: &'a mut Writer<'w>,
    /// The case, if the programs get it whole as their stdin.
    case_file: Option<&'a [u8]>,
    /// Whether a program has to wait between its moves, for rivals or for a judge program.
    pub has_waits: bool,
}

impl<'a, 'w> LiveMatch<'a, 'w> {
    pub(super) fn new(seats: Vec<Seat<'a>>, writer: &'a mut Writer<'w>) -> Self {
        Self { has_waits: seats.len() > 1, seats, writer, case_file: None }
    }

    pub(super) fn with_case_file(self, case: &'a [u8]) -> Self {
        Self { case_file: Some(case), ..self }
    }

    /// Plays a match whose state needs nothing from outside.
    pub(super) fn play<S: SeatedState + ?Sized>(
        mut self,
        arbiter: &mut Arbiter<S>,
    ) -> io::Result<Record> {
        self.play_turns(arbiter, |_, _| Ok(()))?;
        Ok(self.into_record(arbiter, |_, _| {}))
    }

    /// Plays turns until the match is over. `consult` is called before each turn, for a state that must
    /// hear from a judge program.
    #[inline(never)]
    pub(super) fn play_turns<S: SeatedState + ?Sized>(
        &mut self,
        arbiter: &mut Arbiter<S>,
        mut consult: impl FnMut(&mut Self, &mut Arbiter<S>) -> io::Result<()>,
    ) -> io::Result<()> {
        for unbuilt in self.seats.iter().filter(|seat| seat.finish.failure.is_some()) {
            self.writer.failed(unbuilt.number, Verdict::BuildFailed)?;
            arbiter.fail(unbuilt.number, Verdict::BuildFailed);
        }
        loop {
            consult(self, arbiter)?;
            let Some(seat) = arbiter.turn() else { break };
            self.pass_on_sent(arbiter)?;
            self.take_turn(seat, arbiter)?;
        }
        // Resources are checked before the game's last words are sent, since nothing after those words
        // may undo a win.
        for seat in &mut self.seats {
            if let Some(breach) = seat.last_check()? {
                let verdict = seat.fail(Decision::Limit(breach), self.writer)?;
                self.writer.failed(seat.number, verdict)?;
                arbiter.fail(seat.number, verdict);
            }
        }
        self.pass_on_sent(arbiter)?;
        self.seats.iter_mut().try_for_each(Seat::dismiss)?;
        self.seats.iter_mut().try_for_each(|seat| seat.let_go(self.writer))
    }

    fn take_turn<S: SeatedState + ?Sized>(
        &mut self,
        number: usize,
        arbiter: &mut Arbiter<S>,
    ) -> io::Result<()> {
        let (before, rest) = self.seats.split_at_mut(number);
        let Some((seat, after)) = rest.split_first_mut() else { return Ok(()) };
        let mut on_tick = |writer: &mut Writer<'_>| {
            before.iter_mut().chain(&mut *after).try_for_each(Seat::check_out_of_turn)?;
            writer.flush()
        };
        let move_number = arbiter.move_number(number);
        let failure = match seat.start(&arbiter.openings[number], self.case_file)? {
            Err(failure) => Some(failure),
            Ok(()) if arbiter.style() == Style::Dialogue => {
                seat.next_line(self.writer, &mut on_tick)?.map(|line| arbiter.receive(line)).err()
            }
            Ok(()) => {
                self.case_file.iter().try_for_each(|case| self.writer.sent_case(number, case))?;
                let answer = seat.whole_answer(&arbiter.openings[number], self.writer)?;
                answer.map(|answer| arbiter.receive(&answer)).err()
            }
        };
        if let Some(failure) = failure {
            arbiter.fail(number, seat.fail(failure, self.writer)?);
        }
        if let Some(verdict) = arbiter.failure(number) {
            seat.stop(self.writer)?;
            self.writer.failed(number, verdict)?;
        } else if arbiter.turn() != Some(number) || arbiter.move_number(number) != move_number {
            seat.end_move(self.has_waits);
        }
        Ok(())
    }

    /// Records what the game has sent and drawn, and keeps each seat's input for its turn.
    pub(super) fn pass_on_sent<S: SeatedState + ?Sized>(
        &mut self,
        arbiter: &mut Arbiter<S>,
    ) -> io::Result<()> {
        while let Some(picture) = arbiter.next_picture() {
            self.writer.frame(picture.as_bytes())?;
        }
        for (seat, outbox) in self.seats.iter_mut().zip(&mut arbiter.outboxes) {
            if !outbox.is_empty() {
                self.writer.sent(seat.number, outbox)?;
                match seat.input.is_empty() {
                    true => std::mem::swap(&mut seat.input, outbox),
                    false => seat.input.append(outbox),
                }
            }
        }
        Ok(())
    }

    /// `annotate` may add to each seat's outcome before the seats are ranked.
    pub(super) fn into_record<S: SeatedState + ?Sized>(
        self,
        arbiter: &Arbiter<S>,
        annotate: impl Fn(usize, &mut Outcome),
    ) -> Record {
        let results = self.seats.into_iter().map(|mut seat| {
            // A map is costly to draw up, and only a failure's message needs it.
            seat.finish.moves_in_opening = seat.finish.failure.is_some()
                && arbiter.state().map().is_some_and(|map| map.is_walked_by_game);
            let (number, name) = (seat.number, seat.player.name().to_owned());
            let describe = |outcome| arbiter.describe(number, outcome);
            let mut result =
                seat.into_result(arbiter.style(), arbiter.outcome(number), self.writer, describe);
            annotate(number, &mut result.outcome);
            // A game that breaks has most likely choked on the last move.
            if let Some(Fault::Judge { seat }) = &mut result.fault {
                *seat = arbiter.last_mover().map(|mover| mover + 1);
            }
            (name, result, arbiter.rank_key(number))
        });
        record_of_seats(results.collect(), !arbiter.is_cut_short())
    }
}
