//! The cases that a run plays: the published examples, then the traps in turn.

use super::board::{Axis, Board, Repeats, SMALL, Symbols};
use super::fill::{board_that_needs_the_repeat_rule, board_with_two_answers, full_board};
use super::generate::{remove_clues, unique_board};
use super::pairs::{self, TWIN_LINES};
use crate::game::Rng;
use crate::game::puzzle::Size;

const EXAMPLES: [&[u8; 16]; 4] =
    [b"0001100002001200", b"0020010100000100", b"0010000200121000", b"1000100102000000"];

#[derive(Clone, Copy)]
enum Trap {
    Unique,
    Several,
    Empty,
    Full,
    OneColour,
    OneGap,
    /// The board of this number among those that [come twice](pairs) in a round.
    Paired(usize),
    /// That board again, with its colours swapped.
    Swapped(usize),
}

const ROUND: [Trap; 16] = {
    use Trap::*;
    [
        Paired(0),
        Swapped(0),
        Several,
        Empty,
        Full,
        Unique,
        Paired(1),
        Swapped(1),
        OneColour,
        OneGap,
        Paired(3),
        Swapped(3),
        Paired(2),
        Swapped(2),
        Paired(4),
        Swapped(4),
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
        return (Board::of_symbols(SMALL, digits, Symbols::Challenge), "example");
    };
    let round = turn / ROUND.len() as u64;
    match ROUND[(turn % ROUND.len() as u64) as usize] {
        Trap::Paired(number) => paired((round, number), size, repeats, rng),
        Trap::Swapped(number) => {
            let (board, kind) = paired((round, number), size, repeats, rng);
            (Board::from_fn(size, |cell| Some(1 - board.get(cell)?)), kind)
        }
        Trap::Unique => (unique_board(size, repeats, rng), "unique"),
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

/// The board that both cases of a pair start from, and the name of its kind.
fn paired(
    (round, number): (u64, usize),
    size: Size,
    repeats: Repeats,
    rng: &Rng,
) -> (Board, &'static str) {
    let can_repeat = repeats == Repeats::Forbidden && size.width.min(size.height) >= 4;
    let needs_repeat_rule = can_repeat && number < TWIN_LINES.len();
    if size == SMALL {
        let mut boards = pairs::draw(repeats, &mut rng.shared(&format!("round {round}")));
        return (boards.swap_remove(number), if needs_repeat_rule { "repeats" } else { "givens" });
    }
    let rng = &mut rng.shared(&format!("round {round} pair {number}"));
    if !needs_repeat_rule {
        return (unique_board(size, repeats, rng), "unique");
    }
    let board = board_that_needs_the_repeat_rule(size, Axis::BOTH[number % 2], rng);
    (remove_clues(board, repeats, rng), "repeats")
}
