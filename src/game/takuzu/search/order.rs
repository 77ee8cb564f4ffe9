//! Which cell to decide next: the one most involved in recent conflicts.

use super::trail::Fact;
use crate::game::takuzu::board::Board;

/// How much more a conflict counts than the one before it.
const GROWTH: f32 = 1.05;
const RESCALE_AT: f32 = 1e30;

#[derive(Clone, Copy, Default)]
struct Cell {
    activity: f32,
    /// The cell's index in the heap.
    slot: Option<u16>,
    last_fact: Option<Fact>,
}

pub(super) struct Order {
    cells: Vec<Cell>,
    /// A binary heap, most active first, that holds at least every empty cell.
    heap: Vec<u16>,
    reward: f32,
}

impl Order {
    pub(super) fn new(board: &Board, cells: usize) -> Self {
        let mut order = Self { cells: vec![Cell::default(); cells], heap: Vec::new(), reward: 1.0 };
        let empty = board.size.positions().filter(|&position| board.get(position).is_none());
        for (rank, position) in empty.enumerate() {
            let cell = Fact::at(position, 0).cell();
            // Until conflicts say otherwise, the board fills in row order.
            order.cells[cell].activity = 0.01 / (rank + 1) as f32;
            order.insert(cell);
        }
        order
    }

    /// The most active cell that `is_empty`. There must be one.
    pub(super) fn next(&mut self, is_empty: impl Fn(usize) -> bool) -> usize {
        loop {
            let cell = usize::from(self.heap.swap_remove(0));
            self.cells[cell].slot = None;
            self.sink_first();
            if is_empty(cell) {
                return cell;
            }
        }
    }

    /// What the cell held when it was last filled.
    pub(super) fn last_fact(&self, cell: usize) -> Option<Fact> {
        self.cells[cell].last_fact
    }

    /// Takes back a cell that has been emptied.
    pub(super) fn put_back(&mut self, fact: Fact) {
        self.cells[fact.cell()].last_fact = Some(fact);
        if self.cells[fact.cell()].slot.is_none() {
            self.insert(fact.cell());
        }
    }

    pub(super) fn favour(&mut self, cell: usize) {
        self.cells[cell].activity += self.reward;
        if let Some(slot) = self.cells[cell].slot {
            self.raise(slot.into());
        }
    }

    /// Makes the conflicts so far count for less.
    pub(super) fn age(&mut self) {
        self.reward *= GROWTH;
        if self.reward > RESCALE_AT {
            self.reward /= RESCALE_AT;
            self.cells.iter_mut().for_each(|cell| cell.activity /= RESCALE_AT);
        }
    }

    fn insert(&mut self, cell: usize) {
        self.heap.push(cell as u16);
        self.raise(self.heap.len() - 1);
    }

    fn activity(&self, cell: u16) -> f32 {
        self.cells[usize::from(cell)].activity
    }

    fn place(&mut self, slot: usize, cell: u16) {
        self.heap[slot] = cell;
        self.cells[usize::from(cell)].slot = Some(slot as u16);
    }

    fn raise(&mut self, mut slot: usize) {
        let cell = self.heap[slot];
        while slot > 0 && self.activity(self.heap[(slot - 1) / 2]) < self.activity(cell) {
            self.place(slot, self.heap[(slot - 1) / 2]);
            slot = (slot - 1) / 2;
        }
        self.place(slot, cell);
    }

    fn sink_first(&mut self) {
        let Some(&cell) = self.heap.first() else { return };
        let mut slot = 0;
        while let Some(&left) = self.heap.get(2 * slot + 1) {
            let right = self.heap.get(2 * slot + 2);
            let goes_right = right.is_some_and(|&right| self.activity(right) > self.activity(left));
            let child = 2 * slot + 1 + usize::from(goes_right);
            if self.activity(self.heap[child]) <= self.activity(cell) {
                break;
            }
            self.place(slot, self.heap[child]);
            slot = child;
        }
        self.place(slot, cell);
    }
}
