//! Keeps the first and the last 64 KiB of a program's stderr.

use std::collections::VecDeque;

const KEPT: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Stderr {
    head: Vec<u8>,
    tail: VecDeque<Chunk>,
    tail_length: usize,
    /// How many bytes between the head and the tail were dropped.
    pub skipped: u64,
}

pub(super) struct Chunk {
    /// How many lines had been received when it was written.
    pub after: u64,
    pub bytes: Vec<u8>,
}

impl Stderr {
    /// Returns the part that belongs to the head, which can be written at once.
    pub(super) fn push<'a>(&mut self, bytes: &'a [u8], after: u64) -> &'a [u8] {
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT - self.head.len()));
        self.head.extend_from_slice(head);
        if !rest.is_empty() {
            self.tail.push_back(Chunk { after, bytes: rest.to_vec() });
            self.tail_length += rest.len();
        }
        while let Some(oldest) = self.tail.front_mut().filter(|_| self.tail_length > KEPT) {
            let dropped =
                oldest.bytes.drain(..oldest.bytes.len().min(self.tail_length - KEPT)).len();
            self.tail_length -= dropped;
            self.skipped += dropped as u64;
            if oldest.bytes.is_empty() {
                self.tail.pop_front();
            }
        }
        head
    }

    pub(super) fn take_tail(&mut self) -> VecDeque<Chunk> {
        self.tail_length = 0;
        std::mem::take(&mut self.tail)
    }

    /// The end of all that was written, without a gap.
    pub(super) fn end(&self) -> Vec<u8> {
        let head = if self.skipped == 0 { &self.head[..] } else { &[] };
        head.iter().chain(self.tail.iter().flat_map(|chunk| &chunk.bytes)).copied().collect()
    }
}
