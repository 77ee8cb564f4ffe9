//! Where the exits, the treasure and the start go, so that a common mistake loses.

use super::rooms::Rooms;
use crate::game::Rng;
use crate::game::maze::grid::{Direction, FLOOR, Grid, TREASURE};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trap {
    None,
    /// No dead ends, and a treasure that a hand on the outer wall never passes.
    Loops,
    /// A treasure in the middle of a hall, out of sight of its walls.
    OpenRoom,
    /// A start beside the exit.
    ExitFirst,
    SeveralExits,
    SeveralTreasures,
    /// The treasure lies in the only exit.
    TreasureAtExit,
    /// Further across than a small fixed array reaches.
    Wide,
    Tall,
    /// More cells than a small fixed buffer holds.
    Large,
}

impl Trap {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Loops => "loops",
            Self::OpenRoom => "open-room",
            Self::ExitFirst => "exit-first",
            Self::SeveralExits => "several-exits",
            Self::SeveralTreasures => "several-treasures",
            Self::TreasureAtExit => "treasure-at-exit",
            Self::Wide => "wide",
            Self::Tall => "tall",
            Self::Large => "large",
        }
    }

    /// The rules that the trap would go against, if they were set.
    pub(super) fn decides(self) -> &'static [&'static str] {
        match self {
            Self::Loops | Self::OpenRoom => &["loops"],
            Self::ExitFirst => &["start"],
            Self::Wide | Self::Tall => &["size", "start"],
            _ => &[],
        }
    }

    /// Its width and height in rooms, if it has its own.
    pub(super) fn size(self) -> Option<(usize, usize)> {
        match self {
            Self::Wide => Some((140, 3)),
            Self::Tall => Some((3, 140)),
            Self::Large => Some((52, 52)),
            _ => None,
        }
    }

    /// Gives a carved maze its exits and treasures, and returns its start.
    pub(super) fn furnish(
        self,
        rooms: &mut Rooms,
        fixed: Option<usize>,
        turn: Option<u64>,
        rng: &mut Rng,
    ) -> usize {
        let hall = (self == Self::OpenRoom).then(|| rooms.clear_hall());
        rooms.grid.join_walls();
        let mut doors = rooms.doors();
        rng.shuffle(&mut doors);
        if let Some(turn) = turn {
            // The exit is on each side in turn.
            let (grid, side) = (&rooms.grid, Direction::ALL[(turn % 4) as usize].offset());
            let is_on_side = |&(door, room): &(usize, usize)| {
                grid.shifted(grid.position(room), side) == Some(door)
            };
            let first = doors.iter().position(is_on_side).unwrap_or(0);
            doors.swap(0, first);
        }
        let (exit, behind_exit) = doors[0];
        let start = fixed.or(match self {
            Self::ExitFirst => Some(behind_exit),
            Self::Loops => Some(rooms.cell(0)),
            _ => None,
        });

        let mut places: Vec<_> = (0..rooms.count()).map(|room| rooms.cell(room)).collect();
        rng.shuffle(&mut places);
        if self.size().is_some() {
            // The treasure is in the last room, which is the first that a small array loses.
            places.sort_by_key(|&cell| cell != rooms.cell(rooms.count() - 1));
        }
        if let Some(centre) = hall {
            places.insert(0, rooms.cell(centre));
        }
        let grid = &mut rooms.grid;
        if self == Self::Loops {
            let by_outer_wall = by_outer_wall(grid);
            places.sort_by_key(|&cell| by_outer_wall[cell]);
        }
        // The start needs a room too, so in a maze of one room the treasure goes in the exit.
        let start_room = start.or(places.last().copied());
        places.retain(|&cell| Some(cell) != start_room);
        places.truncate(if self == Self::SeveralTreasures { 3 } else { 1 });
        if self == Self::TreasureAtExit || places.is_empty() {
            places = vec![exit];
        }

        for &(door, _) in doors.iter().take(if self == Self::SeveralExits { 4 } else { 1 }) {
            grid.cells[door] = FLOOR;
        }
        for cell in places {
            grid.cells[cell] = TREASURE;
        }
        start.or_else(|| grid.draw_floor(|_| true, rng)).unwrap_or(behind_exit)
    }
}

/// For each cell, whether it touches the outer wall or a wall joined to that, even by a corner.
fn by_outer_wall(grid: &Grid) -> Vec<bool> {
    let mut touched = vec![false; grid.cells.len()];
    let mut walls = vec![0];
    while let Some(wall) = walls.pop() {
        for direction in Direction::ALL {
            let (ahead, right) = (direction.offset(), direction.turned(1).offset());
            for offset in [ahead, (ahead.0 + right.0, ahead.1 + right.1)] {
                if let Some(cell) = grid.shifted(grid.position(wall), offset)
                    && !std::mem::replace(&mut touched[cell], true)
                    && !grid.is_open(cell)
                {
                    walls.push(cell);
                }
            }
        }
    }
    touched
}
