//! The map, in the challenge's own characters.

use crate::game::puzzle::place;
use crate::game::{Position, Rng};

/// The most rows, and the most columns, that a map may have.
pub(super) const MAX_SIDE: usize = 4096;

pub(super) const FLOOR: u8 = b' ';
pub(super) const TREASURE: u8 = b'#';
pub(super) const PLAYER: u8 = b'@';
pub(super) const UNSEEN: u8 = b'?';
/// The wall that suits any place.
pub(super) const POST: u8 = b'+';

pub(super) fn is_wall(character: u8) -> bool {
    matches!(character, b'+' | b'-' | b'|')
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    North,
    East,
    South,
    West,
}

impl Direction {
    /// Clockwise. Seeded cases and the engine's examination depend on this order.
    pub(super) const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    pub(super) fn word(self) -> &'static str {
        ["north", "east", "south", "west"][self as usize]
    }

    /// The direction that a player's line names, if any.
    pub(super) fn parse(mut line: &[u8], short_commands: bool) -> Option<Self> {
        while let [b' ' | b'\r', rest @ ..] | [rest @ .., b' ' | b'\r'] = line {
            line = rest;
        }
        // Spelled out, the words are compared in place, with no table to read at each move.
        match (line, short_commands) {
            (b"north", _) | (b"n", true) => Some(Self::North),
            (b"east", _) | (b"e", true) => Some(Self::East),
            (b"south", _) | (b"s", true) => Some(Self::South),
            (b"west", _) | (b"w", true) => Some(Self::West),
            _ => None,
        }
    }

    /// The change in row and column.
    pub(super) fn offset(self) -> (isize, isize) {
        [(-1, 0), (0, 1), (1, 0), (0, -1)][self as usize]
    }

    /// The direction after some quarter turns to the right.
    pub(super) fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }
}

/// A rectangle of walls, floor and treasure. A *cell* is an index into it, in row order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Grid {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) cells: Vec<u8>,
}

impl Grid {
    pub(super) fn filled(width: usize, height: usize, character: u8) -> Self {
        Self { width, height, cells: vec![character; width * height] }
    }

    pub(super) fn cell(&self, (row, column): Position) -> usize {
        row * self.width + column
    }

    pub(super) fn position(&self, cell: usize) -> Position {
        (cell / self.width, cell % self.width)
    }

    /// A cell's place as a person reads it.
    pub(super) fn name(&self, cell: usize) -> String {
        place(self.position(cell))
    }

    /// The cell some rows down and columns right of a position, unless that is off the map.
    pub(super) fn shifted(&self, from: Position, (down, right): (isize, isize)) -> Option<usize> {
        let (row, column) = (from.0.wrapping_add_signed(down), from.1.wrapping_add_signed(right));
        (row < self.height && column < self.width).then(|| self.cell((row, column)))
    }

    /// The next cell in a direction, wall or not, unless that is off the map.
    pub(super) fn beside(&self, cell: usize, direction: Direction) -> Option<usize> {
        self.shifted(self.position(cell), direction.offset())
    }

    /// Where a move leads, unless it is into a wall or off the map.
    pub(super) fn step(&self, cell: usize, direction: Direction) -> Option<usize> {
        self.beside(cell, direction).filter(|&next| self.is_open(next))
    }

    /// The moves that can be made from a cell, and where each leads.
    pub(super) fn moves(&self, cell: usize) -> impl Iterator<Item = (Direction, usize)> {
        let position = self.position(cell);
        Direction::ALL.into_iter().filter_map(move |direction| {
            let next = self.shifted(position, direction.offset())?;
            self.is_open(next).then_some((direction, next))
        })
    }

    pub(super) fn is_open(&self, cell: usize) -> bool {
        !is_wall(self.cells[cell])
    }

    pub(super) fn is_treasure(&self, cell: usize) -> bool {
        self.cells[cell] == TREASURE
    }

    pub(super) fn is_border(&self, cell: usize) -> bool {
        let (row, column) = self.position(cell);
        row == 0 || column == 0 || row + 1 == self.height || column + 1 == self.width
    }

    pub(super) fn is_exit(&self, cell: usize) -> bool {
        self.is_open(cell) && self.is_border(cell)
    }

    pub(super) fn is_inner_floor(&self, cell: usize) -> bool {
        self.cells[cell] == FLOOR && !self.is_border(cell)
    }

    pub(super) fn all(&self) -> std::ops::Range<usize> {
        0..self.cells.len()
    }

    /// One of the inner floor cells that are `allowed`, all equally likely.
    pub(super) fn draw_floor(
        &self,
        allowed: impl Fn(usize) -> bool,
        rng: &mut Rng,
    ) -> Option<usize> {
        let choices = || self.all().filter(|&cell| self.is_inner_floor(cell) && allowed(cell));
        let count = choices().count();
        (count > 0).then(|| rng.below(count)).and_then(|index| choices().nth(index))
    }

    /// How many cells a player could stand on.
    pub(super) fn open_cells(&self) -> u64 {
        self.cells.iter().filter(|&&character| !is_wall(character)).count() as u64
    }

    /// Whether every edge holds a visible character, without which the text reads back smaller.
    pub(super) fn fills_its_box(&self, start: Option<usize>) -> bool {
        let drawn = |position| {
            let cell = self.cell(position);
            self.cells[cell] != FLOOR || Some(cell) == start
        };
        [0, self.height - 1].iter().all(|&row| (0..self.width).any(|column| drawn((row, column))))
            && [0, self.width - 1]
                .iter()
                .all(|&column| (0..self.height).any(|row| drawn((row, column))))
    }

    /// Draws each wall as `-`, `|` or `+`, to suit the walls next to it.
    pub(super) fn join_walls(&mut self) {
        for cell in self.all() {
            if self.is_open(cell) {
                continue;
            }
            let position = self.position(cell);
            let [north, east, south, west] = Direction::ALL.map(|direction| {
                self.shifted(position, direction.offset()).is_some_and(|next| !self.is_open(next))
            });
            self.cells[cell] = match (east || west, north || south) {
                (true, false) => b'-',
                (false, true) => b'|',
                _ => POST,
            };
        }
    }

    /// The map as a file, with rows of equal length and `@` on the start.
    pub(super) fn text(&self, start: Option<usize>) -> String {
        let mut text = String::with_capacity(self.cells.len() + self.height);
        for row in self.cells.chunks(self.width) {
            text.extend(row.iter().copied().map(char::from));
            text.push('\n');
        }
        if let Some(start) = start {
            let index = start + start / self.width;
            text.replace_range(index..=index, "@");
        }
        text
    }
}
