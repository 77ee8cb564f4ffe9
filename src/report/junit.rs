//! JUnit XML, with a suite for each entry of each task and a test for each case.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::View;
use super::view::Shown;
use crate::contest::Expectation;
use crate::game::Verdict;
use crate::text::{visible, visible_lines};

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let mut report = Report::new(visible(&view.run.plan.name));
    for (task, plan) in view.tasks() {
        report
            .add_test_suites(plan.entries.is_empty().then(|| TestSuite::new(visible(&plan.name))));
        for row in view.standings(task) {
            let name = visible(format!("{}.{}", plan.name, plan.entries[row.entry].name));
            let mut suite = TestSuite::new(&name);
            let cautions = Some(row.cautions().join("; ")).filter(|words| !words.is_empty());
            suite.add_properties(cautions.as_deref().map(|words| ("notes", words)));
            let expected = plan.entries[row.entry].expect.as_ref();
            for place in view.places_of(task, row.entry) {
                let shown = view.shown(place)?;
                let is_first_failure = row.failure.is_some_and(|(case, _)| case == place.case);
                let passes = shown.verdict == Verdict::Accepted
                    || expected
                        .is_some_and(|expected| excuses(expected, shown.verdict, is_first_failure));
                suite.add_test_case(test_case(&name, &shown, passes));
            }
            // No one case is to blame when a failure that was expected never came.
            if let Some(surprise) = row.surprise.as_ref().filter(|_| suite.failures == 0) {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_type("unexpected").set_message(surprise);
                let mut case = TestCase::new("expect", status);
                case.set_classname(&name);
                suite.add_test_case(case);
            }
            if let Some(error) = &row.judge_error {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
                status.set_type("judge-error").set_message(visible(error));
                let mut case = TestCase::new("score", status);
                case.set_classname(&name);
                suite.add_test_case(case);
            }
            report.add_test_suite(suite);
        }
    }
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

/// Whether a failure is one that an entry is expected to have.
fn excuses(expected: &Expectation, verdict: Verdict, is_first_failure: bool) -> bool {
    match expected {
        Expectation::Verdict(Verdict::Accepted) => false,
        Expectation::Verdict(first) => !is_first_failure || verdict == *first,
        Expectation::Among { permitted, .. } => permitted.contains(&verdict),
    }
}

fn test_case(suite: &str, shown: &Shown<'_>, passes: bool) -> TestCase {
    let mut status = match shown.verdict {
        Verdict::RefereeError => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ if passes => TestCaseStatus::success(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let message = shown.message().unwrap_or(shown.verdict.name());
    status
        .set_type(shown.verdict.name())
        .set_message(visible(message.lines().next().unwrap_or_default()));
    let transcript =
        shown.transcript().map(|path| format!("\ntranscript: {path}")).unwrap_or_default();
    status.set_description(visible_lines(format!("{message}{transcript}")));
    let mut case = TestCase::new(visible(format!("case {}", shown.case)), status);
    case.set_classname(suite).set_time(Duration::from_millis(shown.wall_ms));
    if passes && shown.verdict != Verdict::Accepted {
        case.set_system_out(visible_lines(format!("{}: {message}", shown.verdict)));
    }
    case
}
