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
    let red = "hw1: 5 of 10. Cases accepted: 1 of 2. A hidden case failed (wrong-answer).";
    let blue = r#"hw1: 0 of 10. Cases accepted: 0 of 2. Case 1.in failed (wrong-answer): line 1, token 1: "no", but "open" is expected"#;
    assert_eq!(comments, [red, "hw1: 2 of 10, as given by your teacher.", blue, ""]);
    for (format, extension) in
        [("markdown", "md"), ("table", "txt"), ("html", "html"), ("json", "json")]
    {
        desk.run(&format!("report {RUN} --per-entry {format} --format {format}"))
            .exits(0)
            .says("wrote 4 files")
            .says("Bo Birch has another mark than the group");
        let read = |name: &str| desk.read(format!("{format}/{name}.{extension}"));
        assert!(read("Red").contains(red) && !read("Red").contains("2 of 10"), "{}", read("Red"));
        let own = desk.read_all(&format!("{format}/Red+Bo_Birch*")).concat();
        assert!(own.contains("hw1: 2 of 10, as given") && !own.contains("5 of 10"), "{own}");
        assert!(read("Blue").contains("hw1: 0 of 10. Cases accepted: 0 of 2. Case 1.in failed"));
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
    assert_told_in_every_format(&desk, "bob", "ada");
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
                  It was 1 day late, which cost 1. A hidden case failed (wrong-answer).";
    assert_eq!(column(&gradebook(&desk, ""), "Feedback comments"), [reason]);
    desk.run(&format!("report {RUN} --per-entry out")).exits(0);
    assert!(desk.read("out/Ada_Ash.md").contains(reason));
}

#[track_caller]
fn assert_told_in_every_format(desk: &Desk, absent: &str, present: &str) {
    for format in
        ["table", "markdown", "json", "html", "junit", "csv", "standings-csv", "overall-csv"]
    {
        desk.run(&format!("report {RUN} --per-entry in-{format} --format {format}")).exits(0);
        let is_told = |name: &str| {
            let text = desk.read_all(&format!("in-{format}/{name}.*")).concat();
            text.to_lowercase().contains("nothing was handed in under your name")
        };
        assert!(is_told(absent) && !is_told(present), "{format}");
    }
}

const ADA: &str = "Ada Ash_11_assignsubmission_file/a.sh";
const BO: &str = "Bo Birch_12_assignsubmission_file/a.sh";

/// Writes the feedback into a folder, and reads one file of it.
fn feedback(desk: &Desk, flags: &str, name: &str) -> String {
    desk.run(&format!("report {RUN} --per-entry out {flags}")).exits(0);
    desk.read(format!("out/{name}.md"))
}

#[test]
fn every_format_says_that_nothing_was_handed_in_even_beside_a_teachers_mark() {
    for keys in ["", "entry.'Bo Birch'.mark = 0"] {
        let desk = class(["", keys], "name\nAda Ash\nBo Birch\n", &[("Ada Ash.sh", FULL)]);
        desk.run("grade").exits(0);
        assert_told_in_every_format(&desk, "Bo_Birch", "Ada_Ash");
    }
}

#[test]
fn a_status_that_speaks_of_work_which_the_export_lacks_needs_a_look() {
    let roster = worksheet(&[["Ada Ash", SUBMITTED, "", ""], ["Bo Birch", SUBMITTED, "", ""]]);
    let desk = class(["", "#keys"], &roster, &[(ADA, HALF), (BO, FULL)]);
    let uploaded = gradebook(&desk, "").stdout;
    desk.write("export.zip", crate::support::archives::zip([(ADA, HALF)]));
    let set_status = |status: &str| {
        let row = uploaded.replace(&format!("Birch,{SUBMITTED}"), &format!("Birch,{status}"));
        desk.write("roster.csv", row);
    };
    set_status("No submission");
    let book = gradebook(&desk, "").says("kept the earlier 10 for Bo Birch");
    assert_eq!(column(&book, "Grade"), ["5", "10"]);
    assert!(feedback(&desk, "", "Bo_Birch").contains("hw1: 10 of 10, from an earlier marking."));

    for status in [SUBMITTED, "Draft (not submitted)", "Reopened"] {
        set_status(status);
        let book = gradebook(&desk, "")
            .says("Bo Birch needs a look")
            .says("set mark in [task.entry.\"Bo Birch\"], then grade again")
            .says("left out the roster's earlier mark of Bo Birch");
        assert_eq!(column(&book, "Grade"), ["5", ""]);
        assert!(column(&book, "Feedback comments")[1].starts_with("hw1: no mark yet"));
        let own = feedback(&desk, "", "Bo_Birch");
        assert!(own.contains("hw1: no mark yet") && !own.contains("handed in"), "{own}");
    }
    desk.run("grade").says("Bo Birch in hw1: the attempt was reopened");
    desk.edit("referee.toml", "#keys", "entry.'Bo Birch'.mark = 3");
    assert_eq!(column(&gradebook(&desk, ""), "Grade"), ["5", "3"]);
}

