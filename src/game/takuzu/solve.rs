//! Finds and counts the answers of a board of any size.

use super::board::{Board, Repeats, SMALL, Symbols, too_narrow};
use super::search::{Answers, Search};
use super::{fault, small};

/// The steps that a search may take unless the rules say otherwise.
pub(super) const DEFAULT_STEPS: u64 = 1_000_000_000;

/// Looks for up to `wanted` answers, in at most this many `steps`.
pub(super) fn find(board: &Board, repeats: Repeats, wanted: u64, steps: u64) -> Answers {
    if board.size == SMALL {
        let mut answers = small::answers(board, repeats).peekable();
        let first = answers.peek().map(|&full| small::board(full, u16::MAX));
        return Answers { first, count: wanted.min(answers.count() as u64), gave_up: false };
    }
    if repeats == Repeats::Forbidden && too_narrow(board.size).is_some() {
        return Answers::default();
    }
    Search::new(board, repeats).run(wanted, steps)
}

/// Says why a board that is known to have no answer has none.
pub(super) fn why_impossible(board: &Board, symbols: Symbols, repeats: Repeats) -> String {
    let cause = fault::broken_rule(board, symbols, repeats)
        .map(|fault| fault.message)
        .or_else(|| too_narrow(board.size).filter(|_| repeats == Repeats::Forbidden))
        .unwrap_or_else(|| "every way to fill it breaks a rule".to_owned());
    format!("the board has no answer: {cause}")
}
