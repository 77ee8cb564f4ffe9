//! The table over all tasks.

use std::collections::BTreeMap;

use super::Standing;
use crate::run::Plan;

/// One entrant: the entries of one name in all tasks.
#[derive(Debug, Clone)]
pub(crate) struct Overall {
    pub rank: usize,
    pub entry: String,
    pub points: f64,
    /// Its points in each task, or `None` where it is missing.
    pub by_task: Vec<Option<f64>>,
    /// The tasks in which it had less of a sandbox than another entry, in words.
    pub weaker_sandbox: Option<String>,
}

impl Overall {
    /// Best first.
    pub(crate) fn of(plan: &Plan, standings: &[Vec<Standing>]) -> Vec<Self> {
        let mut entrants: BTreeMap<&str, Vec<Option<f64>>> = BTreeMap::new();
        let mut marked: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (task, rows) in standings.iter().enumerate() {
            for row in rows {
                let name = &plan.tasks[task].entries[row.entry].name;
                entrants.entry(name).or_insert_with(|| vec![None; standings.len()])[task] =
                    Some(row.points);
                if row.weaker_sandbox.is_some() {
                    marked.entry(name).or_default().push(&plan.tasks[task].name);
                }
            }
        }
        let totals: Vec<Option<f64>> =
            entrants.values().map(|points| Some(points.iter().flatten().sum())).collect();
        let rows = entrants.into_iter().zip(super::ranks(&totals)).zip(&totals).map(
            |(((entry, by_task), rank), points)| Self {
                rank: rank.unwrap_or(0),
                entry: entry.to_owned(),
                points: points.unwrap_or(0.0),
                by_task,
                weaker_sandbox: marked
                    .get(entry)
                    .map(|tasks| format!("weaker sandbox in {}", tasks.join(", "))),
            },
        );
        let mut rows: Vec<Self> = rows.collect();
        rows.sort_by_key(|row| row.rank);
        rows
    }
}
