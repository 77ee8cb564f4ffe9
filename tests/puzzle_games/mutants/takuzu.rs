//! Takuzu solvers that filter the full 4×4 boards. Cell `i` in row order is bit `i` of a mask.

use std::collections::HashMap;

use super::assert_only_the_right_pass;
use crate::puzzle::takuzu;

/// A mistake about which full boards are legal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Rules {
    Right,
    AllowsRepeats,
    ComparesAdjacentLines,
    ComparesAdjacentRowsOnly,
    SkipsAdjacentLines,
    SkipsMirroredLines,
    IgnoresColumns,
    IgnoresRows,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mistake {
    Believes(Rules),
    IgnoresCell(usize),
    /// It loses the given that has this many before it.
    IgnoresGiven(usize),
    IgnoresTheLastGiven,
    IgnoresGivensOf(u8),
    ReadsByColumns,
    NeedsOneAnswer,
    NeedsAGap,
    NeedsAGiven,
    NeedsBothColours,
}

/// Which answer a solver finds first.
#[derive(Debug, Clone, Copy)]
struct Order {
    /// The cells, from the one whose colour is settled first.
    cells: [u8; 16],
    /// The cells in which it tries 2 before 1.
    twos_first: u16,
}

impl Order {
    fn rank(self, board: u16) -> u16 {
        self.cells.iter().fold(0, |rank, cell| rank << 1 | (board ^ self.twos_first) >> cell & 1)
    }
}

/// Whether four lines keep the rules, as a solver sees them.
fn are_legal(lines: [u16; 4], are_rows: bool, rules: Rules) -> bool {
    use Rules::*;
    let is_compared = |a: usize, b: usize| match rules {
        AllowsRepeats => false,
        ComparesAdjacentLines => b == a + 1,
        ComparesAdjacentRowsOnly => are_rows && b == a + 1,
        SkipsAdjacentLines => b > a + 1,
        SkipsMirroredLines => (a, b) != (0, 3) && (a, b) != (1, 2),
        _ => true,
    };
    rules == if are_rows { IgnoresRows } else { IgnoresColumns }
        || (0..4).all(|b| {
            lines[b].count_ones() == 2 && (0..b).all(|a| lines[a] != lines[b] || !is_compared(a, b))
        })
}

fn legal_boards(rules: Rules) -> Vec<u16> {
    let halves = (0..=u16::MAX).filter(|mask| mask.count_ones() == 8);
    Vec::from_iter(halves.filter(|mask| {
        are_legal([0, 4, 8, 12].map(|row| mask >> row & 0xf), true, rules)
            && are_legal([0, 1, 2, 3].map(|column| mask >> column & 0x1111), false, rules)
    }))
}

fn solve(case: &str, mistake: Mistake, order: Order, legal: &[u16]) -> String {
    use Mistake::*;
    let mut givens = Vec::from_iter(case.trim().bytes().enumerate().filter(|cell| cell.1 != b'0'));
    match mistake {
        IgnoresCell(lost) => givens.retain(|&(cell, _)| cell != lost),
        IgnoresGiven(lost) if lost < givens.len() => drop(givens.remove(lost)),
        IgnoresTheLastGiven => drop(givens.pop()),
        IgnoresGivensOf(lost) => givens.retain(|&(_, digit)| digit != lost),
        ReadsByColumns => givens.iter_mut().for_each(|(cell, _)| *cell = *cell % 4 * 4 + *cell / 4),
        _ => {}
    }
    let cells_of =
        |wanted| givens.iter().map(move |&(cell, digit)| u16::from(digit == wanted) << cell);
    let (ones, twos): (u16, u16) = (cells_of(b'1').sum(), cells_of(b'2').sum());
    let answers = legal.iter().filter(|&board| board & (ones | twos) == twos);
    let gives_up = match mistake {
        NeedsOneAnswer => answers.clone().count() > 1,
        NeedsAGap => givens.len() == 16,
        NeedsAGiven => givens.is_empty(),
        NeedsBothColours => (ones == 0) != (twos == 0),
        _ => false,
    };
    let board = answers.min_by_key(|&&board| order.rank(board)).filter(|_| !gives_up).unwrap_or(&0);
    (0..16).map(|cell| ['1', '2'][usize::from(board >> cell & 1)]).collect()
}

/// Tries each mistake in several orders of search, against the suite under one setting.
fn assert_rejected(allow_repeats: &str, right: Rules, wrong: &[Rules]) {
    use Mistake::*;
    let mut mistakes = vec![
        IgnoresTheLastGiven,
        IgnoresGivensOf(b'1'),
        IgnoresGivensOf(b'2'),
        ReadsByColumns,
        NeedsOneAnswer,
        NeedsAGap,
        NeedsAGiven,
        NeedsBothColours,
    ];
    mistakes.extend((0..16).map(IgnoresCell).chain((0..5).map(IgnoresGiven)));
    mistakes.extend(wrong.iter().copied().map(Believes));
    let by_rows = std::array::from_fn(|cell| cell as u8);
    let cell_orders = [
        by_rows,
        by_rows.map(|cell| 15 - cell),
        by_rows.map(|cell| cell % 4 * 4 + cell / 4),
        by_rows.map(|cell| (7 * cell + 5) % 16),
    ];
    let orders = cell_orders
        .map(|cells| [0, u16::MAX, 0x5a5a].map(|twos_first| Order { cells, twos_first }));
    let in_each_order =
        |&mistake: &Mistake| orders.concat().into_iter().map(move |order| (mistake, order));
    let legal: HashMap<_, _> =
        wrong.iter().chain([&right]).map(|&rules| (rules, legal_boards(rules))).collect();
    assert_only_the_right_pass(
        &takuzu(&[("allow-repeats", allow_repeats)]),
        &Vec::from_iter(in_each_order(&Believes(right))),
        &Vec::from_iter(mistakes.iter().flat_map(in_each_order)),
        |case, (mistake, order)| {
            let rules = if let Believes(rules) = mistake { rules } else { right };
            solve(case, mistake, order, &legal[&rules])
        },
    );
}

#[test]
fn no_wrong_solver_passes_in_any_order_of_search() {
    use Rules::*;
    let wrong = [
        AllowsRepeats,
        ComparesAdjacentLines,
        ComparesAdjacentRowsOnly,
        SkipsAdjacentLines,
        SkipsMirroredLines,
        IgnoresColumns,
        IgnoresRows,
    ];
    assert_rejected("false", Right, &wrong);
}

#[test]
fn no_wrong_solver_passes_where_lines_may_repeat() {
    assert_rejected("true", Rules::AllowsRepeats, &[Rules::IgnoresColumns, Rules::IgnoresRows]);
}
