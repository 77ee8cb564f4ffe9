//! Every version of a program, scored together on the run's present cases.

use super::statistics::{ALPHA, mean};
use super::table::Scale;
use super::{Comparison, ScoreTable};
use crate::run::Run;
use crate::run::plan::Version;

/// The versions of one task's programs, oldest first.
pub(crate) struct History {
    pub rows: Vec<HistoryRow>,
    table: ScoreTable,
}

#[derive(Debug, Clone)]
pub(crate) struct HistoryRow {
    pub version: Version,
    /// Among the versions of its name, from 1.
    pub number: usize,
    /// Whether this version is an entry of the plan.
    pub is_current: bool,
    /// The present cases on which this version has a score.
    pub cases: usize,
    pub accepted: usize,
    pub starved: usize,
    pub score: Option<f64>,
    pub raw_score: Option<f64>,
    pub bests: usize,
}

impl History {
    pub(crate) fn of(run: &Run, task: usize) -> Self {
        let plan = &run.plan.tasks[task];
        let versions = || run.plan.history.iter().filter(|version| version.task == plan.name);
        let all = Vec::from_iter(versions());
        let result = |row: usize, case| run.result_of_version(all[row], task, case);
        let size = (all.len(), plan.cases());
        let table = ScoreTable::read(Scale::declared(plan), size, result, |_| false);
        let mut counts = std::collections::HashMap::new();
        let rows = versions().enumerate().map(|(row, version)| HistoryRow {
            version: version.clone(),
            number: *counts.entry(&version.name).and_modify(|count| *count += 1).or_insert(1),
            is_current: plan.entries.iter().any(|entry| entry.key == version.key),
            cases: table.played(row),
            accepted: table.accepted(row).len(),
            starved: table.starved(row),
            score: Some(table.values(row))
                .filter(|values| !values.is_empty())
                .map(|values| mean(&values)),
            raw_score: table.raw_score(row),
            bests: table.bests(row),
        });
        Self { rows: rows.collect(), table }
    }
}

/// How a program compares with its earlier versions. In each comparison the current version is `b`.
#[derive(Debug, Clone)]
pub(crate) struct Change {
    pub current: HistoryRow,
    pub previous: (HistoryRow, Comparison),
    /// The best of its other versions.
    pub best: (HistoryRow, Comparison),
}

impl Change {
    /// One for each program that has had another version. Adding `--warm` does not count as an edit.
    pub(super) fn all(run: &Run, tolerance: f64) -> Vec<Self> {
        let is_edited = |entry: &crate::run::plan::EntryPlan| {
            run.plan.history.iter().any(|old| old.name == entry.name && old.key != entry.key)
        };
        if !run.plan.tasks[0].entries.iter().any(is_edited) {
            return Vec::new();
        }
        let History { rows, table } = &History::of(run, 0);
        let change = |(now, current): (usize, &HistoryRow)| {
            let others = rows.iter().enumerate().filter(|(_, row)| {
                row.version.name == current.version.name
                    && row.version.is_warm == current.version.is_warm
                    && !row.is_current
                    && row.cases > 0
            });
            // A version that played only a few cases may have met the easy ones.
            let merit = |row: &HistoryRow| {
                (row.cases, row.score.map_or(f64::NEG_INFINITY, |score| table.merit(score)))
            };
            let best =
                others.clone().reduce(|a, b| if merit(b.1) >= merit(a.1) { b } else { a })?;
            let previous = others.max_by_key(|(_, row)| row.version.turn)?;
            let [previous, best] = [previous, best].map(|(then, row)| {
                (row.clone(), Comparison::of(table, (then, now), ALPHA, tolerance, false))
            });
            Some(Self { current: current.clone(), previous, best })
        };
        rows.iter().enumerate().filter(|(_, row)| row.is_current).filter_map(change).collect()
    }
}