#[test]
fn feedback_gives_the_mark_that_the_gradebook_keeps() {
    let people = [
        ["Ada Ash", SUBMITTED, "", "6.50"],
        ["Bo Birch", SUBMITTED, "", ""],
        ["Cy Cedar", "No submission", "", "4.00"],
    ];
    let desk = class(["", ""], &worksheet(&people), &[(ADA, NONE), (BO, FULL)]);
    let book = gradebook(&desk, "");
    desk.run(&format!("report {RUN} --per-entry all.zip")).says("2 students, such as Ada Ash");
    let files = Vec::from_iter(unzipped(&desk, "all.zip").into_values());
    let wanted = ["6.5 of 10, as given by your teacher.", "10 of 10. Cases", "4 of 10, as given"];
    assert_eq!(files.len(), wanted.len());
    assert!(files.iter().zip(wanted).all(|(file, words)| file.contains(words)), "{files:?}");
    assert!(!files[0].contains("0 of 10"), "{}", files[0]);
    assert!(feedback(&desk, "--verdict wrong-answer", "Ada_Ash").contains("hw1: 6.5 of 10"));
    assert!(feedback(&desk, "--overwrite", "Ada_Ash").contains("hw1: 0 of 10. Cases"));

    // The teacher lowers a mark that this run wrote, beside a comment that still gives the old one.
    desk.write("roster.csv", book.stdout.replace(",10,10.00", ",9.00,10.00"));
    let words = "hw1: 9 of 10, as given by your teacher.";
    assert_eq!(column(&gradebook(&desk, ""), "Feedback comments")[1], words);
    assert!(feedback(&desk, "", "Bo_Birch").contains(words));
}

#[test]
fn a_kept_mark_may_be_an_excuse_a_members_own_or_that_of_several_tasks() {
    let roster =
        "name,group,hw1\nAda Ash,Red,EX\nBo Birch,Red,\nCy Cedar,Blue,70\nDi Dale,Blue,70\n";
    let desk = class(["", "#more"], roster, &[("Red.sh", FULL), ("Blue.sh", FULL)]);
    desk.run("grade").exits(0);
    assert!(feedback(&desk, "", "Red").contains("hw1: 100 of 100."));
    let own = desk.read_all("out/Red+Ada_Ash*").concat();
    assert!(own.contains("hw1: excused") && !own.contains("of 100"), "{own}");
    assert!(desk.read("out/Blue.md").contains("hw1: 70 of 100, as given"));

    let second = "marks = 40\n[[task]]\nname = 'hw2'\ncolumn = 'hw1'\nmarks = 60\ngame = 'external'\n\
                  submissions = 'export.zip'\ncase-files = ['2.in']";
    desk.edit("referee.toml", "#more", second);
    desk.run("grade").exits(0);
    let own = feedback(&desk, "", "Blue");
    assert!(
        own.contains("hw2: 70 of 100 for hw1, hw2 together") && !own.contains("of 60"),
        "{own}"
    );
}

#[test]
fn feedback_is_titled_after_its_tasks_and_a_comment_gives_an_error_once() {
    let roster = worksheet(&[["Ada Ash", SUBMITTED, "", ""], ["Bo Birch", SUBMITTED, "", ""]]);
    let export = [
        ("Ada Ash_11_assignsubmission_file/a.c", "int main(void) { return nonesuch; }"),
        (BO, "read word; [ $word = open ] && echo open"),
    ];
    let desk = class(["#name", ""], &roster, &export);
    let comments = column(&gradebook(&desk, ""), "Feedback comments");
    assert!(
        comments[0].matches("nonesuch").count() == 1 && !comments[0].contains('^'),
        "{comments:?}"
    );
    let own = feedback(&desk, "", "Bo_Birch");
    assert!(own.starts_with("# Feedback on hw1\n"), "{own}");
    assert!(
        own.contains("A hidden case failed (crashed).")
            && own.contains("hidden case 2 failed (crashed)"),
        "{own}"
    );
    desk.edit("referee.toml", "#name", "name = 'CS 101'");
    desk.run("grade").exits(0);
    assert!(feedback(&desk, "", "Bo_Birch").starts_with("# CS 101\n"));
}

