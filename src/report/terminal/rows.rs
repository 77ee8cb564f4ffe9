//! The dialogue as lines that no terminal obeys, for the viewer and for plain text alike.

use unicode_width::UnicodeWidthChar;

use crate::game::{Mark, Style};
use crate::text::{plural, visible};
use crate::transcript::Timeline;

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
    /// The step that the row begins, and what was special about it.
    pub step: Option<(usize, Option<Mark>)>,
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

fn remark(text: String) -> Row {
    Row { kind: Kind::Remark, step: None, text }
}

/// The player's line and the game's reply.
pub(super) fn of_step(timeline: &Timeline, step: usize, most: usize) -> Vec<Row> {
    let mut rows = lines(Kind::Received, &timeline.received(step), most);
    if step == 0 {
        rows.extend(
            timeline.extras.iter().flat_map(|extra| lines(Kind::Remark, extra.as_bytes(), most)),
        );
    } else if let Some(first) = rows.first_mut() {
        first.step =
            (timeline.header.style == Style::Dialogue).then(|| (step, timeline.mark(step)));
    } else {
        rows.push(remark("the program wrote nothing".to_owned()));
    }
    rows.extend(lines(Kind::Sent, &timeline.sent(step), most));
    rows
}

pub(super) fn of_unread(timeline: &Timeline, most: usize) -> Vec<Row> {
    let heading =
        (!timeline.unread.is_empty()).then(|| remark("written, but never played:".to_owned()));
    heading.into_iter().chain(lines(Kind::Received, &timeline.unread, most)).collect()
}

pub(super) fn title(timeline: &Timeline) -> [String; 3] {
    let header = &timeline.header;
    [&header.program.name, &header.game, &header.case_name].map(|name| visible(start_of(name, 500)))
}

pub(super) fn start_of(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

pub(super) fn mark_name(mark: Mark) -> &'static str {
    match mark {
        Mark::Treasure => "treasure",
        Mark::Invalid => "invalid",
    }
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
