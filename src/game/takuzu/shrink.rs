//! Boards that are one step simpler than another, and still have an answer.

use super::board::{Axis, Board, Repeats};
use super::solve;
use crate::game::puzzle::Size;

/// A smaller board that takes more steps than this to solve is passed over.
const STEPS: u64 = 2_000_000;

/// The simpler boards: first those without two neighbouring rows or columns, then those without one
/// given.
pub(super) fn simpler(board: Board, repeats: Repeats) -> impl Iterator<Item = Board> + Send {
    let pairs = Axis::BOTH.map(|axis| {
        let lines = board.length(axis.across());
        (0..if lines > 4 { lines - 1 } else { 0 }).map(move |first| (axis, first))
    });
    let givens: Vec<_> = board.givens().collect();
    let whole = board.clone();
    let smaller =
        pairs.into_iter().flatten().map(move |(axis, first)| without_pair(&whole, axis, first));
    let sparser = givens.into_iter().map(move |(position, _)| {
        let mut sparser = board.clone();
        sparser.clear(position);
        sparser
    });
    smaller.filter(move |board| solve::find(board, repeats, 1, STEPS).count > 0).chain(sparser)
}

fn without_pair(board: &Board, axis: Axis, first: usize) -> Board {
    let (height, width) = axis.orient((board.length(axis.across()) - 2, board.length(axis)));
    Board::from_fn(Size { width, height }, |position| {
        let (line, offset) = axis.orient(position);
        board.get(axis.orient((if line < first { line } else { line + 2 }, offset)))
    })
}
