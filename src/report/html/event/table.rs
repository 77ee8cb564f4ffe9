//! An event's standings, as its page and its API give them.

use std::collections::HashMap;

use serde::Serialize;

use crate::event::identifier;
use crate::report::Report;
use crate::run::event::Tries;
use crate::score::{Standing, Tally};
use crate::text::visible;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Table {
    pub tasks: Vec<TableTask>,
    /// Best first.
    pub rows: Vec<TableRow>,
    /// Whether results that it may show are still to come.
    pub is_provisional: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct TableTask {
    pub id: String,
    label: String,
    name: String,
    has_rivals: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct TableRow {
    pub rank: usize,
    pub name: String,
    /// The entrant's id in the API.
    pub team: String,
    pub points: f64,
    pub solved: usize,
    pub penalty: u64,
    pub cells: Vec<TableCell>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct TableCell {
    pub tries: Tries,
    pub points: f64,
    score: Option<f64>,
    elo: Option<f64>,
    tally: Option<Tally>,
}

impl Table {
    /// `team_of` gives the API's id for an entrant's name.
    pub(crate) fn new(report: &Report<'_>, team_of: impl Fn(&str) -> String) -> Self {
        let standings = report
            .tasks
            .iter()
            .map(|task| task.entries.iter().map(|row| (&row.name, row)).collect());
        let standings: Vec<HashMap<&String, &Standing>> = standings.collect();
        // Someone of the roster who was never invited has no tries, and is no entrant.
        let rows = report.overall.iter().filter(|row| !row.tries.is_empty()).map(|row| {
            let cells = row.tries.iter().zip(&standings).map(|(&tries, standings)| {
                let standing = standings.get(&row.name);
                let rated = standing.and_then(|standing| standing.rated.as_ref());
                TableCell {
                    tries,
                    points: standing.map_or(0.0, |standing| standing.points),
                    score: standing.and_then(|standing| standing.score),
                    elo: rated.and_then(|rated| rated.elo),
                    tally: rated.map(|rated| rated.tally),
                }
            });
            TableRow {
                rank: row.rank.unwrap_or(1),
                name: visible(&row.name),
                team: team_of(&row.name),
                points: row.points,
                solved: row.solved.unwrap_or(0),
                penalty: row.penalty.unwrap_or(0),
                cells: cells.collect(),
            }
        });
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_cached_key(|row| (row.rank, identifier(&row.name, &row.name)));
        let tasks = report.tasks.iter().map(|task| TableTask {
            id: problem_id(&task.name),
            label: label_of(task.index),
            name: visible(&task.name),
            has_rivals: task.tournament.is_some(),
        });
        let is_provisional =
            report.unplayed > 0 || report.event.as_ref().is_some_and(|event| event.waiting > 0);
        Self { tasks: tasks.collect(), rows, is_provisional }
    }
}

/// A task's id in the API, which is its name unless the standard forbids that.
pub(crate) fn problem_id(name: &str) -> String {
    let is_allowed = |next: char| next.is_ascii_alphanumeric() || "_.-".contains(next);
    match name.len() <= 36
        && name.chars().all(is_allowed)
        && !name.starts_with(['.', '-'])
        && !name.ends_with('.')
    {
        true => name.to_owned(),
        false => {
            format!("{}-{:.5}", identifier(name, "task"), blake3::hash(name.as_bytes()).to_hex())
        }
    }
}

/// A to Z for the first tasks, and then AA.
pub(crate) fn label_of(task: usize) -> String {
    let last = char::from(b'A' + (task % 26) as u8);
    (task / 26).checked_sub(1).map(label_of).unwrap_or_default() + &last.to_string()
}
