//! JUnit XML, with a suite for each entry of each task and a test for each case.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::View;
use super::view::Shown;
use crate::game::Verdict;
use crate::text::{visible, visible_lines};

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let mut report = Report::new(visible(&view.run.plan.name));
    for (task, plan) in view.tasks() {
        for row in view.standings(task) {
            let name = visible(format!("{}.{}", plan.name, plan.entries[row.entry].name));
            let mut suite = TestSuite::new(&name);
            for place in view.places_of(task, row.entry) {
                suite.add_test_case(test_case(&name, &view.shown(place)?));
            }
            report.add_test_suite(suite);
        }
    }
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn test_case(suite: &str, shown: &Shown<'_>) -> TestCase {
    let mut status = match shown.verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        Verdict::RefereeError => TestCaseStatus::non_success(NonSuccessKind::Error),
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
    case
}
