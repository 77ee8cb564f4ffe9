//! Who decides a match, as far as its rules say.

use crate::game::{Rules, Verdict};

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
}

impl Convention {
    pub(super) const NAMES: &[&str] = &["icpc", "testlib", "seats"];
    /// The testlib exit code that comes with `points N` on stderr.
    pub(crate) const POINTS: i32 = 7;

    pub(crate) fn of(rules: &Rules) -> Self {
        match rules.text("convention") {
            Some("testlib") => Self::Testlib,
            Some("seats") => Self::Seats,
            _ => Self::Icpc,
        }
    }

    /// Whether the judge is given a seed, so that a case can be nothing more.
    pub(crate) fn takes_seeds(self) -> bool {
        self == Self::Seats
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
