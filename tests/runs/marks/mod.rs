//! Marks that can be uploaded unread, and the feedback that explains them.

mod canvas;
mod feedback;
mod moodle;
mod planted;
mod scores;

use std::collections::BTreeMap;

use crate::RUN;
use crate::support::archives::zip;
use crate::support::{Desk, Ran};

/// Work that is right on both cases, only on the sample, and on neither.
const FULL: &str = "cat";
const HALF: &str = "echo open";
const NONE: &str = "echo no";

/// A class whose task, `hw1`, is to repeat a sample and a hidden case.
fn class(keys: [&str; 2], roster: &str, export: &[(&str, &str)]) -> Desk {
    let (desk, [top, task]) = (Desk::new(), keys);
    for (case, text) in [("1", "open\n"), ("2", "secret\n")] {
        desk.write(&format!("{case}.in"), text);
        desk.write(&format!("{case}.ans"), text);
    }
    desk.write(
        "referee.toml",
        format!(
            "roster = 'roster.csv'\n{top}\n[[task]]\nname = 'hw1'\ngame = 'external'\n\
             submissions = 'export.zip'\nsample-files = ['1.in']\ncase-files = ['2.in']\n{task}\n"
        ),
    );
    desk.write("roster.csv", roster);
    desk.write("export.zip", zip(export.iter().copied()));
    desk
}

/// Grades the class, and asks for its gradebook.
fn gradebook(desk: &Desk, flags: &str) -> Ran {
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --format gradebook {flags}"))
}

/// The cells under a heading of a gradebook that was written.
#[track_caller]
fn column(book: &Ran, heading: &str) -> Vec<String> {
    assert_eq!(book.code, Some(0), "{}", book.stderr);
    let mut reader = csv::Reader::from_reader(book.stdout.as_bytes());
    reader
        .deserialize::<BTreeMap<String, String>>()
        .map(|row| row.unwrap()[heading].clone())
        .collect()
}

/// Moodle's worksheet. Each person is a name, a status, a group and a grade. Their ids count from 11.
fn worksheet(people: &[[&str; 4]]) -> String {
    let has_groups = people.iter().any(|person| !person[2].is_empty());
    let line = |cells: [&str; 11]| {
        let kept = cells.iter().enumerate().filter(|(column, _)| has_groups || *column != 3);
        Vec::from_iter(kept.map(|(_, cell)| format!("\"{cell}\""))).join(",") + "\r\n"
    };
    let header = line([
        "Identifier",
        "Full name",
        "Status",
        "Group",
        "Grade",
        "Maximum grade",
        "Grade can be changed",
        "Last modified (submission)",
        "Online text",
        "Last modified (grade)",
        "Feedback comments",
    ]);
    let rows = people.iter().zip(11..).map(|([name, status, group, grade], id)| {
        let (id, date) = (format!("Participant {id}"), "Monday, 5 October 2026, 9:00 AM");
        line([&id, name, status, group, grade, "10.00", "Yes", date, "", "-", ""])
    });
    format!("\u{feff}{header}{}", String::from_iter(rows))
}

const SUBMITTED: &str = "Submitted for grading";
