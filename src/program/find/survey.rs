//! Lists an entrant's files, and refuses them if they are unreadable or too many or too large.
//!
//! Every later reader goes through this list, so these limits bound all of them.

use std::io;
use std::path::{Path, PathBuf};

use crate::process::show_bytes;
use crate::program::Unready;
use crate::text::quote;

/// The most files and folders, including those that are passed over.
const MOST_ITEMS: usize = 50_000;
const MOST_BYTES: u64 = 1 << 30;
const DEEPEST_PATH: usize = 32;
/// In bytes. The system allows 4,096, which must also hold the folder of each copy.
const LONGEST_PATH: usize = 1024;

/// What a folder holds, relative to it and in order.
#[derive(Default)]
pub(crate) struct Survey {
    /// Plain files and links.
    pub files: Vec<PathBuf>,
    /// Pipes, sockets and devices, which are never opened.
    pub special: Vec<PathBuf>,
}

impl Survey {
    /// Lists a folder, following no link and leaving out what `skip` chooses.
    pub(crate) fn of(folder: &Path, skip: &mut dyn FnMut(&Path) -> bool) -> Result<Self, Unready> {
        let (mut survey, mut due) = (Self::default(), vec![PathBuf::new()]);
        let (mut items, mut bytes) = (0, 0u64);
        while let Some(inside) = due.pop() {
            let list = folder.join(&inside).read_dir();
            for item in list.map_err(|error| unreadable(&inside, &error))? {
                let item = item.map_err(|error| unreadable(&inside, &error))?;
                let path = inside.join(item.file_name());
                items += 1;
                if items > MOST_ITEMS {
                    let cause = format!("it holds over {MOST_ITEMS} files and folders");
                    return Err(Unready::BuildFailed(cause));
                } else if skip(&path) {
                    continue;
                }
                check_path(&path)?;
                let found = item.metadata().map_err(|error| unreadable(&path, &error))?;
                if found.is_dir() {
                    due.push(path);
                } else if found.is_file() || found.is_symlink() {
                    bytes = bytes.saturating_add(found.len());
                    check_size(bytes)?;
                    survey.files.push(path);
                } else {
                    survey.special.push(path);
                }
            }
        }
        survey.files.sort();
        survey.special.sort();
        Ok(survey)
    }
}

/// Refuses an entry of this many bytes, if that is too many.
pub(crate) fn check_size(bytes: u64) -> Result<(), Unready> {
    match bytes {
        ..=MOST_BYTES => Ok(()),
        _ => Err(Unready::BuildFailed(format!("it holds over {}", show_bytes(MOST_BYTES)))),
    }
}

/// Refuses a path within an entry that is too deep or too long.
pub(crate) fn check_path(path: &Path) -> Result<(), Unready> {
    let fault = if path.components().count() > DEEPEST_PATH {
        format!("lies over {DEEPEST_PATH} folders deep")
    } else if path.as_os_str().len() > LONGEST_PATH {
        format!("is a path of over {LONGEST_PATH} bytes")
    } else {
        return Ok(());
    };
    Err(Unready::BuildFailed(format!("{} {fault}", named(path))))
}

/// Whose fault it is that a path within an entry cannot be read. An empty path is the entry itself.
pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Unready {
    let message = format!("{} cannot be read: {error}", named(path));
    match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::EIO) => Unready::Referee(message),
        _ => Unready::BuildFailed(message),
    }
}

pub(crate) fn not_plain(path: &Path) -> Unready {
    Unready::BuildFailed(format!("{} is a pipe, a socket or a device", named(path)))
}

fn named(path: &Path) -> String {
    match path.as_os_str().as_encoded_bytes() {
        [] => "it".to_owned(),
        name => quote(name),
    }
}
