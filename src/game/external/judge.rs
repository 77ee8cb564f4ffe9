//! Who decides a match, as plain data. `judge/` has a file for each kind, which calls its program.

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::game::{Rules, Verdict};

/// The values of the `convention` rule.
pub(super) const CONVENTIONS: &[&str] = &["icpc", "testlib", "seats", "host", "score"];

/// Who decides a match. A transcript's header records it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Judge {
    /// The game's own state.
    #[default]
    Rules,
    /// The output is compared with an expected answer.
    Comparison,
    Icpc(Icpc),
    Testlib(Testlib),
    /// A program that prints a line with the score. An interactive one starts the player itself.
    Score {
        interactive: bool,
        score_line: ScoreLine,
    },
    /// A program that says whose turn it is, in lines that start with `###`.
    Seats {
        send_seed: bool,
    },
    /// A program that starts the players itself, and prints the result.
    Host {
        score_line: ScoreLine,
    },
}

/// An output validator of the ICPC and Kattis problem package format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Icpc {
    pub(crate) interactive: bool,
    /// Present if the validator is a problem package's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) package: Option<ValidatorTerms>,
}

/// What a problem package asks of its validator, beyond the convention.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ValidatorTerms {
    /// The submitted files lie in the validator's working folder.
    pub sees_submission: bool,
    /// The package's groups turn scores into points, so they must know which file held a score.
    pub is_scoring: bool,
    /// The most passes of a multi-pass problem.
    pub passes: Option<u32>,
}

/// A checker or an interactor that is written with testlib.h.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Testlib {
    pub(crate) interactive: bool,
}

/// How to read the line in which a judge prints a score.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScoreLine {
    /// A regular expression, in place of the one for `Score = N`.
    pub(crate) pattern: Option<String>,
    pub(crate) allow_zero: bool,
}

impl Judge {
    /// Reads the rules of the `external` game. `has_program` is for a judge that no rule names, such
    /// as a package's validator.
    pub(crate) fn of(rules: &Rules, has_program: bool) -> Self {
        let interactive = rules.is_on("interactive");
        let score_line = ScoreLine {
            pattern: rules.text("score-pattern").map(str::to_owned),
            allow_zero: rules.is_on("allow-zero"),
        };
        match rules.text("convention") {
            Some("seats") => Self::Seats { send_seed: rules.is_on("send-seed") },
            Some("host") => Self::Host { score_line },
            Some("score") => Self::Score { interactive, score_line },
            _ if !(has_program || interactive || rules.text("judge").is_some()) => Self::Comparison,
            Some("testlib") => Self::Testlib(Testlib { interactive }),
            _ => Self::Icpc(Icpc { interactive, package: None }),
        }
    }

    /// The same judge under a package's terms, which only a validator can have.
    pub(crate) fn with_terms(self, package: Option<ValidatorTerms>) -> Self {
        match self {
            Self::Icpc(icpc) => Self::Icpc(Icpc { package, ..icpc }),
            other => other,
        }
    }

    /// What a package asks of this judge, if it asks anything.
    pub(crate) fn terms(&self) -> Option<ValidatorTerms> {
        let Self::Icpc(icpc) = self else { return None };
        icpc.package.filter(|terms| *terms != ValidatorTerms::default())
    }

    pub(crate) fn most_passes(&self) -> Option<u32> {
        self.terms()?.passes
    }

    /// Whether the judge is a program that talks with the players while they run.
    pub(crate) fn is_interactive(&self) -> bool {
        match self {
            Self::Rules | Self::Comparison => false,
            Self::Icpc(Icpc { interactive, .. })
            | Self::Testlib(Testlib { interactive })
            | Self::Score { interactive, .. } => *interactive,
            Self::Seats { .. } | Self::Host { .. } => true,
        }
    }

    /// Whether the judge runs a command for each player.
    pub(crate) fn starts_players(&self) -> bool {
        matches!(self, Self::Host { .. } | Self::Score { interactive: true, .. })
    }

    /// Whether the judge is always given a seed, whatever its command says.
    pub(crate) fn always_takes_seeds(&self) -> bool {
        matches!(self, Self::Seats { .. } | Self::Host { .. })
    }

    /// How the judge prints the score of a program that plays alone, if it does.
    pub(crate) fn score_line(&self) -> Option<&ScoreLine> {
        match self {
            Self::Score { score_line, .. } | Self::Host { score_line } => Some(score_line),
            _ => None,
        }
    }

    /// What the judge means by an exit code. One that is no ruling gives `referee-error`.
    pub(crate) fn verdict_of_exit(&self, code: i32) -> Verdict {
        match (self, code) {
            (Self::Icpc(_), 42) | (Self::Testlib(_), 0 | Testlib::POINTS) => Verdict::Accepted,
            (Self::Icpc(_), 43) | (Self::Testlib(_), 1) => Verdict::WrongAnswer,
            (Self::Testlib(_), 2) => Verdict::BadOutput,
            _ => Verdict::RefereeError,
        }
    }
}

impl Testlib {
    /// The exit code that comes with `points N` on stderr.
    pub(crate) const POINTS: i32 = 7;
}

impl ScoreLine {
    /// Compiles a pattern, whose first group is the score.
    pub(crate) fn regex(pattern: Option<&str>) -> Result<Regex, String> {
        let regex = Regex::new(pattern.unwrap_or(r"(?-u)^Score\s*=\s*(\S*)")).map_err(|error| {
            let text = error.to_string();
            text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        match regex.captures_len() {
            1 => Err(r"put the score in a group, as in 'cost: (\S+)'".to_owned()),
            _ => Ok(regex),
        }
    }

    /// Whether a line with this score accepts the output.
    pub(crate) fn accepts(&self, score: f64) -> bool {
        score > 0.0 || score == 0.0 && self.allow_zero
    }
}
