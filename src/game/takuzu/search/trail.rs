//! The cells filled so far, in order, each with its reason.

use crate::game::Position;
use crate::game::takuzu::board::{Axis, Board, Colour, MAX_SIDE};

/// The fact that a cell has a colour. Cells are numbered as if every row were of the greatest
/// length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Fact(u16);

impl Fact {
    pub(super) fn of(cell: usize, colour: Colour) -> Self {
        Self((cell << 1 | colour) as u16)
    }

    pub(super) fn at((row, column): Position, colour: Colour) -> Self {
        Self::of(row * MAX_SIDE + column, colour)
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    pub(super) fn cell(self) -> usize {
        self.index() >> 1
    }

    pub(super) fn colour(self) -> Colour {
        self.index() & 1
    }

    pub(super) fn position(self) -> Position {
        (self.cell() / MAX_SIDE, self.cell() % MAX_SIDE)
    }

    pub(super) fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Why a fact holds.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Reason {
    /// The fact was given or decided, or its reason is no longer needed.
    #[default]
    Assumed,
    /// The other colour would make three in a row with these two facts.
    Pair(Fact, Fact),
    /// The cell's line along this axis has no room for the other colour there.
    Crowded(Axis),
    /// The other colour would complete the nogood of this number.
    Nogood(u32),
}

/// When and why a cell was filled.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Origin {
    /// How many decisions had been made when the cell was filled.
    pub(super) level: u16,
    /// The index of the cell's fact among all the facts.
    pub(super) time: u16,
    pub(super) reason: Reason,
}

pub(super) struct Trail {
    pub(super) board: Board,
    pub(super) facts: Vec<Fact>,
    /// How many of the facts have been followed up.
    pub(super) followed: usize,
    /// By axis and colour: the lines that gained a cell since they were last counted.
    pub(super) uncounted: [[u64; 2]; 2],
    /// Whether each fact holds, by the fact's number.
    holds: Vec<bool>,
    /// The origin of each filled cell, by the cell's number.
    origins: Vec<Origin>,
    /// The index of each decision among the facts.
    decisions: Vec<usize>,
}

impl Trail {
    pub(super) fn new(board: &Board) -> Self {
        let cells = board.size.height * MAX_SIDE;
        let mut trail = Self {
            board: Board::empty(board.size),
            facts: Vec::with_capacity(board.size.cells()),
            followed: 0,
            uncounted: [[0; 2]; 2],
            holds: vec![false; 2 * cells],
            origins: vec![Origin::default(); cells],
            decisions: Vec::new(),
        };
        for (position, colour) in board.givens() {
            trail.push(Fact::at(position, colour), Reason::Assumed);
        }
        trail
    }

    /// One more than the highest number of a cell.
    pub(super) fn cell_bound(&self) -> usize {
        self.origins.len()
    }

    pub(super) fn level(&self) -> usize {
        self.decisions.len()
    }

    pub(super) fn holds(&self, fact: Fact) -> bool {
        self.holds[fact.index()]
    }

    pub(super) fn is_filled(&self, cell: usize) -> bool {
        self.holds(Fact::of(cell, 0)) || self.holds(Fact::of(cell, 1))
    }

    pub(super) fn is_full(&self) -> bool {
        self.facts.len() == self.board.size.cells()
    }

    pub(super) fn origin(&self, fact: Fact) -> Origin {
        self.origins[fact.cell()]
    }

    pub(super) fn last_decision(&self) -> Option<Fact> {
        self.decisions.last().map(|&time| self.facts[time])
    }

    pub(super) fn decide(&mut self, fact: Fact) {
        self.decisions.push(self.facts.len());
        self.push(fact, Reason::Assumed);
    }

    pub(super) fn push(&mut self, fact: Fact, reason: Reason) {
        let ((row, column), colour) = (fact.position(), fact.colour());
        self.board.fill((row, column), colour);
        self.uncounted[Axis::Row as usize][colour] |= 1 << row;
        self.uncounted[Axis::Column as usize][colour] |= 1 << column;
        self.holds[fact.index()] = true;
        let (level, time) = (self.level() as u16, self.facts.len() as u16);
        self.origins[fact.cell()] = Origin { level, time, reason };
        self.facts.push(fact);
    }

    /// Empties every cell that was filled at a deeper level.
    pub(super) fn undo_above(&mut self, level: usize, mut undone: impl FnMut(Fact)) {
        let Some(&kept) = self.decisions.get(level) else { return };
        for fact in self.facts.drain(kept..) {
            self.board.clear(fact.position());
            self.holds[fact.index()] = false;
            undone(fact);
        }
        self.decisions.truncate(level);
        self.followed = kept;
        self.uncounted = [[0; 2]; 2];
    }

    /// Drops every reason, so that nogoods can be renumbered.
    pub(super) fn forget_reasons(&mut self) {
        for fact in &self.facts {
            self.origins[fact.cell()].reason = Reason::Assumed;
        }
    }
}
