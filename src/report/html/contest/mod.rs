//! The page of a run. It is written a task and a replay at a time, and each of those is bounded.

mod embed;
mod entry;
pub(super) mod live;
mod matches;
mod replays;
mod summary;
mod task;
mod tournament;

use std::io::{self, Write};

use super::page::{Page, Part, Requests};
use super::replay::PLAYER;
use crate::game::Games;
use crate::report::View;
use matches::Selection;
use summary::Contest;
use task::Task;

const CONTEST: Part = Part {
    markup: "",
    styles: &[include_str!("contest.css"), include_str!("grid.css")],
    scripts: &[
        include_str!("results.js"),
        include_str!("live.js"),
        include_str!("address.js"),
        include_str!("reader.js"),
        include_str!("sheet.js"),
        include_str!("charts.js"),
        include_str!("standings.js"),
        include_str!("grid.js"),
        include_str!("scatter.js"),
        include_str!("search.js"),
        include_str!("tournament.js"),
        include_str!("overview.js"),
        include_str!("entrant.js"),
        include_str!("match.js"),
        include_str!("main.js"),
    ],
};

/// Writes one self-contained page of a run's standings, matches and replays.
pub(crate) fn write_contest(out: &mut dyn Write, view: &View<'_>, games: &Games) -> io::Result<()> {
    let tasks: Vec<usize> = view.tasks().map(|(task, _)| task).collect();
    let selections: Vec<_> =
        tasks.iter().map(|&task| Selection::new(view, task, tasks.len())).collect();
    let mut page = Page::begin(out, &view.run.plan.name, &[PLAYER, CONTEST], Requests::None)?;
    page.data("contest", &Contest::new(view, &tasks))?;
    for (index, selection) in selections.iter().enumerate() {
        page.data(&format!("task-{index}"), &Task::new(view, selection)?)?;
    }
    let embedding = embed::add_replays(&mut page, view, games, &selections)?;
    page.data("embedding", &embedding)?;
    page.end()
}

/// Writes the same page without data, which it then fetches from its server.
pub(crate) fn write_live_page(out: &mut dyn Write) -> io::Result<()> {
    Page::begin(out, "referee", &[PLAYER, CONTEST], Requests::ToItsServer)?.end()
}
