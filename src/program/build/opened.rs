//! Notices a change to what `allow-read` opens.
//!
//! The hash is of names and contents, so machines that each have a copy of a folder agree on it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use crate::process::{Access, map_on_all_cores};
use crate::program::{Builder, cache, files};
use crate::text::visible;

/// The files and folders that are looked at under one path, level by level.
const MOST_ITEMS: usize = 500_000;
/// The smallest files are read, up to this much in all. The rest go by their size and time.
const MOST_READ: u64 = 1 << 30;
/// Up to this much is quicker to read again than to look up in the cache.
const READ_EACH_TIME: u64 = 2 << 20;
/// A file's times move in steps, so a second change soon after a first may not show in them.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

/// What has been found under each opened path, so that it is read once for all programs.
#[derive(Default)]
pub(crate) struct Opened(Mutex<HashMap<PathBuf, Contents>>);

#[derive(Clone, Copy)]
struct Contents {
    hash: blake3::Hash,
    is_whole: bool,
}

/// A hash of the inode, size and times of a file, which any change to the file changes.
type Stamp = [u8; blake3::OUT_LEN];

impl Builder {
    /// A hash of all that a program can read under each of these paths.
    pub(crate) fn opened_hashes(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().map(|path| self.contents_under(path).hash.to_string()).collect()
    }

    /// A warning for each path that was hashed only in part.
    pub(crate) fn partly_tracked(&self) -> Vec<String> {
        let known = self.opened.0.lock().unwrap_or_else(PoisonError::into_inner);
        let warn = |(path, _): (&PathBuf, _)| {
            format!(
                "allow-read opens over {MOST_ITEMS} files under {}, so a change to the deepest \
                 plays nothing again; open less, or use --fresh after such a change",
                visible(path.as_os_str().as_encoded_bytes())
            )
        };
        known.iter().filter(|(_, contents)| !contents.is_whole).map(warn).collect()
    }

    fn contents_under(&self, path: &Path) -> Contents {
        let mut known = self.opened.0.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(path.to_owned()).or_insert_with(|| {
            let (files, is_whole) = self.readable_under(path);
            Contents { hash: hash_all(path, &files), is_whole }
        })
    }

    /// The files and links that count, and whether those are all of them.
    ///
    /// A folder counts only through its files, since runs and entrants add folders all the time.
    fn readable_under(&self, top: &Path) -> (Vec<(PathBuf, Metadata)>, bool) {
        let cache = cache::folder().ok();
        let closed = self.hidden.iter().chain(&self.entries).chain(&cache);
        // The system's folders are open to every program, and the toolchain's hash covers them.
        let passed_over: HashSet<&Path> =
            closed.chain(Access::system()).map(|one| &**one).collect();
        let own_output = ["/proc/self/fd/1", "/proc/self/fd/2"]
            .map(|stream| fs::metadata(stream).ok().map(|found| (found.dev(), found.ino())));
        let counts = |path: &PathBuf| {
            let is_leftover = files::is_leftover(path) && !path.ends_with(files::VENV);
            !is_leftover && !passed_over.contains(&**path)
        };
        let (mut found, mut due, mut room) = (Vec::new(), VecDeque::new(), MOST_ITEMS);
        due.push_back(top.to_owned());
        while let Some(path) = due.pop_front() {
            let Ok(item) = path.symlink_metadata() else { continue };
            if !is_stored(&path) || own_output.contains(&Some((item.dev(), item.ino()))) {
                continue;
            } else if item.is_file() || item.is_symlink() {
                found.push((path, item));
            } else if item.is_dir() && (path == top || !is_run_folder(&path)) {
                let inside = path.read_dir().into_iter().flatten().flatten();
                let inside = inside.map(|item| item.path()).filter(counts);
                let mut inside = Vec::from_iter(inside.take(room + 1));
                // Half of a folder would depend on the order in which the disk lists it.
                let Some(left) = room.checked_sub(inside.len()) else {
                    return (found, false);
                };
                room = left;
                inside.sort();
                due.extend(inside);
            }
        }
        (found, true)
    }
}

/// Whether a folder is a run's, such as another shard's, even one that is only now being made.
pub(crate) fn is_run_folder(folder: &Path) -> bool {
    let journal = folder.join("journal.jsonl").symlink_metadata();
    journal.is_ok_and(|journal| journal.len() == 0 || folder.join("plan.json").exists())
}

/// Whether a path holds stored files, and not the kernel's ever-changing view of the machine.
fn is_stored(path: &Path) -> bool {
    const KERNEL_FOLDERS: [&str; 2] = ["/proc", "/sys"];
    let is_kernels = KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder));
    !is_kernels && (!path.starts_with("/dev") || path.starts_with("/dev/shm"))
}

fn hash_all(top: &Path, files: &[(PathBuf, Metadata)]) -> blake3::Hash {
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

fn stamp(found: &Metadata) -> Stamp {
    let times = [found.ctime(), found.ctime_nsec(), found.mtime(), found.mtime_nsec()];
    let parts = [found.dev(), found.ino(), found.len()].map(u64::to_le_bytes);
    let mut stamp = blake3::Hasher::new();
    stamp.update(parts.as_flattened()).update(times.map(i64::to_le_bytes).as_flattened());
    stamp.finalize().into()
}

fn is_settled(found: &Metadata) -> bool {
    let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(found.ctime().max(0) as u64);
    changed.elapsed().is_ok_and(|age| age > SETTLED_AFTER)
}

/// The file in the cache that has the stamp and the hash of each file under a path.
fn notes_on(top: &Path) -> Option<PathBuf> {
    let key = blake3::derive_key("referee 1 opened files", top.as_os_str().as_encoded_bytes());
    Some(cache::folder().ok()?.join(format!("{:.32}.digest", blake3::Hash::from(key).to_hex())))
}

fn read_notes(notes: &Path) -> HashMap<Stamp, blake3::Hash> {
    let bytes = fs::read(notes).unwrap_or_default();
    let pairs = bytes.as_chunks::<{ blake3::OUT_LEN }>().0.as_chunks::<2>().0;
    pairs.iter().map(|&[stamp, hash]| (stamp, hash.into())).collect()
}

fn write_notes(notes: &Path, hashes: &HashMap<Stamp, blake3::Hash>) -> io::Result<()> {
    let pairs = Vec::from_iter(hashes.iter().map(|(stamp, hash)| [*stamp, *hash.as_bytes()]));
    let mut file = tempfile::NamedTempFile::new_in(cache::folder()?)?;
    file.write_all(pairs.as_flattened().as_flattened())?;
    Ok(file.persist(notes).map(drop)?)
}
