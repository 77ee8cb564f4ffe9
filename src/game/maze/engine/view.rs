//! A view as an engine draws it, in any size and shape, and whether it suits a place on the map.

use crate::game::maze::grid::{Direction, FLOOR, Grid, MAX_SIDE, PLAYER, TREASURE, UNSEEN};
use crate::game::maze::play::Walker;

/// Enough to show all of the largest map from any cell, with the player in the middle.
pub(super) const MAX_VIEW_SIDE: usize = 2 * MAX_SIDE + 1;

/// One character of a view, placed from the `@`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shown {
    down: i16,
    right: i16,
    pub(super) character: u8,
}

impl Shown {
    fn new((down, right): (isize, isize), character: u8) -> Self {
        Self { down: down as i16, right: right as i16, character }
    }

    pub(super) fn offset(self) -> (isize, isize) {
        (self.down.into(), self.right.into())
    }

    fn is_neighbour(self) -> bool {
        self.down.abs() + self.right.abs() == 1
    }
}

pub(super) struct View {
    /// The row and column of the `@`.
    pub(super) player: (usize, usize),
    pub(super) width: usize,
    pub(super) height: usize,
    /// What must agree with the map: the four neighbours first, as they rule out the most.
    claims: Vec<Shown>,
    hidden: Vec<Shown>,
}

impl View {
    /// Reads rows that are within [`MAX_VIEW_SIDE`], or says what rule they break.
    pub(super) fn new(rows: &[Vec<u8>]) -> Result<Self, String> {
        let cells = || {
            rows.iter().enumerate().flat_map(|(row, line)| {
                line.iter().enumerate().map(move |(column, &character)| ((row, column), character))
            })
        };
        let mut players = cells().filter(|&(_, character)| character == PLAYER);
        let (player, _) = players.next().ok_or("the view has no @")?;
        if players.next().is_some() {
            return Err("the view has more than one @".to_owned());
        }

        let (mut claims, mut hidden) = (Vec::new(), Vec::new());
        for direction in Direction::ALL {
            let (down, right) = direction.offset();
            let row = player.0.checked_add_signed(down).and_then(|row| rows.get(row));
            let Some((row, column)) = row.zip(player.1.checked_add_signed(right)) else {
                return Err(format!("the view leaves out the cell {} of the @", direction.word()));
            };
            // Past the end of a line there may have been spaces.
            claims.push(Shown::new((down, right), row.get(column).copied().unwrap_or(FLOOR)));
        }
        for ((row, column), character) in cells() {
            let offset = (row as isize - player.0 as isize, column as isize - player.1 as isize);
            match Shown::new(offset, character) {
                shown if character == PLAYER || shown.is_neighbour() => {}
                shown if character == UNSEEN => hidden.push(shown),
                shown => claims.push(shown),
            }
        }
        let width = rows.iter().map(Vec::len).fold(player.1 + 2, usize::max);
        Ok(Self { player, width, height: rows.len(), claims, hidden })
    }

    /// What the view gets wrong, if the player is where `walker` is.
    pub(super) fn faults(&self, grid: &Grid, walker: Walker) -> impl Iterator<Item = Shown> {
        let position = grid.position(walker.cell);
        self.claims.iter().copied().filter(move |shown| {
            match (grid.shifted(position, shown.offset()).map(|at| grid.cells[at]), shown.character)
            {
                (None, character) => !matches!(character, UNSEEN | FLOOR),
                (Some(TREASURE), FLOOR) => !walker.has_treasure,
                (Some(truth), character) => truth != character,
            }
        })
    }

    /// Whether a `?` covers a cell of the map.
    pub(super) fn hides_cells(&self, grid: &Grid, cell: usize) -> bool {
        let position = grid.position(cell);
        self.hidden.iter().any(|shown| grid.shifted(position, shown.offset()).is_some())
    }

    /// The cells of the map that the view shows.
    pub(super) fn cells(&self, grid: &Grid, cell: usize) -> impl Iterator<Item = usize> {
        let position = grid.position(cell);
        let others = self.claims.iter().filter_map(move |at| grid.shifted(position, at.offset()));
        others.chain([cell])
    }
}
