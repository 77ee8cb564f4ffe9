//! A task as the page's script reads it: the report's own types, with the grid of matches beside them.

use std::collections::HashMap;
use std::io;

use serde::Serialize;

use super::matches::{
    GridCell, ListedCase, Messages, SHORT_MESSAGE, Selection, beginning, listed, worst_cases,
};
use crate::game::Verdict;
use crate::process::map_on_all_cores;
use crate::report::html::page::with_visible_text;
use crate::report::model::Shown;
use crate::report::{Report, TaskReport, feedback, words};
use crate::score::{Benchmark, Breakdown, HistoryRow, Interval, Rated, Standing, Tally};

const HISTOGRAM_BARS: usize = 20;
/// The columns of the cross table, which has a row for every entry.
const MOST_RIVALS: usize = 40;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct TaskTab<'a> {
    #[serde(flatten, serialize_with = "with_visible_text")]
    task: &'a TaskReport,
    score_words: &'static str,
    points_words: String,
    entries: Vec<EntryRow<'a>>,
    #[serde(serialize_with = "with_visible_text")]
    tournament: Option<CrossTable<'a>>,
    #[serde(serialize_with = "with_visible_text")]
    comparisons: Vec<Lead>,
    #[serde(serialize_with = "with_visible_text")]
    breakdowns: &'a [Breakdown],
    /// Empty until a program has two versions to plot.
    #[serde(serialize_with = "with_visible_text")]
    versions: Vec<VersionPoint>,
    /// The cases that the page holds.
    cases: Vec<ListedCase>,
    /// How many of those cases are simply the task's first. The rest were picked for failing.
    leading_cases: usize,
    /// The match score that fills a histogram's last bar.
    top_score: f64,
    messages: Vec<String>,
    /// The stamp of each replay that the grid could show, by its row and its case.
    #[serde(skip)]
    pub(super) replays: HashMap<(usize, usize), u64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct EntryRow<'a> {
    #[serde(flatten, serialize_with = "with_visible_text")]
    standing: &'a Standing,
    verdict: Option<Verdict>,
    /// Why it needs a look. Like the failure's message, it is left out if the page opens with it.
    #[serde(serialize_with = "with_visible_text")]
    look: Option<&'a String>,
    failure: Option<Remark>,
    worst: Vec<Remark>,
    histogram: Vec<usize>,
    /// One for each of the task's `cases`.
    matches: Vec<Option<GridCell>>,
}

/// A match that the standings point at.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Remark {
    case: ListedCase,
    message: String,
}

/// A version's score, or in a tournament its rating.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct VersionPoint {
    name: String,
    number: usize,
    note: Option<String>,
    value: f64,
}

/// How far `a` is ahead of `b`, which is another program or an earlier version of `a`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Lead {
    a: String,
    b: String,
    difference: f64,
    is_relative: bool,
    interval: Interval,
    words: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct CrossTable<'a> {
    matches: usize,
    rows: Vec<CrossRow<'a>>,
    rivals: &'a [String],
    remarks: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct CrossRow<'a> {
    name: &'a str,
    #[serde(flatten)]
    rated: &'a Rated,
    /// One for each of the table's `rivals`.
    against: Vec<Option<Tally>>,
}

