//! Usernames, passwords, and the keys in entrants' links.
//!
//! A link's key is a hash of the username and the password, and the database holds a hash of the key.
//! A fast hash is enough, because a password is drawn and has 80 bits.

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

/// The host's name in the API. No entrant gets it.
pub(crate) const HOST_USERNAME: &str = "admin";

/// Leaves out the characters that are easily misread on paper.
const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
const PASSWORD_LENGTH: usize = 16;
/// The API allows 36 characters, which leaves room for a number that tells namesakes apart.
const LONGEST_IDENTIFIER: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct KeyHash(pub(super) [u8; 32]);

/// What an entrant is told, once.
#[derive(Serialize)]
pub(crate) struct Invitation {
    pub name: String,
    pub username: String,
    pub password: String,
    pub link: String,
}

impl KeyHash {
    pub(crate) fn of(key: &str) -> Self {
        Self(blake3::derive_key("referee 1 event key", key.as_bytes()))
    }
}

pub(crate) fn draw_password() -> String {
    let bytes: [u8; PASSWORD_LENGTH] = rand::random();
    bytes.iter().map(|&byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()])).collect()
}

/// The secret part of a link.
pub(crate) fn key_of(username: &str, password: &str) -> String {
    let both = format!("{}:{password}", username.to_lowercase());
    let hash = blake3::derive_key("referee 1 event link", both.as_bytes());
    format!("{:.32}", blake3::Hash::from(hash).to_hex())
}

/// A name in plain lower-case letters, digits and dashes, or `fallback` if it has none of those.
pub(crate) fn identifier(name: &str, fallback: &str) -> String {
    let plain = name.nfkd().filter(char::is_ascii).collect::<String>().to_lowercase();
    let words = plain.split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
    let mut joined = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    joined.truncate(LONGEST_IDENTIFIER);
    if joined.is_empty() { fallback.to_owned() } else { joined.trim_end_matches('-').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identifier_is_plain_whatever_the_name() {
        for (name, wanted) in [
            ("ada", "ada"),
            (" Zoë O'Neil ", "zoe-o-neil"),
            ("李雷", "team"),
            ("a:b/../c", "a-b-c"),
        ] {
            assert_eq!(identifier(name, "team"), wanted);
        }
    }
}
