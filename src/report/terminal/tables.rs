//! A puzzle's case and answer, with the cells that break a rule in brackets, and those in
//! which the two differ in braces.

use std::collections::HashSet;
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Widget};
use unicode_width::UnicodeWidthStr;

use super::controls::Controls;
use super::rows::start_of;
use super::theme::{self, BAD, BOLD, DIM, PLAIN};
use crate::game::Table;
use crate::text::visible;

const GAP: usize = 4;

/// Tables as lines of text.
#[derive(Default)]
pub(super) struct RenderedTable {
    pub lines: Vec<Line<'static>>,
    /// The line and column of the offending cell to show first.
    offence: Option<[usize; 2]>,
    has_changed_cells: bool,
    /// The columns that each table's row numbers take.
    gutters: Vec<Range<usize>>,
}

pub(super) fn draw(table: &Table) -> RenderedTable {
    let show = |cell: &String| match start_of(cell, 24) {
        start if start.len() < cell.len() => format!("{}…", visible(start)),
        _ => visible(cell),
    };
    let rows: Vec<Vec<String>> =
        table.rows.iter().map(|row| row.iter().map(show).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let [gutter, digits] = [rows.len(), columns].map(|count| count.to_string().len());
    let width = rows.iter().flatten().map(|cell| cell.width()).fold(digits, usize::max);
    let [offending, named, given, changed] =
        [&table.offending, &table.named, &table.given, &table.changed]
            .map(HashSet::<&_>::from_iter);

    let numbers: String = (1..=columns).map(|number| format!(" {number:>width$} ")).collect();
    let mut lines = vec![
        Line::from(Span::styled(visible(&table.title), BOLD)),
        Line::from(Span::styled(format!("{:gutter$} ┌{numbers}", ""), DIM)),
    ];
    for (row, cells) in rows.iter().enumerate() {
        let mut line = Line::from(Span::styled(format!("{:>gutter$} │", row + 1), DIM));
        for (column, cell) in cells.iter().enumerate() {
            let pad = " ".repeat(width - cell.width());
            let style = if given.contains(&(row, column)) { BOLD.underlined() } else { PLAIN };
            let style = if named.contains(&(row, column)) { style.reversed() } else { style };
            let marked = match () {
                _ if changed.contains(&(row, column)) => Some(format!("{{{cell}}}")),
                _ => offending.contains(&(row, column)).then(|| format!("[{cell}]")),
            };
            line.extend(match marked {
                Some(marked) => [pad.into(), Span::styled(marked, style.patch(BAD)), "".into()],
                None => [format!(" {pad}").into(), Span::styled(cell.clone(), style), " ".into()],
            });
        }
        lines.push(line);
    }
    RenderedTable {
        lines,
        has_changed_cells: !changed.is_empty(),
        gutters: Vec::from([Range { start: 0, end: gutter + 2 }]),
        offence: table.focus().map(|(row, column)| [row + 2, gutter + 2 + column * (width + 2)]),
    }
}

impl RenderedTable {
    /// The tables side by side.
    pub(super) fn of(tables: &[Table]) -> Self {
        let mut all = Self::default();
        for rendered in tables.iter().map(draw) {
            let left = if all.lines.is_empty() { 1 } else { all.size()[1] + GAP };
            all.lines.resize(all.lines.len().max(rendered.lines.len()), Line::default());
            for (line, part) in all.lines.iter_mut().zip(rendered.lines) {
                line.push_span(" ".repeat(left - line.width()));
                line.extend(part.spans);
            }
            all.gutters.extend(rendered.gutters.iter().map(|at| left + at.start..left + at.end));
            all.has_changed_cells |= rendered.has_changed_cells;
            all.offence =
                all.offence.or(rendered.offence.map(|[line, column]| [line, left + column]));
        }
        all
    }

    /// Lines and columns.
    pub(super) fn size(&self) -> [usize; 2] {
        [self.lines.len(), self.lines.iter().map(Line::width).max().unwrap_or(0)]
    }

    pub(super) fn render(self, buffer: &mut Buffer, area: Rect, controls: &mut Controls) {
        let size = self.size();
        let legend = match () {
            _ if self.has_changed_cells => "{ } not kept · [ ] breaks a rule",
            _ if self.offence.is_some() => "[ ] breaks a rule",
            _ => "givens are underlined",
        };
        let mut title = legend.to_owned();
        if size[0] + 2 > area.height.into() || size[1] + 2 > area.width.into() {
            title += " · w a s d move";
        }
        let inside = theme::frame(buffer, area, &title, false);
        let window = [inside.height, inside.width].map(usize::from);
        if !controls.is_panned {
            controls.corner = None;
        }
        let corner = controls.follow(self.offence.unwrap_or_default(), size, window);
        let [top, left] = corner.map(|at| at.clamp(0, 60_000) as u16);
        let mut text = Paragraph::new(self.lines);
        let mut draw = |scroll: (u16, u16), width: u16, height: u16| {
            let area = Rect { width, height, ..inside }.intersection(inside);
            text = std::mem::take(&mut text).scroll(scroll);
            Clear.render(area, buffer);
            (&text).render(area, buffer);
        };
        draw((top, left), inside.width, inside.height);
        // The title and the numbers of rows and columns stay in sight.
        draw((0, left), inside.width, 2);
        if let Some(gutter) = self.gutters.iter().rfind(|gutter| gutter.start < left.into()) {
            let (start, width) = (gutter.start as u16, gutter.len() as u16);
            draw((top, start), width, inside.height);
            draw((0, start), width, 2);
            draw((0, start), inside.width, 1);
        }
    }
}
