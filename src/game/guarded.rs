//! Keeps a game's panic to its match.
//!
//! A crate's own game may panic on what one entry writes. It does so again whenever that match is
//! replayed, verified or put into a report, so the guard sits around the state itself.

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Frame, Map, Opening, Outcome, SeatedState, Table, Verdict, quote};

/// A state whose first panic ends the match as a `referee-error`. It is not called after that.
pub(super) struct Guarded {
    state: Box<dyn SeatedState>,
    /// The words of the panic, once there has been one.
    panic: OnceCell<String>,
}

impl Guarded {
    pub(super) fn around(state: Box<dyn SeatedState>) -> Box<dyn SeatedState> {
        Box::new(Self { state, panic: OnceCell::new() })
    }

    fn ask<T>(&self, call: impl FnOnce(&dyn SeatedState) -> T) -> Option<T> {
        guard(&self.panic, || call(&*self.state))
    }

    fn change<T>(&mut self, call: impl FnOnce(&mut dyn SeatedState) -> T) -> Option<T> {
        guard(&self.panic, || call(&mut *self.state))
    }
}

fn guard<T>(panic: &OnceCell<String>, call: impl FnOnce() -> T) -> Option<T> {
    if panic.get().is_some() {
        return None;
    }
    catch_unwind(AssertUnwindSafe(call)).map_err(|payload| panic.set(words_of(payload))).ok()
}

#[cold]
fn words_of(panic: Box<dyn Any + Send>) -> String {
    let words = panic.downcast_ref::<String>().map(String::as_str);
    let words = words.or(panic.downcast_ref::<&str>().copied());
    format!("the game panicked: {}", quote(words.unwrap_or_default()))
}

impl SeatedState for Guarded {
    fn open(&mut self) -> Vec<Opening> {
        self.change(|state| state.open()).unwrap_or_default()
    }

    fn turn(&self) -> Option<usize> {
        self.ask(|state| state.turn())?
    }

    fn receive(&mut self, seat: usize, line: &[u8], send: &mut [Vec<u8>]) -> Result<(), Outcome> {
        self.change(|state| state.receive(seat, line, send)).unwrap_or(Ok(()))
    }

    fn fail(&mut self, seat: usize, verdict: Verdict, send: &mut [Vec<u8>]) {
        self.change(|state| state.fail(seat, verdict, send));
    }

    fn outcome(&self, seat: usize) -> Outcome {
        self.ask(|state| state.outcome(seat)).unwrap_or_else(|| {
            Outcome::new(Verdict::RefereeError, self.panic.get().cloned().unwrap_or_default())
        })
    }

    fn describe(&self, seat: usize, outcome: Outcome) -> Outcome {
        self.ask(|state| state.describe(seat, outcome.clone())).unwrap_or(outcome)
    }

    fn map(&self) -> Option<Map> {
        self.ask(|state| state.map())?
    }

    fn frame(&self, seat: usize) -> Option<Frame> {
        self.ask(|state| state.frame(seat))?
    }

    fn next_picture(&mut self) -> Option<String> {
        self.change(|state| state.next_picture())?
    }

    fn tables(&self) -> Vec<Table> {
        self.ask(|state| state.tables()).unwrap_or_default()
    }

    fn with_hindsight(&self) -> Option<Box<dyn SeatedState>> {
        self.ask(|state| state.with_hindsight())?.map(Self::around)
    }
}
