//! Reads and writes the short lines of plain ASCII that nearly all of a long transcript is made of.

use std::time::Duration;

use super::{Bytes, Event};

/// The event of a line that is in plain ASCII and spelled exactly as the writer spells it. Any other
/// line is left to the JSON parser.
pub(super) fn event(line: &[u8]) -> Option<Event> {
    let line = line.strip_suffix(b"}\n")?;
    if let Some(rest) = line.strip_prefix(b"{\"sent\":\"") {
        let (bytes, rest) = string(rest)?;
        return rest.is_empty().then_some(Event::Sent(bytes));
    }
    let (bytes, rest) = string(line.strip_prefix(b"{\"received\":\"")?)?;
    let digits = rest
        .strip_prefix(b",\"us\":")
        .filter(|digits| matches!(digits, [b'0'] | [b'1'..=b'9', ..]))?;
    let time = Duration::from_micros(str::from_utf8(digits).ok()?.parse().ok()?);
    Some(Event::Received { bytes, time })
}

/// A string's contents up to its closing quote, and what follows that.
fn string(mut rest: &[u8]) -> Option<(Bytes, &[u8])> {
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let byte;
        (byte, rest) = match rest {
            [b'"', after @ ..] => return Some((Bytes(bytes), after)),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [byte @ b' '..=b'~', after @ ..] if *byte != b'\\' => (*byte, after),
            _ => return None,
        };
        bytes.push(byte);
    }
}

/// Appends some bytes as JSON.
pub(super) fn push_bytes(json: &mut Vec<u8>, bytes: &[u8]) -> serde_json::Result<()> {
    /// The library is quicker on a longer text.
    const LONGEST: usize = 128;
    const PIECE: usize = 32;
    let is_plain = |&byte: &u8| matches!(byte, b' ' | b'!' | b'#'..=b'[' | b']'..=b'~');
    if bytes.len() > LONGEST {
        return push_by_library(json, bytes);
    }
    let start = json.len();
    json.push(b'"');
    for piece in bytes.chunks(PIECE) {
        // Room is made beforehand, so that no byte has to ask for it.
        let mut end = json.len();
        json.extend_from_slice(&[0; 2 * PIECE]);
        let room = &mut json[..];
        for byte in piece {
            if *byte == b'\n' {
                room[end..end + 2].copy_from_slice(b"\\n");
                end += 2;
            } else if is_plain(byte) {
                room[end] = *byte;
                end += 1;
            } else {
                json.truncate(start);
                return push_by_library(json, bytes);
            }
        }
        json.truncate(end);
    }
    json.push(b'"');
    Ok(())
}

#[inline(never)]
fn push_by_library(json: &mut Vec<u8>, bytes: &[u8]) -> serde_json::Result<()> {
    serde_json::to_writer(json, &Bytes(bytes))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::game::Rng;

    #[test]
    fn whatever_it_writes_is_what_the_json_library_writes() {
        for (byte, length) in
            (0..=255).flat_map(|byte| [0, 5, 16, 50, 200].map(|length| (byte, length)))
        {
            let bytes = [&b"a\n".repeat(length)[..], &[byte]].concat();
            let mut json = b"[".to_vec();
            push_bytes(&mut json, &bytes).unwrap();
            assert_eq!(json[1..], serde_json::to_vec(&Bytes(&bytes)).unwrap());
        }
    }

    #[test]
    fn whatever_it_reads_is_what_the_json_parser_reads() {
        let (mut rng, mut read) = (Rng::new("lines"), 0);
        for _ in 0..20_000 {
            let lines = ["{\"sent\":\"a |\\n.\\n\"}\n", "{\"received\":\"up\\n\",\"us\":10}\n"];
            let mut line = rng.pick(&lines).unwrap().as_bytes().to_vec();
            for _ in 0..rng.below(3) {
                let at = rng.below(line.len());
                line[at] = *rng.pick(b"\"\\n0+-9 ,}\n\xff").unwrap();
            }
            let text = |bytes: Bytes| String::from_utf8(bytes.0).unwrap();
            let quick = match event(&line) {
                Some(Event::Sent(bytes)) => json!({ "sent": text(bytes) }),
                Some(Event::Received { bytes, time }) => {
                    json!({ "received": text(bytes), "us": time.as_micros() as u64 })
                }
                _ => continue,
            };
            assert_eq!(serde_json::from_slice::<Value>(&line).unwrap(), quick);
            read += 1;
        }
        assert!(read > 5000, "{read}");
    }
}
