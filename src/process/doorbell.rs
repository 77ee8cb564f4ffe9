//! Tells without a system call that a pipe has not been written to.
//!
//! The kernel sends this thread a signal at each write, and the handler counts. A signal is handled
//! before the thread's next system call returns. So once a later line has been read from another
//! pipe, the count shows every write that came before that line.

use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use libc::c_int;
use rustix::fs::{OFlags, fcntl_setfl};

/// This signal is ignored by default, and few programs that use this library have a meaning for it.
const SIGNAL: c_int = libc::SIGURG;

/// How many signals have come. All pipes share the count, so a rise may be due to another pipe.
static RINGS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, Default)]
pub(super) enum Doorbell {
    #[default]
    Untried,
    Fitted {
        rings: u64,
    },
    Unavailable,
}

impl Doorbell {
    /// Whether the pipe, which must not block, may have been written to since the last call.
    pub(super) fn may_have_rung(&mut self, pipe: BorrowedFd<'_>) -> bool {
        let rings = RINGS.load(Ordering::SeqCst);
        match *self {
            Self::Fitted { rings: known } if known == rings => return false,
            Self::Fitted { .. } => *self = Self::Fitted { rings },
            Self::Untried if fit(pipe) => *self = Self::Fitted { rings },
            _ => *self = Self::Unavailable,
        }
        true
    }
}

/// Makes each write to the pipe send a signal to this thread, and says whether that worked.
fn fit(pipe: BorrowedFd<'_>) -> bool {
    const F_SETSIG: c_int = 10;
    const F_SETOWN_EX: c_int = 15;
    const F_OWNER_TID: c_int = 0;
    static IS_HANDLED: LazyLock<bool> = LazyLock::new(|| {
        let count = || _ = RINGS.fetch_add(1, Ordering::SeqCst);
        // SAFETY: the handler only adds to an atomic, which is safe at any point of any thread.
        unsafe { signal_hook_registry::register(SIGNAL, count) }.is_ok()
    });
    let owner = [F_OWNER_TID, rustix::thread::gettid().as_raw_pid()];
    // SAFETY: the pipe is open, and `owner` has the layout of `f_owner_ex` and outlives the call.
    let is_addressed = unsafe {
        libc::fcntl(pipe.as_raw_fd(), F_SETSIG, SIGNAL) == 0
            && libc::fcntl(pipe.as_raw_fd(), F_SETOWN_EX, owner.as_ptr()) == 0
    };
    is_addressed
        && is_unblocked()
        && *IS_HANDLED
        && fcntl_setfl(pipe, OFlags::NONBLOCK | OFlags::ASYNC).is_ok()
}

fn is_unblocked() -> bool {
    let mut blocked = MaybeUninit::<libc::sigset_t>::zeroed();
    // SAFETY: the set is a local variable that began as zeros, and the mask is only read.
    unsafe {
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), blocked.as_mut_ptr()) == 0
            && libc::sigismember(blocked.as_ptr(), SIGNAL) == 0
    }
}
