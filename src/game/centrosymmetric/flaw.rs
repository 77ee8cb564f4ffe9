//! Makes matrices with a corner that would give a smaller square, but for one pair of cells.

use super::matrix::{Matrix, Value};
use super::plant::{Reach, mirror, useful_overlap};
use super::solve::{Corner, Overlap, least_side};
use crate::game::Rng;
use crate::game::puzzle::Size;

/// Past this value, neighbouring 32-bit floats are 64 apart.
const LARGE: Value = 1 << 29;

/// How the pair of cells is hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    /// The cells agree in their low 16 bits and their last four digits, and lie in the middle column.
    HighDigits,
    /// The cells differ by less than a 32-bit float can tell, and end the corner's other diagonal.
    LastDigit,
    /// The cells lie in the middle of the corner, within its outermost rows and columns.
    Middle,
    /// The cells are the corner's own first and last.
    Rim,
}

pub(super) fn in_one_corner(
    size: Size,
    corner: Corner,
    flaw: Flaw,
    rng: &mut Rng,
) -> Option<Matrix> {
    let is_wanted = |overlap: Overlap| {
        let has_inside = overlap.size.width > 3 && overlap.size.height > 2;
        overlap.has_one_parity() && (has_inside || flaw != Flaw::Middle)
    };
    flawed(size, &[(useful_overlap(size, corner, Reach::ANY, is_wanted, rng)?, flaw)], rng)
}

pub(super) fn in_each_corner(size: Size, rng: &mut Rng) -> Option<Matrix> {
    // This is the smallest block with a middle row and column that have cells inside the rim.
    let block = Size { width: 5, height: 5 };
    if size.width.min(size.height) < 2 * block.width {
        return None;
    }
    let mut flaws = [Flaw::HighDigits, Flaw::LastDigit, Flaw::Middle, Flaw::Rim];
    rng.shuffle(&mut flaws);
    let overlaps = Corner::ALL.map(|corner| Overlap { corner, size: block });
    flawed(size, &Vec::from_iter(overlaps.into_iter().zip(flaws)), rng)
}

/// A matrix with these flaws, or `None` unless each overlap would give a smaller square than the
/// true one.
fn flawed(size: Size, flaws: &[(Overlap, Flaw)], rng: &mut Rng) -> Option<Matrix> {
    let mut matrix = Matrix::from_fn(size, |_| LARGE + 1 + rng.below(9) as Value);
    for &(overlap, flaw) in flaws {
        let Size { width, height } = overlap.size;
        let (pair, step) = match flaw {
            Flaw::HighDigits => (width / 2, 625 << 16),
            Flaw::LastDigit => (width - 1, 1),
            Flaw::Middle => ((height - 1) / 2 * width + width / 2 - 1, 1),
            Flaw::Rim => (0, 1),
        };
        mirror(&mut matrix, overlap, |value| value);
        let (cell, _) = overlap.opposites(size).nth(pair)?;
        matrix.set(cell, matrix.get(cell) + step);
    }
    let least = least_side(&matrix);
    flaws.iter().all(|(overlap, _)| least > overlap.side(size)).then_some(matrix)
}
