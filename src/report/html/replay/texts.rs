//! The dialogue and stderr of a match, with each distinct text stored once.

use std::borrow::Cow;
use std::collections::hash_map::{Entry, HashMap};

use serde::Serialize;

use crate::text::visible_lines;
use crate::transcript::{Timeline, Track};

/// The most that is shown of any one text.
const LONGEST_TEXT: usize = 64 << 10;
const LEFT_OUT: &str = "[not in this page; the transcript has it]";

/// For each step, indices into the pool's texts, whose first is the empty text.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Columns {
    received: Vec<usize>,
    sent: Vec<usize>,
    stderr: Vec<usize>,
}

pub(super) struct TextPool {
    texts: Vec<String>,
    /// Texts are found by their hash, since a text can be far longer than what is shown of it.
    indices: HashMap<blake3::Hash, usize>,
    room: usize,
}

impl Default for TextPool {
    fn default() -> Self {
        Self { texts: vec![String::new(), LEFT_OUT.to_owned()], indices: HashMap::new(), room: 0 }
    }
}

impl TextPool {
    /// Adds about `room` bytes of a seat's texts. Its stderr may take two thirds of that.
    pub(super) fn columns(&mut self, track: &Track, steps: usize, room: usize) -> Columns {
        self.room = room - room / 3;
        let stderr = self.column(steps, |step| match step + 1 == steps {
            true => [track.stderr(step), track.late_stderr()].concat().into(),
            false => track.stderr(step).into(),
        });
        self.room += room / 3;
        let received = self.column(steps, |step| track.received(step));
        Columns { received, sent: self.column(steps, |step| track.sent(step)), stderr }
    }

    /// Adds about `room` bytes of a judge's pictures.
    pub(super) fn pictures(&mut self, timeline: &Timeline, room: usize) -> Vec<usize> {
        self.room = room;
        let steps = if timeline.pictures.is_empty() { 0 } else { timeline.steps().len() };
        self.column(steps, |step| timeline.pictures.latest(step))
    }

    pub(super) fn into_list(self) -> Vec<String> {
        self.texts
    }

    /// Without room for all, the middle of the match is left out, since its ends explain the most.
    fn column<'a>(
        &mut self,
        steps: usize,
        bytes_of: impl Fn(usize) -> Cow<'a, [u8]>,
    ) -> Vec<usize> {
        let mut indices = vec![0; steps];
        for turn in 0..steps {
            let step = if turn % 2 == 0 { turn / 2 } else { steps - 1 - turn / 2 };
            indices[step] = self.index_of(&bytes_of(step));
        }
        indices
    }

    fn index_of(&mut self, bytes: &[u8]) -> usize {
        if bytes.is_empty() {
            return 0;
        }
        match self.indices.entry(blake3::hash(bytes)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(_) if self.room == 0 => 1,
            Entry::Vacant(new) => {
                let text = shorten(bytes);
                self.room = self.room.saturating_sub(text.len());
                self.texts.push(text);
                *new.insert(self.texts.len() - 1)
            }
        }
    }
}

/// Turns bytes into visible text. A very long text keeps only its start and its end.
pub(super) fn shorten(bytes: &[u8]) -> String {
    if bytes.len() <= LONGEST_TEXT {
        return visible_lines(bytes);
    }
    let (head, tail) = (&bytes[..LONGEST_TEXT / 2], &bytes[bytes.len() - LONGEST_TEXT / 2..]);
    let missing = bytes.len() - LONGEST_TEXT;
    format!("{}\n[{missing} bytes not in this page]\n{}", visible_lines(head), visible_lines(tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_room_for_all_the_middle_of_a_match_is_left_out() {
        let mut pool = TextPool { room: 3, ..TextPool::default() };
        let column = pool.column(5, |step| b"abade"[step..=step].into());
        let shown: Vec<_> = column.iter().map(|&index| &pool.texts[index]).collect();
        assert_eq!(shown, ["a", "b", "a", LEFT_OUT, "e"]);
    }

    #[test]
    fn a_long_text_keeps_both_ends_and_says_what_is_missing() {
        let text = shorten(format!("first{}last", "-".repeat(LONGEST_TEXT)).as_bytes());
        assert!(text.starts_with("first-") && text.ends_with("-last"));
        assert!(text.contains("-\n[9 bytes not in this page]\n-"));
    }
}
