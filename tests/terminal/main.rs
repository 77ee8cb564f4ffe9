//! The terminal viewer, live and human play, and the other modes of `replay`.

#[path = "../support/mod.rs"]
mod support;

mod crafted;
mod leaving;
mod live;
mod logs;
mod pty;
mod seats;
mod story;
mod tools;
mod viewer;
mod with;

use support::{Desk, WINNING_MOVES};

/// A maze bot that reads each view and then makes the next of these moves.
fn script(moves: &str, ending: &str) -> String {
    let moves = shell_words::join(moves.lines());
    format!(
        "for move in {moves}; do\n  while read -r line && [ \"$line\" != . ]; do :; done\n  \
         echo \"pondering $move\" >&2\n  echo \"$move\"\ndone\n{ending}\n"
    )
}

/// A desk with `won.jsonl`, the match that `bot.sh` won on `maze.txt`.
fn desk_with_a_win() -> Desk {
    let desk = Desk::new();
    desk.write("bot.sh", script(WINNING_MOVES, ""));
    desk.run("play maze bot.sh --case maze.txt --transcript won.jsonl").exits(0);
    desk
}

/// Writes `cut.jsonl`, which stops in the middle of the line with the fourth move of `won.jsonl`.
fn cut_the_win(desk: &Desk) {
    let whole = desk.read("won.jsonl");
    desk.write("cut.jsonl", &whole[..whole.find("\"west").unwrap()]);
}
