//! The terminal's own colours, which suit its background. Nothing is shown by colour alone.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType, Widget};

use crate::game::Verdict;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dim();
pub(super) const GOOD: Style = Style::new().green().bold();
pub(super) const BAD: Style = Style::new().red().bold();
pub(super) const NOTABLE: Style = Style::new().yellow().bold();
pub(super) const PLAYER: Style = Style::new().cyan().bold();
pub(super) const TRAIL: Style = Style::new().cyan();
pub(super) const IN_SIGHT: Style = Style::new().yellow();
pub(super) const ROUTE: Style = Style::new().magenta();

/// A seat's colour. Its number is always shown with it.
pub(super) fn seat(seat: usize) -> Style {
    use Color::{Blue, Cyan, Green, LightBlue, LightGreen, LightMagenta, LightRed, Magenta};
    let colours = [Cyan, Magenta, Green, LightRed, Blue, LightGreen, LightMagenta, LightBlue];
    Style::new().fg(colours[seat % colours.len()])
}

pub(super) fn verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::RefereeError => NOTABLE,
        _ => BAD,
    }
}

/// Draws a pane's border if there is room for one, and returns the area inside.
pub(super) fn frame(buffer: &mut Buffer, area: Rect, title: &str, is_chosen: bool) -> Rect {
    if area.height < 4 || area.width < 8 {
        return area;
    }
    let style = if is_chosen { BOLD.reversed() } else { BOLD };
    let title = Span::styled(format!(" {title} "), style.not_dim());
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(DIM).title(title);
    let inside = block.inner(area);
    block.render(area, buffer);
    inside
}
