//! Checkers and interactors that are written with testlib.h.

use std::io;

use super::ruling::{ANSWER, INPUT, OUTPUT, Ruled, outcome, read_text};
use super::{Call, Role, RulesByExitCode};
use crate::game::Verdict;
use crate::game::external::{Testlib, judge_arguments};
use crate::process::Launcher;
use crate::text::last_words;

/// The file in which the judge leaves its message, if it is given one.
const REPORT: &str = "case.report";
/// How testlib.h refuses arguments that it does not know.
const USAGE: &str = "must be run with the following arguments";
const HINT: &str = "\ntestlib.h refuses --judge-args other than a checker's --testset and \
    --group; to take more, register with 4 in place of argc, and read them from argv[5] on";

impl RulesByExitCode for Testlib {
    fn codes(&self) -> &'static str {
        "under --convention testlib, 0 and 7 accept, and 1 and 2 reject"
    }

    fn files(&self, call: &Call<'_>, role: Role<'_>) -> &'static [&'static str] {
        let is_checker = matches!(role, Role::Checker(_));
        match skips(&judge_arguments(call.rules), is_checker) {
            false => &[INPUT, OUTPUT, ANSWER, REPORT],
            true if is_checker || call.case.expected.is_some() => &[INPUT, OUTPUT, ANSWER],
            true => &[INPUT, OUTPUT],
        }
    }

    fn stdin<'a>(&self, _: &'a [u8]) -> &'a [u8] {
        &[]
    }

    fn ruling(
        &self,
        verdict: Verdict,
        code: i32,
        stderr: &str,
        launcher: &Launcher,
    ) -> io::Result<Ruled> {
        let report = report(launcher)?;
        let message = report.as_deref().unwrap_or(stderr);
        let after = |start: &str| {
            stderr
                .lines()
                .chain(message.lines())
                .rev()
                .find_map(|line| line.trim().strip_prefix(start))
        };
        // `_pc(N)` makes the judge exit with N, which would be read as another verdict.
        if after(&format!("partially correct ({code})")).is_some() {
            return Ok(Err("used _pc, which is not supported; give points with quitp".to_owned()));
        }
        // A report lacks the word "points". `quitp` writes a number, and `quitpi` writes `points_info=N`.
        let points = after("points ").or(report.as_deref()).unwrap_or_default();
        let points = points.split_whitespace().next().unwrap_or_default();
        let points = points.strip_prefix("points_info=").unwrap_or(points);
        let points = (code == Self::POINTS).then_some(points);
        Ok(outcome(verdict, message, points))
    }

    fn complaint(&self, stderr: &str, launcher: &Launcher) -> String {
        let report = report(launcher).ok().flatten();
        let hint = if stderr.contains(USAGE) { HINT } else { "" };
        last_words(report.as_deref().unwrap_or(stderr)) + hint
    }
}

/// Whether testlib.h takes all of these words out before it counts its arguments. Any other word
/// would be read as the name of the answer or of the report, so those files must come before it.
fn skips(words: &[String], is_checker: bool) -> bool {
    let is_option =
        |pair: &[String]| matches!(pair, [flag, _] if flag == "--testset" || flag == "--group");
    words.chunks(2).all(|pair| is_checker && is_option(pair))
}

/// What a testlib judge wrote to its report, if anything.
fn report(launcher: &Launcher) -> io::Result<Option<String>> {
    Ok(read_text(launcher, REPORT)?.filter(|report| !report.is_empty()))
}
