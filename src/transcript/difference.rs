//! Finds the first move in which two players differ.

use std::collections::BTreeSet;

use super::{Event, Header, Reader, Record, Unreadable};

/// All that the game took from its seats.
pub(crate) struct RecordedMoves {
    pub header: Header,
    seats: Vec<Written>,
    pub record: Option<Box<Record>>,
    pub cut: Option<Unreadable>,
}

#[derive(Clone, Default)]
struct Written {
    /// All of a seat's bytes joined, because under an outside judge they arrive in pieces that depend
    /// on timing.
    bytes: Vec<u8>,
    /// How many bytes it had written each time that it was sent more, which ends a move.
    move_ends: BTreeSet<usize>,
}

impl Written {
    fn end_move(&mut self) {
        self.move_ends.insert(self.bytes.len());
    }
}

/// The first line that two players wrote differently. A side is `None` if that player had stopped.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Difference<'a> {
    /// How many lines the new player had written before.
    pub lines_before: usize,
    pub recorded: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
}

/// Which lines are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lines {
    All,
    /// A chess engine's other lines tell of its speed, and so differ each time.
    LastOfEachMove,
}

impl RecordedMoves {
    pub(crate) fn read(mut reader: Reader<'_>) -> Self {
        let (mut seats, mut record) = (vec![Written::default(); reader.header.seats.len()], None);
        let cut = loop {
            match reader.next_event() {
                Ok(Some(Event::Received { bytes, .. })) => {
                    seats[reader.seat()].bytes.extend(bytes.0)
                }
                Ok(Some(Event::Sent(_))) => seats[reader.seat()].end_move(),
                Ok(Some(Event::Result(result))) => record = Some(result),
                Ok(Some(_)) => {}
                ending => break ending.err(),
            }
        };
        seats.iter_mut().for_each(Written::end_move);
        Self { header: reader.header, seats, record, cut }
    }

    /// Each line of a seat, after the number of lines before it.
    pub(crate) fn lines(&self, seat: usize, which: Lines) -> impl Iterator<Item = (usize, &[u8])> {
        let (Written { bytes, move_ends }, mut end) = (&self.seats[seat], 0);
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').enumerate();
        let lines = lines.filter(move |(_, line)| {
            end += line.len();
            which == Lines::All || move_ends.contains(&end)
        });
        lines.map(|(before, line)| (before, line.strip_suffix(b"\n").unwrap_or(line)))
    }

    /// The first line that differs. Nothing is known past the end of a transcript that is cut short, so
    /// no difference is reported there.
    pub(crate) fn first_difference<'a>(
        &'a self,
        new: &'a Self,
        seat: usize,
        which: Lines,
    ) -> Option<Difference<'a>> {
        let mut recorded_lines = self.lines(seat, which).map(|(_, line)| line);
        for (lines_before, line) in new.lines(seat, which) {
            match recorded_lines.next() {
                None if self.record.is_none() => return None,
                recorded if recorded != Some(line) => {
                    return Some(Difference { lines_before, recorded, new: Some(line) });
                }
                _ => {}
            }
        }
        let (recorded, lines_before) =
            (recorded_lines.next()?, new.lines(seat, Lines::All).count());
        Some(Difference { lines_before, recorded: Some(recorded), new: None })
    }
}
