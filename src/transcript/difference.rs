//! Finds the first move in which two players differ.

use super::{Event, Header, Reader, Record, Unreadable};

/// All that the game took from one seat.
pub(crate) struct RecordedMoves {
    pub header: Header,
    /// All received bytes joined, because under an outside judge they arrive in pieces that depend on
    /// timing.
    written: Vec<u8>,
    pub record: Option<Box<Record>>,
    pub cut: Option<Unreadable>,
}

/// The first line that two players wrote differently. A side is `None` if that player had stopped.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Difference<'a> {
    /// From 1.
    pub number: usize,
    pub recorded: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
}

impl RecordedMoves {
    pub(crate) fn read(mut reader: Reader<'_>, seat: usize) -> Self {
        let (mut written, mut record) = (Vec::new(), None);
        let cut = loop {
            match reader.next_event() {
                Ok(Some(Event::Received { bytes, .. })) if reader.seat() == seat => {
                    written.extend(bytes.0)
                }
                Ok(Some(Event::Result(result))) => record = Some(result),
                Ok(Some(_)) => {}
                ending => break ending.err(),
            }
        };
        Self { header: reader.header, written, record, cut }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self.written.split_inclusive(|&byte| byte == b'\n');
        lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line))
    }

    /// The first line that differs. Nothing is known past the end of a transcript that is cut short, so
    /// no difference is reported there.
    pub(crate) fn first_difference<'a>(&'a self, new: &'a Self) -> Option<Difference<'a>> {
        let (mut recorded_lines, mut new_lines) = (self.lines(), new.lines());
        for number in 1.. {
            match (recorded_lines.next(), new_lines.next()) {
                (None, None) => break,
                (None, _) if self.record.is_none() => break,
                (recorded, new) if recorded != new => {
                    return Some(Difference { number, recorded, new });
                }
                _ => {}
            }
        }
        None
    }
}
