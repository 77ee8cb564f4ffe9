//! Where the exits, the treasure and the start go, so that a common mistake loses.

use std::collections::HashSet;

use super::rooms::Rooms;
use crate::game::Rng;
use crate::game::maze::grid::{Direction, FLOOR, Grid, TREASURE};
use crate::game::maze::route::distances;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trap {
    None,
    /// No dead ends, and a treasure that a hand on the outer wall never passes.
    Loops,
    /// A treasure in the middle of a hall, out of sight of its walls.
    OpenRoom,
    /// A start beside the exit.
    ExitFirst,
    /// The treasure lies beside an exit that is neither the first nor the last in the text.
    SeveralExits,
    SeveralTreasures,
    /// The treasure lies in the only exit.
    TreasureAtExit,
    /// The treasure is further from the start than a small fixed array reaches.
    Wide,
    Tall,
    /// More cells than a small fixed buffer holds.
    Large,
}

/// What varies from one maze of a suite to the next.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub exit_side: Direction,
    /// Some traps take another form in every second round.
    pub is_odd_round: bool,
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

    /// The maze's width and height in rooms, if the trap decides them.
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
        turn: Option<Turn>,
        rng: &mut Rng,
    ) -> usize {
        let hall = (self == Self::OpenRoom).then(|| rooms.clear_hall());
        rooms.grid.join_walls();
        let mut doors = rooms.doors();
        rng.shuffle(&mut doors);
        if let Some(turn) = turn {
            let is_on_side = |&(door, room): &(usize, usize)| {
                rooms.grid.beside(room, turn.exit_side) == Some(door)
            };
            let first = doors.iter().position(is_on_side).unwrap_or(0);
            doors.swap(0, first);
        }
        let mut rooms_with_doors = HashSet::new();
        doors.retain(|&(_, room)| rooms_with_doors.insert(room));
        doors.truncate(if self == Self::SeveralExits { 4 } else { 1 });
        let (exit, behind_exit) = doors[0];
        let is_odd_round = turn.is_some_and(|turn| turn.is_odd_round);
        let (first_room, last_room) = (rooms.cell(0), rooms.cell(rooms.count() - 1));
        let (near_end, far_end) =
            if is_odd_round { (last_room, first_room) } else { (first_room, last_room) };
        let start = fixed.or(match self {
            Self::ExitFirst => Some(behind_exit),
            Self::Loops => Some(first_room),
            Self::Wide | Self::Tall => Some(near_end),
            _ => None,
        });

        let mut places: Vec<_> = (0..rooms.count()).map(|room| rooms.cell(room)).collect();
        rng.shuffle(&mut places);
        doors.sort_unstable();
        let preferred = match self {
            Self::Wide | Self::Tall | Self::Large => vec![far_end],
            Self::SeveralExits => vec![doors[doors.len() / 2].1],
            Self::SeveralTreasures if !is_odd_round => {
                nearest_in_the_middle(&rooms.grid, &places, behind_exit).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        if !preferred.is_empty() {
            places.sort_by_key(|cell| !preferred.contains(cell));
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
        places.truncate(match self {
            // With so many treasures, a player is all but sure to step on a treasure again.
            Self::SeveralTreasures if is_odd_round => (places.len() / 5).max(3),
            Self::SeveralTreasures => 3,
            _ => 1,
        });
        if self == Self::TreasureAtExit || places.is_empty() {
            places = vec![exit];
        }

        for (door, _) in doors {
            grid.cells[door] = FLOOR;
        }
        for cell in places {
            grid.cells[cell] = TREASURE;
        }
        start.or_else(|| grid.draw_floor(|_| true, rng)).unwrap_or(behind_exit)
    }
}

/// Three dead ends among `places`, of which the nearest to `from` is the second in the text.
///
/// An engine that knows only the first treasure, or only the last, misses that one.
fn nearest_in_the_middle(grid: &Grid, places: &[usize], from: usize) -> Option<Vec<usize>> {
    let distances = distances(grid, &[from]);
    let is_dead_end = |&cell: &usize| cell != from && grid.moves(cell).count() == 1;
    let dead_ends = Vec::from_iter(places.iter().copied().filter(is_dead_end));
    dead_ends.iter().find_map(|&middle| {
        let further = || dead_ends.iter().filter(|&&cell| distances[cell] > distances[middle]);
        let before = further().find(|&&cell| cell < middle)?;
        let after = further().find(|&&cell| cell > middle)?;
        Some(vec![*before, middle, *after])
    })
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
