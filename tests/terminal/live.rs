//! `play --watch` and `play maze human`.

use crate::pty::{DOWN, END, LEFT, RIGHT, UP, Window};
use crate::support::{Desk, WINNING_MOVES};
use crate::{desk_with_a_win, script};

/// A match whose bot makes two moves, and the rest once the file `gate/open` exists.
fn gated_match(desk: &Desk) -> Window {
    desk.write("gate/closed", "");
    let gate = desk.path("gate/open");
    let wait = format!("until [ -e '{}' ]; do sleep 0.01; done", gate.display());
    let (first, rest) = WINNING_MOVES.split_at("east\nnorth\n".len());
    desk.write("bot.sh", script(first, &wait) + &script(rest, ""));
    let limits = "--allow-read gate --move-time 2m";
    Window::open(
        desk,
        &format!("play maze bot.sh --case maze.txt {limits} --watch --transcript t.jsonl"),
    )
}

#[test]
fn watch_shows_moves_before_the_match_is_over() {
    let desk = Desk::new();
    let mut window = gated_match(&desk);
    window.shows("live: the match is being played").shows("step 2/2").shows("2 > north");
    desk.write("gate/open", "");
    window.shows("accepted: won in 7 steps").shows("step 7/7 end");
    window.press("q").exits(0).shows("transcript t.jsonl");
    desk.run("replay t.jsonl --verify").exits(0);
}

#[test]
fn closing_the_viewer_leaves_the_match_to_finish() {
    let desk = Desk::new();
    let mut window = gated_match(&desk);
    window.shows("step 2/2").press("q").shows("the match goes on");
    desk.write("gate/open", "");
    window.exits(0).shows("accepted: won in 7 steps");
}

#[test]
fn a_terminal_that_takes_nothing_cannot_hold_up_the_match() {
    let desk = Desk::new();
    let line = "play maze builtin:explorer --seed 1 --size 30x30 --radius 9";
    let steps = desk.run(&format!("{line} --json")).exits(0).json()["steps"].clone();
    let command = Window::command(&desk, &format!("{line} --watch --transcript t.jsonl"));
    // The first picture is more than a terminal holds, and nothing reads it until the match is over.
    let mut window = Window::of(command, (400, 200));
    let transcript = desk.path("t.jsonl");
    crate::support::wait_until("the match ends", || {
        transcript.exists() && desk.read("t.jsonl").contains("{\"result\"")
    });
    window.press(END).shows(&format!("accepted: won in {steps} steps")).press("q").exits(0);
}

#[test]
fn a_person_sees_only_what_a_player_does_and_leaves_a_transcript() {
    let desk = Desk::new();
    let mut window = Window::open(&desk, "play maze human --case maze.txt --transcript t.jsonl");
    window.shows("· ██#").shows("give up");
    for key in [RIGHT, UP, DOWN, LEFT, LEFT] {
        window.press(key);
    }
    window.shows("step 5 · you have the treasure");
    // Not the unseen wall, the exit beside the player, the map's size or the place on it.
    for secret in ["░", "E", "5×4", "column"] {
        assert!(!String::from_utf8_lossy(&window.raw).contains(secret), "{secret}");
    }
    window.press(UP).press(LEFT).shows("accepted: won in 7 steps").shows("map 5×4");
    window.press("q").exits(0).shows("transcript t.jsonl");
    desk.run("replay t.jsonl --verify").exits(0).says("won in 7 steps");
}

#[test]
fn giving_up_leaves_a_transcript_that_verifies() {
    let desk = Desk::new();
    for (key, code) in [("q", 1), ("\x03", 130)] {
        let mut window =
            Window::open(&desk, "play maze human --case maze.txt --transcript t.jsonl");
        window.shows("step 0").press(DOWN).shows("south  invalid").press(key).exits(code);
        desk.run("replay t.jsonl --verify").exits(0).says("quit: at move 2, the player gave up");
    }
}

#[test]
fn off_a_terminal_watch_plays_on_and_a_person_is_refused() {
    let desk = desk_with_a_win();
    desk.run("play maze bot.sh --case maze.txt --watch").exits(0).says("--watch needs a terminal");
    desk.run("play maze human --transcript t.jsonl").exits(2).says("needs a terminal");
    desk.run("play takuzu human").exits(2).says("cannot be played with the arrow keys");
    assert!(!desk.path("t.jsonl").exists());
}
