//! The dialogue as lines without control characters, for the viewer and for plain text alike.

use unicode_width::UnicodeWidthChar;

use crate::game::Mark;
use crate::text::{plural, visible};
use crate::transcript::{Timeline, Track};

/// Stands for "no limit" where a number of bytes to show is wanted.
pub(super) const ALL: usize = usize::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Sent,
    Received,
    Stderr,
    /// The referee's own words.
    Remark,
}

impl Kind {
    pub(super) fn sign(self) -> char {
        match self {
            Self::Sent => '<',
            Self::Received => '>',
            Self::Stderr => '!',
            Self::Remark => '*',
        }
    }
}

pub(super) struct Row {
    pub kind: Kind,
    /// The step that the row begins.
    pub step: Option<usize>,
    pub text: String,
}

/// A row for each line in the first `most` bytes.
pub(super) fn lines(kind: Kind, bytes: &[u8], most: usize) -> Vec<Row> {
    let (shown, rest) = bytes.split_at(bytes.len().min(most));
    let row = |line: &[u8]| Row {
        kind,
        step: None,
        text: visible(line.strip_suffix(b"\n").unwrap_or(line)),
    };
    let mut rows: Vec<_> = shown.split_inclusive(|&byte| byte == b'\n').map(row).collect();
    if !rest.is_empty() {
        rows.push(remark(format!("and {} more", plural(rest.len(), "byte"))));
    }
    rows
}

pub(super) fn remark(text: String) -> Row {
    Row { kind: Kind::Remark, step: None, text }
}

/// A move and the game's reply, or in a game that walks the map itself, a command and its answer.
pub(super) fn of_step(timeline: &Timeline, track: &Track, step: usize, most: usize) -> Vec<Row> {
    let (extras, is_command) = (timeline.extras.iter(), timeline.is_walked_by_game());
    let extras = extras.filter(|_| step == 0).map(|extra| extra.as_bytes());
    let mut rows: Vec<_> = extras.flat_map(|extra| lines(Kind::Remark, extra, most)).collect();
    if is_command {
        rows.extend(lines(Kind::Sent, &track.input(step), most));
    }
    let written = lines(Kind::Received, &track.received(step), most);
    let is_silent = written.is_empty();
    rows.extend(written);
    if track.failure_at(step).is_some() {
        rows.extend(of_unread(track, most));
    }
    let was_due = track.failure_at(step).is_some() || step > 0 && !timeline.is_dialogue();
    if was_due && is_silent && track.unread.is_empty() {
        rows.push(remark("the program wrote nothing".to_owned()));
    }
    if let Some(first) = rows.first_mut().filter(|_| step > 0 && timeline.is_dialogue()) {
        first.step = Some(step);
    }
    if !is_command {
        rows.extend(lines(Kind::Sent, &track.sent(step), most));
    }
    rows
}

/// What a program that did not fail wrote after its last move.
pub(super) fn of_ending(track: &Track, most: usize) -> Vec<Row> {
    if track.failure.is_some() { Vec::new() } else { of_unread(track, most) }
}

fn of_unread(track: &Track, most: usize) -> Vec<Row> {
    let heading =
        (!track.unread.is_empty()).then(|| remark("written, but never played:".to_owned()));
    // A flood would push the rest of its step out of the viewer.
    let most = if most == ALL { ALL } else { most.min(2048) };
    heading.into_iter().chain(lines(Kind::Received, &track.unread, most)).collect()
}

pub(super) fn title(timeline: &Timeline) -> [String; 3] {
    let header = &timeline.header;
    [&timeline.names(), &header.game, &header.case_name].map(|name| visible(start_of(name, 500)))
}

pub(super) fn start_of(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

/// A word for what was special about a step.
pub(super) fn note(track: &Track, step: usize) -> Option<&'static str> {
    let mark = track.walk.mark(step).map(|mark| match mark {
        Mark::Treasure => "treasure",
        Mark::Invalid => "invalid",
        Mark::Out => "out",
    });
    track.failure_at(step).map(|failure| failure.verdict.name()).or(mark)
}

/// Cuts a line into pieces of at most `width` columns, after a space if `at_spaces` and there is one.
pub(super) fn wrap(mut text: &str, width: usize, at_spaces: bool) -> Vec<&str> {
    let mut pieces = Vec::new();
    loop {
        let mut used = 0;
        let overflow = text.char_indices().find(|&(at, character)| {
            used += character.width().unwrap_or(0);
            used > width && at > 0
        });
        let Some((end, _)) = overflow else { break };
        let space = text[..end].rfind(' ').filter(|_| at_spaces).map(|at| at + 1);
        let (piece, rest) = text.split_at(space.unwrap_or(end));
        pieces.push(piece);
        text = rest;
    }
    pieces.push(text);
    pieces
}
