//! The files under a path, for noticing a change to any of them.

use std::collections::{HashSet, VecDeque};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::digest::digest;
use super::files;
use crate::process::Stamp;

/// The files and folders that are looked at under one path, level by level.
pub(super) const MOST_ITEMS: usize = 500_000;

/// A hash of a file, or of all that a folder holds but leftovers and runs. It follows no link.
pub(crate) fn hash_of_tree(top: &Path) -> blake3::Hash {
    digest(top, &files_under(top, &HashSet::new()).0)
}

/// The files and links that count, and whether those are all of them.
///
/// A folder counts only through its files, since runs and entrants add folders all the time.
pub(super) fn files_under(
    top: &Path,
    passed_over: &HashSet<&Path>,
) -> (Vec<(PathBuf, Metadata)>, bool) {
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
