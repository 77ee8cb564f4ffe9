use std::fmt::Write;

/// One line that no terminal obeys: control characters and stray bytes become escapes.
pub(crate) fn visible(bytes: impl AsRef<[u8]>) -> String {
    escape(bytes.as_ref(), false)
}

/// Like [`visible`], but line breaks and tabs stay.
pub(crate) fn visible_lines(bytes: impl AsRef<[u8]>) -> String {
    escape(bytes.as_ref(), true)
}

/// The start of some output between quotes, for a message, with unprintable bytes as escapes.
pub fn quote(bytes: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 80;
    let bytes = bytes.as_ref();
    if bytes.len() <= SHOWN {
        return format!("\"{}\"", visible(bytes));
    }
    let starts_character = |&index: &usize| bytes[index] & 0xc0 != 0x80;
    let cut = (SHOWN - 3..=SHOWN).rfind(starts_character).unwrap_or(SHOWN);
    format!("\"{}…\" ({} bytes)", visible(&bytes[..cut]), bytes.len())
}

/// A count and its noun: `1 step`, `2 steps`, `3 matches`, `4 entries`.
pub(crate) fn plural<N: std::fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    if count == "1" {
        format!("1 {noun}")
    } else if let Some(stem) = noun.strip_suffix("ry") {
        format!("{count} {stem}ries")
    } else if noun.ends_with("ch") || noun.ends_with('s') {
        format!("{count} {noun}es")
    } else {
        format!("{count} {noun}s")
    }
}

/// A name that is safe as one part of a path. Different names may give the same one.
pub(crate) fn file_name(name: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || "-_.+".contains(character);
    let safe: String = name
        .chars()
        .take(48)
        .map(|character| if is_safe(character) { character } else { '_' })
        .collect();
    if safe.is_empty() || safe.starts_with(['.', '-']) { format!("_{safe}") } else { safe }
}

/// The end of a message, `; did you mean NEAREST?`, if `word` is likely a slip for a candidate.
pub(crate) fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(word, candidate), candidate))
        .filter(|&(likeness, _)| likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, nearest)| format!("; did you mean {nearest}?"))
}

fn escape(bytes: &[u8], keep_layout: bool) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            // Writing to a `String` cannot fail.
            let _ = match character {
                '\n' | '\t' if keep_layout => shown.write_char(character),
                '\n' | '\t' | '\r' => write!(shown, "{}", character.escape_default()),
                '\0'..='\x1f' | '\x7f' => write!(shown, "\\x{:02x}", character as u32),
                _ if is_hidden(character) => write!(shown, "{}", character.escape_unicode()),
                _ => shown.write_char(character),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// Characters that steer a terminal, reorder text, take no room, or that XML forbids.
fn is_hidden(character: char) -> bool {
    matches!(character,
        '\u{80}'..='\u{9f}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
        | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
        | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_obeys_survives() {
        assert_eq!(visible(b"a\x1b[2J\r\n\xff\xc2\x9b"), r"a\x1b[2J\r\n\xff\u{9b}");
        assert_eq!(visible_lines("é\t\u{202e}\n\x07"), "é\t\\u{202e}\n\\x07");
    }

    #[test]
    fn a_long_quotation_is_cut_between_characters() {
        let text = format!("a{}", "é".repeat(60));
        assert_eq!(quote(&text), format!("\"a{}…\" (121 bytes)", "é".repeat(39)));
    }
}
