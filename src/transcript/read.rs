use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::format::{FORMAT, VERSION};
use super::unpack::{Sizes, ZSTD_MAGIC, decoder};
use super::{Bytes, Event, Header, JudgeFile, Record};
use crate::game::{Judge, Verdict};
use crate::text::InputError;

/// Escapes can make a line six times the size of the answer in it.
const LONGEST_LINE: u64 = 2 << 30;

/// Why a transcript's next event cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("the transcript is cut short after line {last_line}, before its result")]
    CutShort { last_line: usize },
    #[error("line {line}: {cause}")]
    Damaged { line: usize, cause: String },
}

/// Reads a plain or compressed transcript, one event at a time.
pub(crate) struct Reader<'a> {
    pub header: Header,
    source: Box<dyn BufRead + 'a>,
    line: usize,
    seat: usize,
    buffer: Vec<u8>,
    has_ended: bool,
    /// Whether a line may still stand for the stored case. At most one line does.
    has_stored_case: bool,
    /// Why the transcript has no result, if the caller knows that better than its lines show.
    known_cut: Option<Unreadable>,
}

#[derive(Deserialize)]
struct Line {
    sent: Option<Bytes>,
    received: Option<Bytes>,
    unread: Option<Bytes>,
    stderr: Option<Bytes>,
    failed: Option<Verdict>,
    frame: Option<Bytes>,
    drawing: Option<JudgeFile>,
    file: Option<JudgeFile>,
    pass: Option<u32>,
    result: Option<Box<Record>>,
    /// From 1.
    seat: Option<usize>,
    us: Option<u64>,
    /// The length of a stored case. The empty `sent` beside it then stands for the whole case.
    case_bytes: Option<usize>,
    #[serde(default)]
    after: u64,
    #[serde(default)]
    skipped: u64,
}

impl<'a> Reader<'a> {
    pub(crate) fn open(path: &Path) -> Result<Self, InputError> {
        let source: io::Result<Box<dyn Read>> = match path == Path::new("-") {
            true => Ok(Box::new(io::stdin())),
            false => File::open(path).map(|file| Box::new(file) as _),
        };
        source
            .map_err(InputError::unreadable)
            .and_then(Self::without_store)
            .and_then(|reader| reader.made_whole(Some(path)))
            .map_err(|error| error.in_file(path.display()))
    }

    pub(crate) fn new(source: impl Read + 'a) -> Result<Self, InputError> {
        Self::without_store(source)?.made_whole(None)
    }

    fn made_whole(mut self, path: Option<&Path>) -> Result<Self, InputError> {
        self.has_stored_case = self.header.stored.is_some();
        self.header.make_whole(path)?;
        Ok(self)
    }

