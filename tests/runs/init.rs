//! `init`, and the schema of `referee.toml`.

use std::fs;

use crate::rows;
use crate::support::{Desk, Ran, has_tool, project};

/// The entrants of the contest that `init` writes, after a `grade` on fewer cases.
fn init_and_grade(desk: &Desk, path: &str) -> Vec<String> {
    fs::create_dir(desk.path("empty")).unwrap();
    let run = |line| Ran::of(desk.command(line).current_dir(desk.path("empty")).env("PATH", path));
    run("init").exits(0).says("Next: referee grade");
    desk.write(
        "empty/referee.toml",
        desk.read("empty/referee.toml").replace("cases = 20", "cases = 2"),
    );
    let graded = run("grade --json --no-time-limits").exits(0).json();
    for task in crate::list(&graded["tasks"]) {
        assert!(
            rows(&task["standings"], &["verdict"]).iter().all(|verdict| verdict == "accepted"),
            "{task}"
        );
    }
    let mut entrants = rows(&graded["overall"], &["entry", "missing"]);
    entrants.sort();
    entrants
}

#[test]
fn the_first_contest_works() {
    if has_tool("python3") {
        let entrants = init_and_grade(&Desk::new(), &std::env::var("PATH").unwrap());
        assert_eq!(entrants, ["reference []", "starter []"]);
    }
}

#[test]
fn the_first_contest_works_with_nothing_but_the_binary() {
    let desk = Desk::new();
    assert_eq!(init_and_grade(&desk, "/nonexistent"), ["reference []"]);
    assert!(desk.read("empty/referee.toml").contains("# entries = [\"entries/{entry}/maze.*\""));
}

#[test]
fn init_overwrites_nothing() {
    let desk = Desk::new();
    desk.write("old/referee.toml", "mine");
    desk.run("init old").exits(2).says("init needs an empty folder");
    assert_eq!(desk.read_all("old/*"), ["mine"]);
}

#[test]
fn the_committed_schema_is_current() {
    let committed = fs::read_to_string(project("referee.schema.json")).unwrap();
    let is_current = Desk::new().run("schema").exits(0).stdout == committed;
    assert!(is_current, "run `cargo run -- schema > referee.schema.json`");
}

#[test]
fn the_schema_is_valid_and_tells_good_files_from_bad() {
    if !has_tool("jsonschema") {
        return;
    }
    let desk = Desk::new();
    desk.run("init new").exits(0);
    let as_json = |name: &str, text: &str| {
        desk.write(
            name,
            serde_json::to_vec(&toml::from_str::<toml::Value>(text).unwrap()).unwrap(),
        );
    };
    let manual = fs::read_to_string(project("docs/contests.md")).unwrap();
    as_json("manual", manual.split("```toml").nth(1).unwrap().split("```").next().unwrap());
    as_json("sample", &fs::read_to_string(project("referee.toml")).unwrap());
    as_json("first", &desk.read("new/referee.toml"));
    as_json("bad", "limits.time = 5\n[[task]]\ngame = 'chess'\nwieght = 2");
    let check = |files| {
        Ran::of(&mut desk.command_of("jsonschema", &format!("{files} new/referee.schema.json")))
    };
    check("-i manual -i sample -i first").exits(0);
    check("-i bad")
        .exits(1)
        .says("5 is not of type")
        .says("'chess' is not one of")
        .says("'wieght'");
}

#[test]
fn a_contest_that_chooses_an_edition_is_refused_with_its_line() {
    let desk = Desk::new();
    let task = "[[task]]\ngame = 'takuzu'\nentries = ['builtin:reference']\n";
    for (rest, line) in
        [("edition = 2", 4), ("rules = { edition = 1 }", 4), ("[limits]\nedition = 2", 5)]
    {
        desk.write("referee.toml", format!("{task}{rest}\n"));
        desk.run("grade").exits(2).says(&format!("line {line}")).says("\"edition\"");
    }
    desk.write("referee.toml", task);
    for command in ["grade", "bench takuzu builtin:reference", "hunt takuzu builtin:reference"] {
        desk.run(&format!("{command} --edition 2")).exits(2).says("--edition");
    }
}
