use crate::pty::{DOWN, END, HOME, LEFT, RIGHT, UP, Window};
use crate::support::Desk;
use crate::{cut_the_win, desk_with_a_win, script};

#[test]
fn it_plays_pauses_steps_seeks_and_changes_speed() {
    let desk = desk_with_a_win();
    let mut window = Window::open(&desk, "replay won.jsonl");
    window.shows("accepted: won in 7 steps").shows("step 7/7 end").shows("< finished");
    window.press(LEFT).shows("step 6/7 paused").loses("< finished");
    window.press(HOME).shows("step 0/7").press(RIGHT).shows("step 1/7").shows("1 > east");
    window.press("5").shows("go to step 5").press("\r").shows("step 5/7");
    window.press("t").shows("step 2/7").shows("north  treasure");
    window.press("++").shows(" 50/s").press("-----").shows(" 1/s");
    window.press(HOME).press(" ").shows("playing").press(" ").shows("paused");
    window.press("?").shows("keys and symbols").press("\x1b").loses("keys and symbols");
    window.press(END).shows("step 7/7").press("q").exits(0);
}

#[test]
fn it_draws_the_truth_what_was_seen_and_the_trail() {
    let desk = desk_with_a_win();
    let mut window = Window::open(&desk, "replay won.jsonl --step 0");
    window.shows("░░░░░░░░░░").shows("E · ██# ░░").shows("░░· @ · ░░").shows("░░██████░░");
    window.press("v").loses("░").shows("  · ██#  ").press("v");
    window.press("o").shows("░░o @ o ░░").press("o");
    window.press("2\r").shows("row 2, column 4").shows("E · ██@ ██").shows("░░· S ↑ ██");
    // Stepping back forgets what was seen later.
    window.press(HOME).shows("E · ██# ░░");
}

#[test]
fn a_crash_shows_its_reason_at_once_and_each_step_its_own_stderr() {
    let desk = Desk::new();
    // It waits for the view, or its last words could be read together with its last move.
    let ending = "while read -r line && [ \"$line\" != . ]; do :; done; echo doom >&2; exit 3";
    desk.write("bot.sh", script("east\nup\nwest", ending));
    desk.run("play maze bot.sh --case maze.txt --transcript lost.jsonl").exits(1);
    let mut window = Window::open(&desk, "replay lost.jsonl --step 0");
    window.shows("crashed: at move 4, the program exited with code 3");
    window.press("n").shows("stderr of step 1").shows("pondering east");
    window.press("n").shows("up  invalid").shows("pondering up").loses("pondering east");
    window.press(END).shows("step 4/4 end").shows("stderr of step 4").shows("│doom");
    window.shows("4 * the program wrote nothing").shows("crashed").loses("pondering west");
}

#[test]
fn it_follows_the_player_through_any_window() {
    let desk = Desk::new();
    desk.run("play maze builtin:explorer --seed 7 --size 39x11 --transcript big.jsonl").exits(0);
    let mut window = Window::of(Window::command(&desk, "replay big.jsonl --step 0"), (44, 12));
    // In so small a window the map is alone, so any @ is the player's.
    for step in [0, 100, 200, 300, 400] {
        window.press(&format!("{step}\r")).shows(&format!("step {step}/")).shows("@");
    }
    window.press("wwwwwwaaaaaaaaaa").loses("@").press(RIGHT).shows("@");
    for (columns, rows) in [(1, 1), (2, 30), (200, 2), (7, 5), (61, 10), (250, 70), (80, 24)] {
        window.resize(columns, rows);
    }
    window.shows("map 79×23").press("z").until("the whole map", |window| {
        window.text().lines().filter(|line| line.trim_end().chars().count() == 79).count() >= 22
    });
    window.press("q").exits(0);
}

#[test]
fn offending_cells_are_marked_without_colour() {
    let desk = Desk::new();
    desk.run("play takuzu 'echo 2121112222111221' --case board.txt --transcript t.jsonl").exits(1);
    for wants_colour in [true, false] {
        let mut command = Window::command(&desk, "replay t.jsonl");
        command.envs((!wants_colour).then_some(("NO_COLOR", "1")));
        let mut window = Window::of(command, (80, 24));
        window.shows("column 3 has 3 cells of 2").shows("1 │ 2  1 [2][1]").shows("3 │ 2  2  1 [1]");
        window.shows("4 │ 1  2 [2][1]").shows("step 1/1 end");
        let cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
        let mut colours =
            cells.map(|(row, column)| window.screen().cell(row, column).unwrap().fgcolor());
        assert_eq!(colours.any(|colour| colour != vt100::Color::Default), wants_colour);
    }
}

