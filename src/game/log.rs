use super::{Case, Rules};

/// A dialogue copied from a terminal, with the case and the rules that were worked out from it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Log {
    /// The case that agrees with the most lines of the log.
    pub case: Case,
    /// The rules that it was played under.
    pub rules: Rules,
    /// Its lines, in order. Spaces at their ends may have been lost.
    pub lines: Vec<LogLine>,
}

/// One line of a [`Log`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// Its number in the file, from 1.
    pub number: usize,
    /// Whether the player wrote it, rather than the game.
    pub by_player: bool,
    /// Its text, without the line end.
    pub text: String,
}
