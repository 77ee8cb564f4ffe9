//! JUnit XML, with a suite for each entry of each task and a test for each case.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::Report;
use super::feedback::absences;
use super::model::Shown;
use crate::game::Verdict;
use crate::text::{visible, visible_lines};

pub(super) fn write(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let mut xml = quick_junit::Report::new(visible(&report.name));
    let absences = absences(report);
    for absence in &absences {
        let name =
            visible(Vec::from_iter(absence.task.into_iter().chain([absence.name])).join("."));
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type("missing").set_message(visible(&absence.words));
        let (mut suite, mut case) = (TestSuite::new(&name), TestCase::new("handed in", status));
        case.set_classname(&name);
        suite.add_test_case(case);
        xml.add_test_suite(suite);
    }
    for task in report.shown_tasks() {
        let is_bare = task.entries.is_empty() && absences.is_empty();
        xml.add_test_suites(is_bare.then(|| TestSuite::new(visible(&task.name))));
        for row in &task.entries {
            let name = visible(format!("{}.{}", task.name, row.name));
            let mut suite = TestSuite::new(&name);
            let cautions = Some(row.cautions.join("; ")).filter(|words| !words.is_empty());
            suite.add_properties(cautions.as_deref().map(|words| ("notes", words)));
            for place in report.places_of(task.index, row.entry) {
                let shown = report.shown(place)?;
                let passes = shown.verdict == Verdict::Accepted
                    || report.is_expected_failure(row, place, shown.verdict);
                suite.add_test_case(test_case(&name, &shown, passes));
            }
            // No one case is to blame when a failure that was expected never came.
            let surprise = row.surprise.as_ref().filter(|_| suite.failures == 0);
            for (words, test, kind, outcome) in [
                (surprise, "expect", "unexpected", NonSuccessKind::Failure),
                (row.judge_error.as_ref(), "score", "judge-error", NonSuccessKind::Error),
            ] {
                let Some(words) = words else { continue };
                let mut status = TestCaseStatus::non_success(outcome);
                status.set_type(kind).set_message(visible(words));
                let mut case = TestCase::new(test, status);
                case.set_classname(&name);
                suite.add_test_case(case);
            }
            xml.add_test_suite(suite);
        }
    }
    out.write_all(xml.to_string().map_err(io::Error::other)?.as_bytes())
}

fn test_case(suite: &str, shown: &Shown<'_>, passes: bool) -> TestCase {
    let mut status = match shown.verdict {
        Verdict::RefereeError => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ if passes => TestCaseStatus::success(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let message = shown.message.as_deref().unwrap_or(shown.verdict.name());
    status
        .set_type(shown.verdict.name())
        .set_message(visible(message.lines().next().unwrap_or_default()));
    let transcript =
        shown.transcript.as_ref().map(|path| format!("\ntranscript: {path}")).unwrap_or_default();
    let repeat = shown.how_to_repeat().map(|line| format!("\n{line}")).unwrap_or_default();
    status.set_description(visible_lines(format!("{message}{transcript}{repeat}")));
    let mut case = TestCase::new(visible(format!("case {}", shown.case)), status);
    case.set_classname(suite).set_time(Duration::from_millis(shown.wall_ms));
    if passes && shown.verdict != Verdict::Accepted {
        case.set_system_out(visible_lines(format!("{}: {message}", shown.verdict)));
    }
    case
}
