//! A program's stderr as the transcript has it, placed by the number of lines received before it.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

#[derive(Default)]
pub(super) struct StderrLog {
    texts: BTreeMap<u64, Vec<u8>>,
    /// Stretches of several lines in which stderr was dropped, each with the bytes that it lost.
    pub gaps: Vec<(RangeInclusive<u64>, u64)>,
}

impl StderrLog {
    pub(super) fn push(&mut self, bytes: &[u8], after: u64, skipped: u64) {
        let before = self.texts.last_key_value().map_or(0, |(&before, _)| before);
        let text = self.texts.entry(after).or_default();
        if skipped > 0 && before < after {
            self.gaps.push((before..=after, skipped));
        } else if skipped > 0 {
            text.extend(format!("\n[{skipped} bytes not kept]\n").bytes());
        }
        text.extend(bytes);
    }

    pub(super) fn between(&self, lines: Range<u64>) -> Vec<u8> {
        self.texts.range(lines).flat_map(|(_, text)| text).copied().collect()
    }

    /// The numbers of lines after which something was written.
    pub(super) fn places(&self) -> impl Iterator<Item = u64> {
        self.texts.keys().copied()
    }

    pub(super) fn end(&self, most: usize) -> Vec<u8> {
        let mut end: Vec<u8> = self.texts.values().flatten().rev().take(most).copied().collect();
        end.reverse();
        end
    }
}
