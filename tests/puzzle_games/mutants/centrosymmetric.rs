//! Centrosymmetric solvers that try places in ever larger squares.

use super::assert_only_the_right_pass;
use crate::puzzle::centrosymmetric;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Edge {
    Top,
    Right,
    Bottom,
    Left,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mistake {
    None,
    // Mistakes in comparing two values.
    ComparesLowBytes,
    ComparesLowHalves,
    ComparesLastDigits,
    ComparesFirstDigits,
    ComparesAsFloats,
    ComparesReversedText,
    TakesOnesForGaps,
    // Mistakes in which cells of the overlap are compared.
    ComparesTheRimOnly,
    ComparesTheDiagonalOnly,
    SkipsTheCornerCells,
    SkipsTheMiddleRow,
    SkipsTheMiddleColumn,
    // Mistakes in which places are tried.
    /// The matrix is at most this far from an edge.
    KeepsNear(Edge, usize),
    KeepsNearEither(Edge, Edge, usize),
    KeepsToTheHalfBy(Edge),
    NeverTouches(Edge),
    NeverLiesTowards(Edge, Edge),
    KeepsNearACorner(usize),
    KeepsNearTheCentre(usize),
    KeepsToTheDiagonals,
    TriesTheTopLeftOnly,
    NeverOverlaps,
    AlwaysOverlaps,
    NeverLiesSideBySide,
    NeverLiesAboveItself,
    OverlapsInSquaresOnly,
    OverlapsByAtMost(usize),
    /// Overlaps have sides that leave this remainder when halved.
    OverlapsByParity(usize),
    NeverOverlapsInOneCell,
    NeverOverlapsInWholeRows,
    NeverOverlapsInWholeColumns,
    NeverOverlapsWholly,
    /// Of the overlaps that fit, it takes the one with the most cells.
    TakesTheLargestOverlap,
    // Mistakes about sizes.
    StartsOneTooLarge,
    TriesEvenSidesOnly,
    TriesOddSidesOnly,
    GrowsByAtMost(usize),
    HoldsSquaresOf(usize),
    /// It fails on a matrix of this height and width.
    FailsOnSize(usize, usize),
}

/// A place for the matrix in a square.
#[derive(Clone, Copy)]
struct Place {
    side: usize,
    /// The distance to each [`Edge`].
    margins: [usize; 4],
    height: usize,
    width: usize,
}

impl Place {
    fn margin(self, edge: Edge) -> usize {
        self.margins[edge as usize]
    }

    /// How much nearer the matrix is to this edge than to the opposite one.
    fn lean(self, edge: Edge) -> isize {
        self.margins[(edge as usize + 2) % 4] as isize - self.margin(edge) as isize
    }

    /// The height and the width of the block that the matrix shares with its half turn.
    fn overlap(self) -> (usize, usize) {
        let shared = |whole: usize, edge| whole.saturating_sub(self.lean(edge).unsigned_abs());
        (shared(self.height, Edge::Top), shared(self.width, Edge::Left))
    }

    fn is_tried(self, mistake: Mistake) -> bool {
        use Mistake::*;
        let [top, right, bottom, left] = self.margins;
        let (rows, columns) = self.overlap();
        let (is_apart, is_whole) =
            (rows * columns == 0, rows * columns == self.height * self.width);
        match mistake {
            KeepsNear(edge, most) => self.margin(edge) <= most,
            KeepsNearEither(one, other, most) => self.margin(one).min(self.margin(other)) <= most,
            KeepsToTheHalfBy(edge) => self.lean(edge) >= 0,
            NeverTouches(edge) => self.margin(edge) > 0 || self.lean(edge) == 0,
            NeverLiesTowards(one, other) => self.lean(one) <= 0 || self.lean(other) <= 0,
            KeepsNearACorner(most) => top.min(bottom).max(left.min(right)) <= most,
            KeepsNearTheCentre(most) => top.abs_diff(bottom).max(left.abs_diff(right)) <= 2 * most,
            KeepsToTheDiagonals => top == left || top == right || is_apart,
            TriesTheTopLeftOnly => top + left == 0,
            NeverOverlaps => is_apart,
            AlwaysOverlaps => !is_apart,
            NeverLiesSideBySide => !is_apart || rows == 0,
            NeverLiesAboveItself => !is_apart || columns == 0,
            OverlapsInSquaresOnly => is_apart || is_whole || rows == columns,
            OverlapsByAtMost(most) => is_apart || rows.max(columns) <= most,
            OverlapsByParity(parity) => is_apart || is_whole || rows % 2 == parity,
            NeverOverlapsInOneCell => is_whole || rows * columns != 1,
            NeverOverlapsInWholeRows => is_apart || is_whole || columns < self.width,
            NeverOverlapsInWholeColumns => is_apart || is_whole || rows < self.height,
            NeverOverlapsWholly => !is_whole || rows * columns == 1,
            StartsOneTooLarge => self.side > self.height.max(self.width),
            TriesEvenSidesOnly => self.side.is_multiple_of(2),
            TriesOddSidesOnly => self.side % 2 == 1,
            GrowsByAtMost(most) => self.side <= self.height.max(self.width) + most,
            HoldsSquaresOf(most) => self.side <= most,
            FailsOnSize(height, width) => (height, width) != (self.height, self.width),
            _ => true,
        }
    }

    /// Whether the matrix agrees with its half turn, as a solver with this mistake sees it.
    fn fits(self, matrix: &[Vec<u64>], mistake: Mistake) -> bool {
        use Mistake::*;
        let (rows, columns) = self.overlap();
        let top = if self.lean(Edge::Top) > 0 { self.height - rows } else { 0 };
        let left = if self.lean(Edge::Left) > 0 { self.width - columns } else { 0 };
        let agrees = |row: usize, column: usize| {
            let (other_row, other_column) = (rows - 1 - row, columns - 1 - column);
            let own = matrix[top + row][left + column];
            let other = matrix[top + other_row][left + other_column];
            let first_digit = |value: u64| value / 10u64.pow(value.ilog10());
            let (in_end_row, in_end_column) = (row * other_row == 0, column * other_column == 0);
            let has_inside = rows.min(columns) > 1;
            match mistake {
                ComparesLowBytes => own as u8 == other as u8,
                ComparesLowHalves => own as u16 == other as u16,
                ComparesLastDigits => own % 10 == other % 10,
                ComparesFirstDigits => first_digit(own) == first_digit(other),
                ComparesAsFloats => own as f32 == other as f32,
                ComparesReversedText => own.to_string().chars().rev().eq(other.to_string().chars()),
                TakesOnesForGaps if own.min(other) == 1 => true,
                ComparesTheRimOnly if !in_end_row && !in_end_column => true,
                ComparesTheDiagonalOnly if rows == columns && row != column => true,
                SkipsTheCornerCells if in_end_row && in_end_column => true,
                SkipsTheMiddleRow if has_inside && row == other_row => true,
                SkipsTheMiddleColumn if has_inside && column == other_column => true,
                _ => own == other,
            }
        };
        (0..rows).all(|row| (0..columns).all(|column| agrees(row, column)))
    }

    fn square(self, matrix: &[Vec<u64>]) -> Vec<Vec<u64>> {
        let mut square = vec![vec![0; self.side]; self.side];
        for (row, values) in (self.margin(Edge::Top)..).zip(matrix) {
            for (column, &value) in (self.margin(Edge::Left)..).zip(values) {
                square[row][column] = value;
                square[self.side - 1 - row][self.side - 1 - column] = value;
            }
        }
        square
    }
}

fn solve(case: &str, mistake: Mistake) -> String {
    let matrix: Vec<Vec<u64>> = serde_json::from_str(case).unwrap();
    let (height, width) = (matrix.len(), matrix[0].len());
    let of_side = |side: usize| {
        let (low, far) = (side - height, side - width);
        let margins = move |top| (0..=far).map(move |left| [top, far - left, low - top, left]);
        (0..=low).flat_map(margins).map(move |margins| Place { side, margins, height, width })
    };
    let places = (height.max(width)..=2 * height.max(width)).flat_map(of_side);
    let mut fitting =
        places.filter(|place| place.is_tried(mistake) && place.fits(&matrix, mistake));
    let mut found = fitting.next();
    if let Some(first) = found.filter(|_| mistake == Mistake::TakesTheLargestOverlap) {
        let cells = |place: Place| place.overlap().0 * place.overlap().1;
        let larger = |best, next| if cells(next) > cells(best) { next } else { best };
        found = Some(if cells(first) == 0 { first } else { fitting.fold(first, larger) });
    }
    serde_json::to_string(&found.map(|place| place.square(&matrix))).unwrap()
}

fn assert_rejected(mistakes: &[Mistake]) {
    assert_only_the_right_pass(&centrosymmetric(&[]), &[Mistake::None], mistakes, solve);
}

#[test]
fn no_solver_passes_that_compares_too_little() {
    use Mistake::*;
    assert_rejected(&[
        ComparesLowBytes,
        ComparesLowHalves,
        ComparesLastDigits,
        ComparesFirstDigits,
        ComparesAsFloats,
        ComparesReversedText,
        TakesOnesForGaps,
        ComparesTheRimOnly,
        ComparesTheDiagonalOnly,
        SkipsTheCornerCells,
        SkipsTheMiddleRow,
        SkipsTheMiddleColumn,
    ]);
}

#[test]
fn no_solver_passes_that_keeps_to_a_part_of_the_square() {
    use {Edge::*, Mistake::*};
    let mut mistakes = vec![KeepsToTheDiagonals, TriesTheTopLeftOnly, KeepsNearTheCentre(7)];
    mistakes.extend([0, 1, 4].map(KeepsNearACorner));
    for (edge, next) in [(Top, Right), (Right, Bottom), (Bottom, Left), (Left, Top)] {
        mistakes.extend([0, 1, 2, 15].map(|most| KeepsNear(edge, most)));
        mistakes.extend([KeepsToTheHalfBy(edge), NeverTouches(edge)]);
        mistakes.extend([NeverLiesTowards(edge, next), KeepsNearEither(edge, next, 4)]);
    }
    for most in [0, 4] {
        mistakes.extend([KeepsNearEither(Top, Bottom, most), KeepsNearEither(Left, Right, most)]);
    }
    assert_rejected(&mistakes);
}

#[test]
fn no_solver_passes_that_misses_a_kind_of_overlap_or_a_size() {
    use Mistake::*;
    assert_rejected(&[
        NeverOverlaps,
        AlwaysOverlaps,
        NeverLiesSideBySide,
        NeverLiesAboveItself,
        OverlapsInSquaresOnly,
        OverlapsByAtMost(11),
        OverlapsByParity(0),
        OverlapsByParity(1),
        NeverOverlapsInOneCell,
        NeverOverlapsInWholeRows,
        NeverOverlapsInWholeColumns,
        NeverOverlapsWholly,
        TakesTheLargestOverlap,
        StartsOneTooLarge,
        TriesEvenSidesOnly,
        TriesOddSidesOnly,
        GrowsByAtMost(15),
        HoldsSquaresOf(32),
        FailsOnSize(1, 1),
        FailsOnSize(1, 2),
        FailsOnSize(1, 3),
        FailsOnSize(2, 2),
    ]);
}
