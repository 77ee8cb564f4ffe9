//! Where one player has been on the map, and what it has seen.

use super::pool::Pool;
use super::visible_cells::VisibleCells;
use crate::game::{Frame, Map, Mark, Position};

const NEVER: u32 = u32::MAX;

/// The first steps at which a cell was seen and stood on.
#[derive(Clone, Copy)]
struct FirstSteps {
    seen: u32,
    visited: u32,
}

#[derive(Default)]
pub(crate) struct Walk {
    /// The steps with a mark, in order.
    pub marks: Vec<(usize, Mark)>,
    /// Whether the player has ever been shown some of the map, but not all.
    pub has_partial_view: bool,
    /// For each step, its number in `views`.
    steps: Vec<Option<u32>>,
    views: Pool<VisibleCells>,
    first_steps: Vec<Vec<FirstSteps>>,
}

impl Walk {
    pub(super) fn new(map: Option<&Map>) -> Self {
        let rows = map.iter().flat_map(|map| &map.tiles);
        let never = FirstSteps { seen: NEVER, visited: NEVER };
        let first_steps = rows.map(|row| vec![never; row.len()]).collect();
        Self { first_steps, ..Self::default() }
    }

    /// Sets the frame of the latest step, which a later line of the same move may replace.
    pub(super) fn set(&mut self, step: usize, frame: Option<Frame>) {
        self.marks.pop_if(|(marked, _)| *marked == step);
        // A player goes out once, though every later frame says so too.
        let is_out = matches!(self.marks.last(), Some((_, Mark::Out)));
        let mark = frame.as_ref().and_then(|frame| frame.mark).filter(|_| !is_out);
        self.marks.extend(mark.map(|mark| (step, mark)));
        let view = frame.map(|frame| self.add_view(step as u32, VisibleCells::new(frame)));
        self.stay_until(step);
        self.steps[step] = view;
    }

    /// Adds steps in which nothing changes.
    pub(super) fn stay_until(&mut self, step: usize) {
        self.steps.resize(step + 1, self.steps.last().copied().flatten());
    }

    fn add_view(&mut self, step: u32, view: VisibleCells) -> u32 {
        let (number, is_new) = self.views.add(view);
        if is_new {
            let view = self.views.get(number);
            let cells = self.first_steps.len() * self.first_steps.first().map_or(0, Vec::len);
            let shown = view.runs.iter().map(|&((_, first), end)| end - first).sum();
            self.has_partial_view |= (1..cells).contains(&shown);
            for cell in view.cells().chain([view.position]) {
                let row = self.first_steps.get_mut(cell.0);
                let Some(first) = row.and_then(|row| row.get_mut(cell.1)) else { continue };
                first.seen = first.seen.min(step);
                if cell == view.position {
                    first.visited = first.visited.min(step);
                }
            }
        }
        number
    }

    pub(crate) fn mark(&self, step: usize) -> Option<Mark> {
        let found = self.marks.binary_search_by_key(&step, |&(marked, _)| marked);
        found.ok().map(|index| self.marks[index].1)
    }

    /// The first step with this mark.
    pub(crate) fn first(&self, wanted: Mark) -> Option<usize> {
        self.marks.iter().find(|(_, mark)| *mark == wanted).map(|&(step, _)| step)
    }

    pub(crate) fn view(&self, step: usize) -> Option<&VisibleCells> {
        (*self.steps.get(step)?).map(|number| self.views.get(number))
    }

    pub(crate) fn position(&self, step: usize) -> Option<Position> {
        self.view(step).map(|view| view.position)
    }

    pub(crate) fn has_seen(&self, cell: Position, by_step: usize) -> bool {
        self.first_steps(cell).is_some_and(|first| first.seen as usize <= by_step)
    }

    pub(crate) fn has_visited(&self, cell: Position, by_step: usize) -> bool {
        self.first_steps(cell).is_some_and(|first| first.visited as usize <= by_step)
    }

    fn first_steps(&self, (row, column): Position) -> Option<&FirstSteps> {
        self.first_steps.get(row)?.get(column)
    }
}
