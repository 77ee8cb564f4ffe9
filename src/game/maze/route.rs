//! Shortest ways through a map that is known in full.

use std::collections::VecDeque;

use super::grid::{Direction, Grid};

/// The cells of a shortest win, from the start on.
pub(super) fn shortest_win(grid: &Grid, start: usize) -> Option<Vec<usize>> {
    /// How the search first reached a cell.
    #[derive(Clone, Copy)]
    struct Arrival {
        by: Direction,
        had_treasure: bool,
    }
    // Each cell is searched twice: without the treasure, and with it.
    let mut arrivals = vec![[None::<Arrival>; 2]; grid.cells.len()];
    let mut queue = VecDeque::from([(start, false)]);
    let exit = loop {
        let (cell, had_treasure) = queue.pop_front()?;
        if had_treasure && grid.is_border(cell) {
            break cell;
        }
        for (by, next) in grid.moves(cell) {
            let has_treasure = had_treasure || grid.is_treasure(next);
            let arrival = &mut arrivals[next][usize::from(has_treasure)];
            if arrival.is_none() {
                *arrival = Some(Arrival { by, had_treasure });
                queue.push_back((next, has_treasure));
            }
        }
    };
    let mut route = vec![exit];
    let (mut cell, mut has_treasure) = (exit, true);
    while (cell, has_treasure) != (start, false) {
        let arrival = arrivals[cell][usize::from(has_treasure)]?;
        (cell, has_treasure) = (grid.step(cell, arrival.by.turned(2))?, arrival.had_treasure);
        route.push(cell);
    }
    route.reverse();
    Some(route)
}

/// The commands that walk a route, one a line.
pub(super) fn commands(grid: &Grid, route: &[usize]) -> String {
    let direction = |pair: &[usize]| grid.moves(pair[0]).find(|&(_, next)| next == pair[1]);
    route.windows(2).filter_map(direction).flat_map(|(by, _)| [by.word(), "\n"]).collect()
}

/// The moves to each cell from the nearest of `starts`, or `u32::MAX` if there is no way.
pub(super) fn distances(grid: &Grid, starts: &[usize]) -> Vec<u32> {
    let mut distances = vec![u32::MAX; grid.cells.len()];
    starts.iter().for_each(|&start| distances[start] = 0);
    let mut queue = VecDeque::from(starts.to_vec());
    while let Some(cell) = queue.pop_front() {
        for (_, next) in grid.moves(cell) {
            if distances[next] == u32::MAX {
                distances[next] = distances[cell] + 1;
                queue.push_back(next);
            }
        }
    }
    distances
}

/// For each cell, the first move of a shortest way to the nearest of some goals.
pub(super) struct Signposts(Vec<Sign>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    NoWay,
    Here,
    Go(Direction),
}

impl Signposts {
    /// Ways to the cells that are goals, over the open cells that are `allowed`.
    pub(super) fn new(
        grid: &Grid,
        is_goal: impl Fn(usize) -> bool,
        allowed: impl Fn(usize) -> bool,
    ) -> Self {
        let mut signs = vec![Sign::NoWay; grid.cells.len()];
        let mut queue: VecDeque<_> =
            grid.all().filter(|&cell| is_goal(cell) && allowed(cell)).collect();
        for &goal in &queue {
            signs[goal] = Sign::Here;
        }
        while let Some(cell) = queue.pop_front() {
            for (direction, next) in grid.moves(cell) {
                if signs[next] == Sign::NoWay && allowed(next) {
                    signs[next] = Sign::Go(direction.turned(2));
                    queue.push_back(next);
                }
            }
        }
        Self(signs)
    }

    pub(super) fn at(&self, cell: usize) -> Sign {
        self.0[cell]
    }
}

/// The ways to the two things that a win needs.
pub(super) struct Goals {
    pub(super) treasure: Signposts,
    pub(super) exit: Signposts,
}

impl Goals {
    pub(super) fn new(grid: &Grid) -> Self {
        Self {
            treasure: Signposts::new(grid, |cell| grid.is_treasure(cell), |_| true),
            exit: Signposts::new(grid, |cell| grid.is_exit(cell), |_| true),
        }
    }

    pub(super) fn can_win_from(&self, cell: usize) -> bool {
        self.treasure.at(cell) != Sign::NoWay && self.exit.at(cell) != Sign::NoWay
    }
}
