//! Notices a change to what `allow-read` opens.
//!
//! The hash is of names and contents, so machines that each have a copy of a folder agree on it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::process::{Access, Stamp};
use crate::program::digest::digest;
use crate::program::{Builder, cache, files};
use crate::text::visible;

/// The files and folders that are looked at under one path, level by level.
const MOST_ITEMS: usize = 500_000;

/// What has been found under each opened path, so that it is read once for all programs.
#[derive(Default)]
pub(crate) struct Opened(Mutex<HashMap<PathBuf, Contents>>);

#[derive(Clone, Copy)]
struct Contents {
    hash: blake3::Hash,
    is_whole: bool,
}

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
            Contents { hash: digest(path, &files), is_whole }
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
        let own_output =
            ["/proc/self/fd/1", "/proc/self/fd/2"].map(|stream| Some(Stamp::at(stream)?.identity));
        let counts = |path: &PathBuf| {
            let is_leftover = files::is_leftover(path) && !path.ends_with(files::VENV);
            !is_leftover && !passed_over.contains(&**path)
        };
        let (mut found, mut due, mut room) = (Vec::new(), VecDeque::new(), MOST_ITEMS);
        due.push_back(top.to_owned());
        while let Some(path) = due.pop_front() {
            let Ok(item) = path.symlink_metadata() else { continue };
            if !is_stored(&path) || own_output.contains(&Some(Stamp::of(&item).identity)) {
                continue;
            } else if item.is_file() || item.is_symlink() {
                found.push((path, item));
            } else if item.is_dir() && (path == top || !is_run_folder(&path)) {
                let inside = path.read_dir().into_iter().flatten().flatten();
                let inside = inside.map(|item| item.path()).filter(counts);
                let mut inside = Vec::from_iter(inside.take(room + 1));
                // A folder is taken whole or not at all, since a part would depend on the order in
                // which the disk lists it.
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
