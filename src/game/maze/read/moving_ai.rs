//! The maps of the Moving AI path-finding benchmarks: four lines of header, then the rows.

use super::Draft;
use crate::game::InputError;
use crate::game::maze::grid::{FLOOR, Grid, MAX_SIDE, POST};
use crate::text::{plural, quote};

/// Reads a map and puts a wall around it.
pub(super) fn parse(text: &str) -> Result<Draft, InputError> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let (width, height, map_line) = header(&mut lines)?;
    let mut grid = Grid::filled(width + 2, height + 2, POST);
    let mut origin = (map_line, 0);
    let mut last_line = map_line;
    for row in 1..=height {
        let Some((number, line)) = lines.next() else {
            let rows = plural(row - 1, "row");
            let cause = format!("the map ends after {rows}, but its height is {height}");
            return Err(InputError::at_line(last_line, cause));
        };
        let indent = line.chars().take_while(|c| c.is_whitespace()).count();
        if row == 1 {
            origin = (number - 1, indent);
        }
        last_line = number;
        let line = line.trim();
        for (column, character) in (1..=width).zip(line.chars()) {
            let cell = grid.cell((row, column));
            match character {
                '.' | 'G' | 'S' => grid.cells[cell] = FLOOR,
                '@' | 'O' | 'T' | 'W' => {}
                _ => {
                    let character = quote(character.to_string());
                    let cause = format!("{character} is not one of a Moving AI map's .GS@OTW");
                    return Err(InputError::at(number, indent + column, cause));
                }
            }
        }
        if line.len() != width {
            let cells = plural(line.chars().count(), "cell");
            let cause = format!("this row has {cells}, but the map's width is {width}");
            return Err(InputError::at_line(number, cause));
        }
    }
    if let Some((number, _)) = lines.next() {
        let cause = format!("the map goes on past its height of {height}");
        return Err(InputError::at_line(number, cause));
    }
    grid.join_walls();
    Ok(Draft { grid, start: None, notices: Vec::new(), origin })
}

/// The width, the height and the number of the line `map`.
fn header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<(usize, usize, usize), InputError> {
    const HEADER: &str = "a Moving AI map starts with the lines type, height, width and map";
    let (mut width, mut height) = (None, None);
    for (number, line) in lines {
        let side = |value: &str| {
            let most = MAX_SIDE - 2;
            value.parse().ok().filter(|side| (1..=most).contains(side)).ok_or_else(|| {
                let cause = format!(
                    "{} is not a size from 1 to {most}, which with a wall around it is {MAX_SIDE}",
                    quote(value)
                );
                InputError::at_line(number, cause)
            })
        };
        let mut words = line.split_whitespace();
        match (words.next(), words.next(), width.zip(height)) {
            (Some("type"), ..) => {}
            (Some("width"), Some(value), _) => width = Some(side(value)?),
            (Some("height"), Some(value), _) => height = Some(side(value)?),
            (Some("map"), None, Some((width, height))) => return Ok((width, height, number)),
            _ => return Err(InputError::at_line(number, format!("{HEADER}, not {}", quote(line)))),
        }
    }
    Err(InputError::new(format!("there is no map: {HEADER}")))
}
