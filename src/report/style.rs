//! Colours for a terminal. The streams of `anstream` strip them where they are not wanted.

use crate::contest::groups::Points;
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

pub(super) fn verdict_colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::RefereeError => WARNING,
        _ => BAD,
    }
}

pub(crate) fn verdict(verdict: Verdict) -> String {
    paint(verdict_colour(verdict).bold(), verdict)
}

/// The verdict and its message, whose further lines are indented.
pub(crate) fn outcome(outcome: &Outcome) -> String {
    format!(
        "{}: {}",
        verdict(outcome.verdict),
        visible_lines(&outcome.message).replace('\n', "\n    ")
    )
}

/// One match's score, with up to three decimals.
pub(crate) fn score(score: f64) -> String {
    grouped(score, if score.fract() == 0.0 { 0 } else { 3 })
}

/// A mean or a difference of scores, with the decimals that its size leaves a use for.
pub(crate) fn mean(score: f64) -> String {
    grouped(score, if score.abs() < 10_000.0 { 3 } else { 0 })
}

/// From five digits on, thousands are set apart.
fn grouped(number: f64, decimals: usize) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "∞" } else { "-∞" }.to_owned();
    } else if number.abs() >= 1e18 {
        return format!("{number:.6e}");
    }
    // Adding 0 turns -0 into 0.
    let mut text = format!("{:.decimals$}", number + 0.0);
    let (start, end) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    if end - start > 4 {
        (start + 1..end).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    }
    text
}

/// A package's points, with as many of three decimals as they need.
pub(crate) fn points(points: f64) -> String {
    ((points * 1e3).round() / 1e3 + 0.0).to_string()
}

/// A group's points, with its verdict unless that is `accepted`. One that did not count has none.
pub(crate) fn group(result: Option<Points>) -> String {
    match result {
        Some(result) if result.is_accepted() => points(result.score),
        Some(result) => format!("{} {}", result.code(), points(result.score)),
        None => "-".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_scores_are_grouped() {
        assert_eq!(
            [1234.0, 12345.0, -123456.5, 1e300].map(score),
            ["1234", "12,345", "-123,456.500", "1.000000e300"]
        );
        assert_eq!([0.5, 987654321.4].map(mean), ["0.500", "987,654,321"]);
    }
}
