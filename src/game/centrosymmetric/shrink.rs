//! Matrices that are one step simpler: with fewer cells, more 1s, or values renumbered in order.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::matrix::{Matrix, Numbers, Value};
use crate::game::puzzle::Size;

enum Step {
    DropRows(Range<usize>),
    DropColumns(Range<usize>),
    /// A large overlap survives only if both sides shrink together.
    DropBorder,
    Renumber,
    /// Every cell that equals this one becomes 1.
    MergeValue(usize),
    ResetCell(usize),
}

/// The text of each simpler case, boldest first.
pub(super) fn simpler(matrix: Matrix, numbers: Numbers) -> impl Iterator<Item = String> + Send {
    let (size, own) = (matrix.size, matrix.text(&numbers));
    let mut seen = HashSet::new();
    let firsts: Vec<usize> =
        (0..size.cells()).filter(|&index| seen.insert(matrix.cells[index])).collect();
    let steps = (spans(size.height).map(Step::DropRows))
        .chain(spans(size.width).map(Step::DropColumns))
        .chain([Step::DropBorder, Step::Renumber])
        .chain(firsts.into_iter().map(Step::MergeValue))
        .chain((0..size.cells()).map(Step::ResetCell));
    steps.filter_map(move |step| {
        let text = take(&step, &matrix)?.text(&numbers);
        (!matches!(step, Step::Renumber) || text != own && text.len() <= own.len()).then_some(text)
    })
}

/// The halves of `0..count`, then its quarters, and so on down to single numbers.
fn spans(count: usize) -> impl Iterator<Item = Range<usize>> {
    let lengths = std::iter::successors(Some(count / 2), |length| Some(length / 2));
    lengths.take_while(|&length| length > 0).flat_map(move |length| {
        (0..count).step_by(length).map(move |start| start..count.min(start + length))
    })
}

fn take(step: &Step, matrix: &Matrix) -> Option<Matrix> {
    let Size { width, height } = matrix.size;
    let past =
        |span: &Range<usize>, index| if index < span.start { index } else { index + span.len() };
    let with_ones = |is_reset: &dyn Fn(usize) -> bool| {
        let cells = matrix.cells.iter().enumerate();
        let cells = cells.map(|(index, &cell)| if is_reset(index) { 1 } else { cell }).collect();
        Matrix { size: matrix.size, cells }
    };
    match step {
        Step::DropRows(span) => {
            let size = Size { width, height: height - span.len() };
            Some(Matrix::from_fn(size, |(row, column)| matrix.get((past(span, row), column))))
        }
        Step::DropColumns(span) => {
            let size = Size { width: width - span.len(), height };
            Some(Matrix::from_fn(size, |(row, column)| matrix.get((row, past(span, column)))))
        }
        Step::DropBorder => {
            let size =
                (width.min(height) > 2).then(|| Size { width: width - 2, height: height - 2 })?;
            Some(Matrix::from_fn(size, |(row, column)| matrix.get((row + 1, column + 1))))
        }
        Step::Renumber => {
            // 1 is never renumbered, or this could undo the edits that set cells to 1.
            let mut ranks =
                HashMap::<_, Value>::from_iter(matrix.cells.contains(&1).then_some((1, 1)));
            Some(Matrix::from_fn(matrix.size, |position| {
                let next = ranks.len() as Value + 1;
                *ranks.entry(matrix.get(position)).or_insert(next)
            }))
        }
        Step::MergeValue(index) | Step::ResetCell(index) if matrix.cells[*index] == 1 => None,
        Step::MergeValue(index) => {
            Some(with_ones(&|other| matrix.cells[other] == matrix.cells[*index]))
        }
        Step::ResetCell(index) => Some(with_ones(&|other| other == *index)),
    }
}
