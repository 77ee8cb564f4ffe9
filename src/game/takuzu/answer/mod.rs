//! Reads an answer in whichever form it has, and says what bonuses that form earns.

mod ansi;
mod image;

use super::board::{Board, Symbols};
use super::draw::{self, Rgb};
use super::scan::{self, check_shape, scan};
use crate::game::InputError;
use crate::text::tidy;

pub(super) const GRID_BONUS: u64 = 25;
pub(super) const COLOUR_BONUS: u64 = 50;

/// Two colours look different when some channel differs by this much, out of 255.
const LEAST_CONTRAST: u8 = 32;

/// What a program wrote, not yet judged.
pub(super) struct Answer {
    /// A symbol for each cell, in row order.
    pub(super) symbols: Vec<u8>,
    pub(super) grid: Bonus,
    pub(super) colour: Bonus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Bonus {
    NotTried,
    Missed,
    Earned,
}

impl Bonus {
    fn judged(is_tried: bool, is_earned: impl FnOnce() -> bool) -> Self {
        match is_tried {
            false => Self::NotTried,
            true if is_earned() => Self::Earned,
            true => Self::Missed,
        }
    }
}

pub(super) fn read(written: &[u8], case: &Board, symbols: Symbols) -> Result<Answer, InputError> {
    if let Some(image) = image::decode(written, case.size) {
        return image::read(&image?, case, symbols);
    }
    let text = tidy(written)?;
    // A PPM in text may have been saved like any other text.
    if text.trim_start().starts_with("P3")
        && let Some(image) = image::decode(text.trim_start().as_bytes(), case.size)
    {
        return image::read(&image?, case, symbols);
    }
    let screen = ansi::Screen::show(&text);
    let lines = scan(&screen.text, 0, '9')?;
    check_shape(&lines, case.size)?;
    let symbols = scan::symbols(&lines);
    Ok(Answer {
        grid: Bonus::judged(screen.text.contains('|'), || {
            is_grid(&screen.text, &symbols, case.size.width)
        }),
        colour: Bonus::judged(screen.has_colour(), || screen.tells_digits_apart()),
        symbols,
    })
}

/// Whether the text is the ASCII grid of these cells, apart from the space around it.
fn is_grid(text: &str, symbols: &[u8], width: usize) -> bool {
    let grid = draw::grid(&draw::written_cells(symbols, width));
    text.trim().lines().map(str::trim).eq(grid.lines())
}

fn look_different(first: Rgb, second: Rgb) -> bool {
    first.into_iter().zip(second).any(|(first, second)| first.abs_diff(second) >= LEAST_CONTRAST)
}
