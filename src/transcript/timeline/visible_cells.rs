use crate::game::{Frame, Position};

/// Where the player stands and which cells it is shown. The memory that this takes grows with the
/// view's side, not its area.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct VisibleCells {
    pub position: Position,
    /// Stretches of a row, in order: the first cell, and the column after the last.
    pub runs: Vec<(Position, usize)>,
}

impl VisibleCells {
    pub(crate) fn new(Frame { position, mut visible, .. }: Frame) -> Self {
        visible.sort_unstable();
        let mut runs: Vec<(Position, usize)> = Vec::new();
        for (row, column) in visible {
            match runs.last_mut() {
                Some((first, end)) if first.0 == row && column <= *end => *end = column + 1,
                _ => runs.push(((row, column), column + 1)),
            }
        }
        Self { position, runs }
    }

    pub(crate) fn shows(&self, cell: Position) -> bool {
        let before = &self.runs[..self.runs.partition_point(|(first, _)| *first <= cell)];
        before.last().is_some_and(|&((row, _), end)| row == cell.0 && cell.1 < end)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Position> {
        let cells =
            |&((row, first), end): &(Position, usize)| (first..end).map(move |at| (row, at));
        self.runs.iter().flat_map(cells)
    }
}
