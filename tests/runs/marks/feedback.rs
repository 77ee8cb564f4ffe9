//! What a student is told: in a file, in Moodle's zip, and in the worksheet's comments.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::read_to_string;

use super::{FULL, HALF, NONE, SUBMITTED, class, column, gradebook, worksheet};
use crate::RUN;
use crate::support::Desk;

fn unzipped(desk: &Desk, name: &str) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(File::open(desk.path(name)).unwrap()).unwrap();
    let files = (0..zip.len()).map(|index| {
        let file = zip.by_index(index).unwrap();
        (String::from_utf8(file.name_raw().to_vec()).unwrap(), read_to_string(file).unwrap())
    });
    files.collect()
}

fn teams() -> Desk {
    let people = [
        ["Zoë_Ash", SUBMITTED, "Red", ""],
        ["Bo Birch", SUBMITTED, "Red", ""],
        ["Cy Cedar", SUBMITTED, "Blue", ""],
        [".Di/Dale", "No submission", "Idle", ""],
    ];
    let export =
        [("Red_13_assignsubmission_file/a.sh", HALF), ("Blue_11_assignsubmission_file/a.sh", NONE)];
    class(["", "entry.'Bo Birch'.mark = 2"], &worksheet(&people), &export)
}

#[test]
fn feedback_opens_with_the_mark_and_the_first_sample_that_failed() {
    let desk = teams();
    let comments = column(&gradebook(&desk, ""), "Feedback comments");
    let red = "hw1: 5 of 10. Cases accepted: 1 of 2. The first failure is wrong-answer, on a hidden case.";
    let blue = r#"hw1: 0 of 10. Cases accepted: 0 of 2. Case 1.in ended in wrong-answer: line 1, token 1: "no", but "open" is expected"#;
    assert_eq!(comments, [red, "hw1: 2 of 10, as given by your teacher.", blue, ""]);
    for (format, extension) in
        [("markdown", "md"), ("table", "txt"), ("html", "html"), ("json", "json")]
    {
        desk.run(&format!("report {RUN} --per-entry {format} --format {format}"))
            .exits(0)
            .says("wrote 3 files");
        let read = |name: &str| desk.read(format!("{format}/{name}.{extension}"));
        assert!(read("Red").contains(red) && !read("Red").contains("2 of 10"), "{}", read("Red"));
        assert!(read("Blue").contains("hw1: 0 of 10. Cases accepted: 0 of 2. Case 1.in ended in"));
        assert!(read("_.Di_Dale").contains("hw1: nothing was handed in under your name."));
    }
    desk.run(&format!("report {RUN} --per-entry blind --anonymous")).exits(0);
    assert!(
        desk.read("blind/Red.md").contains(red)
            && !desk.read("blind/_.Di_Dale.md").contains("anonymous")
    );
    assert!(!desk.run(&format!("report {RUN} --public")).stdout.contains("of 10"));
}

#[test]
fn a_zip_has_a_file_for_each_participant_under_the_name_that_moodle_reads() {
    let desk = teams();
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --per-entry feedback.zip")).exits(0).says("wrote 4 files");
    // Moodle splits a name at its first four underscores, and passes over hidden files.
    let by_participant =
        BTreeMap::from_iter(unzipped(&desk, "feedback.zip").into_iter().map(|(name, text)| {
            let parts = Vec::from_iter(name.splitn(5, '_'));
            assert_eq!(parts[2..], ["assignsubmission", "file", "feedback.md"]);
            assert!(!name.starts_with(['.', '~']) && !name.contains('/'), "{name}");
            (parts[1].to_owned(), text)
        }));
    assert_eq!(Vec::from_iter(by_participant.keys()), ["11", "12", "13", "14"]);
    let wanted =
        ["hw1: 5 of 10.", "hw1: 2 of 10, as given", "hw1: 0 of 10.", "nothing was handed in"];
    for (text, words) in by_participant.values().zip(wanted) {
        assert!(text.contains(words) && !text.contains("secret"), "{text}");
    }

    // Without a roster, nothing tells a group's number from a student's.
    desk.edit("referee.toml", "roster = 'roster.csv'", "");
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --per-entry other.zip"))
        .exits(2)
        .says("needs its grading worksheet");
}

#[test]
fn a_zip_goes_by_the_exports_numbers_under_a_plain_roster_and_by_names_outside_moodle() {
    for (work, names, notice) in [
        (
            "Ada Ash_7_assignsubmission_file/a.sh",
            &["Ada Ash_7_assignsubmission_file_feedback.md"][..],
            "left out Bo_Birch.md",
        ),
        ("Ada Ash.sh", &["Ada_Ash.md", "Bo_Birch.md"], "wrote 2 files"),
    ] {
        let desk = class(["", ""], "name\nAda Ash\nBo Birch\n", &[(work, FULL)]);
        desk.run("grade").exits(0);
        desk.run(&format!("report {RUN} --per-entry all.zip")).exits(0).says(notice);
        assert_eq!(Vec::from_iter(unzipped(&desk, "all.zip").into_keys()), names);
    }
}

#[test]
fn a_folder_without_an_entry_gets_a_file_even_without_a_roster() {
    let desk = crate::class::homework("", "entries = ['class/{entry}/solve.*']");
    desk.write("class/ada/solve.sh", "echo ok");
    desk.write("class/bob/notes.txt", "");
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --per-entry out")).exits(0);
    assert!(desk.read("out/bob.md").contains("Nothing was handed in"));
    assert!(
        !desk.read("out/ada.md").contains("Nothing") && !desk.read("out/ada.md").contains("bob")
    );
}

#[test]
fn the_reason_gives_each_groups_points_and_what_lateness_cost() {
    let groups = "late-penalty = '10%'\n[[task.group]]\nname = 'basic'\ncase-files = ['3.in']\npoints = 3\n\
                  [[task.group]]\nname = 'large'\ncase-files = ['2.in']\npoints = 1";
    let roster = worksheet(&[["Ada Ash", "Submitted for grading - 2 hours late", "", ""]]);
    let desk = class(["", groups], &roster, &[("Ada Ash_11_assignsubmission_file/a.sh", HALF)]);
    desk.edit("referee.toml", "case-files = ['2.in']\nlate", "late");
    desk.write("3.in", "");
    desk.write("3.ans", "open");
    let reason = "hw1: 6.5 of 10. Cases accepted: 2 of 3. Points: basic 3 of 3, large 0 of 1. \
                  It was 1 day late, which cost 1. The first failure is wrong-answer, on a hidden case.";
    assert_eq!(column(&gradebook(&desk, ""), "Feedback comments"), [reason]);
    desk.run(&format!("report {RUN} --per-entry out")).exits(0);
    assert!(desk.read("out/Ada_Ash.md").contains(reason));
}
