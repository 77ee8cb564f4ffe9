use std::io::{self, BufRead, Write};

use super::Rng;

/// A program that ships with a game. It runs as a real child process, like any other.
#[derive(Debug, Clone, Copy)]
pub struct Builtin {
    pub(crate) name: &'static str,
    pub(crate) run: fn(Wire<'_>) -> io::Result<()>,
}

impl Builtin {
    /// The program `builtin:NAME`. It exits 0 when `run` returns `Ok`.
    pub fn new(name: &'static str, run: fn(Wire<'_>) -> io::Result<()>) -> Self {
        Self { name, run }
    }
}

/// All that a [`Builtin`] knows: what any other program would get.
#[non_exhaustive]
pub struct Wire<'a> {
    /// The arguments from the game's [`Opening`](super::Opening).
    pub arguments: &'a [String],
    /// Its stdin.
    pub input: &'a mut dyn BufRead,
    /// Its stdout, or the answer file if the game names one. Flush it after each move.
    pub output: &'a mut dyn Write,
    /// Randomness from `REFEREE_SEED`.
    pub rng: Rng,
}
