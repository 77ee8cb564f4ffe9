//! Reads the message and the score that go with a judge's exit code.

use std::io;

use super::judge::FEEDBACK;
use crate::game::external::Convention;
use crate::game::{Outcome, Verdict};
use crate::process::{Breach, Launcher, Limits};
use crate::text::{quote, visible_lines};

const LONGEST_MESSAGE: usize = 2000;

/// An outcome, or what a broken judge did, to follow the words "the judge".
type Ruled = Result<Outcome, String>;

pub(super) fn icpc(code: i32, stderr: &str, launcher: &Launcher) -> io::Result<Ruled> {
    let read = |name: &str| {
        let bytes = launcher.workdir()?.read(&format!("{FEEDBACK}{name}"), 64 << 10)?;
        Ok::<_, io::Error>(bytes.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned()))
    };
    if read("nextpass.in")?.is_some() {
        return Ok(Err("wrote nextpass.in, but multi-pass problems are not supported".to_owned()));
    }
    let messages = [read("judgemessage.txt")?, read("teammessage.txt")?];
    let message = messages.iter().flatten().find(|message| !message.is_empty());
    let points = read("score.txt")?.or(read("score_multiplier.txt")?);
    let verdict = Convention::Icpc.verdict(code);
    Ok(outcome(verdict, message.map_or(stderr, String::as_str), points.as_deref()))
}

pub(super) fn testlib(code: i32, stderr: &str) -> Ruled {
    let after = |start: &str| stderr.lines().rev().find_map(|line| line.trim().strip_prefix(start));
    // `_pc(N)` exits with N, which would be read as another verdict.
    if after(&format!("partially correct ({code})")).is_some() {
        return Err("used _pc, which is not supported; give points with quitp".to_owned());
    }
    let points = after("points ").and_then(|rest| rest.split_whitespace().next());
    let points = (code == Convention::POINTS).then(|| points.unwrap_or_default());
    outcome(Convention::Testlib.verdict(code), stderr, points)
}

/// Of a judge's limits, only its time has a flag.
pub(super) fn overrun(breach: &Breach, limits: &Limits) -> String {
    let text = breach.describe(limits).replace("--time", "--judge-time");
    ["--memory", "--output-limit", "--processes"]
        .iter()
        .fold(text, |text, flag| text.replace(flag, "its limit of"))
}

fn outcome(verdict: Verdict, message: &str, points: Option<&str>) -> Ruled {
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
