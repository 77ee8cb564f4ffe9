//! Single matches and the commands around them, through the real binary.

mod archives;
mod cargo;
mod closed;
mod commands;
mod dialects;
mod folders;
mod hunt;
mod interpreters;
mod languages;
mod layouts;
mod own_judges;
mod programs;
mod projects;
mod runtimes;
mod saved;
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
