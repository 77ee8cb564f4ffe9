use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::InputError;

/// The largest case, answer or contest file that is read.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads a whole file, or stdin for `-`.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, InputError> {
    let too_large = || io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20));
    let read = || -> io::Result<Vec<u8>> {
        let source: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            if file.metadata()?.len() > MAX_FILE_BYTES {
                return Err(too_large());
            }
            Box::new(file)
        };
        let mut bytes = Vec::new();
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(bytes)
    };
    read().map_err(|error| InputError::unreadable(error).in_file(path.display()))
}

/// Decodes UTF-8 or UTF-16, drops a byte-order mark, and ends every line in `\n` alone.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, InputError> {
    let text = match utf16_of(bytes) {
        Some(text) => text?.into(),
        None => Cow::Borrowed(utf8(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes))?),
    };
    if !text.contains('\r') {
        return Ok(text);
    }
    // A file that was converted twice ends its lines in `\r\r\n`.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n");
    Ok(text.replace('\r', "\n").into())
}

/// [`decode`]s, and turns no-break spaces into spaces. Lines and columns keep their numbers.
pub(crate) fn tidy(bytes: &[u8]) -> Result<Cow<'_, str>, InputError> {
    const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];
    let text = decode(bytes)?;
    if text.is_ascii() {
        return Ok(text);
    }
    Ok(text.replace(NO_BREAK_SPACES, " ").into())
}

/// Text as an editor shows it, whether it was saved in UTF-8, UTF-16 or Windows' western code page.
pub(crate) fn as_saved(bytes: &[u8]) -> String {
    from_utf16(bytes).unwrap_or_else(|| {
        from_utf8_or_windows(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes))
    })
}

/// Reads each byte that is not part of UTF-8 as Windows-1252, which holds Latin-1.
pub(crate) fn from_utf8_or_windows(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &encoding_rs::WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0;
    }
    text
}

/// The text, if the bytes are whole UTF-16.
pub(crate) fn from_utf16(bytes: &[u8]) -> Option<String> {
    utf16_of(bytes)?.ok()
}

/// `None` unless the bytes start as UTF-16 does.
fn utf16_of(bytes: &[u8]) -> Option<Result<String, InputError>> {
    Some(match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, 1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, 0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => return None,
    })
}

fn utf8(bytes: &[u8]) -> Result<&str, InputError> {
    str::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        InputError::at_line(line_after(valid), format!("byte 0x{:02x} is not UTF-8 text", rest[0]))
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, InputError> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    let broken =
        |text: &str| InputError::at_line(line_after(text.as_bytes()), "the UTF-16 text is damaged");
    for character in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
        text.push(character.map_err(|_| broken(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(broken(&text)) }
}

fn line_after(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let little: Vec<u8> = "a b\r\nc\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "a b\nc\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            b"a b\r\nc\r\n".to_vec(),
            b"a b\rc\r".to_vec(),
            b"a b\r\r\nc\r\r\n".to_vec(),
            "\u{feff}a\u{a0}b\nc\n".into(),
            [&[0xff, 0xfe], &little[..]].concat(),
            [&[0xfe, 0xff], &big[..]].concat(),
            little,
            big,
        ] {
            assert_eq!(tidy(&bytes).unwrap(), "a b\nc\n", "{bytes:?}");
        }
    }

    #[test]
    fn damaged_text_is_refused_with_its_line() {
        let message = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
        assert_eq!(message(b"ok\n\xe9"), "line 2: byte 0xe9 is not UTF-8 text");
        assert_eq!(message(b"\xff\xfea\0\n\0b"), "line 2: the UTF-16 text is damaged");
    }
}
