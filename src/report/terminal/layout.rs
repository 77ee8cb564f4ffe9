//! Shares the window out between the bars and the panes, whatever its size.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::controls::{Controls, Mode, Zoom};
use super::tables::RenderedTable;
use super::{bars, help, map, panes, picture};
use crate::transcript::Timeline;

/// The least room in which text is worth showing beside a board, or below it.
const TEXT_COLUMNS: u16 = 30;
const TEXT_ROWS: u16 = 8;

pub(super) fn draw(buffer: &mut Buffer, timeline: &Timeline, controls: &mut Controls) {
    let mut body = buffer.area;
    let (width, height) = (usize::from(body.width), usize::from(body.height));
    // A zoomed board may need every row: 23 of them in the usual window of 24.
    let rows_of_map = timeline.map.as_ref().map_or(0, |map| map.size()[0]);
    let is_tight = controls.zoom == Zoom::Board && rows_of_map + 4 > height && rows_of_map < height;
    let is_roomy = height >= 10 && !is_tight;
    let title = is_roomy.then(|| bars::title(timeline, controls));
    let most_lines = if is_tight { 0 } else { (height / 7).max(usize::from(height > 1)) };
    let verdict = bars::verdict(timeline, controls, width);
    controls.is_reason_whole = verdict.len() <= most_lines;
    let result = bars::result(timeline, width).into_iter().take(most_lines.min(height / 6).min(2));
    for line in title.into_iter().chain(result).chain(verdict.into_iter().take(most_lines)) {
        let row;
        [row, body] = split_rows(body, 1);
        line.render(row, buffer);
    }
    let keys = is_roomy.then(|| bars::keys(controls.mode, timeline, width));
    for line in keys.into_iter().chain([bars::status(timeline, controls, width)]) {
        let row;
        [body, row] = split_rows(body, body.height.saturating_sub(1));
        line.render(row, buffer);
    }
    draw_panes(buffer, body, timeline, controls);
    if controls.shows_help {
        help::render(buffer, timeline);
    }
}

fn draw_panes(buffer: &mut Buffer, body: Rect, timeline: &Timeline, controls: &mut Controls) {
    let text = if let Some(map) = &timeline.map {
        let [rows, columns] = map.size();
        let [board, text] = match controls.mode {
            // The sizes of the panes must not give the map's size away to a person who is playing.
            Mode::Playing => share(body, [usize::MAX; 2], controls.zoom),
            _ if 2 * columns + 2 + usize::from(TEXT_COLUMNS) <= body.width.into() => {
                share(body, [rows, 2 * columns], controls.zoom)
            }
            _ => share(body, [rows, columns], controls.zoom),
        };
        if !board.is_empty() {
            map::render(buffer, board, map, timeline, controls);
        }
        text
    } else if !timeline.pictures.is_empty() {
        let [board, text] = share_with_picture(body, timeline.pictures.size, controls.zoom);
        picture::render(buffer, board, timeline, controls);
        text
    } else if timeline.tables.is_empty() {
        body
    } else {
        let rendered = RenderedTable::of(&timeline.tables);
        let [board, text] = share(body, rendered.size(), controls.zoom);
        rendered.render(buffer, board, controls);
        text
    };
    if text.is_empty() {
        return;
    }
    let track = controls.track(timeline);
    let has_stderr = track.steps_with_stderr().next().is_some();
    let step = controls.step(timeline);
    // The pane keeps its size from step to step, and grows for a program's last words.
    let has_last_words = track.failure_at(step).is_some()
        || step == timeline.last() && !track.late_stderr().is_empty();
    let [dialogue, stderr] = match () {
        _ if !has_stderr => [text, Rect::ZERO],
        _ if text.width >= 2 * TEXT_COLUMNS && text.height < 2 * TEXT_ROWS => {
            split_columns(text, text.width / 2)
        }
        _ if has_last_words || controls.scrolls_stderr => split_rows(text, text.height / 2),
        _ => split_rows(text, text.height - (text.height / 3).max(4).min(text.height / 2)),
    };
    controls.scrolls_stderr &= has_stderr;
    panes::dialogue(buffer, dialogue, timeline, controls, has_stderr && !controls.scrolls_stderr);
    if !stderr.is_empty() {
        panes::stderr(buffer, stderr, timeline, controls);
    }
}

/// The areas of a board of this many rows and columns, and of the text.
fn share(body: Rect, size: [usize; 2], zoom: Zoom) -> [Rect; 2] {
    let [rows, columns] = size.map(|side| side.min(10_000) as u16 + 2);
    let most_columns = body.width.saturating_sub(TEXT_COLUMNS);
    let most_rows = body.height.saturating_sub(TEXT_ROWS);
    match zoom {
        Zoom::Board => [body, Rect::ZERO],
        Zoom::Text => [Rect::ZERO, body],
        _ if columns <= most_columns && most_columns >= TEXT_COLUMNS => {
            split_columns(body, (columns + 2).max(body.width / 2).min(most_columns))
        }
        _ if columns <= body.width && rows <= most_rows => split_rows(body, rows),
        _ if most_columns >= TEXT_COLUMNS => {
            split_columns(body, most_columns.min(body.width * 3 / 4))
        }
        _ if most_rows >= 5 => split_rows(body, most_rows),
        _ => [body, Rect::ZERO],
    }
}

/// Like [`share`], but the text gives way to any picture that the window can hold whole.
fn share_with_picture(body: Rect, size: [usize; 2], zoom: Zoom) -> [Rect; 2] {
    let [rows, columns] = size.map(|side| side.min(10_000) as u16);
    let holds = |area: Rect| rows <= area.height && columns <= area.width;
    match share(body, size, zoom) {
        [board, _] if zoom == Zoom::All && !holds(board) && holds(body) => {
            match body.width - columns >= TEXT_COLUMNS / 2 {
                true => split_columns(body, columns + 2),
                false => split_rows(body, rows),
            }
        }
        shared => shared,
    }
}

fn split_rows(area: Rect, rows: u16) -> [Rect; 2] {
    let height = rows.min(area.height);
    [Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area }]
}

fn split_columns(area: Rect, columns: u16) -> [Rect; 2] {
    let width = columns.min(area.width);
    [Rect { width, ..area }, Rect { x: area.x + width, width: area.width - width, ..area }]
}
