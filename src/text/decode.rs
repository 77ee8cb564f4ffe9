//! Reads files, and turns their bytes into text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;

use super::{InputError, quote};

/// The largest case, answer or contest file that is read.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads a whole file, or stdin for `-`.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, InputError> {
    let too_large = || io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20));
    let read = || -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let source: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            match file.metadata()?.len() {
                length if length > MAX_FILE_BYTES => return Err(too_large()),
                length => bytes.reserve_exact(length as usize),
            }
            Box::new(file)
        };
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(bytes)
    };
    read().map_err(|error| InputError::unreadable(error).in_file(path.display()))
}

/// The `encoding` key: the code page of text that is not in UTF-8. By default there is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Encoding(Option<&'static encoding_rs::Encoding>);

impl Encoding {
    /// Takes a label of the WHATWG Encoding Standard.
    pub(crate) fn named(label: &str) -> Result<Self, InputError> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        let unknown = || {
            let examples = "windows-1252, windows-1251, ibm866, gbk, big5, shift_jis or euc-kr";
            InputError::new(format!("{} is no encoding, such as {examples}", quote(label)))
        };
        known.map(|known| Self(Some(known))).ok_or_else(unknown)
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        self.0.map(encoding_rs::Encoding::name)
    }

    /// Text in which U+FFFD stands for each stray byte, and whether there was such a byte.
    pub(crate) fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        let (text, _, has_stray_bytes) = self.for_text(bytes).decode(bytes);
        (text, has_stray_bytes)
    }

    /// Text without a stray byte, or an error with the line of the first.
    pub(crate) fn decode_valid(self, bytes: &[u8]) -> Result<Cow<'_, str>, InputError> {
        let (text, used, has_stray_bytes) = self.for_text(bytes).decode(bytes);
        if !has_stray_bytes {
            return Ok(text);
        }
        let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let cause = match bytes.get(encoding_rs::Encoding::utf8_valid_up_to(bytes)) {
            Some(byte) if used == UTF_8 => format!("byte 0x{byte:02x} is not UTF-8 text"),
            _ => format!("the {} text is damaged", used.name().trim_end_matches(['L', 'B', 'E'])),
        };
        Err(InputError::at_line(valid.matches('\n').count() + 1, cause))
    }

    /// One key serves a roster and a whole class's archives, of which some are in UTF-8 all the same.
    fn for_text(self, bytes: &[u8]) -> &'static encoding_rs::Encoding {
        let is_utf8 = || str::from_utf8(bytes).is_ok() && !bytes.contains(&0);
        self.0.filter(|_| !is_utf8()).unwrap_or(UTF_8)
    }
}

impl serde::Serialize for Encoding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}

/// Valid text, with `\n` alone at the end of each line and with spaces for no-break spaces. Lines
/// and columns keep their numbers.
pub(crate) fn tidy(bytes: &[u8]) -> Result<Cow<'_, str>, InputError> {
    const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];
    let mut text = Encoding::default().decode_valid(bytes)?;
    if text.contains('\r') {
        // A file that was converted twice ends its lines in `\r\r\n`.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into();
    }
    Ok(if text.is_ascii() { text } else { text.replace(NO_BREAK_SPACES, " ").into() })
}

/// Text as an editor shows it, with U+FFFD for each stray byte.
pub(crate) fn as_saved(bytes: &[u8]) -> Cow<'_, str> {
    Encoding::default().decode(bytes).0
}

pub(crate) fn has_utf16_mark(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some_and(|(marked, _)| marked != UTF_8)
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
        ] {
            assert_eq!(tidy(&bytes).unwrap(), "a b\nc\n", "{bytes:?}");
        }
    }

    #[test]
    fn damaged_text_is_refused_with_its_line() {
        let message = |bytes: &[u8]| tidy(bytes).unwrap_err().to_string();
        assert_eq!(message(b"ok\n\xe9"), "line 2: byte 0xe9 is not UTF-8 text");
        assert_eq!(message(b"\xff\xfea\0\n\0b"), "line 2: the UTF-16 text is damaged");
    }

    #[test]
    fn a_code_page_reads_what_is_neither_marked_nor_utf8() {
        let cyrillic = Encoding::named("Windows-1251").unwrap();
        for bytes in
            [b"\xdf\xed", "Ян".as_bytes(), "\u{feff}Ян".as_bytes(), b"\xff\xfe\x2f\x04\x3d\x04"]
        {
            assert_eq!(cyrillic.decode_valid(bytes).unwrap(), "Ян");
        }
        let damaged = Encoding::named("gbk").unwrap().decode_valid(b"\xcd\xf5\n\xcd\n");
        assert_eq!(damaged.unwrap_err().to_string(), "line 2: the GBK text is damaged");
    }
}
