//! Makes matrices, each kind aimed at one way of going wrong.

use super::flaw::{self, Flaw};
use super::matrix::{Matrix, Value};
use super::plant::{Reach, filled, mirror, planted, useful_overlap};
use super::solve::{Corner, Overlap, least_side, least_side_among};
use crate::game::Rng;
use crate::game::puzzle::Size;

/// The longest side of most kinds when no size is chosen.
const USUAL_SIDE: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Small integers, with some corner made centrosymmetric.
    Random,
    Row,
    /// A single column that is not its own half turn.
    Column,
    /// Only one overlap, in this corner, gives the least side.
    Corner(Corner),
    /// Only an overlap of whole columns gives the least side. The published examples have overlaps
    /// of whole rows.
    Side,
    /// An overlap with one odd and one even side seems to give a smaller square.
    Parity,
    /// In no smallest square does the matrix touch a corner.
    Centred,
    /// Long integers, with a corner that is symmetric only if their digits are reversed too.
    Digits,
    NearlyConstant,
    /// A corner that would give a smaller square, but for one pair of cells.
    Flawed(Flaw),
    /// Each corner has one of the flaws.
    AllFlaws,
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
            Self::Side => "side",
            Self::Parity => "parity",
            Self::Centred => "centred",
            Self::Digits => "digits",
            Self::NearlyConstant => "nearly-constant",
            Self::Flawed(Flaw::HighDigits) => "high-digits",
            Self::Flawed(Flaw::LastDigit) => "last-digit",
            Self::Flawed(Flaw::Middle) => "middle-flaw",
            Self::Flawed(Flaw::Rim) => "rim-flaw",
            Self::AllFlaws => "flaws",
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
        Kind::Column => Size { width: 1, height: height.max(3) },
        // These matrices lie 16 cells from two edges of a square with sides of over 32.
        Kind::Corner(Corner::TopLeft) => Size { width: 18, height: 18 },
        Kind::Corner(Corner::BottomRight) => Size { width: 19, height: 19 },
        // These matrices touch one edge of their square, and lie at least 5 cells from the other
        // three.
        Kind::Corner(Corner::TopRight) => Size { width: 14, height: 15 },
        Kind::Corner(Corner::BottomLeft) => Size { width: 16, height: 15 },
        Kind::Digits => Size { width: USUAL_SIDE, height: USUAL_SIDE },
        Kind::AllFlaws => Size { width: 10, height: 10 },
        _ => Size { width, height },
    }
}

fn attempt(kind: Kind, size: Size, rng: &mut Rng) -> Option<Matrix> {
    let corner = Corner::ALL[rng.below(Corner::ALL.len())];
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
        Kind::Column => (size.width == 1)
            .then(|| filled(size, 9, rng))
            .filter(|column| column.cells.first() != column.cells.last()),
        Kind::Corner(corner) => cornered(size, corner, rng),
        Kind::Side => {
            let reach = (Reach::Any, Reach::Whole);
            let is_wanted = |overlap: Overlap| overlap.has_one_parity() && overlap.size != size;
            let matrix = planted(size, corner, reach, is_wanted, rng)?;
            misleads(&matrix, &|other| other.has_one_parity() && other.size.height < size.height)
                .then_some(matrix)
        }
        Kind::Parity => {
            let matrix =
                planted(size, corner, Reach::ANY, |overlap| !overlap.has_one_parity(), rng)?;
            misleads(&matrix, &|_| true).then_some(matrix)
        }
        Kind::Centred => {
            let is_flush = |overlap: Overlap| overlap.span(size).width == overlap.span(size).height;
            let matrix = planted(
                size,
                corner,
                Reach::ANY,
                |overlap| overlap.has_one_parity() && !is_flush(overlap),
                rng,
            )?;
            misleads(&matrix, &is_flush).then_some(matrix)
        }
        Kind::Digits => {
            // A cell at the centre would have to be its own reverse.
            let has_no_centre =
                |overlap: Overlap| overlap.has_one_parity() && overlap.size.width.is_multiple_of(2);
            let mut matrix = Matrix::from_fn(size, |_| {
                (0..2 + rng.below(8)).fold(0, |value, _| 10 * value + 1 + rng.below(9) as Value)
            });
            if let Some(overlap) = useful_overlap(size, corner, Reach::ANY, has_no_centre, rng) {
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
        Kind::Flawed(flaw) => flaw::in_one_corner(size, corner, flaw, rng),
        Kind::AllFlaws => flaw::in_each_corner(size, rng),
    }
}

/// A matrix with just one place in its smallest square.
///
/// The four corners differ in shape and parity, so that no narrow search finds all four places.
fn cornered(size: Size, corner: Corner, rng: &mut Rng) -> Option<Matrix> {
    let (reach, parity, opposite) = match corner {
        Corner::TopLeft => ((Reach::Shallow, Reach::Shallow), 0, Corner::BottomRight),
        Corner::TopRight => ((Reach::Shallow, Reach::Deep), 0, Corner::BottomLeft),
        Corner::BottomLeft => ((Reach::Deep, Reach::Shallow), 1, Corner::TopRight),
        Corner::BottomRight => ((Reach::Shallow, Reach::Shallow), 1, Corner::TopLeft),
    };
    let is_cramped = size.width.min(size.height) <= USUAL_SIDE;
    let is_wanted = |overlap: Overlap| {
        let is_inner = overlap.size.width < size.width && overlap.size.height < size.height;
        is_inner && overlap.has_one_parity() && (is_cramped || overlap.size.width % 2 == parity)
    };
    let overlap = useful_overlap(size, corner, reach, is_wanted, rng)?;
    let mut matrix = filled(size, 9, rng);
    mirror(&mut matrix, overlap, |value| value);
    // A long strip misleads a solver that takes the overlap with the most cells.
    let strip = Overlap { corner: opposite, size: Size { width: (size.width - 1) | 1, height: 1 } };
    if strip.side(size) > overlap.side(size) {
        mirror(&mut matrix, strip, |value| value);
    }
    let next_best = least_side_among(&matrix, |other| other.has_one_parity() && other != overlap);
    (next_best > overlap.side(size)).then_some(matrix)
}

fn reversed_digits(value: Value) -> Value {
    value
        .to_string()
        .bytes()
        .rev()
        .fold(0, |reversed, digit| 10 * reversed + Value::from(digit - b'0'))
}
