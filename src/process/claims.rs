//! Numbers that processes claim on a folder, to tell each other what in it they are using.
//!
//! A claim is a read lock on one byte of the folder. So claims need no file, one descriptor holds
//! any number of them, and they end with their process, however that dies.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use super::checked;

pub(crate) struct Claims(File);

impl Claims {
    pub(crate) fn on(folder: &Path) -> io::Result<Self> {
        File::open(folder).map(Self)
    }

    /// Whether the folder has been removed since it was opened.
    pub(crate) fn is_orphaned(&self) -> bool {
        rustix::fs::fstat(&self.0).is_ok_and(|status| status.st_nlink == 0)
    }

    /// Claims a number until these `Claims` are dropped.
    pub(crate) fn claim(&self, number: u32) -> io::Result<()> {
        self.0.lock_shared()?;
        self.control(libc::F_OFD_SETLK, libc::F_RDLCK, number).and(self.0.unlock())
    }

    /// Calls `remove` unless someone else has claimed the number. Nobody can claim it meanwhile.
    pub(crate) fn unless_claimed(
        &self,
        number: u32,
        remove: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<bool> {
        // A network file system may have no locks on folders, and then nothing is known to be in use.
        let _ = self.0.lock();
        let in_the_way = self.control(libc::F_OFD_GETLK, libc::F_WRLCK, number);
        let is_free = !in_the_way.is_ok_and(|kind| kind != libc::F_UNLCK);
        let removed = if is_free { remove() } else { Ok(()) };
        let _ = self.0.unlock();
        removed.map(|()| is_free)
    }

    /// Runs a locking command of `fcntl`, and returns the kind of lock that the kernel answers
    /// with.
    fn control(
        &self,
        command: libc::c_int,
        kind: libc::c_int,
        number: u32,
    ) -> io::Result<libc::c_int> {
        // SAFETY: the struct holds only integers, for which zeros are valid.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        (lock.l_type, lock.l_start, lock.l_len) = (kind as _, number.into(), 1);
        // SAFETY: the file is open, and `lock` is a local variable of the type that the command takes.
        checked(unsafe { libc::fcntl(self.0.as_raw_fd(), command, &raw mut lock) })?;
        Ok(lock.l_type.into())
    }
}
