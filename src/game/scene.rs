//! What a game hands to the viewers, which know no rules.

use std::cmp::Reverse;
use std::collections::HashMap;

/// A cell's row and column, counted from 0.
pub type Position = (usize, usize);

/// What a cell of a [`Map`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tile {
    /// The player can stand here.
    Floor,
    /// The player cannot.
    Wall,
    /// What the player is looking for.
    Treasure,
    /// Where the player can leave.
    Exit,
}

/// The unchanging world of a game in which a player walks about.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Map {
    /// The rows, all of one length.
    pub tiles: Vec<Vec<Tile>>,
    /// The cells of a best way to win, from the start on.
    pub route: Vec<Position>,
    /// Whether each cell that a player leaves becomes a wall.
    pub has_trails: bool,
    /// Whether the game makes the moves, and the program only answers them, as an engine does.
    /// A replay's step is then the game's command and the whole answer.
    pub is_walked_by_game: bool,
}

impl Map {
    /// Rows and columns.
    pub(crate) fn size(&self) -> [usize; 2] {
        [self.tiles.len(), self.tiles.first().map_or(0, Vec::len)]
    }
}

/// What sets one move apart on a replay's timeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// The treasure was collected.
    Treasure,
    /// The move changed nothing.
    Invalid,
    /// The player is out of the game. Its position is where that happened.
    Out,
}

/// Where things stand on a [`Map`] after the latest move.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// Where the player is.
    pub position: Position,
    /// The cells of the map that the player is shown from there.
    pub visible: Vec<Position>,
    /// What was special about the move.
    pub mark: Option<Mark>,
}

/// A puzzle's case or answer, as cells.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// What it shows, such as `answer`.
    pub title: String,
    /// The text of each cell.
    pub rows: Vec<Vec<String>>,
    /// The cells that break a rule.
    pub offending: Vec<Position>,
    /// The offending cells that the verdict names, if it names only some.
    pub named: Vec<Position>,
    /// The cells that came from the case.
    pub given: Vec<Position>,
    /// The cells of the case that the answer does not keep. Mark them in both tables.
    pub changed: Vec<Position>,
}

impl Table {
    /// A table with no cell marked.
    pub fn new(title: impl Into<String>, rows: Vec<Vec<String>>) -> Self {
        Self { title: title.into(), rows, ..Self::default() }
    }

    /// The offending cell to show first: where a faulty row crosses a faulty column, if one does.
    pub(crate) fn focus(&self) -> Option<Position> {
        let (mut rows, mut columns) = (HashMap::new(), HashMap::new());
        let cells = if self.named.is_empty() { &self.offending } else { &self.named };
        for &(row, column) in cells {
            *rows.entry(row).or_insert(0) += 1;
            *columns.entry(column).or_insert(0) += 1;
        }
        cells
            .iter()
            .copied()
            .min_by_key(|&(row, column)| (Reverse(rows[&row] + columns[&column]), row, column))
    }
}
