//! Chooses a corner of a matrix, and makes it centrosymmetric.

use super::matrix::{Matrix, Value};
use super::solve::{Corner, Overlap, side_apart};
use crate::game::Rng;
use crate::game::puzzle::Size;

/// How far an overlap reaches along one side of the matrix.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Any,
    /// At most two cells further than the overlap must reach to be of use.
    Shallow,
    /// At most two cells short of the whole side.
    Deep,
    Whole,
}

impl Reach {
    pub(super) const ANY: (Self, Self) = (Self::Any, Self::Any);

    fn draw(self, least: usize, whole: usize, rng: &mut Rng) -> usize {
        let (least, most) = match self {
            Self::Any => (least, whole),
            Self::Shallow => (least, whole.min(least + 2)),
            Self::Deep => (least.max(whole.saturating_sub(2)), whole),
            Self::Whole => (whole, whole),
        };
        least + rng.below(most + 1 - least)
    }
}

pub(super) fn filled(size: Size, largest: usize, rng: &mut Rng) -> Matrix {
    Matrix::from_fn(size, |_| 1 + rng.below(largest) as Value)
}

/// A random matrix in which a [useful overlap](useful_overlap) is centrosymmetric.
pub(super) fn planted(
    size: Size,
    corner: Corner,
    reach: (Reach, Reach),
    is_wanted: impl Fn(Overlap) -> bool,
    rng: &mut Rng,
) -> Option<Matrix> {
    let overlap = useful_overlap(size, corner, reach, is_wanted, rng)?;
    let mut matrix = filled(size, 9, rng);
    mirror(&mut matrix, overlap, |value| value);
    Some(matrix)
}

/// An overlap of several cells that gives a smaller square than lying apart does.
pub(super) fn useful_overlap(
    size: Size,
    corner: Corner,
    (across, down): (Reach, Reach),
    is_wanted: impl Fn(Overlap) -> bool,
    rng: &mut Rng,
) -> Option<Overlap> {
    const TRIES: usize = 32;
    let mut side = |reach: Reach, whole: usize| {
        let least = (2 * whole + 1).saturating_sub(side_apart(size)).clamp(1, whole);
        reach.draw(least, whole, rng)
    };
    let overlaps = (0..TRIES).map(|_| Overlap {
        corner,
        size: Size { width: side(across, size.width), height: side(down, size.height) },
    });
    overlaps
        .filter(|overlap| overlap.size.cells() > 1)
        .find(|&overlap| overlap.side(size) < side_apart(size) && is_wanted(overlap))
}

/// Makes each cell of the block the `image` of its opposite.
pub(super) fn mirror(matrix: &mut Matrix, overlap: Overlap, image: fn(Value) -> Value) {
    for (cell, opposite) in overlap.opposites(matrix.size).take(overlap.size.cells() / 2) {
        matrix.set(opposite, image(matrix.get(cell)));
    }
}
