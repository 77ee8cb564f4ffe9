//! Seeded exports of both systems give exactly the marks that were planted in them.

use referee::game::Rng;

use super::{FULL, HALF, NONE, SUBMITTED, class, column, gradebook, worksheet};
use crate::support::archives::zip;

const CLASSES: usize = 6;
const PEOPLE: usize = 9;
const FIRST_NAMES: [&str; 4] = ["Zoë", "Ada", "Jean Luc", "小明"];
const LAST_NAMES: [&str; 3] = ["O'Neil", "van der Berg", "Ash"];
/// Each group's name, what Moodle makes of it, and what Canvas does.
const GROUPS: [[&str; 3]; 6] = [
    ["Ada & Bo", "Ada amp; Bo", "adabo"],
    ["Lab 1.11", "Lab 1.11", "lab111"],
    ["Lab 11.1", "Lab 11.1", "lab111"],
    ["1", "1", "1"],
    ["team_2", "team 2", "team_2"],
    ["C/C++", "CC++", "cc"],
];
/// What Moodle says of late work, and how many days that has begun.
const DELAYS: [(&str, u32); 4] =
    [("5 mins 2 secs", 1), ("1 day", 1), ("1 day 1 hour", 2), ("12 days 3 hours", 13)];

#[derive(Clone, Copy, PartialEq)]
enum System {
    Moodle,
    Canvas,
}

/// What one person or one group handed in.
#[derive(Clone, Default)]
struct Work {
    files: Vec<(String, &'static str)>,
    status: String,
    is_late: bool,
    /// The mark that it should get, if any.
    mark: Option<f64>,
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    *rng.pick(items).unwrap()
}

/// Work out of 10, under a penalty of one mark a day.
fn work(rng: &mut Rng, system: System) -> Work {
    if rng.chance(0.15) {
        return Work { status: "No submission".to_owned(), ..Work::default() };
    }
    let (source, earned) = pick(rng, &[(FULL, 10.0), (HALF, 5.0), (NONE, 0.0f64)]);
    let later_copy = match system {
        System::Moodle => "solve (1).sh",
        System::Canvas => {
            pick(rng, &["solve-2.sh", "solve-3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59.sh"])
        }
    };
    let (files, has_program) = match rng.below(6) {
        0 => (vec![("one.sh", source), ("two.sh", "cat -")], false),
        1 | 2 => (vec![("solve.sh", "echo first try"), (later_copy, source)], true),
        _ => (vec![("solve.sh", source), ("report.pdf", "")], true),
    };
    let delay = rng.chance(0.4).then(|| pick(rng, &DELAYS));
    let days = delay.map_or(0, |(_, days)| if system == System::Canvas { 1 } else { days });
    let is_draft = system == System::Moodle && rng.chance(0.15);
    let state = if is_draft { "Draft (not submitted)" } else { SUBMITTED };
    Work {
        files: files.into_iter().map(|(name, source)| (name.to_owned(), source)).collect(),
        status: delay.map_or(state.to_owned(), |(words, _)| format!("{state} - {words} late")),
        is_late: delay.is_some(),
        mark: (has_program && !is_draft).then(|| (earned - f64::from(days)).max(0.0)),
    }
}

struct Class {
    system: System,
    /// Each person's first name, last name, and group if there are groups.
    people: Vec<(&'static str, &'static str, Option<usize>)>,
}

impl Class {
    /// The person whose work counts for this one, who is the first of their group.
    fn owner(&self, person: usize) -> usize {
        let group = self.people[person].2;
        self.people.iter().position(|other| group.is_some() && other.2 == group).unwrap_or(person)
    }

    fn export(&self, works: &[Work]) -> Vec<u8> {
        let owners = (0..PEOPLE).filter(|&person| self.owner(person) == person);
        zip(owners.flat_map(|person| {
            let ((first, last, group), id, work) =
                (self.people[person], 11 + person, &works[person]);
            work.files.iter().zip(9000 + 10 * person..).map(move |((file, source), number)| {
                let path = match (self.system, group) {
                    // A group's number is also that of some participant.
                    (System::Moodle, Some(group)) => {
                        format!("{}_{}_assignsubmission_file/{file}", GROUPS[group][1], 11 + group)
                    }
                    (System::Moodle, None) => format!(
                        "{first} {}_{id}_assignsubmission_file/{file}",
                        last.replace('\'', "")
                    ),
                    (System::Canvas, _) => {
                        let own = format!("{last}{first}").to_lowercase().replace([' ', '\''], "");
                        let (name, late) = (
                            group.map_or(&*own, |group| GROUPS[group][2]),
                            if work.is_late { "_LATE" } else { "" },
                        );
                        format!("{name}{late}_{id}_{number}_{file}")
                    }
                };
                (path, *source)
            })
        }))
    }

