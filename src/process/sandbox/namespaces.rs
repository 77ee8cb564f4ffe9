//! User, pid and mount namespaces: no outside process in sight, and no outside file to change.

use std::ffi::CString;
use std::path::Path;
use std::{fs, io};

use rustix::mount::{self, MountFlags, UnmountFlags};
use rustix::process::{getegid, geteuid};

use crate::process::workdir::most_files;

/// Enters a user namespace under the same ids. The next child is a new pid namespace's first.
pub(in crate::process) fn enter() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWPID)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

fn unshare(namespaces: libc::c_int) -> io::Result<()> {
    // SAFETY: the call takes no pointer, and a namespace's flag leaves open files as they are.
    if unsafe { libc::unshare(namespaces) } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Enters a mount namespace in which all is read-only, modes, owners and times included.
pub(in crate::process) fn seal_mounts() -> io::Result<()> {
    unshare(libc::CLONE_NEWNS)?;
    // Containers that mask parts of `/proc` refuse this. Landlock closes `/proc` all the same.
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    let _ = mount::mount("proc", "/proc", "proc", flags, None);
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: libc::MS_PRIVATE as _,
        userns_fd: 0,
    };
    // SAFETY: the path and the attributes outlive the call, and the size is the attributes' own.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            c"/".as_ptr(),
            libc::AT_RECURSIVE,
            &raw const attributes,
            size_of_val(&attributes),
        )
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Mounts an empty folder in memory in place of the last one.
pub(in crate::process) fn mount_workdir(path: &Path, limit: u64) -> io::Result<()> {
    let _ = mount::unmount(path, UnmountFlags::DETACH);
    // Room beyond the limit lets an excess be seen, and pays for files' part-used pages.
    let size = limit.saturating_add(limit / 8 + (1 << 20));
    let files = most_files(limit) + 16;
    let options = CString::new(format!("size={size},nr_inodes={files},mode=700"))?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    Ok(mount::mount("referee", path, "tmpfs", flags, options.as_c_str())?)
}
