//! What a runner is told to play. A schedule knows nothing of threads or processes.

use std::io;
use std::sync::{Arc, LazyLock};

use super::journal::Stored;
use super::recorder::Destination;
use crate::contest::{Contest, TaskCase};
use crate::game::InputError;
use crate::process::Interrupt;
use crate::transcript::Record;

pub(crate) trait Schedule: Send + 'static {
    /// What the schedule identifies one of its matches by.
    type Ticket: Send + 'static;
    /// What the runner's client hears of a match that has ended.
    type News: Send + 'static;

    /// The log's span around all of the schedule's matches.
    fn span(&self) -> tracing::Span {
        tracing::debug_span!("run")
    }

    /// The next match to start. A worker that gets `None` asks no more, unless the schedule is open.
    fn next(&mut self) -> Option<Job<Self::Ticket>>;

    /// Whether a result, or the world outside, may yet make another match due.
    fn is_open(&self) -> bool {
        false
    }

    /// Takes the results one at a time, in the order in which they come. An error ends the play.
    fn record(&mut self, played: Finished<Self::Ticket>) -> io::Result<Self::News>;

    /// Is called last, whether or not the play was interrupted.
    fn end(&mut self, _: &Interrupt) -> io::Result<()> {
        Ok(())
    }
}

type Loaded = Result<TaskCase, InputError>;

/// A case that the first worker to need it loads for all matches that share it.
pub(crate) type SharedCase = Arc<LazyLock<Loaded, Box<dyn FnOnce() -> Loaded + Send>>>;

pub(super) fn shared_case(load: impl FnOnce() -> Loaded + Send + 'static) -> SharedCase {
    Arc::new(LazyLock::new(Box::new(load)))
}

/// A match to play.
pub(crate) struct Job<T> {
    pub ticket: T,
    pub contest: Arc<Contest>,
    pub task: usize,
    /// Positions among the task's entries, seat by seat.
    pub entries: Vec<usize>,
    pub case: SharedCase,
    pub transcript: Option<Destination>,
}

/// A match that has ended. One whose case could not be loaded has ended in `referee-error`.
pub(crate) struct Finished<T> {
    pub job: Job<T>,
    pub record: Record,
    pub transcript: Option<Stored>,
}
