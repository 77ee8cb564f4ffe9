//! The engine: one player's walk through one maze.

use super::grid::{Direction, Grid};
use super::route::shortest_win;
use super::sight::Sight;
use crate::game::{Frame, Map, Mark, Opening, Outcome, Rules, State, Tile, Verdict};
use crate::text::{plural, quote};

/// Where a player is, and whether it has been on the treasure.
#[derive(Debug, Clone, Copy)]
pub(super) struct Walker {
    pub(super) cell: usize,
    pub(super) has_treasure: bool,
}

impl Walker {
    pub(super) fn new(start: usize) -> Self {
        Self { cell: start, has_treasure: false }
    }

    /// Takes one step. `None` stands for a line that is no command.
    pub(super) fn walk(&mut self, grid: &Grid, direction: Option<Direction>) -> Option<Mark> {
        let Some(next) = direction.and_then(|direction| grid.step(self.cell, direction)) else {
            return Some(Mark::Invalid);
        };
        self.cell = next;
        let collects = !self.has_treasure && grid.is_treasure(next);
        self.has_treasure |= collects;
        collects.then_some(Mark::Treasure)
    }

    pub(super) fn has_won(self, grid: &Grid) -> bool {
        self.has_treasure && grid.is_border(self.cell)
    }
}

/// The rules that shape the dialogue.
#[derive(Debug, Clone, Copy)]
pub(super) struct Protocol {
    pub(super) sight: Sight,
    pub(super) says_continue: bool,
    pub(super) short_commands: bool,
}

impl Protocol {
    pub(super) fn new(rules: &Rules) -> Self {
        Self {
            sight: Sight {
                radius: rules.get("radius").unwrap_or(1),
                shadows: rules.text("sight") == Some("line"),
            },
            says_continue: rules.text("dialect") != Some("example"),
            short_commands: rules.is_on("short-commands"),
        }
    }

    /// Appends what the engine says to a player who has made `steps` steps.
    pub(super) fn reply(self, grid: &Grid, walker: Walker, steps: u64, send: &mut Vec<u8>) {
        if walker.has_won(grid) {
            send.extend_from_slice(format!("finished\n{steps}\n").as_bytes());
            return;
        }
        if self.says_continue {
            send.extend_from_slice(b"continue\n");
        }
        self.sight.draw(grid, walker.cell, send);
        send.extend_from_slice(b".\n");
    }
}

pub(super) fn default_max_moves(grid: &Grid) -> u64 {
    (20 * grid.open_cells()).max(1000)
}

pub(super) struct Walk {
    grid: Grid,
    protocol: Protocol,
    max_moves: u64,
    best_route: Vec<usize>,
    walker: Walker,
    steps: u64,
    invalid_moves: u64,
    mark: Option<Mark>,
    /// The first line that was no command, quoted: the likeliest reason for a loss.
    first_unknown: Option<String>,
}

impl Walk {
    /// `None` if the maze cannot be won.
    pub(super) fn new(grid: Grid, start: usize, rules: &Rules) -> Option<Self> {
        Some(Self {
            best_route: shortest_win(&grid, start)?,
            protocol: Protocol::new(rules),
            max_moves: rules.get("max-moves").unwrap_or_else(|| default_max_moves(&grid)),
            grid,
            walker: Walker::new(start),
            steps: 0,
            invalid_moves: 0,
            mark: None,
            first_unknown: None,
        })
    }

    fn optimal(&self) -> u64 {
        self.best_route.len() as u64 - 1
    }

    fn won(&self) -> Outcome {
        let (steps, optimal) = (plural(self.steps, "step"), self.optimal());
        Outcome::new(Verdict::Accepted, format!("won in {steps}; the fewest is {optimal}"))
            .score(optimal as f64 / self.steps as f64)
    }

    fn out_of_moves(&self) -> Outcome {
        let lack = match self.walker.has_treasure {
            true => "it has the treasure but reached no exit with it",
            false => "it never reached the treasure",
        };
        let mut message = format!("no win in {}: {lack}", plural(self.steps, "step"));
        if self.invalid_moves > 0 {
            message += &format!("; {} changed nothing", plural(self.invalid_moves, "move"));
        }
        if let Some(line) = &self.first_unknown {
            message += &format!("; {line} is no command");
        }
        Outcome::new(Verdict::MoveLimit, message)
    }
}

impl State for Walk {
    fn open(&mut self) -> Opening {
        let mut input = Vec::new();
        self.protocol.reply(&self.grid, self.walker, 0, &mut input);
        Opening::input(input)
    }

    fn receive(&mut self, written: &[u8], send: &mut Vec<u8>) -> Option<Outcome> {
        let direction = Direction::parse(written, self.protocol.short_commands);
        if direction.is_none() {
            self.first_unknown.get_or_insert_with(|| quote(written));
        }
        self.mark = self.walker.walk(&self.grid, direction);
        self.steps += 1;
        self.invalid_moves += u64::from(self.mark == Some(Mark::Invalid));
        let won = self.walker.has_won(&self.grid);
        if !won && self.steps >= self.max_moves {
            return Some(self.describe(self.out_of_moves()));
        }
        self.protocol.reply(&self.grid, self.walker, self.steps, send);
        won.then(|| self.describe(self.won()))
    }

    fn describe(&self, outcome: Outcome) -> Outcome {
        outcome
            .detail("steps", self.steps)
            .detail("optimal", self.optimal())
            .detail("invalid_moves", self.invalid_moves)
    }

    fn map(&self) -> Option<Map> {
        Some(map(&self.grid, &self.best_route))
    }

    fn frame(&self) -> Option<Frame> {
        let mut visible = Vec::new();
        self.protocol.sight.each_visible(&self.grid, self.walker.cell, |seen| visible.push(seen));
        visible.sort_unstable();
        visible.dedup();
        Some(Frame { position: self.grid.position(self.walker.cell), visible, mark: self.mark })
    }
}

/// A grid as the viewers take it.
pub(super) fn map(grid: &Grid, route: &[usize]) -> Map {
    let tile = |cell| match cell {
        _ if !grid.is_open(cell) => Tile::Wall,
        _ if grid.is_treasure(cell) => Tile::Treasure,
        _ if grid.is_border(cell) => Tile::Exit,
        _ => Tile::Floor,
    };
    let row = |row| (0..grid.width).map(|column| tile(grid.cell((row, column)))).collect();
    Map {
        tiles: (0..grid.height).map(row).collect(),
        route: route.iter().map(|&cell| grid.position(cell)).collect(),
        ..Map::default()
    }
}