    /// The roster as the system exports it while it holds these cells.
    fn roster(&self, works: &[Work], cells: &[String]) -> String {
        let names =
            Vec::from_iter(self.people.iter().map(|(first, last, _)| format!("{first} {last}")));
        let group = |person: usize| self.people[person].2.map_or("", |group| GROUPS[group][0]);
        if self.system == System::Moodle {
            let row = |person: usize| {
                [&*names[person], &works[self.owner(person)].status, group(person), &cells[person]]
            };
            return worksheet(&Vec::from_iter((0..PEOPLE).map(row)));
        }
        let rows = self.people.iter().enumerate().map(|(person, (first, last, _))| {
            format!("\"{last}, {first}\",{},A,{},{}\n", 11 + person, cells[person], group(person))
        });
        format!(
            "Student,ID,Section,hw1 (5),Group\n    Points Possible,,,10.00,\n{}",
            String::from_iter(rows)
        )
    }
}

/// Marks a class twice. In between, the marks are uploaded, the teacher changes some, and work changes.
fn check(system: System, number: usize) -> [usize; 3] {
    let rng = &mut Rng::new(&format!("planted {number} {}", system == System::Moodle));
    let person = |rng: &mut Rng| {
        (
            pick(rng, &FIRST_NAMES),
            pick(rng, &LAST_NAMES),
            (number % 2 == 1).then(|| rng.below(GROUPS.len())),
        )
    };
    let course = Class { system, people: (0..PEOPLE).map(|_| person(rng)).collect() };
    let desk = class(["", "late-penalty = '10%'"], "", &[]);
    let (heading, own_marks) = match system {
        System::Moodle => ("Grade", ["8.25", "0.75"]),
        System::Canvas => ("hw1 (5)", ["8.25", "EX"]),
    };
    let (mut cells, mut is_teachers) = (vec![String::new(); PEOPLE], [false; PEOPLE]);
    let [mut marked, mut kept, mut revised] = [0; 3];
    for _ in 0..2 {
        for person in 0..PEOPLE {
            if rng.chance(0.15) {
                (cells[person], is_teachers[person]) = (pick(rng, &own_marks).to_owned(), true);
            }
        }
        let works = Vec::from_iter((0..PEOPLE).map(|_| work(rng, system)));
        desk.write("export.zip", course.export(&works));
        desk.write("roster.csv", course.roster(&works, &cells));
        let expected = Vec::from_iter((0..PEOPLE).map(|person| {
            let work = &works[course.owner(person)];
            match is_teachers[person] || work.files.is_empty() {
                true => cells[person].clone(),
                false => work.mark.map(|mark| format!("{mark:.2}")).unwrap_or_default(),
            }
        }));
        let book = gradebook(&desk, "");
        let written =
            column(&book, heading).into_iter().skip(usize::from(system == System::Canvas));
        let uploaded = Vec::from_iter(
            written.map(|cell| cell.parse::<f64>().map_or(cell, |mark| format!("{mark:.2}"))),
        );
        assert_eq!(uploaded, expected, "class {number}\n{}\n{}", book.stdout, book.stderr);
        for person in 0..PEOPLE {
            kept += usize::from(is_teachers[person]);
            marked += usize::from(!is_teachers[person] && !uploaded[person].is_empty());
            revised += usize::from(!cells[person].is_empty() && cells[person] != uploaded[person]);
        }
        cells = uploaded;
    }
    [marked, kept, revised]
}

fn check_classes(system: System) {
    let counts = Vec::from_iter((0..CLASSES).map(|number| check(system, number)));
    let totals = [0, 1, 2].map(|kind| counts.iter().map(|count| count[kind]).sum::<usize>());
    assert!(
        totals.iter().all(|total| *total >= 10),
        "too few marks were given, kept or revised: {totals:?}"
    );
}

#[test]
fn moodles_worksheet_gets_the_planted_marks() {
    check_classes(System::Moodle);
}

#[test]
fn canvass_gradebook_gets_the_planted_marks() {
    check_classes(System::Canvas);
}
