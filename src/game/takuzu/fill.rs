//! Draws a full board by a fixed procedure that needs no search.
//!
//! It lays random lines side by side, each next to its own negative. The lines that cross them are
//! then balanced too, and have no three in a row. Random swaps then break up the pairs.

use super::board::{Axis, Board, Colour, Repeats, SMALL};
use super::line::{bits, triples, whole};
use super::small;
use crate::game::puzzle::Size;
use crate::game::{Position, Rng};

/// The size must not be too narrow for the rule on repeats.
pub(super) fn full_board(size: Size, repeats: Repeats, rng: &mut Rng) -> Board {
    if size == SMALL {
        let boards = small::full_boards(repeats);
        return small::board(boards[rng.below(boards.len())], u16::MAX);
    }
    let mut board = loop {
        if let Some(board) = paired_board(size, short_axis(size), Vec::new(), repeats, rng) {
            break board;
        }
    };
    for _ in 0..2 * size.cells() * (size.width + size.height) {
        swap_corners(&mut board, repeats, rng);
    }
    board
}

/// The cells that two full boards share. They differ by one swap, if any succeeds.
pub(super) fn board_with_two_answers(size: Size, repeats: Repeats, rng: &mut Rng) -> Board {
    let first = full_board(size, repeats, rng);
    let mut second = first.clone();
    for _ in 0..16 * size.cells() {
        swap_corners(&mut second, repeats, rng);
        if second != first {
            break;
        }
    }
    while second == first {
        second = full_board(size, repeats, rng);
    }
    Board::from_fn(size, |cell| first.get(cell).filter(|&colour| second.get(cell) == Some(colour)))
}

/// A board with four empty cells and two ways to fill them, of which one repeats a line.
///
/// Both sides must be at least 4. The line lies along `axis` in a square, and is otherwise a short one.
pub(super) fn board_that_needs_the_repeat_rule(size: Size, axis: Axis, rng: &mut Rng) -> Board {
    let axis = if size.width == size.height { axis } else { short_axis(size) };
    let length = size.width.min(size.height);
    loop {
        let (line, offset) = (random_line(length, rng), rng.below(length - 1));
        let near_twin = line ^ 0b11 << offset;
        if is_legal(near_twin, length)
            && near_twin != !line & whole(length)
            && let Some(mut board) =
                paired_board(size, axis, vec![line, near_twin], Repeats::Forbidden, rng)
        {
            let first =
                board.lines(axis, 1).iter().position(|&other| other == near_twin).unwrap_or(0);
            for cell in
                [(first, offset), (first, offset + 1), (first ^ 1, offset), (first ^ 1, offset + 1)]
            {
                board.clear(axis.orient(cell));
            }
            return board;
        }
    }
}

/// The axis of the shorter lines. There are fewer different short lines, so those are chosen, and
/// the long ones follow from them.
fn short_axis(size: Size) -> Axis {
    if size.width <= size.height { Axis::Row } else { Axis::Column }
}

/// Adds random lines to `lines` and lays them out. It fails if two lines across them are the same.
fn paired_board(
    size: Size,
    axis: Axis,
    mut lines: Vec<u64>,
    repeats: Repeats,
    rng: &mut Rng,
) -> Option<Board> {
    let (count, length) = axis.orient((size.height, size.width));
    while lines.len() < count / 2 {
        let line = random_line(length, rng);
        let is_new = !lines.contains(&line) && !lines.contains(&(!line & whole(length)));
        if is_new || repeats == Repeats::Allowed {
            lines.push(line);
        }
    }
    rng.shuffle(&mut lines);
    let board = Board::from_fn(size, |position| {
        let (line, offset) = axis.orient(position);
        Some((lines[line / 2] >> offset & 1) as Colour ^ (line % 2))
    });
    (0..length).all(|line| keeps_rules(&board, axis.across(), line, repeats)).then_some(board)
}

fn random_line(length: usize, rng: &mut Rng) -> u64 {
    loop {
        let (mut line, mut offset, mut colour) = (0, 0, rng.below(2) as u64);
        while offset < length {
            let run = 1 + usize::from(rng.below(5) < 2);
            line |= (colour * whole(run)) << offset;
            (offset, colour) = (offset + run, 1 - colour);
        }
        if is_legal(line & whole(length), length) {
            return line & whole(length);
        }
    }
}

fn is_legal(line: u64, length: usize) -> bool {
    line.count_ones() as usize == length / 2 && triples(line) | triples(!line & whole(length)) == 0
}

fn keeps_rules(board: &Board, axis: Axis, line: usize, repeats: Repeats) -> bool {
    is_legal(board.line(axis, 1, line), board.length(axis))
        && (repeats == Repeats::Allowed || board.twin(axis, 1, line).is_none())
}

/// Flips the corners of a random rectangle, if the board still keeps the rules then.
fn swap_corners(board: &mut Board, repeats: Repeats, rng: &mut Rng) {
    let mut two_of = |count: usize| {
        let first = rng.below(count);
        // Neighbours succeed most often, and distant lines stir the furthest.
        let step = if rng.below(4) == 0 { 1 + rng.below(count - 1) } else { 1 };
        1u64 << first | 1 << ((first + step) % count)
    };
    let (rows, columns) = (two_of(board.size.height), two_of(board.size.width));
    let stays_legal = |axis, lines, flipped| {
        bits(lines).all(|line| is_legal(board.line(axis, 1, line) ^ flipped, board.length(axis)))
    };
    if !stays_legal(Axis::Row, rows, columns) || !stays_legal(Axis::Column, columns, rows) {
        return;
    }
    let corners = || bits(rows).flat_map(|row| bits(columns).map(move |column| (row, column)));
    corners().for_each(|corner| flip(board, corner));
    let keep_rules = |axis, lines| bits(lines).all(|line| keeps_rules(board, axis, line, repeats));
    if !keep_rules(Axis::Row, rows) || !keep_rules(Axis::Column, columns) {
        corners().for_each(|corner| flip(board, corner));
    }
}

fn flip(board: &mut Board, position: Position) {
    let other = Colour::from(board.get(position) == Some(0));
    board.clear(position);
    board.fill(position, other);
}
