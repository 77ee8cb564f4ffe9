//! Who decides a match, as far as its rules say.

use std::ops::RangeInclusive;

use regex::bytes::Regex;

use crate::game::{MOST_SEATS, Rules, Verdict};

/// Who decides a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Judging {
    /// The game's own state.
    Rules,
    /// The output is compared with an expected answer.
    Comparison,
    Program {
        convention: Convention,
        is_dialogue: bool,
    },
}

impl Judging {
    /// A judge program that gets the whole output once the program has ended.
    pub(crate) fn of_batch_judge(rules: &Rules) -> Self {
        Self::Program { convention: Convention::of(rules), is_dialogue: false }
    }
}

/// How a judge program is called, and what its exit code means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// The ICPC and Kattis problem package format.
    Icpc,
    Testlib,
    /// The judge says whose turn it is, in lines that start with `###`.
    Seats,
    /// The judge starts the players itself, and prints the result.
    Host,
    /// The judge prints a line with the score.
    Score,
}

impl Convention {
    pub(super) const NAMES: &[&str] = &["icpc", "testlib", "seats", "host", "score"];
    /// The testlib exit code that comes with `points N` on stderr.
    pub(crate) const POINTS: i32 = 7;

    pub(crate) fn of(rules: &Rules) -> Self {
        match rules.text("convention") {
            Some("testlib") => Self::Testlib,
            Some("seats") => Self::Seats,
            Some("host") => Self::Host,
            Some("score") => Self::Score,
            _ => Self::Icpc,
        }
    }

    /// Whether the judge is given a seed, so that a case can be nothing more.
    pub(crate) fn takes_seeds(rules: &Rules) -> bool {
        matches!(Self::of(rules), Self::Seats | Self::Host)
            || placeholders(rules).any(|name| name == "seed")
    }

    /// Whether the judge runs a command for each player.
    pub(crate) fn starts_players(self, rules: &Rules) -> bool {
        self == Self::Host || self == Self::Score && rules.is_on("interactive")
    }

    /// Whether a match's score is a number that the judge prints, of any size.
    pub(crate) fn has_score_line(rules: &Rules) -> bool {
        matches!(Self::of(rules), Self::Score | Self::Host) && *Self::seats(rules).end() == 1
    }

    /// How many programs a match can have. The first number is the default.
    pub(crate) fn seats(rules: &Rules) -> RangeInclusive<usize> {
        match (Self::of(rules), named_seats(rules).max()) {
            (Self::Host, Some(last)) => last.clamp(1, MOST_SEATS)..=last.clamp(1, MOST_SEATS),
            (Self::Host, None) if rules.get("seats") == Some(1) => 1..=1,
            (Self::Host | Self::Seats, _) => 2..=MOST_SEATS,
            _ => 1..=1,
        }
    }

    pub(crate) fn verdict(self, code: i32) -> Verdict {
        match (self, code) {
            (Self::Icpc, 42) | (Self::Testlib, 0 | Self::POINTS) => Verdict::Accepted,
            (Self::Icpc, 43) | (Self::Testlib, 1) => Verdict::WrongAnswer,
            (Self::Testlib, 2) => Verdict::BadOutput,
            _ => Verdict::RefereeError,
        }
    }
}

/// The names between braces in the judge's command and its arguments.
pub(crate) fn placeholders(rules: &Rules) -> impl Iterator<Item = &str> {
    let texts = ["judge", "judge-args"].into_iter().filter_map(|rule| rules.text(rule));
    texts.flat_map(|text| text.split('{').skip(1)).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// The number of each `{playerN}`.
pub(crate) fn named_seats(rules: &Rules) -> impl Iterator<Item = usize> {
    placeholders(rules).filter_map(|name| name.strip_prefix("player")?.parse().ok())
}

/// What finds a score line, whose first group is the score.
pub(crate) fn score_pattern(given: Option<&str>) -> Result<Regex, String> {
    let pattern = Regex::new(given.unwrap_or(r"(?-u)^Score\s*=\s*(\S*)")).map_err(|error| {
        let text = error.to_string();
        text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })?;
    match pattern.captures_len() {
        1 => Err(r"put the score in a group, as in 'cost: (\S+)'".to_owned()),
        _ => Ok(pattern),
    }
}

/// Whether a score line with this number accepts the output.
pub(crate) fn accepts_score(rules: &Rules, score: f64) -> bool {
    score > 0.0 || score == 0.0 && rules.is_on("allow-zero")
}
