//! Decides which parts of a program's stderr go into the transcript.
//!
//! Each move keeps the first and the last 64 KiB that it wrote, so one noisy move costs the others
//! nothing. Once a match has kept 16 MiB, only its last 1 MiB is added.

use std::collections::VecDeque;

const OF_A_MOVE: usize = 64 << 10;
const OF_A_MATCH: usize = 16 << 20;
const END_OF_A_MATCH: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Stderr {
    /// How many lines had been received when stderr was last written, which identifies that move.
    after: u64,
    /// How much of that move's start has been kept.
    head_length: usize,
    /// The end of the move's stderr, which is kept unless later bytes push it out.
    tail: VecDeque<Chunk>,
    tail_length: usize,
    /// How many bytes were pushed out of the tail.
    skipped: u64,
    /// How many bytes have been handed over for the transcript.
    kept: usize,
    /// The latest bytes, kept or not.
    end: VecDeque<u8>,
}

pub(super) struct Chunk {
    /// How many lines had been received when the chunk was written.
    pub after: u64,
    /// How many bytes were dropped just before the chunk.
    pub skipped: u64,
    pub bytes: Vec<u8>,
}

impl Stderr {
    /// Takes what the program wrote, and returns the chunks that are now sure to be kept.
    pub(super) fn push(&mut self, bytes: &[u8], after: u64) -> Vec<Chunk> {
        self.end.extend(&bytes[bytes.len().saturating_sub(2 * OF_A_MOVE)..]);
        self.end.drain(..self.end.len().saturating_sub(2 * OF_A_MOVE));
        let mut chunks = Vec::new();
        if after != self.after && self.kept < OF_A_MATCH {
            chunks = self.take_tail();
            (self.after, self.head_length) = (after, 0);
        }
        let (head_room, tail_room) = match self.kept < OF_A_MATCH {
            true => (OF_A_MOVE - self.head_length, OF_A_MOVE),
            false => (0, END_OF_A_MATCH),
        };
        let (head, rest) = bytes.split_at(bytes.len().min(head_room));
        if !head.is_empty() {
            self.head_length += head.len();
            self.kept += head.len();
            chunks.push(Chunk { after, skipped: 0, bytes: head.to_vec() });
        }
        if !rest.is_empty() {
            self.tail.push_back(Chunk { after, skipped: 0, bytes: rest.to_vec() });
            self.tail_length += rest.len();
            self.shorten_tail(tail_room);
        }
        chunks
    }

    fn shorten_tail(&mut self, room: usize) {
        while let Some(oldest) = self.tail.front_mut().filter(|_| self.tail_length > room) {
            let dropped = oldest.bytes.len().min(self.tail_length - room);
            oldest.bytes.drain(..dropped);
            self.tail_length -= dropped;
            self.skipped += dropped as u64;
            if oldest.bytes.is_empty() {
                self.tail.pop_front();
            }
        }
    }

    /// The chunks that were still held back, for when the move or the match is over.
    pub(super) fn take_tail(&mut self) -> Vec<Chunk> {
        self.kept += std::mem::take(&mut self.tail_length);
        if let Some(first) = self.tail.front_mut() {
            first.skipped = std::mem::take(&mut self.skipped);
        }
        self.tail.drain(..).collect()
    }

    /// The end of all that was written, without a gap.
    pub(super) fn end(&self) -> Vec<u8> {
        self.end.iter().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keep(moves: &[usize]) -> Vec<Chunk> {
        let mut stderr = Stderr::default();
        let pushed = (0..).zip(moves).map(|(after, &size)| stderr.push(&vec![b'.'; size], after));
        let mut chunks: Vec<_> = pushed.flatten().collect();
        chunks.extend(stderr.take_tail());
        let accounted = chunks.iter().map(|chunk| chunk.bytes.len() + chunk.skipped as usize);
        assert_eq!(accounted.sum::<usize>(), moves.iter().sum::<usize>());
        chunks
    }

    #[test]
    fn a_noisy_move_loses_only_its_own_middle() {
        let chunks = keep(&[5, 2 * OF_A_MOVE + 9, 7]);
        let sizes = chunks.iter().map(|chunk| (chunk.after, chunk.skipped, chunk.bytes.len()));
        assert!(sizes.eq([(0, 0, 5), (1, 0, OF_A_MOVE), (1, 9, OF_A_MOVE), (2, 0, 7)]));
    }

    #[test]
    fn a_noisy_match_keeps_its_start_and_its_end() {
        let chunks = keep(&[32 << 10; 600]);
        assert!(chunks.iter().map(|chunk| chunk.after).eq((0..512).chain(568..600)));
    }
}
