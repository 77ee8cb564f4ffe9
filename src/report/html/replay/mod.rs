//! The replay player, which the contest page also embeds, and the page that shows a single replay.

mod data;
mod files;
mod map;
mod texts;

use std::io::{self, Write};

pub(crate) use data::Replay;

use super::page::{Page, Part, Requests};
use crate::transcript::Timeline;

/// How much of a match's dialogue and stderr its own page holds.
pub(crate) const TEXT_BYTES: usize = 32 << 20;

pub(super) const PLAYER: Part = Part {
    markup: include_str!("player.html"),
    styles: &[include_str!("player.css"), include_str!("pane.css")],
};

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/replay.js"));

/// Writes one self-contained page that replays a match, and opens on a seat's part of it: by
/// default, that of the seat that failed.
pub(crate) fn write_replay(
    out: &mut dyn Write,
    timeline: &Timeline,
    seat: Option<usize>,
) -> io::Result<()> {
    let verb = if timeline.seats.len() == 1 { "plays" } else { "play" };
    let title = format!("{} {verb} {}", timeline.names(), timeline.header.game);
    let mut page = Page::begin(out, &title, &[PLAYER], Requests::None)?;
    page.data("replay", &Replay::new(timeline, TEXT_BYTES, seat))?;
    page.end(SCRIPT)
}
