//! The cases that a run plays: the published examples, then the traps in turn.

use super::board::{Axis, Board, Colour, Repeats, SMALL, Symbols};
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
    Empty,
    Full,
    OneColour,
    OneGap,
    /// One answer, and a wrong one whose first row and first column are repeated in this line.
    Twin {
        line: usize,
        is_swapped: bool,
    },
    /// One answer, which takes the givens in the first and the last cell to find.
    Corners {
        is_swapped: bool,
    },
}

/// Some traps come as a pair of boards that differ only by a swap of the colours. A solver that
/// sees several answers and prefers one colour is then wrong on one of the two, whatever its order.
const ROUND: [Trap; 16] = {
    use Trap::*;
    [
        Twin { line: 2, is_swapped: false },
        Twin { line: 2, is_swapped: true },
        Several,
        Empty,
        Full,
        Unique,
        Twin { line: 1, is_swapped: false },
        Twin { line: 1, is_swapped: true },
        OneColour,
        OneGap,
        Corners { is_swapped: false },
        Corners { is_swapped: true },
        Twin { line: 3, is_swapped: false },
        Twin { line: 3, is_swapped: true },
        Unique,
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
    let can_repeat = repeats == Repeats::Forbidden && size.width.min(size.height) >= 4;
    // Each case has a seed of its own, so the two of a pair draw from their place in the suite.
    let pair_rng = |is_swapped| Rng::new(&format!("pair {}", turn - u64::from(is_swapped)));
    match ROUND[(turn % ROUND.len() as u64) as usize] {
        Trap::Twin { line, is_swapped } if can_repeat => {
            (swapped_if(is_swapped, with_twin(size, line, &mut pair_rng(is_swapped))), "repeats")
        }
        Trap::Corners { is_swapped } if size == SMALL => {
            (swapped_if(is_swapped, with_corners(repeats, &mut pair_rng(is_swapped))), "corners")
        }
        Trap::Unique | Trap::Twin { .. } | Trap::Corners { .. } => {
            (unique_board(size, repeats, rng), "unique")
        }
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

/// A board with one answer, and just one more if lines may repeat. On 4×4, that one repeats its
/// first row and its first column in line `twin`.
fn with_twin(size: Size, twin: usize, rng: &mut Rng) -> Board {
    if size != SMALL {
        return board_that_needs_the_repeat_rule(size, rng);
    }
    let has_twins = |full: u16| {
        let board = small::board(full, u16::MAX);
        Axis::BOTH.iter().all(|&axis| board.line(axis, 0, 0) == board.line(axis, 0, twin))
    };
    loop {
        let board = unique_board(SMALL, Repeats::Forbidden, rng);
        let loose: Vec<u16> = small::answers(&board, Repeats::Allowed).collect();
        if loose.len() == 2 && loose.into_iter().any(has_twins) {
            return board;
        }
    }
}

/// A 4×4 board with no given to spare, and givens in its first and its last cell.
fn with_corners(repeats: Repeats, rng: &mut Rng) -> Board {
    loop {
        let board = unique_board(SMALL, repeats, rng);
        if board.get((0, 0)).and(board.get((3, 3))).is_some() {
            return board;
        }
    }
}

fn swapped_if(is_swapped: bool, board: Board) -> Board {
    Board::from_fn(board.size, |cell| Some(board.get(cell)? ^ Colour::from(is_swapped)))
}
