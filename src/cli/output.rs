//! Results go to stdout, and notices to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use crate::game::Outcome;
use crate::report::Closable;
use crate::report::style::{self, DIM, WARNING, paint};
use crate::text::{visible, visible_lines};

/// Stdout for exact bytes. It is buffered, so flush it.
pub(super) fn stdout() -> impl Write {
    io::BufWriter::new(Closable(io::stdout().lock()))
}

/// Stdout for text that may have colours.
pub(super) fn coloured_stdout() -> impl Write {
    Closable(anstream::stdout())
}

/// Prints text that may have colours, with a line end.
pub(super) fn say(text: impl Display) -> io::Result<()> {
    writeln!(coloured_stdout(), "{text}")
}

pub(super) fn say_json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut stdout = stdout();
    crate::report::write_json(&mut stdout, value)?;
    stdout.flush()
}

pub(super) fn write_raw(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = Closable(io::stdout().lock());
    stdout.write_all(bytes)?;
    stdout.flush()
}

/// Prints one labelled fact under a verdict.
pub(super) fn fact(label: &str, text: impl Display) -> io::Result<()> {
    say(format!("{} {}", paint(DIM, format!("{label:<10}")), visible(text.to_string())))
}

pub(super) fn say_outcome(outcome: &Outcome) -> io::Result<()> {
    say(style::outcome(outcome))?;
    let details =
        outcome.details.iter().map(|(name, value)| format!("{} {value}", name.replace('_', " ")));
    let details = details.collect::<Vec<_>>().join(", ");
    let details = if details.is_empty() { details } else { format!(" ({details})") };
    fact("score", format!("{}{details}", style::score(outcome.score)))
}

pub(super) fn notice(text: impl Display) {
    let _ = writeln!(
        anstream::stderr(),
        "{} {}",
        paint(WARNING, "note:"),
        visible_lines(text.to_string())
    );
}
