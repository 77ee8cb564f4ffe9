//! Makes boards with exactly one answer, by taking clues off a full one.
//!
//! Whether a clue can go is a fact about the board, not about the solver, so a seed keeps its board
//! however the search is tuned.

use super::board::{Axis, Board, Repeats};
use super::fill::full_board;
use super::line::{beside_pairs, bits, crowded_out, whole};
use super::solve;
use crate::game::puzzle::Size;
use crate::game::{Position, Rng};

/// Up to this many cells, a complete search is always quick, and boards have no clue to spare.
const MAX_MINIMAL_CELLS: usize = 144;

pub(super) fn unique_board(size: Size, repeats: Repeats, rng: &mut Rng) -> Board {
    remove_clues(full_board(size, repeats, rng), repeats, rng)
}

/// Removes, in a random order, each clue that the others imply.
pub(super) fn remove_clues(mut board: Board, repeats: Repeats, rng: &mut Rng) -> Board {
    let mut clues: Vec<_> = board.givens().collect();
    rng.shuffle(&mut clues);
    for (position, colour) in clues {
        board.clear(position);
        let is_implied = if board.size.cells() <= MAX_MINIMAL_CELLS {
            let mut contrary = board.clone();
            contrary.fill(position, 1 - colour);
            solve::find(&contrary, repeats, 1, u64::MAX).proves_none()
        } else {
            is_deduced(board.clone(), position)
        };
        if !is_implied {
            board.fill(position, colour);
        }
    }
    board
}

/// Whether the deductions on single lines fill this cell of a board that has an answer.
fn is_deduced(mut board: Board, target: Position) -> bool {
    let mut stale = Axis::BOTH.map(|axis| whole(board.length(axis.across())));
    while stale != [0; 2] {
        for axis in Axis::BOTH {
            for line in bits(std::mem::take(&mut stale[axis as usize])) {
                let filled = deduce_line(&mut board, axis, line);
                stale[axis as usize] |= u64::from(filled != 0) << line;
                stale[axis.across() as usize] |= filled;
            }
            if board.get(target).is_some() {
                return true;
            }
        }
    }
    false
}

/// Fills what one line's own cells force, and returns the cells that it filled.
fn deduce_line(board: &mut Board, axis: Axis, line: usize) -> u64 {
    let (length, mut filled) = (board.length(axis), 0);
    for colour in 0..2 {
        let cells = board.line(axis, colour, line);
        let empty = whole(length) & !cells & !board.line(axis, 1 - colour, line);
        let forced = empty & (beside_pairs(cells) | crowded_out(cells, length).unwrap_or(0));
        bits(forced).for_each(|offset| board.fill(axis.orient((line, offset)), 1 - colour));
        filled |= forced;
    }
    filled
}
