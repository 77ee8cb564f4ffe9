//! The part of the relay that is for hosts: letting go of a seat, and guessing which seat the host
//! waits for.
//!
//! When the host closes a seat's stdin or kills its stub, that takes effect only once the seat waits
//! for input. What the seat does before then counts, and what the end of file makes it do does not, so
//! no verdict depends on which side was quicker.

use std::time::Duration;

use super::account::{Account, EndOfFile, Stdin};
use super::{Action, Kind, Relay};
use crate::process::Breach;

/// How much own time the seat and the host each get to come to rest, after the host has let go of the
/// seat.
const GRACE: Duration = Duration::from_millis(100);

/// A seat that was ended because a stuck host seemed to wait for it.
///
/// A host that reads every seat from a thread of its own does not show whom it waits for. So the
/// likeliest seat is ended first. If the host then stays stuck, it was waiting for another one.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub seat: usize,
    /// The host has since written to a seat, let go of one, or ended.
    has_reacted: bool,
}

impl Relay {
    /// Whether a seat is yet to be shown that the host has closed its stdin.
    pub(crate) fn is_closing(&self) -> bool {
        self.seats.iter().any(|one| one.is_running() && matches!(one.stdin, Stdin::Closing { .. }))
    }

    pub(crate) fn has_clock(&self) -> bool {
        self.has_clock
    }

    /// Whether a look at the host's waits could show for the first time that it keeps a clock.
    pub(crate) fn may_find_clock(&self) -> bool {
        !self.has_clock && self.seats.iter().any(|one| one.owes_answer && one.sent_at.is_some())
    }

    #[inline(never)]
    pub(super) fn charge_under_host(&mut self, elapsed: Duration) {
        if self.seats.iter().any(|account| account.is_busy()) {
            self.actions.push_back(Action::ExcuseJudge(elapsed));
        }
        for seat in 0..self.seats.len() {
            let one = &self.seats[seat];
            if one.is_held_back() || one.is_paused || one.is_waiting && !one.is_awaited {
                self.excuse(seat);
            }
        }
    }

    pub(super) fn note_waiting(&mut self, seat: usize) {
        self.seats[seat].is_waiting = true;
        if !self.seats[seat].is_awaited {
            self.excuse(seat);
        }
    }

    pub(super) fn note_host(&mut self) {
        self.has_clock |= self.judge.has_timer;
        if let Some(trial) = self.trial.take_if(|trial| self.judge.is_stuck && !trial.has_reacted) {
            self.seats[trial.seat].is_acquitted = true;
        }
        let awaited =
            self.judge.is_stuck.then(|| self.judge.reads_from.or(self.suspect())).flatten();
        for (seat, account) in self.seats.iter_mut().enumerate() {
            account.is_awaited = awaited == Some(seat);
        }
    }

    /// The seat that a stuck host most likely waits for, unless one is still at work.
    fn suspect(&self) -> Option<usize> {
        let running = (0..self.seats.len()).filter(|&seat| self.seats[seat].is_running());
        let likelihood = |&seat: &usize| {
            let one = &self.seats[seat];
            (one.is_clogged, one.is_due, one.owes_answer, one.sent_at)
        };
        running.max_by_key(likelihood).filter(|_| !self.seats.iter().any(|one| one.is_busy()))
    }

    /// Puts a seat on trial if it is being failed for waiting, and it is only a guess that the host
    /// waits for this seat.
    pub(super) fn begin_trial(&mut self, seat: usize, breach: &Breach) {
        let account = &self.seats[seat];
        let is_for_waiting = matches!(breach, Breach::Stalled | Breach::Time { reading: true, .. });
        // Once one seat has ended, a thread of the host that reads another seat proves nothing: the
        // host may be waiting for the thread that read the ended seat.
        let is_proved =
            self.judge.reads_from == Some(seat) && self.seats.iter().all(Account::is_running);
        let is_guess = account.is_awaited && !is_proved;
        if self.kind != Kind::Interactor && is_for_waiting && is_guess {
            self.trial = Some(Trial { seat, has_reacted: false });
        }
    }

    pub(super) fn has_acquitted(&self) -> bool {
        self.seats.iter().any(|one| one.is_acquitted)
    }

    pub(super) fn note_reaction(&mut self) {
        self.trial.iter_mut().for_each(|trial| trial.has_reacted = true);
    }

    pub(super) fn begin_closing(&mut self, seat: usize) {
        let account = &mut self.seats[seat];
        account.stdin = Stdin::Closing { own: account.look.used.own, hosts: self.judge.own };
        if account.is_running() {
            self.note_reaction();
        }
    }

    pub(super) fn release(&mut self, seat: usize) {
        let account = &mut self.seats[seat];
        if account.is_running() {
            account.released_at = Some(account.look.used.own);
            account.current.give_up();
            self.actions.push_back(Action::CloseOutput(seat));
            self.note_reaction();
        }
    }

    /// Ends a seat or closes its stdin, as the host has asked, once the seat has come to rest.
    pub(super) fn let_go_if_at_rest(&mut self, seat: usize) {
        let (account, host) = (&mut self.seats[seat], self.judge);
        let is_blocked = account.is_waiting || account.is_held_back();
        let own = account.look.used.own;
        let is_at_rest = |since: Duration| is_blocked || own > since + GRACE;
        if account.released_at.is_some_and(is_at_rest) {
            let action = if account.is_waiting { Action::Dismiss } else { Action::Stop };
            return self.actions.push_back(action(seat));
        }
        let Stdin::Closing { own, hosts } = account.stdin else { return };
        // A host that is dying closes its pipes too, but it does not go to sleep afterwards.
        let is_dying = host.is_dying || self.has_judge_ended;
        if is_at_rest(own) && !is_dying && (host.is_asleep || host.own > hosts + GRACE) {
            account.stdin = Stdin::Closed(EndOfFile {
                was_waiting: std::mem::take(&mut account.is_waiting),
                had_answered: account.answers > 0,
                was_host_asleep: host.is_asleep,
            });
            self.actions.push_back(Action::CloseInput(seat));
        }
    }
}
