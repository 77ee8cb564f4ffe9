//! A player that maps what it sees, and walks to the nearest place that can show it more.

use super::View;
use crate::game::maze::grid::{Direction, FLOOR, MAX_SIDE, PLAYER, TREASURE, UNSEEN, is_wall};

/// The chart holds the largest maze around any start. Its untouched pages cost no memory.
const SIDE: usize = 2 * MAX_SIDE + 3;
const UNKNOWN: u8 = 0;

pub(super) struct Explorer {
    chart: Vec<u8>,
    here: usize,
    /// For each direction, the map's outermost row or column, once that is known.
    edges: [Option<usize>; 4],
    sees_through_walls: bool,
    has_seen_treasure: bool,
    has_treasure: bool,
    /// The moves to `target`, last first.
    plan: Vec<Direction>,
    target: usize,
    /// For each cell in `queue`, one more than the direction by which the search entered that cell.
    entered_by: Vec<u8>,
    queue: Vec<u32>,
}

impl Explorer {
    pub(super) fn new() -> Self {
        let here = SIDE * SIDE / 2;
        Self {
            chart: vec![UNKNOWN; SIDE * SIDE],
            here,
            edges: [None; 4],
            sees_through_walls: false,
            has_seen_treasure: false,
            has_treasure: false,
            plan: Vec::new(),
            target: here,
            entered_by: vec![0; SIDE * SIDE],
            queue: Vec::new(),
        }
    }

    pub(super) fn choose(&mut self, view: &View) -> Option<Direction> {
        let has_news = self.record(view) | self.find_edges(view);
        if !self.has_treasure && self.chart[self.here] == TREASURE {
            self.has_treasure = true;
            // A known exit is searched for without a limit.
            self.search(usize::MAX);
        } else if has_news
            || self.plan.is_empty()
            || !(self.is_goal(self.target) || self.is_frontier(self.target))
        {
            // A goal in view may be walled off, so its search is limited to the size of a view.
            self.search(if self.has_seen_treasure { view.cells.len() } else { 0 });
        }
        let direction = self.plan.pop()?;
        self.here = next(self.here, direction);
        Some(direction)
    }

    /// Copies a view to the chart, and tells whether it shows a treasure for the first time.
    fn record(&mut self, view: &View) -> bool {
        let mut found_treasure = false;
        let radius = view.radius;
        for (down, row) in (-radius..).zip(view.cells.chunks(2 * radius as usize + 1)) {
            let chart_row = (self.here / SIDE).wrapping_add_signed(down);
            for (right, &seen) in (-radius..).zip(row).filter(|&(_, &seen)| seen != UNSEEN) {
                let chart_column = (self.here % SIDE).wrapping_add_signed(right);
                if [chart_row, chart_column].iter().all(|line| (1..SIDE - 1).contains(line)) {
                    let known = &mut self.chart[chart_row * SIDE + chart_column];
                    if *known == UNKNOWN {
                        *known = if seen == PLAYER { FLOOR } else { seen };
                        found_treasure |= seen == TREASURE;
                    }
                }
            }
        }
        self.has_seen_treasure |= found_treasure;
        found_treasure
    }

    /// Finds the map's edges: a `?` in a straight line with no wall before it is off the map.
    fn find_edges(&mut self, view: &View) -> bool {
        let before = self.edges;
        for direction in Direction::ALL {
            let (down, right) = direction.offset();
            let (mut cell, mut behind_wall) = (self.here, false);
            for distance in 1..=view.radius {
                let seen = view.at((down * distance, right * distance));
                if seen == UNSEEN {
                    if !behind_wall || self.sees_through_walls {
                        self.edges[direction as usize] = Some(line(cell, direction));
                    }
                    break;
                }
                self.sees_through_walls |= behind_wall;
                behind_wall |= is_wall(seen);
                cell = next(cell, direction);
            }
        }
        self.edges != before
    }

    fn is_on_edge(&self, cell: usize, direction: Direction) -> bool {
        self.edges[direction as usize] == Some(line(cell, direction))
    }

    fn is_goal(&self, cell: usize) -> bool {
        match self.has_treasure {
            true => Direction::ALL.into_iter().any(|way| self.is_on_edge(cell, way)),
            false => self.chart[cell] == TREASURE,
        }
    }

    /// Whether standing on a cell would show new cells, or show that the cell is an exit.
    fn is_frontier(&self, cell: usize) -> bool {
        let is_unknown = |way| self.chart[next(cell, way)] == UNKNOWN;
        Direction::ALL.into_iter().any(|way| is_unknown(way) && !self.is_on_edge(cell, way))
    }

    /// Plans a way to the nearest frontier, or to a goal found within `patience` more cells.
    fn search(&mut self, mut patience: usize) {
        let mut target = None;
        self.queue.push(self.here as u32);
        self.entered_by[self.here] = 1;
        let mut searched = 0;
        while let Some(cell) = self.queue.get(searched).map(|&cell| cell as usize) {
            searched += 1;
            if self.is_goal(cell) {
                target = Some(cell);
                break;
            }
            target = target.or_else(|| self.is_frontier(cell).then_some(cell));
            if target.is_some() {
                let Some(left) = patience.checked_sub(1) else { break };
                patience = left;
            }
            for direction in Direction::ALL {
                let next = next(cell, direction);
                if self.entered_by[next] == 0 && matches!(self.chart[next], FLOOR | TREASURE) {
                    self.entered_by[next] = direction as u8 + 1;
                    self.queue.push(next as u32);
                }
            }
        }
        self.target = target.unwrap_or(self.here);
        self.plan.clear();
        let mut cell = self.target;
        while cell != self.here {
            let direction = Direction::ALL[usize::from(self.entered_by[cell] - 1)];
            self.plan.push(direction);
            cell = next(cell, direction.turned(2));
        }
        for cell in self.queue.drain(..) {
            self.entered_by[cell as usize] = 0;
        }
    }
}

fn next(cell: usize, direction: Direction) -> usize {
    let (down, right) = direction.offset();
    cell.wrapping_add_signed(down * SIDE as isize + right)
}

/// A cell's row for north and south, and its column for east and west.
fn line(cell: usize, direction: Direction) -> usize {
    match direction {
        Direction::North | Direction::South => cell / SIDE,
        Direction::East | Direction::West => cell % SIDE,
    }
}
