//! The parts of a map that walls keep apart.

use std::collections::VecDeque;

use crate::game::maze::grid::Grid;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Region {
    pub(super) inner_floor: u32,
    pub(super) has_treasure: bool,
    pub(super) has_exit: bool,
}

pub(super) struct Regions {
    labels: Vec<u32>,
    /// By label. Label 0 is the walls, which hold nothing.
    pub(super) list: Vec<Region>,
}

impl Regions {
    pub(super) fn new(grid: &Grid) -> Self {
        let mut labels = vec![0; grid.cells.len()];
        let mut list = vec![Region::default()];
        let mut queue = VecDeque::new();
        for first in grid.all() {
            if labels[first] != 0 || !grid.is_open(first) {
                continue;
            }
            let (label, mut region) = (list.len() as u32, Region::default());
            labels[first] = label;
            queue.push_back(first);
            while let Some(cell) = queue.pop_front() {
                region.inner_floor += u32::from(grid.is_inner_floor(cell));
                region.has_treasure |= grid.is_treasure(cell);
                region.has_exit |= grid.is_border(cell);
                for (_, next) in grid.moves(cell) {
                    if labels[next] == 0 {
                        labels[next] = label;
                        queue.push_back(next);
                    }
                }
            }
            list.push(region);
        }
        Self { labels, list }
    }

    pub(super) fn label(&self, cell: usize) -> usize {
        self.labels[cell] as usize
    }
}
