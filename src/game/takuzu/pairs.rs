//! The 4×4 boards that a suite plays twice, the second time with the colours swapped.
//!
//! Each has one answer, so a solver that overlooks a rule or a given sees further answers, all
//! wrong. Whichever colour that solver tries first, it finds a wrong one on one of the two boards.

use std::sync::OnceLock;

use super::board::{Axis, Board, Repeats};
use super::small;
use crate::game::Rng;

/// For each of the first boards, the line in which its wrong answer repeats the first line.
pub(super) const TWIN_LINES: [usize; 3] = [2, 1, 3];
const BOARDS: usize = 5;

/// A board with no given to spare, as its answer and its givens.
type Minimal = (u16, u16);

/// The boards of one round. Each of the 16 cells is given in at least one of them.
pub(super) fn draw(repeats: Repeats, rng: &mut Rng) -> Vec<Board> {
    let all = small::minimal_boards(repeats);
    let missing = |boards: &[Minimal]| !boards.iter().fold(0, |cells, (_, given)| cells | given);
    loop {
        let mut boards = Vec::new();
        if repeats == Repeats::Forbidden {
            boards.extend(with_twins().iter().filter_map(|choices| rng.pick(choices)));
        }
        while boards.len() < BOARDS {
            let missing = missing(&boards);
            let gain = |(_, given): &Minimal| (given & missing).count_ones();
            let most = all.iter().map(gain).max().unwrap_or(0);
            let best = Vec::from_iter(all.iter().filter(|board| gain(board) == most));
            boards.extend(rng.pick(&best).copied());
        }
        if missing(&boards) == 0 {
            return boards.into_iter().map(|(full, given)| small::board(full, given)).collect();
        }
    }
}

/// For each of the [`TWIN_LINES`], the boards that have just one more answer if lines may repeat.
/// That answer repeats its first row and its first column in the twin line.
fn with_twins() -> &'static [Vec<Minimal>; 3] {
    static LISTS: OnceLock<[Vec<Minimal>; 3]> = OnceLock::new();
    LISTS.get_or_init(|| {
        let mut repeating = small::full_boards(Repeats::Allowed).to_vec();
        repeating.retain(|full| !small::full_boards(Repeats::Forbidden).contains(full));
        let mut lists = [const { Vec::new() }; 3];
        for &(full, given) in small::minimal_boards(Repeats::Forbidden) {
            let mut wrong = repeating.iter().filter(|&other| (other ^ full) & given == 0);
            let (Some(&wrong), None) = (wrong.next(), wrong.next()) else { continue };
            let wrong = small::board(wrong, u16::MAX);
            for (list, twin) in lists.iter_mut().zip(TWIN_LINES) {
                let is_repeated = |axis| wrong.line(axis, 0, 0) == wrong.line(axis, 0, twin);
                if Axis::BOTH.into_iter().all(is_repeated) {
                    list.push((full, given));
                }
            }
        }
        lists
    })
}
