//! The page of a run. It is written a task and a replay at a time, and each of those is bounded.

mod embed;
mod entry;
mod matches;
mod task;

use std::io::{self, Write};

use serde::Serialize;

use super::page::{Page, Part};
use super::replay::PLAYER;
use crate::game::Games;
use crate::report::View;
use crate::text::{plural, visible};
use matches::Selection;
use task::Task;

const CONTEST: Part = Part {
    markup: "",
    styles: &[include_str!("contest.css"), include_str!("grid.css")],
    scripts: &[
        include_str!("results.js"),
        include_str!("sheet.js"),
        include_str!("charts.js"),
        include_str!("standings.js"),
        include_str!("grid.js"),
        include_str!("scatter.js"),
        include_str!("overview.js"),
        include_str!("match.js"),
        include_str!("main.js"),
    ],
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Contest {
    title: String,
    is_bench: bool,
    is_public: bool,
    /// Where the transcripts' paths begin, if the reader has them.
    folder: Option<String>,
    notices: Vec<String>,
    overall: Vec<Entrant>,
    task_count: usize,
}

#[derive(Serialize)]
struct Entrant {
    rank: usize,
    name: String,
    points: f64,
    tasks: Vec<Option<f64>>,
}

/// Writes one self-contained page of a run's standings, matches and replays.
pub(crate) fn write_contest(out: &mut dyn Write, view: &View<'_>, games: &Games) -> io::Result<()> {
    let tasks: Vec<usize> = view.tasks().map(|(task, _)| task).collect();
    let selections: Vec<_> =
        tasks.iter().map(|&task| Selection::new(view, task, tasks.len())).collect();
    let mut page = Page::begin(out, &view.run.plan.name, &[PLAYER, CONTEST])?;
    page.data("contest", &Contest::new(view, &tasks))?;
    for (index, selection) in selections.iter().enumerate() {
        page.data(&format!("task-{index}"), &Task::new(view, selection)?)?;
    }
    let embedding = embed::add_replays(&mut page, view, games, &selections)?;
    page.data("embedding", &embedding)?;
    page.end()
}

/// Whether the page is for someone who has the run's folder.
fn names_files(view: &View<'_>) -> bool {
    !view.is_public && !view.is_feedback
}

impl Contest {
    fn new(view: &View<'_>, tasks: &[usize]) -> Self {
        let run = view.run;
        let overall = view.overall().filter(|_| tasks.len() > 1 && view.filter.tasks.is_empty());
        let overall = overall.map(|row| Entrant {
            rank: row.rank,
            name: visible(&row.entry),
            points: row.points,
            tasks: tasks.iter().map(|&task| row.by_task[task]).collect(),
        });
        let folder = std::path::absolute(&run.path).unwrap_or_else(|_| run.path.clone());
        Self {
            title: visible(&run.plan.name),
            is_bench: view.benchmark.is_some(),
            is_public: view.is_public,
            folder: names_files(view).then(|| visible(folder.as_os_str().as_encoded_bytes())),
            notices: notices(view, tasks),
            overall: overall.collect(),
            task_count: tasks.len(),
        }
    }
}

fn notices(view: &View<'_>, tasks: &[usize]) -> Vec<String> {
    let mut notices = Vec::new();
    let filter = &view.filter;
    let verdicts = filter.verdicts.iter().map(|verdict| verdict.name());
    let words: Vec<_> =
        filter.tasks.iter().chain(&filter.entries).map(String::as_str).chain(verdicts).collect();
    if tasks.is_empty() {
        notices.push("No match fits the filters.".to_owned());
    } else if !words.is_empty() {
        notices.push(format!("This report is narrowed to {}.", visible(words.join(", "))));
    }
    let rows = tasks.iter().flat_map(|&task| view.standings(task));
    let unplayed: usize = rows.map(|row| row.cases - row.verdicts.values().sum::<usize>()).sum();
    if unplayed > 0 {
        notices.push(format!("The run is not finished: {} to play.", plural(unplayed, "match")));
    }
    notices
}
