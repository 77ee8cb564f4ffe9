//! The built-in riders. They know only their view.

use std::cmp::Reverse;
use std::io;

use super::race::RIVAL;
use crate::game::maze::bots::{View, play};
use crate::game::maze::grid::{Direction, FLOOR, Grid, POST};
use crate::game::maze::route::distances;
use crate::game::{Builtin, Wire};

pub(super) fn all() -> Vec<Builtin> {
    vec![Builtin::new("reference", reference), Builtin::new("random", random)]
}

/// Steps to any open neighbour. A rider with no open neighbour must still move, since silence would
/// be a failure.
fn random(mut wire: Wire<'_>) -> io::Result<()> {
    play(wire.input, wire.output, |view| {
        let open: Vec<_> = Direction::ALL.into_iter().filter(|&way| view.is_open(way)).collect();
        Some(wire.rng.pick(&open).copied().unwrap_or(Direction::North))
    })
}

/// Moves to the cell from which it would be first to reach the most cells. Among equal moves it
/// keeps to the walls.
fn reference(mut wire: Wire<'_>) -> io::Result<()> {
    play(wire.input, wire.output, |view| {
        let (grid, rivals) = chart(view);
        let mut moves: Vec<_> = grid.moves(grid.cells.len() / 2).collect();
        wire.rng.shuffle(&mut moves);
        let theirs = distances(&grid, &rivals);
        let best = moves.into_iter().max_by_key(|&(_, next)| {
            // A rival's distances count from before this round's move, and this rider's from after
            // it.
            let own = distances(&grid, &[next]);
            let lead = |cell: usize| theirs[cell].cmp(&own[cell].saturating_add(1)) as i64;
            let may_crash = theirs[next] == 1;
            let territory = grid.all().filter(|&cell| grid.is_open(cell)).map(lead).sum::<i64>();
            let ways_on = grid.moves(next).count();
            (ways_on > 0, !may_crash, territory, Reverse(ways_on))
        });
        Some(best.map_or(Direction::North, |(way, _)| way))
    })
}

/// The view as a map of floor and wall, and the cells of the rivals in it.
fn chart(view: &View) -> (Grid, Vec<usize>) {
    let side = 2 * view.radius as usize + 1;
    let cells = view.cells.iter().map(|&cell| if cell == FLOOR { FLOOR } else { POST }).collect();
    let grid = Grid { width: side, height: side, cells };
    let rivals = grid.all().filter(|&cell| view.cells[cell] == RIVAL).collect();
    (grid, rivals)
}