#[test]
fn a_game_with_no_map_shows_its_dialogue_which_scrolls() {
    let desk = Desk::new();
    desk.write("1.in", (1..=60).map(|number| format!("item {number}.\n")).collect::<String>());
    desk.write("1.ans", "60\n");
    desk.run("play external 'echo 59' --case 1.in --transcript e.jsonl").exits(1);
    let mut window = Window::open(&desk, "replay e.jsonl");
    window.shows("wrong-answer").shows("< item 60.").shows("> 59");
    window.press(&UP.repeat(30)).shows("< item 1.").press(DOWN).loses("< item 1.");
}

#[test]
fn a_cut_transcript_plays_up_to_the_cut() {
    let desk = desk_with_a_win();
    cut_the_win(&desk);
    let mut window = Window::open(&desk, "replay cut.jsonl");
    window.shows("no verdict: the transcript is cut short").press(END).shows("step 3/3 end");
    window.press("q").exits(0).shows("cut short");
}

#[test]
fn a_transcript_on_stdin_leaves_the_keys_to_the_terminal() {
    let desk = desk_with_a_win();
    let line = "--ctty sh -c 'exec \"$REFEREE\" replay - --step 3 < won.jsonl'";
    let mut command = desk.command_of("setsid", line);
    command.env("REFEREE", crate::support::REFEREE).env("TERM", "xterm");
    Window::of(command, (80, 24)).shows("step 3/7").press("q").exits(0);
}

#[test]
fn a_large_board_opens_on_its_fault_with_its_numbers_in_sight() {
    let desk = Desk::new();
    desk.write("empty.txt", "0".repeat(900));
    let mut answer =
        desk.run("solve takuzu empty.txt --format line").exits(0).stdout.replace('\n', "");
    let cell = 27 * 30 + 28;
    answer.replace_range(cell..=cell, if &answer[cell..=cell] == "1" { "2" } else { "1" });
    desk.run(&format!("play takuzu 'echo {answer}' --case empty.txt --transcript t.jsonl"))
        .exits(1);
    let mut window = Window::of(Window::command(&desk, "replay t.jsonl"), (80, 24));
    window.shows("│answer").shows("28  29  30").shows("│28 │");
    window.press("q").exits(0);
}

#[test]
fn a_move_that_takes_too_long_is_a_step_with_its_time() {
    let desk = Desk::new();
    desk.write("bot.sh", script("east\nnorth", "sleep 30"));
    let line = "play maze bot.sh --case maze.txt --move-time 200ms --transcript t.jsonl --json";
    let message = desk.run(line).exits(1).json()["message"].as_str().unwrap().to_owned();
    let took = message.strip_prefix("at move 3, the program was still not done after ");
    let took = took.unwrap().split(',').next();
    let mut window = Window::open(&desk, "replay t.jsonl --step 99");
    window.shows("step 3/3 end").shows(&format!("time-limit  {}", took.unwrap()));
    desk.run("replay t.jsonl")
        .exits(0)
        .says("  < .\n3 * the program wrote nothing  (time-limit)\n");
    assert_eq!(desk.run("replay t.jsonl --json").json()["moves"], 2);
}

#[test]
fn a_step_whose_stderr_was_dropped_says_so() {
    let desk = desk_with_a_win();
    let won = desk.read("won.jsonl");
    let is_dropped =
        |line: &str| (2..=4).any(|after| line.ends_with(&format!(r#""after":{after}}}"#)));
    let kept: Vec<_> = won.lines().filter(|line| !is_dropped(line)).collect();
    desk.write("t.jsonl", kept.join("\n").replace(r#""after":5}"#, r#""after":5,"skipped":46}"#));
    let mut window = Window::of(Window::command(&desk, "replay t.jsonl --step 4"), (120, 30));
    window.shows("stderr of step 4").shows("[46 bytes not kept, from step 2 to step 6]");
    window.press(END).shows("pondering west").loses("not kept");
}

#[test]
fn an_engine_is_drawn_from_the_start_that_its_verdict_names() {
    let desk = Desk::new();
    let engine = crate::support::project("bots/maze-engine/golfed.c");
    let result =
        desk.run(&format!("play maze-engine {engine} --seed 2 --transcript t.jsonl --json"));
    let result = result.exits(0).json();
    let start = result["start"].as_str().unwrap().replace(',', ", column ");
    let mut window = Window::of(Window::command(&desk, "replay t.jsonl --step 0"), (140, 40));
    window.shows(&format!("step 0/{} ", result["steps"])).shows(&format!("row {start} "));
    window.press(RIGHT).shows("1 < north  invalid").shows("> |@");
}
