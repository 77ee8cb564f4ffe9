//! Makes matrices, each kind aimed at one way of going wrong.

use super::matrix::{Matrix, Value};
use super::solve::{Corner, Overlap, least_side, least_side_among, side_apart};
use crate::game::Rng;
use crate::game::puzzle::Size;

/// The longest side when no size is chosen.
const USUAL_SIDE: usize = 6;
const CORNERS: [Corner; 4] =
    [Corner::TopLeft, Corner::TopRight, Corner::BottomLeft, Corner::BottomRight];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Small integers, with some corner made centrosymmetric.
    Random,
    Row,
    Column,
    /// Only an overlap in this corner gives the least side.
    Corner(Corner),
    /// An overlap with one odd and one even side seems to give a smaller square.
    Parity,
    /// In no smallest square does the matrix touch a corner.
    Centred,
    /// Long integers, with a corner that is symmetric only if their digits are reversed too.
    Digits,
    NearlyConstant,
    /// A corner that would give a smaller square, but for one pair of cells.
    Flawed(Flaw),
    /// Sides of 17 to 19, and a square with sides of over 32.
    Large,
}

/// How the one pair of cells that spoils a symmetric corner is hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    /// They agree in their low 16 bits and their last four digits.
    HighDigits,
    /// They have nine digits and differ by 1, which a 32-bit float cannot tell.
    LastDigit,
    /// They lie in the middle of the corner, within its outermost rows and columns.
    Middle,
    /// They are the corner's own first and last cells.
    Rim,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Row => "row",
            Self::Column => "column",
            Self::Corner(Corner::TopLeft) => "top-left",
            Self::Corner(Corner::TopRight) => "top-right",
            Self::Corner(Corner::BottomLeft) => "bottom-left",
            Self::Corner(Corner::BottomRight) => "bottom-right",
            Self::Parity => "parity",
            Self::Centred => "centred",
            Self::Digits => "digits",
            Self::NearlyConstant => "nearly-constant",
            Self::Flawed(Flaw::HighDigits) => "high-digits",
            Self::Flawed(Flaw::LastDigit) => "last-digit",
            Self::Flawed(Flaw::Middle) => "middle-flaw",
            Self::Flawed(Flaw::Rim) => "rim-flaw",
            Self::Large => "large",
        }
    }
}

/// A matrix of this kind, or a random one if the chosen size has no room for the kind.
pub(super) fn matrix(kind: Kind, chosen: Option<Size>, rng: &mut Rng) -> (Matrix, Kind) {
    // Large matrices are slow to try, but their first try all but always succeeds.
    let tries = chosen.map_or(1000, |size| (100_000 / size.cells()).clamp(4, 1000));
    for _ in 0..tries {
        let size = chosen.unwrap_or_else(|| usual_size(kind, rng));
        if let Some(matrix) = attempt(kind, size, rng) {
            return (matrix, kind);
        }
    }
    matrix(Kind::Random, chosen, rng)
}

fn usual_size(kind: Kind, rng: &mut Rng) -> Size {
    let least = if kind == Kind::Random { 1 } else { 2 };
    let [width, height] = [(); 2].map(|()| least + rng.below(USUAL_SIDE + 1 - least));
    match kind {
        Kind::Row => Size { width, height: 1 },
        Kind::Column => Size { width: 1, height },
        Kind::Large => Size { width: 17 + width % 3, height: 17 + height % 3 },
        _ => Size { width, height },
    }
}

