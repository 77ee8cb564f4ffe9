//! Reads and verifies a transcript from Rust.

use std::path::PathBuf;

use super::Played;
use crate::Error;
use crate::game::{Games, InputError};
use crate::transcript::{Event, Header, Reader, Unreadable, verify};

/// A stored match, of this release or an earlier one, plain or compressed.
///
/// A transcript can be long, so each method that needs its events reads the file anew.
///
/// ```no_run
/// let transcript = referee::Transcript::open("match.jsonl")?;
/// println!("{}", transcript.result()?.outcome.message);
/// assert!(transcript.verify(&referee::game::Games::builtin())?.agrees);
/// # Ok::<(), referee::Error>(())
/// ```
pub struct Transcript {
    path: PathBuf,
    header: Header,
}

/// Bytes that went to or from one seat's program.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Message {
    /// From 0.
    pub seat: usize,
    /// Which way the bytes went.
    pub stream: Stream,
    /// On stdout, one line of a dialogue without its end, or a puzzle's whole answer.
    pub bytes: Vec<u8>,
}

/// One of a program's standard streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// What the program was sent.
    Stdin,
    /// What the program answered.
    Stdout,
    /// As much as was kept of what it wrote to stderr.
    Stderr,
}

/// What [`Transcript::verify`] found.
#[derive(Debug, Clone)]
#[must_use]
#[non_exhaustive]
pub struct Verification {
    /// Whether the transcript agrees with itself and with the game's rules.
    pub agrees: bool,
    /// What was checked, or else the first line that disagrees.
    pub message: String,
}

impl Transcript {
    /// Reads the transcript's header.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        Ok(Self { header: Reader::open(&path)?.header, path })
    }

    /// The name of its game.
    pub fn game(&self) -> &str {
        &self.header.game
    }

    /// The case that was played, as a file would hold it.
    pub fn case(&self) -> &[u8] {
        &self.header.case
    }

    /// The name of the program in each seat.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.header.seats.iter().map(|seat| &*seat.program.name)
    }

    /// All that the programs were sent and answered, in order. A transcript that is cut short or
    /// damaged ends in an error.
    pub fn messages(&self) -> Result<impl Iterator<Item = Result<Message, Error>>, Error> {
        let message = |(seat, event)| {
            let (stream, bytes) = match event {
                Event::Sent(bytes) => (Stream::Stdin, bytes),
                Event::Received { bytes, .. } => (Stream::Stdout, bytes),
                Event::Stderr { bytes, .. } => (Stream::Stderr, bytes),
                _ => return None,
            };
            Some(Message { seat, stream, bytes: bytes.0 })
        };
        Ok(self.events()?.filter_map(move |event| event.map(message).transpose()))
    }

    /// How the match ended, as the transcript records it.
    pub fn result(&self) -> Result<Played, Error> {
        let seed = self.header.seed.as_ref().map(ToString::to_string).unwrap_or_default();
        for event in self.events()? {
            if let (_, Event::Result(record)) = event? {
                return Ok(Played::new(&record, self.programs(), seed));
            }
        }
        Err(InputError::new("it has no result").in_file(self.path.display()).into())
    }

    /// Derives every message and the result again, as `referee replay --verify` does. It runs no program.
    pub fn verify(&self, games: &Games) -> Result<Verification, Error> {
        let checked = verify(&mut Reader::open(&self.path)?, games);
        Ok(match checked.map_err(|error| error.in_file(self.path.display()))? {
            Ok(verified) => Verification { agrees: true, message: verified.note },
            Err(message) => Verification { agrees: false, message },
        })
    }

    /// Each event with its seat. Nothing follows an error.
    fn events(&self) -> Result<impl Iterator<Item = Result<(usize, Event), Error>>, Error> {
        let mut reader = Some(Reader::open(&self.path)?);
        let blame =
            |cause: Unreadable| InputError::new(cause.to_string()).in_file(self.path.display());
        Ok(std::iter::from_fn(move || {
            let mut open = reader.take()?;
            let event = open.next_event().transpose()?.map(|event| (open.seat(), event));
            reader = event.is_ok().then_some(open);
            Some(event.map_err(|cause| blame(cause).into()))
        }))
    }
}
