//! An engine's match told again for a replay, now that its start is known.

use super::view::View;
use crate::game::maze::grid::{Direction, Grid};
use crate::game::maze::play::{self, Walker};
use crate::game::maze::route::shortest_win;
use crate::game::{Frame, Map, Mark, Opening, Outcome, State};

pub(super) struct Walkthrough {
    grid: Grid,
    start: usize,
    walker: Walker,
    /// The referee's commands that are still to come. `None` is one that is no direction.
    commands: std::vec::IntoIter<Option<Direction>>,
    mark: Option<Mark>,
    rows: Vec<Vec<u8>>,
    /// The cells in the view that has just ended, if one has.
    shown: Option<Vec<usize>>,
}

impl Walkthrough {
    pub(super) fn new(grid: Grid, start: usize, commands: Vec<Option<Direction>>) -> Self {
        let (walker, commands) = (Walker::new(start), commands.into_iter());
        Self { grid, start, walker, commands, mark: None, rows: Vec::new(), shown: None }
    }
}

impl State for Walkthrough {
    fn open(&mut self) -> Opening {
        Opening::default()
    }

    fn receive(&mut self, written: &[u8], _send: &mut Vec<u8>) -> Option<Outcome> {
        if self.shown.take().is_some()
            && let Some(command) = self.commands.next()
        {
            self.mark = self.walker.walk(&self.grid, command);
        }
        match written.trim_ascii() {
            b"continue" => {}
            b"." => {
                let view = View::new(&std::mem::take(&mut self.rows));
                let cells = view.iter().flat_map(|view| view.cells(&self.grid, self.walker.cell));
                self.shown = Some(cells.collect());
            }
            _ => self.rows.push(written.strip_suffix(b"\r").unwrap_or(written).to_vec()),
        }
        None
    }

    fn map(&self) -> Option<Map> {
        let route = shortest_win(&self.grid, self.start).unwrap_or_default();
        Some(Map { is_walked_by_game: true, ..play::map(&self.grid, &route) })
    }

    fn frame(&self) -> Option<Frame> {
        let visible = self.shown.iter().flatten().map(|&cell| self.grid.position(cell)).collect();
        Some(Frame { position: self.grid.position(self.walker.cell), visible, mark: self.mark })
    }
}
