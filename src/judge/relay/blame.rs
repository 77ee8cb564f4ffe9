//! Weighs what a judge says of a seat against what the referee saw of it.

use std::time::Duration;

use super::account::{Account, EndOfFile, Stdin};
use super::lateness::{Doubt, SHORTEST_CLOCK};
use super::{Kind, Relay};
use crate::process::{Breach, Exit};

/// What the judge makes of a seat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opinion {
    Accepts,
    /// The judge rejects the seat, and gives a reason.
    Rejects,
    /// The judge says that the seat failed, but not why.
    Faults,
    /// The judge crashed or broke a limit, and gave no result.
    Lacking,
    /// The judge exited with 0, and gave nothing that the referee can read as a result.
    Unreadable,
}

impl Opinion {
    /// The opinion of a judge that ended with this exit and no result.
    pub(crate) fn of_broken(exit: Exit) -> Self {
        if exit == Exit::SUCCESS { Self::Unreadable } else { Self::Lacking }
    }
}

/// How a seat failed, where that is not in the judge's own words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Failure {
    Limit(Breach),
    Exit,
    /// The host gave up on the seat, which answered after this long, or never.
    Late(Option<Duration>),
}

impl Relay {
    /// Whether an interactor's opinion holds whatever the program does next. A rejection or a crash
    /// holds unless the program's end may have caused it, and an unreadable result always holds.
    pub(crate) fn is_final(&self, opinion: Opinion) -> bool {
        opinion == Opinion::Unreadable || opinion != Opinion::Accepts && !self.saw_end()
    }

    /// How a seat has failed, once it has ended.
    pub(crate) fn failure(&self, seat: usize, opinion: Opinion) -> Option<Failure> {
        let one = &self.seats[seat];
        match self.kind {
            Kind::Interactor => (!self.is_final(opinion) && one.has_failed())
                .then(|| one.overrun.clone().map_or(Failure::Exit, Failure::Limit)),
            Kind::Host { .. } if self.is_cleared(seat, opinion) => None,
            Kind::Host { .. } => {
                self.seen_failure(seat, opinion).or_else(|| self.lateness(seat, opinion))
            }
        }
    }

    /// Whether the referee ended a seat that the host was not waiting for, so that the host's result
    /// is not that of a true game.
    pub(crate) fn is_spoiled(&self, opinions: &[Opinion]) -> bool {
        opinions.iter().enumerate().any(|(seat, opinion)| self.is_cleared(seat, *opinion))
    }

    /// The round in which a seat failed: one more than its answers, if it owed another.
    pub(crate) fn round_of(&self, seat: usize, failure: Option<&Failure>) -> u64 {
        let one = &self.seats[seat];
        let is_between_moves = matches!(failure, Some(Failure::Limit(_) | Failure::Exit));
        one.answers + u64::from(is_between_moves || one.owes_answer)
    }

    /// How far load may have decided what the host made of a seat.
    pub(crate) fn doubt(&self, seat: usize, opinion: Opinion) -> Doubt {
        let one = &self.seats[seat];
        let is_faulted =
            opinion == Opinion::Faults || opinion == Opinion::Rejects && self.has_clock;
        // A seat that went back to reading without an answer would never have given one.
        let is_silent = one.owes_answer && (one.is_at_rest() || one.exit() != Some(Exit::Killed));
        match self.seen_failure(seat, opinion) {
            Some(Failure::Limit(_) | Failure::Exit) => Doubt::None,
            // A host that breaks leaves answers unread, which is no sign of a clock.
            _ if opinion == Opinion::Lacking && !self.has_clock => Doubt::None,
            _ if is_faulted && !is_silent => {
                one.doubt.max(one.current.doubt_of_failure(self.has_clock))
            }
            _ => one.doubt.max(one.current.doubt()),
        }
    }

