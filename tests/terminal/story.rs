//! The viewer says how a match ended, loses nothing of it, and opens where it went wrong.

use crate::pty::{END, HOME, LEFT, UP, Window};
use crate::support::{Desk, project};

/// Two seats move in turn, each up to a line `best`, until one says `best mate` or 8 plies are over.
const BOARD_GAME: &str = r"read start; printf '###Label 0 White\n###Label 1 Black\n'; echo moves > game.pgn
for ply in $(seq 8); do seat=$(((ply + 1) % 2))
    printf '###Input %s\ngo %s\n###Output %s until best\n' $seat $ply $seat
    while read word move && [ $word = info ]; do :; done
    [ $move = mate ] && printf '###Result checkmate\n###End %s %s\n' $seat $((1 - seat)) && exit
done
printf '###Result stalemate\n###End 01\n'";

/// A desk with `t.jsonl`, a board game in which Black runs `at_ply_6` in place of its third move.
fn desk_with_a_game(at_ply_6: &str) -> Desk {
    let desk = Desk::new();
    let think = "seq -f 'info string %g' 60; echo \"best m$ply\"";
    desk.write("ada.sh", format!("while read go ply; do {think}; done"));
    let special = format!("[ $ply = 6 ] && {{ {at_ply_6}; continue; }}");
    desk.write("bob.sh", format!("while read go ply; do {special}; {think}; done"));
    desk.write("judge.sh", BOARD_GAME);
    desk.run(
        "play external ada.sh bob.sh --judge judge.sh --convention seats --transcript t.jsonl",
    );
    desk
}

#[test]
fn a_win_and_a_draw_say_so_with_the_labels_and_the_reason() {
    let desk = desk_with_a_game("echo best mate");
    let mut window = Window::open(&desk, "replay t.jsonl");
    window.shows("1 ada (White, rank 2) · 2 bob (Black, rank 1)").shows("bob wins (checkmate)");
    window
        .shows("accepted: it lost")
        .shows("6 * Black: best mate")
        .shows("the judge left game.pgn");
    window.press("c").shows("accepted: it won").shows("> seat 2 (Black)");
    let plain = desk.run("replay t.jsonl").exits(0).says("ada (White) and bob (Black) play");
    plain
        .says("seat 1, ada (White), rank 2, accepted: it lost")
        .says("result: bob wins (checkmate)");
    desk.run("replay t.jsonl --verify").exits(0);

    let desk = desk_with_a_game("echo best m6");
    Window::open(&desk, "replay t.jsonl").shows("a draw (stalemate)").shows("accepted: it drew");
}

#[test]
fn a_long_move_shows_its_end_with_its_number() {
    let desk = desk_with_a_game("echo best mate");
    let mut window = Window::open(&desk, "replay t.jsonl --step 3");
    window.shows("3 > best m3").shows("> info string 60").loses("go 3");
    window.press(&UP.repeat(15)).shows("< go 3");
    desk.run("replay t.jsonl").says("  1> info string 60\n3 1> best m3\n");
}

#[test]
fn it_opens_on_the_failed_seat_at_the_move_that_the_verdict_names() {
    let desk = desk_with_a_game("exit 3");
    let mut window = Window::open(&desk, "replay t.jsonl");
    window.shows("crashed: at move 6").shows("step 6/6").shows("6 * the program wrote nothing");
    window.press(HOME).press("n").shows("step 5/6");
    Window::open(&desk, "replay t.jsonl --seat 1").shows("every rival failed");
}

#[test]
fn a_seat_that_is_out_says_so_and_every_end_has_a_mark() {
    let desk = Desk::new();
    desk.write("crash.sh", crate::script("", "read a; exit 3"));
    let riders = "builtin:reference crash.sh builtin:reference --seed 3 --size 12x8";
    desk.run(&format!("play light-cycles {riders} --radius 50 --transcript t.jsonl")).exits(1);
    let mut window = Window::of(Window::command(&desk, "replay t.jsonl"), (130, 30));
    window.shows("crashed: at move 1").shows("step 1/").shows("paused").shows("> seat 2");
    window.press(END).shows("this seat is out since step 1: crashed");
    window.until("a mark for each seat", |window| {
        let text = window.text();
        let marks = text.lines().find_map(|line| line.split_once("/s ")).unwrap_or_default().1;
        marks.find('2').is_some_and(|at| marks[at..].contains('1') && marks[at..].contains('3'))
    });
    assert!(!window.text().contains("best route") && !window.text().contains("seen only"));
    window.press("?").shows("the end of each seat").loses("o          the best route");
}

