//! Reads a board in any of the ways that people write one.

use super::board::{Board, MAX_SIDE, Symbols, check_size};
use super::scan::{self, Line, check_shape, scan};
use crate::game::InputError;
use crate::game::puzzle::Size;
use crate::text::plural;

/// A board as a file had it.
pub(super) struct Reading {
    pub(super) board: Board,
    pub(super) symbols: Symbols,
    pub(super) notices: Vec<String>,
}

pub(super) fn read(text: &str) -> Result<Reading, InputError> {
    let mut notices = Vec::new();
    let (size, lines) = match below_size_line(text, &mut notices)? {
        Some(sized) => sized,
        None => {
            let lines = scan(text, 0, '2')?;
            (size_of(&lines)?, lines)
        }
    };
    // Sixteen different columns need eight rows.
    let several = (size.width == 16 && lines.len() > 1 && size.height < 8)
        .then_some("if each line is a 4x4 board, give them one at a time");
    check_size(size).map_err(|cause| {
        let hint = several.map(|hint| format!("; {hint}")).unwrap_or_default();
        InputError::at_line(lines[0].number, cause + &hint)
    })?;
    notices
        .extend(several.map(|hint| format!("the lines were read as one board of {size}; {hint}")));
    let symbols = symbols_of(&lines)?;
    let cells = scan::symbols(&lines);
    let ones = cells.iter().filter(|&&cell| cell == b'1').count();
    if cells.iter().all(|cell| b"01".contains(cell)) && 2 * ones == cells.len() {
        notices.push("the board has no '.', '-' or '_', so its 0s are empty cells".to_owned());
    }
    Ok(Reading { board: Board::of_symbols(size, &cells, symbols), symbols, notices })
}

/// Reads a board whose first line is `8`, `14x8` or `ROWS COLS`.
fn below_size_line(
    text: &str,
    notices: &mut Vec<String>,
) -> Result<Option<(Size, Vec<Line>)>, InputError> {
    let first = (1..).zip(text.lines().map(str::trim)).find(|(_, line)| !line.is_empty());
    let Some((number, first)) = first else { return Ok(None) };
    let is_width_first = first.contains(['x', 'X', '×']);
    let words = first.split([' ', '\t', ',', ';', 'x', 'X', '×']).filter(|word| !word.is_empty());
    let side = |word: &str| word.parse().ok().filter(|_| !word.starts_with('0') && word.len() <= 3);
    let mut size = match words.take(3).map(side).collect::<Option<Vec<usize>>>().as_deref() {
        Some(&[side]) => Size { width: side, height: side },
        Some(&[width, height]) if is_width_first => Size { width, height },
        Some(&[height, width]) => Size { width, height },
        _ => return Ok(None),
    };
    let lines = scan(text, number, '2');
    // `10` and `12 12` could be cells too. They are a size only if the rest has just that many.
    let could_be_cells = !is_width_first && !first.contains(|digit| ('3'..='9').contains(&digit));
    if could_be_cells
        && !lines.as_ref().is_ok_and(|lines| scan::symbols(lines).len() == size.cells())
    {
        return Ok(None);
    }
    check_size(size).map_err(|cause| InputError::at_line(number, cause))?;
    let lines = lines?;
    if lines.len() == size.width {
        // Rows show the shape, whichever side the size line names first.
        size = Size { width: size.height, height: size.width };
    } else if lines.len() == 1 && !is_width_first && size.width != size.height {
        notices
            .push(format!("line {number} was read as rows, then columns, so the board is {size}"));
    }
    check_shape(&lines, size)?;
    Ok(Some((size, lines)))
}

fn size_of(lines: &[Line]) -> Result<Size, InputError> {
    let (first, width) = (lines[0].number, lines[0].symbols.len());
    if lines.len() > 1 {
        return match lines.iter().find(|line| line.symbols.len() != width) {
            None => Ok(Size { width, height: lines.len() }),
            Some(line) => {
                let found = plural(line.symbols.len(), "cell");
                let cause = format!("this row has {found}, but line {first} has {width}");
                Err(InputError::at_line(line.number, cause))
            }
        };
    }
    let side = width.isqrt();
    if side * side == width {
        return Ok(Size { width: side, height: side });
    }
    let cause = format!(
        "the board has {width} cells, but one line holds a square, from 16 cells for 4x4 up to \
         {MAX_SIDE}x{MAX_SIDE}; write a rectangle in rows, or below a size such as 14x8"
    );
    Err(InputError::at_line(first, cause))
}

fn symbols_of(lines: &[Line]) -> Result<Symbols, InputError> {
    let first_with = |wanted: &[u8]| {
        lines.iter().find(|line| line.symbols.iter().any(|symbol| wanted.contains(symbol)))
    };
    match (first_with(b".-_"), first_with(b"0"), first_with(b"2")) {
        (Some(_), _, None) => Ok(Symbols::Binary),
        (Some(blank), Some(zero), Some(two)) => Err(InputError::at_line(
            blank.number.max(zero.number).max(two.number),
            "the board mixes two notations: use 0 for empty with the colours 1 and 2, \
             or '.' for empty with 0 and 1",
        )),
        _ => Ok(Symbols::Challenge),
    }
}
