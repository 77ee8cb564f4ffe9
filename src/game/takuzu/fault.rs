//! The rules that an answer must keep, and what to say when it breaks one.

use super::board::{Axis, Board, Repeats, Symbols};
use super::line::{bits, triples, whole};
use crate::game::Position;
use crate::game::puzzle::place;

/// A broken rule, and the cells that break it.
#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub(super) message: String,
    pub(super) cells: Vec<Position>,
}

/// The givens of `case` that `answer` does not keep.
pub(super) fn changed_givens(case: &Board, answer: &Board, symbols: Symbols) -> Option<Fault> {
    let changed = case.givens().filter(|&(position, colour)| answer.get(position) != Some(colour));
    let cells: Vec<Position> = changed.map(|(position, _)| position).collect();
    let &first = cells.first()?;
    let (given, found) = (symbols.of(case.get(first)), symbols.of(answer.get(first)));
    let message = format!("{} is given as {given}, but the answer has {found}", place(first));
    Some(Fault { message, cells })
}

/// The first rule that the filled cells break, at its first row and its first column.
pub(super) fn broken_rule(board: &Board, symbols: Symbols, repeats: Repeats) -> Option<Fault> {
    let search = |rule: &dyn Fn(Axis, usize) -> Option<Fault>| {
        let first = |axis: Axis| (0..board.length(axis.across())).find_map(|line| rule(axis, line));
        Axis::BOTH.into_iter().filter_map(first).reduce(|row, column| Fault {
            message: format!("{}; {}", row.message, column.message),
            cells: [row.cells, column.cells].concat(),
        })
    };
    search(&|axis, line| unbalanced(board, symbols, axis, line))
        .or_else(|| search(&|axis, line| three_in_a_row(board, symbols, axis, line)))
        .or_else(|| match repeats {
            Repeats::Forbidden => search(&|axis, line| repeated(board, axis, line)),
            Repeats::Allowed => None,
        })
}

/// Every filled cell that breaks a rule, in any row or column. A cell may be listed twice.
pub(super) fn broken_cells(board: &Board, symbols: Symbols, repeats: Repeats) -> Vec<Position> {
    let mut cells = Vec::new();
    for axis in Axis::BOTH {
        for line in 0..board.length(axis.across()) {
            let twins = (repeats == Repeats::Forbidden).then(|| repeated(board, axis, line));
            let faults = [unbalanced(board, symbols, axis, line), twins.flatten()];
            cells.extend(faults.into_iter().flatten().flat_map(|fault| fault.cells));
            for colour in 0..2 {
                let starts = triples(board.line(axis, colour, line));
                cells.extend(positions(axis, line, starts | starts << 1 | starts << 2));
            }
        }
    }
    cells
}

fn unbalanced(board: &Board, symbols: Symbols, axis: Axis, line: usize) -> Option<Fault> {
    let half = board.length(axis) as u32 / 2;
    let colour = (0..2).find(|&colour| board.line(axis, colour, line).count_ones() > half)?;
    let cells = board.line(axis, colour, line);
    let (name, count, symbol) = (axis.name(), cells.count_ones(), symbols.of(Some(colour)));
    Some(Fault {
        message: format!("{name} {} has {count} cells of {symbol}, but needs {half}", line + 1),
        cells: positions(axis, line, cells).collect(),
    })
}

fn three_in_a_row(board: &Board, symbols: Symbols, axis: Axis, line: usize) -> Option<Fault> {
    let first = |colour| Some((colour, bits(triples(board.line(axis, colour, line))).next()?));
    let (colour, start) = (0..2).find_map(first)?;
    let (name, across, symbol) = (axis.name(), axis.across().name(), symbols.of(Some(colour)));
    Some(Fault {
        message: format!(
            "{name} {} has three neighbours of {symbol}, in {across}s {} to {}",
            line + 1,
            start + 1,
            start + 3
        ),
        cells: positions(axis, line, 0b111 << start).collect(),
    })
}

fn repeated(board: &Board, axis: Axis, line: usize) -> Option<Fault> {
    let all = whole(board.length(axis));
    let cells = |line| [0, 1].map(|colour| board.line(axis, colour, line));
    let [first, second] = cells(line);
    if first | second != all {
        return None;
    }
    let twin = (line + 1..board.length(axis.across())).find(|&twin| cells(twin) == cells(line))?;
    Some(Fault {
        message: format!("{}s {} and {} are the same", axis.name(), line + 1, twin + 1),
        cells: positions(axis, line, all).chain(positions(axis, twin, all)).collect(),
    })
}

fn positions(axis: Axis, line: usize, cells: u64) -> impl Iterator<Item = Position> {
    bits(cells).map(move |offset| axis.orient((line, offset)))
}
