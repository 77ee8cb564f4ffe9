//! A report as blocks of plain text, which the terminal's table and Markdown each set in their own way.

use std::borrow::Borrow;

use anstyle::Style;

use crate::game::Verdict;

pub(super) enum Block {
    Title(String),
    Heading(String),
    Table(Sheet),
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

impl Block {
    pub(super) fn item(lead: String, style: Style, text: String, more: Vec<String>) -> Self {
        Self::Item { lead, style, text, more, is_code: false }
    }
}

pub(super) struct Sheet {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone)]
pub(super) struct Column {
    pub title: String,
    pub is_numeric: bool,
}

#[derive(Default)]
pub(super) struct Cell {
    pub text: String,
    pub style: Style,
}

macro_rules! plain_cells {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Cell {
            fn from(text: $kind) -> Self {
                Self { text: text.to_string(), style: Style::new() }
            }
        }
    )*};
}
plain_cells!(String, &str, bool, u8, u64, usize, f64, Verdict);

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

type CellOf<'a, Row> = Box<dyn Fn(&Row) -> Cell + 'a>;

/// The columns of a sheet or of a CSV file, each with the way in which a row fills it.
pub(super) struct Layout<'a, Row> {
    pub columns: Vec<Column>,
    cells: Vec<CellOf<'a, Row>>,
}

impl<'a, Row> Layout<'a, Row> {
    pub(super) fn new() -> Self {
        Self { columns: Vec::new(), cells: Vec::new() }
    }

    pub(super) fn text<C: Into<Cell>>(&mut self, title: &str, cell: impl Fn(&Row) -> C + 'a) {
        self.columns.push(Column { title: title.to_owned(), is_numeric: false });
        self.cells.push(Box::new(move |row| cell(row).into()));
    }

    pub(super) fn number<C: Into<Cell>>(&mut self, title: &str, cell: impl Fn(&Row) -> C + 'a) {
        self.columns.push(Column { title: title.to_owned(), is_numeric: true });
        self.cells.push(Box::new(move |row| cell(row).into()));
    }

    pub(super) fn cells(&self, row: &Row) -> Vec<Cell> {
        self.cells.iter().map(|cell| cell(row)).collect()
    }

    pub(super) fn sheet(self, rows: impl IntoIterator<Item = impl Borrow<Row>>) -> Sheet {
        let rows = rows.into_iter().map(|row| self.cells(row.borrow())).collect();
        Sheet { columns: self.columns, rows }
    }
}

impl Sheet {
    /// Drops the columns that have nothing in them. A sheet without rows keeps its first few.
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
