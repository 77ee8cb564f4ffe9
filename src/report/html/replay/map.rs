//! A map and the walks on it, packed small. A cell is `row * width + column`.

use std::collections::HashMap;
use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

use crate::game::{Map, Mark, Position, Tile};
use crate::transcript::{Track, VisibleCells};

/// Top, left, height and width, with the player at 0, 0.
type Rectangle = [isize; 4];

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct PackedMap {
    width: usize,
    height: usize,
    /// Base64 of two bits a cell, lowest first.
    tiles: String,
    /// Each cell less the one before it.
    route: Vec<isize>,
    has_trails: bool,
    is_walked_by_game: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct PackedWalk {
    /// The player's cell at each step, less the one before. A cell is -1 where the game has no frame.
    path: Vec<isize>,
    /// The distinct shapes of what the player is shown.
    shapes: Vec<Vec<Rectangle>>,
    /// The shape at each step.
    sight: Vec<usize>,
    /// A character for each step: `t` for the treasure, `x` for an invalid move, `o` for going
    /// out, or a dot.
    marks: String,
    /// Later steps add no visits, though they keep the player on the map.
    last_move: usize,
}

impl PackedMap {
    pub(super) fn new(map: &Map) -> Self {
        let [height, width] = map.size();
        Self {
            width,
            height,
            tiles: BASE64_STANDARD.encode(pack(&map.tiles, width)),
            route: differences(map.route.iter().map(|&position| cell(map, position))),
            has_trails: map.has_trails,
            is_walked_by_game: map.is_walked_by_game,
        }
    }
}

impl PackedWalk {
    pub(super) fn new(map: &Map, track: &Track, steps: Range<usize>) -> Self {
        let (walk, last_move) = (&track.walk, track.last_move);
        let mut known = HashMap::new();
        let sight = steps.clone().map(|step| {
            let next = known.len();
            *known.entry(walk.view(step).map(shape).unwrap_or_default()).or_insert(next)
        });
        let sight = sight.collect();
        let mut shapes = vec![Vec::new(); known.len()];
        known.into_iter().for_each(|(shape, index)| shapes[index] = shape);
        let mark = |step| match walk.mark(step) {
            Some(Mark::Treasure) => 't',
            Some(Mark::Invalid) => 'x',
            Some(Mark::Out) => 'o',
            None => '.',
        };
        let path = steps.clone().map(|step| walk.position(step).map_or(-1, |at| cell(map, at)));
        Self { path: differences(path), shapes, sight, marks: steps.map(mark).collect(), last_move }
    }
}

fn cell(map: &Map, (row, column): Position) -> isize {
    (row * map.size()[1] + column) as isize
}

fn pack(tiles: &[Vec<Tile>], width: usize) -> Vec<u8> {
    let mut packed = vec![0; (tiles.len() * width).div_ceil(4)];
    for (cell, tile) in tiles.iter().flatten().take(tiles.len() * width).enumerate() {
        let code = match tile {
            Tile::Floor => 0,
            Tile::Wall => 1,
            Tile::Treasure => 2,
            Tile::Exit => 3,
        };
        packed[cell / 4] |= code << (cell % 4 * 2);
    }
    packed
}

fn differences(cells: impl Iterator<Item = isize>) -> Vec<isize> {
    cells.scan(0, |last, cell| Some(cell - std::mem::replace(last, cell))).collect()
}

/// Joins equal runs into rectangles, so a square of any radius is one.
fn shape(VisibleCells { position, runs }: &VisibleCells) -> Vec<Rectangle> {
    let mut rectangles: Vec<Rectangle> = Vec::new();
    for &(first, end) in runs {
        let row = first.0 as isize - position.0 as isize;
        let column = first.1 as isize - position.1 as isize;
        let length = (end - first.1) as isize;
        match rectangles.last_mut() {
            Some([top, left, height, width])
                if (*top + *height, *left, *width) == (row, column, length) =>
            {
                *height += 1;
            }
            _ => rectangles.push([row, column, 1, length]),
        }
    }
    rectangles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Frame;

    #[test]
    fn a_view_becomes_rectangles_around_the_player() {
        let visible = vec![(4, 4), (4, 5), (5, 4), (5, 5), (5, 7), (7, 7)];
        let frame = Frame { position: (5, 5), visible, mark: None };
        assert_eq!(shape(&VisibleCells::new(frame)), [[-1, -1, 2, 2], [0, 2, 1, 1], [2, 2, 1, 1]]);
    }
}
