//! The one state machine behind every judge that exchanges bytes rather than turns: an interactive
//! judge, or a host. It has no I/O and no clock. `play/relay/` tells it what happens, and does what
//! it says.
//!
//! The referee sees only bytes, so it must work out whose sleep was a wait for the other side. Say
//! that the judge writes a line, sleeps 7 ms, and writes a second line, and that the program answers
//! 3 ms after that. The 7 ms seem at first to be the program's, so they are held open. The second
//! line shows that the judge had not finished, and the program is excused for them. The 3 ms end with
//! the program's answer, so they stay the program's.

mod account;
mod backlog;
mod blame;
mod floor;
mod host;
mod idle;
mod interactor;
mod lateness;
mod observation;
mod output;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use self::account::{Account, Stage};
pub(crate) use self::blame::{Failure, Opinion};
use self::floor::Floor;
use self::host::Trial;
use self::interactor::Interactor;
pub(crate) use self::lateness::Doubt;
pub(crate) use self::observation::{Action, JudgeLook, Observation, SeatLook, Used};
pub(crate) use self::output::OutputCount;
use crate::process::{Breach, Limits};

/// How the judge reaches its seats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The judge's own stdin and stdout lead to the one seat, so the referee can see when the judge
    /// waits.
    Interactor,
    /// The judge starts a stub for each seat, and may keep a clock of its own.
    Host { do_seats_share_a_core: bool },
}

pub(crate) struct Relay {
    kind: Kind,
    seats: Vec<Account>,
    /// The sum of all the waits so far.
    now: Duration,
    /// The judge as the last tick found it.
    judge: JudgeLook,
    has_judge_ended: bool,
    /// The judge has been seen to wait for a seat with a timeout.
    has_clock: bool,
    /// When the referee last came back from ending a seat, and how long it had passed nothing on.
    absence: (Duration, Duration),
    interactor: Interactor,
    floor: Floor,
    trial: Option<Trial>,
    actions: VecDeque<Action>,
}

impl Relay {
    pub(crate) fn new(kind: Kind, limits: impl IntoIterator<Item = Limits>) -> Self {
        Self {
            kind,
            seats: limits.into_iter().map(Account::new).collect(),
            now: Duration::ZERO,
            judge: JudgeLook::default(),
            has_judge_ended: false,
            has_clock: false,
            absence: Default::default(),
            interactor: Interactor::new(),
            floor: Floor::default(),
            trial: None,
            actions: VecDeque::new(),
        }
    }

    /// Takes in one thing that has happened. The caller must then carry out every
    /// [action](Self::next_action).
    // Each caller has one kind of observation, so inlining removes the match from every move.
    #[inline(always)]
    pub(crate) fn observe(&mut self, observation: Observation) {
        let is_hosted = self.kind != Kind::Interactor;
        match observation {
            Observation::Waited { elapsed, by_judge, by_seat } => {
                self.pass(elapsed);
                match is_hosted {
                    true => self.charge_under_host(elapsed),
                    false => self.charge_by_turn(elapsed, by_judge, by_seat),
                }
            }
            Observation::Absent(time) => self.note_absence(time),
            Observation::Started(seat) => self.seats[seat].stage = Stage::Running,
            Observation::Sent(seat) => self.note_sent(seat),
            Observation::Wrote { seat, has_line, used } => self.note_written(seat, has_line, used),
            Observation::Clogged(seat, is_clogged) => {
                let had_no_room = std::mem::replace(&mut self.seats[seat].is_clogged, is_clogged);
                self.interactor.backlog.note_judge(false, had_no_room && !is_clogged);
            }
            Observation::InputClosed(seat) if is_hosted => self.begin_closing(seat),
            Observation::InputClosed(seat) => self.actions.push_back(Action::CloseInput(seat)),
            Observation::OutputClosed(seat) => self.seats[seat].fall_silent(self.now),
            Observation::Released(seat) => self.release(seat),
            Observation::LeftUnread(seat) => self.seats[seat].current.note_unread(),
            Observation::Waiting(seat) => self.note_waiting(seat),
            Observation::JudgeSeen(look) => {
                let before = std::mem::replace(&mut self.judge, look);
                match is_hosted {
                    true => self.note_host(),
                    false => self.note_interactor(before),
                }
            }
            Observation::SeatSeen(seat, look) => self.note_seat(seat, look),
            Observation::Broke(seat, breach) => self.convict(seat, breach),
            Observation::Ended { seat, exit, is_judge_dying } => {
                self.seats[seat].end(exit, self.now, is_judge_dying);
                self.share_the_core();
            }
            Observation::JudgeEnded => {
                self.has_judge_ended = true;
                self.note_reaction();
                for seat in 0..self.seats.len() {
                    self.seats[seat].is_awaited = false;
                    self.actions.extend((!is_hosted).then_some(Action::CloseInput(seat)));
                }
                self.share_the_core();
            }
        }
    }

    pub(crate) fn next_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    /// Whether a seat's stdout is to be left unread, so that the seat waits for the judge.
    pub(crate) fn is_held_back(&self, seat: usize) -> bool {
        self.seats[seat].is_held_back() && !(self.kind == Kind::Interactor && self.has_judge_ended)
    }

    /// Whether the judge can do nothing until this seat writes, so that a stall can be proved.
    pub(crate) fn is_awaited(&self, seat: usize) -> bool {
        self.seats[seat].is_awaited
    }

    fn pass(&mut self, elapsed: Duration) {
        self.now += elapsed;
        for account in self.seats.iter_mut().filter(|account| account.is_running()) {
            account.held_open += elapsed;
            if account.is_paused {
                account.paused_for += elapsed;
            }
        }
    }

    /// The seat's sleep that was held open turns out to have been a wait for the judge.
    fn excuse(&mut self, seat: usize) {
        let time = std::mem::take(&mut self.seats[seat].held_open);
        if !time.is_zero() {
            self.actions.push_back(Action::Excuse(seat, time));
        }
    }

    fn note_sent(&mut self, seat: usize) {
        self.excuse(seat);
        if self.kind == Kind::Interactor {
            return self.seats[seat].take_input(self.now);
        }
        self.note_reaction();
        self.note_moving_on(seat);
        self.seats[seat].take_input(self.now);
        self.floor.give(seat, &mut self.seats);
        self.share_the_core();
    }

    fn note_written(&mut self, seat: usize, has_line: bool, used: Used) {
        if has_line && self.seats[seat].owes_answer {
            let asked_at = self.seats[seat].owes_since;
            for rival in &mut self.seats {
                rival.is_outlived |= rival.silent_since.is_some_and(|at| at <= asked_at);
            }
        }
        self.seats[seat].give_output(self.now, has_line, used);
        self.floor.note_output(seat, self.now);
    }

    fn note_seat(&mut self, seat: usize, mut look: SeatLook) {
        let (breach, account) = (look.breach.take(), &mut self.seats[seat]);
        account.note_look(self.now, look, self.judge.is_machine_crowded);
        match breach {
            Some(breach) => self.convict(seat, breach),
            None if self.kind == Kind::Interactor => {}
            None => self.let_go_if_at_rest(seat),
        }
        self.share_the_core();
    }

    #[cold]
    fn convict(&mut self, seat: usize, breach: Breach) {
        self.begin_trial(seat, &breach);
        self.seats[seat].overrun.get_or_insert(breach);
        self.actions.push_back(Action::Stop(seat));
    }
}
