//! The moves that the referee makes, chosen to try every rule of the game.
//!
//! Stored transcripts are verified against them, so they can change only under a new value of the
//! `probes` rule.

use crate::game::Rules;
use crate::game::maze::grid::{Direction, Grid, is_wall};
use crate::game::maze::play::Walker;
use crate::game::maze::route::{Goals, Sign, Signposts};

/// How long the referee walks about when the start leaves it no way to win.
const IDLE_STEPS: usize = 16;
/// The fewest steps of a thorough tour, which are more than a byte can count.
const LEAST_STEPS: u64 = 300;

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
    /// A word that starts with no command's letter.
    Nonsense,
    /// A word that an engine takes for a command if it compares too little of it.
    Lookalike(&'static str),
}

/// By direction: a word with the command's first letter and length, and one that starts with it.
const LOOKALIKES: [[&str; 2]; 4] =
    [["nudge", "northern"], ["else", "eastern"], ["sleep", "southern"], ["wait", "western"]];

impl Move {
    pub(super) fn line(self, short_commands: bool) -> &'static str {
        let word = match self {
            Self::Go(direction) => direction.word(),
            Self::Nonsense => "xyzzy",
            Self::Lookalike(word) => word,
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
    /// Nonsense where the way ahead is open, in case the engine repeats its last move.
    NonsenseOnTheWay,
    Bump {
        direction: Direction,
        wall: u8,
    },
    /// A bump away from the treasure, so that an engine that drops it cannot pick it up again.
    BumpWithTreasure,
    /// A word that is no command, where the engine would be seen to take it for this direction.
    WordBesideOpening(Direction, Move),
    /// Makes the steps on the treasure an even number, in case the engine toggles it at each.
    WaitOnSecondVisit,
}

/// How far a thorough tour has got with the treasure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Detour {
    /// The tour walks up to the treasure and turns back, in case the engine takes it from there.
    Approach,
    /// The tour takes the treasure and steps off it.
    StepOff,
    /// The tour steps this way onto the treasure again, in case the engine loses it then.
    StepBack(Direction),
    Done,
}

pub(super) struct Tour {
    goals: Goals,
    /// The ways to an exit that pass no treasure.
    early_exit: Signposts,
    tried: Vec<Probe>,
    idle_steps: usize,
    heading: Option<Direction>,
    is_thorough: bool,
    /// Whether the tour sends words that look like commands. A one-letter command has no such
    /// words.
    has_lookalikes: bool,
    detour: Detour,
}

impl Tour {
    pub(super) fn new(grid: &Grid, goals: Goals, rules: &Rules) -> Self {
        let early_exit =
            Signposts::new(grid, |cell| grid.is_exit(cell), |cell| !grid.is_treasure(cell));
        let is_thorough = rules.text("probes") == Some("thorough");
        Self {
            goals,
            early_exit,
            tried: Vec::new(),
            idle_steps: 0,
            heading: None,
            is_thorough,
            has_lookalikes: !rules.is_on("short-commands"),
            detour: if is_thorough { Detour::Approach } else { Detour::Done },
        }
    }

    /// The guess that the moves are chosen for: the first that can win, or else the first.
    pub(super) fn lead(&self, guesses: &[Guess]) -> Guess {
        *guesses.iter().find(|guess| self.goals.can_win_from(guess.start)).unwrap_or(&guesses[0])
    }

    /// The move that follows `steps` steps, or `None` when there is nothing left to try.
    pub(super) fn next(&mut self, grid: &Grid, guess: &Guess, steps: u64) -> Option<Move> {
        let next = self.probe(grid, guess.walker).or_else(|| {
            let way = self.detour(grid, guess.walker).or_else(|| self.onwards(grid, guess));
            let mut walker = guess.walker;
            walker.walk(grid, way);
            match self.is_thorough && steps + 1 < LEAST_STEPS && walker.has_won(grid) {
                true => Some(Move::Nonsense),
                false => way.or_else(|| self.idle()).map(Move::Go),
            }
        });
        if let Some(Move::Go(direction)) = next {
            self.heading = Some(direction);
        }
        next
    }

