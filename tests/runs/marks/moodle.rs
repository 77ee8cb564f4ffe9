//! Moodle's grading worksheet: groups, statuses, earlier marks and other languages.

use super::{FULL, HALF, NONE, SUBMITTED, class, column, gradebook, worksheet};
use crate::support::archives::zip;
use crate::{RUN, rows};

const ADA: &str = "Ada Ash_11_assignsubmission_file/a.sh";
const BO: &str = "Bo Birch_12_assignsubmission_file/a.sh";

fn two(statuses: [&str; 2], grades: [&str; 2]) -> String {
    worksheet(&[["Ada Ash", statuses[0], "", grades[0]], ["Bo Birch", statuses[1], "", grades[1]]])
}

#[test]
fn a_groups_mark_goes_to_its_members_and_to_nobody_else() {
    let groups =
        ["Ada & Bo", "Ada & Bo", "Idle", "Lab 1.11", "Lab 11.1", "Team C++", "Team C#", "a_b/c"];
    let names = Vec::from_iter((0..groups.len()).map(|number| format!("Person {number}")));
    let people =
        Vec::from_iter(names.iter().zip(groups).map(|(name, group)| [name, SUBMITTED, group, ""]));
    // The groups' numbers are also those of people who are not in them.
    let export = [
        ("Ada amp; Bo_13_assignsubmission_file/a.sh", FULL),
        ("Lab 1.11_15_assignsubmission_file/a.sh", HALF),
        ("Team C++_17_assignsubmission_file/a.sh", NONE),
        ("Team C#_16_assignsubmission_file/a.sh", HALF),
        ("a bc_5_assignsubmission_file/a.sh", FULL),
    ];
    let desk = class(["", ""], &worksheet(&people), &export);
    assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["10", "10", "", "5", "", "0", "5", "10"]);

    desk.write("export.zip", zip([export[0], ("Gone_15_assignsubmission_file/a.sh", FULL)]));
    let book = gradebook(&desk, "").says("Gone fits no single person");
    assert_eq!(column(&book, "Grade"), ["10", "10", "", "", "", "", "", ""]);
}

#[test]
fn a_groups_number_is_not_taken_for_an_id_of_a_roster_without_groups() {
    let export =
        [("Red_1_assignsubmission_file/a.sh", FULL), ("Blue_2_assignsubmission_file/a.sh", FULL)];
    let desk = class(["", ""], "id,name\n1,Ada Ash\n2,Bo Birch\n", &export);
    gradebook(&desk, "").exits(2).says("nobody who handed in work is in the roster");
}

#[test]
fn blind_marking_and_the_folders_of_old_team_exports_go_by_id() {
    for (prefixes, group) in
        [(["Participant", "Participant"], ""), (["Red-Ada Ash", "Red-Bo Birch"], "Red")]
    {
        let [ada, bo] =
            [0, 1].map(|at| format!("{}_1{}_assignsubmission_file_/a.sh", prefixes[at], at + 1));
        let roster = worksheet(&["Ada Ash", "Bo Birch"].map(|name| [name, SUBMITTED, group, ""]));
        let desk = class(["", ""], &roster, &[(&ada, FULL), (&bo, HALF)]);
        assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["10", "5"]);
    }
}

#[test]
fn lateness_costs_only_under_a_penalty_and_a_draft_gets_no_mark() {
    let roster =
        two(["Submitted for grading - 3 days 2 hours late", "Draft (not submitted)"], ["", ""]);
    let desk = class(["", "#keys"], &roster, &[(ADA, FULL), (BO, HALF)]);
    let book = gradebook(&desk, "");
    assert_eq!(column(&book, "Grade"), ["10", ""]);
    assert!(book.stderr.starts_with("note: hw1: Bo Birch needs a look"), "{}", book.stderr);
    let table = desk.run("grade").stdout;
    assert!(table.find("Bo Birch in hw1: it is a draft") < table.find("rank"), "{table}");
    table.find("Needs a look").unwrap();

    desk.edit("referee.toml", "#keys", "late-penalty = '10%'\n#keys");
    let book = gradebook(&desk, "").says("It was 4 days late, which cost 4.");
    assert_eq!(column(&book, "Grade"), ["6", ""]);
    let standings = &desk.json(&format!("report {RUN}"))["tasks"][0]["standings"];
    assert_eq!(
        rows(standings, &["late", "late_days", "mark", "out_of"]),
        ["true 4 6.0 10.0", "false 0 null 10.0"]
    );

    desk.edit(
        "referee.toml",
        "#keys",
        "entry.'Ada Ash'.late-days = 1\nentry.'Birch, Bo'.mark = 3.5",
    );
    assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["9", "3.5"]);
    desk.edit("referee.toml", "late-days = 1", "late-days = 11");
    assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["0", "3.5"]);
    desk.edit("referee.toml", "3.5", "11");
    gradebook(&desk, "").exits(2).says("Bo Birch would get 11");
    desk.run(&format!("report {RUN} --per-entry out.zip")).exits(2).says("Bo Birch would get 11");
}

