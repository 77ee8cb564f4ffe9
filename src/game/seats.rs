//! A match between several seats, and how a match for one fits the same trait.

use super::{Frame, Map, Opening, Outcome, State, Table, Verdict};

/// The most seats that a match can have.
pub const MOST_SEATS: usize = 8;

/// One match in progress between seats, which are counted from 0 here.
///
/// The referee asks whose turn it is, and hands over that seat's line or its failure. For a
/// simultaneous round, send to all the seats first, and then name them one after another.
///
/// `send` has a buffer for each seat. Bytes appended to one go to that seat.
pub trait SeatedState {
    /// What each seat gets before anyone has written. Called once, first.
    fn open(&mut self) -> Vec<Opening>;

    /// The seat whose line is due, or `None` once the match is over.
    fn turn(&self) -> Option<usize>;

    /// Takes the line of the seat whose turn it is, without its `\n`.
    ///
    /// An `Err`, such as a `bad-output`, fails the seat, and [`fail`](Self::fail) follows.
    fn receive(&mut self, seat: usize, line: &[u8], send: &mut [Vec<u8>]) -> Result<(), Outcome>;

    /// The seat whose turn it is has failed, now or earlier, and gives no line. The turn must pass.
    ///
    /// The referee ranks failed seats last, and ends the match when at most one has not failed.
    fn fail(&mut self, seat: usize, verdict: Verdict, send: &mut [Vec<u8>]);

    /// How a seat that has not failed did, once the match is over.
    ///
    /// Its verdict is `accepted` whether it won or lost. Its score is its points: seats are ranked
    /// by them, highest first.
    fn outcome(&self, seat: usize) -> Outcome;

    /// Adds the details so far to the outcome of a seat whose match ended early.
    fn describe(&self, _seat: usize, outcome: Outcome) -> Outcome {
        outcome
    }

    /// The world to draw in a replay, if the game has one.
    fn map(&self) -> Option<Map> {
        None
    }

    /// Where a seat now stands on the [`map`](Self::map).
    fn frame(&self, _seat: usize) -> Option<Frame> {
        None
    }

    /// A picture of the game in text, for the transcript and its replays.
    ///
    /// It is asked for after each line until it gives `None`, so give each picture once.
    fn next_picture(&mut self) -> Option<String> {
        None
    }

    /// See [`State::tables`].
    #[doc(hidden)]
    fn tables(&self) -> Vec<Table> {
        Vec::new()
    }

    /// See [`State::with_hindsight`].
    #[doc(hidden)]
    fn with_hindsight(&self) -> Option<Box<dyn SeatedState>> {
        None
    }
}

/// A [`State`] as a match of one seat.
pub(crate) struct OneSeat<S: State + ?Sized> {
    state: Box<S>,
    outcome: Option<Outcome>,
}

impl<S: State + ?Sized> OneSeat<S> {
    pub(crate) fn new(state: Box<S>) -> Self {
        Self { state, outcome: None }
    }
}

impl<S: State + ?Sized> SeatedState for OneSeat<S> {
    fn open(&mut self) -> Vec<Opening> {
        vec![self.state.open()]
    }

    fn turn(&self) -> Option<usize> {
        self.outcome.is_none().then_some(0)
    }

    fn receive(&mut self, _: usize, line: &[u8], send: &mut [Vec<u8>]) -> Result<(), Outcome> {
        self.outcome = self.state.receive(line, &mut send[0]);
        Ok(())
    }

    fn fail(&mut self, _: usize, verdict: Verdict, _: &mut [Vec<u8>]) {
        self.outcome = Some(Outcome::new(verdict, ""));
    }

    fn outcome(&self, _: usize) -> Outcome {
        let unjudged = || Outcome::new(Verdict::RefereeError, "the game gave no outcome");
        self.outcome.clone().unwrap_or_else(unjudged)
    }

    fn describe(&self, _: usize, outcome: Outcome) -> Outcome {
        self.state.describe(outcome)
    }

    fn map(&self) -> Option<Map> {
        self.state.map()
    }

    fn frame(&self, _: usize) -> Option<Frame> {
        self.state.frame()
    }

    fn tables(&self) -> Vec<Table> {
        self.state.tables()
    }

    fn with_hindsight(&self) -> Option<Box<dyn SeatedState>> {
        Some(Box::new(OneSeat::new(self.state.with_hindsight()?)))
    }
}

/// A puzzle that is nothing but a function from the answer to its outcome.
pub(crate) struct Answering<F>(F);

impl<F: FnMut(&[u8]) -> Outcome> Answering<F> {
    pub(crate) fn seated(judge: F) -> Box<OneSeat<Self>> {
        Box::new(OneSeat::new(Box::new(Self(judge))))
    }
}

impl<F: FnMut(&[u8]) -> Outcome> State for Answering<F> {
    fn open(&mut self) -> Opening {
        Opening::default()
    }

    fn receive(&mut self, answer: &[u8], _: &mut Vec<u8>) -> Option<Outcome> {
        Some(self.0(answer))
    }
}
