//! Words and pictures for a view that was rejected.

use std::fmt::Write;

use super::view::{Shown, View};
use crate::game::maze::grid::{FLOOR, Grid, PLAYER, UNSEEN};
use crate::text::quote;

/// How far a picture reaches from the cell that it is about.
const REACH: isize = 12;

/// Says what is wrong with one character of a view from `cell`, and draws the view beside the map.
pub(super) fn fault(grid: &Grid, cell: usize, rows: &[Vec<u8>], view: &View, at: Shown) -> String {
    let (down, right) = at.offset();
    let shown = format!(
        "the view has {} in its row {}, column {}",
        quote([at.character]),
        view.player.0 as isize + down + 1,
        view.player.1 as isize + right + 1,
    );
    let truth = match grid.shifted(grid.position(cell), (down, right)) {
        None => "which is off the map".to_owned(),
        Some(_) if at.character == UNSEEN => "but the four neighbours must show".to_owned(),
        Some(other) => format!("but the map has {}", quote([grid.cells[other]])),
    };
    let picture = beside_map(grid, cell, rows, view, (down, right));
    format!("{shown}, {truth}, with the player at {}{picture}", grid.name(cell))
}

/// The view and the map side by side, row for row, around an offset from the player.
pub(super) fn beside_map(
    grid: &Grid,
    cell: usize,
    rows: &[Vec<u8>],
    view: &View,
    focus: (isize, isize),
) -> String {
    let player = grid.position(cell);
    let view_row = |down| rows.get(view.player.0.checked_add_signed(down)?);
    let in_view = |down, right| view_row(down)?.get(view.player.1.checked_add_signed(right)?);
    let on_map = |down, right| match grid.shifted(player, (down, right))? {
        other if other == cell => Some(PLAYER),
        other => Some(grid.cells[other]),
    };
    let near = |focus: isize, origin: usize, length: usize| {
        let first = -(origin as isize);
        first.max(focus - REACH)..(first + length as isize).min(focus + REACH + 1)
    };
    let view_columns = near(focus.1, view.player.1, view.width);
    let map_columns = near(focus.1, player.1, grid.width);
    let width = view_columns.len().max("view".len());

    let mut picture = format!("\n  {:width$}    map", "view");
    for down in focus.0 - REACH..=focus.0 + REACH {
        if view_row(down).is_none() && on_map(down, 0).is_none() {
            continue;
        }
        let draw = |byte: Option<u8>| char::from(byte.unwrap_or(FLOOR));
        let seen: String = view_columns.clone().map(|x| draw(in_view(down, x).copied())).collect();
        let real: String = map_columns.clone().map(|x| draw(on_map(down, x))).collect();
        // Writing to a `String` cannot fail.
        let _ = write!(picture, "\n{}", format!("  {seen:width$}    {real}").trim_end());
    }
    picture
}

/// The first rows of a view that has no place on the map.
pub(super) fn alone(rows: &[Vec<u8>]) -> String {
    let most = 2 * REACH as usize + 1;
    let line =
        |row: &Vec<u8>| format!("\n  {}", String::from_utf8_lossy(&row[..row.len().min(78)]));
    rows.iter().take(most).map(line).collect()
}
