//! The page of a run. It is written one task or replay at a time, so memory stays bounded.

pub(super) mod embed;
pub(super) mod live;
mod matches;
mod summary;
mod task;

use std::io::{self, Write};

use super::page::{Page, Part, Requests};
use super::replay::PLAYER;
use crate::game::Games;
use crate::report::Report;
use matches::Selection;
use summary::Overview;
use task::TaskTab;

const CONTEST: Part =
    Part { markup: "", styles: &[include_str!("contest.css"), include_str!("grid.css")] };
const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/contest.js"));

/// Writes one self-contained page of a run's standings, matches and replays.
pub(crate) fn write_contest(
    out: &mut dyn Write,
    report: &Report<'_>,
    games: &Games,
) -> io::Result<()> {
    let selections = Vec::from_iter(report.shown_tasks().map(|task| Selection::new(report, task)));
    let mut page = Page::begin(out, &report.name, &[PLAYER, CONTEST], Requests::None)?;
    page.data("contest", &Overview::new(report)?)?;
    for (index, selection) in selections.iter().enumerate() {
        page.data(&format!("task-{index}"), &TaskTab::new(report, selection)?)?;
    }
    let embedding = embed::add_replays(&mut page, report, games, &selections)?;
    page.data("embedding", &embedding)?;
    page.end(SCRIPT)
}

/// Writes the same page without data, which it then fetches from its server.
pub(crate) fn write_live_page(out: &mut dyn Write) -> io::Result<()> {
    Page::begin(out, "referee", &[PLAYER, CONTEST], Requests::ToItsServer)?.end(SCRIPT)
}
