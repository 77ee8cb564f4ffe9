use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::InputError;
use crate::text::quote;

/// How a match ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The game is won, or the answer is right.
    Accepted,
    /// A readable answer breaks a rule.
    WrongAnswer,
    /// The output is no answer at all.
    BadOutput,
    /// The allowed steps ran out.
    MoveLimit,
    /// A move, or the whole match, took too long.
    TimeLimit,
    /// The program's move is due, but it waits for input and nothing else can wake it.
    Stalled,
    /// The program's processes together held too much memory.
    MemoryLimit,
    /// A line, the answer or the working folder grew too large.
    OutputLimit,
    /// The program had too many processes and threads.
    ProcessLimit,
    /// The program ended with a non-zero status or a signal before the game did.
    Crashed,
    /// The program exited with status 0 before a dialogue's end.
    Quit,
    /// The program's source does not compile.
    BuildFailed,
    /// Not the program's fault. Such a match is never scored.
    RefereeError,
}

impl Verdict {
    const NAMES: [(Self, &'static str); 13] = [
        (Self::Accepted, "accepted"),
        (Self::WrongAnswer, "wrong-answer"),
        (Self::BadOutput, "bad-output"),
        (Self::MoveLimit, "move-limit"),
        (Self::TimeLimit, "time-limit"),
        (Self::Stalled, "stalled"),
        (Self::MemoryLimit, "memory-limit"),
        (Self::OutputLimit, "output-limit"),
        (Self::ProcessLimit, "process-limit"),
        (Self::Crashed, "crashed"),
        (Self::Quit, "quit"),
        (Self::BuildFailed, "build-failed"),
        (Self::RefereeError, "referee-error"),
    ];

    /// Its name in reports and JSON, such as `wrong-answer`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(crate) fn names() -> [&'static str; 13] {
        Self::NAMES.map(|(_, name)| name)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Verdict {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let found = Self::NAMES.iter().find(|(_, name)| *name == text);
        found.map(|&(verdict, _)| verdict).ok_or_else(|| {
            let names = Self::names().join(", ");
            InputError::new(format!("{} is no verdict; use one of {names}", quote(text)))
        })
    }
}

/// A game's own figure about a match, such as `steps`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Detail {
    /// A count.
    Count(u64),
    /// Yes or no.
    Flag(bool),
    /// A few words.
    Text(String),
}

impl From<u64> for Detail {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<bool> for Detail {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<String> for Detail {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Detail {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::Flag(flag) => f.pad(if *flag { "yes" } else { "no" }),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// A verdict, with its reason and its score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// How the match ended.
    pub verdict: Verdict,
    /// The reason for the verdict. The first line stands alone; more lines may draw the place.
    pub message: String,
    /// Higher is better. It is 0 unless the match is accepted.
    pub score: f64,
    /// The game's own figures. Each becomes a key of the JSON result.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub details: BTreeMap<String, Detail>,
    /// What a judge wants entrants to read, where its `message` is for the jury alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) team_message: Option<String>,
}

impl Outcome {
    /// An outcome that scores 1 if accepted, else 0.
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            score: f64::from(verdict == Verdict::Accepted),
            details: BTreeMap::new(),
            team_message: None,
        }
    }

    /// The outcome of a seat that has not failed, when failures decide a match and leave this many seats.
    pub(crate) fn of_survivor(survivors: usize) -> Self {
        let message = match survivors {
            ..=1 => "every rival failed",
            _ => "the judge broke after a rival had failed, so the seats that are left tie",
        };
        Self::new(Verdict::Accepted, message)
    }

    /// Holds a game to the rules for scores, since a crate's game may break them.
    pub(crate) fn rightly_scored(self) -> Self {
        match self.verdict {
            Verdict::Accepted if self.score.is_finite() => self,
            Verdict::Accepted => {
                Self::new(Verdict::RefereeError, format!("the game gave the score {}", self.score))
            }
            _ => self.score(0.0),
        }
    }

    /// Sets the score, which counts only if the match is accepted.
    #[must_use]
    pub fn score(mut self, score: f64) -> Self {
        self.score = score;
        self
    }

    /// Adds a detail.
    #[must_use]
    pub fn detail(mut self, name: &str, value: impl Into<Detail>) -> Self {
        self.details.insert(name.to_owned(), value.into());
        self
    }

    /// Replaces the message with one that may be published.
    pub(crate) fn make_public(&mut self) {
        let team_message = self.team_message.take();
        if self.verdict == Verdict::RefereeError {
            // The cause can quote the judge's name, arguments and stderr.
            self.message = "the match could not be judged, and counts for nobody".to_owned();
        } else if let Some(message) = team_message {
            self.message = message;
        }
    }

    /// The object that `check --json` prints, with each detail as a key.
    pub(crate) fn to_json(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut object = serde_json::Map::new();
        object.insert("verdict".into(), self.verdict.name().into());
        object.insert("message".into(), self.message.as_str().into());
        object.insert("score".into(), self.score.into());
        for (name, detail) in &self.details {
            object.entry(name).or_insert(serde_json::json!(detail));
        }
        object
    }

    /// The detail with this name, if it is a count.
    pub(crate) fn count(&self, name: &str) -> Option<u64> {
        match self.details.get(name) {
            Some(Detail::Count(count)) => Some(*count),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_has_one_name_everywhere() {
        for (verdict, name) in Verdict::NAMES {
            assert_eq!(verdict.name(), name);
            assert_eq!(serde_json::to_value(verdict).unwrap(), name);
            assert_eq!(name.parse(), Ok(verdict));
        }
    }
}
