//! The built-in players. They know only what the wire tells them.

mod explorer;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Write};

use super::grid::{Direction, FLOOR, TREASURE};
use crate::game::{Builtin, Wire};
use explorer::Explorer;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("explorer", explorer),
        Builtin::new("reference", explorer),
        Builtin::new("wall-follower", wall_follower),
        Builtin::new("random", random),
    ]
}

fn explorer(wire: Wire<'_>) -> io::Result<()> {
    let mut explorer = Explorer::new();
    play(wire.input, wire.output, |view| explorer.choose(view))
}

/// Keeps its right hand on a wall, having first walked north to find one.
fn wall_follower(wire: Wire<'_>) -> io::Result<()> {
    let (mut facing, mut touches_wall) = (Direction::North, false);
    play(wire.input, wire.output, |view| {
        if !touches_wall && !view.is_open(facing) {
            (facing, touches_wall) = (facing.turned(3), true);
        }
        if touches_wall {
            let right_first = [1, 0, 3, 2].map(|quarters| facing.turned(quarters));
            facing = right_first.into_iter().find(|&way| view.is_open(way))?;
        }
        Some(facing)
    })
}

/// Steps to any open neighbour.
fn random(mut wire: Wire<'_>) -> io::Result<()> {
    play(wire.input, wire.output, |view| {
        let open: Vec<_> = Direction::ALL.into_iter().filter(|&way| view.is_open(way)).collect();
        wire.rng.pick(&open).copied()
    })
}

/// Answers each view until the game ends, or `choose` has nowhere left to go.
pub(super) fn play(
    input: &mut dyn BufRead,
    output: &mut dyn Write,
    mut choose: impl FnMut(&View) -> Option<Direction>,
) -> io::Result<()> {
    let (mut view, mut line) = (View::default(), Vec::new());
    while view.read(input, &mut line)?
        && let Some(direction) = choose(&view)
    {
        line.clear();
        writeln!(line, "{}", direction.word())?;
        output.write_all(&line)?;
        output.flush()?;
    }
    Ok(())
}

/// A square of cells with the player in the middle.
#[derive(Default)]
pub(super) struct View {
    pub(super) cells: Vec<u8>,
    pub(super) radius: isize,
}

impl View {
    /// Takes the next view, in either dialect. Returns `false` once the game is over.
    fn read(&mut self, input: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
        self.cells.clear();
        let mut side = 0;
        loop {
            line.clear();
            input.read_until(b'\n', line)?;
            match line.strip_suffix(b"\n") {
                None | Some(b"finished") => return Ok(false),
                Some(b"continue") => {}
                Some(b".") => break,
                Some(row) => {
                    self.cells.extend_from_slice(row);
                    side += 1;
                }
            }
        }
        if side < 3 || side % 2 == 0 || self.cells.len() != side * side {
            return Err(io::Error::other("the view is not a square around the player"));
        }
        self.radius = side as isize / 2;
        Ok(true)
    }

    fn at(&self, (down, right): (isize, isize)) -> u8 {
        self.cells[((self.radius + down) * (2 * self.radius + 1) + self.radius + right) as usize]
    }

    pub(super) fn is_open(&self, direction: Direction) -> bool {
        matches!(self.at(direction.offset()), FLOOR | TREASURE)
    }
}
