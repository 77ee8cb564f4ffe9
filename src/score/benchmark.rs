//! The statistics of a run of `bench`.

use std::io;

use super::breakdown::{Breakdown, breakdown};
use super::{Change, Comparison, Finding, History, HistoryRow, Interval, Race, ScoreTable, Spread};
use crate::game::Verdict;
use crate::run::plan::BenchPlan;
use crate::run::{Run, Summary};

const WORST_CASES: usize = 3;

/// What `bench` says of its programs together. Each program's own figures are in its standing.
#[derive(Debug, Clone)]
pub(crate) struct Benchmark {
    /// In the units of the comparisons.
    pub tolerance: f64,
    /// How many comparisons share the 5% chance of error, whether or not a report lists them all.
    pub pairs: usize,
    /// Whether any program is significantly worse than its baseline.
    pub has_regressed: bool,
    pub comparisons: Vec<Comparison>,
    pub breakdowns: Vec<Breakdown>,
    /// One for each program that has had another version.
    pub changes: Vec<Change>,
    /// In a tournament, each edited program with its previous and its best version.
    pub rated_edits: Vec<HistoryRow>,
    /// Every version of the run's programs, once any of them has been edited.
    pub versions: Vec<HistoryRow>,
    /// Whether a lone program's score is relative to the run's history.
    pub is_against_history: bool,
}

/// One program's figures over the matches that have a score, even if the run is unfinished.
#[derive(Debug, Clone, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Performance {
    pub matches: usize,
    pub accepted: usize,
    pub score: Option<f64>,
    pub interval: Interval,
    /// The score leaves failures out, as it must where lower is better, so it is none to compare.
    pub omits_failures: bool,
    /// The steps of the accepted matches.
    pub steps: Option<Spread>,
    /// Each match counts with its mean move time.
    pub move_ms: Option<Spread>,
    pub peak_memory_bytes: Option<Spread>,
    /// The cases of the program's worst scores, unless those are full marks.
    pub worst: Vec<usize>,
}

impl Benchmark {
    /// How many cases count: all, or those up to the one that decided `--until-decided`.
    pub(crate) fn cases(run: &Run, bench: &BenchPlan) -> usize {
        let decided = bench.until_decided.then(|| Race::new(run, bench).decided_after(run));
        decided.flatten().unwrap_or(run.plan.tasks[0].cases())
    }

    pub(crate) fn of(run: &Run, bench: &BenchPlan, table: &ScoreTable) -> io::Result<Self> {
        let (task, width) = (&run.plan.tasks[0], table.scale.width());
        let names = Vec::from_iter(task.entries.iter().map(|entry| entry.name.clone()));
        let breakdowns = bench.by.iter().map(|property| breakdown(run, property, table, &names));
        let history = History::has_edits(run).then(|| History::of(run, 0)).transpose()?;
        let comparisons = Comparison::all(task, table, bench);
        Ok(Self {
            tolerance: bench.tolerance * if width.is_finite() { width } else { 1.0 },
            pairs: comparisons.len(),
            has_regressed: comparisons
                .iter()
                .any(|pair| task.entries[pair.a].is_baseline && pair.finding == Finding::ABetter),
            comparisons,
            breakdowns: breakdowns.collect::<io::Result<_>>()?,
            // An earlier version may have met other rivals, so only its rating compares.
            changes: match history.as_ref().filter(|_| task.tournament.is_none()) {
                Some(history) => Change::all(history, bench.tolerance),
                None => Vec::new(),
            },
            rated_edits: Vec::from_iter(
                history.iter().filter(|_| task.tournament.is_some()).flat_map(History::edited),
            ),
            versions: history.map(|history| history.rows).unwrap_or_default(),
            is_against_history: table.has_earlier_bests,
        })
    }
}

impl Performance {
    pub(super) fn of<'a>(
        results: impl Iterator<Item = &'a Summary> + Clone,
        entry: usize,
        table: &ScoreTable,
    ) -> Self {
        let scored = || results.clone().filter(|summary| summary.verdict != Verdict::RefereeError);
        let ran = || scored().filter(|summary| summary.verdict != Verdict::BuildFailed);
        let is_won = |summary: &Summary| summary.verdict == Verdict::Accepted;
        let values = table.values(entry);
        let (score, interval) = table.estimate(&values);
        Self {
            matches: scored().count(),
            accepted: scored().filter(|summary| is_won(summary)).count(),
            score: (!values.is_empty()).then_some(score),
            interval,
            omits_failures: !values.is_empty() && table.omits_failures(entry),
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
}
