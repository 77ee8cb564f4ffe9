//! Reads the blocks of an image as cells.

use super::{Answer, Bonus, look_different};
use crate::game::InputError;
use crate::game::puzzle::{Size, place};
use crate::game::takuzu::board::{Board, Colour, Symbols};
use crate::game::takuzu::draw::{BLOCK, Rgb};

/// `pixels` are in row order, a block of them for each cell of `case`.
pub(super) fn read(pixels: &[Rgb], case: &Board, symbols: Symbols) -> Result<Answer, InputError> {
    let mut palette: Vec<Rgb> = Vec::new();
    let mut cells: Vec<Colour> = Vec::new();
    for (row, column) in case.size.positions() {
        let pixel =
            |(y, x)| pixels[(row * BLOCK + y) * case.size.width * BLOCK + column * BLOCK + x];
        let refuse =
            |cause| InputError::new(format!("the block at {} {cause}", place((row, column))));
        let rgb = pixel((0, 0));
        if (Size { width: BLOCK, height: BLOCK }).positions().any(|other| pixel(other) != rgb) {
            return Err(refuse("is not all of one colour"));
        }
        cells.push(match palette.iter().position(|&known| known == rgb) {
            Some(colour) => colour,
            None if palette.len() == 2 => return Err(refuse("has a third colour")),
            None => {
                palette.push(rgb);
                palette.len() - 1
            }
        });
    }
    // Either colour may stand for either digit, so the givens decide.
    let (kept, changed): (Vec<_>, Vec<_>) = case
        .givens()
        .partition(|&((row, column), colour)| cells[row * case.size.width + column] == colour);
    let swap = usize::from(changed.len() > kept.len());
    Ok(Answer {
        symbols: cells.iter().map(|colour| symbols.of(Some(colour ^ swap)) as u8).collect(),
        grid: Bonus::NotTried,
        colour: Bonus::judged(true, || matches!(palette[..], [a, b] if look_different(a, b))),
    })
}
