//! 4×4 boards, few enough to scan. Cell `i` in row order is bit `15 - i` of a mask.

use std::sync::OnceLock;

use super::board::{Board, Colour, Repeats, SMALL};
use crate::game::Position;

/// The cells of the second colour in each full board, in the order of their digits.
static WITH_REPEATS: [u16; 90] = list_full_boards(true);
static WITHOUT_REPEATS: [u16; 72] = list_full_boards(false);

const fn list_full_boards<const COUNT: usize>(allow_repeats: bool) -> [u16; COUNT] {
    const ROWS: [u16; 6] = [0b0011, 0b0101, 0b0110, 0b1001, 0b1010, 0b1100];
    let (mut boards, mut count, mut choice) = ([0; COUNT], 0, 0);
    while choice < 6 * 6 * 6 * 6 {
        let (a, b) = (ROWS[choice / 216], ROWS[choice / 36 % 6]);
        let (c, d) = (ROWS[choice / 6 % 6], ROWS[choice % 6]);
        let is_balanced = a ^ b ^ c ^ d == 0 && a & b & c & d == 0 && a | b | c | d == 0b1111;
        // Balanced boards of this size repeat a column exactly when they repeat their first row.
        if is_balanced && (allow_repeats || (a != b && a != c && a != d)) {
            boards[count] = a << 12 | b << 8 | c << 4 | d;
            count += 1;
        }
        choice += 1;
    }
    assert!(count == COUNT);
    boards
}

pub(super) fn full_boards(repeats: Repeats) -> &'static [u16] {
    match repeats {
        Repeats::Forbidden => &WITHOUT_REPEATS,
        Repeats::Allowed => &WITH_REPEATS,
    }
}

fn bit((row, column): Position) -> u16 {
    0x8000 >> (4 * row + column)
}

/// The cells `given` of a full board.
pub(super) fn board(full: u16, given: u16) -> Board {
    Board::from_fn(SMALL, |cell| {
        (given & bit(cell) != 0).then(|| Colour::from(full & bit(cell) != 0))
    })
}

/// The full boards that keep the givens of `board`.
pub(super) fn answers(board: &Board, repeats: Repeats) -> impl Iterator<Item = u16> + use<> {
    let (given, second) = board.givens().fold((0, 0), |(given, second), (cell, colour)| {
        (given | bit(cell), second | (bit(cell) * colour as u16))
    });
    full_boards(repeats).iter().copied().filter(move |full| full & given == second)
}

/// Every board with one answer and no given to spare, as its answer and its givens.
pub(super) fn minimal_boards(repeats: Repeats) -> &'static [(u16, u16)] {
    static LISTS: [OnceLock<Vec<(u16, u16)>>; 2] = [OnceLock::new(), OnceLock::new()];
    LISTS[repeats as usize].get_or_init(|| {
        let all = full_boards(repeats);
        let of =
            |&full: &u16| minimal_givens(full, all).into_iter().map(move |given| (full, given));
        all.iter().flat_map(of).collect()
    })
}

/// For each other full board, the givens must include a cell in which that board differs. Berge's
/// algorithm lists the minimal sets that do.
fn minimal_givens(full: u16, all: &[u16]) -> Vec<u16> {
    let mut differences: Vec<u16> = all.iter().map(|other| other ^ full).collect();
    differences.sort_by_key(|cells| cells.count_ones());
    let mut sets = vec![0];
    for &difference in &differences[1..] {
        let (touching, missing): (Vec<u16>, _) =
            sets.iter().partition(|&set| set & difference != 0);
        let cells = (0..16).map(|shift| 1 << shift).filter(|cell| difference & cell != 0);
        let grown = cells.flat_map(|cell| missing.iter().map(move |set| set | cell));
        sets = grown.filter(|set| touching.iter().all(|smaller| smaller & !set != 0)).collect();
        sets.extend(touching);
    }
    sets.sort_unstable();
    sets
}
