//! Goes through the members of a 7z archive.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use regex::bytes::Regex;
use sevenz_rust2::{Archive, ArchiveReader, EntryDecision, Password};

use super::members::{DECODER_KIB, Member, Reading, Visit, damaged, why_not_plain};
use super::refused;
use crate::program::Unready;

/// Each byte of the index can declare a member, which then takes about a hundred bytes of memory.
const INDEX_KIB: usize = 2 << 10;

pub(super) fn visit_members(
    mut file: impl Read + Seek,
    reading: &mut Reading,
    visit: &mut Visit<'_>,
) -> Result<(), Unready> {
    /// With this attribute, the upper half of the attributes is a Unix mode.
    const HAS_MODE: u32 = 0x8000;
    // The library has one limit for the index and for a decoder's dictionary, and some writers give
    // even a small index a large dictionary.
    if !has_small_packed_index(&mut file).unwrap_or(false) {
        Archive::read_with_memory_limit(&mut file, &Password::empty(), INDEX_KIB).map_err(fault)?;
    }
    let archive =
        ArchiveReader::new_with_memory_limit(file, Password::empty(), DECODER_KIB as usize);
    let (mut archive, mut visited) = (archive.map_err(fault)?, Ok(()));
    archive.set_thread_count(1);
    // Even a member that is passed over has to be unpacked.
    let members = &archive.archive().files;
    let bytes = members.iter().map(|entry| entry.size).fold(0, u64::saturating_add);
    reading.add(members.len() as u64, bytes)?;
    let read = archive.for_each_entries_with_decision(|entry, contents| {
        if !entry.is_directory && !entry.is_anti_item {
            let attributes = entry.windows_attributes;
            let mode = if attributes & HAS_MODE == 0 { 0 } else { attributes >> 16 };
            visited = visit(Member {
                name: reading.name(entry.name.as_bytes()),
                size: entry.size,
                is_executable: mode & 0o100 != 0,
                contents: why_not_plain(mode).map_or(Ok(contents), Err),
            });
        }
        Ok(if visited.is_ok() { EntryDecision::Continue } else { EntryDecision::Stop })
    });
    visited.and(read.map_err(fault))
}

fn fault(error: sevenz_rust2::Error) -> Unready {
    use sevenz_rust2::Error::{MaxMemLimited, PasswordRequired, UnsupportedCompressionMethod};
    match error {
        PasswordRequired => refused("it needs a password"),
        UnsupportedCompressionMethod(name) if name.starts_with("AES") => {
            refused("it needs a password")
        }
        UnsupportedCompressionMethod(name) => {
            refused(format!("it is packed with {name}; use LZMA2"))
        }
        MaxMemLimited { .. } => refused("its index or its dictionary is too large"),
        other => damaged(other),
    }
}

/// Whether the archive's index is packed, and declares that it unpacks to under [`INDEX_KIB`].
fn has_small_packed_index(file: &mut (impl Read + Seek)) -> io::Result<bool> {
    static SMALL: LazyLock<Regex> = LazyLock::new(|| {
        // The first byte of a number says how many follow. Two more reach up to 2 MiB.
        let number = r"(?:[\x00-\x7f]|[\x80-\xbf].|[\xc0-\xdf]..|[\xe0-\xef]...|[\xf0-\xf7]....)";
        let one_stream = format!(r"\x17\x06{number}\x01\x09{number}(?:\x0a\x01....)?\x00");
        let one_lzma_coder = r"\x07\x0b\x01\x00\x01(?:\x21\x21\x01.|\x23\x03\x01\x01\x05.....)";
        Regex::new(&format!(r"(?s-u)^{one_stream}{one_lzma_coder}\x0c[\x00-\xdf]"))
            .expect("it is valid")
    });
    let (mut offset, mut start) = ([0; 8], Vec::new());
    file.seek(SeekFrom::Start(12))?;
    file.read_exact(&mut offset)?;
    file.seek(SeekFrom::Start(u64::from_le_bytes(offset).saturating_add(32)))?;
    file.take(64).read_to_end(&mut start)?;
    Ok(SMALL.is_match(&start))
}
