//! Small facts about the machine and its files.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

pub(crate) fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

/// Whether this process is root, and the modes of a file or its folders shut out a root that has
/// no capabilities, as a sandboxed program is.
pub(crate) fn needs_privilege(path: &Path) -> bool {
    const READ: u32 = 0o4;
    const ENTER: u32 = 0o1;
    let allows = |path: &Path, right: u32| {
        path.symlink_metadata().ok().is_none_or(|file| {
            let is_our_group = file.gid() == rustix::process::getegid().as_raw();
            let shift = if file.uid() == 0 {
                6
            } else if is_our_group {
                3
            } else {
                0
            };
            file.mode() >> shift & right != 0
        })
    };
    rustix::process::geteuid().is_root()
        && !(allows(path, READ) && path.ancestors().skip(1).all(|folder| allows(folder, ENTER)))
}

pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

pub(crate) fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Where [`private_folder`] is made.
pub(crate) fn private_folder_path(name: &str) -> PathBuf {
    std::env::temp_dir().join(format!("{name}-{}", rustix::process::geteuid().as_raw()))
}

/// A folder under the shared temporary one that only this user can use.
pub(crate) fn private_folder(name: &str) -> io::Result<PathBuf> {
    let (user, path) = (rustix::process::geteuid().as_raw(), private_folder_path(name));
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
    let found = path.symlink_metadata()?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!("{} is open to other users", path.display())));
    }
    Ok(path)
}

/// Lifts this process's own limits as far as it may, for its launchers to inherit.
pub(super) fn raise_own_limits() {
    // Each worker holds a few dozen files, so many cores outgrow the usual soft limit of 1,024.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let current = Some(maximum.unwrap_or(u64::MAX).min(1 << 16));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    let _ = setrlimit(Resource::Stack, Rlimit { maximum: None, ..getrlimit(Resource::Stack) });
}

/// How many files this process may have open.
pub(crate) fn most_open_files() -> u64 {
    raise_own_limits();
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// The largest stack that this machine lets the referee give a program.
pub(crate) fn largest_stack() -> u64 {
    raise_own_limits();
    getrlimit(Resource::Stack).maximum.unwrap_or(u64::MAX)
}

/// Whether `execve` found a file that is damaged, made for another machine, or a loop of links.
pub(crate) fn is_no_program(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ENOEXEC | libc::ELIBBAD | libc::ELOOP))
}