fn attempt(kind: Kind, size: Size, rng: &mut Rng) -> Option<Matrix> {
    let corner = CORNERS[rng.below(CORNERS.len())];
    // Whether a solver that uses just these overlaps finds the wrong side.
    let misleads = |matrix: &Matrix, is_usable: &dyn Fn(Overlap) -> bool| {
        least_side_among(matrix, is_usable) != least_side(matrix)
    };
    match kind {
        Kind::Random => {
            let mut matrix = filled(size, 2 + rng.below(8), rng);
            let size =
                Size { width: 1 + rng.below(size.width), height: 1 + rng.below(size.height) };
            mirror(&mut matrix, Overlap { corner, size }, |value| value);
            Some(matrix)
        }
        Kind::Row => (size.height == 1).then(|| filled(size, 9, rng)),
        Kind::Column => (size.width == 1).then(|| filled(size, 9, rng)),
        Kind::Corner(corner) => {
            let is_inner = |overlap: Overlap| {
                overlap.size.width < size.width && overlap.size.height < size.height
            };
            let matrix = planted(
                size,
                corner,
                |overlap| overlap.has_one_parity() && is_inner(overlap),
                rng,
            )?;
            misleads(&matrix, &|other| other.has_one_parity() && other.corner != corner)
                .then_some(matrix)
        }
        Kind::Parity => {
            let matrix = planted(size, corner, |overlap| !overlap.has_one_parity(), rng)?;
            misleads(&matrix, &|_| true).then_some(matrix)
        }
        Kind::Centred => {
            let is_flush = |overlap: Overlap| overlap.span(size).width == overlap.span(size).height;
            let matrix = planted(
                size,
                corner,
                |overlap| overlap.has_one_parity() && !is_flush(overlap),
                rng,
            )?;
            misleads(&matrix, &is_flush).then_some(matrix)
        }
        Kind::Digits => {
            let mut matrix = Matrix::from_fn(size, |_| {
                (0..2 + rng.below(8)).fold(0, |value, _| 10 * value + 1 + rng.below(9) as Value)
            });
            if let Some(overlap) = useful_overlap(size, corner, Overlap::has_one_parity, rng) {
                mirror(&mut matrix, overlap, reversed_digits);
            }
            Some(matrix)
        }
        Kind::NearlyConstant => {
            let mut matrix = Matrix::from_fn(size, |_| 1);
            for _ in 0..1 + rng.below(3) {
                matrix.set((rng.below(size.height), rng.below(size.width)), 2);
            }
            Some(matrix)
        }
        Kind::Flawed(flaw) => flawed(size, corner, flaw, rng),
        Kind::Large => (size.width.min(size.height) > 16).then(|| filled(size, 9, rng)),
    }
}

fn flawed(size: Size, corner: Corner, flaw: Flaw, rng: &mut Rng) -> Option<Matrix> {
    let is_wanted = |overlap: Overlap| {
        let has_inside = overlap.size.width > 3 && overlap.size.height > 2;
        overlap.has_one_parity() && (has_inside || flaw != Flaw::Middle)
    };
    let overlap = useful_overlap(size, corner, is_wanted, rng)?;
    let Size { width, height } = overlap.size;
    let (pair, base, step) = match flaw {
        Flaw::HighDigits => (rng.below(width * height / 2), 100_000_000, 625 << 16),
        // Past 2^29, neighbouring 32-bit floats are 64 apart.
        Flaw::LastDigit => (rng.below(width * height / 2), 1 << 29, 1),
        Flaw::Middle => ((height - 1) / 2 * width + width / 2 - 1, 0, 1),
        Flaw::Rim => (0, 0, 1),
    };
    let mut matrix = Matrix::from_fn(size, |_| base + 1 + rng.below(9) as Value);
    mirror(&mut matrix, overlap, |value| value);
    let (cell, _) = overlap.opposites(size).nth(pair)?;
    matrix.set(cell, matrix.get(cell) + step);
    (least_side(&matrix) > overlap.side(size)).then_some(matrix)
}

fn filled(size: Size, largest: usize, rng: &mut Rng) -> Matrix {
    Matrix::from_fn(size, |_| 1 + rng.below(largest) as Value)
}

fn planted(
    size: Size,
    corner: Corner,
    is_wanted: impl Fn(Overlap) -> bool,
    rng: &mut Rng,
) -> Option<Matrix> {
    let overlap = useful_overlap(size, corner, is_wanted, rng)?;
    let mut matrix = filled(size, 9, rng);
    mirror(&mut matrix, overlap, |value| value);
    Some(matrix)
}

/// An overlap of several cells that gives a smaller square than lying apart does.
fn useful_overlap(
    size: Size,
    corner: Corner,
    is_wanted: impl Fn(Overlap) -> bool,
    rng: &mut Rng,
) -> Option<Overlap> {
    const TRIES: usize = 32;
    let mut side = |whole: usize| {
        let least = (2 * whole + 1).saturating_sub(side_apart(size)).clamp(1, whole);
        least + rng.below(whole + 1 - least)
    };
    let overlaps = (0..TRIES).map(|_| Overlap {
        corner,
        size: Size { width: side(size.width), height: side(size.height) },
    });
    overlaps
        .filter(|overlap| overlap.size.cells() > 1)
        .find(|&overlap| overlap.side(size) < side_apart(size) && is_wanted(overlap))
}

/// Makes each cell of the block the `image` of its opposite.
fn mirror(matrix: &mut Matrix, overlap: Overlap, image: fn(Value) -> Value) {
    for (cell, opposite) in overlap.opposites(matrix.size).take(overlap.size.cells() / 2) {
        matrix.set(opposite, image(matrix.get(cell)));
    }
}

fn reversed_digits(value: Value) -> Value {
    value
        .to_string()
        .bytes()
        .rev()
        .fold(0, |reversed, digit| 10 * reversed + Value::from(digit - b'0'))
}
