//! The table over all tasks.

use std::collections::BTreeMap;

use super::Standing;
use super::statistics::sum;
use crate::contest::Person;
use crate::run::Plan;
use crate::run::event::Tries;

const WEAKER_SANDBOX: &str = "weaker sandbox";
const MARKS: [&str; 3] = ["held", "starved", WEAKER_SANDBOX];

/// One entrant: the entries of one name in all tasks.
#[derive(Debug, Clone, Default, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Overall {
    pub rank: Option<usize>,
    pub name: String,
    pub points: f64,
    /// The points in each task. A task without the entrant's entry has none.
    pub by_task: Vec<Option<f64>>,
    /// The tasks in which the entrant had less of a sandbox than another entry, in words.
    pub weaker_sandbox: Option<String>,
    /// The weaker sandbox, and the tasks in which the entrant is held or was starved.
    pub cautions: Vec<String>,
    /// Under `icpc`, how many tasks the entrant has solved, and the penalty in minutes.
    pub solved: Option<usize>,
    pub penalty: Option<u64>,
    /// For an entrant of an event, the submissions to each task.
    pub tries: Vec<Tries>,
}

impl Overall {
    /// In how many tasks the entrant has an entry.
    pub(crate) fn tasks(&self) -> usize {
        self.by_task.iter().flatten().count()
    }

    /// Best first.
    pub(crate) fn of(plan: &Plan, standings: &[Vec<Standing>]) -> Vec<Self> {
        let mut entrants: BTreeMap<String, Vec<Option<f64>>> = BTreeMap::new();
        let mut marked: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
        for (task, rows) in standings.iter().enumerate() {
            for row in rows {
                let name = &row.name;
                entrants.entry(name.clone()).or_insert_with(|| vec![None; standings.len()])[task] =
                    Some(row.points);
                let marks = [row.hold.is_some(), row.starved > 0, row.weaker_sandbox.is_some()];
                for (mark, _) in MARKS.into_iter().zip(marks).filter(|(_, is_marked)| *is_marked) {
                    marked.entry((name, mark)).or_default().push(&plan.tasks[task].name);
                }
            }
        }
        // Someone who handed in nothing at all is an entrant too.
        let missing =
            Vec::from_iter(plan.tasks.iter().map(|task| super::class::missing(plan, task)));
        let is_missing_from = |row: usize, people: &Vec<Person>| {
            people.binary_search_by_key(&row, |person| person.row).is_ok()
        };
        for person in missing.first().into_iter().flatten() {
            if missing.iter().all(|people| is_missing_from(person.row, people)) {
                entrants.entry(person.name.clone()).or_insert_with(|| vec![None; standings.len()]);
            }
        }
        for name in plan.event.iter().flat_map(|event| event.present_entrants()) {
            entrants.entry(name.clone()).or_insert_with(|| vec![None; standings.len()]);
        }
        let totals: Vec<Option<f64>> =
            entrants.values().map(|points| Some(sum(points.iter().flatten().copied()))).collect();
        let caution = |entry: &str, mark: &str| {
            Some(format!("{mark} in {}", marked.get(&(entry, mark))?.join(", ")))
        };
        let rows = entrants.into_iter().zip(super::ranks(&totals)).zip(&totals).map(
            |(((name, by_task), rank), points)| Self {
                rank,
                // The sum of no points at all is -0.
                points: points.unwrap_or(0.0) + 0.0,
                by_task,
                weaker_sandbox: caution(&name, WEAKER_SANDBOX),
                cautions: MARKS.into_iter().filter_map(|mark| caution(&name, mark)).collect(),
                name,
                ..Self::default()
            },
        );
        let mut rows: Vec<Self> = rows.collect();
        plan.event.iter().for_each(|event| super::event::rank_entrants(event, &mut rows));
        rows.sort_by_key(|row| row.rank);
        rows
    }
}
