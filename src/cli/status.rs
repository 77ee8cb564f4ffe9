//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicI32, AtomicU64, Ordering};
use std::time::Duration;

use crate::Error;
use crate::game::Verdict;
use crate::process::{Interrupt, on_signal};
use crate::report::style::{BAD, paint};
use crate::text::visible_lines;

pub(super) type CommandResult = Result<Status, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Done = 0,
    /// Judged and found wanting.
    Wanting = 1,
    BadInput = 2,
    RefereeFailed = 3,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Done,
            Verdict::RefereeError => Self::RefereeFailed,
            _ => Self::Wanting,
        }
    }
}

/// The signal that asked the command to stop, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// The milliseconds that a command gets to stop. At first that is long enough to end a program, and
/// short enough to feel immediate.
static GRACE: AtomicU64 = AtomicU64::new(700);

/// An interrupt that Ctrl-C and SIGTERM raise.
///
/// Matches notice it at once, and end their programs before the command exits. Work that does not
/// notice within the grace is cut off; the launchers then clean up by themselves.
pub(super) fn interruptible() -> io::Result<Interrupt> {
    let interrupt = Interrupt::default();
    let raised = interrupt.clone();
    on_signal(move |signal| {
        SIGNAL.store(signal, Ordering::SeqCst);
        raised.raise();
        std::thread::sleep(Duration::from_millis(GRACE.load(Ordering::SeqCst)));
        std::process::exit(128 + signal);
    })?;
    Ok(interrupt)
}

/// Gives the command this long to stop from now on, since it has something to put in order.
pub(super) fn extend_grace(grace: Duration) {
    GRACE.store(grace.as_millis() as u64, Ordering::SeqCst);
}

/// Has the command exit as if by this signal.
pub(super) fn end_by(signal: i32) {
    SIGNAL.store(signal, Ordering::SeqCst);
}

pub(super) fn exit_code(outcome: CommandResult) -> ExitCode {
    if let signal @ 1.. = SIGNAL.load(Ordering::SeqCst) {
        return ExitCode::from(128 + signal as u8);
    }
    let status = outcome.unwrap_or_else(|error| {
        let status = match &error {
            Error::Referee(_) => Status::RefereeFailed,
            Error::Input(_) => Status::BadInput,
        };
        let message = visible_lines(error.to_string());
        let _ = writeln!(anstream::stderr(), "{} {message}", paint(BAD.bold(), "error:"));
        status
    });
    ExitCode::from(status as u8)
}
