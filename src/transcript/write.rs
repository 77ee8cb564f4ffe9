use std::io::{self, Write};
use std::time::Duration;

use tracing::Span;

use super::figures::Figures;
use super::stderr::{Chunk, Stderr};
use super::steps::Steps;
use super::{Header, JudgeFile, Record, quick, seat_span, trace_lines};
use crate::game::{MOST_SEATS, Verdict};

const BUFFERED: usize = 64 << 10;

/// Writes a transcript as its match goes, and logs the same events. It gathers lines until
/// [`flush`](Self::flush).
pub(crate) struct Writer<'a> {
    sink: &'a mut dyn Write,
    buffer: Vec<u8>,
    seats: Vec<SeatLog>,
    /// By seat. It is kept here, since a move then touches no `SeatLog`.
    lines_received: [u64; MOST_SEATS],
    steps: Steps,
    is_case_stored: bool,
}

/// What the writer keeps of one seat.
struct SeatLog {
    span: Span,
    stderr: Stderr,
    figures: Figures,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(sink: &'a mut dyn Write, header: &Header) -> io::Result<Self> {
        let mut buffer = Vec::with_capacity(4096);
        serde_json::to_writer(&mut buffer, header)?;
        buffer.push(b'\n');
        let seats = header.seats.iter().enumerate().map(|(number, seat)| SeatLog {
            span: seat_span(number, &seat.program.name),
            stderr: Stderr::default(),
            figures: Figures::default(),
        });
        let is_case_stored = header.stored.as_ref().is_some_and(|stored| stored.case.is_some());
        let (seats, steps, lines_received) = (seats.collect(), Steps::new(header), [0; MOST_SEATS]);
        Ok(Self { sink, buffer, seats, lines_received, steps, is_case_stored })
    }

    fn trace(&self, seat: usize, what: &str, bytes: &[u8]) {
        trace_lines(Some(&self.seats[seat].span), what, bytes);
    }

    pub(crate) fn sent(&mut self, seat: usize, bytes: &[u8]) -> io::Result<()> {
        self.trace(seat, "sent", bytes);
        self.steps.sent(seat);
        self.event(b"{\"sent\":", Some(seat), bytes, &[])
    }

    /// Notes that a seat was sent the whole case, without a second copy of one that is stored.
    pub(crate) fn sent_case(&mut self, seat: usize, case: &[u8]) -> io::Result<()> {
        if !self.is_case_stored {
            return self.sent(seat, case);
        }
        self.trace(seat, "sent", case);
        self.steps.sent(seat);
        self.event(b"{\"sent\":", Some(seat), b"", &[(b",\"case_bytes\":", case.len() as u64)])
    }

    pub(crate) fn received(&mut self, seat: usize, bytes: &[u8], time: Duration) -> io::Result<()> {
        self.trace(seat, "received", bytes);
        self.lines_received[seat] += 1;
        self.steps.received(seat, bytes);
        self.event(b"{\"received\":", Some(seat), bytes, &[(b",\"us\":", time.as_micros() as u64)])
    }

    pub(crate) fn unread(&mut self, seat: usize, bytes: &[u8]) -> io::Result<()> {
        self.trace(seat, "unread", bytes);
        if bytes.is_empty() { Ok(()) } else { self.event(b"{\"unread\":", Some(seat), bytes, &[]) }
    }

    /// Notes that a seat is out. For one seat alone, the result says so.
    pub(crate) fn failed(&mut self, seat: usize, verdict: Verdict) -> io::Result<()> {
        tracing::trace!(parent: &self.seats[seat].span, %verdict, "is out");
        match self.seats.len() {
            1 => Ok(()),
            _ => {
                self.steps.fail(seat, verdict);
                self.event(b"{\"failed\":", Some(seat), verdict.name().as_bytes(), &[])
            }
        }
    }

