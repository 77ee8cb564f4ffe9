//! Measures a compressed transcript before it is read, since a few kilobytes can unpack to more than
//! the machine holds. Measuring keeps nothing, so a refusal takes little memory.

use std::io::{self, BufRead, BufReader, Read};

use super::{Header, JudgeFile};
use crate::game::Style;
use crate::process::show_bytes;
use crate::text::InputError;

pub(super) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// 32 MiB. The referee's own window is 512 KiB, and that of `zstd -19` is 8 MiB.
const LARGEST_WINDOW_LOG: u32 = 25;
/// JSON spells a control character in six bytes.
const ESCAPED: u64 = 6;
/// Room for what a header does not bound, such as a game's view and a result's message.
const ALLOWANCE: u64 = 64 << 20;

pub(super) fn decoder<R: BufRead>(packed: R) -> io::Result<impl BufRead + use<R>> {
    let mut decoder = zstd::Decoder::with_buffer(packed)?;
    decoder.window_log_max(LARGEST_WINDOW_LOG)?;
    Ok(BufReader::with_capacity(64 << 10, decoder))
}

/// The unpacked sizes of a transcript's parts, in bytes.
#[derive(Default)]
pub(super) struct Sizes {
    header: u64,
    /// The most that is sent between two received lines.
    sent_at_once: u64,
    /// The longest of the lines that are not sent, and all of those together.
    longest_written: u64,
    written: u64,
    whole: u64,
}

impl Sizes {
    /// Refuses what is too large whatever its header claims. The limits grow with the file, so
    /// that they stop only what is both huge and nearly empty.
    pub(super) fn measure(packed: &[u8]) -> Result<Self, InputError> {
        let part_limit = (packed.len() as u64 * 100).max(400 << 20);
        let whole_limit = (packed.len() as u64 * 10_000).max(2 << 30);
        let mut source = decoder(packed).map_err(InputError::unreadable)?;
        let (mut sizes, mut sent, mut start) = (Self::default(), 0, Vec::new());
        loop {
            let length = match skip_line(&mut source, &mut start, part_limit) {
                Ok(0) => return Ok(sizes),
                Ok(length) => length,
                Err(error) if error.to_string().contains("too much memory") => {
                    let window = 1 << LARGEST_WINDOW_LOG;
                    return Err(too_large("its zstd window", window));
                }
                // The reader will report the cut or the damage with its line, and reads no further than
                // this.
                Err(_) => return Ok(sizes),
            };
            if sizes.whole == 0 {
                sizes.header = length;
            } else if start.starts_with(b"{\"sent\"") {
                sent += length;
                sizes.sent_at_once = sizes.sent_at_once.max(sent);
            } else if start.starts_with(JudgeFile::LINE_START) {
                // A judge's file may be longer than any line of a program's.
                sizes.written += length;
            } else {
                sizes.written += length;
                sizes.longest_written = sizes.longest_written.max(length);
                if start.starts_with(b"{\"received\"") {
                    sent = 0;
                }
            }
            sizes.whole += length;
            within("its header", sizes.header, part_limit)?;
            within(SENT_AT_ONCE, sizes.sent_at_once, part_limit)?;
            within("what the program wrote", sizes.written, part_limit)?;
            within("the transcript", sizes.whole, whole_limit)?;
        }
    }

    /// Refuses what a match under this header cannot have written.
    pub(super) fn fit(&self, header: &Header) -> Result<(), InputError> {
        let room = |bytes: u64| bytes.saturating_mul(ESCAPED).saturating_add(ALLOWANCE);
        let is_dialogue = header.style == Style::Dialogue;
        let limits = header.seats.iter().map(|seat| &seat.limits);
        let longest = limits.map(|limits| if is_dialogue { limits.line } else { limits.output });
        let longest = longest.max().unwrap_or_default();
        within("a line", self.longest_written, room(longest))?;
        // An interactive judge sends as much as it likes, and so does one that makes another pass.
        if header.judge.is_interactive() || header.passes.is_some() {
            return Ok(());
        }
        within(SENT_AT_ONCE, self.sent_at_once, room(header.case.len() as u64))
    }
}

const SENT_AT_ONCE: &str = "what is sent for one move";

/// Passes over a line, or a little more than `most` bytes of it. Returns its length, and leaves its
/// first bytes in `start`. What comes before damage counts as a line.
fn skip_line(source: &mut impl BufRead, start: &mut Vec<u8>, most: u64) -> io::Result<u64> {
    start.clear();
    source.by_ref().take(16).read_until(b'\n', start)?;
    if start.ends_with(b"\n") {
        return Ok(start.len() as u64);
    }
    let mut rest = source.take(most);
    let _damage = rest.skip_until(b'\n');
    Ok(start.len() as u64 + most - rest.limit())
}

fn within(part: &str, size: u64, limit: u64) -> Result<(), InputError> {
    if size <= limit { Ok(()) } else { Err(too_large(part, limit)) }
}

fn too_large(part: &str, limit: u64) -> InputError {
    InputError::new(format!(
        "{part} is over {} when unpacked, the limit for this compressed transcript; \
         if you trust the file, unpack it with zstd -d and replay that",
        show_bytes(limit)
    ))
}
