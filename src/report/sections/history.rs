//! Every version of each program, and the best that any has scored on each case.

use super::tournament::add_rating_columns;
use super::{add_relative_columns, or_dash};
use crate::game::Verdict;
use crate::report::document::{Block, Cell, Layout};
use crate::report::model::CaseRow;
use crate::report::{Report, TaskReport, style, words};
use crate::score::{Breakdown, HistoryRow};

pub(super) fn add(blocks: &mut Vec<Block>, report: &Report<'_>, versions: &[HistoryRow]) {
    for task in &report.tasks {
        let own = Vec::from_iter(versions.iter().filter(|row| row.version.task == task.name));
        let sheet = columns(task).sheet(own.iter().copied());
        if !sheet.rows.is_empty() {
            let heading = format!("History of {} ({})", task.name, words::scoring(task).brief);
            blocks.extend([Block::Heading(heading), Block::Table(sheet.trimmed())]);
        }
        if task.tournament.is_none() {
            blocks.extend(gaps(&own).map(|words| Block::Paragraph(words.to_owned())));
        }
    }
    for breakdown in &report.history_breakdowns {
        add_breakdown(blocks, breakdown, versions);
    }
    if versions.is_empty() {
        blocks.push(Block::Paragraph("This run has no history to show.".to_owned()));
    }
}

/// Says why some of these versions have no score.
fn gaps(rows: &[&HistoryRow]) -> impl Iterator<Item = &'static str> + use<> {
    let has_failed =
        |row: &&HistoryRow| row.cases > 0 && row.score.is_none() && !row.has_failed_build;
    let unplayed = rows.iter().any(|row| row.cases == 0).then_some(
        "This shows only the last run's cases, under its judge and rules. Run the earlier cases again to get their scores back.",
    );
    let failed = rows.iter().any(has_failed).then_some(
        "A version that failed a case has no mean, since leaving the case out could lower it.",
    );
    unplayed.into_iter().chain(failed)
}

pub(super) fn add_rated_edits(blocks: &mut Vec<Block>, task: &TaskReport, rows: &[HistoryRow]) {
    if !rows.is_empty() {
        let heading = "Present, previous and best versions (rated over every version's matches on these cases)";
        blocks.push(Block::Heading(heading.to_owned()));
        blocks.push(Block::Table(columns(task).sheet(rows).trimmed()));
    }
}

fn columns<'a>(task: &TaskReport) -> Layout<'a, HistoryRow> {
    let mut layout = Layout::<HistoryRow>::new();
    layout.text("program", |row| Cell {
        text: row.version.name.clone(),
        style: if row.is_current { style::BOLD } else { anstyle::Style::new() },
    });
    layout.number("version", |row| {
        format!("v{}{}", row.number, if row.version.is_warm { " (warm)" } else { "" })
    });
    if task.tournament.is_some() {
        add_rating_columns(&mut layout, |row| row.rated.as_ref());
    } else {
        layout.number("score", |row| match row.has_failed_build {
            true => "did not build".into(),
            false => or_dash(row.score.map(style::mean)),
        });
        add_relative_columns(&mut layout, task, |row| (row.raw_score, row.bests));
    }
    let accepted = if task.tournament.is_some() { "cases without a failure" } else { "accepted" };
    layout.number(accepted, |row| format!("{}/{}", row.accepted, row.cases));
    layout.number("starved", |row| (row.starved > 0).then_some(row.starved));
    layout.text("differs", |row| {
        row.same_source_as.map(|first| format!("from v{first} only in settings or tools"))
    });
    layout.text("date", |row| row.version.date.clone());
    layout.text("commit", |row| row.version.commit.clone());
    layout.text("note", |row| row.version.note.clone());
    layout
}

/// The versions are the rows, since there can be many more of them than kinds of case.
fn add_breakdown(blocks: &mut Vec<Block>, breakdown: &Breakdown, versions: &[HistoryRow]) {
    if breakdown.is_void() {
        return blocks.push(super::benchmark::void_breakdown(breakdown));
    }
    let mut layout = Layout::<HistoryRow>::new();
    layout.text("version", HistoryRow::label);
    for kind in &breakdown.kinds {
        layout.number(&format!("{} ({})", kind.value, kind.cases), |row| {
            let own = kind.programs.iter().find(|program| program.name == row.label());
            or_dash(own.map(|own| style::mean(own.score)))
        });
    }
    blocks.push(Block::Heading(format!("By {} (and how many cases)", breakdown.property)));
    blocks.push(Block::Table(layout.sheet(versions)));
}

pub(super) fn add_cases(blocks: &mut Vec<Block>, report: &Report<'_>, rows: &[CaseRow]) {
    for task in report.shown_tasks() {
        let mut layout = Layout::<CaseRow>::new();
        layout.text("case", |row| row.case.clone());
        layout.text("program", |row| row.entry.clone());
        layout.number("score", |row| match row.verdict {
            Verdict::Accepted => style::score(row.score).into(),
            verdict => Cell { style: style::verdict_colour(verdict), ..verdict.into() },
        });
        layout.number("best", |row| or_dash(row.best.map(style::score)));
        layout.number("relative", |row| or_dash(row.relative.map(style::mean)));
        layout.text("best by", |row| row.best_by.clone());
        blocks.push(Block::Heading(format!("Cases of {}", task.name)));
        blocks.push(Block::Table(layout.sheet(rows.iter().filter(|row| row.task == task.name))));
    }
    if rows.is_empty() {
        blocks.push(Block::Paragraph("No match fits the filters.".to_owned()));
    }
}
