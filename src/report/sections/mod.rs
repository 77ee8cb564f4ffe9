//! What the table and Markdown reports say.

mod benchmark;
mod contest;
pub(super) mod history;
pub(super) mod tournament;

use std::io;

pub(crate) use benchmark::{change_in_words, changes, comparisons, in_words};

use super::View;
use super::document::{Block, Cell, Column, Table};
use super::style::{self, BAD, GOOD, WARNING};
use crate::contest::Scoring;
use crate::game::{Objective, Verdict};
use crate::run::Place;
use crate::run::plan::TaskPlan;
use crate::score::Standing;

pub(super) fn of(view: &View<'_>) -> io::Result<Vec<Block>> {
    let mut blocks = vec![Block::Title(view.run.plan.name.clone())];
    blocks.extend(view.alias_notice().map(Block::Paragraph));
    if view.shows_history {
        history::add(&mut blocks, view);
        return Ok(blocks);
    }
    match &view.benchmark {
        Some(benchmark) => benchmark::add(&mut blocks, view, benchmark)?,
        None => contest::add(&mut blocks, view)?,
    }
    if view.is_feedback() || !view.filter.verdicts.is_empty() {
        blocks.extend([Block::Heading("Matches".to_owned()), Block::Table(matches(view)?)]);
    }
    if view.tasks().next().is_none() {
        blocks.truncate(1);
        blocks.push(Block::Paragraph("No match fits the filters.".to_owned()));
    }
    Ok(blocks)
}

fn matches(view: &View<'_>) -> io::Result<Table> {
    let mut columns = Vec::from(["task", "entry", "case", "verdict"].map(Column::text));
    columns.extend([Column::number("score"), Column::number("CPU ms")]);
    columns.extend(["notes", "message"].map(Column::text));
    let rows = view.matches().map(|shown| {
        let shown = shown?;
        let verdict = Cell { text: shown.verdict.to_string(), style: colour(shown.verdict) };
        let message =
            shown.message().and_then(|message| message.lines().next()).unwrap_or_default();
        Ok(vec![
            shown.task.into(),
            (&shown.entry).into(),
            (&shown.case).into(),
            verdict,
            style::score(shown.score).into(),
            shown.cpu_ms.into(),
            shown.cautions().join("; ").into(),
            message.into(),
        ])
    });
    Ok(Table { columns, rows: rows.collect::<io::Result<_>>()? }.trimmed())
}

fn colour(verdict: Verdict) -> anstyle::Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::RefereeError => WARNING,
        _ => BAD,
    }
}

/// What a heading says of a task's scores.
fn scoring_words(task: &TaskPlan) -> &'static str {
    match (task.scoring, task.objective) {
        (Scoring::Mean, Objective::Max) => "mean score",
        (Scoring::Mean, Objective::Min) => "mean score, lower wins",
        (Scoring::Relative, Objective::Max) => "relative to the highest on each case",
        (Scoring::Relative, Objective::Min) => "relative to the lowest on each case",
        (Scoring::Rating, _) => "by rating",
        (Scoring::Points, Objective::Max) => "points by groups",
        (Scoring::Points, Objective::Min) => "points by groups, lower wins",
        (Scoring::Accepted, _) => "share accepted",
        (Scoring::Golf, _) => "golf, lower wins",
    }
}

const RELATIVE_COLUMNS: [&str; 2] = ["raw score", "bests"];

/// The cells of [`RELATIVE_COLUMNS`], which are empty under any other scoring.
fn relative_cells(task: &TaskPlan, raw_score: Option<f64>, bests: usize) -> [Cell; 2] {
    let cells = [raw_score.map_or("-".to_owned(), style::mean), bests.to_string()];
    cells.map(|text| if task.scoring == Scoring::Relative { text.into() } else { "".into() })
}

/// Its verdicts other than `accepted`, each with its count.
fn failures(row: &Standing) -> Cell {
    let failures = row.verdicts.iter().filter(|(verdict, _)| **verdict != Verdict::Accepted);
    let text = failures
        .map(|(verdict, count)| format!("{count} {verdict}"))
        .collect::<Vec<_>>()
        .join(", ");
    Cell { text, style: row.failure.map(|(_, verdict)| colour(verdict)).unwrap_or_default() }
}

/// One match: its case, verdict, message and transcript.
fn remark(view: &View<'_>, place: Place) -> io::Result<Block> {
    let shown = view.shown(place)?;
    let mut lines = shown.message().unwrap_or_default().lines();
    let message = lines.next().map(|line| format!(": {line}")).unwrap_or_default();
    let outcome = match shown.verdict {
        Verdict::Accepted => format!("score {}", style::score(shown.score)),
        verdict => verdict.to_string(),
    };
    // An organiser wants one line and the hint; the entrant wants the compiler's whole complaint.
    let more =
        lines.filter(|line| view.is_feedback() || line.starts_with("hint:")).map(str::to_owned);
    Ok(Block::Item {
        is_code: view.is_feedback() && shown.verdict == Verdict::BuildFailed,
        lead: shown.entry.clone(),
        style: if shown.verdict == Verdict::Accepted { style::BOLD } else { colour(shown.verdict) },
        text: format!("case {}, {outcome}{message}", shown.case),
        more: more.chain(shown.transcript().filter(|_| !view.is_feedback())).collect(),
    })
}
