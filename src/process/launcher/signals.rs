//! The launcher takes no signal: only the closing of its socket ends it.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr::null_mut;

use crate::process::checked;

fn set_of(signals: impl IntoIterator<Item = libc::c_int>) -> libc::sigset_t {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before anything reads it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

fn set_mask(set: &libc::sigset_t) {
    // SAFETY: the set is initialised, and the old mask is not asked for.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, set, null_mut()) };
}

/// Blocks every signal and restores its default action, which programs then inherit.
pub(super) fn block_all() {
    let all = 1..=libc::SIGRTMAX();
    set_mask(&set_of(all.clone()));
    for signal in all {
        // SAFETY: the default action runs none of this process's code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

pub(super) fn unblock_all() {
    set_mask(&set_of([]));
}

/// A file that is readable once a child has ended.
pub(super) fn child_ended() -> io::Result<OwnedFd> {
    let flags = libc::SFD_CLOEXEC | libc::SFD_NONBLOCK;
    // SAFETY: the set is initialised and outlives the call.
    let file = checked(unsafe { libc::signalfd(-1, &set_of([libc::SIGCHLD]), flags) })?;
    // SAFETY: the file is new, so nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(file) })
}
