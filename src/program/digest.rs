//! A hash of the names and contents of many files, which is the same on every machine.
//!
//! Reading much would slow each command, so the cache remembers each file's hash under its stamp.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{cache, files};
use crate::process::{Stamp, map_on_all_cores};

/// The smallest files are read, up to this much in all. The rest go by their size and time.
const MOST_READ: u64 = 1 << 30;
/// Up to this much is quicker to read again than to look up in the cache.
const READ_EACH_TIME: u64 = 2 << 20;
/// A file's times move in steps, so a second change soon after a first may not show in them.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

/// The hash of each file's contents, under the hash of its stamp.
type Notes = HashMap<blake3::Hash, blake3::Hash>;

/// `files` lie under `top`. A folder among them counts only by its name.
pub(super) fn digest(top: &Path, files: &[(PathBuf, Metadata)]) -> blake3::Hash {
    let largest_read = largest_read(files);
    let is_read = |found: &Metadata| found.is_file() && found.len() <= largest_read;
    let bytes: u64 = files.iter().filter(|file| is_read(&file.1)).map(|file| file.1.len()).sum();
    let notes = (bytes > READ_EACH_TIME).then(|| notes_on(top)).flatten();
    let known = notes.as_deref().map(read_notes).unwrap_or_default();
    let hashes = map_on_all_cores(files, |(path, found)| {
        if found.is_symlink() {
            Some(blake3::hash(fs::read_link(path).ok()?.as_os_str().as_encoded_bytes()))
        } else if is_read(found) {
            known.get(&stamp(found)).copied().or_else(|| files::hash_of(path).ok())
        } else if found.is_dir() {
            None
        } else {
            Some(blake3::hash(format!("{} {:?}", found.len(), found.modified()).as_bytes()))
        }
    });
    let (mut all, mut learnt) = (blake3::Hasher::new(), HashMap::new());
    for ((path, found), hash) in files.iter().zip(hashes) {
        all.update(path.strip_prefix(top).unwrap_or(path).as_os_str().as_encoded_bytes());
        let is_executable = found.mode() & 0o100 != 0;
        all.update(&[0, found.is_symlink().into(), is_executable.into(), hash.is_some().into()]);
        if let Some(hash) = hash {
            all.update(hash.as_bytes());
            learnt.extend((is_read(found) && is_settled(found)).then(|| (stamp(found), hash)));
        }
    }
    if let Some(notes) = notes.filter(|_| learnt != known) {
        // Without the notes, the next command only has more to read.
        let _ = write_notes(&notes, &learnt);
    }
    all.finalize()
}

/// The size up to which files are read, so that they come to [`MOST_READ`] at most.
fn largest_read(files: &[(PathBuf, Metadata)]) -> u64 {
    let mut sizes = Vec::from_iter(files.iter().map(|(_, found)| found.len()));
    sizes.sort_unstable();
    let mut total = 0u64;
    let first_unread = sizes.into_iter().find(|size| {
        total = total.saturating_add(*size);
        total > MOST_READ
    });
    first_unread.map_or(u64::MAX, |size| size - 1)
}

fn stamp(found: &Metadata) -> blake3::Hash {
    blake3::hash(format!("{:?}", Stamp::of(found)).as_bytes())
}

fn is_settled(found: &Metadata) -> bool {
    let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(found.ctime().max(0) as u64);
    changed.elapsed().is_ok_and(|age| age > SETTLED_AFTER)
}

/// The file in the cache that has the stamp and the hash of each file under a path.
fn notes_on(top: &Path) -> Option<PathBuf> {
    let key = blake3::derive_key("referee 2 digest", top.as_os_str().as_encoded_bytes());
    Some(cache::folder().ok()?.join(format!("{:.32}.digest", blake3::Hash::from(key).to_hex())))
}

fn read_notes(notes: &Path) -> Notes {
    let bytes = fs::read(notes).unwrap_or_default();
    let pairs = bytes.as_chunks::<{ blake3::OUT_LEN }>().0.as_chunks::<2>().0;
    pairs.iter().map(|&[stamp, hash]| (stamp.into(), hash.into())).collect()
}

fn write_notes(notes: &Path, hashes: &Notes) -> io::Result<()> {
    let pairs =
        Vec::from_iter(hashes.iter().map(|(stamp, hash)| [*stamp.as_bytes(), *hash.as_bytes()]));
    let mut file = tempfile::NamedTempFile::new_in(cache::folder()?)?;
    file.write_all(pairs.as_flattened().as_flattened())?;
    Ok(file.persist(notes).map(drop)?)
}
