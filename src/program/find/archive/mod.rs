//! Archives from strangers. Nothing in one can write outside its own folder, or use
//! more memory, disk or time than [`Bounds`] allow.
//!
//! An archive's own fault is [`Unready::BuildFailed`], which spoils only that entry.

mod formats;
mod members;
mod names;
mod seven_zip;
mod unpacking;

pub(crate) use formats::{archive_stem, is_archive, is_readable_archive};
pub(crate) use members::{Bounds, Member, Reading, for_each_member, visit_file};
pub(crate) use names::{ENCODING_ADVICE, note as name_note, parts as name_parts};
pub(crate) use unpacking::Unpacking;

use crate::program::Unready;

fn refused(cause: impl Into<String>) -> Unready {
    Unready::BuildFailed(cause.into())
}
