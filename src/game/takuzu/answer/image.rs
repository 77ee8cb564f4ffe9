//! Reads an answer that is a PNG or PPM image. Its size is checked before it is decoded, so a small
//! file cannot ask for much memory.

use std::io::Cursor;

use super::{Answer, Bonus, look_different};
use crate::game::InputError;
use crate::game::puzzle::{Size, place};
use crate::game::takuzu::board::{Board, Colour, Symbols};
use crate::game::takuzu::draw::{BLOCK, Rgb};

const MAX_DECODER_BYTES: usize = 4 << 20;

/// The pixels of the image of a board of this size, or `None` if the bytes are no image.
pub(super) fn decode(bytes: &[u8], board: Size) -> Option<Result<Vec<Rgb>, InputError>> {
    let pixels = match bytes {
        [0x89, b'P', b'N', b'G', ..] => png(bytes, board),
        [b'P', b'3', rest @ ..] => ppm(rest, false, board),
        [b'P', b'6', rest @ ..] => ppm(rest, true, board),
        _ => return None,
    };
    Some(pixels.map_err(InputError::new))
}

fn check_size(found: Size, board: Size) -> Result<(), String> {
    let wanted = Size { width: board.width * BLOCK, height: board.height * BLOCK };
    if found == wanted {
        return Ok(());
    }
    Err(format!("the image is {found} pixels, but must be {wanted}"))
}

fn png(bytes: &[u8], board: Size) -> Result<Vec<Rgb>, String> {
    let damaged =
        |error| format!("the PNG is damaged: {}", crate::text::visible(format!("{error}")));
    let limits = png::Limits { bytes: MAX_DECODER_BYTES };
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), limits);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let header = decoder.read_header_info().map_err(damaged)?;
    check_size(Size { width: header.width as usize, height: header.height as usize }, board)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    check_size(Size { width: frame.width as usize, height: frame.height as usize }, board)?;
    Ok(samples.chunks_exact(frame.color_type.samples()).map(on_white).collect())
}

/// How a grey or coloured pixel, with or without alpha, looks on a white page.
fn on_white(samples: &[u8]) -> Rgb {
    let rgb =
        if let [red, green, blue, ..] = *samples { [red, green, blue] } else { [samples[0]; 3] };
    let alpha = if let [_, alpha] | [_, _, _, alpha] = *samples { alpha } else { u8::MAX };
    rgb.map(|channel| 255 - (u16::from(255 - channel) * u16::from(alpha) / 255) as u8)
}

fn ppm(mut rest: &[u8], is_binary: bool, board: Size) -> Result<Vec<Rgb>, String> {
    let header = [(); 3].map(|()| number(&mut rest));
    let [Some(width), Some(height), Some(top @ 1..=65535)] = header else {
        return Err("the PPM needs a width, a height and a top value from 1 to 65535".to_owned());
    };
    check_size(Size { width, height }, board)?;
    let count = 3 * width * height;
    let samples: Vec<usize> = if is_binary {
        let samples = rest.get(1..).unwrap_or_default().chunks_exact(if top > 255 { 2 } else { 1 });
        let value = |bytes: &[u8]| bytes.iter().fold(0, |high, &low| high << 8 | usize::from(low));
        samples.map(value).take(count).collect()
    } else {
        std::iter::from_fn(|| number(&mut rest)).take(count).collect()
    };
    if samples.len() < count {
        return Err(format!("the PPM has only {} of its {count} values", samples.len()));
    }
    if let Some(sample) = samples.iter().find(|&&sample| sample > top) {
        return Err(format!("the PPM holds {sample}, but its top value is {top}"));
    }
    Ok(samples
        .as_chunks()
        .0
        .iter()
        .map(|pixel| pixel.map(|sample| (sample * 255 / top) as u8))
        .collect())
}

/// Takes the next number of a PPM, past any space and comments.
fn number(rest: &mut &[u8]) -> Option<usize> {
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        *rest = rest[memchr::memchr2(b'\n', b'\r', rest)?..].trim_ascii_start();
    }
    let (digits, after) =
        rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *rest = after;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Reads decoded `pixels`, which are in row order, as one block for each cell of `case`.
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
