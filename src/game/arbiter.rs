//! The one caller of a game's state. Playing, checking, verifying and replaying all go through it.
//!
//! It keeps the rules that all games share: what a move and a round are, that a failed seat is
//! asked for nothing more, and that a match ends once at most one seat has not failed.

use super::guarded::Guarded;
use super::{
    Game, InputError, Opening, Outcome, RankKey, Rules, SeatedState, Style, Verdict, check_seats,
};

pub(crate) struct Arbiter<S: SeatedState + ?Sized = dyn SeatedState> {
    state: Box<S>,
    style: Style,
    /// What each seat starts with, but for its first input, which has been moved to its outbox.
    pub openings: Vec<Opening>,
    /// What the game has sent to each seat, for the caller to take.
    pub outboxes: Vec<Vec<u8>>,
    /// The buffers that the state writes to, which it always finds empty.
    send: Vec<Vec<u8>>,
    seats: Vec<Progress>,
    turn: Option<usize>,
    /// The last seat that had the turn.
    previous: Option<usize>,
    /// The current round. Seats that were all sent their input before any was asked move in one round.
    round: u64,
    /// Failures have ended the match, whatever the game says.
    is_cut_short: bool,
    /// The game goes on to its end whoever fails, and a failed seat keeps the rank that it gives.
    pub ranks_failed_seats: bool,
}

#[derive(Default)]
struct Progress {
    /// The number of the seat's current or last move, from 1.
    move_number: u64,
    /// The seat has been sent something since its last line.
    has_input: bool,
    /// The seat has been sent something since this round began, which it will answer in a later round.
    has_later_input: bool,
    is_asked_in_round: bool,
    failure: Option<Failure>,
}

struct Failure {
    round: u64,
    verdict: Verdict,
    /// The game's own words, if it was the game that failed the seat.
    ruling: Option<Outcome>,
}

impl Arbiter {
    /// Starts a match of a game that has its own rules.
    pub(crate) fn start(
        game: &dyn Game,
        case: &str,
        rules: &Rules,
        seats: usize,
    ) -> Result<Self, InputError> {
        check_seats(game, rules, seats)?;
        Ok(Self::new(Guarded::around(game.start_seats(case, rules, seats)?), game.style(), seats))
    }
}

impl<S: SeatedState + ?Sized> Arbiter<S> {
    pub(crate) fn new(mut state: Box<S>, style: Style, seats: usize) -> Self {
        let mut openings = state.open();
        openings.resize_with(seats, Opening::default);
        let mut arbiter = Self {
            send: openings.iter_mut().map(|opening| std::mem::take(&mut opening.input)).collect(),
            outboxes: vec![Vec::new(); seats],
            seats: (0..seats).map(|_| Progress::default()).collect(),
            state,
            style,
            openings,
            turn: None,
            previous: None,
            round: 0,
            is_cut_short: false,
            ranks_failed_seats: false,
        };
        arbiter.advance();
        arbiter
    }

    /// The game's state, from which a replay draws.
    pub(crate) fn state(&self) -> &S {
        &self.state
    }

    /// The state, for a change that sends nothing and leaves the turn as it is.
    pub(crate) fn state_mut(&mut self) -> &mut S {
        &mut self.state
    }

    pub(crate) fn style(&self) -> Style {
        self.style
    }

    /// The seat whose line is due. It is never one that has failed.
    pub(crate) fn turn(&self) -> Option<usize> {
        self.turn
    }

    /// The last seat that had the turn.
    pub(crate) fn last_mover(&self) -> Option<usize> {
        self.previous
    }

    /// Whether failures have ended the match.
    pub(crate) fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// The number of a seat's current or last move. A move lasts until the turn passes, or the seat
    /// is sent something.
    pub(crate) fn move_number(&self, seat: usize) -> u64 {
        self.seats[seat].move_number
    }

    pub(crate) fn next_picture(&mut self) -> Option<String> {
        self.state.next_picture()
    }

    /// Takes a line, with its `\n` if it has one, or a whole answer from the seat whose turn it is.
    pub(crate) fn receive(&mut self, written: &[u8]) {
        let Some(seat) = self.turn else { return };
        let is_line = self.style == Style::Dialogue;
        let written = written.strip_suffix(b"\n").filter(|_| is_line).unwrap_or(written);
        if let Err(ruling) = self.state.receive(seat, written, &mut self.send) {
            let (round, verdict) = (self.round, ruling.verdict);
            self.seats[seat].failure = Some(Failure { round, verdict, ruling: Some(ruling) });
            self.state.fail(seat, verdict, &mut self.send);
        }
        self.advance();
    }

