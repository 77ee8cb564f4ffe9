//! However a command ends, the terminal is as it was. `Window::exits` checks that.

use rustix::process::Signal;

use crate::desk_with_a_win;
use crate::pty::Window;

const VIEWERS: [&str; 3] = [
    "replay won.jsonl",
    "play maze 'sleep 60' --case maze.txt --no-time-limits --watch",
    "play maze human --case maze.txt",
];

#[test]
fn ctrl_c_and_signals_restore_the_terminal() {
    let desk = desk_with_a_win();
    for line in VIEWERS {
        Window::open(&desk, line).shows("@").press("\x03").exits(130);
        for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT] {
            Window::open(&desk, line).shows("@").signal(signal).exits(128 + signal.as_raw());
        }
    }
}

#[test]
fn a_closed_window_ends_the_command() {
    let desk = desk_with_a_win();
    for line in VIEWERS {
        Window::open(&desk, line).shows("@").hang_up().exits(129);
    }
}

#[test]
fn a_terminal_that_cannot_be_drawn_on_gets_plain_text() {
    let desk = desk_with_a_win();
    let mut command = Window::command(&desk, "replay won.jsonl");
    command.env("TERM", "dumb");
    assert!(!Window::of(command, (80, 24)).exits(0).shows("7 > west").raw.contains(&0x1b));
}