    /// The seat whose line the judge took last, or else the one that it wrote to last.
    pub(crate) fn last_heard(&self) -> Option<usize> {
        let recency = |&seat: &usize| {
            let one = &self.seats[seat];
            (one.wrote_at.filter(|_| !one.current.is_unread()), one.sent_at)
        };
        (0..self.seats.len()).filter(|seat| recency(seat) != (None, None)).max_by_key(recency)
    }

    /// A rival of this seat that computed out of turn, if there is one.
    pub(crate) fn restless_rival(&self, seat: usize) -> Option<usize> {
        (0..self.seats.len()).find(|&rival| rival != seat && self.seats[rival].is_restless)
    }

    /// Whether a seat was ended on a suspicion that did not hold up.
    fn is_cleared(&self, seat: usize, opinion: Opinion) -> bool {
        let one = &self.seats[seat];
        // A host may only have been waiting for its seats to exit, one after the other.
        let may_owe_nothing = !one.owes_answer || self.has_acquitted();
        let is_tried = self.trial.is_some_and(|trial| trial.seat == seat);
        one.is_acquitted || is_tried && opinion == Opinion::Accepts && may_owe_nothing
    }

    /// Whether a seat's last input was a farewell: every seat got a last input, and none answered.
    fn has_had_farewell(&self, seat: usize) -> bool {
        let one = &self.seats[seat];
        let took_it_quietly = |other: &Account| {
            other.owes_answer
                && other.sent_at >= Some(self.floor.wrote_at)
                && (other.is_waiting || other.exit() != Some(Exit::Killed))
        };
        let was_there =
            |other: &&Account| other.ended_at().is_some_and(|at| Some(at) >= one.sent_at);
        let present = || self.seats.iter().filter(was_there);
        one.answers > 0 && present().count() > 1 && present().all(took_it_quietly)
    }

    fn seen_failure(&self, seat: usize, opinion: Opinion) -> Option<Failure> {
        let (one, has_rivals) = (&self.seats[seat], self.seats.len() > 1);
        let is_missed = opinion != Opinion::Accepts && one.owes_answer;
        if let Stdin::Closed(EndOfFile { was_waiting, had_answered, .. }) = one.stdin {
            let is_dismissed = was_waiting && had_answered && !is_missed;
            // A failing host may close its pipes as it tidies up. Only for a lone program with
            // some input can the end of file be the cue to answer.
            let is_cut_off =
                one.is_orphaned || was_waiting && (has_rivals || one.sent_at.is_none());
            let has_no_result = matches!(opinion, Opinion::Lacking | Opinion::Unreadable);
            if is_dismissed || is_cut_off && has_no_result {
                return None;
            }
        }
        match (one.overrun.clone(), one.exit()?) {
            // No further line was due, so none was late.
            (Some(Breach::Time { .. }), _) if one.released_at.is_some() && !is_missed => None,
            (Some(breach), _) => Some(Failure::Limit(breach)),
            (None, Exit::Killed) => None,
            // The game may have been over, with a result that says who won.
            (None, _) if opinion == Opinion::Unreadable && has_rivals && !one.is_outlived => None,
            (None, _) if one.has_failed() => Some(Failure::Exit),
            (None, _) if opinion == Opinion::Rejects && one.answers > 0 => None,
            (None, _) => (is_missed && one.sent_at.is_some() && !self.has_had_farewell(seat))
                .then_some(Failure::Exit),
        }
    }

    fn lateness(&self, seat: usize, opinion: Opinion) -> Option<Failure> {
        let one = &self.seats[seat];
        let was_asked_before = one.sent_at >= Some(one.owes_since + SHORTEST_CLOCK);
        let is_unanswered = one.owes_answer && (was_asked_before || !self.has_had_farewell(seat));
        match (opinion, one.current.late_by().or(one.late_by)) {
            (Opinion::Faults, Some(wall)) => Some(Failure::Late(Some(wall))),
            (Opinion::Rejects, Some(wall)) if self.has_clock => Some(Failure::Late(Some(wall))),
            (Opinion::Faults, None) if is_unanswered => Some(Failure::Late(None)),
            _ => None,
        }
    }
}
