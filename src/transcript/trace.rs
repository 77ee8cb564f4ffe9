//! Follows a match in the log, line by line.

use tracing::level_filters::LevelFilter;
use tracing::{Level, Span};

use crate::text::visible;

/// The log shows this much of a line. The transcript has all of it.
const LONGEST_LINE: usize = 1000;

/// The span of all that concerns one seat, which is counted from 0.
pub(crate) fn seat_span(seat: usize, entry: &str) -> Span {
    tracing::debug_span!("seat", number = seat + 1, entry)
}

/// Logs each line of these bytes after the words `what`, in a seat's span or else in the current one.
#[inline]
pub(crate) fn trace_lines(seat: Option<&Span>, what: &str, bytes: &[u8]) {
    // Unlike `enabled!`, this reads nothing but one variable.
    if LevelFilter::current() == LevelFilter::TRACE {
        log_lines(seat, what, bytes);
    }
}

#[cold]
fn log_lines(seat: Option<&Span>, what: &str, bytes: &[u8]) {
    if !tracing::enabled!(Level::TRACE) {
        return;
    }
    let _seat = seat.map(Span::enter);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let shown = visible(&line[..line.len().min(LONGEST_LINE)]);
        let rest = if line.len() > LONGEST_LINE { "…" } else { "" };
        tracing::trace!("{what} \"{shown}{rest}\"");
    }
}
