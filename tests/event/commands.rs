//! The host's commands, the `[event]` table and the database's format.

use crate::hall::{Hall, RIGHT, SUM, WRONG, event, invite, minutes_from_now, set_event, task};
use crate::lines;
use crate::support::{Desk, Ran, project};

#[test]
fn the_template_is_an_event_whose_kit_and_starter_work() {
    let desk = Desk::new();
    desk.run("init --template event").exits(0).says("event invite");
    desk.write(
        "referee.toml",
        desk.read("referee.toml").replace("cases = 5", "cases = 1\nsize = '8x8'"),
    );
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    desk.write("bot.py", hall.get(&ada.by_link, "/download/starter?task=light-cycles").body);
    desk.run("event submit ada light-cycles bot.py").exits(0);
    assert_eq!(lines(&hall.settle().into(), &["verdict", "counts"]), ["accepted true"]);
    let kit = std::io::Cursor::new(hall.get(&ada.by_link, "/download/kit").body);
    zip::ZipArchive::new(kit).unwrap().extract(desk.path("home")).unwrap();
    desk.run("grade home/spring-cup-kit").exits(0).says("starter");
    desk.run("bench bot.py --task light-cycles builtin:random --cases 1").exits(0);
}

#[test]
fn a_faulty_table_is_refused_with_its_place() {
    let desk = event("", "");
    let (sum, cycles) = (task("sum", SUM), task("cycles", "game = 'light-cycles'"));
    for (keys, tasks, words) in [
        ("start = 2027-03-01T10:00:00", &sum, "line 4, column 1: start cannot be"),
        ("start = 2027-03-01", &sum, "offset from UTC"),
        (
            "start = 2027-03-01T10:00:00Z\nend = '2027-03-01T10:00:00+01:00'",
            &sum,
            "line 5, column 1: end must come after start",
        ),
        ("freeze = '1h'", &sum, "set end too"),
        ("penalty = 20", &sum, "with a unit"),
        ("penalty = '90s'", &sum, "whole minutes"),
        ("max-size = '1GiB'", &sum, "at most 64MiB"),
        ("ranking = 'icpc'", &cycles, "has rivals"),
        ("", &format!("{cycles}counts = 'best'"), "last submission counts"),
        ("", &format!("{sum}statement = 'none.md'"), "no file \"none.md\""),
        ("", &format!("{sum}freeze = '1h'"), "belongs in [event]"),
    ] {
        set_event(&desk, keys, tasks);
        desk.run("grade").exits(2).says(words);
    }
    desk.write("referee.toml", sum);
    desk.run("event invite ada").exits(2).says("[event]");
}

#[test]
fn the_roster_is_invited_once_and_gets_its_marks() {
    let desk = event("", &task("sum", SUM));
    desk.write("roster.csv", "name,id\nZoë Ng,1\nAl Bo,2\nAl Bo,3\nadmin,4\n");
    desk.write("referee.toml", format!("roster = 'roster.csv'\n{}", desk.read("referee.toml")));
    let invited = desk.run("event invite --json").exits(0).json();
    assert_eq!(
        lines(&invited["entrants"], &["username"]),
        ["zoe-ng", "al-bo-2", "al-bo-3", "admin-2"]
    );
    assert_eq!(desk.run("event invite --json").exits(0).json()["entrants"], serde_json::json!([]));
    desk.write("work/main.sh", RIGHT);
    desk.run("event submit al-bo-3 sum work").exits(0);
    desk.run("grade").exits(0);
    desk.run("report --format gradebook").exits(0).says("Al Bo,3,100");
    let anonymous = desk.run("report --anonymous --format html").exits(0).stdout;
    assert!(!anonymous.contains("Al Bo") && !anonymous.contains("Zoë"));
    desk.run("event invite ada ada").exits(2).says("twice");
    desk.run("event invite 'a\u{1b}b'").exits(2).says("cannot be a name");
}

#[test]
fn work_is_entered_with_a_time_and_a_report_follows_the_thaw_without_a_server() {
    let desk = event(&format!("end = {}\nfreeze = '1h'", minutes_from_now(-10)), &task("sum", SUM));
    invite(&desk, ["ada"]);
    for (name, source) in [("wrong.sh", WRONG), ("right.sh", RIGHT)] {
        desk.write(name, source);
    }
    desk.run("event submit ada sum right.sh").exits(2).says("too late").says("--at");
    desk.run("event submit adda sum right.sh").exits(2).says("did you mean ada");
    desk.run("event submit ada sum none.sh").exits(2).says("none.sh: cannot be read");
    std::os::unix::fs::symlink(
        desk.path("cases/2.ans"),
        desk.write("work/a.sh", RIGHT).with_file_name("b.txt"),
    )
    .unwrap();
    desk.run(&format!("event submit ada sum work --at {}", minutes_from_now(-20)))
        .exits(2)
        .says("no plain file");
    desk.run(&format!("event submit ada sum wrong.sh --at {}", minutes_from_now(-100))).exits(0);
    desk.run(&format!("event submit ada sum right.sh --at {}", minutes_from_now(-20))).exits(0);
    desk.run("grade").exits(0).says("3/3");
    desk.run("report --public").exits(0).says("1/3").says("frozen");
    desk.run("event thaw").exits(0);
    assert!(!desk.run("report --public").exits(0).says("3/3").stdout.contains("frozen"));
    desk.run(&format!("event submit ada sum right.sh --at {}", minutes_from_now(-15))).exits(0);
    desk.run("report").exits(0).says("1 submission still to be graded");

    set_event(&desk, &format!("end = {}\nfreeze = '1h'", minutes_from_now(100)), &task("sum", SUM));
    desk.run("event thaw").exits(2).says("begins only at");
}

