//! The map: the truth, what the player has seen of it, and where the player has been.

use std::collections::{HashMap, HashSet};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::controls::{Controls, Mode};
use super::theme::{self, BAD, DIM, GOOD, IN_SIGHT, NOTABLE, PLAIN, PLAYER, ROUTE, TRAIL};
use crate::game::{Map, Mark, Position, Tile};
use crate::transcript::{Timeline, Track, VisibleCells, Walk};

/// How many of the latest steps are drawn as arrows.
const RECENT: usize = 12;

pub(super) fn render(
    buffer: &mut Buffer,
    area: Rect,
    map: &Map,
    timeline: &Timeline,
    controls: &mut Controls,
) {
    let step = controls.step(timeline);
    let is_playing = controls.mode == Mode::Playing;
    let size @ [rows, columns] = map.size();
    let walk = &controls.track(timeline).walk;
    let picture = Picture {
        players: players(timeline, step),
        has_trails: map.has_trails,
        seats: &timeline.seats,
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
    // The border is dropped if that lets the whole map fit.
    let fits =
        |border| rows + border <= area.height.into() && columns + border <= area.width.into();
    let is_bare = fits(0) && !fits(2) && !is_playing;
    let inside = if is_bare { area } else { theme::frame(buffer, area, &title, false) };
    // A cell is two characters wide, so that it looks square.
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
    /// Where each seat stands, in a match of several.
    players: HashMap<Position, (char, Style)>,
    has_trails: bool,
    seats: &'a [Track],
    walk: &'a Walk,
    step: usize,
    visible_cells: Option<&'a VisibleCells>,
    start: Option<Position>,
    arrows: HashMap<Position, char>,
    route: HashSet<Position>,
    hides_unseen: bool,
}

impl Picture<'_> {
    /// A seat, or the trail that one has left.
    fn seat_on(&self, cell: Position) -> Option<(char, Style)> {
        let mut trails = self.seats.iter().filter(|_| self.has_trails);
        let seat = trails.position(|track| track.walk.has_visited(cell, self.step));
        self.players.get(&cell).copied().or(seat.map(|seat| (digit(seat), theme::seat(seat))))
    }

    fn look(&self, cell: Position, tile: Tile) -> (char, Style) {
        let Self { walk, step, .. } = *self;
        let is_in_sight = self.visible_cells.is_some_and(|visible_cells| visible_cells.shows(cell));
        let is_known = is_in_sight || !self.hides_unseen || walk.has_visited(cell, step);
        if let Some(look) = self.seat_on(cell).filter(|_| is_known) {
            return look;
        }
        if self.visible_cells.is_some_and(|visible_cells| visible_cells.position == cell) {
            let style = if walk.mark(step) == Some(Mark::Invalid) { BAD } else { PLAYER };
            return ('@', style.reversed());
        }
        let is_seen = walk.has_seen(cell, step);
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

fn digit(seat: usize) -> char {
    char::from_digit(seat as u32 + 1, 10).unwrap_or('?')
}

fn players(timeline: &Timeline, step: usize) -> HashMap<Position, (char, Style)> {
    let seats = timeline.seats.iter().enumerate().filter(|_| timeline.seats.len() > 1);
    let players = seats.filter_map(|(seat, track)| {
        let is_out = track.walk.first(Mark::Out).is_some_and(|out| out <= step);
        let symbol = if is_out { 'X' } else { digit(seat) };
        Some((track.walk.position(step)?, (symbol, theme::seat(seat).bold().reversed())))
    });
    players.collect()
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