impl<'a> TaskTab<'a> {
    pub(super) fn new(report: &Report<'_>, selection: &Selection<'a>) -> io::Result<Self> {
        let (task, scoring) = (selection.task, words::scoring(selection.task));
        let scores = |row: &Standing| report.scores(task.index).values(row.entry);
        let top_score = task.entries.iter().flat_map(scores).fold(1.0, f64::max);
        let (mut messages, mut replays) = (Messages::new(), HashMap::new());
        let cases = Vec::from_iter(selection.cases.iter().copied());
        let entries = task.entries.iter().enumerate().map(|(position, row)| {
            let remark = |case| {
                let message =
                    beginning(report.shown(task.place(row, case))?.first_line(), SHORT_MESSAGE);
                io::Result::Ok(Remark { case: ListedCase::new(report, task.index, case), message })
            };
            let all = map_on_all_cores(&cases, |&case| listed(report, task.place(row, case)));
            let cell = |(&case, shown): (_, io::Result<Option<Shown<'_>>>)| {
                let Some(shown) = shown? else { return Ok(None) };
                replays.extend(shown.replay.as_ref().map(|one| ((position, case), one.stamp())));
                Ok(Some(GridCell::new(report, &shown, &mut messages)))
            };
            let mut failure = row.failure.map(|(case, _)| remark(case)).transpose()?;
            if feedback::opens_with_failure(report, task, row)? {
                failure.iter_mut().for_each(|failure| failure.message.clear());
            }
            let look = row.mark.as_ref().and_then(|mark| mark.look.as_ref());
            Ok(EntryRow {
                standing: row,
                verdict: row.verdict(),
                look: look.filter(|_| feedback::opening_look(report, row).is_none()),
                failure,
                worst: worst_cases(row).iter().copied().map(remark).collect::<io::Result<_>>()?,
                histogram: histogram(&scores(row), top_score),
                matches: cases.iter().zip(all).map(cell).collect::<io::Result<_>>()?,
            })
        });
        Ok(Self {
            task,
            score_words: scoring.score,
            points_words: scoring.points,
            entries: entries.collect::<io::Result<_>>()?,
            tournament: cross_table(report, task),
            comparisons: task.benchmark.iter().flat_map(|bench| leads(task, bench)).collect(),
            breakdowns: task.benchmark.as_ref().map_or(&[], |bench| &bench.breakdowns),
            versions: task.benchmark.as_ref().map(version_points).unwrap_or_default(),
            cases: selection.listed_cases(report),
            leading_cases: selection.leading,
            top_score,
            messages: messages.into_list(),
            replays,
        })
    }
}

fn cross_table<'a>(report: &Report<'_>, task: &'a TaskReport) -> Option<CrossTable<'a>> {
    let ranking = &task.tournament.as_ref()?.ranking;
    let rivals = &ranking[..ranking.len().min(MOST_RIVALS)];
    let rows = task.entries.iter().filter_map(|row| {
        let rated = row.rated.as_ref()?;
        let against = (0..rivals.len()).map(|rival| rated.against.get(&rival).copied());
        Some(CrossRow { name: &row.name, rated, against: against.collect() })
    });
    let (matches, remarks) = (report.pairings(task.index).count(), words::rating_remarks(task));
    Some(CrossTable { matches, rows: rows.collect(), rivals, remarks })
}

fn leads(task: &TaskReport, benchmark: &Benchmark) -> Vec<Lead> {
    let pairs = benchmark.comparisons.iter().map(|pair| Lead {
        a: task.name_of(pair.a).to_owned(),
        b: task.name_of(pair.b).to_owned(),
        difference: pair.difference,
        is_relative: pair.is_relative,
        interval: pair.interval,
        words: words::comparison(pair, task, benchmark.tolerance),
    });
    let earlier = benchmark.changes.iter().flat_map(|change| {
        let olds = [(&change.previous, "previous"), (&change.best, "best")].into_iter();
        let count = if change.previous.0.number == change.best.0.number { 1 } else { 2 };
        olds.take(count).map(|(earlier @ (old, pair), role)| Lead {
            a: change.current.version.name.clone(),
            b: format!("its {role} version, v{}", old.number),
            difference: pair.lead_of_b().0,
            is_relative: pair.is_relative,
            interval: pair.lead_of_b().1,
            words: words::change(&change.current, earlier, benchmark.tolerance),
        })
    });
    pairs.chain(earlier).collect()
}

fn version_points(Benchmark { versions, .. }: &Benchmark) -> Vec<VersionPoint> {
    let point = |row: &HistoryRow| {
        let (name, note) = (row.version.name.clone(), row.version.note.clone());
        Some(VersionPoint { name, number: row.number, note, value: row.elo().or(row.score)? })
    };
    // A rating compares only with those of its group, so each program shows its last version's.
    let rated = versions.iter().filter(|row| row.rated.is_some());
    let groups = HashMap::<_, _>::from_iter(rated.map(|row| (&row.version.name, row.group())));
    let linked = versions
        .iter()
        .filter(|row| groups.get(&row.version.name).is_none_or(|last| *last == row.group()));
    let mut points = Vec::from_iter(linked.filter(|row| !row.has_only_lost()).filter_map(point));
    let mut counts = HashMap::<String, usize>::new();
    points.iter().for_each(|point| *counts.entry(point.name.clone()).or_default() += 1);
    points.retain(|point| counts[&point.name] > 1);
    points
}

fn histogram(scores: &[f64], top_score: f64) -> Vec<usize> {
    let mut bars = vec![0; HISTOGRAM_BARS];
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