    /// Fails a seat in the current round, or before the first if it could not even be built. The
    /// game hears of it when the seat has the turn.
    pub(crate) fn fail(&mut self, seat: usize, verdict: Verdict) {
        let round = if verdict == Verdict::BuildFailed { 0 } else { self.round };
        self.seats[seat].failure.get_or_insert(Failure { round, verdict, ruling: None });
        self.outboxes[seat].clear();
        if round == 0 && self.living().count() <= 1 {
            (self.turn, self.is_cut_short) = (None, true);
        } else if self.turn == Some(seat) {
            self.state.fail(seat, verdict, &mut self.send);
            self.advance();
        }
    }

    /// Fails a seat by the word of an outside judge.
    pub(crate) fn rule_out(&mut self, seat: usize, ruling: Outcome) {
        let (round, verdict) = (self.round, ruling.verdict);
        self.seats[seat].failure.get_or_insert(Failure { round, verdict, ruling: Some(ruling) });
        self.outboxes[seat].clear();
        self.advance();
    }

    /// Ends the match because its judge has broken. If a seat has failed, the failures decide it.
    pub(crate) fn abandon(&mut self) {
        self.is_cut_short |= self.has_failure();
        self.turn = None;
    }

    /// Lets a state that follows an outside judge take in that judge's words.
    pub(crate) fn update<T>(&mut self, change: impl FnOnce(&mut S, &mut [Vec<u8>]) -> T) -> T {
        let result = change(&mut self.state, &mut self.send);
        self.advance();
        result
    }

    /// Finds the next seat that is to be asked, passing over those that have failed.
    fn advance(&mut self) {
        loop {
            self.collect_sent();
            let before = self.turn.take();
            let next = self.state.turn().filter(|&seat| seat < self.seats.len());
            self.is_cut_short |= !self.ranks_failed_seats && self.is_decided_by_failures(next);
            let Some(seat) = next.filter(|_| !self.is_cut_short) else { return };
            if self.begins_round(seat) {
                self.round += 1;
                for seat in &mut self.seats {
                    (seat.has_later_input, seat.is_asked_in_round) = (false, false);
                }
            }
            let progress = &mut self.seats[seat];
            progress.move_number += u64::from(progress.has_input || before != Some(seat));
            (progress.has_input, progress.is_asked_in_round) = (false, true);
            (self.turn, self.previous) = (Some(seat), Some(seat));
            let Some(failure) = &progress.failure else { return };
            self.state.fail(seat, failure.verdict, &mut self.send);
        }
    }

    fn collect_sent(&mut self) {
        let seats = self.seats.iter_mut().zip(&mut self.outboxes);
        for ((seat, outbox), sent) in seats.zip(&mut self.send).filter(|(_, sent)| !sent.is_empty())
        {
            (seat.has_input, seat.has_later_input) = (true, true);
            match seat.failure {
                Some(_) => sent.clear(),
                None if outbox.is_empty() => std::mem::swap(outbox, sent),
                None => outbox.append(sent),
            }
        }
    }

    fn begins_round(&self, seat: usize) -> bool {
        let progress = &self.seats[seat];
        self.round == 0
            || progress.has_later_input
            || progress.is_asked_in_round && self.previous != Some(seat)
    }