    /// Opens a transcript without reading the parts of its case that lie in a run's store.
    pub(crate) fn without_store(source: impl Read + 'a) -> Result<Self, InputError> {
        let mut plain = BufReader::with_capacity(64 << 10, source);
        let is_packed = plain.fill_buf().map_err(InputError::unreadable)?.starts_with(&ZSTD_MAGIC);
        let (mut source, sizes): (Box<dyn BufRead>, _) = if is_packed {
            let mut packed = Vec::new();
            plain.read_to_end(&mut packed).map_err(InputError::unreadable)?;
            let sizes = Sizes::measure(&packed)?;
            (Box::new(decoder(Cursor::new(packed)).map_err(InputError::unreadable)?), sizes)
        } else {
            (Box::new(plain), Sizes::default())
        };
        let mut buffer = Vec::new();
        read_line(&mut source, &mut buffer).map_err(InputError::unreadable)?;
        let mut header = header(buffer.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&buffer))?;
        if header.judge == Judge::Rules {
            header.judge = header.implied_judge();
        }
        sizes.fit(&header)?;
        Ok(Self {
            header,
            source,
            line: 1,
            seat: 0,
            buffer,
            has_ended: false,
            has_stored_case: false,
            known_cut: None,
        })
    }

    /// Sets what is reported where the events stop before a result.
    pub(crate) fn cut_by(self, known_cut: Option<Unreadable>) -> Self {
        Self { known_cut, ..self }
    }

    /// The number of the line last read.
    pub(crate) fn line(&self) -> usize {
        self.line
    }

    /// The seat, from 0, of the event last read.
    pub(crate) fn seat(&self) -> usize {
        self.seat
    }

    /// The next event, or `None` after the result.
    pub(crate) fn next_event(&mut self) -> Result<Option<Event>, Unreadable> {
        let cut_short = Unreadable::CutShort { last_line: self.line };
        loop {
            self.buffer.clear();
            let read = read_line(&mut self.source, &mut self.buffer);
            self.line += 1;
            match read {
                Ok(0) if self.has_ended => return Ok(None),
                Ok(0) => return Err(self.known_cut.take().unwrap_or(cut_short)),
                Ok(_) if self.buffer.trim_ascii().is_empty() => {}
                Ok(_) if self.has_ended => {
                    return Err(self.damaged("there is more after the result"));
                }
                Ok(_) => break,
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    return Err(cut_short);
                }
                Err(error) => return Err(self.damaged(error)),
            }
        }
        let has_rivals = self.header.has_rivals();
        if let Some(event) = (!has_rivals).then(|| super::quick::event(&self.buffer)).flatten() {
            return Ok(Some(event));
        }
        let mut line: Line = match serde_json::from_slice(&self.buffer) {
            Ok(line) => line,
            Err(error) if error.is_eof() && !self.buffer.ends_with(b"\n") => return Err(cut_short),
            Err(error) => return Err(self.damaged(without_position(&error))),
        };
        if let Some(length) = line.case_bytes.filter(|_| self.header.stored.is_none()) {
            if !std::mem::take(&mut self.has_stored_case)
                || length != self.header.case.len()
                || line.sent != Some(Bytes::default())
            {
                return Err(self.damaged("this does not stand for the stored case"));
            }
            line.sent = Some(self.header.case.clone());
        }
        self.has_ended = line.result.is_some();
        let Line { after, skipped, us, seat, .. } = line;
        let received = line.received.zip(us.map(Duration::from_micros));
        let mut events = [
            line.sent.map(Event::Sent),
            received.map(|(bytes, time)| Event::Received { bytes, time }),
            line.unread.map(Event::Unread),
            line.stderr.map(|bytes| Event::Stderr { bytes, after, skipped }),
            line.failed.filter(|_| has_rivals).map(Event::Failed),
            line.frame.map(Event::Frame),
            line.drawing.map(Event::Drawing),
            line.file.map(Event::File),
            line.pass.map(Event::Pass),
            line.result.map(Event::Result),
        ]
        .into_iter()
        .flatten();
        let (Some(event), None) = (events.next(), events.next()) else {
            return Err(self.damaged("this is not one event"));
        };
        let seats = self.header.seats.len();
        self.seat = match (&event, seat) {
            (_, Some(seat)) if (1..=seats).contains(&seat) => seat - 1,
            (Event::Frame(_) | Event::Drawing(_) | Event::File(_) | Event::Result(_), None) => 0,
            (_, None) if !has_rivals => 0,
            _ => return Err(self.damaged(format!("this needs a seat from 1 to {seats}"))),
        };
        match &event {
            Event::Result(record) if record.has_rivals() && record.seats().len() != seats => {
                Err(self.damaged("the result has other seats than the header"))
            }
            _ => Ok(Some(event)),
        }
    }

    /// Writes the transcript as one plain file that needs no run. Also returns why it ends early.
    pub(crate) fn export(mut self, out: &mut dyn Write) -> io::Result<Option<Unreadable>> {
        serde_json::to_writer(&mut *out, &self.header)?;
        out.write_all(b"\n")?;
        loop {
            let had_stored_case = self.has_stored_case;
            match self.next_event() {
                Ok(Some(Event::Sent(case))) if had_stored_case && !self.has_stored_case => {
                    out.write_all(b"{\"sent\":")?;
                    serde_json::to_writer(&mut *out, &case)?;
                    out.write_all(b"}\n")?;
                }
                Ok(Some(_)) => out.write_all(&self.buffer)?,
                ending => return Ok(ending.err()),
            }
        }
    }

    fn damaged(&self, cause: impl ToString) -> Unreadable {
        Unreadable::Damaged { line: self.line, cause: cause.to_string() }
    }
}

fn read_line(source: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    match source.take(LONGEST_LINE).read_until(b'\n', line)? {
        length if length as u64 == LONGEST_LINE => {
            Err(io::Error::other(format!("a line is over the limit of {}GiB", LONGEST_LINE >> 30)))
        }
        length => Ok(length),
    }
}

fn header(line: &[u8]) -> Result<Header, InputError> {
    #[derive(Deserialize)]
    struct Stamp {
        format: Option<String>,
        version: u64,
    }
    let fault = |cause: String| InputError::at_line(1, cause);
    match serde_json::from_slice(line) {
        Ok(Stamp { format: Some(format), version }) if format == FORMAT && version > VERSION => {
            Err(fault(format!(
                "this transcript is in format version {version}, and this referee reads up to version \
             {VERSION}; use a later release"
            )))
        }
        Ok(Stamp { format: Some(format), .. }) if format == FORMAT => serde_json::from_slice(line)
            .map_err(|error| fault(format!("the header is damaged: {}", without_position(&error)))),
        _ if line.starts_with(b"{\"format\":\"referee-t") => {
            Err(fault("the header is cut short or damaged".into()))
        }
        _ => Err(fault(
            "this is not a transcript; for a dialogue copied from a terminal, add --case FILE"
                .into(),
        )),
    }
}

/// An error without its position, which serde_json counts within the one line that it was given.
fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    crate::text::visible(text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause))
}
