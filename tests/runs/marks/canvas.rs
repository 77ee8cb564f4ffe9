//! Canvas's gradebook: its columns, its extra rows, its groups and its renamed files.

use super::{FULL, HALF, class, column, gradebook};
use crate::{RUN, rows};

const BOOK: &str = "Student,ID,SIS Login ID,Section,hw1 (77),Essay (78),Current Score
,,,,Manual Posting,,
    Points Possible,,,,10.00,20.00,(read only)
\"Ash, Ada\",101,ada,A,,,
\"Birch, Bo\",102,bo,A,,,
\"Cedar, Cy\",103,cy,A,,,
\"Student, Test\",199,3f2b,A,,,
";
const EXPORT: [(&str, &str); 2] =
    [("ashada_101_9001_a.sh", FULL), ("birchbo_LATE_102_9002_a.sh", HALF)];

fn missing(desk: &crate::support::Desk) -> Vec<String> {
    rows(&desk.json("grade")["tasks"][0]["missing"], &["name"])
}

#[test]
fn marks_are_out_of_the_columns_maximum_and_an_excuse_is_kept() {
    let desk = class(["", ""], &BOOK.replace("bo,A,", "bo,A,EX"), &EXPORT);
    let book = gradebook(&desk, "").says("kept EX for Birch, Bo");
    assert_eq!(column(&book, "hw1 (77)"), ["Manual Posting", "10.00", "10", "EX", "", ""]);
    assert_eq!(missing(&desk), ["Cedar, Cy"]);
    assert_eq!(column(&gradebook(&desk, "--overwrite"), "hw1 (77)")[3], "5");
}

#[test]
fn late_is_one_day_and_split_names_leave_the_maximums_no_student() {
    let book = "LastName,FirstName,ID,Section,hw1 (77)\n    Points Possible,,,,\"1,000.00\"\nAsh,Ada,101,A,\nBirch,Bo,102,A,\n";
    let desk = class(["", "late-penalty = '12.5%'"], book, &EXPORT);
    assert_eq!(column(&gradebook(&desk, ""), "hw1 (77)"), ["1,000.00", "1000", "375"]);
    assert_eq!(missing(&desk), [""; 0]);
}

#[test]
fn no_column_is_guessed_or_added() {
    let desk = class(["", "#key"], &BOOK.replace("hw1 (77)", "Essay (77)"), &EXPORT);
    gradebook(&desk, "")
        .exits(2)
        .says(r#"its assignments are "Essay (77)", "Essay (78)". Name one with column"#);
    desk.edit("referee.toml", "#key", "column = 'Essay'");
    gradebook(&desk, "").exits(2).says("several columns are headed");
    desk.edit("referee.toml", "'Essay'", "'Essay (78)'");
    let book = gradebook(&desk, "");
    assert_eq!(column(&book, "Essay (78)")[2..], ["20", "10", "", ""]);
    assert_eq!(column(&book, "Essay (77)")[2..], [""; 4]);
    for title in ["Section", "Current Score"] {
        let desk = class(["", &format!("column = '{title}'")], BOOK, &EXPORT);
        gradebook(&desk, "").exits(2).says("no column is headed");
    }
}

#[test]
fn a_groups_other_members_are_not_missing_and_a_group_column_marks_them() {
    for [red, blue] in [["red", "blue"], ["1", "2"], ["team_1", "team_2"]] {
        let [one, two] = [format!("{red}_101_9001_a.sh"), format!("{blue}_103_9002_a.sh")];
        let desk = class(["", ""], BOOK, &[(&one, FULL), (&two, HALF)]);
        let book = gradebook(&desk, "").says("add a Group column");
        assert_eq!(column(&book, "hw1 (77)")[2..], ["10", "", "5", ""], "{red}");
        assert_eq!(missing(&desk), [""; 0]);

        let groups = ["Group", "", "", &red.to_uppercase(), &red.to_uppercase(), blue, ""];
        let lines = BOOK.lines().zip(groups).map(|(line, group)| format!("{line},{group}\n"));
        desk.write("roster.csv", String::from_iter(lines));
        let book = gradebook(&desk, "");
        assert_eq!(column(&book, "hw1 (77)")[2..], ["10", "10", "5", ""], "{red}");
        assert_eq!(book.stdout.lines().next(), BOOK.lines().next());
    }
}

#[test]
fn files_that_were_handed_in_again_get_their_names_back() {
    let (main, header) = (
        "#include \"say.inl.h\"\nint main(void) { SAY; }",
        "#include <stdio.h>\n#define SAY puts(\"open\")",
    );
    let export = [
        ("ashada_101_1_main-1.c", main),
        ("ashada_101_2_say-1.inl.h", header),
        ("birchbo_102_3_main-3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59.c", main),
        ("birchbo_102_4_say-00000000-5d4a-4b6f-9a7c-0e1d2c3b4a00.inl.h", header),
        ("cedarcy_103_5_a-7.sh", HALF),
        ("cedarcy_103_6_a-3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59.sh", FULL),
    ];
    assert_eq!(
        column(&gradebook(&class(["", ""], BOOK, &export), ""), "hw1 (77)")[2..],
        ["5", "5", "10", ""]
    );
}

#[test]
fn a_maximum_that_is_unclear_is_never_taken_for_100() {
    for most in ["", "0.00", "n/a", "\"1,000\""] {
        let desk = class(["", "#key"], &BOOK.replace("10.00", most), &EXPORT);
        gradebook(&desk, "").exits(2).says("does not say clearly what \"hw1 (77)\" is out of");
        desk.edit("referee.toml", "#key", "marks = 4");
        assert_eq!(column(&gradebook(&desk, ""), "hw1 (77)")[2..4], ["4", "2"]);
    }
    let desk = class(["", ""], &BOOK.replace("Points Possible", "Mögliche Punkte"), &EXPORT);
    assert_eq!(column(&gradebook(&desk, ""), "hw1 (77)")[2..4], ["10", "5"]);
    assert_eq!(missing(&desk), ["Cedar, Cy"]);
}

#[test]
fn one_group_among_individuals_is_a_group_but_another_given_name_is_not() {
    let book = format!("{BOOK}\"Dale, Di\",104,di,A,,,\n");
    let with = |third| class(["", ""], &book, &[EXPORT[0], EXPORT[1], (third, FULL)]);
    let desk = with("teamrocket_103_9003_a.sh");
    let marks = gradebook(&desk, "").says("such as teamrocket").says("add a Group column");
    assert_eq!(column(&marks, "hw1 (77)")[2..], ["10", "5", "10", "", ""]);
    assert_eq!(missing(&desk), [""; 0]);
    desk.run(&format!("report {RUN} --per-entry out"))
        .says("may be in a group")
        .says("wrote 3 files");

    let desk = with("cedarcyrus_103_9003_a.sh");
    assert_eq!(missing(&desk), ["Dale, Di"]);
    // Every file is named as the export names people.
    desk.run(&format!("report {RUN} --per-entry out")).says("wrote 4 files");
    assert!(desk.read("out/daledi.md").contains("nothing was handed in"));
    assert!(desk.read("out/ashada.md").contains("10 of 10"));
}
