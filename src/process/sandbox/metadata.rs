//! Changes the modes and times of a program's own files for it, where there are no namespaces.
//!
//! Landlock cannot tell `chmod` in the working folder from `chmod` on the user's files. So the
//! filter stops each such call, and the referee makes the change if the file is the program's.

// System calls keep the kernel's names.
#![allow(non_upper_case_globals)]

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};

/// This call is too new for the `libc` crate to name everywhere. It has the same number on all
/// machines.
const SYS_fchmodat2: c_long = 452;

/// The calls that change a file's mode, owner or times.
pub(super) fn calls() -> Vec<c_long> {
    let mut calls = vec![SYS_fchmod, SYS_fchmodat, SYS_fchmodat2];
    calls.extend([SYS_fchown, SYS_fchownat, SYS_utimensat]);
    #[cfg(target_arch = "x86_64")]
    calls.extend([SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]);
    calls
}

enum Change {
    Mode(u64),
    /// A change of owner does nothing, since a program's files can have only one owner.
    Owner,
    /// The address of two times, or 0 for the present.
    Times(u64),
}

/// Makes the change that a stopped call asks for, if the file is in `workdir`.
pub(super) fn carry_out(request: &seccomp_notif, workdir: &Path) -> io::Result<()> {
    let refusal = || io::Error::from_raw_os_error(EPERM);
    let [first, second, third, fourth, fifth, _] = request.data.args;
    // The folder that the path starts from, the path's address or 0, and the flags.
    let (folder, address, flags, change) = match c_long::from(request.data.nr) {
        SYS_fchmod => (first, 0, 0, Change::Mode(second)),
        SYS_fchmodat => (first, second, 0, Change::Mode(third)),
        SYS_fchmodat2 => (first, second, fourth, Change::Mode(third)),
        SYS_fchown => (first, 0, 0, Change::Owner),
        SYS_fchownat => (first, second, fifth, Change::Owner),
        SYS_utimensat => (first, second, fourth, Change::Times(third)),
        #[cfg(target_arch = "x86_64")]
        SYS_chmod => (AT_FDCWD as u64, first, 0, Change::Mode(second)),
        #[cfg(target_arch = "x86_64")]
        SYS_chown => (AT_FDCWD as u64, first, 0, Change::Owner),
        #[cfg(target_arch = "x86_64")]
        SYS_lchown => (AT_FDCWD as u64, first, AT_SYMLINK_NOFOLLOW as u64, Change::Owner),
        _ => return Err(refusal()),
    };
    let caller = PathBuf::from(format!("/proc/{}", request.pid));
    let memory = || File::open(caller.join("mem")).map_err(|_| refusal());
    let name = if address == 0 { PathBuf::new() } else { read_path(&memory()?, address)? };
    let is_link_itself = flags & AT_SYMLINK_NOFOLLOW as u64 != 0 && name != Path::new("");
    let follow = if is_link_itself { OFlags::NOFOLLOW } else { OFlags::empty() };
    let path = as_seen_by(&caller, folder as i32, &name);
    // The file is judged once it is open, so the program cannot swap it for another meanwhile.
    let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | follow, Mode::empty())?;
    let handle = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    if !handle.read_link()?.starts_with(workdir) {
        return Err(refusal());
    }
    match change {
        Change::Owner => {}
        Change::Mode(mode) => rustix::fs::chmod(handle, Mode::from(mode as u32 & 0o777))?,
        Change::Times(address) => {
            let times = if address == 0 { now() } else { read_times(&memory()?, address)? };
            rustix::fs::utimensat(CWD, handle, &times, AtFlags::empty())?;
        }
    }
    Ok(())
}

/// The path by which the referee reaches what `name`, from the open `folder`, means to the caller.
fn as_seen_by(caller: &Path, folder: i32, name: &Path) -> PathBuf {
    let start = caller.join(if folder == AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") });
    match name.strip_prefix("/proc/self") {
        Ok(own) => caller.join(own),
        Err(_) if name == Path::new("") => start,
        Err(_) => start.join(name),
    }
}

fn read_path(memory: &File, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; PATH_MAX as usize];
    let length = memory.read_at(&mut bytes, address)?;
    let end = memchr::memchr(0, &bytes[..length]);
    let end = end.ok_or_else(|| io::Error::from_raw_os_error(ENAMETOOLONG))?;
    Ok(OsStr::from_bytes(&bytes[..end]).into())
}

fn read_times(memory: &File, address: u64) -> io::Result<Timestamps> {
    let mut words = [[0; 8]; 4];
    memory.read_exact_at(words.as_flattened_mut(), address)?;
    let time = |at: usize| Timespec {
        tv_sec: i64::from_ne_bytes(words[at]),
        tv_nsec: i64::from_ne_bytes(words[at + 1]) as _,
    };
    Ok(Timestamps { last_access: time(0), last_modification: time(2) })
}

fn now() -> Timestamps {
    let now = Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
    Timestamps { last_access: now, last_modification: now }
}
