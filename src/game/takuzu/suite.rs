//! The cases that a run plays: the published examples, then the traps in turn.

use super::board::{Board, Colour, Repeats, SMALL, Symbols};
use super::fill::{board_that_needs_the_repeat_rule, board_with_two_answers, full_board};
use super::generate::{remove_clues, unique_board};
use super::small;
use crate::game::Rng;
use crate::game::puzzle::Size;

const EXAMPLES: [&[u8; 16]; 4] =
    [b"0001100002001200", b"0020010100000100", b"0010000200121000", b"1000100102000000"];

#[derive(Clone, Copy)]
enum Trap {
    Unique,
    Several,
    /// On 4×4, a search that ignores the rule and tries this colour first ends on a wrong answer.
    Repeats(Colour),
    Empty,
    Full,
    OneColour,
    OneGap,
}

const ROUND: [Trap; 11] = {
    use Trap::*;
    [
        Repeats(0),
        Several,
        Empty,
        Full,
        Unique,
        OneColour,
        Repeats(1),
        OneGap,
        Unique,
        Several,
        Unique,
    ]
};

/// Case `index` of the default suite, and the name of its kind.
pub(super) fn trap(
    index: u64,
    size: Size,
    repeats: Repeats,
    rng: &mut Rng,
) -> (Board, &'static str) {
    let examples = if size == SMALL { &EXAMPLES[..] } else { &[] };
    let Some(turn) = index.checked_sub(examples.len() as u64) else {
        let digits = examples[index as usize];
        let cell =
            |(row, column): (usize, usize)| Symbols::Challenge.colour(digits[4 * row + column]);
        return (Board::from_fn(SMALL, cell), "example");
    };
    match ROUND[(turn % ROUND.len() as u64) as usize] {
        Trap::Repeats(colour)
            if repeats == Repeats::Forbidden && size.width.min(size.height) >= 4 =>
        {
            (decided_by_repeats(size, colour, rng), "repeats")
        }
        Trap::Unique | Trap::Repeats(_) => (unique_board(size, repeats, rng), "unique"),
        Trap::Several => {
            (remove_clues(board_with_two_answers(size, repeats, rng), repeats, rng), "several")
        }
        Trap::Empty => (Board::empty(size), "empty"),
        Trap::Full => (full_board(size, repeats, rng), "full"),
        Trap::OneColour => {
            let (full, kept) = (full_board(size, repeats, rng), rng.below(2));
            (
                Board::from_fn(size, |cell| full.get(cell).filter(|&colour| colour == kept)),
                "one-colour",
            )
        }
        Trap::OneGap => {
            let mut board = full_board(size, repeats, rng);
            board.clear((rng.below(size.height), rng.below(size.width)));
            (board, "one-gap")
        }
    }
}

/// A board with one answer, and more if lines may repeat.
fn decided_by_repeats(size: Size, tried_first: Colour, rng: &mut Rng) -> Board {
    if size != SMALL {
        return remove_clues(board_that_needs_the_repeat_rule(size, rng), Repeats::Forbidden, rng);
    }
    loop {
        let board = unique_board(SMALL, Repeats::Forbidden, rng);
        let mut loose = small::answers(&board, Repeats::Allowed);
        let found = if tried_first == 0 { loose.next() } else { loose.last() };
        if found.is_some_and(|full| !small::full_boards(Repeats::Forbidden).contains(&full)) {
            return board;
        }
    }
}