    /// Whether failures end the match now. The last seat left still makes its move of this round, since
    /// it ties if it fails too.
    fn is_decided_by_failures(&self, next: Option<usize>) -> bool {
        let mut living = self.living();
        match (living.next(), living.next()) {
            (None, _) => true,
            (Some(last), None) if self.seats.len() > 1 => {
                let progress = &self.seats[last];
                let is_awaited = progress.has_input && !progress.is_asked_in_round;
                let is_moving = progress.is_asked_in_round && next == Some(last);
                let is_round_over = next.is_some_and(|next| self.begins_round(next));
                progress.has_later_input || is_round_over || !is_awaited && !is_moving
            }
            _ => false,
        }
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.seats.len()).filter(|&seat| self.seats[seat].failure.is_none())
    }

    /// Whether any seat has failed. From then on, any line of a judge may end the match.
    pub(crate) fn has_failure(&self) -> bool {
        self.living().count() < self.seats.len()
    }

    /// The verdict with which a seat has failed, if it has.
    pub(crate) fn failure(&self, seat: usize) -> Option<Verdict> {
        Some(self.seats[seat].failure.as_ref()?.verdict)
    }

    /// What the game says of a seat, unless the seat is still playing or the referee failed it.
    pub(crate) fn outcome(&self, seat: usize) -> Option<Outcome> {
        match &self.seats[seat].failure {
            Some(failure) => Some(self.describe(seat, failure.ruling.clone()?)),
            None if self.is_cut_short => {
                Some(self.describe(seat, Outcome::of_survivor(self.living().count())))
            }
            None => self.turn.is_none().then(|| self.state.outcome(seat).rightly_scored()),
        }
    }

    /// Adds the game's details to an outcome that is not the game's own.
    pub(crate) fn describe(&self, seat: usize, outcome: Outcome) -> Outcome {
        self.state.describe(seat, outcome).rightly_scored()
    }

    /// What a seat is ranked by, once the match is over.
    pub(crate) fn rank_key(&self, seat: usize) -> RankKey {
        match (&self.seats[seat].failure, self.outcome(seat)) {
            (Some(Failure { round, verdict, .. }), _)
                if self.ranks_failed_seats
                    && !self.is_cut_short
                    && *verdict != Verdict::BuildFailed =>
            {
                RankKey::kept(*round, self.state.outcome(seat).score)
            }
            (Some(failure), _) => RankKey::failed(failure.round, 0.0),
            (None, Some(outcome)) if outcome.verdict == Verdict::Accepted => {
                RankKey::by_merit(outcome.score)
            }
            (None, _) => RankKey::failed(self.round, 0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks the seats in order for ever. It sends to all at once, or to each just before its turn.
    struct Circle {
        seats: usize,
        is_simultaneous: bool,
        turn: usize,
    }

    impl Circle {
        fn pass(&mut self, send: &mut [Vec<u8>]) {
            self.turn = (self.turn + 1) % self.seats;
            match self.is_simultaneous {
                true if self.turn == 0 => send.iter_mut().for_each(|send| send.push(b'?')),
                true => {}
                false => send[self.turn].push(b'?'),
            }
        }
    }

    impl SeatedState for Circle {
        fn open(&mut self) -> Vec<Opening> {
            vec![Opening::input("?"); if self.is_simultaneous { self.seats } else { 1 }]
        }

        fn turn(&self) -> Option<usize> {
            Some(self.turn)
        }

        fn receive(&mut self, _: usize, _: &[u8], send: &mut [Vec<u8>]) -> Result<(), Outcome> {
            self.pass(send);
            Ok(())
        }

        fn fail(&mut self, _: usize, _: Verdict, send: &mut [Vec<u8>]) {
            self.pass(send);
        }

        fn outcome(&self, _: usize) -> Outcome {
            unreachable!("the game never ends")
        }
    }

    /// The round in which each seat failed, when each fails at the given move.
    fn failures(is_simultaneous: bool, at_move: &[u64]) -> Vec<Option<u64>> {
        let circle = Circle { seats: at_move.len(), is_simultaneous, turn: 0 };
        let mut arbiter = Arbiter::new(Box::new(circle), Style::Dialogue, at_move.len());
        for seat in (0..at_move.len()).filter(|&seat| at_move[seat] == 0) {
            arbiter.fail(seat, Verdict::BuildFailed);
        }
        while let Some(seat) = arbiter.turn() {
            match arbiter.move_number(seat) == at_move[seat] {
                true => arbiter.fail(seat, Verdict::Crashed),
                false => arbiter.receive(b"line\n"),
            }
        }
        (0..at_move.len()).map(|seat| arbiter.rank_key(seat).failed_in).collect()
    }

    #[test]
    fn failures_in_one_simultaneous_round_tie() {
        assert_eq!(failures(true, &[2, 2]), [Some(2), Some(2)]);
        assert_eq!(failures(true, &[2, 3]), [Some(2), None]);
        assert_eq!(failures(true, &[3, 2]), [None, Some(2)]);
        assert_eq!(failures(true, &[1, 3, 3]), [Some(1), Some(3), Some(3)]);
    }

    #[test]
    fn in_turns_the_first_failure_ends_a_match_of_two() {
        assert_eq!(failures(false, &[2, 2]), [Some(3), None]);
        assert_eq!(failures(false, &[2, 1, 2]), [Some(4), Some(2), None]);
    }

    #[test]
    fn a_seat_that_was_never_built_is_below_one_that_fails_at_once() {
        assert_eq!(failures(false, &[1, 0]), [None, Some(0)]);
        assert_eq!(failures(false, &[0, 1, 5]), [Some(0), Some(2), None]);
    }
}
