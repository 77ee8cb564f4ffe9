//! A maze under construction: rooms on the odd rows and columns, with walls between them.

use crate::game::Rng;
use crate::game::maze::grid::{Direction, FLOOR, Grid, POST};

/// A *room* is an index in row order.
pub(super) struct Rooms {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) grid: Grid,
}

impl Rooms {
    /// Rooms that are all shut.
    pub(super) fn new((width, height): (usize, usize)) -> Self {
        let mut rooms =
            Self { width, height, grid: Grid::filled(2 * width + 1, 2 * height + 1, POST) };
        for room in 0..rooms.count() {
            let cell = rooms.cell(room);
            rooms.grid.cells[cell] = FLOOR;
        }
        rooms
    }

    pub(super) fn count(&self) -> usize {
        self.width * self.height
    }

    pub(super) fn cell(&self, room: usize) -> usize {
        self.grid.cell((room / self.width * 2 + 1, room % self.width * 2 + 1))
    }

    pub(super) fn neighbours(&self, room: usize) -> impl Iterator<Item = usize> + use<> {
        let (width, height) = (self.width, self.height);
        Direction::ALL.into_iter().filter_map(move |direction| {
            let (down, right) = direction.offset();
            let row = (room / width).wrapping_add_signed(down);
            let column = (room % width).wrapping_add_signed(right);
            (row < height && column < width).then(|| row * width + column)
        })
    }

    /// One of the neighbours that are `allowed`, all equally likely.
    pub(super) fn draw_neighbour(
        &self,
        room: usize,
        allowed: impl Fn(usize) -> bool,
        rng: &mut Rng,
    ) -> Option<usize> {
        let (mut choices, mut count) = ([0; 4], 0);
        for neighbour in self.neighbours(room).filter(|&neighbour| allowed(neighbour)) {
            choices[count] = neighbour;
            count += 1;
        }
        rng.pick(&choices[..count]).copied()
    }

    fn wall_between(&self, a: usize, b: usize) -> usize {
        self.cell(a).midpoint(self.cell(b))
    }

    /// Opens the wall between two neighbours.
    pub(super) fn join(&mut self, a: usize, b: usize) {
        let wall = self.wall_between(a, b);
        self.grid.cells[wall] = FLOOR;
    }

    fn is_dead_end(&self, room: usize) -> bool {
        self.grid.moves(self.cell(room)).count() == 1
    }

    /// Makes loops, by opening walls until this share of the dead ends is gone.
    pub(super) fn open_dead_ends(&mut self, share: f64, rng: &mut Rng) {
        let mut dead_ends: Vec<_> = (0..self.count()).filter(|&r| self.is_dead_end(r)).collect();
        let mut to_open = (share * dead_ends.len() as f64).ceil() as usize;
        rng.shuffle(&mut dead_ends);
        for room in dead_ends {
            let is_shut = |other| !self.grid.is_open(self.wall_between(room, other));
            if to_open > 0
                && self.is_dead_end(room)
                && let Some(other) = self.draw_neighbour(room, is_shut, rng)
            {
                to_open = to_open.saturating_sub(1 + usize::from(self.is_dead_end(other)));
                self.join(room, other);
            }
        }
    }

    /// Clears every wall among the middle rooms, and gives the room at the centre.
    pub(super) fn clear_hall(&mut self) -> usize {
        let middle = |rooms: usize| rooms / 5 * 2 + 1..(rooms - rooms / 5) * 2;
        for row in middle(self.height) {
            for column in middle(self.width) {
                let cell = self.grid.cell((row, column));
                self.grid.cells[cell] = FLOOR;
            }
        }
        self.height / 2 * self.width + self.width / 2
    }

    /// Each cell of the outer wall that has a room behind it, with that room's cell.
    pub(super) fn doors(&self) -> Vec<(usize, usize)> {
        let doors_of = |room| {
            let cell = self.cell(room);
            Direction::ALL.into_iter().filter_map(move |direction| {
                let door = self.grid.beside(cell, direction)?;
                self.grid.is_border(door).then_some((door, cell))
            })
        };
        (0..self.count()).flat_map(doors_of).collect()
    }
}
