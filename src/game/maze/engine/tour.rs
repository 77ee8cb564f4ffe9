//! The moves that the referee makes, chosen to try every rule of the game.
//!
//! Stored transcripts are verified against them, so they can change only under a new rule.

use crate::game::maze::grid::{Direction, Grid, is_wall};
use crate::game::maze::play::Walker;
use crate::game::maze::route::{Goals, Sign, Signposts};

/// How long the referee walks about when the start leaves it no way to win.
const IDLE_STEPS: usize = 16;

/// A start that explains the dialogue so far, and what has followed from it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guess {
    pub(super) start: usize,
    pub(super) walker: Walker,
    pub(super) has_tried_to_leave: bool,
    pub(super) saw_hidden_cells: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Move {
    Go(Direction),
    Nonsense,
}

impl Move {
    /// Nonsense starts with no command's letter, so that it is nonsense to any engine.
    pub(super) fn line(self, short_commands: bool) -> &'static str {
        let word = match self {
            Self::Go(direction) => direction.word(),
            Self::Nonsense => "xyzzy",
        };
        if short_commands { &word[..1] } else { word }
    }
}

/// What the referee tries once each, as soon as it can.
#[derive(PartialEq)]
enum Probe {
    Nonsense {
        has_treasure: bool,
    },
    /// Where an engine that repeats its last move would show it.
    NonsenseOnTheWay,
    Bump {
        direction: Direction,
        wall: u8,
    },
    /// Away from the treasure, where an engine that drops it cannot pick it up again.
    BumpWithTreasure,
}

pub(super) struct Tour {
    goals: Goals,
    /// The ways to an exit that pass no treasure.
    early_exit: Signposts,
    tried: Vec<Probe>,
    idle_steps: usize,
    heading: Option<Direction>,
}

impl Tour {
    pub(super) fn new(grid: &Grid, goals: Goals) -> Self {
        let early_exit =
            Signposts::new(grid, |cell| grid.is_exit(cell), |cell| !grid.is_treasure(cell));
        Self { goals, early_exit, tried: Vec::new(), idle_steps: 0, heading: None }
    }

    /// The guess to act on: the same one for as long as it lasts, and one that can win if any can.
    pub(super) fn lead<'a>(&self, guesses: &'a [Guess]) -> Option<&'a Guess> {
        guesses.iter().find(|guess| self.goals.can_win_from(guess.start)).or(guesses.first())
    }

    /// The next move, or `None` when there is nothing left to try.
    pub(super) fn next(&mut self, grid: &Grid, guess: &Guess) -> Option<Move> {
        let probe = self.probe(grid, guess.walker);
        let next =
            probe.or_else(|| self.onwards(grid, guess).or_else(|| self.idle()).map(Move::Go));
        if let Some(Move::Go(direction)) = next {
            self.heading = Some(direction);
        }
        next
    }

    fn probe(&mut self, grid: &Grid, Walker { cell, has_treasure }: Walker) -> Option<Move> {
        let beside = |direction: Direction| {
            Some(grid.cells[grid.shifted(grid.position(cell), direction.offset())?])
        };
        let walls = || {
            Direction::ALL
                .into_iter()
                .filter_map(|way| Some((way, beside(way).filter(|&wall| is_wall(wall))?)))
        };
        let bumps =
            walls().map(|(direction, wall)| (Probe::Bump { direction, wall }, Move::Go(direction)));
        let laden = walls().filter(|_| has_treasure && !grid.is_treasure(cell));
        let is_way_open = self.heading.and_then(beside).is_some_and(|ahead| !is_wall(ahead));
        let mut probes =
            (is_way_open.then_some((Probe::NonsenseOnTheWay, Move::Nonsense)).into_iter())
                .chain(bumps)
                .chain(laden.map(|(direction, _)| (Probe::BumpWithTreasure, Move::Go(direction))))
                .chain([(Probe::Nonsense { has_treasure }, Move::Nonsense)]);
        let (probe, action) = probes.find(|(probe, _)| !self.tried.contains(probe))?;
        self.tried.push(probe);
        Some(action)
    }

    /// To an exit and against the map's edge with empty hands, then to the treasure, then out.
    fn onwards(&self, grid: &Grid, guess: &Guess) -> Option<Direction> {
        let Walker { cell, has_treasure } = guess.walker;
        let sign = match self.early_exit.at(cell) {
            _ if has_treasure => self.goals.exit.at(cell),
            sign if sign == Sign::NoWay || guess.has_tried_to_leave => self.goals.treasure.at(cell),
            sign => sign,
        };
        match sign {
            Sign::Go(direction) => Some(direction),
            Sign::Here => Direction::ALL.into_iter().find(|&way| leaves_map(grid, cell, way)),
            Sign::NoWay => None,
        }
    }

    fn idle(&mut self) -> Option<Direction> {
        self.idle_steps += 1;
        (self.idle_steps <= IDLE_STEPS).then(|| Direction::North.turned(self.idle_steps / 2))
    }
}

pub(super) fn leaves_map(grid: &Grid, cell: usize, direction: Direction) -> bool {
    grid.shifted(grid.position(cell), direction.offset()).is_none()
}
