//! What the conventions share: the judge's files, and how its words become an outcome.

use std::io;

use crate::game::{Outcome, Verdict};
use crate::process::Launcher;
use crate::text::{quote, visible_lines};
use crate::transcript::{JudgeFile, Ruling};

pub(super) const INPUT: &str = "case.in";
pub(super) const ANSWER: &str = "case.ans";
/// What a testlib checker reads and a testlib interactor writes.
pub(super) const OUTPUT: &str = "case.out";
const LONGEST_MESSAGE: usize = 2000;

/// An outcome, or what a broken judge did, worded to follow "the judge".
pub(crate) type Ruled = Result<Outcome, String>;

/// What a judge has made of a whole output.
pub(crate) struct Checked {
    pub outcome: Outcome,
    /// How the judge's program ended, if it has one.
    pub ruling: Option<Ruling>,
    pub files: Vec<JudgeFile>,
}

impl From<Outcome> for Checked {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, ruling: None, files: Vec::new() }
    }
}

/// The message of a seat that the judge gave no points. With rivals, its place replaces these words.
pub(crate) const PLAYED_TO_THE_END: &str = "it played to the end";

/// The message of a seat that the judge gave points.
pub(super) fn gave_points(points: f64) -> String {
    format!("the judge gave it {points} {}", if points == 1.0 { "point" } else { "points" })
}

pub(super) fn or_broken(ruled: Ruled) -> Outcome {
    ruled.unwrap_or_else(|how| Outcome::new(Verdict::RefereeError, format!("the judge {how}")))
}

pub(super) fn read_text(launcher: &Launcher, name: &str) -> io::Result<Option<String>> {
    let bytes = launcher.workdir()?.read(name, 64 << 10)?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned()))
}

pub(super) fn outcome(verdict: Verdict, message: &str, points: Option<&str>) -> Ruled {
    let message = match message.trim() {
        "" if verdict == Verdict::Accepted => "the judge accepted it".to_owned(),
        "" => "the judge rejected it, and gave no reason".to_owned(),
        message => visible_lines(message.chars().take(LONGEST_MESSAGE).collect::<String>()),
    };
    let outcome = Outcome::new(verdict, message);
    let Some(points) = points.filter(|_| verdict == Verdict::Accepted) else { return Ok(outcome) };
    match points.parse::<f64>() {
        // `abs` makes -0 plain 0.
        Ok(score) if score.is_finite() && score >= 0.0 => Ok(outcome.score(score.abs())),
        _ => Err(format!("gave {} as the score, which is no number from 0 up", quote(points))),
    }
}
