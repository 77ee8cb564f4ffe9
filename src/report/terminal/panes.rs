//! The dialogue up to a step, and that step's stderr.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::controls::{Controls, Mode};
use super::rows::{self, Kind, Row, start_of, wrap};
use super::theme::{self, BAD, DIM, NOTABLE, PLAIN, PLAYER};
use crate::game::Mark;
use crate::process::show_duration;
use crate::text::visible_lines;
use crate::transcript::{Timeline, Track};

/// How much of one message is shown. Plain text has all of it.
const MOST_BYTES: usize = 128 << 10;

pub(super) fn dialogue(
    buffer: &mut Buffer,
    area: Rect,
    timeline: &Timeline,
    controls: &mut Controls,
    is_chosen: bool,
) {
    let player = match (timeline.seats.len(), controls.track(timeline).label()) {
        (1, _) => "player".to_owned(),
        (_, None) => format!("seat {}", controls.seat + 1),
        (_, Some(label)) => format!("seat {} ({label})", controls.seat + 1),
    };
    let inside = theme::frame(buffer, area, &format!("< game  > {player}"), is_chosen);
    let (width, height) = (usize::from(inside.width), usize::from(inside.height));
    let step = controls.step(timeline);
    let track = controls.track(timeline);
    let format = Format { timeline, track, width, gutter: timeline.last().to_string().len() };
    // A person who is playing must not see what the rivals write.
    let shows_rivals = controls.mode != Mode::Playing;
    let rows_of = |step| {
        let rivals = shows_rivals.then(|| rows::of_rivals(timeline, track, step));
        [rivals.unwrap_or_default(), rows::of_step(timeline, track, step, MOST_BYTES)]
            .into_iter()
            .flatten()
    };
    let mut rows = Vec::from_iter(rows_of(step).chain(rows::of_absence(track, step)));
    let reply =
        rows.split_off(rows.iter().position(|row| row.step.is_some()).map_or(0, |at| at + 1));
    let mut lines = format.lines(rows, PLAIN);
    // A step that is too long for the pane shows the end of its move, and then what fits of the
    // reply. The last step shows the start of the ending.
    let mut opens_at = lines.len().saturating_sub(height.div_ceil(2));
    lines.extend(format.lines(reply, PLAIN));
    if step == timeline.last() && timeline.has_ended() {
        let ending = ending(&format, controls.is_reason_whole);
        opens_at = if ending.is_empty() { opens_at } else { lines.len() };
        lines.extend(ending);
        lines.extend(format.lines(rows::of_files(timeline).into_iter().collect(), DIM));
    }
    let opens_at = (opens_at as isize).min(lines.len() as isize - height as isize);
    let mut top = opens_at + controls.scroll[0];
    let mut earlier = Vec::new();
    for step in (0..step).rev() {
        if top >= 0 {
            break;
        }
        let lines = format.lines(rows_of(step).collect(), DIM);
        top += lines.len() as isize;
        earlier.push(lines);
    }
    let lines = earlier.into_iter().rev().flatten().chain(lines).collect();
    show(buffer, inside, lines, top, &mut controls.scroll[0]);
}

