//! Splits the text of matrices into integers, brackets and separators.

use std::borrow::Cow;

use crate::game::InputError;
use crate::text::quote;

/// Past this exponent, a float has lost digits, and a short text could stand for a huge integer.
const MAX_EXPONENT: usize = 22;

pub(super) enum Token<'a> {
    Integer {
        is_negative: bool,
        digits: Cow<'a, [u8]>,
    },
    /// An opening bracket. It holds the bracket that must close it.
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
        InputError::at_offset(self.text, self.start, cause)
    }

    /// A tab if there is one in the blank before the latest token, else a space.
    pub(super) fn blank_before(&self) -> u8 {
        let before = self.text.as_bytes()[..self.start].iter().rev();
        let mut blank = before.take_while(|byte| matches!(byte, b' ' | b'\t' | b'"'));
        if blank.any(|&byte| byte == b'\t') { b'\t' } else { b' ' }
    }

    /// Whether the latest token looks like `1.000`, or like the end of `1 000`.
    pub(super) fn may_be_thousands(&self) -> bool {
        let word = &self.text.as_bytes()[self.start..self.end];
        matches!(word, [b'0', b'0'..=b'9', b'0'..=b'9'] | [.., b'.', b'0', b'0', b'0'])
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
        let rest = &self.text[self.end..];
        if rest.starts_with("np.int") || rest.starts_with("np.uint") {
            return self.numpy_scalar().map(Some);
        }
        // OCaml and F# write `[|1; 2|]`, and NumPy may end with `dtype=int32`.
        if rest.starts_with("|]") || rest.starts_with('|') && self.text[..self.end].ends_with('[') {
            self.end += 1;
        } else if rest.starts_with("dtype=") {
            self.skip(|byte| !ends_word(byte));
            if self.peek() != Some(b')') {
                return Err(self.no_integer());
            }
        } else {
            self.skip(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'#' | b'!'));
            if !matches!(self.peek(), Some(b'[' | b'(' | b'{')) {
                return Err(self.no_integer());
            }
        }
        self.next()
    }

    /// NumPy 2 prints an integer in a list as `np.int64(7)`.
    fn numpy_scalar(&mut self) -> Result<Token<'a>, InputError> {
        self.skip(|byte| !ends_word(byte));
        let (is_open, is_negative) = (self.take(b"("), self.take(b"-"));
        let integer = self.integer(is_negative)?;
        if is_open && self.take(b")") { Ok(integer) } else { Err(self.no_integer()) }
    }

    #[inline]
    fn integer(&mut self, is_negative: bool) -> Result<Token<'a>, InputError> {
        let whole = self.skip(|byte| byte.is_ascii_digit());
        let digits = match self.peek() {
            _ if whole.is_empty() => None,
            Some(b'.' | b'e' | b'E') => self.whole_float(whole).map(Cow::Owned),
            // The long integers of JavaScript, Python 2 and Clojure.
            Some(b'n' | b'L' | b'N') => {
                self.end += 1;
                Some(Cow::Borrowed(whole))
            }
            _ => Some(Cow::Borrowed(whole)),
        };
        match digits {
            Some(digits)
                if self.peek().is_none_or(ends_word) || self.text[self.end..].starts_with("|]") =>
            {
                Ok(Token::Integer { is_negative, digits })
            }
            _ => Err(self.no_integer()),
        }
    }

    /// Takes the rest of a number such as `7.0` or `1.2e+05`, and gives its digits if it is whole.
    fn whole_float(&mut self, whole: &[u8]) -> Option<Vec<u8>> {
        let fraction = if self.take(b".") { self.skip(|byte| byte.is_ascii_digit()) } else { &[] };
        let mut length = whole.len();
        if self.take(b"eE") {
            self.take(b"+");
            let exponent = str::from_utf8(self.skip(|byte| byte.is_ascii_digit())).ok()?;
            length += exponent.parse().ok().filter(|&exponent: &usize| exponent <= MAX_EXPONENT)?;
        }
        let mut digits = [whole, fraction].concat();
        let is_whole = digits.iter().skip(length).all(|&digit| digit == b'0');
        digits.resize(length, b'0');
        is_whole.then_some(digits)
    }

    /// Takes the next byte if it is one of these.
    fn take(&mut self, bytes: &[u8]) -> bool {
        let is_taken = self.peek().is_some_and(|byte| bytes.contains(&byte));
        self.end += usize::from(is_taken);
        is_taken
    }

    fn no_integer(&self) -> InputError {
        let rest = &self.text.as_bytes()[self.start..];
        let word = &rest[..rest.iter().position(|&byte| ends_word(byte)).unwrap_or(rest.len())];
        let is_title = rest[0].is_ascii_alphabetic()
            && !self.text[..self.start].contains(|c: char| c.is_ascii_digit() || c == '[');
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
