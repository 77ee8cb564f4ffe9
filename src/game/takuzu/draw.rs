//! Writes a board in each of its forms.

use super::board::{Board, SMALL, Symbols};
use crate::game::InputError;

pub(super) type Rgb = [u8; 3];

/// The colours of the first and the second digit.
pub(super) const PALETTE: [Rgb; 2] = [[0xf9, 0x4a, 0x32], [0xa7, 0x3c, 0xba]];
/// The side of one cell of an image, in pixels.
pub(super) const BLOCK: usize = 5;

/// The text of each cell, row by row.
pub(super) fn cells(board: &Board, symbols: Symbols) -> Vec<Vec<String>> {
    written_cells(line(board, symbols).as_bytes(), board.size.width)
}

/// Like [`cells`], for any symbols in row order.
pub(super) fn written_cells(symbols: &[u8], width: usize) -> Vec<Vec<String>> {
    let row = |row: &[u8]| row.iter().map(|&symbol| char::from(symbol).to_string()).collect();
    symbols.chunks(width).map(row).collect()
}

/// All the cells, with no line end.
pub(super) fn line(board: &Board, symbols: Symbols) -> String {
    board.size.positions().map(|position| symbols.of(board.get(position))).collect()
}

pub(super) fn array(board: &Board, symbols: Symbols) -> String {
    format!("[{}]", cells(board, symbols).concat().join(", "))
}

/// The form of a case, and by default of an answer: one line for 4×4, else a line for each row.
pub(super) fn plain(board: &Board, symbols: Symbols) -> String {
    let width = if board.size == SMALL { SMALL.cells() } else { board.size.width };
    let line = line(board, symbols);
    (0..line.len()).step_by(width).flat_map(|start| [&line[start..start + width], "\n"]).collect()
}

/// The cells, each between the ANSI codes of its colour.
pub(super) fn coloured_cells(
    board: &Board,
    symbols: Symbols,
    palette: [Rgb; 2],
) -> Vec<Vec<String>> {
    let mut cells = cells(board, symbols);
    for ((row, column), colour) in board.givens() {
        let ([red, green, blue], cell) = (palette[colour], &mut cells[row][column]);
        let style = anstyle::RgbColor(red, green, blue).on_default();
        *cell = format!("{style}{cell}{style:#}");
    }
    cells
}

pub(super) fn rows(cells: &[Vec<String>]) -> String {
    cells.iter().map(|row| row.concat() + "\n").collect()
}

pub(super) fn grid(cells: &[Vec<String>]) -> String {
    let divider = vec!["-"; cells[0].len()].join("+") + "\n";
    cells.iter().map(|row| row.join("|") + "\n").collect::<Vec<_>>().join(&divider)
}

/// A full board as an image.
pub(super) fn png(board: &Board, palette: [Rgb; 2]) -> Result<Vec<u8>, InputError> {
    let (width, height) = (board.size.width * BLOCK, board.size.height * BLOCK);
    let pixel =
        |index| palette[board.get((index / width / BLOCK, index % width / BLOCK)).unwrap_or(0)];
    let pixels: Vec<u8> = (0..width * height).flat_map(pixel).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&pixels)?;
        writer.finish()
    });
    written.map_err(|error| InputError::new(format!("cannot draw the image: {error}")))?;
    Ok(bytes)
}