#[test]
fn a_database_of_a_later_version_or_of_another_kind_is_refused_and_left_alone() {
    let desk = event("", &task("sum", SUM));
    invite(&desk, ["ada"]);
    let change = |sql: &str| {
        rusqlite::Connection::open(desk.path("event.db")).unwrap().execute_batch(sql).unwrap()
    };
    for (sql, words) in [
        ("PRAGMA user_version = 7", "format version 7"),
        ("PRAGMA application_id = 1", "not an event's"),
    ] {
        change(sql);
        let before = desk.read("event.db");
        for command in ["grade", "serve --grade --port 0", "event invite bob"] {
            desk.run(command).exits(2).says(words);
        }
        assert_eq!(desk.read("event.db"), before);
    }
    desk.write("event.db", "no database, but long enough to be taken for one".repeat(9));
    desk.run("grade").exits(2).says("event.db: cannot be opened");
}

/// `tests/formats/make-event.sh` wrote it.
#[test]
fn the_stored_event_opens_whole() {
    let (desk, sample) = (Desk::new(), project("tests/formats/v2/event"));
    Ran::of(&mut desk.command_of("cp", &shell_words::join(["-r", &format!("{sample}/."), "."])))
        .exits(0);
    desk.run("replay run --verify").exits(0);
    desk.run("grade").exits(0);
    for run in ["run", "runs/referee"] {
        assert_eq!(
            desk.run(&format!("report {run} --format overall-csv")).exits(0).stdout,
            desk.read("overall.csv")
        );
    }
    let (hall, link) = (Hall::open(&desk), desk.read("link.txt"));
    let ada = crate::hall::Party {
        prefix: format!("/{}", link.rsplit('/').nth(1).unwrap()),
        headers: String::new(),
    };
    let own = hall.json(&ada, "/own");
    assert_eq!(
        (lines(&own["submissions"], &["task"]), lines(&own["messages"], &["text"])),
        (["sum", "sum", "cycles"].map(String::from).into(), vec!["Welcome".into()])
    );
}

#[test]
fn moving_the_end_during_the_freeze_reveals_nothing() {
    let rules = |end: i64| {
        format!("start = 2020-01-01T00:00:00Z\nend = {}\nfreeze = '1h'", minutes_from_now(end))
    };
    let desk = event(&rules(30), &task("sum", SUM));
    invite(&desk, ["ada"]);
    desk.write("a.sh", RIGHT);
    desk.run("event submit ada sum a.sh").exits(0);
    set_event(&desk, &rules(300), &task("sum", SUM));
    let public_points = || {
        desk.run("grade").exits(0);
        desk.run("report --public --json").exits(0).json()["overall"][0]["points"].clone()
    };
    assert_eq!(public_points(), 0.0);
    desk.run("event thaw").exits(0);
    assert_eq!(public_points(), 1000.0);
    // The freeze before the new end is still to come.
    let own = Hall::open(&desk).json(&Default::default(), "/own");
    assert!(own["clock"]["freeze"].is_number());
}

#[test]
fn a_removed_entrant_is_shut_out_and_in_no_table_until_invited_again() {
    let desk = event("", &task("sum", SUM));
    let ([ada, _], hall) = (invite(&desk, ["ada", "bob"]), Hall::open(&desk));
    desk.run("event invite Bob").exits(0).says("event remove bob-2");
    hall.submit(&ada, "sum", RIGHT);
    hall.settle();
    ["ada", "bob-2"]
        .iter()
        .for_each(|name| drop(desk.run(&format!("event remove {name}")).exits(0)));
    assert_eq!(hall.get(&ada.by_link, "/own").status, 403);
    hall.wait_for(&Default::default(), "/table", |table| {
        lines(&table["rows"], &["name"]) == ["bob"]
    });
    assert_eq!(lines(&desk.run("report --json").exits(0).json()["overall"], &["entry"]), ["bob"]);
    assert_eq!(
        lines(&hall.json(&hall.host, "/submission?id=1")["matches"], &["verdict"]),
        ["accepted"; 3]
    );
    invite(&desk, ["ada"]);
    hall.order("leave-out", serde_json::json!({ "submission": 1, "left_out": false }));
    hall.wait_for(&Default::default(), "/table", |table| table["rows"][0]["points"] == 1000.0);
}
