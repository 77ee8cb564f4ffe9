//! Every version of each program.

use super::{RELATIVE_COLUMNS, relative_cells, scoring_words};
use crate::report::document::{Block, Cell, Column, Table};
use crate::report::{View, style};
use crate::score::{History, HistoryRow};

/// The versions in one task that a view shows, oldest first.
pub(in crate::report) fn rows(view: &View<'_>, task: usize) -> Vec<HistoryRow> {
    let mut rows = History::of(view.run, task).rows;
    rows.retain(|row| {
        view.filter.has_task(&row.version.task) && view.filter.has_entry(&row.version.name)
    });
    rows
}

pub(super) fn add(blocks: &mut Vec<Block>, view: &View<'_>) {
    for (task, plan) in view.run.plan.tasks.iter().enumerate() {
        let mut columns =
            vec![Column::text("program"), Column::number("version"), Column::number("score")];
        columns.extend(RELATIVE_COLUMNS.map(Column::number));
        columns.extend(["accepted", "starved"].map(Column::number));
        columns.extend(["date", "commit", "note"].map(Column::text));
        let cells = |row: HistoryRow| {
            let [raw_score, bests] = relative_cells(plan, row.raw_score, row.bests);
            let style = if row.is_current { style::BOLD } else { anstyle::Style::new() };
            let version = row.version;
            vec![
                Cell { text: version.name, style },
                format!("v{}{}", row.number, if version.is_warm { " (warm)" } else { "" }).into(),
                row.score.map_or("-".to_owned(), style::mean).into(),
                raw_score,
                bests,
                format!("{}/{}", row.accepted, row.cases).into(),
                Some(row.starved).filter(|count| *count > 0).map(Cell::from).unwrap_or("".into()),
                version.date.into(),
                version.commit.unwrap_or_default().into(),
                version.note.unwrap_or_default().into(),
            ]
        };
        let rows: Vec<_> = rows(view, task).into_iter().map(cells).collect();
        if !rows.is_empty() {
            blocks.push(Block::Heading(format!(
                "History of {} ({})",
                plan.name,
                scoring_words(plan)
            )));
            blocks.push(Block::Table(Table { columns, rows }.trimmed()));
        }
    }
    if blocks.len() == 1 {
        blocks.push(Block::Paragraph("This run has no history to show.".to_owned()));
    }
}
