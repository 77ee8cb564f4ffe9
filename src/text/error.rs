use std::{fmt, io};

/// Bad input, with its cause and as much of its place as is known.
///
/// It prints as `FILE: line 3, column 5: CAUSE`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputError {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    cause: String,
}

impl InputError {
    /// An error about the input as a whole.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { file: None, line: None, column: None, cause: cause.into() }
    }

    /// An error about one line, counted from 1.
    pub fn at_line(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    /// An error about one character. Both numbers count from 1.
    pub fn at(line: usize, column: usize, cause: impl Into<String>) -> Self {
        Self { column: Some(column), ..Self::at_line(line, cause) }
    }

    /// An error about the character that starts at a byte of `text`.
    pub(crate) fn at_offset(text: &str, offset: usize, cause: impl Into<String>) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let column = before.chars().rev().take_while(|&character| character != '\n').count();
        Self::at(before.matches('\n').count() + 1, column + 1, cause)
    }

    pub(crate) fn unreadable(error: io::Error) -> Self {
        Self::new(format!("cannot be read: {error}"))
    }

    /// Adds what to do about the error.
    pub(crate) fn advising(self, advice: &str) -> Self {
        Self { cause: format!("{}; {advice}", self.cause), ..self }
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}: ")?;
        }
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, column {column}: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            _ => {}
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for InputError {}
