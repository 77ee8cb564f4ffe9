//! Plain text, `--json`, `--sent` and `--html`.

use crate::support::{BOARD, BOARD_ANSWER, Desk};
use crate::{cut_the_win, desk_with_a_win};

#[test]
fn off_a_terminal_the_dialogue_is_plain_text() {
    let desk = desk_with_a_win();
    let ran = desk.run("replay won.jsonl").exits(0).says("bot plays maze on maze.txt");
    let ran =
        ran.says("  < .\n  ! pondering north\n2 > north  (treasure)\n  < continue\n  < +-+\n");
    ran.says("7 > west\n  < finished\n  < 7\n\naccepted: won in 7 steps");
    let summary = desk.run("replay won.jsonl --json").exits(0).json();
    assert_eq!((&summary["verdict"], &summary["moves"]), (&"accepted".into(), &7.into()));

    desk.run("play takuzu 'echo 2121112222111221' --case board.txt --transcript t.jsonl").exits(1);
    desk.run("replay t.jsonl").exits(0).says("1 │ 2  1 [2][1]\n2 │ 1  1 [2] 2\n3 │ 2  2  1 [1]\n");
}

#[test]
fn sent_is_what_the_engine_writes() {
    let desk = desk_with_a_win();
    let engine = desk.run_with_input("engine maze.txt", crate::support::WINNING_MOVES).exits(0);
    assert_eq!(
        desk.run("replay won.jsonl --sent").exits(0).says("REFEREE_SEED=").stdout,
        engine.stdout
    );
}

#[test]
fn sent_keeps_every_byte_and_names_what_did_not_come_on_stdin() {
    let desk = Desk::new();
    let case = b"\xff\x00\x1b[2J\r\nend";
    desk.write("1.in", case);
    desk.write("1.ans", "");
    desk.run("play external true --case 1.in --transcript e.jsonl").exits(0);
    assert_eq!(desk.command("replay e.jsonl --sent").output().unwrap().stdout, case);

    desk.write("solver.sh", format!("echo {BOARD_ANSWER}"));
    desk.run("play takuzu solver.sh --case board.txt --input arg --transcript t.jsonl").exits(0);
    let ran = desk.run("replay t.jsonl --sent").exits(0).says(&format!("arguments were: {BOARD}"));
    assert_eq!(ran.stdout, "");

    desk.run("play maze-engine true --case maze.txt --transcript m.jsonl").exits(1);
    desk.run("replay m.jsonl --sent").exits(0).says("had the file").says("  |#|\n|   |");
}

#[test]
fn every_mode_plays_up_to_a_cut_and_says_so() {
    let desk = desk_with_a_win();
    cut_the_win(&desk);
    let run = |mode: &str, code| {
        desk.run(&format!("replay cut.jsonl {mode}")).exits(code).says("cut short")
    };
    assert!(!run("", 0).says("3 > south").stdout.contains("4 >"));
    assert_eq!(run("--json", 0).json()["moves"], 3);
    assert_eq!(run("--sent", 0).stdout.matches("continue").count(), 4);
    run("--with bot.sh", 0).says("none differs; 3 moves up to the cut");
    run("--verify", 1);
    assert_eq!(run("--html cut.html", 0).stdout, "cut.html\n");
}

#[test]
fn every_mode_refuses_a_later_version_by_name() {
    let desk = desk_with_a_win();
    desk.write("later.jsonl", desk.read("won.jsonl").replacen("\"version\":2", "\"version\":9", 1));
    for mode in ["", "--json", "--sent", "--verify", "--with bot.sh", "--html page.html"] {
        desk.run(&format!("replay later.jsonl {mode}")).exits(2).says("format version 9");
    }
}

#[test]
fn nothing_overwrites_the_transcript_by_any_name() {
    let desk = desk_with_a_win();
    let before = desk.read("won.jsonl");
    std::fs::hard_link(desk.path("won.jsonl"), desk.path("twin")).unwrap();
    for mode in ["--html ./won.jsonl", "--html twin", "--with bot.sh --transcript twin"] {
        desk.run(&format!("replay won.jsonl {mode}")).exits(2).says("would overwrite");
    }
    assert_eq!(desk.read("won.jsonl"), before);
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    let desk = desk_with_a_win();
    desk.run("replay won.jsonl --verify --memory 1MiB").exits(2).says("--memory needs --with");
    desk.run("replay won.jsonl --with bot.sh --radius 2").exits(2).says("holds its own rules");
    desk.run("replay won.jsonl --case maze.txt").exits(2).says("holds its own case");
    desk.run("replay won.jsonl --verify --sent").exits(2);
}

#[test]
fn a_folder_is_a_run_to_verify() {
    let desk = desk_with_a_win();
    desk.run("bench maze bot.sh --case maze.txt --run-dir run").exits(0);
    desk.run("replay run --verify").exits(0).says("agree with 1 transcript");
    desk.run("replay run").exits(2).says("this is a folder");
}
