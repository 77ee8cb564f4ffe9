//! Single matches and the commands around them, through the real binary.

mod commands;
mod folders;
mod hunt;
mod languages;
mod programs;
#[path = "../support/mod.rs"]
mod support;
mod transcripts;
mod verdicts;
