use std::io::{self, Write};
use std::time::Duration;

use super::figures::Figures;
use super::stderr::{Chunk, Stderr};
use super::{Bytes, Drawing, Header, Record};
use crate::game::Verdict;

const BUFFERED: usize = 64 << 10;

/// Writes a transcript as its match goes. It gathers lines until [`flush`](Self::flush).
pub(crate) struct Writer<'a> {
    sink: &'a mut dyn Write,
    buffer: Vec<u8>,
    /// For each seat, how many lines it has written, and what is kept of its stderr.
    seats: Vec<(u64, Stderr)>,
    figures: Vec<Figures>,
    is_case_stored: bool,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(sink: &'a mut dyn Write, header: &Header) -> io::Result<Self> {
        let mut buffer = Vec::with_capacity(4096);
        serde_json::to_writer(&mut buffer, header)?;
        buffer.push(b'\n');
        let seats = header.seats.iter().map(|_| Default::default()).collect();
        let figures = header.seats.iter().map(|_| Figures::default()).collect();
        let is_case_stored = header.stored.as_ref().is_some_and(|stored| stored.case.is_some());
        Ok(Self { sink, buffer, seats, figures, is_case_stored })
    }

    pub(crate) fn sent(&mut self, seat: usize, bytes: &[u8]) -> io::Result<()> {
        self.event(b"{\"sent\":", Some(seat), bytes, &[])
    }

    /// Notes that a seat was sent the whole case, without a second copy of one that is stored.
    pub(crate) fn sent_case(&mut self, seat: usize, case: &[u8]) -> io::Result<()> {
        match self.is_case_stored {
            true => self.event(
                b"{\"sent\":",
                Some(seat),
                b"",
                &[(b",\"case_bytes\":", case.len() as u64)],
            ),
            false => self.sent(seat, case),
        }
    }

    pub(crate) fn received(&mut self, seat: usize, bytes: &[u8], time: Duration) -> io::Result<()> {
        self.seats[seat].0 += 1;
        self.event(b"{\"received\":", Some(seat), bytes, &[(b",\"us\":", time.as_micros() as u64)])
    }

    pub(crate) fn unread(&mut self, seat: usize, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() { Ok(()) } else { self.event(b"{\"unread\":", Some(seat), bytes, &[]) }
    }

    /// Notes that a seat is out. For one seat alone, the result says so.
    pub(crate) fn failed(&mut self, seat: usize, verdict: Verdict) -> io::Result<()> {
        match self.seats.len() {
            1 => Ok(()),
            _ => self.event(b"{\"failed\":", Some(seat), verdict.name().as_bytes(), &[]),
        }
    }

    pub(crate) fn pass(&mut self, number: u32) -> io::Result<()> {
        // A later pass's input is the judge's, and in no store.
        self.is_case_stored = false;
        writeln!(self.buffer, "{{\"pass\":{number}}}")
    }

    pub(crate) fn frame(&mut self, picture: &[u8]) -> io::Result<()> {
        self.event(b"{\"frame\":", None, picture, &[])
    }

    pub(crate) fn drawing(&mut self, drawing: &Drawing) -> io::Result<()> {
        self.buffer.extend_from_slice(b"{\"drawing\":");
        serde_json::to_writer(&mut self.buffer, drawing)?;
        self.buffer.extend_from_slice(b"}\n");
        self.write_out()
    }

    pub(crate) fn stderr(&mut self, seat: usize, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.figures[seat].push(bytes);
        let (received, stderr) = &mut self.seats[seat];
        let kept = stderr.push(bytes, *received);
        self.stderr_events(seat, kept)
    }

    fn stderr_events(&mut self, seat: usize, chunks: Vec<Chunk>) -> io::Result<()> {
        chunks.into_iter().try_for_each(|Chunk { after, skipped, bytes }| {
            let numbers = [(&b",\"after\":"[..], after), (b",\"skipped\":", skipped)];
            self.event(
                b"{\"stderr\":",
                Some(seat),
                &bytes,
                &numbers[..1 + usize::from(skipped > 0)],
            )
        })
    }

    /// The end of a seat's stderr so far.
    pub(crate) fn stderr_end(&self, seat: usize) -> Vec<u8> {
        self.seats[seat].1.end()
    }

    /// Gives each seat's record the figures that it has reported.
    pub(crate) fn add_figures(&mut self, record: &mut Record) {
        for (seat, figures) in record.seats_mut().iter_mut().zip(&mut self.figures) {
            seat.result.figures = figures.take();
        }
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        self.write_out()?;
        self.sink.flush().map_err(explain)
    }

    /// Writes the rest to the sink, which is left to its owner to flush.
    pub(crate) fn finish(mut self, record: &Record) -> io::Result<()> {
        for seat in 0..self.seats.len() {
            let tail = self.seats[seat].1.take_tail();
            self.stderr_events(seat, tail)?;
        }
        self.buffer.extend_from_slice(b"{\"result\":");
        serde_json::to_writer(&mut self.buffer, record)?;
        self.buffer.extend_from_slice(b"}\n");
        self.write_out()
    }

    /// Written by hand because it runs twice a move.
    fn event(
        &mut self,
        start: &[u8],
        seat: Option<usize>,
        bytes: &[u8],
        numbers: &[(&[u8], u64)],
    ) -> io::Result<()> {
        self.buffer.extend_from_slice(start);
        serde_json::to_writer(&mut self.buffer, &Bytes(bytes))?;
        let seat =
            seat.filter(|_| self.seats.len() > 1).map(|seat| (&b",\"seat\":"[..], seat as u64 + 1));
        for (key, number) in numbers.iter().chain(&seat) {
            self.buffer.extend_from_slice(key);
            self.buffer.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes());
        }
        self.buffer.extend_from_slice(b"}\n");
        if self.buffer.len() >= BUFFERED { self.write_out() } else { Ok(()) }
    }

    fn write_out(&mut self) -> io::Result<()> {
        let written = self.sink.write_all(&self.buffer);
        self.buffer.clear();
        written.map_err(explain)
    }
}

fn explain(error: io::Error) -> io::Error {
    io::Error::other(format!("cannot write the transcript: {error}"))
}
