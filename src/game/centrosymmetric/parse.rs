//! Groups integers into rows and rows into matrices, by brackets or else by lines.

use super::matrix::{Matrix, Numbers, Value};
use super::token::{Token, Tokens};
use crate::game::InputError;
use crate::game::puzzle::Size;

const MAX_NESTING: usize = 8;

/// Rows as they were written, perhaps of different lengths.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) cells: Vec<Value>,
    pub(super) rows: Vec<Row>,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) length: usize,
    pub(super) line: usize,
    /// Whether nothing but spaces set the row's integers apart.
    pub(super) is_bare: bool,
}

impl Rows {
    /// The index of the first row whose length is not that of the first.
    pub(super) fn first_ragged(&self) -> Option<usize> {
        self.rows.iter().position(|row| row.length != self.rows[0].length)
    }

    /// The rows must be of one length.
    pub(super) fn into_matrix(self) -> Matrix {
        Matrix {
            size: Size { width: self.rows[0].length, height: self.rows.len() },
            cells: self.cells,
        }
    }
}

/// What the text is meant to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A case. Its integers are positive, and a person may have written them, as in `1,000`.
    Case,
    Answer,
}

/// What a list holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Items {
    Integers,
    Rows,
    Matrices,
}

struct List {
    closer: u8,
    items: Option<Items>,
}

