//! Judges one square by the rules, in time linear in its cells.

use super::hash::{Keys, Window};
use super::matrix::{Matrix, Numbers};
use crate::game::Position;
use crate::game::puzzle::place;
use crate::text::plural;

/// What was found in one square.
#[derive(Default)]
pub(super) struct Finding {
    /// The first rule that the square breaks.
    pub(super) fault: Option<String>,
    /// The first pair of cells that a half turn changes.
    pub(super) offending: Vec<Position>,
    /// Where the case's first cell lies in the square.
    pub(super) block: Option<Position>,
}

pub(super) fn check(
    square: &Matrix,
    case: &Matrix,
    least_side: usize,
    numbers: &Numbers,
) -> Finding {
    let side = square.size.height;
    if square.size.width != side {
        let (rows, columns) = (plural(side, "row"), plural(square.size.width, "column"));
        return Finding {
            fault: Some(format!("{rows} and {columns} are not a square")),
            ..Finding::default()
        };
    }
    let block = find_block(square, case, Keys::random());
    let cells = &square.cells;
    if let Some(index) = cells.iter().zip(cells.iter().rev()).position(|(a, b)| a != b) {
        let pair = [index, cells.len() - 1 - index].map(|index| (index / side, index % side));
        let [first, second] =
            pair.map(|cell| format!("{} holds {}", place(cell), numbers.show(square.get(cell))));
        let fault = format!("a half turn changes it: {first}, but {second}");
        return Finding { fault: Some(fault), offending: pair.into(), block };
    }
    let fault = match block {
        None if side < least_side => {
            Some(format!("it does not hold the matrix: side {side}, but {least_side} is needed"))
        }
        None => Some("it does not hold the matrix as one unrotated block".to_owned()),
        Some(_) => (side > least_side).then(|| format!("side {side}, but {least_side} is enough")),
    };
    Finding { fault, offending: Vec::new(), block }
}

/// The first place where `block` lies in `square`.
fn find_block(square: &Matrix, block: &Matrix, keys: Keys) -> Option<Position> {
    let (height, width) = (block.size.height, block.size.width);
    if height > square.size.height || width > square.size.width {
        return None;
    }
    let mut wanted = 0;
    find_by_hash(block, block, keys, |_, hash| {
        wanted = hash;
        true
    });
    find_by_hash(square, block, keys, |(top, left), hash| {
        hash == wanted
            && (0..height).all(|row| square.row(top + row)[left..][..width] == *block.row(row))
    })
}

/// Calls back with the place and the hash of each part of `matrix` that has the size of `block`.
fn find_by_hash(
    matrix: &Matrix,
    block: &Matrix,
    keys: Keys,
    mut is_wanted: impl FnMut(Position, u64) -> bool,
) -> Option<Position> {
    let (height, width) = (block.size.height, block.size.width);
    let (down, across) = (Window::new(keys.down, height), Window::new(keys.across, width));
    // The hash of the last `height` cells of each column.
    let mut columns = vec![0; matrix.size.width];
    for row in 0..matrix.size.height {
        let leaving = row.checked_sub(height).map(|row| matrix.row(row));
        for (column, (hash, &entering)) in columns.iter_mut().zip(matrix.row(row)).enumerate() {
            *hash = down.slide(*hash, entering, leaving.map_or(0, |row| row[column]));
        }
        let Some(top) = (row + 1).checked_sub(height) else { continue };
        let mut hash = 0;
        for (column, &entering) in columns.iter().enumerate() {
            hash = across.slide(
                hash,
                entering,
                column.checked_sub(width).map_or(0, |old| columns[old]),
            );
            if let Some(left) = (column + 1).checked_sub(width)
                && is_wanted((top, left), hash)
            {
                return Some((top, left));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::puzzle::Size;

    #[test]
    fn a_collision_is_not_taken_for_the_block() {
        let square = Matrix { size: Size { width: 2, height: 2 }, cells: vec![2, 1, 1, 2] };
        let row = |cells| Matrix { size: Size { width: 2, height: 1 }, cells };
        assert_eq!(find_block(&square, &row(vec![1, 2]), Keys::COLLIDING), Some((1, 0)));
        assert_eq!(find_block(&square, &row(vec![3, 0]), Keys::COLLIDING), None);
    }
}