#[test]
fn the_teachers_word_reaches_one_member_of_a_group_and_someone_without_work() {
    let people = [
        ["Ada Ash", SUBMITTED, "Red", ""],
        ["Bo Birch", SUBMITTED, "Red", ""],
        ["Cy Cedar", "No submission", "Blue", ""],
    ];
    let keys = "entry.'Bo Birch'.mark = 2\nentry.13.mark = 7\nentry.Nobody.mark = 1";
    let desk =
        class(["", keys], &worksheet(&people), &[("Red_4_assignsubmission_file/a.sh", FULL)]);
    let book = gradebook(&desk, "").says("hw1: 7 of 10, as given by your teacher.");
    assert_eq!(column(&book, "Grade"), ["10", "2", "7"]);
    desk.run("grade").says("\"Nobody\" is no entry of this task");
}

#[test]
fn only_what_this_run_wrote_is_replaced() {
    let desk = class(["", ""], &two([SUBMITTED; 2], ["", "8.00"]), &[(ADA, HALF), (BO, NONE)]);
    let first = gradebook(&desk, "").says("kept 8.00 for Bo Birch").says("Allow updating records");
    assert_eq!(column(&first, "Grade"), ["5", "8.00"]);
    assert_eq!(column(&first, "Feedback comments")[1], "");

    // Moodle's next worksheet has the first upload in its own spelling. Ada has mended her work.
    desk.write(
        "roster.csv",
        first.stdout.replace(",5,10.00", ",\"5,00\",10.00").replace(". ", ".  "),
    );
    desk.write("export.zip", zip([(ADA, FULL), (BO, NONE)]));
    let second = gradebook(&desk, "").says("differs from an earlier one");
    assert_eq!(column(&second, "Grade"), ["10", "8.00"]);
    assert_eq!(column(&second, "Feedback comments")[0], "hw1: 10 of 10. Cases accepted: 2 of 2.");

    desk.write("roster.csv", second.stdout.replace("2 of 2.", "2 of 2. Well done!"));
    assert!(gradebook(&desk, "").says("kept 1 comment").stdout.contains("Well done!"));
    desk.write("roster.csv", second.stdout.replace("hw1: 10 of", "- Well done! hw1: 10 of"));
    assert!(column(&gradebook(&desk, ""), "Feedback comments")[0].starts_with("&#45; Well done!"));
    let forced = gradebook(&desk, "--overwrite");
    assert_eq!(column(&forced, "Grade"), ["10", "0"]);
    assert!(!forced.stdout.contains("Well done!"));
    desk.run(&format!("report {RUN} --overwrite")).exits(2).says("goes with --format gradebook");
}

#[test]
fn a_teachers_mark_stays_theirs_even_if_it_once_equalled_the_runs() {
    let desk = class(["", ""], &two([SUBMITTED; 2], ["5.00", ""]), &[(ADA, HALF)]);
    assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["5.00", ""]);
    desk.write("export.zip", zip([(ADA, NONE)]));
    assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["5.00", ""]);
}

#[test]
fn work_without_a_program_gets_no_mark_but_work_that_does_not_compile_gets_0() {
    let roster =
        worksheet(&["Ada Ash", "Bo Birch", "Cy Cedar"].map(|name| [name, SUBMITTED, "", ""]));
    let export = [
        (ADA, FULL),
        ("Ada Ash_11_assignsubmission_file/final.sh", "cat -"),
        ("Bo Birch_12_assignsubmission_file/a.c", "int main(void) { return <b>; }"),
        ("Cy Cedar_13_assignsubmission_file/essay.pdf", ""),
    ];
    let desk = class(["", ""], &roster, &export);
    let book = gradebook(&desk, "")
        .says("Ada Ash needs a look")
        .says("as main")
        .says("Cy Cedar needs a look");
    assert_eq!(column(&book, "Grade"), ["", "0", ""]);
    let comment = &column(&book, "Feedback comments")[1];
    assert!(comment.contains("It could not be built: ") && !comment.contains('<'), "{comment}");
}

#[test]
fn a_scale_is_refused_by_name_and_a_locked_row_is_named() {
    let roster = two([SUBMITTED; 2], ["", ""]);
    let scale = roster.replace("Maximum grade", "Scale").replace("10.00", "Fail\nPass\nMerit");
    let desk = class(["", "marks = 10"], &scale, &[(ADA, FULL)]);
    gradebook(&desk, "").exits(2).says("marked on a scale (Fail, Pass, Merit)");
    desk.write("roster.csv", roster.replace("Yes", "No"));
    gradebook(&desk, "").exits(0).says("Moodle will not take Ada Ash's mark");
}

