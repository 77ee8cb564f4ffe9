//! Smaller mazes for `hunt` to shrink a failing one to.

use std::iter::successors;
use std::ops::Range;

use super::grid::{FLOOR, Grid, PLAYER, POST, TREASURE};
use super::read::{Draft, Format};

/// One way to simplify a map. Each leaves fewer cells, fewer open cells or fewer treasures.
enum Edit {
    DropRows(Range<usize>),
    DropColumns(Range<usize>),
    Fill { rows: Range<usize>, columns: Range<usize> },
    DropTreasure(usize),
}

/// The maps that one edit gives, boldest first. Some of them cannot be won.
pub(super) fn maps(case: &str) -> impl Iterator<Item = Draft> + Send + use<> {
    Draft::parse(case, Format::Challenge).into_iter().flat_map(
        |Draft { mut grid, start, .. }| {
            if let Some(start) = start {
                grid.cells[start] = PLAYER;
            }
            edits(&grid).filter_map(move |edit| {
                let edited = apply(&grid, &edit);
                let text = (edited != grid).then(|| edited.text(None))?;
                Draft::parse(&text, Format::Challenge).ok()
            })
        },
    )
}

fn edits(grid: &Grid) -> impl Iterator<Item = Edit> + Send + use<> {
    let (width, height) = (grid.width, grid.height);
    let largest = width.max(height).next_power_of_two() / 2;
    let lengths = move || successors(Some(largest.max(1)), |&n| (n > 1).then_some(n / 2));
    // A row of rooms is two lines, and may go with the wall before it or the one after it.
    let drops = lengths().flat_map(move |length| {
        let bands = move |side: usize| {
            let firsts = (1..side.saturating_sub(length)).step_by((length / 2).max(1));
            let edges = [0, side - 1].into_iter().filter(move |_| length == 1 && side > 1);
            firsts.chain(edges).map(move |first| first..first + length)
        };
        bands(height).map(Edit::DropRows).chain(bands(width).map(Edit::DropColumns))
    });
    let fills = lengths().flat_map(move |length| {
        let bands =
            move |side: usize| (0..side).step_by(length).map(move |at| at..side.min(at + length));
        bands(height).flat_map(move |rows| {
            bands(width).map(move |columns| Edit::Fill { rows: rows.clone(), columns })
        })
    });
    let treasures: Vec<_> = grid.all().filter(|&cell| grid.cells[cell] == TREASURE).collect();
    drops.chain(fills).chain(treasures.into_iter().map(Edit::DropTreasure))
}

fn apply(grid: &Grid, edit: &Edit) -> Grid {
    let mut edited = grid.clone();
    match edit {
        Edit::DropRows(rows) => {
            edited.cells.drain(rows.start * grid.width..rows.end * grid.width);
            edited.height -= rows.len();
        }
        Edit::DropColumns(columns) => {
            let kept = grid.all().filter(|cell| !columns.contains(&(cell % grid.width)));
            edited.cells = kept.map(|cell| grid.cells[cell]).collect();
            edited.width -= columns.len();
        }
        Edit::Fill { rows, columns } => {
            for row in rows.clone() {
                let band = &mut edited.cells[row * grid.width..][columns.clone()];
                band.iter_mut().filter(|cell| **cell == FLOOR).for_each(|cell| *cell = POST);
            }
        }
        Edit::DropTreasure(cell) => edited.cells[*cell] = FLOOR,
    }
    edited
}
