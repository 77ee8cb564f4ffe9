use std::io::{self, Write};
use std::time::Duration;

use super::stderr::{Chunk, Stderr};
use super::{Bytes, Header, Record};

const BUFFERED: usize = 64 << 10;

/// Writes a transcript as its match goes. It gathers lines until [`flush`](Self::flush).
pub(crate) struct Writer<'a> {
    sink: &'a mut dyn Write,
    buffer: Vec<u8>,
    received: u64,
    stderr: Stderr,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(sink: &'a mut dyn Write, header: &Header) -> io::Result<Self> {
        let mut buffer = Vec::with_capacity(4096);
        serde_json::to_writer(&mut buffer, header)?;
        buffer.push(b'\n');
        Ok(Self { sink, buffer, received: 0, stderr: Stderr::default() })
    }

    pub(crate) fn sent(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.event(b"{\"sent\":", bytes, &[])
    }

    pub(crate) fn received(&mut self, bytes: &[u8], time: Duration) -> io::Result<()> {
        self.received += 1;
        self.event(b"{\"received\":", bytes, &[(b",\"us\":", time.as_micros() as u64)])
    }

    pub(crate) fn unread(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() { Ok(()) } else { self.event(b"{\"unread\":", bytes, &[]) }
    }

    pub(crate) fn stderr(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let kept = self.stderr.push(bytes, self.received);
        self.stderr_events(kept)
    }

    fn stderr_events(&mut self, chunks: Vec<Chunk>) -> io::Result<()> {
        chunks.into_iter().try_for_each(|Chunk { after, skipped, bytes }| {
            let numbers = [(&b",\"after\":"[..], after), (b",\"skipped\":", skipped)];
            self.event(b"{\"stderr\":", &bytes, &numbers[..1 + usize::from(skipped > 0)])
        })
    }

    /// The end of the program's stderr so far.
    pub(crate) fn stderr_end(&self) -> Vec<u8> {
        self.stderr.end()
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
        let tail = self.stderr.take_tail();
        self.stderr_events(tail)?;
        self.buffer.extend_from_slice(b"{\"result\":");
        serde_json::to_writer(&mut self.buffer, record)?;
        self.buffer.extend_from_slice(b"}\n");
        self.write_out()
    }

    /// Written by hand because it runs twice a move.
    fn event(&mut self, start: &[u8], bytes: &[u8], numbers: &[(&[u8], u64)]) -> io::Result<()> {
        self.buffer.extend_from_slice(start);
        serde_json::to_writer(&mut self.buffer, &Bytes(bytes))?;
        for (key, number) in numbers {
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