#[test]
fn no_text_of_a_student_changes_how_the_worksheet_is_read_or_runs_in_a_spreadsheet() {
    let lists = "Tests:\n".to_owned() + &"[1, 2, 3, 4, 5, 6, 7, 8, 9]\n".repeat(5000);
    let header = format!("x\nid;name{}\n11;Ada Ash", ";more".repeat(30));
    for (text, shown) in
        [(&*lists, &*lists), (&header, &header), ("=1+1\x1b\n@SUM(1)", "'=1+1\\x1b\n'@SUM(1)")]
    {
        let roster =
            two([SUBMITTED; 2], ["", ""]).replacen("AM\",\"\"", &format!("AM\",\"{text}\""), 1);
        let book = gradebook(&class(["", ""], &roster, &[(ADA, FULL), (BO, HALF)]), "");
        assert_eq!(column(&book, "Grade"), ["10", "5"]);
        assert_eq!(column(&book, "Online text"), [shown, ""]);
        assert_eq!(column(&book, "Last modified (grade)"), ["-", "-"]);
    }
}

#[test]
fn a_worksheet_in_another_language_asks_for_its_headings_and_then_gives_its_own_maximum() {
    let roster = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Kommentar\n\
        Teilnehmer/in11,Ada Ash,Abgegeben,,\"20,00\",Ja,\n\
        Teilnehmer/in12,Bo Birch,Abgegeben - 2 Tage später,,\"20,00\",Ja,\n\
        Teilnehmer/in13,Cy Cedar,Entwurf,,\"20,00\",Ja,\n";
    let export = [(ADA, FULL), (BO, HALF), ("Cy Cedar_13_assignsubmission_file/a.sh", FULL)];
    let desk = class(["#top", "#task"], roster, &export);
    desk.run("grade").exits(2).says("\"Vollständiger Name\", \"Status\"").says("roster-columns");
    desk.edit(
        "referee.toml",
        "#top",
        "roster-columns = { id = 'ID', name = 'Vollständiger Name' }",
    );
    gradebook(&desk, "").exits(2).says("its column for the marks is not known");
    desk.edit("referee.toml", " }", ", mark = 'Note', comments = 'Kommentar' }");
    desk.run("grade").exits(2).says("roster-columns names \"Note\"");
    desk.edit("referee.toml", "Note", "Bewertung");
    let book = gradebook(&desk, "").says("Cy Cedar needs a look").says("hw1: 20 of 20.");
    assert_eq!(column(&book, "Bewertung"), ["20", "10", ""]);
    desk.edit("referee.toml", "#task", "late-penalty = '5%'\nentry.'Cy Cedar'.late-days = 0");
    let book = gradebook(&desk, "").says("does not tell referee how late");
    assert_eq!(column(&book, "Bewertung"), ["20", "", "20"]);
}

#[test]
fn a_penalty_without_a_status_column_is_refused() {
    let desk = class(["", "late-penalty = '10%'"], "name\nAda Ash\n", &[(ADA, FULL)]);
    gradebook(&desk, "").exits(2).says("late-penalty needs the Status column");
    for (key, cause) in [
        ("late-penalty = 10", "a percentage"),
        ("max-score = 0", "above 0"),
        ("entry.a.late-days = -1", "whole number"),
    ] {
        class(["", key], "name\nAda Ash\n", &[(ADA, FULL)])
            .run("grade")
            .exits(2)
            .says("line 9")
            .says(cause);
    }
}

#[test]
fn tasks_share_the_worksheets_maximum_and_a_filter_leaves_no_partial_sum() {
    let second = "[[task]]\nname = 'hw2'\ngame = 'external'\nsubmissions = 'export.zip'\ncase-files = ['1.in']";
    let desk = class(["", second], &two([SUBMITTED; 2], ["", ""]), &[(ADA, FULL), (BO, HALF)]);
    let book = gradebook(&desk, "").says("In all: 7.5 of 10. hw1: 2.5 of 5.");
    assert_eq!(column(&book, "Grade"), ["10", "7.5"]);
    assert_eq!(column(&gradebook(&desk, "--verdict wrong-answer"), "Grade"), ["", "7.5"]);
    assert_eq!(column(&gradebook(&desk, "--task hw1"), "Grade"), ["10", "5"]);
    desk.edit("referee.toml", "'hw2'", "'hw2'\nmarks = 2");
    assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["10", "6"]);
    desk.edit("referee.toml", "'hw1'", "'hw1'\nmarks = 100");
    gradebook(&desk, "").exits(2).says("out of 10, but these marks are out of 102");
}

#[test]
fn a_worksheet_that_was_edited_keeps_its_maximum_and_its_lateness() {
    let people = [
        ["Ada Ash", "Submitted for grading – 1 day late", "", ""],
        ["Bo Birch", SUBMITTED, "", ""],
        ["Cy Cedar", "", "", ""],
    ];
    let roster = worksheet(&people).replacen("10.00", "#REF!", 1).replace("10.00", "１０")
        + "Total,,,15\r\n";
    let in_german = roster
        .replace("Identifier", "ID")
        .replace("Participant ", "Teilnehmer/in")
        .replace("Maximum grade", "Bestwertung");
    for (top, roster) in [("", &roster), ("roster-columns = { mark = 'Grade' }", &in_german)] {
        let desk = class([top, "late-penalty = '10%'"], roster, &[(ADA, FULL), (BO, HALF)]);
        assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["9", "5", "", "15"]);
    }
}
