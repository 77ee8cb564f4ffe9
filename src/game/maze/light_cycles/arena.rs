//! The map of a match and its starts: reading one, and making one.

use crate::game::maze::grid::{FLOOR, Grid, POST, is_wall};
use crate::game::puzzle::Size;
use crate::game::{Case, InputError, Rng};
use crate::text::quote;

/// The most floor cells across or down.
pub(super) const MAX_SIDE: usize = 1000;

pub(super) struct Arena {
    pub grid: Grid,
    /// Each seat's first cell.
    pub starts: Vec<usize>,
}

impl Arena {
    /// Reads the bounding box of a text's visible characters.
    pub(super) fn parse(text: &str) -> Result<Self, InputError> {
        let lines = (1..).zip(text.lines().map(str::trim_end));
        let mut lines: Vec<(usize, &str)> = lines.skip_while(|(_, line)| line.is_empty()).collect();
        lines.truncate(
            lines.iter().rposition(|(_, line)| !line.is_empty()).map_or(0, |last| last + 1),
        );
        let indents =
            lines.iter().filter_map(|(_, line)| line.bytes().position(|byte| byte != b' '));
        let left =
            indents.min().ok_or_else(|| InputError::new("there is no map: the text is blank"))?;
        let width = lines.iter().map(|(_, line)| line.len()).max().unwrap_or(left) - left;
        if width.max(lines.len()) > MAX_SIDE + 2 {
            return Err(InputError::new(format!(
                "a map is at most {MAX_SIDE} cells across and down, within its walls"
            )));
        }
        let (mut grid, mut starts) = (Grid::filled(width, lines.len(), FLOOR), [None; 8]);
        for (row, &(number, line)) in lines.iter().enumerate() {
            for (column, character) in line.chars().skip(left).enumerate() {
                let (cell, error) = (grid.cell((row, column)), |cause| {
                    InputError::at(number, left + column + 1, cause)
                });
                match u8::try_from(character) {
                    Ok(byte) if byte == FLOOR || is_wall(byte) => grid.cells[cell] = byte,
                    Ok(digit @ b'1'..=b'8') => {
                        if starts[usize::from(digit - b'1')].replace(cell).is_some() {
                            return Err(error(format!(
                                "this is a second start for seat {character}"
                            )));
                        }
                    }
                    _ => {
                        return Err(error(format!(
                            "{} has no meaning here; use +, - and | for walls, spaces for floor, and 1 to 8 for the starts",
                            quote(character.to_string())
                        )));
                    }
                }
            }
        }
        let count = starts.iter().rposition(Option::is_some).map_or(0, |last| last + 1).max(2);
        let start = |seat: usize| {
            starts[seat].ok_or_else(|| {
                InputError::new(format!("the map has no {} to start seat {0} on", seat + 1))
            })
        };
        let arena = Self { starts: (0..count).map(start).collect::<Result<_, _>>()?, grid };
        match arena.gap().map(|cell| arena.grid.position(cell)) {
            Some((row, column)) => Err(InputError::at(
                lines[row].0,
                left + column + 1,
                "the map is open here; close it with a wall",
            )),
            None => Ok(arena),
        }
    }

    /// A cell on the map's edge that a seat could reach.
    fn gap(&self) -> Option<usize> {
        let (mut reached, mut seen) = (self.starts.clone(), vec![false; self.grid.cells.len()]);
        while let Some(cell) = reached.pop() {
            if self.grid.is_border(cell) {
                return Some(cell);
            } else if !std::mem::replace(&mut seen[cell], true) {
                reached.extend(self.grid.moves(cell).map(|(_, next)| next));
            }
        }
        None
    }

    /// A walled room with a share of its cells as walls. For two seats, a half turn leaves it unchanged.
    pub(super) fn generate(
        size: Size,
        walls: f64,
        seats: usize,
        rng: &mut Rng,
    ) -> Result<Self, InputError> {
        if size.cells() < seats {
            return Err(InputError::new(format!("a map of {size} has no room for {seats} seats")));
        }
        let mut grid = Grid::filled(size.width + 2, size.height + 2, POST);
        let mut floor: Vec<usize> = grid.all().filter(|&cell| !grid.is_border(cell)).collect();
        floor.iter().for_each(|&cell| grid.cells[cell] = FLOOR);
        grid.join_walls();
        rng.shuffle(&mut floor);
        let last = grid.cells.len() - 1;
        let twin = |cell: usize| if seats == 2 { last - cell } else { cell };
        let starts = spread_out(&grid, &floor, seats);
        // Each seat keeps a first move, so that none is out before it has had a choice.
        let first_moves = starts.iter().filter_map(|&start| {
            let free =
                grid.moves(start).map(|(_, next)| next).filter(|next| !starts.contains(next));
            rng.pick(&free.collect::<Vec<_>>()).copied()
        });
        let kept: Vec<usize> = first_moves.chain(starts.iter().copied()).collect();
        let mut left = (walls * size.cells() as f64).round() as usize;
        rng.shuffle(&mut floor);
        for cell in floor.into_iter().filter(|&cell| cell <= twin(cell)) {
            let count = 1 + usize::from(cell != twin(cell));
            if count <= left && !kept.contains(&cell) && !kept.contains(&twin(cell)) {
                (grid.cells[cell], grid.cells[twin(cell)], left) = (POST, POST, left - count);
            }
        }
        Ok(Self { grid, starts })
    }

    pub(super) fn into_case(mut self) -> Case {
        for (digit, &start) in (b'1'..).zip(&self.starts) {
            self.grid.cells[start] = digit;
        }
        let size = Size { width: self.grid.width - 2, height: self.grid.height - 2 };
        Case::new(self.grid.text(None)).property("size", size)
    }
}

/// Takes each start from a few of the shuffled `floor`: the one that is furthest from the others.
fn spread_out(grid: &Grid, floor: &[usize], seats: usize) -> Vec<usize> {
    let distance = |a: usize, b: usize| {
        let (a, b) = (grid.position(a), grid.position(b));
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
    };
    if seats == 2 {
        let pairs = floor.iter().take(2).map(|&cell| vec![cell, grid.cells.len() - 1 - cell]);
        return pairs.max_by_key(|pair| distance(pair[0], pair[1])).unwrap_or_default();
    }
    let mut starts: Vec<usize> = Vec::new();
    for few in floor.chunks((floor.len() / seats).min(8)).take(seats) {
        let room = |cell: &&usize| starts.iter().map(|&start| distance(start, **cell)).min();
        starts.extend(few.iter().max_by_key(room).copied());
    }
    starts
}
