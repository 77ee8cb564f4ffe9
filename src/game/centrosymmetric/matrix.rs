use std::collections::HashMap;
use std::sync::Arc;

use crate::game::Position;
use crate::game::puzzle::Size;

/// The most rows or columns that a case may have.
pub(super) const MAX_SIDE: usize = 2000;

/// An integer of any size. Two values of one [`Numbers`] are equal just when their integers are.
///
/// Up to 18 digits, it is the integer itself, plus `NEGATIVE` if that is below zero. Longer
/// integers are numbered from `LONG`. All stay below the prime that hashes are taken by.
pub(super) type Value = u64;

const SHORT_DIGITS: usize = 18;
const NEGATIVE: Value = 10u64.pow(SHORT_DIGITS as u32);
const LONG: Value = 2 * NEGATIVE;

/// The integers that are too long to be their own [`Value`].
#[derive(Debug, Clone, Default)]
pub(super) struct Numbers {
    values: HashMap<Arc<str>, Value>,
    texts: Vec<Arc<str>>,
}

impl Numbers {
    /// The value of some decimal digits.
    pub(super) fn value(&mut self, is_negative: bool, digits: &[u8]) -> Value {
        let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
        if digits.len() <= SHORT_DIGITS {
            let size = digits.iter().fold(0, |size, digit| 10 * size + Value::from(digit - b'0'));
            return if is_negative && size > 0 { NEGATIVE + size } else { size };
        }
        let sign = if is_negative { "-" } else { "" };
        let text = [sign, &String::from_utf8_lossy(digits)].concat();
        *self.values.entry(text.into()).or_insert_with_key(|text| {
            self.texts.push(Arc::clone(text));
            LONG + self.texts.len() as Value - 1
        })
    }

    pub(super) fn write(&self, value: Value, text: &mut String) {
        match value {
            0..10 => text.push(char::from(b'0' + value as u8)),
            10..NEGATIVE => text.push_str(itoa::Buffer::new().format(value)),
            NEGATIVE..LONG => {
                text.push_str(itoa::Buffer::new().format(-((value - NEGATIVE) as i64)))
            }
            LONG.. => text.push_str(&self.texts[(value - LONG) as usize]),
        }
    }

    /// An integer for a person to read, with the middle of a very long one left out.
    pub(super) fn show(&self, value: Value) -> String {
        const END: usize = 20;
        let mut text = String::new();
        self.write(value, &mut text);
        if text.len() > 3 * END {
            text.replace_range(END..text.len() - END, "…");
        }
        text
    }

    /// One line of JSON, with no line end.
    pub(super) fn json(&self, size: Size, cell: impl Fn(Position) -> Value) -> String {
        self.join(size, cell, "[[", ',', "],[") + "]]"
    }

    /// The line `ROWS COLS`, then the rows, with no last line end.
    pub(super) fn grid(&self, matrix: &Matrix) -> String {
        let header = format!("{} {}\n", matrix.size.height, matrix.size.width);
        self.join(matrix.size, |position| matrix.get(position), &header, ' ', "\n")
    }

    fn join(
        &self,
        size: Size,
        cell: impl Fn(Position) -> Value,
        start: &str,
        in_row: char,
        between_rows: &str,
    ) -> String {
        let mut text = String::with_capacity(2 * size.cells() + 2 * size.height + 16);
        for row in 0..size.height {
            text.push_str(if row == 0 { start } else { between_rows });
            for column in 0..size.width {
                self.write(cell((row, column)), &mut text);
                text.push(in_row);
            }
            text.pop();
        }
        text
    }
}

/// At least one row and one column.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Matrix {
    pub(super) size: Size,
    /// In row order.
    pub(super) cells: Vec<Value>,
}

impl Matrix {
    pub(super) fn from_fn(size: Size, cell: impl FnMut(Position) -> Value) -> Self {
        Self { size, cells: size.positions().map(cell).collect() }
    }

    pub(super) fn get(&self, (row, column): Position) -> Value {
        self.cells[row * self.size.width + column]
    }

    pub(super) fn set(&mut self, (row, column): Position, value: Value) {
        self.cells[row * self.size.width + column] = value;
    }

    pub(super) fn row(&self, row: usize) -> &[Value] {
        &self.cells[row * self.size.width..][..self.size.width]
    }

    /// The text of a case.
    pub(super) fn text(&self, numbers: &Numbers) -> String {
        numbers.json(self.size, |position| self.get(position)) + "\n"
    }
}