pub(super) struct Parser<'a> {
    tokens: Tokens<'a>,
    role: Role,
    max_side: usize,
    /// The open lists, after one that stands for the whole text.
    lists: Vec<List>,
    matrix: Rows,
    line: usize,
    is_line_blank: bool,
    row_length: usize,
    /// The separator that the row uses, if it has shown one. It may be a space or a tab.
    row_separator: Option<u8>,
    /// How many separators have come since the last integer or bracket, and the last of them.
    pending: (usize, u8),
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, role: Role, max_side: usize) -> Self {
        Self {
            tokens: Tokens::new(text),
            role,
            max_side,
            lists: vec![List { closer: 0, items: None }],
            matrix: Rows::default(),
            line: 1,
            is_line_blank: true,
            row_length: 0,
            row_separator: None,
            pending: (0, b' '),
        }
    }

    /// The next matrix, which has at least one row, or `None` at the end of the text.
    pub(super) fn next(&mut self, numbers: &mut Numbers) -> Result<Option<Rows>, InputError> {
        while let Some(token) = self.tokens.next()? {
            let ends_matrix = match token {
                Token::Integer { is_negative, digits } => {
                    if self.role == Role::Case {
                        self.check_case_integer(is_negative, &digits)?;
                    }
                    self.integer(numbers.value(is_negative, &digits))?;
                    continue;
                }
                // MATLAB and Julia write `[1 2; 3 4]`.
                Token::Separator(b';')
                    if self.lists.len() == 2
                        && self.row_separator.is_some_and(|used| used != b';') =>
                {
                    self.end_row()?;
                    continue;
                }
                Token::Separator(separator) => {
                    self.pending = (self.pending.0 + 1, separator);
                    continue;
                }
                Token::Open(closer) => self.open(closer).map(|()| false)?,
                Token::Close(closer) => self.close(closer)?,
                Token::LineEnd => self.end_line()?,
            };
            if ends_matrix && !self.matrix.rows.is_empty() {
                return Ok(Some(std::mem::take(&mut self.matrix)));
            }
        }
        if let [_, .., List { closer, .. }] = self.lists[..] {
            return Err(self
                .tokens
                .refuse(format!("the text ends with a '{}' missing", char::from(closer))));
        }
        self.end_row()?;
        Ok((!self.matrix.rows.is_empty()).then(|| std::mem::take(&mut self.matrix)))
    }

    fn check_case_integer(&self, is_negative: bool, digits: &[u8]) -> Result<(), InputError> {
        let cause = if self.tokens.may_be_thousands() {
            "these three digits could follow a mark of thousands; write the integer in digits alone"
        } else if is_negative || digits.iter().all(|&digit| digit == b'0') {
            "the integers of a case must be positive"
        } else {
            return Ok(());
        };
        Err(self.tokens.refuse(cause))
    }

    fn integer(&mut self, value: Value) -> Result<(), InputError> {
        let (separators, separator) = std::mem::replace(&mut self.pending, (0, b' '));
        if self.row_length == 0 {
            self.add_item(Items::Integers)?;
        }
        if separators > usize::from(self.row_length > 0) {
            return Err(self.tokens.refuse("the field before this one is blank"));
        }
        if self.row_length > 0 {
            let separator = if separators == 0 { self.tokens.blank_before() } else { separator };
            let is_mixed = *self.row_separator.get_or_insert(separator) != separator;
            if self.role == Role::Case && self.lists.len() == 2 && separator == b';' {
                let cause = "the semicolon before this could end a row or not; write JSON";
                return Err(self.tokens.refuse(cause));
            }
            if self.role == Role::Case
                && self.lists.len() == 1
                && (is_mixed || (separator == b',' && self.tokens.is_last_of_quoted_group()))
            {
                return Err(self.tokens.refuse(
                    "the mark before this could set off thousands or decimals; \
                     use one kind of separator, and write each integer in digits alone",
                ));
            }
        }
        if self.row_length == self.max_side {
            return Err(self
                .tokens
                .refuse(format!("a row may have at most {} integers", self.max_side)));
        }
        self.matrix.cells.push(value);
        self.row_length += 1;
        self.is_line_blank = false;
        Ok(())
    }

    fn add_item(&mut self, item: Items) -> Result<(), InputError> {
        match self.lists.last_mut().map(|list| *list.items.get_or_insert(item)) {
            Some(items) if items != item => {
                Err(self.tokens.refuse("the lists are not all equally deep"))
            }
            _ => Ok(()),
        }
    }

    fn open(&mut self, closer: u8) -> Result<(), InputError> {
        if self.lists.len() > MAX_NESTING {
            return Err(self.tokens.refuse(format!("lists may nest at most {MAX_NESTING} deep")));
        }
        if self.row_length > 0 {
            return Err(self.tokens.refuse("a list starts in the middle of a row"));
        }
        self.lists.push(List { closer, items: None });
        (self.pending, self.is_line_blank) = ((0, b' '), false);
        Ok(())
    }

    /// Closes a list, and says whether that list was a matrix.
    fn close(&mut self, closer: u8) -> Result<bool, InputError> {
        let Some(list) = self.lists.pop_if(|list| list.closer == closer) else {
            return Err(self
                .tokens
                .refuse(format!("this '{}' closes no list", char::from(closer))));
        };
        let items = list.items.ok_or_else(|| self.tokens.refuse("the list is empty"))?;
        self.end_row()?;
        self.add_item(if items == Items::Integers { Items::Rows } else { Items::Matrices })?;
        self.is_line_blank = false;
        Ok(items == Items::Rows)
    }

    /// Ends a line, and says whether it was a blank line that ends one of an answer's matrices.
    fn end_line(&mut self) -> Result<bool, InputError> {
        // Only in a nested list may a long row wrap.
        if self.lists.len() <= 2 {
            self.end_row()?;
        }
        self.line += 1;
        let is_blank = std::mem::replace(&mut self.is_line_blank, true);
        // A case is one matrix, so a blank line in it does not start another.
        let ends_matrix = is_blank && self.lists.len() == 1 && self.role == Role::Answer;
        if ends_matrix {
            self.lists[0].items = None;
        }
        Ok(ends_matrix)
    }

    fn end_row(&mut self) -> Result<(), InputError> {
        self.pending = (0, b' ');
        let (length, separator) = (std::mem::take(&mut self.row_length), self.row_separator.take());
        if length == 0 {
            return Ok(());
        }
        // One row more than the limit leaves room for a line that gives the size.
        if self.matrix.rows.len() > self.max_side {
            return Err(self
                .tokens
                .refuse(format!("a matrix may have at most {} rows", self.max_side)));
        }
        let is_bare = separator == Some(b' ') && self.lists[0].items == Some(Items::Integers);
        self.matrix.rows.push(Row { length, line: self.line, is_bare });
        Ok(())
    }
}
