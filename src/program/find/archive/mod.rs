//! Zip and tar archives from strangers. Nothing in one can write outside its own folder, or use
//! more memory, disk or time than [`Bounds`] allow.
//!
//! An archive's own fault is [`Unready::BuildFailed`], which spoils only that entry.

mod members;
mod names;
mod unpacking;

use std::path::Path;

pub(crate) use members::{Bounds, Member, Reading, for_each_member, visit_file};
pub(crate) use names::{note as name_note, parts as name_parts};
pub(crate) use unpacking::Unpacking;

use crate::program::Unready;

const EXTENSIONS: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];

/// An archive's name without its extension, or `None` for any other name.
pub(crate) fn archive_stem(name: &str) -> Option<&str> {
    EXTENSIONS.iter().find_map(|extension| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        (end.eq_ignore_ascii_case(extension) && !stem.is_empty()).then_some(stem)
    })
}

pub(crate) fn is_archive(path: &Path) -> bool {
    archive_stem(&path.file_name().unwrap_or_default().to_string_lossy()).is_some()
}

fn refused(cause: impl Into<String>) -> Unready {
    Unready::BuildFailed(cause.into())
}
