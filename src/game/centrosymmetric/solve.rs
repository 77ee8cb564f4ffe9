//! Finds a smallest square in time linear in the matrix.
//!
//! In the square, the matrix and its half turn either lie apart or overlap in a corner of the
//! matrix. That corner must itself be centrosymmetric, and its sides must have the same parity for
//! the two copies to share the square's centre.

use super::hash::{Keys, multiply_add, powers};
use super::matrix::{Matrix, Numbers, Value};
use crate::game::Position;
use crate::game::puzzle::Size;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Corner {
    BottomRight,
    BottomLeft,
    TopRight,
    TopLeft,
}

impl Corner {
    pub(super) const ALL: [Self; 4] =
        [Self::TopLeft, Self::TopRight, Self::BottomLeft, Self::BottomRight];

    fn is_top(self) -> bool {
        matches!(self, Self::TopLeft | Self::TopRight)
    }

    fn is_left(self) -> bool {
        matches!(self, Self::TopLeft | Self::BottomLeft)
    }

    /// The cell that is so many rows and columns in from this corner.
    fn inward(self, matrix: Size, (rows, columns): Position) -> Position {
        (
            if self.is_top() { rows } else { matrix.height - 1 - rows },
            if self.is_left() { columns } else { matrix.width - 1 - columns },
        )
    }
}

/// The block that a matrix shares with its half turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Overlap {
    pub(super) corner: Corner,
    pub(super) size: Size,
}

impl Overlap {
    pub(super) fn has_one_parity(self) -> bool {
        self.size.width % 2 == self.size.height % 2
    }

    /// The box around the two copies.
    pub(super) fn span(self, matrix: Size) -> Size {
        Size {
            width: 2 * matrix.width - self.size.width,
            height: 2 * matrix.height - self.size.height,
        }
    }

    pub(super) fn side(self, matrix: Size) -> usize {
        let span = self.span(matrix);
        span.width.max(span.height)
    }

    /// Each cell of the block, with the cell that a half turn of the block takes it to.
    pub(super) fn opposites(self, matrix: Size) -> impl Iterator<Item = (Position, Position)> {
        self.size.positions().map(move |(row, column)| {
            let turned = (self.size.height - 1 - row, self.size.width - 1 - column);
            (self.corner.inward(matrix, (row, column)), self.corner.inward(matrix, turned))
        })
    }
}

/// The side of the square when the two copies lie apart.
pub(super) fn side_apart(matrix: Size) -> usize {
    (2 * matrix.width.min(matrix.height)).max(matrix.width.max(matrix.height))
}

pub(super) fn least_side(matrix: &Matrix) -> usize {
    least_side_among(matrix, Overlap::has_one_parity)
}

/// The least side if only some overlaps could be used.
pub(super) fn least_side_among(matrix: &Matrix, is_usable: impl Fn(Overlap) -> bool) -> usize {
    let best = best_overlap(matrix, Keys::random(), &is_usable);
    best.map_or(side_apart(matrix.size), |overlap| overlap.side(matrix.size))
}

/// A smallest square around a matrix, with 0 in every free cell.
pub(super) struct Square<'a> {
    matrix: &'a Matrix,
    pub(super) side: usize,
    /// Where the matrix's first cell lies in the square.
    pub(super) block: Position,
}

impl<'a> Square<'a> {
    pub(super) fn around(matrix: &'a Matrix) -> Self {
        let size = matrix.size;
        let Some(overlap) = best_overlap(matrix, Keys::random(), &Overlap::has_one_parity) else {
            return Self { matrix, side: side_apart(size), block: (0, 0) };
        };
        let (side, span) = (overlap.side(size), overlap.span(size));
        let top = if overlap.corner.is_top() { span.height - size.height } else { 0 };
        let left = if overlap.corner.is_left() { span.width - size.width } else { 0 };
        let block = (top + (side - span.height) / 2, left + (side - span.width) / 2);
        Self { matrix, side, block }
    }

    pub(super) fn get(&self, (row, column): Position) -> Value {
        let Self { matrix, side, block: (top, left) } = *self;
        let of_matrix = |row: usize, column: usize| {
            let (row, column) = (row.wrapping_sub(top), column.wrapping_sub(left));
            (row < matrix.size.height && column < matrix.size.width)
                .then(|| matrix.get((row, column)))
        };
        of_matrix(row, column).or_else(|| of_matrix(side - 1 - row, side - 1 - column)).unwrap_or(0)
    }
}

/// A smallest square as one line of JSON.
pub(super) fn answer(matrix: &Matrix, numbers: &Numbers) -> String {
    let square = Square::around(matrix);
    let size = Size { width: square.side, height: square.side };
    numbers.json(size, |position| square.get(position)) + "\n"
}

/// The first centrosymmetric overlap of the least side, if any beats lying apart.
fn best_overlap(
    matrix: &Matrix,
    mut keys: Keys,
    is_usable: &impl Fn(Overlap) -> bool,
) -> Option<Overlap> {
    loop {
        // Equal blocks always hash alike, so the best hash match is the best overlap if it is real.
        let proposal = propose(matrix, keys, is_usable)?;
        if proposal.opposites(matrix.size).all(|(a, b)| matrix.get(a) == matrix.get(b)) {
            return Some(proposal);
        }
        keys = Keys::random();
    }
}

/// Hashes every corner block both ways round, a row at a time.
fn propose(matrix: &Matrix, keys: Keys, is_usable: &impl Fn(Overlap) -> bool) -> Option<Overlap> {
    let size = matrix.size;
    let across: Vec<u64> = powers(keys.across).take(size.width).collect();
    let (mut best, mut best_side) = (None, side_apart(size));
    for corner in [Corner::BottomRight, Corner::BottomLeft, Corner::TopRight, Corner::TopLeft] {
        // By width: the hashes of the block of the rows so far, and of its half turn.
        let mut blocks = vec![(0, 0); size.width];
        for (row, down) in powers(keys.down).take(size.height).enumerate() {
            let (mut forward, mut backward) = (0, 0);
            for (column, (block, turned)) in blocks.iter_mut().enumerate() {
                let value = matrix.get(corner.inward(size, (row, column)));
                forward = multiply_add(value, across[column], forward);
                backward = multiply_add(backward, keys.across, value);
                *block = multiply_add(forward, down, *block);
                *turned = multiply_add(*turned, keys.down, backward);
                let overlap = Overlap { corner, size: Size { width: column + 1, height: row + 1 } };
                if block == turned && overlap.side(size) < best_side && is_usable(overlap) {
                    (best, best_side) = (Some(overlap), overlap.side(size));
                }
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collision_does_not_change_the_answer() {
        let matrix = Matrix { size: Size { width: 2, height: 2 }, cells: vec![1, 2, 3, 4] };
        let side = |overlap: Option<Overlap>| overlap.map(|overlap| overlap.side(matrix.size));
        assert_eq!(side(propose(&matrix, Keys::COLLIDING, &Overlap::has_one_parity)), Some(2));
        assert_eq!(side(best_overlap(&matrix, Keys::COLLIDING, &Overlap::has_one_parity)), Some(3));
    }
}
