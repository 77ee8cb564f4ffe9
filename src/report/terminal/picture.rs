//! The text picture that a judge has drawn of the game.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Paragraph, Widget};

use super::controls::Controls;
use super::theme;
use crate::text::visible_lines;
use crate::transcript::Timeline;

pub(super) fn render(
    buffer: &mut Buffer,
    area: Rect,
    timeline: &Timeline,
    controls: &mut Controls,
) {
    let picture = timeline.pictures.latest(controls.step(timeline));
    let [rows, columns] = timeline.pictures.size;
    let fits =
        |border| rows + border <= area.height.into() && columns + border <= area.width.into();
    // The border is dropped if that lets the whole picture fit.
    let inside = match (fits(2), fits(0)) {
        (true, _) => theme::frame(buffer, area, "the judge's picture", false),
        (_, true) => area,
        _ => theme::frame(buffer, area, "w a s d show the rest", false),
    };
    let window = [inside.height, inside.width].map(usize::from);
    // A picture has no point of interest to follow, so it stays wherever the user has moved it.
    controls.is_panned = true;
    let corner = controls.follow([0, 0], timeline.pictures.size, window);
    let [top, left] = corner.map(|at| at.clamp(0, 60_000) as u16);
    let text = visible_lines(picture).replace('\t', "    ");
    Paragraph::new(text).scroll((top, left)).render(inside, buffer);
}
