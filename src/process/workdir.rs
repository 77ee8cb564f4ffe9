//! A program's working folder. Its contents are a stranger's, so no link in it is ever followed.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};

use super::Breach;

/// The most files and folders that a working folder holds, for each MiB that it may hold.
const FILES_PER_MIB: u64 = 64;
const DEEPEST: usize = 64;

pub(super) fn most_files(limit: u64) -> u64 {
    (limit >> 20).max(64) * FILES_PER_MIB
}

/// An open working folder, which may be mounted in the launcher's namespace only.
pub(crate) struct Workdir {
    folder: OwnedFd,
    is_own_filesystem: bool,
}

impl Workdir {
    pub(super) fn new(folder: OwnedFd, is_own_filesystem: bool) -> Self {
        Self { folder, is_own_filesystem }
    }

    /// A path by which the referee reaches it.
    pub(crate) fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.folder.as_raw_fd()).into()
    }

    pub(crate) fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        File::from(fs::openat(&self.folder, name, flags, Mode::from(0o644))?).write_all(contents)
    }

    /// Up to `most` bytes of a plain file, or `None` if there is no such file.
    pub(crate) fn read(&self, name: &str, most: u64) -> io::Result<Option<Vec<u8>>> {
        let mut parts = name.split('/');
        let name = parts.next_back().unwrap_or(name);
        let parent = parts.try_fold(self.folder.try_clone()?, |at, part| open_folder(&at, part));
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let Ok(file) = parent.and_then(|at| fs::openat(at, name, flags, Mode::empty())) else {
            return Ok(None);
        };
        let file = File::from(file);
        if !file.metadata()?.is_file() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        file.take(most).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// Whether the next program can use it as it is.
    pub(super) fn is_fresh(&self) -> bool {
        fs::fstat(&self.folder).is_ok_and(|stat| stat.st_mode & 0o7777 == 0o700)
            && names(&self.folder).is_ok_and(|names| names.is_empty())
    }

    pub(super) fn clear(&self) -> io::Result<()> {
        fs::fchmod(&self.folder, Mode::RWXU)?;
        clear(self.folder.as_fd())
    }

    pub(super) fn breach(&self, limit: u64) -> Option<Breach> {
        // A filesystem's own count includes files that are deleted but still open.
        if self.is_own_filesystem
            && let Ok(space) = fs::fstatvfs(&self.folder)
        {
            if space.f_bfree == 0 {
                return Some(Breach::Folder { bytes: space.f_blocks * space.f_frsize });
            }
            if space.f_files - space.f_ffree <= 1 {
                return None;
            }
        }
        let mut files_left = most_files(limit);
        match measure(self.folder.as_fd(), DEEPEST, &mut files_left) {
            None => Some(Breach::Files),
            Some(bytes) => (bytes > limit).then_some(Breach::Folder { bytes }),
        }
    }
}

/// The bytes in a folder, or `None` if it has too many files or levels, or hides them.
fn measure(folder: BorrowedFd<'_>, levels_left: usize, files_left: &mut u64) -> Option<u64> {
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

/// Deletes a folder, whatever modes and depth a program gave its contents.
pub(super) fn remove_tree(path: &Path) -> io::Result<()> {
    clear(open_folder(fs::CWD, path)?.as_fd())?;
    std::fs::remove_dir(path)
}

/// Moves each inner folder's contents to the top, so that no depth can exhaust the stack.
fn clear(top: BorrowedFd<'_>) -> io::Result<()> {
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

/// Removes a file and says so, or makes a folder ours to enter.
fn remove_or_unlock(parent: BorrowedFd<'_>, name: &CStr) -> io::Result<bool> {
    match fs::unlinkat(parent, name, AtFlags::empty()) {
        Err(rustix::io::Errno::ISDIR) => {
            fs::chmodat(parent, name, Mode::RWXU, AtFlags::empty())?;
            Ok(false)
        }
        other => Ok(other.map(|()| true)?),
    }
}

pub(super) fn open_folder(
    parent: impl AsFd,
    name: impl rustix::path::Arg,
) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    fs::openat(parent, name, flags, Mode::empty())
}

fn names(folder: impl AsFd) -> io::Result<Vec<CString>> {
    let mut names = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        if !matches!(entry.file_name().to_bytes(), b"." | b"..") {
            names.push(entry.file_name().to_owned());
        }
    }
    Ok(names)
}
