//! Cuts what a relayed seat writes at its limits.

use crate::process::{Breach, Limits};

/// Counts a player's output against its limits on a line and on the whole.
#[derive(Default)]
pub(crate) struct OutputCount {
    written: u64,
    line_length: u64,
}

impl OutputCount {
    /// How much of `pending` to pass on next: a line, or as much of it as has come. An excess is
    /// cut at the limit exactly, so that what the judge gets does not depend on timing.
    pub(crate) fn next_piece(
        &mut self,
        pending: &[u8],
        limits: &Limits,
    ) -> (usize, Option<Breach>) {
        let newline = memchr::memchr(b'\n', pending);
        let text = newline.unwrap_or(pending.len()) as u64;
        let whole = text + u64::from(newline.is_some());
        let (line_room, room) = (limits.line - self.line_length, limits.output - self.written);
        let (length, breach) = if text > line_room && line_room <= room {
            (line_room, Some(Breach::Line { bytes: self.line_length + text }))
        } else if whole > room {
            (room, Some(Breach::Answer { bytes: self.written + whole }))
        } else {
            (whole, None)
        };
        self.written += length;
        self.line_length = if length > text { 0 } else { self.line_length + length };
        (length as usize, breach)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_cut_at_the_same_byte_however_it_is_split() {
        let limits = Limits { line: 5, output: 9, ..Limits::default() };
        for (text, passed) in [("abc\nabcdefg\n", 9), ("abcdefg", 5), ("a\nb\n", 4)] {
            for split in 1..=text.len() {
                let (mut count, mut taken) = (OutputCount::default(), 0);
                while taken < text.len() {
                    let end = if taken < split { split } else { text.len() };
                    let (length, breach) = count.next_piece(&text.as_bytes()[taken..end], &limits);
                    taken += length;
                    if breach.is_some() {
                        break;
                    }
                }
                assert_eq!(taken, passed, "{text:?} split at {split}");
            }
        }
    }
}
