//! Mazes that are drawn with one character for each cell.

use super::Format;
use crate::game::maze::grid::{FLOOR, Grid, MAX_SIDE, PLAYER, POST, TREASURE};
use crate::game::{Case, InputError, Position};
use crate::text::{plural, quote};

/// A map as a file has it. It may lack a start, a treasure or an exit.
pub(in crate::game::maze) struct Draft {
    pub grid: Grid,
    pub start: Option<usize>,
    pub notices: Vec<String>,
    /// The file's line and column, from 1, of the map's top left cell.
    pub(super) origin: (usize, usize),
}

impl Draft {
    /// Reads the bounding box of a text's visible characters.
    pub fn parse(text: &str, format: Format) -> Result<Self, InputError> {
        let lines = || (1..).zip(text.lines().map(|line| line.trim_end_matches([' ', '\t'])));
        let drawn_lines = || lines().filter(|(_, line)| !line.is_empty());
        let Some((top, _)) = drawn_lines().next() else {
            return Err(InputError::new("there is no maze: the text is blank"));
        };
        let (mut bottom, mut left, mut right) = (top, usize::MAX, 0);
        for (number, line) in drawn_lines() {
            let indent = line.bytes().take_while(|&byte| byte == b' ').count();
            let mut within_limit = line.bytes().skip(indent).take(MAX_SIDE);
            if let Some(index) = within_limit.position(|byte| meaning(byte, format).is_none()) {
                let is_outermost = number == top || drawn_lines().all(|(other, _)| other <= number);
                return Err(stray_character(line, number, indent + index, format, is_outermost));
            }
            (bottom, left, right) = (number, left.min(indent), right.max(line.len()));
            if right - left > MAX_SIDE || bottom - top >= MAX_SIDE {
                let cause = format!("a maze may be at most {MAX_SIDE}x{MAX_SIDE} characters");
                return Err(InputError::at_line(number, cause));
            }
        }

        let grid = Grid::filled(right - left, bottom - top + 1, FLOOR);
        let mut draft = Self { grid, start: None, notices: Vec::new(), origin: (top, left + 1) };
        for (number, line) in lines().take(bottom).skip(top - 1) {
            if line.is_empty() && draft.notices.is_empty() {
                let notice =
                    format!("line {number} is blank, so it is floor with an exit each end");
                draft.notices.push(notice);
            }
            let first = draft.grid.cell((number - top, 0));
            for (cell, byte) in (first..).zip(line.bytes().skip(left)) {
                match meaning(byte, format).unwrap_or(FLOOR) {
                    PLAYER if draft.start.replace(cell).is_some() => {
                        return Err(draft.error_at(cell, "this is a second start"));
                    }
                    PLAYER => {}
                    character => draft.grid.cells[cell] = character,
                }
            }
        }
        if format == Format::HashWalls {
            draft.grid.join_walls();
        }
        Ok(draft)
    }

    /// An error at the file's own line and column.
    pub fn error_at(&self, cell: usize, cause: impl Into<String>) -> InputError {
        let (row, column) = self.grid.position(cell);
        InputError::at(self.origin.0 + row, (self.origin.1 + column).max(1), cause)
    }

    pub(super) fn move_start(&mut self, (row, column): Position) -> Result<(), InputError> {
        let start = format!("the start {},{}", row + 1, column + 1);
        let Some(cell) = self.grid.shifted((row, column), (0, 0)) else {
            let rows = plural(self.grid.height, "row");
            let columns = plural(self.grid.width, "column");
            return Err(InputError::new(format!("{start} is off the map of {rows} and {columns}")));
        };
        match self.grid.cells[cell] {
            FLOOR => self.start = Some(cell),
            TREASURE => return Err(self.error_at(cell, format!("{start} is on the treasure"))),
            _ => return Err(self.error_at(cell, format!("{start} is in a wall"))),
        }
        Ok(())
    }

    /// Refuses a map that the challenge's format cannot hold.
    pub(super) fn check_edges(&self) -> Result<(), InputError> {
        if self.grid.fills_its_box(self.start) {
            return Ok(());
        }
        Err(InputError::new(
            "one edge of the map is all floor, which a maze file cannot show; draw a wall on it",
        ))
    }

    pub fn into_case(self) -> Case {
        let size = format!("{}x{} characters", self.grid.width, self.grid.height);
        let case = Case::new(self.grid.text(self.start)).property("size", size);
        Case { notices: self.notices, ..case }
    }
}

/// The challenge's character for one in a file.
fn meaning(byte: u8, format: Format) -> Option<u8> {
    match (byte, format) {
        (b'#', Format::HashWalls) | (b'o', Format::Challenge) => Some(POST),
        (b'.', Format::HashWalls) => Some(FLOOR),
        (b' ' | b'+' | b'-' | b'|' | b'#' | b'@', _) => Some(byte),
        (b'S', _) => Some(PLAYER),
        (b'E' | b'G', _) => Some(TREASURE),
        _ => None,
    }
}

/// Explains the character at `index`, before which the line is ASCII.
fn stray_character(
    line: &str,
    number: usize,
    index: usize,
    format: Format,
    is_outermost: bool,
) -> InputError {
    let character = line[index..].chars().next().unwrap_or_default();
    let is_wordy = |c: &char| c.is_alphanumeric() && !matches!(c, 'o' | 'S' | 'E' | 'G');
    let cause = if character == '\t' {
        "a tab has no fixed width, so the maze's columns are unknown; use spaces".to_owned()
    } else if is_outermost && line.chars().filter(is_wordy).nth(1).is_some() {
        format!("{} looks like a title or a note, not a row of a maze; remove it", quote(line))
    } else {
        let legend = match format {
            Format::HashWalls => "# for walls, spaces or dots for floor, S for the start, E",
            _ => "+, - and | for walls, spaces for floor, @ for the start, #",
        };
        let character = quote(character.to_string());
        format!("{character} has no meaning in a maze; use {legend} for the treasure")
    };
    InputError::at(number, index + 1, cause)
}
