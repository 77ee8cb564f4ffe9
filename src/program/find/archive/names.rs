//! The names in an archive, which carry no sure sign of their encoding.

use unicode_normalization::UnicodeNormalization;

/// The upper half of code page 850, in which Windows zips names in western Europe. Its letters
/// include those of code page 437, the zip format's default.
const CODE_PAGE_850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐└┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";

/// The parts of a path, composed as Linux and Windows type them. An absolute one starts with `/`.
pub(crate) fn parts(raw: &[u8]) -> Vec<String> {
    let name: String = decode(raw).nfc().collect();
    let is_absolute = name.starts_with(['/', '\\']) || name.get(1..3).is_some_and(is_drive_root);
    let parts = name.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    is_absolute.then_some("/").into_iter().chain(parts).map(str::to_owned).collect()
}

fn is_drive_root(after_letter: &str) -> bool {
    [":/", ":\\"].contains(&after_letter)
}

/// UTF-8 if it is that, and else the old code page that makes more of it into letters.
fn decode(raw: &[u8]) -> String {
    if let Ok(name) = str::from_utf8(raw) {
        return name.to_owned();
    }
    let upper = |byte: u8| CODE_PAGE_850.chars().nth(usize::from(byte.checked_sub(128)?));
    let dos: String = raw.iter().map(|&byte| upper(byte).unwrap_or(byte.into())).collect();
    let windows = encoding_rs::WINDOWS_1252.decode_without_bom_handling(raw).0.into_owned();
    // The wrong page gives signs, or capitals in the middle of a word.
    let oddness = |name: &str| {
        let pairs = name.chars().zip([' '].into_iter().chain(name.chars()));
        let is_odd = |&(this, before): &(char, char)| {
            let is_letter = ('À'..='ÿ').contains(&this) && this.is_alphabetic();
            !this.is_ascii() && (!is_letter || this.is_uppercase() && before.is_alphabetic())
        };
        pairs.filter(is_odd).count()
    };
    if oddness(&windows) < oddness(&dos) { windows } else { dos }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_reads_the_same_in_each_encoding() {
        for raw in [
            "José Müller/a".as_bytes(),
            "./Jose\u{301} Mu\u{308}ller//a".as_bytes(),
            b"Jos\x82 M\x81ller\\a",
            b"Jos\xe9 M\xfcller/a",
        ] {
            assert_eq!(parts(raw), ["José Müller", "a"]);
        }
        assert_eq!(parts(b"Jo\xc6o Strau\xe1"), ["João Strauß"]);
    }
}