#[test]
fn a_lost_maze_opens_at_its_failure_and_offers_its_layers() {
    let desk = Desk::new();
    desk.write("bot.sh", crate::script(&"south\n".repeat(900), "exit 3"));
    desk.run("play maze bot.sh --case maze.txt --max-moves 999 --transcript t.jsonl").exits(1);
    let mut window = Window::of(Window::command(&desk, "replay t.jsonl"), (130, 30));
    // Playing from the start would take longer than the test waits.
    window.shows("at move 901").shows("step 901/901").shows("v seen only  o best route");
}

#[test]
fn an_engines_failure_has_the_step_that_its_verdict_names() {
    let desk = Desk::new();
    desk.write("engine.sh", r"printf ' |#\n @ \n---\n.\n'; read a; exit 3");
    desk.run("play maze-engine engine.sh --case maze.txt --transcript t.jsonl").exits(1);
    Window::open(&desk, "replay t.jsonl").shows("crashed: at move 1").shows("step 1/1");
    desk.write("other.sh", r"printf ' |#\n @ \n-+-\n.\n'");
    desk.run("replay t.jsonl --with other.sh").exits(1).says("--step 0\n");
}

#[test]
fn a_picture_that_the_window_can_hold_is_whole() {
    let desk = Desk::new();
    let judge =
        "read start; echo '###Frame'; seq -f \"%02g$(printf %074d 0)|\" 17; echo '###End 0 1'";
    desk.write("judge.sh", judge);
    desk.run("play external true true --judge judge.sh --convention seats --transcript t.jsonl");
    let mut window = Window::of(Window::command(&desk, "replay t.jsonl"), (80, 24));
    for row in 1..=17 {
        window.shows(&format!("{row:02}{:074}|", 0));
    }
    window.resize(60, 16).shows("w a s d show the rest");
}

#[test]
fn nim_draws_its_last_position() {
    if crate::support::has_tool("python3") {
        let desk = Desk::new();
        desk.write("one.sh", "while read n; do echo 1; done");
        let judge = format!("--convention seats --judge {}", project("examples/judges/nim.py"));
        desk.run(&format!("play external one.sh one.sh {judge} --transcript t.jsonl")).exits(0);
        let mut window = Window::open(&desk, "replay t.jsonl");
        window.shows("the last stone is taken").shows("│0 left").press(LEFT).shows("│1 left");
    }
}

#[test]
fn each_pass_has_its_own_input_and_answer() {
    let desk = Desk::new();
    let line = format!("replay {}", project("tests/formats/v2/passes.jsonl"));
    let passes = "  * pass 1 of 2\n  < 3\n  > 6\n  * pass 2 of 2\n  < 6\n  > 12\n";
    desk.run(&line).exits(0).says(passes);
    let mut window = Window::open(&desk, &line);
    for row in passes.lines() {
        window.shows(row);
    }
}

#[test]
fn cells_that_an_answer_does_not_keep_are_marked_in_both_tables() {
    let desk = Desk::new();
    desk.write("row.txt", "[[1,2,3,9]]\n");
    desk.write("nearly.sh", r"printf '5 5 5 5\n1 2 7 9\n9 7 2 1\n5 5 5 5\n'");
    desk.run("play centrosymmetric nearly.sh --case row.txt --transcript t.jsonl").exits(1);
    let mut window = Window::open(&desk, "replay t.jsonl");
    window.shows("{ } not kept").shows("1 │ 1  2 {3} 9").shows("2 │ 1  2 {7} 9");
    desk.write("small.sh", r"printf '1 2\n2 1\n'");
    desk.run("play centrosymmetric small.sh --case row.txt --transcript t.jsonl").exits(1);
    desk.run("replay t.jsonl").says("1 │ 1  2 {3}{9}");
    desk.run("play takuzu 'echo 2122112222111212' --case board.txt --transcript t.jsonl").exits(1);
    desk.run("replay t.jsonl").says("1 │ 0  0  0 {1}").says("{2}");
}
