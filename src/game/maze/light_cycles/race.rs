//! One match: the seats name their moves in turn, and then all move at once.

use super::arena::Arena;
use crate::game::maze::grid::{Direction, FLOOR, Grid, POST};
use crate::game::maze::sight::Sight;
use crate::game::{Frame, Map, Mark, Opening, Outcome, SeatedState, Tile, Verdict};
use crate::text::{plural, quote};

/// How a view shows another seat.
pub(super) const RIVAL: u8 = b'*';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    /// The rider's move for this round is due.
    Due,
    Moving(Direction),
    /// The rider has crashed into this.
    Crashed(&'static str),
    Failed,
    LastIn,
}

struct Rider {
    /// Where the rider is, or where it crashed.
    cell: usize,
    status: Status,
    /// The moves that the rider has survived.
    moves: u64,
}

pub(super) struct Race {
    /// The walls and the trails, with a [`RIVAL`] on each rider that has not crashed.
    grid: Grid,
    /// The map as it was at the start.
    first: Grid,
    sight: Sight,
    riders: Vec<Rider>,
    /// The seat and the new cell of each rider that moved in the last round. It is kept for its memory.
    moved: Vec<(usize, usize)>,
}

impl Race {
    pub(super) fn new(arena: Arena, seats: usize, radius: usize) -> Self {
        let rider = |&cell| Rider { cell, status: Status::Due, moves: 0 };
        let riders: Vec<Rider> = arena.starts.iter().take(seats).map(rider).collect();
        let mut grid = arena.grid.clone();
        riders.iter().for_each(|rider| grid.cells[rider.cell] = RIVAL);
        Self {
            grid,
            first: arena.grid,
            sight: Sight { radius, shadows: false },
            riders,
            moved: Vec::new(),
        }
    }

    /// What a rider is told at the start of a round.
    fn tell(&self, rider: &Rider, send: &mut Vec<u8>) {
        if rider.status == Status::Due {
            send.extend_from_slice(b"continue\n");
            self.sight.draw(&self.grid, rider.cell, send);
            send.extend_from_slice(b".\n");
        } else {
            send.extend_from_slice(format!("finished\n{}\n", rider.moves).as_bytes());
        }
    }

    /// Plays the round, once every rider's move is known.
    fn end_round(&mut self, send: &mut [Vec<u8>]) {
        if self.turn().is_some() {
            return;
        }
        let mut moved = std::mem::take(&mut self.moved);
        moved.clear();
        for (seat, rider) in self.riders.iter_mut().enumerate() {
            if let Status::Moving(way) = rider.status {
                self.grid.cells[rider.cell] = POST;
                // The map is closed, so no move leaves it.
                rider.cell = self.grid.beside(rider.cell, way).unwrap_or(rider.cell);
                moved.push((seat, rider.cell));
            }
        }
        for &(seat, cell) in &moved {
            let is_shared = moved.iter().any(|&other| other.0 != seat && other.1 == cell);
            self.riders[seat].status = match self.grid.cells[cell] {
                FLOOR if is_shared => Status::Crashed("another seat"),
                FLOOR => Status::Due,
                _ if self.first.is_open(cell) => Status::Crashed("a trail"),
                _ => Status::Crashed("a wall"),
            };
        }
        let still_in = self.riders.iter().filter(|rider| rider.status == Status::Due).count();
        for &(seat, cell) in &moved {
            let rider = &mut self.riders[seat];
            if rider.status == Status::Due {
                (self.grid.cells[cell], rider.moves) = (RIVAL, rider.moves + 1);
                rider.status = if still_in == 1 { Status::LastIn } else { Status::Due };
            } else if self.grid.cells[cell] == FLOOR {
                self.grid.cells[cell] = POST;
            }
        }
        moved.iter().for_each(|&(seat, _)| self.tell(&self.riders[seat], &mut send[seat]));
        self.moved = moved;
    }
}

impl SeatedState for Race {
    fn open(&mut self) -> Vec<Opening> {
        let opening = |rider| {
            let mut view = Vec::new();
            self.tell(rider, &mut view);
            Opening::input(view)
        };
        self.riders.iter().map(opening).collect()
    }

    fn turn(&self) -> Option<usize> {
        self.riders.iter().position(|rider| rider.status == Status::Due)
    }

    fn receive(&mut self, seat: usize, line: &[u8], send: &mut [Vec<u8>]) -> Result<(), Outcome> {
        let Some(way) = Direction::parse(line, false) else {
            let cause = format!("{} is no move; write north, south, west or east", quote(line));
            let round = self.riders[seat].moves + 1;
            return Err(Outcome::new(Verdict::BadOutput, format!("round {round}: {cause}")));
        };
        self.riders[seat].status = Status::Moving(way);
        self.end_round(send);
        Ok(())
    }

    fn fail(&mut self, seat: usize, _: Verdict, send: &mut [Vec<u8>]) {
        self.riders[seat].status = Status::Failed;
        self.grid.cells[self.riders[seat].cell] = POST;
        self.end_round(send);
    }

    fn outcome(&self, seat: usize) -> Outcome {
        let Rider { cell, status, moves } = self.riders[seat];
        let message = match status {
            Status::Crashed(obstacle) => {
                format!("ran into {obstacle} in round {}, at {}", moves + 1, self.grid.name(cell))
            }
            _ => format!("the last one in, after {}", plural(moves, "move")),
        };
        self.describe(seat, Outcome::new(Verdict::Accepted, message).score(moves as f64))
    }

    fn describe(&self, seat: usize, outcome: Outcome) -> Outcome {
        outcome.detail("steps", self.riders[seat].moves)
    }

    fn map(&self) -> Option<Map> {
        let tile = |&cell: &u8| if cell == FLOOR { Tile::Floor } else { Tile::Wall };
        let rows = self.first.cells.chunks(self.first.width);
        let tiles = rows.map(|row| row.iter().map(tile).collect()).collect();
        Some(Map { tiles, has_trails: true, ..Map::default() })
    }

    fn frame(&self, seat: usize) -> Option<Frame> {
        let Rider { cell, status, .. } = self.riders[seat];
        let is_out = matches!(status, Status::Crashed(_) | Status::Failed);
        let mut visible = Vec::new();
        if !is_out {
            self.sight.each_visible(&self.grid, cell, |seen| visible.push(seen));
        }
        Some(Frame {
            position: self.grid.position(cell),
            visible,
            mark: is_out.then_some(Mark::Out),
        })
    }
}
