//! Finds where a square that does not hold the matrix comes nearest to holding it, for a replay.

use super::matrix::Matrix;
use crate::game::Position;

/// About the most cells that are compared. In a huge square, each place gets only a sample of them.
const MOST_COMPARISONS: usize = 20_000_000;

/// The place in `square` for the first cell of `case` at which the fewest cells differ. If the
/// case is taller or wider than the square, it starts at the square's edge and sticks out.
pub(super) fn nearest_place(square: &Matrix, case: &Matrix) -> Position {
    let tops = square.size.height.saturating_sub(case.size.height) + 1;
    let lefts = square.size.width.saturating_sub(case.size.width) + 1;
    let stride = (tops * lefts).saturating_mul(case.cells.len()).div_ceil(MOST_COMPARISONS);
    let sample = Vec::from_iter(case.size.positions().step_by(stride.max(1)));
    let places = (0..tops).flat_map(|top| (0..lefts).map(move |left| (top, left)));
    let faults = |&place: &Position| {
        sample.iter().filter(|&&cell| !holds(square, case, place, cell)).count()
    };
    places.min_by_key(faults).unwrap_or_default()
}

/// Whether `square` has this cell of `case`, when the first cell of `case` lies at a place.
pub(super) fn holds(square: &Matrix, case: &Matrix, (top, left): Position, cell: Position) -> bool {
    let (row, column) = (top + cell.0, left + cell.1);
    row < square.size.height
        && column < square.size.width
        && square.get((row, column)) == case.get(cell)
}
