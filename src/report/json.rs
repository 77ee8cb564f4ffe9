//! JSON that is safe to print to a terminal.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Also escapes the controls above ASCII, which JSON allows and some terminals obey.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        for piece in text.split_inclusive(char::is_control) {
            match piece.chars().next_back().filter(|last| last.is_control()) {
                Some(last) => write!(
                    out,
                    "{}\\u{:04x}",
                    &piece[..piece.len() - last.len_utf8()],
                    last as u32
                )?,
                None => out.write_all(piece.as_bytes())?,
            }
        }
        Ok(())
    }
}

/// Writes one value and a line end.
pub(crate) fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Inert))?;
    writeln!(out)
}
