//! A task as the page's script reads it. `types.d.ts` describes the other side.

use std::io;

use serde::Serialize;

use super::entry::Entry;
use super::matches::{Case, Messages, Selection};
use super::tournament::Tournament;
use crate::contest::Scoring;
use crate::game::Objective;
use crate::report::View;
use crate::report::sections::{change_in_words, changes, comparisons, in_words};
use crate::run::plan::TaskPlan;
use crate::score::{Benchmark, Interval};
use crate::text::visible;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Task {
    name: String,
    game: String,
    scoring: Scoring,
    objective: Objective,
    weight: f64,
    best_score: Option<f64>,
    score_words: String,
    points_words: String,
    entries: Vec<Entry>,
    missing: Vec<String>,
    tournament: Option<Tournament>,
    comparisons: Vec<Comparison>,
    breakdowns: Vec<Breakdown>,
    case_count: usize,
    cases: Vec<Case>,
    leading_cases: usize,
    top_score: f64,
    messages: Vec<String>,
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
        let cases = selection.cases.iter().map(|&case| Case::new(view, task, case));
        let [score_words, points_words] = scoring_words(plan);
        let benchmark = view.benchmark.as_ref();
        Ok(Self {
            name: visible(&plan.name),
            game: visible(&plan.game),
            scoring: plan.scoring,
            objective: plan.objective,
            weight: plan.weight,
            best_score: view.best_score(task),
            score_words,
            points_words,
            entries: entries.collect::<io::Result<_>>()?,
            missing: view
                .missing(task)
                .map(|person| &person.name)
                .chain(view.empty_handed())
                .map(visible)
                .collect(),
            comparisons: benchmark.map(|bench| Comparison::all(view, bench)).unwrap_or_default(),
            breakdowns: benchmark.map(|bench| Breakdown::all(bench, selection)).unwrap_or_default(),
            tournament: Tournament::new(view, task),
            case_count: view.cases(task),
            cases: cases.collect(),
            leading_cases: selection.leading,
            top_score,
            messages: messages.into_list(),
        })
    }
}

/// What a task's score is, and the formula that turns it into the overall table's points.
fn scoring_words(plan: &TaskPlan) -> [String; 2] {
    let (score, share) = match (plan.scoring, plan.bonuses.iter().sum::<u64>()) {
        (Scoring::Relative, _) if plan.objective == Objective::Min => (
            "the mean of lowest ÷ own raw score on each case, with failures as 0",
            "score ÷ best score".to_owned(),
        ),
        (Scoring::Relative, _) => (
            "the mean of own ÷ highest raw score on each case, with failures as 0",
            "score ÷ best score".to_owned(),
        ),
        (Scoring::Mean, _) if plan.objective == Objective::Min => {
            ("the mean score of the accepted matches; lower wins", "best score ÷ score".to_owned())
        }
        (Scoring::Mean, _) => {
            ("the mean score of a match, with failures as 0", "score ÷ best score".to_owned())
        }
        (Scoring::Rating, _) => (
            "the share of rivals beaten, with a tie as half; the ranks go by rating",
            "2 × the chance of beating the best entry".to_owned(),
        ),
        (Scoring::Points, _) if plan.objective == Objective::Min => {
            ("the points that its groups give; lower wins", "best score ÷ score".to_owned())
        }
        (Scoring::Points, _) => (
            "the points that its groups give",
            "score ÷ the full score, or else the best".to_owned(),
        ),
        (Scoring::Accepted, _) => ("the share of cases accepted", "score".to_owned()),
        (Scoring::Golf, 0) => (
            "the source’s size; lower wins, and every case must be accepted",
            "best score ÷ score".to_owned(),
        ),
        (Scoring::Golf, bonuses) => (
            "the source’s size less bonuses; lower wins, and every case must be accepted",
            format!("(best score + {bonuses}) ÷ (score + {bonuses})"),
        ),
    };
    [score.to_owned(), format!("1,000 × weight × {share}")]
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
        let earlier = changes(view, benchmark).flat_map(|change| {
            let olds = [(&change.previous, "previous"), (&change.best, "best")].into_iter();
            let count = if change.previous.0.number == change.best.0.number { 1 } else { 2 };
            olds.take(count).map(|((old, pair), role)| Self {
                a: visible(&change.current.version.name),
                b: format!("its {role} version, v{}", old.number),
                difference: 0.0 - pair.difference,
                interval: [0.0 - pair.interval[1], 0.0 - pair.interval[0]],
                words: change_in_words(pair, benchmark.tolerance),
            })
        });
        pairs.chain(earlier).collect()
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
