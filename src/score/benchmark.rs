//! The statistics of a run of `bench`.

use std::collections::BTreeMap;
use std::io;

use super::comparison::score;
use super::statistics::{mean, score_interval};
use super::{Comparison, Interval, Race, Spread};
use crate::game::Verdict;
use crate::run::plan::BenchPlan;
use crate::run::{Place, Run, Summary};

const WORST_CASES: usize = 3;

#[derive(Debug, Clone)]
pub(crate) struct Benchmark {
    /// The cases that count: all, or those up to the one that decided `--until-decided`.
    pub cases: usize,
    pub tolerance: f64,
    /// In the order of the plan's entries.
    pub programs: Vec<Performance>,
    pub comparisons: Vec<Comparison>,
    pub breakdowns: Vec<Breakdown>,
}

#[derive(Debug, Clone)]
pub(crate) struct Performance {
    /// Those that have a score.
    pub matches: usize,
    pub accepted: usize,
    pub score: f64,
    pub interval: Interval,
    /// Of the matches that it won.
    pub steps: Option<Spread>,
    /// Of each match's mean move time.
    pub move_ms: Option<Spread>,
    pub peak_memory_bytes: Option<Spread>,
    /// The cases of its lowest scores, unless those are full marks.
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
    pub(crate) fn of(run: &Run, bench: &BenchPlan) -> io::Result<Self> {
        let task = &run.plan.tasks[0];
        let decided =
            bench.until_decided.then(|| Race::new(run, bench).decided_after(run)).flatten();
        let cases = decided.unwrap_or(task.cases());
        Ok(Self {
            cases,
            tolerance: bench.tolerance,
            programs: (0..task.entries.len()).map(|entry| performance(run, entry, cases)).collect(),
            comparisons: Comparison::all(run, bench, cases),
            breakdowns: bench
                .by
                .iter()
                .map(|property| breakdown(run, property, cases))
                .collect::<io::Result<_>>()?,
        })
    }
}

fn performance(run: &Run, entry: usize, cases: usize) -> Performance {
    let results =
        (0..cases).filter_map(|case| Some((case, run.result(Place { task: 0, entry, case })?)));
    let mut results: Vec<(usize, &Summary)> =
        results.filter(|(_, summary)| summary.verdict != Verdict::RefereeError).collect();
    let scores: Vec<f64> = results.iter().map(|(_, summary)| summary.score).collect();
    let is_won = |summary: &Summary| summary.verdict == Verdict::Accepted;
    results.sort_by(|(_, a), (_, b)| a.score.total_cmp(&b.score).then(is_won(a).cmp(&is_won(b))));
    let ran = || {
        results
            .iter()
            .map(|(_, summary)| *summary)
            .filter(|summary| summary.verdict != Verdict::BuildFailed)
    };
    let highest = super::statistics::highest_possible(&scores);
    Performance {
        matches: results.len(),
        accepted: ran().filter(|summary| is_won(summary)).count(),
        score: mean(&scores),
        interval: score_interval(&scores),
        steps: Spread::of(
            ran()
                .filter(|summary| is_won(summary))
                .filter_map(|summary| summary.steps)
                .map(f64::from),
        ),
        move_ms: Spread::of(ran().map(|summary| summary.move_us as f64 / 1000.0)),
        peak_memory_bytes: Spread::of(ran().map(|summary| summary.peak_memory_bytes as f64)),
        worst: results
            .iter()
            .take(WORST_CASES)
            .filter(|(_, summary)| summary.score < highest)
            .map(|(case, _)| *case)
            .collect(),
    }
}

fn breakdown(run: &Run, property: &str, cases: usize) -> io::Result<Breakdown> {
    let entries = 0..run.plan.tasks[0].entries.len();
    let mut groups: BTreeMap<(Vec<u64>, String), Vec<usize>> = BTreeMap::new();
    for case in 0..cases {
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
            cases.iter().filter_map(|&case| score(run, entry, case)).collect::<Vec<_>>()
        });
        Group {
            value,
            cases: cases.len(),
            scores: scores.map(|scores| (mean(&scores), score_interval(&scores))).collect(),
        }
    });
    Ok(Breakdown { property: property.to_owned(), groups: groups.collect() })
}
