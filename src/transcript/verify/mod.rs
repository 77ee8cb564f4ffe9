//! Plays a transcript's recorded lines through the game again, and compares all that follows.

mod events;
mod result;

use self::events::Replay;
use super::{Event, Reader, Record};
use crate::game::{Games, InputError};

/// A transcript that agrees with itself and with the rules.
#[derive(Debug)]
pub(crate) struct Verified {
    pub record: Box<Record>,
    /// What was checked, and what could not be.
    pub note: String,
}

/// The outer error means that the transcript cannot be checked. The inner error names the first line
/// that disagrees.
pub(crate) fn verify(
    reader: &mut Reader<'_>,
    games: &Games,
) -> Result<Result<Verified, String>, InputError> {
    let header = reader.header.clone();
    let game = games.get(&header.game)?;
    let mut replay = match Replay::start(&header, &*game) {
        Ok(replay) => replay,
        Err(error) => {
            return Ok(Err(format!("line 1: the header is not a playable match: {error}")));
        }
    };
    let mut verified = None;
    loop {
        let checked = match reader.next_event() {
            Err(unreadable) => return Ok(Err(unreadable.to_string())),
            Ok(None) => return Ok(verified.ok_or_else(|| "there is no result".to_owned())),
            Ok(Some(Event::Result(record))) => result::check(&replay, &record)
                .map(|note| verified = Some(Verified { record, note })),
            Ok(Some(event)) => replay.event(reader.seat(), &event),
        };
        if let Err(cause) = checked {
            return Ok(Err(format!("line {}: {cause}", reader.line())));
        }
    }
}
