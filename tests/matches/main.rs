//! Single matches and the commands around them, through the real binary.

mod commands;
mod folders;
mod hunt;
mod interpreters;
mod languages;
mod programs;
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod transcripts;
mod variables;
mod verdicts;

use support::{Desk, Ran};

/// Plays a program on `board.txt`.
fn play(desk: &Desk, program: &str) -> Ran {
    desk.run(&format!("play takuzu {program} --case board.txt"))
}
