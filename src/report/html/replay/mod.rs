//! The player that both pages hold, and the page that is only that.

mod data;
mod map;
mod texts;

use std::io::{self, Write};

pub(super) use data::Replay;

use super::page::{Page, Part, Requests};
use crate::transcript::Timeline;

/// How much of a match's dialogue and stderr its own page holds.
pub(super) const TEXT_BYTES: usize = 32 << 20;

pub(super) const PLAYER: Part = Part {
    markup: include_str!("player.html"),
    styles: &[include_str!("player.css"), include_str!("pane.css")],
    scripts: &[
        include_str!("canvas.js"),
        include_str!("world.js"),
        include_str!("paint.js"),
        include_str!("map.js"),
        include_str!("pictures.js"),
        include_str!("seats.js"),
        include_str!("tables.js"),
        include_str!("plots.js"),
        include_str!("stderr.js"),
        include_str!("dialogue.js"),
        include_str!("pane.js"),
        include_str!("clock.js"),
        include_str!("keys.js"),
        include_str!("player.js"),
    ],
};

const MAIN: Part = Part { markup: "", styles: &[], scripts: &[include_str!("main.js")] };

/// Writes one self-contained page that replays a match, and opens on a seat's part of it.
pub(crate) fn write_replay(
    out: &mut dyn Write,
    timeline: &Timeline,
    seat: usize,
) -> io::Result<()> {
    let verb = if timeline.seats.len() == 1 { "plays" } else { "play" };
    let title = format!("{} {verb} {}", timeline.names(), timeline.header.game);
    let mut page = Page::begin(out, &title, &[PLAYER, MAIN], Requests::None)?;
    let mut replay = Replay::new(timeline, TEXT_BYTES);
    replay.seat = seat;
    page.data("replay", &replay)?;
    page.end()
}
