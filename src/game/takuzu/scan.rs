//! Finds the cells in the text of a board or an answer, whatever stands between them.

use super::board::MAX_SIDE;
use crate::game::InputError;
use crate::game::puzzle::Size;
use crate::text::{plural, quote};

/// The symbols on one line of text. A flat array is one line, however it wraps.
pub(super) struct Line {
    pub(super) number: usize,
    pub(super) symbols: Vec<u8>,
}

/// Whether a line is the `-+-+-+-` between two rows of a grid.
pub(super) fn is_divider(line: &str) -> bool {
    line.contains('+') && line.bytes().all(|byte| matches!(byte, b'-' | b'+' | b' ' | b'\t'))
}

/// Reads the lines that hold cells, past the first `skipped`. No digit may be over `top_digit`.
pub(super) fn scan(text: &str, skipped: usize, top_digit: char) -> Result<Vec<Line>, InputError> {
    let mut lines: Vec<Line> = Vec::new();
    let (mut array, mut total) = (Array::Absent, 0);
    for (number, line) in (1..).zip(text.lines()).skip(skipped) {
        if is_divider(line) {
            continue;
        }
        if has_decimals(line) {
            return Err(InputError::at_line(number, "write each cell as one digit, not like 1.0"));
        }
        if has_minus_one(line) {
            return Err(InputError::at_line(number, "write an empty cell as '.', not as -1"));
        }
        // Commas, semicolons and tabs since the last cell. Two in a row hide an empty field.
        let (mut delimiters, mut is_first) = (0, true);
        for (column, character) in (1..).zip(line.chars()) {
            let refuse = |cause: &str| Err(InputError::at(number, column, cause));
            match (character, array) {
                (' ' | '|' | '"' | '\'', _) => {}
                ('\t', _) => delimiters += usize::from(!is_first && array == Array::Absent),
                (',' | ';', _) => delimiters += 1,
                ('[' | '(' | '{', Array::Absent) if total == 0 => array = Array::Open,
                ('[' | '(' | '{', Array::Open) => {
                    return refuse("an array must be flat, not nested");
                }
                (']' | ')' | '}', Array::Open) => array = Array::Closed,
                (_, Array::Closed) => return refuse("nothing may follow the array"),
                _ if ('0'..=top_digit).contains(&character) || ".-_".contains(character) => {
                    if array == Array::Absent && delimiters > usize::from(!is_first) {
                        return refuse("the field before this one is blank; fill it with 0 or .");
                    }
                    if total == MAX_SIDE * MAX_SIDE {
                        return refuse("there are more cells than the largest board, 64x64, has");
                    }
                    match lines.last_mut() {
                        Some(line) if !is_first || array == Array::Open => {
                            line.symbols.push(character as u8)
                        }
                        _ => lines.push(Line { number, symbols: vec![character as u8] }),
                    }
                    (delimiters, is_first, total) = (0, false, total + 1);
                }
                _ => return refuse(&stray(character, total)),
            }
        }
    }
    match (array, lines.is_empty()) {
        (Array::Open, _) => {
            Err(InputError::at_line(text.lines().count(), "the array is never closed"))
        }
        (_, true) => Err(InputError::new("there are no cells")),
        _ => Ok(lines),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Array {
    Absent,
    Open,
    Closed,
}

/// Whether a line is like `1.0, 0.0`, whose points would pass for empty cells.
fn has_decimals(line: &str) -> bool {
    let mut words = words(line);
    let is_decimal = |word: &str| {
        matches!(word.as_bytes(), [b'0'..=b'9', b'.', b'0'] | [b'0'..=b'9', b'.', b'0', b'0'])
    };
    words.clone().nth(3).is_some() && words.all(is_decimal)
}

/// Whether a line is like `-1, 0, 1`, where `-1` would pass for two cells.
fn has_minus_one(line: &str) -> bool {
    let words = words(line);
    words.clone().nth(1).is_some()
        && words.clone().any(|word| word == "-1")
        && words.clone().all(|word| word.len() == 1 || word == "-1")
}

fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(|c: char| !c.is_ascii_digit() && !".-_".contains(c)).filter(|word| !word.is_empty())
}

fn stray(character: char, cells_before: usize) -> String {
    let is_title = cells_before == 0 && !character.is_ascii_digit();
    let hint = if is_title { "; remove any title or label" } else { "" };
    format!("{} is not a cell{hint}", quote(character.to_string()))
}

/// Checks that the lines are one line of all the cells of a size, or its rows.
pub(super) fn check_shape(lines: &[Line], size: Size) -> Result<(), InputError> {
    let width = if lines.len() == 1 { size.cells() } else { size.width };
    if let Some(line) = lines.iter().find(|line| line.symbols.len() != width) {
        let found = plural(line.symbols.len(), "cell");
        let part = if lines.len() == 1 { "" } else { "a row of " };
        let cause = format!("it has {found}, but {part}{size} needs {width}");
        return Err(InputError::at_line(line.number, cause));
    }
    match lines {
        [_, .., last] if lines.len() != size.height => {
            let cause = format!("there are {} rows, but {size} needs {}", lines.len(), size.height);
            Err(InputError::at_line(last.number, cause))
        }
        _ => Ok(()),
    }
}

/// All the symbols, in row order.
pub(super) fn symbols(lines: &[Line]) -> Vec<u8> {
    lines.iter().flat_map(|line| &line.symbols).copied().collect()
}
