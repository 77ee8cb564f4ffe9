//! A search that learns from its conflicts, as SAT solvers do, with the rules of Takuzu built in.
//!
//! It counts answers without storing them, by the method of Gebser, Kaufmann, Neumann and Schaub
//! ("Conflict-Driven Answer Set Enumeration", 2007): after an answer, the last decision is
//! reversed, and no jump back passes a reversed decision.

mod learn;
mod nogoods;
mod order;
mod propagate;
mod trail;

use super::board::{Axis, Board, Repeats};
use nogoods::Nogoods;
use order::Order;
use trail::{Fact, Reason, Trail};

/// Restarts come after this many conflicts, times the terms of the Luby sequence.
const RESTART_CONFLICTS: u64 = 100;

/// What a search found before it ended.
#[derive(Debug, Clone, Default)]
pub(super) struct Answers {
    pub(super) first: Option<Board>,
    pub(super) count: u64,
    /// Whether the steps ran out, so that there may be more answers.
    pub(super) gave_up: bool,
}

impl Answers {
    pub(super) fn proves_none(&self) -> bool {
        self.count == 0 && !self.gave_up
    }
}

pub(super) struct Search {
    trail: Trail,
    nogoods: Nogoods,
    order: Order,
    repeats: Repeats,
    /// The deepest level that holds a reversed decision.
    floor: usize,
    /// A measure of the work done, the same on every machine.
    steps: u64,
    /// Facts that cannot all hold, after a propagation that failed.
    conflict: Vec<Fact>,
    /// By cell: whether it is part of the conflict being traced.
    seen: Vec<bool>,
}

impl Search {
    pub(super) fn new(board: &Board, repeats: Repeats) -> Self {
        let trail = Trail::new(board);
        let cells = trail.cell_bound();
        Self {
            nogoods: Nogoods::new(cells),
            order: Order::new(board, cells),
            trail,
            repeats,
            floor: 0,
            steps: 0,
            conflict: Vec::new(),
            seen: vec![false; cells],
        }
    }

    pub(super) fn run(mut self, wanted: u64, allowed_steps: u64) -> Answers {
        let mut answers = Answers::default();
        let (mut restarts, mut conflicts) = (1, 0);
        while self.steps <= allowed_steps {
            if !self.propagate() {
                if self.trail.level() > self.floor {
                    self.learn();
                    conflicts += 1;
                } else if !self.reverse_last_decision() {
                    return answers;
                }
            } else if self.trail.is_full() {
                answers.first.get_or_insert_with(|| self.trail.board.clone());
                answers.count += 1;
                self.nogoods.expect_easy_answers();
                if answers.count == wanted || !self.reverse_last_decision() {
                    return answers;
                }
            } else if conflicts >= RESTART_CONFLICTS * luby(restarts) || self.nogoods.is_full() {
                (restarts, conflicts) = (restarts + 1, 0);
                self.jump_back(self.floor);
                self.nogoods.forget_the_worst(&mut self.trail);
            } else {
                self.decide();
            }
        }
        Answers { gave_up: true, ..answers }
    }

    fn decide(&mut self) {
        let board = &self.trail.board;
        let cell = self.order.next(|cell| !self.trail.is_filled(cell));
        let fact = self.order.last_fact(cell).unwrap_or_else(|| {
            // Try the colour that the cell's row and column have less of, which causes fewer conflicts.
            let (row, column) = Fact::of(cell, 0).position();
            let [first, second] = [0, 1].map(|colour| {
                board.line(Axis::Row, colour, row).count_ones()
                    + board.line(Axis::Column, colour, column).count_ones()
            });
            // A tie is broken by a hash, since a regular pattern would make lines repeat.
            let coin = (self.steps.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 63) as u32;
            Fact::of(cell, usize::from(first + coin > second))
        });
        self.trail.decide(fact);
    }

    /// Gives the last decision its other colour. Returns false when no decision is left.
    fn reverse_last_decision(&mut self) -> bool {
        let Some(decision) = self.trail.last_decision() else { return false };
        self.floor = self.trail.level() - 1;
        self.jump_back(self.floor);
        self.trail.push(decision.opposite(), Reason::Assumed);
        true
    }

    fn jump_back(&mut self, level: usize) {
        self.trail.undo_above(level, |fact| self.order.put_back(fact));
    }
}

/// Term `index` (from 1) of 1, 1, 2, 1, 1, 2, 4, ...
fn luby(mut index: u64) -> u64 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}
