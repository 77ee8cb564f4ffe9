//! What the player sees.

use super::grid::{Direction, Grid, PLAYER, UNSEEN};
use crate::game::Position;

#[derive(Debug, Clone, Copy)]
pub(super) struct Sight {
    pub(super) radius: usize,
    /// Whether walls hide what lies behind them.
    pub(super) shadows: bool,
}

impl Sight {
    /// Appends the rows of the view from a cell. It runs at every move, so it allocates nothing.
    pub(super) fn draw(self, grid: &Grid, cell: usize, out: &mut Vec<u8>) {
        if self.radius != 1 || grid.is_border(cell) {
            return self.draw_any(grid, cell, out);
        }
        // Nearly every view is this one, which is quicker to copy than to work out.
        for middle in [cell - grid.width, cell, cell + grid.width] {
            let row = &grid.cells[middle - 1..=middle + 1];
            let centre = if middle == cell { PLAYER } else { row[1] };
            out.extend_from_slice(&[row[0], centre, row[2], b'\n']);
        }
    }

    #[inline(never)]
    fn draw_any(self, grid: &Grid, cell: usize, out: &mut Vec<u8>) {
        let (row, column) = grid.position(cell);
        let (side, begin) = (2 * self.radius + 1, out.len());
        out.resize(begin + side * (side + 1), UNSEEN);
        let view = &mut out[begin..];
        for line in view.chunks_exact_mut(side + 1) {
            line[side] = b'\n';
        }
        let index =
            |(r, c): Position| (r + self.radius - row) * (side + 1) + c + self.radius - column;
        self.each_visible(grid, cell, |seen| view[index(seen)] = grid.cells[grid.cell(seen)]);
        view[index((row, column))] = PLAYER;
    }

    /// Calls `see` for each cell of the map that shows from a cell; some cells are seen twice.
    pub(super) fn each_visible(self, grid: &Grid, cell: usize, mut see: impl FnMut(Position)) {
        let origin = grid.position(cell);
        if self.shadows && self.radius > 1 {
            see(origin);
            for facing in Direction::ALL {
                let mut quadrant =
                    Quadrant { grid, origin, facing, radius: self.radius as isize, see: &mut see };
                quadrant.scan(1, Slope { across: -1, ahead: 1 }, Slope { across: 1, ahead: 1 });
            }
            return;
        }
        let span = |middle: usize, end: usize| {
            middle.saturating_sub(self.radius)..end.min(middle + self.radius + 1)
        };
        for row in span(origin.0, grid.height) {
            for column in span(origin.1, grid.width) {
                see((row, column));
            }
        }
    }
}

/// An exact fraction, so that no rounding can change a view.
#[derive(Clone, Copy)]
struct Slope {
    across: isize,
    ahead: isize,
}

/// A quarter of the field of view, lit by symmetric shadowcasting.
///
/// A wall is a diamond inscribed in its cell, and shows if light meets any of it. Floor shows if
/// light meets its centre, so one floor cell sees another exactly when the other sees it.
struct Quadrant<'a, F> {
    grid: &'a Grid,
    origin: Position,
    facing: Direction,
    radius: isize,
    see: &'a mut F,
}

impl<F: FnMut(Position)> Quadrant<'_, F> {
    /// Lights the cells between two slopes in the line `depth` cells ahead, and all beyond them.
    fn scan(&mut self, depth: isize, mut low: Slope, high: Slope) {
        if depth > self.radius {
            return;
        }
        // A cell that the light only grazes is left out, at either end.
        let first = (2 * depth * low.across + low.ahead).div_euclid(2 * low.ahead);
        let last = -(high.ahead - 2 * depth * high.across).div_euclid(2 * high.ahead);
        let (ahead, right) = (self.facing.offset(), self.facing.turned(1).offset());
        let mut was_open = None;
        for across in first..=last {
            let offset = (depth * ahead.0 + across * right.0, depth * ahead.1 + across * right.1);
            let Some(cell) = self.grid.shifted(self.origin, offset) else { continue };
            let open = self.grid.is_open(cell);
            let centre_is_lit = across * low.ahead >= depth * low.across
                && across * high.ahead <= depth * high.across;
            if !open || centre_is_lit {
                (self.see)(self.grid.position(cell));
            }
            let near_edge = Slope { across: 2 * across - 1, ahead: 2 * depth };
            match (was_open, open) {
                (Some(false), true) => low = near_edge,
                (Some(true), false) => self.scan(depth + 1, low, near_edge),
                _ => {}
            }
            was_open = Some(open);
        }
        if was_open == Some(true) {
            self.scan(depth + 1, low, high);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_view_is_the_general_one() {
        let mut grid = Grid::filled(5, 4, b' ');
        grid.cells.iter_mut().zip(b'a'..).for_each(|(cell, letter)| *cell = letter);
        for (cell, shadows) in grid.all().flat_map(|cell| [(cell, false), (cell, true)]) {
            let (sight, mut quick, mut general) = (Sight { radius: 1, shadows }, vec![], vec![]);
            sight.draw(&grid, cell, &mut quick);
            sight.draw_any(&grid, cell, &mut general);
            assert_eq!(quick, general, "{cell}");
        }
    }
}
