//! A report as blocks of plain text, which the terminal's table and Markdown each set in their own way.

use anstyle::Style;

pub(super) enum Block {
    Title(String),
    Heading(String),
    Table(Table),
    Paragraph(String),
    /// A remark on one entry or match, with further lines under it.
    Item {
        lead: String,
        style: Style,
        text: String,
        more: Vec<String>,
        /// The further lines are a compiler's, whose columns matter.
        is_code: bool,
    },
}

pub(super) struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

pub(super) struct Column {
    pub title: String,
    pub is_numeric: bool,
}

impl Column {
    pub(super) fn text(title: impl Into<String>) -> Self {
        Self { title: title.into(), is_numeric: false }
    }

    pub(super) fn number(title: impl Into<String>) -> Self {
        Self { title: title.into(), is_numeric: true }
    }
}

pub(super) struct Cell {
    pub text: String,
    pub style: Style,
}

impl<T: ToString> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.to_string(), style: Style::new() }
    }
}

impl Table {
    /// Drops the columns that have nothing in them. A table without rows keeps its first few.
    pub(super) fn trimmed(mut self) -> Self {
        const KEPT_WHEN_EMPTY: usize = 3;
        let first = if self.rows.is_empty() { KEPT_WHEN_EMPTY } else { 0 };
        for column in (first..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }
}
