//! `report`: its forms, its filters and its files.

use crate::{ONE_BOARD, RUN, contest, list, rows, varied_contest};

#[test]
fn json_is_what_the_run_printed_and_its_matches() {
    let desk = contest(ONE_BOARD);
    for line in ["grade", "bench takuzu bots/right.sh bots/wrong.sh --case board.txt"] {
        let mut printed = desk.json(line);
        let mut report = desk.json(&format!("report {}", printed["run"].as_str().unwrap()));
        printed.as_object_mut().unwrap().remove("page").unwrap();
        let matches = report.as_object_mut().unwrap().remove("matches").unwrap();
        assert_eq!(report, printed);
        assert_eq!(
            rows(&matches, &["task", "entry", "case", "verdict"]),
            ["takuzu right board.txt accepted", "takuzu wrong board.txt wrong-answer"]
        );
        let play = desk.json("play takuzu bots/right.sh --case board.txt");
        for key in [
            "message",
            "score",
            "bonus",
            "cpu_ms",
            "wall_ms",
            "peak_memory_bytes",
            "isolation",
            "transcript",
        ] {
            assert!(play.get(key).is_some() && matches[0].get(key).is_some(), "{key}");
        }
    }
}

#[test]
fn filters_narrow_a_report_but_change_no_rank() {
    let desk = varied_contest(4);
    let all = desk.json("grade");
    let report = |flags: &str| desk.json(&format!("report {RUN} {flags}"));
    assert_eq!(list(&report("--task maze")["matches"]).len(), 8);
    assert_eq!(list(&report("--entry right --entry random")["matches"]).len(), 8);
    assert_eq!(
        list(&report("--entry random")["tasks"][0]["standings"]),
        &list(&all["tasks"][1]["standings"])[1..]
    );
    let crashes = rows(&report("--verdict crashed")["matches"], &["entry", "verdict"]);
    assert!(!crashes.is_empty() && crashes.iter().all(|row| row == "wrong crashed"));
    desk.run(&format!("report {RUN} --verdict stalled")).exits(0).says("No match fits");
    desk.run(&format!("report {RUN} --task mase")).exits(2).says("did you mean maze?");
}

#[test]
fn the_extension_chooses_the_form_and_the_run_is_never_overwritten() {
    let desk = contest(ONE_BOARD);
    desk.json("grade");
    for (file, start) in [
        ("a.json", "{"),
        ("a.csv", "task,entry,"),
        ("a.md", "# Contest"),
        ("a.xml", "<?xml"),
        ("a.txt", "Contest\n"),
    ] {
        desk.run(&format!("report {RUN} --output out/{file}")).exits(0);
        assert!(desk.read(format!("out/{file}")).starts_with(start), "{file}");
    }
    let transcript = desk.journal()[0]["transcript"]["path"].as_str().unwrap().to_owned();
    for own in ["plan.json", "journal.jsonl", &transcript] {
        desk.run(&format!("report {RUN} --output {RUN}/{own}")).exits(2).says("part of the run");
    }
}

#[test]
fn a_closed_pipe_ends_a_report_quietly() {
    let desk = contest(ONE_BOARD);
    desk.json("grade");
    for format in crate::FORMATS {
        let (_, writer) = std::io::pipe().unwrap();
        let mut report = desk.command(&format!("report {RUN} --format {format}"));
        assert_eq!(crate::support::Ran::of(report.stdout(writer)).exits(0).stderr, "", "{format}");
    }
}

#[test]
fn a_closed_stdout_keeps_the_exit_status() {
    let desk = contest(&format!("{ONE_BOARD}entry.wrong.expect = 'accepted'"));
    desk.write("answer", "1111111111111111");
    desk.write("moves", "north\n");
    desk.json("play takuzu bots/right.sh --case board.txt --transcript t");
    desk.edit("t", "\"accepted\"", "\"crashed\"");
    for line in [
        "play takuzu bots/wrong.sh --case board.txt",
        "play takuzu bots/wrong.sh --case board.txt --json",
        "check takuzu board.txt answer",
        "grade",
        "grade --json",
        "hunt takuzu bots/wrong.sh --seed 1",
        "replay t --verify",
        "engine maze.txt",
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        crate::support::Ran::of(desk.command(line).stdout(writer)).exits(1);
    }
}

#[test]
fn junit_follows_what_is_expected() {
    let desk = contest("");
    desk.write("bots/wrong.sh", r"printf '\357\277\277\001'");
    for (expect, failed) in [
        ("", &["takuzu.wrong case board.txt"][..]),
        ("entry.wrong.expect = 'bad-output'", &[]),
        ("entry.wrong.expect = 'crashed'", &["takuzu.wrong case board.txt"]),
        (
            "entry.wrong.expect = 'bad-output'\nentry.right.expect = 'crashed'",
            &["takuzu.right expect"],
        ),
    ] {
        desk.write("referee.toml", format!("{ONE_BOARD}{expect}"));
        desk.run("grade");
        let xml = desk.run(&format!("report {RUN} --format junit")).exits(0).stdout;
        let document = roxmltree::Document::parse(&xml).unwrap();
        let failures = document.descendants().filter(|node| node.has_tag_name("failure"));
        let names = failures.map(|node| {
            ["classname", "name"]
                .map(|key| node.parent().unwrap().attribute(key).unwrap())
                .join(" ")
        });
        assert_eq!(names.collect::<Vec<_>>(), failed, "{expect}");
    }
}

#[test]
fn a_weaker_sandbox_is_marked_in_every_format() {
    for (setting, mark) in [("sandbox = 'off'", "none"), ("allow-read = 'maze.txt'", "allow-read")]
    {
        let desk = contest(&format!("{ONE_BOARD}entry.right.{setting}"));
        let standings = &desk.json("grade")["tasks"][0]["standings"];
        assert_eq!(
            rows(standings, &["entry", "weaker_sandbox"]),
            [&format!("right weaker sandbox: {mark}"), "wrong null"]
        );
        for format in crate::FORMATS {
            desk.run(&format!("report {RUN} --public --format {format}")).says("weaker sandbox");
        }
        // When all are treated alike, none is marked.
        desk.write("referee.toml", format!("{ONE_BOARD}{setting}"));
        assert!(!desk.run("grade").exits(0).stdout.contains("weaker"));
    }
    let desk = contest("");
    desk.json("bench takuzu bots/right.sh --case board.txt --run-dir old");
    desk.run("bench takuzu bots/right.sh --baseline old --sandbox off")
        .says("weaker sandbox: none");
}

#[test]
fn more_jobs_than_cores_get_a_note() {
    let desk = contest(ONE_BOARD);
    desk.run("grade --jobs 1024").exits(0).says("--jobs 1024 is more than the");
    assert!(!desk.run("grade --jobs 1").stderr.contains("--jobs"));
}
