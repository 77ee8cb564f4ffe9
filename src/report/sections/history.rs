//! Every version of each program.

use super::{add_relative_columns, or_dash};
use crate::report::document::{Block, Cell, Layout};
use crate::report::{Report, style, words};
use crate::score::HistoryRow;

pub(super) fn add(blocks: &mut Vec<Block>, report: &Report<'_>, versions: &[HistoryRow]) {
    for task in &report.tasks {
        let mut layout = Layout::<HistoryRow>::new();
        layout.text("program", |row| Cell {
            text: row.version.name.clone(),
            style: if row.is_current { style::BOLD } else { anstyle::Style::new() },
        });
        layout.number("version", |row| {
            format!("v{}{}", row.number, if row.version.is_warm { " (warm)" } else { "" })
        });
        layout.number("score", |row| or_dash(row.score.map(style::mean)));
        add_relative_columns(&mut layout, task, |row| (row.raw_score, row.bests));
        layout.number("accepted", |row| format!("{}/{}", row.accepted, row.cases));
        layout.number("starved", |row| (row.starved > 0).then_some(row.starved));
        layout.text("date", |row| row.version.date.clone());
        layout.text("commit", |row| row.version.commit.clone());
        layout.text("note", |row| row.version.note.clone());
        let sheet = layout.sheet(versions.iter().filter(|row| row.version.task == task.name));
        if !sheet.rows.is_empty() {
            let heading = format!("History of {} ({})", task.name, words::scoring(task).brief);
            blocks.extend([Block::Heading(heading), Block::Table(sheet.trimmed())]);
        }
    }
    if versions.is_empty() {
        blocks.push(Block::Paragraph("This run has no history to show.".to_owned()));
    }
}
