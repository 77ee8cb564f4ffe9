//! Runs other people's programs as child processes and judges them.

pub mod game;
mod text;
