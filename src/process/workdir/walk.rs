//! Measures and deletes what a stranger's program has left in a folder, following no link.

use std::ffi::{CStr, CString};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RawDir, SeekFrom};

/// The bytes in a folder, or `None` if it has too many files or levels, or hides them.
pub(super) fn measure(
    folder: BorrowedFd<'_>,
    levels_left: usize,
    files_left: &mut u64,
) -> Option<u64> {
    let mut bytes = 0u64;
    for name in names(folder).unwrap_or_default() {
        *files_left = files_left.checked_sub(1)?;
        // The program is running, so a file may be gone by now.
        let Ok(stat) = fs::statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW) else { continue };
        let kind = FileType::from_raw_mode(stat.st_mode);
        let size = if kind == FileType::Symlink {
            // The referee's own links to an entry's files are no output of the program.
            0
        } else if kind != FileType::Directory {
            // Hard links share their bytes.
            stat.st_size as u64 / u64::max(stat.st_nlink as _, 1)
        } else {
            match open_folder(folder, &name) {
                Ok(inner) => measure(inner.as_fd(), levels_left.checked_sub(1)?, files_left)?,
                Err(rustix::io::Errno::ACCESS) => return None,
                Err(_) => 0,
            }
        };
        bytes = bytes.saturating_add(size);
    }
    Some(bytes)
}

/// At least the bytes at the top of a folder, if it has just `count` names there.
pub(super) fn measure_top(folder: BorrowedFd<'_>, count: u64) -> Option<u64> {
    let names = names(folder).ok().filter(|names| names.len() as u64 == count)?;
    names.iter().try_fold(0u64, |bytes, name| {
        let stat = fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        Some(bytes.saturating_add(stat.st_size as u64))
    })
}

/// Deletes a folder, whatever modes and depth a program gave its contents.
pub(in crate::process) fn remove_tree(path: &Path) -> io::Result<()> {
    clear(open_folder(fs::CWD, path)?.as_fd())?;
    std::fs::remove_dir(path)
}

/// Moves each inner folder's contents to the top, so that no depth can exhaust the stack.
pub(super) fn clear(top: BorrowedFd<'_>) -> io::Result<()> {
    let mut pending = names(top)?;
    while let Some(name) = pending.pop() {
        if !remove_or_unlock(top, &name)? {
            let folder = open_folder(top, &name)?;
            for inner in names(&folder)? {
                if !remove_or_unlock(folder.as_fd(), &inner)? {
                    let lifted = CString::new(format!("{:032x}", rand::random::<u128>()))?;
                    fs::renameat(&folder, &inner, top, &lifted)?;
                    pending.push(lifted);
                }
            }
            fs::unlinkat(top, &name, AtFlags::REMOVEDIR)?;
        }
    }
    Ok(())
}

/// Removes a file or an empty folder and says so, or makes a folder ours to enter.
fn remove_or_unlock(parent: BorrowedFd<'_>, name: &CStr) -> io::Result<bool> {
    match fs::unlinkat(parent, name, AtFlags::empty()) {
        Err(rustix::io::Errno::ISDIR) if fs::unlinkat(parent, name, AtFlags::REMOVEDIR).is_ok() => {
            Ok(true)
        }
        Err(rustix::io::Errno::ISDIR) => {
            fs::chmodat(parent, name, Mode::RWXU, AtFlags::empty())?;
            Ok(false)
        }
        other => Ok(other.map(|()| true)?),
    }
}

pub(in crate::process) fn open_folder(
    parent: impl AsFd,
    name: impl rustix::path::Arg,
) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    fs::openat(parent, name, flags, Mode::empty())
}

pub(super) fn names(folder: impl AsFd) -> io::Result<Vec<CString>> {
    let (mut names, mut buffer) = (Vec::new(), [MaybeUninit::uninit(); 4096]);
    fs::seek(&folder, SeekFrom::Start(0))?;
    let mut entries = RawDir::new(folder, &mut buffer);
    while let Some(entry) = entries.next() {
        let entry = entry?;
        if !matches!(entry.file_name().to_bytes(), b"." | b"..") {
            names.push(entry.file_name().to_owned());
        }
    }
    Ok(names)
}
