//! The map: the truth, what the player has seen of it, and where the player has been.

use std::collections::{HashMap, HashSet};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::controls::{Controls, Mode};
use super::theme::{self, BAD, DIM, GOOD, IN_SIGHT, NOTABLE, PLAIN, PLAYER, ROUTE, TRAIL};
use crate::game::{Map, Mark, Position, Tile};
use crate::transcript::{Timeline, VisibleCells, Walk};

/// How many of the latest steps are drawn as arrows.
const RECENT: usize = 12;

/// Rows and columns.
pub(super) fn size(map: &Map) -> [usize; 2] {
    [map.tiles.len(), map.tiles.first().map_or(0, Vec::len)]
}

pub(super) fn render(
    buffer: &mut Buffer,
    area: Rect,
    map: &Map,
    timeline: &Timeline,
    controls: &mut Controls,
) {
    let step = controls.step(timeline);
    let is_playing = controls.mode == Mode::Playing;
    let size @ [rows, columns] = size(map);
    let walk = &controls.track(timeline).walk;
    let picture = Picture {
        walk,
        step,
        visible_cells: walk.view(step),
        start: walk.position(0),
        arrows: arrows(walk, step),
        route: map
            .route
            .iter()
            .copied()
            .take(if controls.shows_route { usize::MAX } else { 0 })
            .collect(),
        hides_unseen: controls.hides_unseen || is_playing,
    };
    let position = picture.visible_cells.map(|visible_cells| visible_cells.position);
    let mut title = match picture.hides_unseen {
        true => "seen so far".to_owned(),
        false => format!("map {columns}×{rows}"),
    };
    if let Some((row, column)) = position.filter(|_| !is_playing) {
        title += &format!(" · row {}, column {}", row + 1, column + 1);
    }
    // A map that fits only without a border is better whole.
    let fits =
        |border| rows + border <= area.height.into() && columns + border <= area.width.into();
    let is_bare = fits(0) && !fits(2) && !is_playing;
    let inside = if is_bare { area } else { theme::frame(buffer, area, &title, false) };
    // Two characters make a square.
    let scale: u16 = if is_playing || 2 * columns <= inside.width.into() { 2 } else { 1 };
    let window = [inside.height, inside.width / scale];
    let [top, left] =
        controls.follow(position.unwrap_or_default().into(), size, window.map(usize::from));
    for (y, x) in (0..window[0]).flat_map(|y| (0..window[1]).map(move |x| (y, x))) {
        let cell =
            usize::from(y).checked_add_signed(top).zip(usize::from(x).checked_add_signed(left));
        let tile = cell.and_then(|(row, column)| map.tiles.get(row)?.get(column));
        let Some((cell, &tile)) = cell.zip(tile) else { continue };
        let (symbol, style) = picture.look(cell, tile);
        for part in 0..if tile == Tile::Wall { scale } else { 1 } {
            buffer[(inside.x + x * scale + part, inside.y + y)].set_char(symbol).set_style(style);
        }
    }
}

struct Picture<'a> {
    walk: &'a Walk,
    step: usize,
    visible_cells: Option<&'a VisibleCells>,
    start: Option<Position>,
    arrows: HashMap<Position, char>,
    route: HashSet<Position>,
    hides_unseen: bool,
}

impl Picture<'_> {
    fn look(&self, cell: Position, tile: Tile) -> (char, Style) {
        let Self { walk, step, .. } = *self;
        if self.visible_cells.is_some_and(|visible_cells| visible_cells.position == cell) {
            let style = if walk.mark(step) == Some(Mark::Invalid) { BAD } else { PLAYER };
            return ('@', style.reversed());
        }
        let is_seen = walk.has_seen(cell, step);
        let is_in_sight = self.visible_cells.is_some_and(|visible_cells| visible_cells.shows(cell));
        match tile {
            _ if !is_seen && self.hides_unseen => (' ', PLAIN),
            Tile::Wall if is_in_sight => ('█', IN_SIGHT),
            Tile::Wall if is_seen => ('▓', PLAIN),
            Tile::Wall => ('░', DIM),
            Tile::Treasure => ('#', NOTABLE.reversed()),
            // To the player an exit looks like any floor.
            Tile::Exit if !self.hides_unseen => ('E', GOOD),
            _ if self.start == Some(cell) => ('S', PLAYER),
            _ if self.route.contains(&cell) => ('o', ROUTE),
            _ if self.arrows.contains_key(&cell) => (self.arrows[&cell], PLAYER),
            _ if walk.has_visited(cell, step) => ('•', TRAIL),
            _ if is_in_sight => ('·', IN_SIGHT),
            _ if is_seen => ('·', DIM),
            _ => (' ', PLAIN),
        }
    }
}

/// The way in which the player last left each cell of its latest steps.
fn arrows(walk: &Walk, step: usize) -> HashMap<Position, char> {
    let arrow = |step: usize| {
        let (from, to) = (walk.position(step)?, walk.position(step + 1)?);
        let arrow = match () {
            _ if to.0 < from.0 => '↑',
            _ if to.0 > from.0 => '↓',
            _ if to.1 < from.1 => '←',
            _ if to.1 > from.1 => '→',
            _ => return None,
        };
        Some((from, arrow))
    };
    (step.saturating_sub(RECENT)..step).filter_map(arrow).collect()
}
