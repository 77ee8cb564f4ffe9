//! Splits the text of matrices into integers, brackets and separators.

use crate::game::InputError;
use crate::text::quote;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Integer {
        is_negative: bool,
        digits: &'a [u8],
        zeros_after_point: usize,
    },
    /// An opening bracket, as the one that will close it.
    Open(u8),
    Close(u8),
    /// A comma or a semicolon.
    Separator(u8),
    LineEnd,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    /// Where the latest token starts, and where it ends.
    start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, start: 0, end: 0 }
    }

    /// An error at the latest token.
    pub(super) fn refuse(&self, cause: impl Into<String>) -> InputError {
        let before = &self.text[..self.start];
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count()) + 1;
        InputError::at(line, column, cause)
    }

    /// A tab if there is one in the blank before the latest token, else a space.
    pub(super) fn blank_before(&self) -> u8 {
        let before = self.text.as_bytes()[..self.start].iter().rev();
        let mut blank = before.take_while(|byte| matches!(byte, b' ' | b'\t' | b'"'));
        if blank.any(|&byte| byte == b'\t') { b'\t' } else { b' ' }
    }

    /// Whether the latest token ends a field like the `"1,000"` of a spreadsheet.
    pub(super) fn is_last_of_quoted_group(&self) -> bool {
        self.peek() == Some(b'"') && self.text[..self.start].ends_with(',')
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Token<'a>>, InputError> {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'"' | b'\''));
        let Some(byte) = self.peek() else { return Ok(None) };
        self.start = self.end;
        let token = match byte {
            b'0'..=b'9' => return self.integer(false).map(Some),
            b',' | b';' => Token::Separator(byte),
            b'\n' => Token::LineEnd,
            b'[' => Token::Open(b']'),
            b'(' => Token::Open(b')'),
            b'{' => Token::Open(b'}'),
            b']' | b')' | b'}' => Token::Close(byte),
            _ => return self.rare(),
        };
        self.end += 1;
        Ok(Some(token))
    }

    /// A signed integer, or a bracket after a name such as `array` or `List`.
    fn rare(&mut self) -> Result<Option<Token<'a>>, InputError> {
        // APL, J and Standard ML have minus signs of their own.
        for sign in ["-", "+", "−", "¯", "_", "~"] {
            if self.text[self.end..].starts_with(sign) {
                self.end += sign.len();
                return self.integer(sign != "+").map(Some);
            }
        }
        self.skip(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'#' | b'!'));
        match self.peek() {
            Some(b'[' | b'(' | b'{') => self.next(),
            _ => Err(self.no_integer()),
        }
    }

    #[inline]
    fn integer(&mut self, is_negative: bool) -> Result<Token<'a>, InputError> {
        let digits = self.skip(|byte| byte.is_ascii_digit());
        let mut zeros_after_point = 0;
        match self.peek() {
            Some(b'.') => {
                self.end += 1;
                zeros_after_point = self.skip(|byte| byte == b'0').len();
            }
            // The long integers of JavaScript, Python 2 and Clojure.
            Some(b'n' | b'L' | b'N') => self.end += 1,
            _ => {}
        }
        if digits.is_empty() || !self.peek().is_none_or(ends_word) {
            return Err(self.no_integer());
        }
        Ok(Token::Integer { is_negative, digits, zeros_after_point })
    }

    fn no_integer(&self) -> InputError {
        let rest = &self.text.as_bytes()[self.start..];
        let word = &rest[..rest.iter().position(|&byte| ends_word(byte)).unwrap_or(rest.len())];
        let is_title = rest[0].is_ascii_alphabetic()
            && !self.text[..self.start].contains(|c: char| c.is_ascii_digit());
        let hint = if is_title { "; remove any title or label" } else { "" };
        self.refuse(format!("{} is not an integer{hint}", quote(word)))
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.end).copied()
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.end;
        while self.peek().is_some_and(&is_skipped) {
            self.end += 1;
        }
        &self.text.as_bytes()[start..self.end]
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'\'')
        || matches!(byte, b'[' | b']' | b'(' | b')' | b'{' | b'}')
}
