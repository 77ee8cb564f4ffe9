//! The page of a run. It is written one task or replay at a time, so memory stays bounded.

pub(super) mod embed;
pub(super) mod live;
mod matches;
pub(super) mod meetings;
mod summary;
mod task;

use std::io::{self, Write};

use super::page::{Page, Part, Requests};
use super::replay::PLAYER;
use crate::game::Games;
use crate::report::Report;
use embed::Listing;
use matches::Selection;
use meetings::Meetings;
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
    let mut page = Page::begin(out, &report.name, &[PLAYER, CONTEST], Requests::None)?;
    page.data("contest", &Overview::new(report)?)?;
    let mut listings = Vec::new();
    for (index, task) in report.shown_tasks().enumerate() {
        let selection = Selection::new(report, task);
        let (tab, meetings) = (TaskTab::new(report, &selection)?, Meetings::of_task(report, task)?);
        page.data(&format!("task-{index}"), &tab)?;
        page.data(&format!("meetings-{index}"), &meetings)?;
        listings.push(Listing { selection, replays: tab.replays, meetings: meetings.matches });
    }
    let embedding = embed::add_replays(&mut page, report, games, &listings)?;
    page.data("embedding", &embedding)?;
    page.end(SCRIPT)
}

/// Writes the same page without data, which it then fetches from its server.
pub(crate) fn write_live_page(out: &mut dyn Write) -> io::Result<()> {
    Page::begin(out, "referee", &[PLAYER, CONTEST], Requests::ToItsServer)?.end(SCRIPT)
}
