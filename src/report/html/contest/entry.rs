//! One row of a task's standings and of its grid.

use std::io;

use serde::Serialize;

use super::matches::{Case, Match, Messages, SHORT_MESSAGE, Selection, beginning, worst_cases};
use crate::contest::Scoring;
use crate::contest::groups::Group;
use crate::game::Verdict;
use crate::report::View;
use crate::run::Place;
use crate::score::{Interval, Spread, Standing};
use crate::text::visible;

const HISTOGRAM_BARS: usize = 20;

#[derive(Serialize)]
pub(super) struct Entry {
    name: String,
    rank: Option<usize>,
    score: Option<f64>,
    points: f64,
    interval: Option<Interval>,
    accepted: usize,
    played: usize,
    verdict: Option<Verdict>,
    failure: Option<Remark>,
    worst: Vec<Remark>,
    notes: Vec<String>,
    figures: Vec<Figure>,
    histogram: [usize; HISTOGRAM_BARS],
    matches: Vec<Option<Match>>,
}

/// A match that the standings point at.
#[derive(Serialize)]
struct Remark {
    case: Case,
    message: String,
}

/// A column that only some tasks have.
#[derive(Serialize)]
struct Figure {
    label: String,
    unit: &'static str,
    value: Option<f64>,
    p95: Option<f64>,
}

impl Entry {
    pub(super) fn new(
        view: &View<'_>,
        selection: &Selection,
        row: &Standing,
        top_score: f64,
        messages: &mut Messages,
    ) -> io::Result<Self> {
        let (task, entry) = (selection.task, row.entry);
        let place = |case| selection.place(entry, case);
        let scores: Vec<f64> = Self::scores(view, task, entry).collect();
        let (score, interval) = match &view.benchmark {
            Some(benchmark) => {
                let own = &benchmark.programs[entry];
                (own.score, own.score.map(|_| own.interval))
            }
            None => {
                let is_mean =
                    matches!(view.run.plan.tasks[task].scoring, Scoring::Mean | Scoring::Relative);
                (
                    row.score,
                    row.score.filter(|_| is_mean).map(|_| view.tables[task].estimate(&scores).1),
                )
            }
        };
        let worst = worst_cases(view, entry).iter().map(|&case| Remark::new(view, place(case)));
        let notes = match view.benchmark {
            Some(_) => row.cautions(),
            None => view.notes(task, row).into_iter().chain(row.surprise.clone()).collect(),
        };
        let matches = selection.cases.iter().map(|&case| Match::new(view, place(case), messages));
        Ok(Self {
            name: visible(&view.run.plan.tasks[task].entries[entry].name),
            rank: row.rank,
            score,
            points: row.points,
            interval,
            accepted: row.count(Verdict::Accepted),
            played: row.verdicts.values().sum(),
            verdict: row.verdict(),
            failure: row.failure.map(|(case, _)| Remark::new(view, place(case))).transpose()?,
            worst: worst.collect::<io::Result<_>>()?,
            notes: notes.iter().map(visible).collect(),
            figures: group_figures(view, task, row)
                .chain(relative_figures(view, task, row))
                .chain(figures(view, task, row))
                .collect(),
            histogram: histogram(&scores, top_score),
            matches: matches.collect::<io::Result<_>>()?,
        })
    }

    /// Over all cases, whether or not the page lists them.
    pub(super) fn scores(view: &View<'_>, task: usize, entry: usize) -> impl Iterator<Item = f64> {
        view.tables[task].values(entry).into_iter()
    }
}

impl Remark {
    fn new(view: &View<'_>, place: Place) -> io::Result<Self> {
        let shown = view.shown(place)?;
        let first_line = shown.message().and_then(|message| message.lines().next());
        Ok(Self {
            case: Case::new(view, place.task, place.case),
            message: beginning(first_line.unwrap_or_default(), SHORT_MESSAGE),
        })
    }
}

fn group_figures(view: &View<'_>, task: usize, row: &Standing) -> impl Iterator<Item = Figure> {
    let groups = view.run.plan.tasks[task].groups.iter().flat_map(Group::columns);
    groups.map(|(name, heading)| Figure {
        label: visible(heading),
        unit: "count",
        value: row.groups.of(name).map(|points| points.score),
        p95: None,
    })
}

fn relative_figures(view: &View<'_>, task: usize, row: &Standing) -> impl Iterator<Item = Figure> {
    let is_relative = view.run.plan.tasks[task].scoring == Scoring::Relative;
    let values = [("Raw score", row.raw_score), ("Bests", Some(row.bests as f64))];
    let figures = values.map(|(label, value)| Figure {
        label: label.to_owned(),
        unit: "count",
        value,
        p95: None,
    });
    figures.into_iter().filter(move |_| is_relative)
}

fn figures(view: &View<'_>, task: usize, row: &Standing) -> Vec<Figure> {
    let Some(benchmark) = &view.benchmark else {
        let plan = &view.run.plan.tasks[task];
        let size = plan.entries[row.entry].size;
        let bonus = size.filter(|_| !plan.bonuses.is_empty()).map(|_| row.bonus);
        let count = |label: &str, count: Option<u64>| Figure {
            label: label.to_owned(),
            unit: "count",
            value: count.map(|count| count as f64),
            p95: None,
        };
        return vec![count("Size", size), count("Bonus", bonus)];
    };
    let own = &benchmark.programs[row.entry];
    let spread = |label: &str, unit, spread: Option<Spread>| {
        let (value, p95) = spread.map(|spread| (spread.median, spread.p95)).unzip();
        Figure { label: label.to_owned(), unit, value, p95 }
    };
    vec![
        spread("Steps", "count", own.steps),
        spread("Move time", "milliseconds", own.move_ms),
        spread("Memory", "bytes", own.peak_memory_bytes),
    ]
}

fn histogram(scores: &[f64], top_score: f64) -> [usize; HISTOGRAM_BARS] {
    let mut bars = [0; HISTOGRAM_BARS];
    for score in scores {
        bars[((score / top_score * HISTOGRAM_BARS as f64) as usize).min(HISTOGRAM_BARS - 1)] += 1;
    }
    bars
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_score_is_in_one_bar_and_the_top_one_in_the_last() {
        let bars = histogram(&[-1.0, 0.0, 0.4, 0.5, 5.0, 10.0], 10.0);
        assert_eq!([bars[0], bars[1], bars[10], bars[19]], [3, 1, 1, 1]);
    }
}
