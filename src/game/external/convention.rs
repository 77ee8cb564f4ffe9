use crate::game::{Rules, Verdict};

/// How a judge program is called, and what its exit code means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Convention {
    /// The ICPC and Kattis problem package format.
    Icpc,
    Testlib,
}

impl Convention {
    /// The testlib exit code that comes with `points N` on stderr.
    pub(crate) const POINTS: i32 = 7;

    pub(crate) fn of(rules: &Rules) -> Self {
        if rules.text("convention") == Some("testlib") { Self::Testlib } else { Self::Icpc }
    }

    pub(crate) fn verdict(self, code: i32) -> Verdict {
        match (self, code) {
            (Self::Icpc, 42) | (Self::Testlib, 0 | Self::POINTS) => Verdict::Accepted,
            (Self::Icpc, 43) | (Self::Testlib, 1) => Verdict::WrongAnswer,
            (Self::Testlib, 2) => Verdict::BadOutput,
            _ => Verdict::RefereeError,
        }
    }

    /// The exit codes that it allows, for a message about a judge that used another.
    pub(crate) fn codes(self) -> &'static str {
        match self {
            Self::Icpc => "under --convention icpc, 42 accepts and 43 rejects",
            Self::Testlib => "under --convention testlib, 0 and 7 accept, and 1 and 2 reject",
        }
    }
}
