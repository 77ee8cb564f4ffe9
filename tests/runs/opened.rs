//! A change behind `allow-read` builds and plays again what it touches, and nothing else does.

use std::fs;

use crate::support::{BOARD_ANSWER, Desk, Ran};
use crate::{ONE_BOARD, WRONG, contest, right, rows};

fn verdicts(desk: &Desk) -> Vec<String> {
    rows(&desk.json("grade")["tasks"][0]["standings"], &["verdict"])
}

#[test]
fn a_changed_file_reaches_an_entry_its_build_its_language_a_judge_and_a_generator() {
    for (file, text, settings) in [
        ("bot.sh", "cat DATA", "allow-read = 'data'"),
        ("bot.sh", "", "allow-read = 'data'\nbuild = 'cp DATA made'\nrun = 'cat made'"),
        ("bot.sh", "cat DATA", "[language.shell]\nallow-read = ['data']"),
        ("judge.sh", "grep -q ok DATA && exit 42; exit 43", "allow-read = 'data/deep/word'"),
        ("make.sh", "cat DATA", "allow-read = 'data'"),
    ] {
        let desk = Desk::new();
        let data = desk.write("data/deep/word", "ok").display().to_string();
        desk.write("bot.sh", "cat");
        desk.write("judge.sh", "grep -q ok && exit 42; exit 43");
        desk.write("make.sh", "echo ok");
        desk.write(file, text.replace("DATA", &data));
        let task = "game = 'external'\nentries = ['bot.sh']\njudge = 'judge.sh'\n\
                    generator = 'make.sh'\nseeds = 1";
        desk.write(
            "referee.toml",
            format!("[[task]]\n{task}\n{}", settings.replace("DATA", &data)),
        );
        assert_eq!(verdicts(&desk), ["accepted"], "{file} {settings}");
        assert_eq!(desk.counts("grade"), [0, 1]);
        desk.write("data/deep/word", "no");
        assert_eq!(verdicts(&desk), ["wrong-answer"], "{file} {settings}");
    }
}

#[test]
fn runs_the_cache_cases_and_rivals_in_an_opened_folder_play_nothing_again() {
    let task = ONE_BOARD.replace("bots/*", "class/{entry}/solve*");
    let desk = contest(&format!("{task}allow-read = ['.', '/proc']"));
    desk.write(
        "class/ada/solve.c",
        format!("int puts(); int main() {{ puts(\"{BOARD_ANSWER}\"); }}"),
    );
    desk.write("class/bob/solve.sh", WRONG);
    let played = |flags: &str| {
        let mut grade = desk.command(&format!("grade --json {flags}"));
        grade.env("REFEREE_CACHE_DIR", desk.path("cache"));
        Ran::of(&mut grade).exits(0).json()["played"].as_u64().unwrap()
    };
    assert_eq!([played(""), played(""), played("--run-dir other"), played("")], [2, 0, 2, 0]);
    for (file, contents, expected) in [
        ("class/bob/solve.sh", right(), 1),
        ("class/bob/solve (1).sh", WRONG.to_owned(), 1),
        ("class/cy/solve.sh", right(), 1),
        (".git/index", String::new(), 0),
        ("maze.txt", desk.read("maze.txt"), 0),
        ("board.txt", "0".repeat(16), 3),
        ("new/empty", String::new(), 3),
    ] {
        desk.write(file, contents);
        assert_eq!(played(""), expected, "{file}");
    }
    for shard in 1..=2 {
        played(&format!("--shard {shard}/2 --run-dir part{shard}"));
    }
    desk.json("merge whole part1 part2");
    assert_eq!(played("--run-dir whole"), 0);
}

#[test]
fn a_change_that_keeps_the_size_and_time_is_seen_and_a_huge_file_is_not_read() {
    let desk = contest(&format!("{ONE_BOARD}allow-read = 'data'"));
    let model = desk.write("data/model", vec![1; 3 << 20]);
    let huge = fs::File::create(desk.path("data/huge")).unwrap();
    huge.set_len(1 << 40).unwrap();
    // Only the hash of a file that has lain still is kept.
    let written = model.metadata().unwrap().modified().unwrap();
    crate::support::wait_until("the file is old", || {
        written.elapsed().is_ok_and(|age| age.as_secs() > 2)
    });
    assert_eq!([desk.counts("grade"), desk.counts("grade")], [[2, 0], [0, 2]]);
    desk.write("data/model", vec![2; 3 << 20]);
    fs::File::open(model).unwrap().set_modified(written).unwrap();
    assert_eq!(desk.counts("grade"), [2, 0]);
    std::io::Write::write_all(&mut &huge, b"x").unwrap();
    assert_eq!(desk.counts("grade"), [2, 0]);
}
