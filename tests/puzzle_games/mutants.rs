//! The sample solvers with one plausible mistake each. The second edition must reject them all.

use crate::puzzle::{Puzzle, centrosymmetric, takuzu};

/// Asserts that on each of 10 seeds, 20 cases accept the first solver and reject every other one.
fn assert_only_the_first_passes<M: Copy + std::fmt::Debug>(
    puzzle: &Puzzle,
    mistakes: &[M],
    solve: impl Fn(&str, M) -> String,
) {
    for seed in 0..10 {
        let suite = puzzle.suite(&seed.to_string(), 20);
        for (index, &mistake) in mistakes.iter().enumerate() {
            let passes =
                suite.iter().all(|case| puzzle.accepts(&case.text, solve(&case.text, mistake)));
            assert_eq!(passes, index == 0, "{mistake:?} on seed {seed}");
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Takuzu {
    Right,
    AllowsRepeats,
    ComparesAdjacentLines,
    ComparesAdjacentRowsOnly,
    SkipsAdjacentLines,
    SkipsMirroredLines,
    IgnoresColumns,
    IgnoresRows,
    IgnoresGivenTwos,
    IgnoresTheFirstCell,
    IgnoresTheLastCell,
    ReadsByColumns,
    NeedsOneAnswer,
    NeedsAGap,
    NeedsAGiven,
}

/// Whether four lines keep the rules, as a solver with this mistake sees it.
fn are_legal(lines: [u16; 4], are_rows: bool, mistake: Takuzu) -> bool {
    use Takuzu::*;
    let is_compared = |a: usize, b: usize| match mistake {
        AllowsRepeats => false,
        ComparesAdjacentLines => b == a + 1,
        ComparesAdjacentRowsOnly => are_rows && b == a + 1,
        SkipsAdjacentLines => b > a + 1,
        SkipsMirroredLines => (a, b) != (0, 3) && (a, b) != (1, 2),
        _ => true,
    };
    mistake == if are_rows { IgnoresRows } else { IgnoresColumns }
        || (0..4).all(|b| {
            lines[b].count_ones() == 2 && (0..b).all(|a| lines[a] != lines[b] || !is_compared(a, b))
        })
}

#[test]
fn no_wrong_takuzu_solver_passes_in_any_order_of_search() {
    use Takuzu::*;
    let mistakes = [
        Right,
        AllowsRepeats,
        ComparesAdjacentLines,
        ComparesAdjacentRowsOnly,
        SkipsAdjacentLines,
        SkipsMirroredLines,
        IgnoresColumns,
        IgnoresRows,
        IgnoresGivenTwos,
        IgnoresTheFirstCell,
        IgnoresTheLastCell,
        ReadsByColumns,
        NeedsOneAnswer,
        NeedsAGap,
        NeedsAGiven,
    ];
    let halves = (0..=u16::MAX).filter(|mask| mask.count_ones() == 8);
    let legal = mistakes.map(|mistake| {
        Vec::from_iter(halves.clone().filter(|mask| {
            are_legal([0, 4, 8, 12].map(|row| mask >> row & 0xf), true, mistake)
                && are_legal([0, 1, 2, 3].map(|column| mask >> column & 0x1111), false, mistake)
        }))
    });
    let orders: [fn(u16) -> u16; 4] =
        [|mask| mask, |mask| !mask, u16::reverse_bits, |mask| !mask.reverse_bits()];
    for order in orders {
        assert_only_the_first_passes(&takuzu(&[("edition", "2")]), &mistakes, |case, mistake| {
            let (mut given, mut twos) = (0, 0);
            for (cell, digit) in case.trim().bytes().enumerate() {
                let is_lost = matches!(
                    (mistake, cell, digit),
                    (_, _, b'0')
                        | (IgnoresGivenTwos, _, b'2')
                        | (IgnoresTheFirstCell, 0, _)
                        | (IgnoresTheLastCell, 15, _)
                );
                let cell = if mistake == ReadsByColumns { cell % 4 * 4 + cell / 4 } else { cell };
                given |= u16::from(!is_lost) << cell;
                twos |= u16::from(!is_lost && digit == b'2') << cell;
            }
            let answers = legal[mistake as usize].iter().filter(|&mask| mask & given == twos);
            let gives_up = match mistake {
                NeedsOneAnswer => answers.clone().count() > 1,
                NeedsAGap => given == u16::MAX,
                NeedsAGiven => given == 0,
                _ => false,
            };
            let mask = answers.min_by_key(|&&mask| order(mask)).filter(|_| !gives_up).unwrap_or(&0);
            (0..16).map(|cell| ['1', '2'][usize::from(mask >> cell & 1)]).collect()
        });
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Square {
    Right,
    ComparesLowBytes,
    ComparesLowHalves,
    ComparesLastDigits,
    ComparesFirstDigits,
    ComparesAsFloats,
    ComparesTheRimOnly,
    SkipsTheCornerCells,
    TriesCornersOnly,
    TriesTheTopLeftOnly,
    KeepsToTheTopEdge,
    KeepsToTheLeftEdge,
    NeverOverlaps,
    StartsOneTooLarge,
    TriesEvenSidesOnly,
    HoldsThirtyTwoRows,
}

fn smallest_square(case: &str, mistake: Square) -> String {
    use Square::*;
    let matrix: Vec<Vec<u64>> = serde_json::from_str(case).unwrap();
    let (height, width) = (matrix.len(), matrix[0].len());
    let key = |value: u64| match mistake {
        ComparesLowBytes => value % 256,
        ComparesLowHalves => value % 65536,
        ComparesLastDigits => value % 10,
        ComparesFirstDigits => value / 10u64.pow(value.ilog10()),
        ComparesAsFloats => value as f32 as u64,
        _ => value,
    };
    let least = height.max(width) + usize::from(mistake == StartsOneTooLarge);
    let most = if mistake == HoldsThirtyTwoRows { 32 } else { 64 };
    for side in (least..=most).filter(|side| mistake != TriesEvenSidesOnly || side % 2 == 0) {
        let (low, far) = (side - height, side - width);
        for (top, left) in (0..=low).flat_map(|top| (0..=far).map(move |left| (top, left))) {
            let is_tried = match mistake {
                TriesCornersOnly => [0, low].contains(&top) && [0, far].contains(&left),
                TriesTheTopLeftOnly => top + left == 0,
                KeepsToTheTopEdge => top == 0,
                KeepsToTheLeftEdge => left == 0,
                _ => true,
            };
            let at = |row: usize, column: usize| {
                matrix.get(row.wrapping_sub(top))?.get(column.wrapping_sub(left)).copied()
            };
            let opposite = |row, column| at(side - 1 - row, side - 1 - column);
            // Whether a cell, and its opposite, lie in an outermost row and column of the matrix.
            let edges = |row: usize, column: usize| {
                let rows = [row, side - 1 - row].map(|row| row == top || row + 1 == top + height);
                let columns =
                    [column, side - 1 - column].map(|at| at == left || at + 1 == left + width);
                (rows, columns)
            };
            let agrees = |row, column| {
                let Some((own, other)) = at(row, column).zip(opposite(row, column)) else {
                    return true;
                };
                let (rows, columns) = edges(row, column);
                match mistake {
                    NeverOverlaps => false,
                    ComparesTheRimOnly if !rows.contains(&true) && !columns.contains(&true) => true,
                    SkipsTheCornerCells if (0..2).any(|at| rows[at] && columns[at]) => true,
                    _ => key(own) == key(other),
                }
            };
            if is_tried
                && (top..top + height)
                    .all(|row| (left..left + width).all(|column| agrees(row, column)))
            {
                let cell = |row, column| at(row, column).or(opposite(row, column)).unwrap_or(0);
                let row = |row| Vec::from_iter((0..side).map(|column| cell(row, column)));
                return serde_json::to_string(&Vec::from_iter((0..side).map(row))).unwrap();
            }
        }
    }
    String::new()
}

#[test]
fn no_wrong_centrosymmetric_solver_passes() {
    use Square::*;
    let mistakes = [
        Right,
        ComparesLowBytes,
        ComparesLowHalves,
        ComparesLastDigits,
        ComparesFirstDigits,
        ComparesAsFloats,
        ComparesTheRimOnly,
        SkipsTheCornerCells,
        TriesCornersOnly,
        TriesTheTopLeftOnly,
        KeepsToTheTopEdge,
        KeepsToTheLeftEdge,
        NeverOverlaps,
        StartsOneTooLarge,
        TriesEvenSidesOnly,
        HoldsThirtyTwoRows,
    ];
    assert_only_the_first_passes(&centrosymmetric(&[("edition", "2")]), &mistakes, smallest_square);
}

#[test]
fn the_second_edition_honours_the_other_rules() {
    for size in ["2x2", "4x6", "8"] {
        for repeats in ["true", "false"] {
            let puzzle = takuzu(&[("edition", "2"), ("size", size), ("allow-repeats", repeats)]);
            for case in puzzle.suite("1", 16) {
                assert!(case.properties["size"].starts_with(size));
                assert!(puzzle.accepts(&case.text, puzzle.solve(&case.text)));
            }
        }
    }
    for size in ["1x1", "2x7", "20x20"] {
        let suite = centrosymmetric(&[("edition", "2"), ("size", size)]).suite("1", 20);
        assert!(suite.iter().all(|case| case.properties["size"] == size));
    }
}
