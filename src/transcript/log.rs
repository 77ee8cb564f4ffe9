//! Turns a dialogue copied from a terminal into a transcript.

use std::io;
use std::time::Duration;

use super::{Bytes, Cause, Header, Record, SeatResult, Unreadable, Writer};
use crate::Error;
use crate::game::{Arbiter, Game, Log, LogLine, Outcome};
use crate::text::quote;

/// A log as a transcript, which stops where the log leaves the rules.
#[derive(Clone)]
pub(crate) struct Transcribed {
    pub transcript: Vec<u8>,
    /// The first line of the log that disagrees with the rules, or its early end.
    pub fault: Option<Unreadable>,
}

/// `header` has what the log cannot tell: the names, the limits and the player's seed.
pub(crate) fn transcribe(log: &Log, game: &dyn Game, header: Header) -> Result<Transcribed, Error> {
    let mut arbiter = Arbiter::start(game, &log.case.text, &log.rules, 1)?;
    let mut header = Header {
        case: Bytes(log.case.text.clone().into_bytes()),
        rules: log.rules.clone(),
        ..header
    };
    let longest = log.lines.iter().map(|line| line.text.len() as u64).max();
    let limits = &mut header.seats[0].limits;
    limits.line = limits.line.max(longest.unwrap_or(0));
    let mut transcript = Vec::new();
    let mut writer = Writer::new(&mut transcript, &header)?;
    let fault = match follow(&log.lines, &mut arbiter, &mut writer)? {
        Ok(outcome) => writer
            .finish(&Record::alone(SeatResult::unplayed(outcome, Cause::Game)))
            .map(|()| None)?,
        Err(fault) => writer.flush().map(|()| Some(fault))?,
    };
    Ok(Transcribed { transcript, fault })
}

fn follow(
    lines: &[LogLine],
    arbiter: &mut Arbiter,
    writer: &mut Writer<'_>,
) -> io::Result<Result<Outcome, Unreadable>> {
    let fault = |line: usize, cause: String| Ok(Err(Unreadable::Damaged { line, cause }));
    let last = lines.last().map_or(1, |line| line.number);
    let stops =
        |lack: &str| fault(last, format!("the log stops here, before the game's end: {lack}"));
    let mut lines = lines.iter();
    loop {
        let (due, mut agreed) = (std::mem::take(&mut arbiter.outboxes[0]), 0);
        for sent in due.split_inclusive(|&byte| byte == b'\n') {
            let rules_give = quote(sent.strip_suffix(b"\n").unwrap_or(sent));
            match lines.next() {
                Some(line) if line.text.trim_end().as_bytes() == sent.trim_ascii_end() => {
                    agreed += sent.len();
                }
                Some(LogLine { number, text, .. }) => {
                    writer.sent(0, &[&due[..agreed], text.as_bytes(), b"\n"].concat())?;
                    let text = quote(text);
                    return fault(
                        *number,
                        format!("the log has {text}, but the rules give {rules_give}"),
                    );
                }
                None => {
                    writer.sent(0, &due[..agreed])?;
                    return stops(&format!("the game sends {rules_give} next"));
                }
            }
        }
        // From the rules, since the log may have lost spaces at the ends of lines.
        if !due.is_empty() {
            writer.sent(0, &due)?;
        }
        match (lines.next(), arbiter.outcome(0)) {
            (None, Some(outcome)) => return Ok(Ok(outcome)),
            (None, None) => return stops("the player's move is due"),
            (Some(line), Some(Outcome { verdict, .. })) => {
                let text = quote(&line.text);
                return fault(
                    line.number,
                    format!("the log goes on with {text}, but the game has ended as {verdict}"),
                );
            }
            (Some(line), None) if !line.by_player => {
                let text = quote(&line.text);
                return fault(
                    line.number,
                    format!("the game sends {text} in the log, but the player's move is due"),
                );
            }
            (Some(line), None) => {
                writer.received(0, format!("{}\n", line.text).as_bytes(), Duration::ZERO)?;
                arbiter.receive(line.text.as_bytes());
            }
        }
    }
}