    /// The step at which a replay shows a seat's failure.
    pub(crate) fn step_of_failure(&self, seat: usize, verdict: Verdict) -> usize {
        self.steps.of_failure(seat, verdict)
    }

    pub(crate) fn pass(&mut self, number: u32) -> io::Result<()> {
        tracing::debug!(number, "another pass begins");
        // A later pass's input is the judge's, and in no store.
        self.is_case_stored = false;
        self.steps.begin_pass();
        writeln!(self.buffer, "{{\"pass\":{number}}}")
    }

    pub(crate) fn frame(&mut self, picture: &[u8]) -> io::Result<()> {
        self.event(b"{\"frame\":", None, picture, &[])
    }

    /// Records what a judge has left. The drawing is `vis.html`, or else the first picture by name.
    pub(crate) fn files(&mut self, files: &[JudgeFile]) -> io::Result<()> {
        let drawings = files.iter().filter(|file| file.is_drawing()).map(|file| &file.name);
        let drawing = drawings.min_by_key(|name| (*name != "vis.html", *name));
        for file in files {
            self.buffer.extend_from_slice(match drawing == Some(&file.name) {
                true => b"{\"drawing\":",
                false => JudgeFile::LINE_START,
            });
            serde_json::to_writer(&mut self.buffer, file)?;
            self.buffer.extend_from_slice(b"}\n");
        }
        if self.buffer.len() >= BUFFERED { self.write_out() } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn stderr(&mut self, seat: usize, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() { Ok(()) } else { self.keep_stderr(seat, bytes) }
    }

    #[inline(never)]
    fn keep_stderr(&mut self, seat: usize, bytes: &[u8]) -> io::Result<()> {
        self.trace(seat, "stderr", bytes);
        let SeatLog { stderr, figures, .. } = &mut self.seats[seat];
        figures.push(bytes);
        let kept = stderr.push(bytes, self.lines_received[seat]);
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
        self.seats[seat].stderr.end()
    }

    /// Gives each seat's record the figures that it has reported.
    pub(crate) fn add_figures(&mut self, record: &mut Record) {
        for (seat, log) in record.seats_mut().iter_mut().zip(&mut self.seats) {
            seat.result.figures = log.figures.take();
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
            let tail = self.seats[seat].stderr.take_tail();
            self.stderr_events(seat, tail)?;
        }
        self.buffer.extend_from_slice(b"{\"result\":");
        serde_json::to_writer(&mut self.buffer, record)?;
        self.buffer.extend_from_slice(b"}\n");
        self.write_out()
    }

    /// Spells out an event's JSON without serde's structs, because this runs twice a move.
    #[inline(always)]
    fn event(
        &mut self,
        start: &[u8],
        seat: Option<usize>,
        bytes: &[u8],
        numbers: &[(&[u8], u64)],
    ) -> io::Result<()> {
        self.buffer.extend_from_slice(start);
        quick::push_bytes(&mut self.buffer, bytes)?;
        for (key, number) in numbers {
            self.buffer.extend_from_slice(key);
            self.push_number(*number);
        }
        if let Some(seat) = seat.filter(|_| self.seats.len() > 1) {
            self.buffer.extend_from_slice(b",\"seat\":");
            self.push_number(seat as u64 + 1);
        }
        self.buffer.extend_from_slice(b"}\n");
        if self.buffer.len() >= BUFFERED { self.write_out() } else { Ok(()) }
    }

    /// Unlike `itoa`, this reads no table, whose page would cost more than the few digits do.
    fn push_number(&mut self, number: u64) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.buffer.push(b'0' + (number % 10) as u8);
    }

    #[inline(never)]
    fn write_out(&mut self) -> io::Result<()> {
        let written = self.sink.write_all(&self.buffer);
        self.buffer.clear();
        written.map_err(explain)
    }
}

fn explain(error: io::Error) -> io::Error {
    io::Error::other(format!("cannot write the transcript: {error}"))
}