    fn probe(&mut self, grid: &Grid, Walker { cell, has_treasure }: Walker) -> Option<Move> {
        let beside = |direction: Direction| Some(grid.cells[grid.beside(cell, direction)?]);
        let walls = || {
            Direction::ALL
                .into_iter()
                .filter_map(|way| Some((way, beside(way).filter(|&wall| is_wall(wall))?)))
        };
        let bumps =
            walls().map(|(direction, wall)| (Probe::Bump { direction, wall }, Move::Go(direction)));
        let stays_away = !grid.is_treasure(cell) && !matches!(self.detour, Detour::StepBack(_));
        let laden = walls().filter(|_| has_treasure && stays_away);
        let is_way_open = self.heading.and_then(beside).is_some_and(|ahead| !is_wall(ahead));
        let words = grid.moves(cell).filter(|_| self.is_thorough).flat_map(|(way, _)| {
            let lookalikes = LOOKALIKES[way as usize].into_iter().filter(|_| self.has_lookalikes);
            let words = [Move::Nonsense].into_iter().chain(lookalikes.map(Move::Lookalike));
            words.map(move |word| (Probe::WordBesideOpening(way, word), word))
        });
        let is_back = self.is_thorough && self.detour == Detour::Done && grid.is_treasure(cell);
        let mut probes =
            (is_way_open.then_some((Probe::NonsenseOnTheWay, Move::Nonsense)).into_iter())
                .chain(bumps)
                .chain(laden.map(|(direction, _)| (Probe::BumpWithTreasure, Move::Go(direction))))
                .chain([(Probe::Nonsense { has_treasure }, Move::Nonsense)])
                .chain(words)
                .chain(is_back.then_some((Probe::WaitOnSecondVisit, Move::Nonsense)));
        let (probe, action) = probes.find(|(probe, _)| !self.tried.contains(probe))?;
        drop(probes);
        self.tried.push(probe);
        Some(action)
    }

    /// The detour's next move, if the detour has one at this cell.
    fn detour(&mut self, grid: &Grid, Walker { cell, has_treasure }: Walker) -> Option<Direction> {
        let (way, next) = match (self.detour, self.goals.treasure.at(cell)) {
            (Detour::Approach, Sign::Go(way)) if !grid.is_treasure(grid.step(cell, way)?) => {
                (Some(way), Detour::Approach)
            }
            (Detour::Approach, _) => (None, Detour::StepOff),
            (Detour::StepOff, _) if has_treasure && grid.is_treasure(cell) => {
                let off = grid.moves(cell).find(|&(_, next)| grid.is_inner_floor(next));
                off.map_or((None, Detour::Done), |(way, _)| {
                    (Some(way), Detour::StepBack(way.turned(2)))
                })
            }
            (Detour::StepBack(way), _) => (Some(way), Detour::Done),
            (unchanged, _) => (None, unchanged),
        };
        self.detour = next;
        way
    }

    /// Leads to an exit without the treasure and off the map's edge, then to the treasure, then out.
    fn onwards(&self, grid: &Grid, guess: &Guess) -> Option<Direction> {
        let Walker { cell, has_treasure } = guess.walker;
        let sign = match self.early_exit.at(cell) {
            _ if has_treasure => self.goals.exit.at(cell),
            sign if sign == Sign::NoWay || guess.has_tried_to_leave => self.goals.treasure.at(cell),
            sign => sign,
        };
        match sign {
            Sign::Go(direction) => Some(direction),
            Sign::Here => Direction::ALL.into_iter().find(|&way| grid.beside(cell, way).is_none()),
            Sign::NoWay => None,
        }
    }

    fn idle(&mut self) -> Option<Direction> {
        self.idle_steps += 1;
        (self.idle_steps <= IDLE_STEPS).then(|| Direction::North.turned(self.idle_steps / 2))
    }
}
