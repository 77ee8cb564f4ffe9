//! What an editor does to a source that its language then refuses or misreads.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::text::{BYTE_ORDER_MARK, from_utf8_or_windows, from_utf16};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Flaw {
    Utf16,
    ByteOrderMark,
    /// Bytes that are not UTF-8.
    Latin1,
    /// The same, in a language that lets a `coding:` comment name another encoding.
    UndeclaredLatin1,
    Crlf,
    /// A `#!` line that the kernel would misread.
    Shebang,
}

/// The flaws that a source has, of those that its language `minds`, in the order to mend them.
///
/// Stray bytes after `comment` do that language no harm.
pub(crate) fn flaws(source: &[u8], minds: &[Flaw], comment: Option<&str>) -> Vec<Flaw> {
    use Flaw::*;
    let (mut found, mut text) = (Vec::new(), std::borrow::Cow::Borrowed(source));
    for flaw in [Utf16, ByteOrderMark, Latin1, UndeclaredLatin1, Crlf, Shebang] {
        if minds.contains(&flaw) && flaw.is_in(&text, comment) {
            text = mended(&text, &[flaw]).into();
            found.push(flaw);
        }
    }
    found
}

pub(crate) fn mended(source: &[u8], flaws: &[Flaw]) -> Vec<u8> {
    flaws.iter().fold(source.to_vec(), |text, flaw| flaw.mend(&text))
}

impl Flaw {
    fn is_in(self, text: &[u8], comment: Option<&str>) -> bool {
        match self {
            Self::Utf16 => from_utf16(text).is_some(),
            Self::ByteOrderMark => text.starts_with(BYTE_ORDER_MARK),
            Self::Latin1 => has_stray_bytes(text, comment),
            Self::UndeclaredLatin1 => !declares_encoding(text) && has_stray_bytes(text, comment),
            // In a script with few of them, a carriage return is meant.
            Self::Crlf => {
                let count = |end: &[u8]| memchr::memmem::find_iter(text, end).count();
                count(b"\r\n") * 2 > count(b"\n")
            }
            Self::Shebang => self.mend(text) != text,
        }
    }

    fn mend(self, text: &[u8]) -> Vec<u8> {
        let unmarked = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let without_returns = |line: &[u8]| match line.strip_suffix(b"\n") {
            Some(line) => {
                let length = line.iter().rposition(|&byte| byte != b'\r').map_or(0, |at| at + 1);
                [&line[..length], b"\n"].concat()
            }
            None => line.to_vec(),
        };
        match self {
            Self::Utf16 => from_utf16(text).map_or_else(|| text.to_vec(), String::into_bytes),
            Self::ByteOrderMark => unmarked.to_vec(),
            Self::Latin1 | Self::UndeclaredLatin1 => from_utf8_or_windows(text).into_bytes(),
            Self::Crlf => lines(text).flat_map(without_returns).collect(),
            Self::Shebang => match lines(unmarked).next().filter(|line| line.starts_with(b"#!")) {
                Some(first) => [&without_returns(first), &unmarked[first.len()..]].concat(),
                None => text.to_vec(),
            },
        }
    }

    /// The end of a sentence that starts "was saved".
    pub(crate) fn how_saved(self) -> &'static str {
        match self {
            Self::Utf16 => "in UTF-16",
            Self::ByteOrderMark => "with a byte-order mark",
            Self::Latin1 | Self::UndeclaredLatin1 => "in Latin-1",
            Self::Crlf => "with CRLF line ends",
            Self::Shebang => "with a #! line that only Windows reads",
        }
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn has_stray_bytes(text: &[u8], comment: Option<&str>) -> bool {
    // Ruby never reads what follows this line.
    let mut code = lines(text).take_while(|line| line.trim_ascii_end() != b"__END__");
    code.any(|line| {
        let stray = line.utf8_chunks().next().filter(|chunk| !chunk.invalid().is_empty());
        let starts_comment = |before: &str, mark: &str| {
            let mut is_quoted = false;
            before.char_indices().any(|(at, character)| {
                is_quoted ^= matches!(character, '"' | '\'');
                !is_quoted && before[at..].starts_with(mark)
            })
        };
        stray.is_some_and(|stray| !comment.is_some_and(|mark| starts_comment(stray.valid(), mark)))
    })
}

/// Whether one of the first two lines names an encoding other than UTF-8.
fn declares_encoding(text: &[u8]) -> bool {
    static CODING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^\s*#.*coding\s*[:=]\s*([-\w.]+)").expect("the pattern is valid")
    });
    let named = lines(text).take(2).find_map(|line| CODING.captures(line));
    named.is_some_and(|found| !matches!(&found[1].to_ascii_lowercase()[..], b"utf-8" | b"utf8"))
}
