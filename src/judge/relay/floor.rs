//! Keeps a hosted seat that is not due from taking the core from one that is.
//!
//! A host times its seats by the wall clock, so a rival that computes out of turn would make them
//! late. A seat is due from when it is sent something until it has answered and a rival is asked.
//! Only a seat that has been found at work out of turn is ever paused, so others pay nothing.

use std::time::Duration;

use super::account::Account;
use super::{Action, Kind, Relay};

/// After this long without input, a due seat that has answered no longer keeps the others paused.
/// The host may be waiting for the rest of a paused seat's answer.
const LONGEST_SILENCE: Duration = Duration::from_millis(100);

/// The latest exchange, which is some input to the seats and then their output.
#[derive(Default)]
pub(super) struct Floor {
    asked: Vec<usize>,
    writers: Vec<usize>,
    /// The seat that alone wrote in the exchange before.
    last_writer: Option<usize>,
    /// When any seat last wrote.
    pub wrote_at: Duration,
}

impl Floor {
    pub(super) fn note_output(&mut self, seat: usize, now: Duration) {
        self.wrote_at = now;
        if !self.writers.contains(&seat) {
            self.writers.push(seat);
        }
    }

    /// Works out who is due, now that this seat has been sent something.
    #[inline(never)]
    pub(super) fn give(&mut self, seat: usize, accounts: &mut [Account]) {
        if let [first, others @ ..] = &self.writers[..] {
            self.last_writer = others.is_empty().then_some(*first);
            self.writers.clear();
            self.asked.clear();
        }
        if !self.asked.contains(&seat) {
            self.asked.push(seat);
        }
        accounts.iter_mut().for_each(|account| account.is_due &= account.owes_answer);
        accounts[seat].is_due = true;
        // A host that tells the seat which has just moved "ok", and asks its rival, waits for the rival.
        if let Some(mover) = self.last_writer.filter(|mover| self.asked.contains(mover)) {
            accounts[mover].is_due = self.asked.len() == 1;
        }
    }
}

impl Relay {
    /// Pauses each seat that computes out of turn while a seat that is due needs the core, and resumes
    /// the others.
    pub(super) fn share_the_core(&mut self) {
        if self.kind != (Kind::Host { do_seats_share_a_core: true }) {
            return;
        }
        let needs_core = |one: &Account| {
            let is_recent = one.sent_at.is_some_and(|at| self.now - at < LONGEST_SILENCE);
            one.is_running() && one.is_due && !one.is_at_rest() && (one.owes_answer || is_recent)
        };
        let is_taken = !self.has_judge_ended && self.seats.iter().any(needs_core);
        for (seat, one) in self.seats.iter_mut().enumerate().filter(|(_, one)| one.is_running()) {
            let must_yield = is_taken && !one.is_due && !one.is_awaited;
            let is_paused =
                must_yield && (one.is_paused || one.is_restless || one.is_found_at_work);
            // Work before a seat's first answer is only its start-up, so it does not mark the seat as
            // restless.
            one.is_restless |= must_yield && one.is_found_at_work && one.answers > 0;
            one.is_found_at_work = false;
            if std::mem::replace(&mut one.is_paused, is_paused) != is_paused {
                self.actions
                    .push_back(if is_paused { Action::Pause } else { Action::Resume }(seat));
            }
        }
    }
}
