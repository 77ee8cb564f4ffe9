//! Reads the message and the score that go with a judge's exit code.

use std::io;

use crate::game::external::Convention;
use crate::game::{Outcome, Verdict};
use crate::process::{Breach, Launcher, Limits};
use crate::text::{quote, visible_lines};

/// The folder in which an ICPC judge leaves its message and score.
pub(super) const FEEDBACK: &str = "feedback/";
/// The file in which a testlib judge leaves its message, if it is given one.
pub(super) const REPORT: &str = "case.report";
const LONGEST_MESSAGE: usize = 2000;

/// An outcome, or what a broken judge did, to follow the words "the judge".
type Ruled = Result<Outcome, String>;

pub(super) fn icpc(code: i32, stderr: &str, launcher: &Launcher) -> io::Result<Ruled> {
    let read = |name: &str| read_text(launcher, &format!("{FEEDBACK}{name}"));
    if read("nextpass.in")?.is_some() {
        return Ok(Err("wrote nextpass.in, but multi-pass problems are not supported".to_owned()));
    }
    let messages = [read("judgemessage.txt")?, read("teammessage.txt")?];
    let message = messages.iter().flatten().find(|message| !message.is_empty());
    let points = read("score.txt")?.or(read("score_multiplier.txt")?);
    let verdict = Convention::Icpc.verdict(code);
    let ruled = outcome(verdict, message.map_or(stderr, String::as_str), points.as_deref());
    let for_team = messages[1].as_deref().and_then(|text| outcome(verdict, text, None).ok());
    Ok(ruled.map(|ruled| {
        let team_message = for_team.map(|team| team.message).filter(|text| *text != ruled.message);
        Outcome { team_message, ..ruled }
    }))
}

pub(super) fn testlib(code: i32, stderr: &str, launcher: &Launcher) -> io::Result<Ruled> {
    let report = report(launcher)?;
    let message = report.as_deref().unwrap_or(stderr);
    let after = |start: &str| {
        stderr.lines().chain(message.lines()).rev().find_map(|line| line.trim().strip_prefix(start))
    };
    // `_pc(N)` exits with N, which would be read as another verdict.
    if after(&format!("partially correct ({code})")).is_some() {
        return Ok(Err("used _pc, which is not supported; give points with quitp".to_owned()));
    }
    // A report lacks the word "points". `quitp` writes a number, and `quitpi` writes `points_info=N`.
    let points = after("points ").or(report.as_deref()).unwrap_or_default();
    let points = points.split_whitespace().next().unwrap_or_default();
    let points = points.strip_prefix("points_info=").unwrap_or(points);
    let points = (code == Convention::POINTS).then_some(points);
    Ok(outcome(Convention::Testlib.verdict(code), message, points))
}

/// What a testlib judge wrote to its report, if anything.
pub(super) fn report(launcher: &Launcher) -> io::Result<Option<String>> {
    Ok(read_text(launcher, REPORT)?.filter(|report| !report.is_empty()))
}

fn read_text(launcher: &Launcher, name: &str) -> io::Result<Option<String>> {
    let bytes = launcher.workdir()?.read(name, 64 << 10)?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned()))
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
