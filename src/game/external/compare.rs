//! The problem package format's default output validator.

use std::borrow::Cow;

use crate::game::{InputError, Outcome, Verdict};
use crate::text::{BYTE_ORDER_MARK, Encoding, has_utf16_mark, plural, quote};

/// How an output is compared with the expected answer, token by token.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct DefaultValidator {
    case_sensitive: bool,
    space_change_sensitive: bool,
    relative: Option<f64>,
    absolute: Option<f64>,
}

impl DefaultValidator {
    pub(crate) fn new(flags: &[String]) -> Result<Self, InputError> {
        let mut validator = Self::default();
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let mut tolerance = || {
                let value = flags.next().and_then(|value| number(value.as_bytes()));
                let value = value.filter(|value| *value >= 0.0).map(Some);
                value.ok_or_else(|| {
                    InputError::new(format!("{flag} needs a number that is not negative"))
                })
            };
            match flag.as_str() {
                "case_sensitive" => validator.case_sensitive = true,
                "space_change_sensitive" => validator.space_change_sensitive = true,
                "float_relative_tolerance" => validator.relative = tolerance()?,
                "float_absolute_tolerance" => validator.absolute = tolerance()?,
                "float_tolerance" => {
                    validator.relative = tolerance()?;
                    validator.absolute = validator.relative;
                }
                _ => {
                    return Err(InputError::new(format!(
                        "the default comparison has no flag {}",
                        quote(flag)
                    )));
                }
            }
        }
        Ok(validator)
    }

    pub(crate) fn judge(&self, expected: &[u8], output: &[u8]) -> Outcome {
        // A byte-order mark on the answer is an editor's, and an output may then have one too.
        let (expected, output) = match unmarked(expected) {
            Some(text) => (Cow::Owned(text), unmarked(output).map_or(output.into(), Cow::Owned)),
            None => (expected.into(), output.into()),
        };
        let (expected, output) = (&*expected, &*output);
        let (mut wanted, mut given) = (Tokens(expected), Tokens(output));
        let mut count = 0u64;
        loop {
            let read = output.len() - given.0.len();
            let ((wanted_space, wanted), (given_space, given)) = (wanted.next(), given.next());
            let fault = if self.space_change_sensitive && wanted_space != given_space {
                format!(
                    "the spacing is {}, but {} is expected",
                    quote(given_space),
                    quote(wanted_space)
                )
            } else if wanted.is_empty() && given.is_empty() {
                let tokens = plural(count, "token");
                return Outcome::new(
                    Verdict::Accepted,
                    format!("the output is as expected ({tokens})"),
                );
            } else if wanted.is_empty() {
                format!("{} follows the end of the answer", quote(given))
            } else if given.is_empty() {
                format!("the output ends, but {} is expected", quote(wanted))
            } else if self.agree(wanted, given) {
                count += 1;
                continue;
            } else {
                format!("{}, but {} is expected", quote(given), quote(wanted))
            };
            let line = memchr::memchr_iter(b'\n', &output[..read + given_space.len()]).count() + 1;
            return Outcome::new(
                Verdict::WrongAnswer,
                format!("line {line}, token {}: {fault}", count + 1),
            );
        }
    }

    fn agree(&self, wanted: &[u8], given: &[u8]) -> bool {
        let has_tolerance = self.relative.or(self.absolute).is_some();
        match number(wanted).filter(|_| has_tolerance) {
            Some(wanted) => number(given).is_some_and(|given| {
                let relative = self.relative.map(|share| share * wanted.abs());
                [self.absolute, relative]
                    .into_iter()
                    .flatten()
                    .any(|most| (given - wanted).abs() <= most)
            }),
            None if self.case_sensitive => wanted == given,
            None => wanted.eq_ignore_ascii_case(given),
        }
    }
}

/// Valid text that starts with a byte-order mark, as plain UTF-8 with `\n` line ends.
fn unmarked(bytes: &[u8]) -> Option<Vec<u8>> {
    let is_marked = bytes.starts_with(BYTE_ORDER_MARK) || has_utf16_mark(bytes);
    let text = is_marked.then(|| Encoding::default().decode_valid(bytes))?.ok()?;
    Some(text.replace("\r\n", "\n").into())
}

/// A decimal number. `inf` and `nan` are words.
fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

struct Tokens<'a>(&'a [u8]);

impl<'a> Tokens<'a> {
    /// The next spacing and the token after it, which is empty at the end.
    fn next(&mut self) -> (&'a [u8], &'a [u8]) {
        let mut take = |spaces: bool| {
            let is_space = |byte: &u8| matches!(byte, b' ' | b'\t'..=b'\r');
            let length = self.0.iter().take_while(|byte| is_space(byte) == spaces).count();
            self.0.split_off(..length).unwrap_or_default()
        };
        (take(true), take(false))
    }
}
