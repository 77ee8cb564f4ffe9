//! From a class's submissions to a gradebook.

use serde_json::json;
use tar::EntryType::{Regular, Symlink};

use crate::support::archives::{tgz, zip};
use crate::support::{Desk, has_tool};
use crate::{RUN, list, rows};

const RIGHT: &str = "echo ok\n";

type Files = Vec<(&'static str, Vec<u8>)>;

/// A contest whose one task, `hw1`, is to print `ok`.
pub fn homework(top: &str, task: &str) -> Desk {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("1.ans", "ok");
    let own = "name = 'hw1'\ngame = 'external'\ncase-files = ['1.in']";
    desk.write("referee.toml", format!("{top}\n[[task]]\n{own}\n{task}\n"));
    desk
}

/// Each person's files. The first is late, and the last hands in nothing.
fn work() -> Vec<(&'static str, Files)> {
    let script = |comment: &str| format!("{RIGHT}# {comment}").into_bytes();
    let project = [("p/src/solve.sh", RIGHT), ("p/test/solve_test.sh", "exit 1")];
    vec![
        ("Zoë Sample", vec![("solve.sh", script("1")), ("report.pdf", Vec::new())]),
        ("Packed Twice", vec![("work.zip", zip([("inner.zip", zip(project))]))]),
        ("Second Try", vec![("solve.sh", b"echo no".to_vec()), ("solve (1).sh", script("2"))]),
        ("Twin Name", vec![("a.sh", script("3"))]),
        ("Twin Name", vec![("a.sh", b"echo no".to_vec())]),
        ("Copy Cat", vec![("mine.sh", script("3"))]),
        ("Bad Link", vec![("work.tgz", tgz(&[(b"solve.sh", Symlink, b"")]))]),
        ("Handed Nothing", Vec::new()),
    ]
}

const MARKS: [&str; 8] = ["10", "10", "10", "10", "0", "10", "", ""];

fn gradebook(desk: &Desk) -> String {
    desk.run(&format!("report {RUN} --format gradebook")).exits(0).stdout
}

#[test]
fn a_moodle_export_becomes_its_grading_worksheet() {
    let sheet = |marks: [&str; 8]| {
        let people = work().into_iter().zip(marks).enumerate();
        let lines = people
            .map(|(at, ((name, _), mark))| format!("Participant 7{at},{name},{mark},10.00\n"));
        format!("Identifier,Full name,Grade,Maximum Grade\n{}", String::from_iter(lines))
    };
    for separator in ["_/", "/", "_"] {
        let files = work().into_iter().enumerate().flat_map(|(at, (name, files))| {
            let path = move |file| format!("{name}_7{at}_assignsubmission_file{separator}{file}");
            files.into_iter().map(move |(file, contents)| (path(file), contents))
        });
        let files: Vec<_> = files.collect();
        let desk = homework("roster = 'sheet.csv'", "submissions = 'export'\nmarks = 10");
        desk.write("sheet.csv", format!("\u{feff}{}", sheet([""; 8]).replace('\n', "\r\n")));
        match separator {
            "_/" => drop(desk.write("export", zip(files))),
            _ => files
                .iter()
                .for_each(|(name, text)| drop(desk.write(&format!("export/{name}"), text))),
        }
        let graded = desk.json("grade");
        assert_eq!(gradebook(&desk), sheet(MARKS));
        let task = &graded["tasks"][0];
        assert_eq!(task["missing"], json!([{ "name": "Handed Nothing", "id": "77" }]));
        let standings = list(&task["standings"]);
        let notes =
            |name: &str| &standings.iter().find(|row| row["entry"] == name).unwrap()["notes"];
        assert_eq!(notes("Twin Name (73)"), &json!(["identical to Copy Cat"]));
        assert_eq!(
            notes("Second Try"),
            &json!(["took solve (1).sh as the later copy of solve.sh"])
        );
        let expected = json!([
            "unpacked work.zip",
            "unpacked work/inner.zip",
            "took src/solve.sh as the main file"
        ]);
        assert_eq!(notes("Packed Twice"), &expected);
        desk.run("grade").says("missing: Handed Nothing").says("0 played, 7 reused");
        assert!(!desk.run(&format!("report {RUN} --public")).stdout.contains("identical"));
    }
}

#[test]
fn a_canvas_export_becomes_its_gradebook() {
    let desk = homework("roster = 'book.csv'", "submissions = 'export.zip'\nmarks = 10");
    let mut files = Vec::new();
    let (mut before, mut after) = (String::new(), String::new());
    for (at, ((name, own), mark)) in work().into_iter().zip(MARKS).enumerate() {
        let (first, last) = name.split_once(' ').unwrap();
        let (person, late) = (format!("{last}{first}").to_lowercase(), ["_LATE", ""][at.min(1)]);
        let named =
            |file: &str| format!("{person}{late}_9{at}_55{at}_{}", file.replace(" (1)", "-1"));
        files.extend(own.into_iter().map(|(file, contents)| (named(file), contents)));
        before += &format!("\"{last}, {first}\",9{at},,7.5\n");
        after += &format!("\"{last}, {first}\",9{at},{mark},7.5\n");
    }
    let head = "Student,ID,HW1 (31),Essay (32)\n    Points Possible,,10,20\n";
    desk.write("export.zip", zip([("wrapped.zip", zip(files))]));
    desk.write("book.csv", format!("{head}{before}"));
    let standings = &desk.json("grade")["tasks"][0]["standings"];
    let people = rows(standings, &["entry", "id", "late"]);
    for person in ["samplezoë 90 true", "nametwin (93) 93 false", "nametwin (94) 94 false"] {
        assert!(people.contains(&person.to_owned()), "{people:?}");
    }
    assert_eq!(gradebook(&desk), format!("{head}{after}"));

    desk.edit("referee.toml", "'hw1'", "'lab'");
    desk.json("grade");
    desk.run(&format!("report {RUN} --format gradebook"))
        .exits(2)
        .says(r#""HW1 (31)", "Essay (32)""#);
}

#[test]
fn a_bad_member_of_a_collection_spoils_only_its_owners_entry() {
    let desk = homework("encoding = 'latin1'", "submissions = 'all.tar.gz'");
    let right = RIGHT.as_bytes();
    let members = [
        (&b"class/ada/solve.sh"[..], Regular, right),
        (b"class/Jos\xe9.zip", Regular, &zip([("solve.sh", "echo  ok")])),
        (b"class/eve/../../../escaped", Regular, b""),
        (b"class/eve/solve.sh", Regular, right),
        (b"class/fay/solve.sh", Symlink, b""),
        (b"class/list.txt", Regular, b""),
    ];
    desk.write("all.tar.gz", tgz(&members));
    let graded = desk.run("grade --json").exits(0).says("no entrant owns class/list.txt").json();
    assert_eq!(
        rows(&graded["tasks"][0]["standings"], &["entry", "verdict"]),
        ["José accepted", "ada accepted", "eve build-failed", "fay build-failed"]
    );
    desk.run(&format!("replay --verify {RUN}")).exits(0);
    desk.write("all.tar.gz", "not an archive");
    desk.run("grade").exits(2).says("referee.toml: line 6").says("all.tar.gz");
}

#[test]
fn a_submission_reads_neither_the_collection_nor_the_roster() {
    let desk = homework("roster = 'ok.csv'", "submissions = 'class'\nallow-read = ['.']");
    desk.write("ok.csv", "name\nok");
    desk.write("open.txt", "ok");
    desk.write("class/ada/word", "ok");
    for (name, file) in [("ada", "open.txt"), ("eve", "class/ada/word"), ("fay", "ok.csv")] {
        desk.write(&format!("class/{name}/solve.sh"), format!("tail -n 1 {:?}", desk.path(file)));
    }
    assert_eq!(
        rows(&desk.json("grade")["tasks"][0]["standings"], &["entry", "verdict"]),
        ["ada accepted", "eve crashed", "fay crashed"]
    );
}

#[test]
fn a_task_gives_commands_to_each_entry_without_its_own() {
    let source = "#include <stdio.h>\nint main(void) { puts(WORD); }";
    for (task, files) in [
        ("main = 'solve.*'", [("class/a/solve.sh", RIGHT), ("class/a/plot.sh", "")]),
        ("run = 'sh go'", [("class/a/go", RIGHT), ("class/a/plot.sh", "")]),
        ("run = 'cat {source}'\nmain = '*.txt'", [("class/a/w.txt", "ok"), ("class/a/x.sh", "")]),
        ("build = ['cc', '-DWORD=\"ok\"', 'w.c']", [("class/a/w.c", source), ("class/a/x.c", "")]),
        ("build = 'cp go.sh made'\nrun = 'sh made'", [("class/go.sh", RIGHT), ("unused", "")]),
    ] {
        let desk = homework("", &format!("entries = ['class/*']\n{task}"));
        files.iter().for_each(|(name, text)| drop(desk.write(name, text)));
        desk.write("class/own/entry.toml", "run = 'echo ok'");
        assert_eq!(
            rows(&desk.json("grade")["tasks"][0]["standings"], &["verdict"]),
            ["accepted"; 2]
        );
    }
}

#[test]
fn a_glob_takes_the_later_copy() {
    let desk = homework("", "entries = ['class/{entry}/solve*']");
    desk.write("class/ada/solve.sh", "echo no");
    desk.write("class/ada/solve (1).sh", RIGHT);
    desk.run("grade").exits(0).says("1/1").says("as the later copy of class/ada/solve.sh");
}

#[test]
fn feedback_shows_a_builds_errors_as_code_even_without_samples() {
    use pulldown_cmark::{Event, Parser, Tag};
    let desk = homework("", "entries = ['ada.c']");
    desk.write("ada.c", "int main(void) {\n    return *nonesuch; /* ``` <b> */\n}\n");
    desk.json("grade");
    desk.run(&format!("report {RUN} --public --per-entry out")).exits(0);
    let page = desk.read("out/ada.md");
    let events =
        Parser::new(&page).skip_while(|event| !matches!(event, Event::Start(Tag::CodeBlock(_))));
    let code = events.skip(1).map_while(|event| match event {
        Event::Text(text) => Some(text.into_string()),
        _ => None,
    });
    assert!(String::from_iter(code).contains("    return *nonesuch; /* ``` <b> */\n"), "{page}");
    assert!(!desk.run(&format!("report {RUN} --public")).stdout.contains("nonesuch"));
}

#[test]
fn golf_counts_what_was_handed_in_and_the_flags_and_names_the_best_of_each_language() {
    if has_tool("perl") {
        let desk = Desk::new();
        desk.write("full.txt", crate::support::BOARD_ANSWER);
        desk.write("golf/saved.sh", "\u{feff}cat\r\n");
        desk.write("golf/longer.sh", "cat /dev/stdin");
        desk.write("golf/flagged.pl", "1");
        desk.write("golf/own.say", "$1");
        desk.write(
            "referee.toml",
            "[language.say]\nextensions = ['say']\ninput = 'arg'\nenv = { VERB = 'echo' }\n\
             run = \"sh -c 'eval $VERB $(cat $0)' {source}\"\n\
             [[task]]\ngame = 'takuzu'\nentries = ['golf/*']\ncase-files = ['full.txt']\n\
             scoring = 'golf'\nentry.flagged = { flags = '-p', extra-bytes = 2 }",
        );
        let standings = &desk.json("grade")["tasks"][0]["standings"];
        assert_eq!(
            rows(standings, &["entry", "score"]),
            ["own 2.0", "flagged 3.0", "saved 6.0", "longer 14.0"]
        );
        let is_best =
            list(standings).iter().map(|row| row["notes"].to_string().contains("best in"));
        assert_eq!(Vec::from_iter(is_best), [true, true, true, false]);
    }
}

/// A graded class whose names, ids and files all hold the word `private`.
fn private_class() -> Desk {
    let desk = homework(
        "seed = 1\nroster = 'roster.csv'",
        "submissions = 'class'\nsample-files = ['1.in']",
    );
    desk.write("roster.csv", "id,name\n1,Private Absentee");
    for (number, name) in ('a'..='h').enumerate() {
        let folder = format!("class/Private {name}_777000{number}_assignsubmission_file");
        desk.write(
            &format!("{folder}/private.sh"),
            format!("echo private >&2\r\n{RIGHT}exit {}\r\n", number % 2),
        );
        desk.write(&format!("{folder}/report.pdf"), "");
    }
    desk.json("grade");
    desk
}

#[test]
fn an_anonymous_report_names_nobody_and_feedback_tells_each_their_alias() {
    let desk = private_class();
    for format in crate::FORMATS {
        let text = desk.run(&format!("report {RUN} --anonymous --format {format}")).exits(0).stdout;
        assert!(text.contains("entrant-"), "{format}");
        for word in ["Private", "private.sh", "stderr: private", "777000"] {
            assert!(!text.contains(word), "{word} in {format}");
        }
    }
    let aliases = |desk: &Desk| {
        rows(&desk.json(&format!("report {RUN} --anonymous"))["matches"], &["entry", "verdict"])
    };
    let published = aliases(&desk);
    assert!(published.is_sorted(), "the order of the real names shows: {published:?}");
    assert!(aliases(&private_class()).iter().all(|other| !published.contains(other)));
    desk.json("grade --fresh");
    desk.run(&format!("report {RUN} --anonymous --per-entry out --format json")).exits(0);
    let own = desk.read_all("out/Private_?.json").into_iter().map(|text| {
        let own: serde_json::Value = serde_json::from_str(&text).unwrap();
        format!("{} {}", own["alias"], own["matches"][0]["verdict"]).replace('"', "")
    });
    assert_eq!(std::collections::BTreeSet::from_iter(own), published.into_iter().collect());
    desk.run(&format!("report {RUN} --anonymous --per-entry pages")).exits(0);
    assert!(
        desk.read_all("pages/Private_?.md").iter().all(|page| page.contains("you are entrant-"))
    );
    desk.run(&format!("report {RUN} --anonymous --format gradebook")).exits(2);
    desk.run(&format!("replay --verify {RUN}")).exits(0);
}

#[test]
fn each_entrants_sources_are_written_as_they_were_graded() {
    let desk = private_class();
    std::fs::remove_dir_all(desk.path("class")).unwrap();
    desk.run(&format!("report {RUN} --sources out")).exits(0).says("8 entrants");
    let sources = desk.read_all("out/Private*/*");
    assert!(
        sources.len() == 8 && sources.iter().all(|text| text.starts_with("echo private >&2\r\n"))
    );
    desk.run(&format!("report {RUN} --sources out")).exits(2).says("needs an empty folder");
    desk.run(&format!("report {RUN} --anonymous --sources blind")).exits(0);
    assert_eq!(desk.read_all("blind/entrant-*/*").len(), 8);
}

#[test]
fn the_overall_table_is_printed_only_if_someone_is_in_two_tasks() {
    let desk = homework(
        "",
        "entries = ['a.sh']\n[[task]]\ngame = 'external'\ncase-files = ['1.in']\nentries = ['b.sh']",
    );
    desk.write("a.sh", RIGHT);
    desk.write("b.sh", RIGHT);
    assert!(!desk.run("grade").exits(0).stdout.contains("Overall"));
    assert_eq!(rows(&desk.json("grade")["overall"], &["entry"]), ["a", "b"]);
    desk.edit("referee.toml", "['b.sh']", "['a.sh', 'b.sh']");
    desk.run("grade").says("Overall");
}