#[test]
fn marks_are_not_handed_back_after_an_edit_that_they_miss() {
    let desk = class(["", "#keys"], "name\nAda Ash\n", &[("Ada Ash.sh", FULL)]);
    let hand_back = |run: &str, status: i32, words: &str| {
        for flags in ["--format gradebook --output out/marks.csv", "--per-entry out"] {
            std::fs::create_dir(desk.path("out")).unwrap();
            desk.run(&format!("report {run} {flags}")).exits(status).says(words);
            assert_eq!(desk.path("out").read_dir().unwrap().count() > 0, status == 0, "{flags}");
            std::fs::remove_dir_all(desk.path("out")).unwrap();
        }
    };
    let (changed, mistyped) =
        ("referee.toml: it has changed or gone since", "\"Ada Ahs\" is no entry");
    desk.run("grade").exits(0);
    desk.run("grade --run-dir apart").exits(0);
    hand_back(RUN, 0, "");
    desk.edit("referee.toml", "#keys", "entry.'Ada Ahs'.mark = 8");
    hand_back(RUN, 2, changed);
    hand_back("apart", 2, changed);
    hand_back("apart --as-graded", 0, "");
    desk.run("grade").exits(0).says(mistyped);
    hand_back(RUN, 0, mistyped);

    // A grading that finds nothing to play still takes note of the edit.
    desk.write("referee.toml", desk.read("referee.toml") + "# a comment\n");
    desk.run("grade").exits(0);
    hand_back(RUN, 0, "");

    for (file, more) in [("roster.csv", "Bo Birch\n"), ("2.ans", "\n")] {
        desk.write(file, desk.read(file) + more);
        hand_back(RUN, 2, &format!("{file}: it has changed or gone since"));
        desk.run("grade").exits(0);
        hand_back(RUN, 0, "");
    }

    // A project that has been moved is compared with its own file.
    desk.write("moved/referee.toml", desk.read("referee.toml") + "marks = 5\n");
    std::fs::rename(desk.path("runs"), desk.path("moved/runs")).unwrap();
    hand_back("moved/runs/referee", 2, "moved/1.ans: it has changed or gone");
    for item in desk.path("").read_dir().unwrap().flatten() {
        let copy = desk.path("moved").join(item.file_name());
        if item.path().is_file() && !copy.exists() {
            std::fs::copy(item.path(), copy).unwrap();
        }
    }
    hand_back("moved/runs/referee", 2, changed);

    // The same holds for a run folder of any name.
    desk.run("grade --run-dir apart").exits(0);
    std::fs::rename(desk.path("apart"), desk.path("moved/apart")).unwrap();
    hand_back("moved/apart", 2, changed);

    for file in ["moved/referee.toml", "referee.toml"] {
        std::fs::remove_file(desk.path(file)).unwrap();
    }
    hand_back("moved/apart", 0, "referee.toml has gone, so these are the marks as graded");
}

#[test]
fn a_later_trial_is_handed_back_only_by_name() {
    let desk = class(["", ""], "name\nAda Ash\n", &[("Ada Ash.sh", FULL)]);
    desk.run("grade").exits(0);
    desk.run("grade --run-dir runs/trial").exits(0);
    for flags in ["--format gradebook", "--per-entry out"] {
        let both = "the last run is runs/trial, but the contest's own is runs/referee";
        desk.run(&format!("report {flags}")).exits(2).says(both);
        desk.run(&format!("report runs/trial {flags}")).exits(0);
    }
    desk.run("report").exits(0).says("the last run is runs/trial");
}

#[test]
fn marks_that_were_graded_under_flags_are_handed_back_only_as_graded() {
    let desk = class(["", ""], "name\nAda Ash\n", &[("Ada Ash.sh", FULL)]);
    desk.run("grade").exits(0);
    desk.run("grade --time 9s --memory 200M").exits(0);
    for flags in ["--format gradebook", "--per-entry out"] {
        let cause = "runs/referee: it was last graded under --memory and --time";
        desk.run(&format!("report {flags}")).exits(2).says(cause);
        desk.run(&format!("report {flags} --as-graded")).exits(0);
    }
    desk.run("grade --jobs 1").exits(0);
    desk.run("report --format gradebook").exits(0);
}

#[test]
fn a_folder_that_is_named_like_a_backup_is_an_entrants() {
    let work = [("anna.m.bak/a.sh", FULL), ("anna.m.bak/a.sh.bak", HALF), ("bo.sh.bak", HALF)];
    let zipped = class(["", ""], "name\nanna.m.bak\n", &work);
    let desks = ["submissions = 'work'", "entries = ['work/{entry}']"].map(|key| {
        let desk = Desk::new();
        desk.write(
            "referee.toml",
            format!("[[task]]\ngame = 'external'\ncase-files = ['1.in']\n{key}"),
        );
        desk.write("1.in", "1\n");
        desk.write("1.ans", "1\n");
        work.iter().for_each(|(name, text)| _ = desk.write(&format!("work/{name}"), text));
        desk
    });
    for desk in desks.iter().chain([&zipped]) {
        let standings = &desk.json("grade")["tasks"][0]["standings"];
        assert_eq!(crate::rows(standings, &["entry"]), ["anna.m.bak"]);
    }
}

