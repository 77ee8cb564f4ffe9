//! What an editor does to a source that its language then refuses or misreads.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::notebook;
use crate::text::{BYTE_ORDER_MARK, Encoding, as_saved, has_utf16_mark};

/// A larger source was not written by hand, and is not mended.
pub(super) const LARGEST_MENDED: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Flaw {
    /// The code is in the cells of a notebook.
    Notebook,
    Utf16,
    ByteOrderMark,
    /// Bytes that are not UTF-8.
    StrayBytes,
    /// Bytes that are not UTF-8, in a language that lets a `coding:` comment name another encoding.
    UndeclaredBytes,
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
    for flaw in [Notebook, Utf16, ByteOrderMark, StrayBytes, UndeclaredBytes, Crlf, Shebang] {
        if minds.contains(&flaw) && flaw.is_in(&text, comment) {
            text = flaw.mend(&text, Encoding::default()).into();
            found.push(flaw);
        }
    }
    found
}

pub(crate) fn mended(source: &[u8], flaws: &[Flaw], encoding: Encoding) -> Vec<u8> {
    flaws.iter().fold(source.to_vec(), |text, flaw| flaw.mend(&text, encoding))
}

impl Flaw {
    fn is_in(self, text: &[u8], comment: Option<&str>) -> bool {
        match self {
            Self::Notebook => true,
            Self::Utf16 => has_utf16_mark(text),
            Self::ByteOrderMark => text.starts_with(BYTE_ORDER_MARK),
            Self::StrayBytes => has_stray_bytes(text, comment),
            Self::UndeclaredBytes => !declares_encoding(text) && has_stray_bytes(text, comment),
            // If only a few lines end in a carriage return, the script means them.
            Self::Crlf => {
                let count = |end: &[u8]| memchr::memmem::find_iter(text, end).count();
                count(b"\r\n") * 2 > count(b"\n")
            }
            Self::Shebang => self.mend(text, Encoding::default()) != text,
        }
    }

    fn mend(self, text: &[u8], encoding: Encoding) -> Vec<u8> {
        let unmarked = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let without_returns = |line: &[u8]| match line.strip_suffix(b"\n") {
            Some(line) => {
                let length = line.iter().rposition(|&byte| byte != b'\r').map_or(0, |at| at + 1);
                [&line[..length], b"\n"].concat()
            }
            None => line.to_vec(),
        };
        match self {
            Self::Notebook => notebook::code(text).unwrap_or_default().into(),
            Self::Utf16 => as_saved(text).as_bytes().to_vec(),
            Self::ByteOrderMark => unmarked.to_vec(),
            Self::StrayBytes | Self::UndeclaredBytes => encoding.decode(text).0.as_bytes().to_vec(),
            Self::Crlf => lines(text).flat_map(without_returns).collect(),
            Self::Shebang => match lines(unmarked).next().filter(|line| line.starts_with(b"#!")) {
                Some(first) => [&without_returns(first), &unmarked[first.len()..]].concat(),
                None => text.to_vec(),
            },
        }
    }
}

/// The note that a file was mended.
pub(crate) fn note(name: &Path, flaws: &[Flaw], encoding: Encoding) -> String {
    let is_stray = |flaw: &Flaw| matches!(flaw, Flaw::StrayBytes | Flaw::UndeclaredBytes);
    let how_saved = |flaw: &Flaw| match (flaw, encoding.name()) {
        (Flaw::Notebook, _) => "as a notebook".to_owned(),
        (Flaw::Utf16, _) => "in UTF-16".to_owned(),
        (Flaw::ByteOrderMark, _) => "with a byte-order mark".to_owned(),
        (Flaw::Crlf, _) => "with CRLF line ends".to_owned(),
        (Flaw::Shebang, _) => "with a #! line that only Windows reads".to_owned(),
        (Flaw::StrayBytes | Flaw::UndeclaredBytes, Some(page)) => format!("in {page}"),
        (Flaw::StrayBytes | Flaw::UndeclaredBytes, None) => {
            "with bytes that are not UTF-8".to_owned()
        }
    };
    let how = Vec::from_iter(flaws.iter().map(how_saved)).join(" and ");
    let advice = match flaws.iter().any(is_stray) && encoding.name().is_none() {
        true => {
            "; those bytes were replaced, and the entry's encoding key can name their code page"
        }
        false => "",
    };
    format!("{} was saved {how}, so a mended copy ran{advice}", name.display())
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
