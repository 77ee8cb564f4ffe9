//! The statistics of a run of `bench`.

use std::io;

use super::breakdown::{Breakdown, breakdown};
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
            // An earlier version may have met other rivals, so its scores do not compare.
            changes: if task.tournament.is_some() {
                Vec::new()
            } else {
                Change::all(run, bench.tolerance)
            },
        })
    }
}

fn performance(run: &Run, entry: usize, table: &ScoreTable) -> Performance {
    let scored = || {
        let places = (0..table.cases()).map(|case| Place { task: 0, entry, case });
        places
            .flat_map(|place| run.results(place))
            .filter(|summary| summary.verdict != Verdict::RefereeError)
    };
    let ran = || scored().filter(|summary| summary.verdict != Verdict::BuildFailed);
    let is_won = |summary: &Summary| summary.verdict == Verdict::Accepted;
    let values = table.values(entry);
    let (score, interval) = table.estimate(&values);
    Performance {
        matches: scored().count(),
        accepted: scored().filter(|summary| is_won(summary)).count(),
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
