//! Colours for a terminal. The streams of `anstream` strip them where they are not wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::game::{Outcome, Verdict};
use crate::text::visible_lines;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default();

pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub(crate) fn verdict(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Accepted => GOOD,
        Verdict::RefereeError => WARNING,
        _ => BAD,
    };
    paint(style.bold(), verdict)
}

/// The verdict and its message, whose further lines are indented.
pub(crate) fn outcome(outcome: &Outcome) -> String {
    format!(
        "{}: {}",
        verdict(outcome.verdict),
        visible_lines(&outcome.message).replace('\n', "\n    ")
    )
}

/// A score with up to three decimals.
pub(crate) fn score(score: f64) -> String {
    if score.fract() == 0.0 { format!("{score}") } else { format!("{score:.3}") }
}
