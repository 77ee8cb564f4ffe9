//! The dialogue as lines without control characters, for the viewer and for plain text alike.

use unicode_width::UnicodeWidthChar;

use crate::game::Mark;
use crate::process::show_bytes;
use crate::text::{plural, visible};
use crate::transcript::{Contents, Timeline, Track};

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

/// A row for each line in the last `most` bytes of a move, since its last line is what counts.
fn last_lines(bytes: &[u8], most: usize) -> Vec<Row> {
    let (before, shown) = bytes.split_at(bytes.len().saturating_sub(most));
    let gap =
        (!before.is_empty()).then(|| remark(format!("after {}", plural(before.len(), "byte"))));
    gap.into_iter().chain(lines(Kind::Received, shown, ALL)).collect()
}

pub(super) fn remark(text: String) -> Row {
    Row { kind: Kind::Remark, step: None, text }
}

/// A move and the game's reply, or in a game that walks the map itself, a command and its answer.
pub(super) fn of_step(timeline: &Timeline, track: &Track, step: usize, most: usize) -> Vec<Row> {
    let (extras, is_command) = (timeline.extras.iter(), timeline.is_walked_by_game());
    let extras = extras.filter(|_| step == 0).map(|extra| extra.as_bytes());
    let mut rows: Vec<_> = extras.flat_map(|extra| lines(Kind::Remark, extra, most)).collect();
    let pass = timeline.pass_opened_by(step);
    rows.extend(
        pass.or((step == 0 && !timeline.passes.is_empty()).then_some(1))
            .map(|pass| remark(format!("pass {pass} of {}", timeline.passes.len() + 1))),
    );
    if is_command {
        rows.extend(lines(Kind::Sent, &track.input(step), most));
    }
    let is_move = timeline.is_dialogue() && !is_command;
    let written = match is_move {
        true => last_lines(&track.received(step), most),
        false => lines(Kind::Received, &track.received(step), most),
    };
    let is_silent = written.is_empty();
    // A move's number stands beside its last line, which earlier ones only lead up to.
    let last_line = written.iter().rposition(|row| !row.text.trim().is_empty());
    let numbered = last_line.filter(|_| is_move).map_or(0, |index| rows.len() + index);
    rows.extend(written);
    if track.failure_at(step).is_some() {
        rows.extend(of_unread(track, most));
    }
    let was_due =
        track.failure_at(step).is_some() || step > 0 && pass.is_none() && !timeline.is_dialogue();
    if was_due && is_silent && track.unread.is_empty() {
        rows.push(remark("the program wrote nothing".to_owned()));
    }
    if let Some(row) = rows.get_mut(numbered).filter(|_| step > 0 && timeline.is_dialogue()) {
        row.step = Some(step);
    }
    if !is_command {
        rows.extend(lines(Kind::Sent, &track.sent(step), most));
    }
    rows
}

/// The last line of each rival that moves in a step in which this seat waits.
pub(super) fn of_rivals(timeline: &Timeline, track: &Track, step: usize) -> Vec<Row> {
    if !track.received(step).is_empty() || track.out_at().is_some_and(|out| out <= step) {
        return Vec::new();
    }
    let rows = timeline.seats.iter().zip(1..).filter_map(|(rival, number)| {
        let written = rival.received(step);
        let line = written.trim_ascii_end().rsplit(|&byte| byte == b'\n').next()?;
        let who = rival.label().unwrap_or_else(|| format!("seat {number}"));
        let text = format!("{who}: {}", visible(&line[..line.len().min(200)]));
        (!written.is_empty()).then(|| Row { step: Some(step), ..remark(text) })
    });
    rows.collect()
}

/// Says that a seat is out, at any step after the one in which it went out.
pub(super) fn of_absence(track: &Track, step: usize) -> Option<Row> {
    let out = track.out_at().filter(|&out| out < step)?;
    let why = track.failure_at(out).map(|failure| format!(": {}", failure.verdict));
    Some(remark(format!("this seat is out since step {out}{}", why.unwrap_or_default())))
}

/// Names the judge's files, which a terminal can neither draw nor hand over.
pub(super) fn of_files(timeline: &Timeline) -> Option<Row> {
    const MOST_NAMED: usize = 10;
    let files = &timeline.files.by_name;
    let named = files.iter().take(MOST_NAMED).map(|(name, contents)| match contents {
        Contents::TooLarge(size) => {
            format!("{} ({}, too large to keep)", visible(name), show_bytes(*size))
        }
        _ => visible(name),
    });
    let more = (files.len() > MOST_NAMED).then(|| format!("{} more", files.len() - MOST_NAMED));
    let list = named.chain(more).reduce(|list, name| format!("{list}, {name}"))?;
    let page = if timeline.files.drawing.is_some() { ", and --html shows its picture" } else { "" };
    Some(remark(format!("the judge left {list}; --files DIR writes its files{page}")))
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
