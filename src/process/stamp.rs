//! Tells that a file has changed, without reading the file.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Any change to a file changes its stamp, and so does a name that comes or goes in a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    /// The device and the inode, which stay the same for as long as the file exists.
    pub identity: (u64, u64),
    size: u64,
    /// No program can set the time of the last change back.
    changed: (i64, i64),
    /// Some file systems keep only this time.
    modified: (i64, i64),
}

impl Stamp {
    pub(crate) fn of(file: &Metadata) -> Self {
        Self {
            identity: (file.dev(), file.ino()),
            size: file.len(),
            changed: (file.ctime(), file.ctime_nsec()),
            modified: (file.mtime(), file.mtime_nsec()),
        }
    }

    /// The stamp of what a path leads to, if that exists.
    pub(crate) fn at(path: impl AsRef<Path>) -> Option<Self> {
        path.as_ref().metadata().ok().as_ref().map(Self::of)
    }
}
