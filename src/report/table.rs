//! Sets a report for a terminal.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::document::{Block, Cell, Sheet};
use super::style::{BOLD, DIM, paint};
use crate::text::visible;

pub(super) fn write(out: &mut dyn Write, blocks: &[Block]) -> io::Result<()> {
    let mut follows_item = false;
    for (index, block) in blocks.iter().enumerate() {
        let is_item = matches!(block, Block::Item { .. });
        let follows_heading = index > 0 && matches!(blocks[index - 1], Block::Heading(_));
        if index > 0 && !follows_heading && !(is_item && follows_item) {
            writeln!(out)?;
        }
        follows_item = is_item;
        match block {
            Block::Title(text) => writeln!(out, "{}", paint(BOLD.underline(), visible(text)))?,
            Block::Heading(text) => writeln!(out, "{}", paint(BOLD, visible(text)))?,
            Block::Paragraph(text) => writeln!(out, "{}", visible(text))?,
            Block::Table(table) => write_table(out, table)?,
            Block::Item { lead, style, text, more, .. } => {
                writeln!(out, "  {}: {}", paint(*style, visible(lead)), visible(text))?;
                more.iter()
                    .try_for_each(|line| writeln!(out, "    {}", paint(DIM, visible(line))))?;
            }
        }
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, table: &Sheet) -> io::Result<()> {
    let header: Vec<Cell> = table
        .columns
        .iter()
        .map(|column| Cell { text: column.title.clone(), style: DIM })
        .collect();
    let rows = || [&header].into_iter().chain(&table.rows);
    let width_of =
        |column: usize| rows().map(|row| visible(&row[column].text).width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..header.len()).map(width_of).collect();
    for row in rows() {
        let mut line = String::new();
        for ((cell, column), width) in row.iter().zip(&table.columns).zip(&widths) {
            let text = visible(&cell.text);
            let padding = " ".repeat(width - text.width());
            let text = paint(cell.style, text);
            line += &if column.is_numeric {
                format!("  {padding}{text}")
            } else {
                format!("  {text}{padding}")
            };
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
