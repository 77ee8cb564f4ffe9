//! The statistics of a run of `bench`.

use std::collections::BTreeMap;
use std::io;

use super::{Change, Comparison, Interval, Race, ScoreTable, Spread};
use crate::game::Verdict;
use crate::run::plan::BenchPlan;
use crate::run::{Place, Run, Summary};

const WORST_CASES: usize = 3;

#[derive(Debug, Clone)]
pub(crate) struct Benchmark {
    /// The cases that count: all, or those up to the one that decided `--until-decided`.
    pub cases: usize,
    /// In the units of the comparisons.
    pub tolerance: f64,
    /// In the order of the plan's entries.
    pub programs: Vec<Performance>,
    pub comparisons: Vec<Comparison>,
    pub breakdowns: Vec<Breakdown>,
    /// For each program that has had another version.
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone)]
pub(crate) struct Performance {
    /// Those that have a score.
    pub matches: usize,
    pub accepted: usize,
    pub score: Option<f64>,
    pub interval: Interval,
    /// Of the matches that it won.
    pub steps: Option<Spread>,
    /// Of each match's mean move time.
    pub move_ms: Option<Spread>,
    pub peak_memory_bytes: Option<Spread>,
    /// The cases of its worst scores, unless those are full marks.
    pub worst: Vec<usize>,
}

/// The scores by the values of one property of the cases.
#[derive(Debug, Clone)]
pub(crate) struct Breakdown {
    pub property: String,
    pub groups: Vec<Group>,
}

#[derive(Debug, Clone)]
pub(crate) struct Group {
    pub value: String,
    pub cases: usize,
    /// Each program's mean score, and its interval.
    pub scores: Vec<(f64, Interval)>,
}

impl Benchmark {
    /// How many cases count.
    pub(crate) fn cases(run: &Run, bench: &BenchPlan) -> usize {
        let decided = bench.until_decided.then(|| Race::new(run, bench).decided_after(run));
        decided.flatten().unwrap_or(run.plan.tasks[0].cases())
    }

    pub(crate) fn of(run: &Run, bench: &BenchPlan, table: &ScoreTable) -> io::Result<Self> {
        let (task, width) = (&run.plan.tasks[0], table.scale.width());
        let breakdowns = bench.by.iter().map(|property| breakdown(run, property, table));
        Ok(Self {
            cases: table.cases(),
            tolerance: bench.tolerance * if width.is_finite() { width } else { 1.0 },
            programs: (0..task.entries.len()).map(|entry| performance(run, entry, table)).collect(),
            comparisons: Comparison::all(task, table, bench),
            breakdowns: breakdowns.collect::<io::Result<_>>()?,
            changes: Change::all(run, bench.tolerance),
        })
    }
}

fn performance(run: &Run, entry: usize, table: &ScoreTable) -> Performance {
    let ran = || {
        let results =
            (0..table.cases()).filter_map(|case| run.result(Place { task: 0, entry, case }));
        results.filter(|summary| {
            !matches!(summary.verdict, Verdict::BuildFailed | Verdict::RefereeError)
        })
    };
    let is_won = |summary: &Summary| summary.verdict == Verdict::Accepted;
    let values = table.values(entry);
    let (score, interval) = table.estimate(&values);
    Performance {
        matches: table.played(entry),
        accepted: table.accepted(entry).len(),
        score: (!values.is_empty()).then_some(score),
        interval,
        steps: Spread::of(
            ran()
                .filter(|summary| is_won(summary))
                .filter_map(|summary| summary.steps)
                .map(f64::from),
        ),
        move_ms: Spread::of(ran().map(|summary| summary.move_us as f64 / 1000.0)),
        peak_memory_bytes: Spread::of(ran().map(|summary| summary.peak_memory_bytes as f64)),
        worst: table.worst(entry).into_iter().take(WORST_CASES).collect(),
    }
}

fn breakdown(run: &Run, property: &str, table: &ScoreTable) -> io::Result<Breakdown> {
    let entries = 0..run.plan.tasks[0].entries.len();
    let mut groups: BTreeMap<(Vec<u64>, String), Vec<usize>> = BTreeMap::new();
    for case in 0..table.cases() {
        let Some(summary) =
            entries.clone().find_map(|entry| run.result(Place { task: 0, entry, case }))
        else {
            continue;
        };
        let value =
            run.played(summary)?.properties.remove(property).unwrap_or_else(|| "none".to_owned());
        // So that 5x5 comes before 10x10.
        let numbers =
            value.split(|character: char| !character.is_ascii_digit() && character != '.');
        let numbers = numbers.filter_map(|number| number.parse().ok().map(f64::to_bits)).collect();
        groups.entry((numbers, value)).or_default().push(case);
    }
    let groups = groups.into_iter().map(|((_, value), cases)| {
        let scores = entries.clone().map(|entry| {
            cases.iter().filter_map(|&case| table.value(entry, case)).collect::<Vec<_>>()
        });
        Group {
            value,
            cases: cases.len(),
            scores: scores.map(|scores| table.estimate(&scores)).collect(),
        }
    });
    Ok(Breakdown { property: property.to_owned(), groups: groups.collect() })
}
