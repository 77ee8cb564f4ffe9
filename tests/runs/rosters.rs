//! A roster gives the same marks however it was saved, and nobody is guessed.

use crate::RUN;
use crate::class::homework;
use crate::support::{Desk, Ran};

fn class(folders: &[&str]) -> Desk {
    let desk = homework("roster = 'roster.csv'", "submissions = 'class'\nmarks = 2.5");
    for folder in folders {
        desk.write(&format!("class/{folder}/solve.sh"), "echo ok");
    }
    desk
}

fn gradebook(desk: &Desk, roster: impl AsRef<[u8]>) -> Ran {
    desk.write("roster.csv", roster);
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --format gradebook")).exits(0)
}

#[test]
fn each_way_of_saving_gives_the_same_gradebook() {
    let desk = class(&["Zoë Sample", "1042"]);
    let commas = "id,name,quiz\n7,\"Sample, Zoë\",1.5\n1042,Bo,\n";
    let semicolons = "id;name;quiz\r\n7;Sample, Zoë;1,5\r\n1042;Bo;\r\n";
    let tabs = format!("\u{feff}{}", semicolons.replace(';', "\t"));
    for roster in [
        commas.into(),
        commas.replace('\n', "\r").into_bytes(),
        format!("Class of 2B,,\n,,\n{commas},,\n\n").into_bytes(),
        commas.replace('\n', ",,\n").into_bytes(),
        format!("sep=;\r\n{semicolons}").into_bytes(),
        tabs.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    ] {
        let expected = "id,name,quiz,hw1\n7,\"Sample, Zoë\",1.5,2.5\n1042,Bo,,2.5\n";
        assert_eq!(gradebook(&desk, roster).stdout, expected);
    }
    for id in ["01042", "1042.0", "1.042", "1 042", "'1042"] {
        assert_eq!(gradebook(&desk, format!("ID\n{id}")).stdout, format!("ID,hw1\n{id},2.5\n"));
    }
}

#[test]
fn someone_in_doubt_is_named_and_gets_no_mark() {
    let desk = class(&["Sam Twin", "Stranger", "bo", "Ada Sample", "ada"]);
    let roster =
        "name,email\nSam Twin,\nSam Twin,\nBo Sample,bo@example.org\nAda Sample,ada@example.org";
    let book = gradebook(&desk, roster).says("Sam Twin fits no single").says("Stranger fits no");
    let marks = Vec::from_iter(book.stdout.lines().map(|line| line.rsplit(',').next().unwrap()));
    assert_eq!(marks, ["hw1", "", "", "2.5", ""]);
    desk.run("grade").says("Sam Twin gets no marks: several people in the roster fit");
}

#[test]
fn an_exports_ids_count_only_if_they_are_the_rosters() {
    let folders = ["Ada A_1", "Bo B_2", "Cy C_3"].map(|who| format!("{who}_assignsubmission_file"));
    let desk = class(&folders.each_ref().map(String::as_str));
    for (roster, marks) in [
        // Numbered otherwise, so names decide.
        ("id,name\n1,Di D\n2,Ada A\n3,Bo B", ["", "2.5", "2.5"]),
        // Someone else who is called Cy C.
        ("id,name\n1,Ada A\n2,Bo B\n9,Cy C", ["2.5", "2.5", ""]),
        // A group's work, whose id is the group's.
        (
            "Identifier,Full name,Group\nP 1,Di D,Other\nP 8,Ed E,Ada A\nP 9,Flo F,Ada A",
            ["", "2.5", "2.5"],
        ),
    ] {
        let book = gradebook(&desk, roster).stdout;
        assert_eq!(
            Vec::from_iter(book.lines().skip(1).map(|line| line.rsplit(',').next().unwrap())),
            marks
        );
    }
}

#[test]
fn a_mark_that_is_not_settled_stays_blank_and_a_wrong_maximum_is_named() {
    let desk = class(&["ada"]);
    desk.write("class/bo/solve.sh", "#!/usr/bin/env ruby0\n");
    desk.write("roster.csv", "Student,hw1 (3)\nPoints Possible,10\nada,\nbo,");
    desk.run("grade").exits(3);
    let book = desk.run(&format!("report {RUN} --format gradebook")).says("bo needs a look");
    assert!(
        book.says("out of 10, but these marks are out of 2.5").stdout.ends_with("ada,2.5\nbo,\n")
    );
}

#[test]
fn a_bad_roster_is_refused_with_its_cause() {
    let desk = class(&["ada"]);
    for (roster, cause) in [
        ("who,what\nada,1", "no column is headed id"),
        ("id,name\n", "it lists nobody"),
        ("\n", "it is empty"),
        ("id,name\n1,Sample, Ada", "line 2: this row has more cells"),
        ("id,name\n1,\"Ada\n2,Bo\n3,Cy\n", "line 2: a quote that opens here"),
        ("PK\x03\x04", "save it as CSV"),
    ] {
        desk.write("roster.csv", roster);
        desk.run("grade").exits(2).says("roster.csv").says(cause);
    }
}
