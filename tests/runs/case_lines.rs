//! `--case-lines`: a case for each line of a file.

use serde_json::Value;

use crate::support::Desk;

const BENCH: &str = "bench external echo.sh --convention score --judge judge.sh --run-dir run";
const POSITION: &str = "4k3/8/8/8/8/8/8/4K3 w - -";

/// The judge gives each case the score that it holds.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("echo.sh", "cat");
    desk.write("judge.sh", "echo Score = $(cat $2)");
    desk.write("book.txt", "5\n\n7\n5");
    desk
}

fn played(desk: &Desk, run: &str) -> Vec<String> {
    let report = desk.run(&format!("report {run} --json")).json();
    let brief = |one: &Value| format!("{} {}", one["case"].as_str().unwrap(), one["score"]);
    report["matches"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn each_line_is_a_case_however_the_file_was_saved_and_only_a_changed_one_is_played_again() {
    let desk = desk();
    let bench = |flags: &str| {
        desk.run(&format!("{BENCH} --case-lines book.txt --json {flags}")).exits(0).json()["played"]
            .take()
    };
    assert_eq!(bench("--cases 2"), 2);
    assert_eq!(bench(""), 1);
    assert_eq!(played(&desk, "run"), ["book.txt:1 5.0", "book.txt:3 7.0", "book.txt:4 5.0"]);
    desk.write("book.txt", "\u{feff}5\r\n \r\n7\r\n5\r\n\r\n");
    assert_eq!(bench(""), 0);
    desk.write("book.txt", "5\n\n8\n5");
    assert_eq!(bench(""), 1);
    desk.run("replay run --verify").exits(0);
    let against = BENCH.replace("--run-dir run", "--run-dir next --baseline run --json");
    for flags in ["", "--case-lines book.txt"] {
        assert_eq!(desk.run(&format!("{against} {flags}")).exits(0).json()["cases"], 3);
    }
}

#[test]
fn a_contests_book_is_hidden_from_programs_the_public_and_the_kit() {
    let desk = desk();
    desk.write("open.in", "3");
    desk.write("echo.sh", format!("cat {} 2> /dev/null; cat", desk.path("book.txt").display()));
    let task = "game = 'external'\nentries = 'echo.sh'\nconvention = 'score'\njudge = 'judge.sh'";
    let cases = "allow-read = '.'\ncase-lines = 'book.txt'";
    desk.write("referee.toml", format!("[[task]]\n{task}\n{cases}"));
    assert_eq!(desk.run("play --entry echo --json").exits(0).json()["score"], 5.0);
    desk.write("referee.toml", format!("[[task]]\n{task}\n{cases}\nsample-files = 'open.in'"));
    desk.run("grade --run-dir run").exits(0);
    assert_eq!(played(&desk, "run")[..3], ["open.in 3.0", "book.txt:1 5.0", "book.txt:3 7.0"]);
    assert!(!desk.run("report run --public --json").stdout.contains("book.txt"));
    for name in ["book.txt", "judge.sh"] {
        desk.write(&format!("judge/{name}"), desk.read(name));
    }
    desk.write("referee.toml", desk.read("referee.toml").replace("judge.sh", "judge"));
    desk.run("kit kit").exits(0).says("left out case-lines");
    let count =
        |name| glob::glob(&format!("{}/**/{name}", desk.path("kit").display())).unwrap().count();
    assert_eq!((count("judge.sh"), count("book.txt")), (1, 0));
    assert!(!desk.read("kit/referee.toml").contains("book"));
}

#[test]
fn a_book_that_cannot_be_read_is_refused_before_any_match() {
    let desk = desk();
    let cut = format!("{POSITION}\n\n4k3/8/8");
    for (name, contents, words) in [
        ("empty.epd", &b" \n"[..], "it has no case"),
        ("cut.epd", cut.as_bytes(), "line 3: \"4k3/8/8\" is no position in EPD or FEN, such as"),
        ("words.pgn", b"[Event \"?\"]\n\n1. e4 oops", "\"oops\" is no move in PGN, such as"),
        ("packed.bin", b"PK\x03\x04\0\0", "not text"),
        ("latin.txt", b"1\n\xe9\n", "line 2"),
        ("long.txt", "1\n".repeat(100_001).as_bytes(), "--cases"),
    ] {
        desk.write(name, contents);
        desk.run(&format!("{BENCH} --case-lines {name}")).exits(2).says(name).says(words);
    }
    desk.run(&format!("{BENCH} --case-lines missing.epd")).exits(2).says("missing.epd");
    assert!(!desk.path("run").exists());
}