/// What the top of the window has no room for: unplayed output, and the rest of a long message.
fn ending(format: &Format<'_>, is_reason_whole: bool) -> Vec<Line<'static>> {
    let mut lines = format.lines(rows::of_ending(format.track, MOST_BYTES), PLAIN);
    let Some(record) = &format.track.record else { return lines };
    let message = format.track.message().unwrap_or_default();
    let rest = start_of(&message, MOST_BYTES).lines().skip(is_reason_whole.into());
    for line in rest.map(|line| line.replace('\t', "    ")) {
        let style = theme::verdict(record.outcome.verdict).not_bold();
        let pieces = wrap(&line, format.width, true).into_iter();
        lines.extend(pieces.map(|piece| Line::styled(piece.to_owned(), style)));
    }
    lines
}

pub(super) fn stderr(
    buffer: &mut Buffer,
    area: Rect,
    timeline: &Timeline,
    controls: &mut Controls,
) {
    let step = controls.step(timeline);
    let track = controls.track(timeline);
    let late = if step == timeline.last() { track.late_stderr() } else { Vec::new() };
    let title = match () {
        _ if !timeline.is_dialogue() => "stderr".to_owned(),
        _ if late.is_empty() => format!("stderr of step {step}"),
        _ => format!("stderr from step {step} on"),
    };
    let gaps = track.stderr_gaps().filter(|gap| gap.steps.contains(&step));
    let parts = gaps.map(|gap| gap.to_string().into_bytes()).chain([track.stderr(step), late]);
    let inside = theme::frame(buffer, area, &title, controls.scrolls_stderr);
    let mut lines = Vec::new();
    for part in parts {
        let end =
            visible_lines(&part[part.len().saturating_sub(2 * MOST_BYTES)..]).replace('\t', "    ");
        let pieces = end.lines().flat_map(|line| wrap(line, inside.width.into(), false));
        lines.extend(pieces.map(|piece| Line::from(piece.to_owned())));
    }
    let top = lines.len() as isize - inside.height as isize + controls.scroll[1];
    show(buffer, inside, lines, top, &mut controls.scroll[1]);
}

/// Draws lines from the one nearest to `top` that keeps the pane full, and bounds `scroll` to match.
fn show(buffer: &mut Buffer, area: Rect, lines: Vec<Line<'_>>, top: isize, scroll: &mut isize) {
    let wanted = top;
    let top = top.clamp(0, lines.len().saturating_sub(area.height.into()) as isize);
    // A pane that was never scrolled must go on following its text as that grows.
    if *scroll != 0 {
        *scroll += top - wanted;
    }
    for (line, row) in lines.into_iter().skip(top as usize).zip(area.rows()) {
        line.render(row, buffer);
    }
}

struct Format<'a> {
    timeline: &'a Timeline,
    track: &'a Track,
    width: usize,
    gutter: usize,
}

impl Format<'_> {
    fn lines(&self, rows: Vec<Row>, age: Style) -> Vec<Line<'static>> {
        let Self { timeline, track, gutter, .. } = *self;
        let room = self.width.saturating_sub(gutter + 3);
        let mut lines = Vec::new();
        for Row { kind, step, text } in rows {
            let style = if kind == Kind::Received { PLAYER } else { PLAIN };
            // The rows of a view make a picture, which wrapping would break.
            let views = if timeline.is_walked_by_game() { Kind::Received } else { Kind::Sent };
            let is_picture = kind == views && timeline.map.is_some();
            let mut pieces = wrap(&text, room, kind == Kind::Remark);
            let clipped = (is_picture && pieces.len() > 1)
                .then(|| format!("{}…", start_of(pieces[0], room.saturating_sub(1))));
            if let Some(clipped) = &clipped {
                pieces = vec![clipped];
            }
            let number = step.map(|number| number.to_string()).unwrap_or_default();
            let mut lead = format!("{number:>gutter$} {} ", kind.sign());
            for piece in pieces {
                let lead = std::mem::replace(&mut lead, " ".repeat(gutter + 3));
                let spans = [Span::styled(lead, DIM), Span::styled(piece.to_owned(), style)];
                lines.push(Line::from_iter(spans).style(age));
            }
            if let Some(step) = step {
                let is_good = track.walk.mark(step) == Some(Mark::Treasure);
                let style = if is_good && track.failure_at(step).is_none() { NOTABLE } else { BAD };
                let note = rows::note(track, step).map(|note| (note.to_owned(), style));
                let time = track.time(step).map(|time| (show_duration(time), DIM));
                let words = note.into_iter().chain(time);
                let words = words.map(|(word, style)| Span::styled(format!("  {word}"), style));
                let words = Line::from_iter(words);
                match lines.last_mut().filter(|line| line.width() + words.width() <= self.width) {
                    Some(line) => line.extend(words),
                    None => lines.push(words.style(age).right_aligned()),
                }
            }
        }
        lines
    }
}