#[test]
fn marks_are_not_handed_back_after_a_change_in_a_folder_or_to_what_a_glob_finds() {
    let desk = Desk::new();
    let task =
        "game = 'external'\nsubmissions = 'work'\nentries = ['late/{entry}.sh']\njudge = 'judge'";
    let cases = "sample-files = ['open/*.in']\ncase-files = ['hidden']";
    desk.write("referee.toml", format!("roster = 'roster.csv'\n[[task]]\n{task}\n{cases}"));
    desk.write("roster.csv", "name\nada\nbo\ncy\ndi\n");
    desk.write("judge/main.sh", "exit 42\n");
    for file in ["open/1.in", "hidden/1.in", "work/ada/a.sh"] {
        desk.write(file, ":\n");
    }
    let hand_back = || desk.run("report --format gradebook --output marks.csv");
    let is_noticed = |place: &str| {
        hand_back().exits(2).says(&format!("{place}: it has changed or gone since"));
        desk.run("grade").exits(0);
        hand_back().exits(0);
    };
    desk.run("grade").exits(0);
    for (file, place) in [
        ("hidden/2.in", "hidden"),
        ("open/2.in", "open/*.in"),
        ("work/ada/a.sh", "work"),
        ("work/cy.sh", "work"),
        ("work/anna.m.bak/a.sh", "work"),
        ("late/bo.sh", "late/{entry}.sh"),
        ("late/di.sh", "late/{entry}.sh"),
        ("judge/main.sh", "judge"),
    ] {
        desk.write(file, "exit 43\n");
        is_noticed(place);
    }
    std::fs::remove_file(desk.path("hidden/2.in")).unwrap();
    is_noticed("hidden");
    std::fs::remove_dir_all(desk.path("late")).unwrap();
    is_noticed("late/{entry}.sh");

    let leftovers =
        ["work/ada/.DS_Store", "work/ada/#a.sh#", "hidden/1.in.bak", "hidden/desktop.ini"];
    for file in
        [&leftovers[..], &["open/notes.txt", "transcripts/a.jsonl", "runs/marks.csv"]].concat()
    {
        desk.write(file, "no part of the marks");
    }
    hand_back().exits(0);
    assert_eq!(desk.json("grade")["played"], 0);
}

#[test]
fn a_student_is_told_once_what_was_found_and_not_how_the_teacher_settles_it() {
    let roster = worksheet(&[["Ada Ash", SUBMITTED, "", ""]]);
    let export = ["a", "b"].map(|name| format!("Ada Ash_11_assignsubmission_file/{name}.sh"));
    let desk = class(["", ""], &roster, &[(&export[0], FULL), (&export[1], HALF)]);
    let (found, advice) = ("any of a.sh, b.sh could be the program", "entry.toml");
    let book = gradebook(&desk, "").says(found).says("set mark in [task.entry.");
    assert!(column(&book, "Feedback comments")[0].ends_with(&format!("{found}.")));
    desk.run(&format!("report {RUN}")).says(advice);
    let own = feedback(&desk, "", "Ada_Ash");
    assert!(own.matches(found).count() == 1 && !own.contains(advice), "{own}");
    for format in ["json", "html"] {
        desk.run(&format!("report {RUN} --per-entry {format} --format {format}")).exits(0);
        let own = desk.read(format!("{format}/Ada_Ash.{format}"));
        assert!(own.contains(found) && !own.contains(advice), "{format}");
    }
}

#[test]
fn an_extension_is_not_late_and_a_hidden_case_has_one_name() {
    let late = "Submitted for grading - 2 hours late";
    let roster =
        worksheet(&[["Ada Ash", "Draft (not submitted)", "", ""], ["Bo Birch", late, "", ""]]);
    let desk = class(["", "#keys"], &roster, &[(ADA, FULL), (BO, HALF)]);
    let standings =
        || crate::rows(&desk.json("grade")["tasks"][0]["standings"], &["entry", "rank", "late"]);
    assert_eq!(standings(), ["Ada Ash 1 false", "Bo Birch 2 true"]);
    assert!(feedback(&desk, "", "Bo_Birch").contains("| late |"));
    desk.edit("referee.toml", "#keys", "entry.'Birch, Bo'.late-days = 0\nentry.'Ada Ash'.mark = 9");
    assert_eq!(standings(), ["Ada Ash 1 false", "Bo Birch 2 false"]);
    let own = feedback(&desk, "", "Bo_Birch");
    assert!(!own.contains("late") && !own.contains("file 2"), "{own}");
    assert_eq!(own.matches("hidden case 2").count(), 2, "{own}");
}
