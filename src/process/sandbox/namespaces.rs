//! User, pid and mount namespaces: no outside process in sight, and no outside file to change.
//!
//! Programs see a read-only mirror of the machine's root, with `/proc`, `/tmp` and `/dev/shm` of
//! their own.

use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, symlink};
use std::path::Path;

use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::process::{getegid, geteuid};

use super::files::DEVICES;
use crate::process::checked;
use crate::process::limits::most_files;
use crate::process::workdir::{PRIVATE_FOLDERS, WORK};

/// Where the one filesystem that a program can write is mounted. Nothing else is in the folder
/// above it, so a zygote's rights on that folder cover all the mounts to come.
pub(in crate::process) const MATCH_MOUNT: &str = "/referee/match";
/// Where the machine's own `/tmp` and `/dev` are, since entries may lie in them. The two cannot be
/// mounted inside the private `/tmp`: Landlock would pass that folder's rights down to them.
pub(in crate::process) const HOST_MOUNT: &str = "/referee-host";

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
    checked(unsafe { libc::unshare(namespaces) }).map(drop)
}

/// A pid namespace's own `/proc`.
pub(in crate::process) struct PrivateProc {
    last_pid: Option<File>,
}

impl PrivateProc {
    /// Makes the next program's process id the same in every match.
    pub(in crate::process) fn reset_pids(&self) {
        let _ = self.last_pid.as_ref().map(|file| file.write_at(b"1", 0));
    }
}

/// Builds the programs' root in the empty folder `root`, and enters it. A container that masks
/// parts of `/proc` refuses a new one; programs then get the machine's.
pub(in crate::process) fn enter_mirror(root: &Path) -> io::Result<Option<PrivateProc>> {
    unshare(libc::CLONE_NEWNS)?;
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    mount::mount("root", root, "tmpfs", MountFlags::NOSUID, c"mode=755")?;
    // Left as a shared mount, the mirror would appear inside its own copy of `/tmp`.
    mount::mount_change(root, MountPropagationFlags::UNBINDABLE)?;
    let inside = |path: &str| root.join(path.trim_start_matches('/'));
    for folder in [MATCH_MOUNT, HOST_MOUNT, "/dev", "/proc"] {
        fs::create_dir_all(inside(folder))?;
    }
    for (path, name) in PRIVATE_FOLDERS {
        symlink(Path::new(MATCH_MOUNT).join(name), inside(path))?;
    }
    // What cannot be mirrored is there already, or is closed to this user anyway.
    for entry in fs::read_dir("/")? {
        let name = entry?.file_name();
        let _ = mirror(&Path::new("/").join(&name), &root.join(name));
    }
    for name in ["tmp", "dev"] {
        let _ = mirror(&Path::new("/").join(name), &inside(HOST_MOUNT).join(name));
    }
    for entry in fs::read_dir("/dev")? {
        mirror_device(&entry?.file_name(), &inside("/dev"));
    }
    let private_proc = mount_proc(&inside("/proc")).ok();
    if private_proc.is_none() {
        mount::mount_bind_recursive("/proc", inside("/proc"))?;
    }
    make_read_only()?;
    // If the mirror stayed where it was built, it would get the Landlock rights of the folders
    // above that place.
    std::env::set_current_dir(root)?;
    mount::mount_move(".", "/")?;
    rustix::process::chroot(".")?;
    Ok(private_proc)
}

fn mirror(source: &Path, copy: &Path) -> io::Result<()> {
    let kind = source.symlink_metadata()?.file_type();
    if kind.is_symlink() {
        return symlink(source.read_link()?, copy);
    } else if kind.is_dir() {
        fs::create_dir(copy)?;
    } else {
        File::create_new(copy)?;
    }
    Ok(mount::mount_bind_recursive(source, copy)?)
}

/// A link is much quicker to make than a mount, and will do for the devices that are closed.
fn mirror_device(name: &OsStr, devices: &Path) {
    let (source, copy) = (Path::new("/dev").join(name), devices.join(name));
    let _ = match DEVICES.iter().any(|device| source == Path::new(device)) {
        true => mirror(&source, &copy),
        false => symlink(Path::new(HOST_MOUNT).join("dev").join(name), copy),
    };
}

fn mount_proc(path: &Path) -> io::Result<PrivateProc> {
    // A program may not trace its launcher, so these options hide the launcher from it.
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    let mount = || mount::mount("proc", path, "proc", flags, c"hidepid=ptraceable");
    mount()?;
    // An open file would keep its mount from becoming read-only, so this file gets a mount of its
    // own.
    let last_pid = File::options().write(true).open(path.join("sys/kernel/ns_last_pid")).ok();
    mount::unmount(path, UnmountFlags::DETACH)?;
    mount()?;
    Ok(PrivateProc { last_pid })
}

/// Makes every mount read-only, modes, owners and times included.
fn make_read_only() -> io::Result<()> {
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: 0,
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
    checked(result).map(drop)
}

/// Mounts an empty working folder, `/tmp` and `/dev/shm` in memory, in place of the last ones.
pub(in crate::process) fn mount_match(limit: u64) -> io::Result<()> {
    let _ = mount::unmount(MATCH_MOUNT, UnmountFlags::DETACH);
    // Room beyond the limit lets an excess be seen, and pays for files' part-used pages.
    let size = limit.saturating_add(limit / 8 + (1 << 20));
    let files = most_files(limit) + 16;
    let options = CString::new(format!("size={size},nr_inodes={files},mode=700"))?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOATIME;
    mount::mount("match", MATCH_MOUNT, "tmpfs", flags, options.as_c_str())?;
    let mut names = PRIVATE_FOLDERS.iter().map(|(_, name)| name).chain([&WORK]);
    names.try_for_each(|name| fs::create_dir(Path::new(MATCH_MOUNT).join(name)))
}
