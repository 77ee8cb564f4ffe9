//! A task as the page's script reads it. `types.d.ts` describes the other side.

use std::io;

use serde::Serialize;

use super::entry::Entry;
use super::matches::{Messages, Selection};
use crate::contest::Scoring;
use crate::report::View;
use crate::report::sections::{comparisons, in_words};
use crate::score::{Benchmark, Interval};
use crate::text::visible;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Task {
    name: String,
    game: String,
    scoring: Scoring,
    entries: Vec<Entry>,
    comparisons: Vec<Comparison>,
    breakdowns: Vec<Breakdown>,
    case_count: usize,
    cases: Vec<Case>,
    leading_cases: usize,
    top_score: f64,
    messages: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    number: usize,
    name: String,
    is_hidden: bool,
}

#[derive(Serialize)]
struct Comparison {
    a: String,
    b: String,
    difference: f64,
    interval: Interval,
    words: String,
}

#[derive(Serialize)]
struct Breakdown {
    property: String,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    value: String,
    cases: usize,
    scores: Vec<(f64, Interval)>,
}

impl Task {
    pub(super) fn new(view: &View<'_>, selection: &Selection) -> io::Result<Self> {
        let task = selection.task;
        let plan = &view.run.plan.tasks[task];
        let all_scores =
            selection.entries.iter().flat_map(|&entry| Entry::scores(view, task, entry));
        let top_score = all_scores.fold(1.0, f64::max);
        let mut messages = Messages::new();
        let entries = view.standings(task);
        let entries = entries.map(|row| Entry::new(view, selection, row, top_score, &mut messages));
        let cases = selection.cases.iter().map(|&case| Case {
            number: case + 1,
            name: visible(view.case_name(task, case)),
            is_hidden: view.hides(task, case),
        });
        let benchmark = view.benchmark.as_ref();
        Ok(Self {
            name: visible(&plan.name),
            game: visible(&plan.game),
            scoring: plan.scoring,
            entries: entries.collect::<io::Result<_>>()?,
            comparisons: benchmark.map(|bench| Comparison::all(view, bench)).unwrap_or_default(),
            breakdowns: benchmark.map(|bench| Breakdown::all(bench, selection)).unwrap_or_default(),
            case_count: view.cases(task),
            cases: cases.collect(),
            leading_cases: selection.leading,
            top_score,
            messages: messages.into_list(),
        })
    }
}

impl Comparison {
    fn all(view: &View<'_>, benchmark: &Benchmark) -> Vec<Self> {
        let plan = &view.run.plan.tasks[0];
        let pairs = comparisons(view, benchmark).map(|pair| Self {
            a: visible(&plan.entries[pair.a].name),
            b: visible(&plan.entries[pair.b].name),
            difference: pair.difference,
            interval: pair.interval,
            words: visible(in_words(pair, plan, benchmark.tolerance)),
        });
        pairs.collect()
    }
}

impl Breakdown {
    fn all(benchmark: &Benchmark, selection: &Selection) -> Vec<Self> {
        let breakdowns = benchmark.breakdowns.iter().map(|breakdown| {
            let groups = breakdown.groups.iter().map(|group| Group {
                value: visible(&group.value),
                cases: group.cases,
                scores: selection.entries.iter().map(|&entry| group.scores[entry]).collect(),
            });
            Self { property: visible(&breakdown.property), groups: groups.collect() }
        });
        breakdowns.collect()
    }
}
