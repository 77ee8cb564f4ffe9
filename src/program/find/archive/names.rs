//! The names in an archive.

use unicode_normalization::UnicodeNormalization;

use crate::text::{Encoding, quote};

pub(crate) const ENCODING_ADVICE: &str = "the contest's encoding key can name its code page";

/// The parts of a path, composed as Linux and Windows type them. An absolute one starts with `/`.
pub(crate) fn parts(raw: &[u8], encoding: Encoding) -> Vec<String> {
    let name: String = match encoding.decode(raw) {
        (name, false) => name.nfc().collect(),
        // Names that differ only in their stray bytes must stay apart, as they may be two people's.
        (_, true) => raw.utf8_chunks().flat_map(escaped).collect(),
    };
    let is_absolute = name.starts_with(['/', '\\']) || name.get(1..3).is_some_and(is_drive_root);
    let parts = name.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    is_absolute.then_some("/").into_iter().chain(parts).map(str::to_owned).collect()
}

fn escaped(chunk: std::str::Utf8Chunk<'_>) -> impl Iterator<Item = String> {
    let stray = chunk.invalid().iter().map(|byte| format!("%{byte:02X}"));
    [chunk.valid().to_owned()].into_iter().chain(stray)
}

fn is_drive_root(after_letter: &str) -> bool {
    [":/", ":\\"].contains(&after_letter)
}

/// A note for a name that is not valid in the encoding.
pub(crate) fn note(raw: &[u8], encoding: Encoding) -> Option<String> {
    encoding.decode(raw).1.then(|| {
        let (name, expected) = (quote(raw), encoding.name().unwrap_or("UTF-8"));
        format!("the name {name} is not {expected}; {ENCODING_ADVICE}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_reads_the_same_in_each_encoding() {
        for raw in [
            "José Müller/a".as_bytes(),
            "./Jose\u{301} Mu\u{308}ller//a".as_bytes(),
            b"Jos\xe9 M\xfcller\\a",
        ] {
            assert_eq!(parts(raw, Encoding::named("latin1").unwrap()), ["José Müller", "a"]);
        }
        assert_eq!(parts(b"Jos\xe9/a", Encoding::default()), ["Jos%E9", "a"]);
        // The second byte of this character is a backslash.
        assert_eq!(parts(b"\x95\\.py", Encoding::named("shift_jis").unwrap()), ["表.py"]);
    }
}
