//! Making mazes, and the suite of them that catches wrong players.

mod algorithm;
mod rooms;
mod trap;

pub(super) use algorithm::Algorithm;

use super::grid::{Direction, FLOOR};
use super::settings;
use crate::game::{Case, InputError, Rng, Rules};
use rooms::Rooms;
use trap::{Trap, Turn};

/// The challenge's own example, with the start of its published dialogue.
const EXAMPLE: &str = "+-+-+\n  |#|\n| @ |\n+---+\n";
pub(super) const SUITE_VERSION: &str = "3";
const DEFAULT_SIZE: (usize, usize) = (10, 10);

/// A suite repeats these traps. Their number is odd and no multiple of 3, so each meets every
/// algorithm.
const SUITE: [Trap; 11] = [
    Trap::Loops,
    Trap::OpenRoom,
    Trap::ExitFirst,
    Trap::SeveralExits,
    Trap::Tall,
    Trap::Wide,
    Trap::TreasureAtExit,
    Trap::SeveralTreasures,
    Trap::None,
    Trap::None,
    Trap::None,
];

pub(super) fn plain_case(rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
    build(Trap::None, None, rules, rng)
}

/// A map of over 10,000 cells, unless the rules set a size.
pub(super) fn large_case(rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
    let trap = if settings::size(rules).is_some() { Trap::None } else { Trap::Large };
    // Turn 1 is Prim's algorithm. Its mazes have short ways through them, so the match stays short.
    build(trap, Some(1), rules, rng)
}

pub(super) fn suite_case(index: u64, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
    let is_set = |name| rules.text(name).is_some();
    let has_example = !["size", "algorithm", "loops", "start"].into_iter().any(is_set);
    let Some(turn) = index.checked_sub(u64::from(has_example)) else {
        return Ok(Case::new(EXAMPLE)
            .property("size", "2x1")
            .property("algorithm", "none")
            .property("loops", 0)
            .property("trap", "example"));
    };
    let trap = SUITE[(turn % SUITE.len() as u64) as usize];
    let trap = if trap.decides().iter().copied().any(is_set) { Trap::None } else { trap };
    build(trap, Some(turn), rules, rng)
}

/// Makes the maze that takes this `turn` in a suite, or without one a maze for `gen` and `play`.
fn build(trap: Trap, turn: Option<u64>, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
    let algorithm = Algorithm::chosen(rules).unwrap_or(Algorithm::in_turn(turn.unwrap_or(0)));
    let size = settings::size(rules).or(trap.size()).unwrap_or(DEFAULT_SIZE);
    let loops = settings::loops(rules).unwrap_or(f64::from(trap == Trap::Loops));
    let mut rooms = Rooms::new(size);
    algorithm.carve(&mut rooms, rng);
    rooms.open_dead_ends(loops, rng);

    let fixed_start = settings::start(rules).map(|(row, column)| {
        let grid = &rooms.grid;
        let cell = grid.shifted((row, column), (0, 0)).filter(|&cell| grid.cells[cell] == FLOOR);
        cell.ok_or_else(|| {
            InputError::new(format!(
                "the start {},{} is not floor in the maze that was made; \
                 even rows up to {} and even columns up to {} always meet on floor",
                row + 1,
                column + 1,
                grid.height - 1,
                grid.width - 1,
            ))
        })
    });
    let turn = turn.map(|turn| Turn {
        exit_side: Direction::ALL[(turn % 4) as usize],
        is_odd_round: turn / SUITE.len() as u64 % 2 == 1,
    });
    let start = trap.furnish(&mut rooms, fixed_start.transpose()?, turn, rng);
    Ok(Case::new(rooms.grid.text(Some(start)))
        .property("size", format!("{}x{}", size.0, size.1))
        .property("algorithm", algorithm.name())
        .property("loops", loops)
        .property("trap", trap.name()))
}
