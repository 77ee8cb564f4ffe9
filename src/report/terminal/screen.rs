//! Sends the terminal what has changed in the picture, and reads its keys.

use std::io;
use std::time::Duration;

use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use super::keys::{Key, Keyboard};
use crate::process::Terminal;

/// How soon a moving picture is drawn again, and a new size noticed.
const FRAME: Duration = Duration::from_millis(30);
const CLEAR: &[u8] = b"\x1b[2J";

pub(super) struct Screen {
    terminal: Terminal,
    keyboard: Keyboard,
    has_colour: bool,
    /// The picture that the terminal shows now. This is empty if the picture is not known.
    shown: Buffer,
    /// Bytes that wait for [`next_key`](Self::next_key), so that no lock is held while they are sent.
    unsent: Vec<u8>,
}

impl Screen {
    pub(super) fn take(mut terminal: Terminal) -> io::Result<Self> {
        terminal.take()?;
        Ok(Self {
            terminal,
            keyboard: Keyboard::default(),
            has_colour: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            shown: Buffer::default(),
            unsent: Vec::new(),
        })
    }

    /// Paints the picture again if it is stale or the window has changed.
    pub(super) fn draw(&mut self, is_stale: bool, paint: impl FnOnce(&mut Buffer)) {
        let (columns, rows) = self.terminal.size();
        let area = Rect::new(0, 0, columns.min(1000), rows.min(1000));
        if self.shown.area != area {
            self.unsent.extend(CLEAR);
            self.shown = Buffer::empty(area);
        } else if !is_stale {
            return;
        }
        let mut picture = Buffer::empty(area);
        paint(&mut picture);
        for cell in picture.content.iter_mut().filter(|_| !self.has_colour) {
            (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
        }
        // Writing to memory cannot fail.
        let _ = CrosstermBackend::new(&mut self.unsent).draw(self.shown.diff(&picture).into_iter());
        self.shown = picture;
    }

    /// Shows the picture, and waits a moment for a key.
    pub(super) fn next_key(&mut self) -> Option<Key> {
        self.terminal.write(&std::mem::take(&mut self.unsent));
        if self.keyboard.pressed.keys.is_empty() {
            let Some(typed) = self.terminal.read(FRAME) else { return Some(Key::Leave) };
            self.keyboard.feed(&typed);
        }
        match self.keyboard.pressed.keys.pop_front()? {
            Key::Suspend if self.terminal.suspend().is_err() => Some(Key::Leave),
            Key::Suspend | Key::Redraw => {
                self.shown = Buffer::default();
                None
            }
            key => Some(key),
        }
    }
}
