use std::fmt;

use serde::{Deserialize, Serialize};

/// How a program's first process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
    /// The referee ended it.
    Killed,
}

impl Exit {
    pub(crate) const SUCCESS: Self = Self::Code(0);
    pub(crate) const SIGKILL: Self = Self::Signal(libc::SIGKILL);

    /// Whether the process died of a bad address, or is a shell that says that its child did.
    pub(crate) fn is_segmentation_fault(self) -> bool {
        self.is_by(libc::SIGSEGV)
    }

    /// Whether a SIGTERM or a SIGKILL from outside the referee ended the process, or a shell's
    /// child.
    pub(crate) fn is_terminated(self) -> bool {
        self.is_by(libc::SIGTERM) || self.is_by(libc::SIGKILL)
    }

    fn is_by(self, signal: i32) -> bool {
        self == Self::Signal(signal) || self == Self::Code(128 + signal)
    }

    pub(super) fn from_wait_status(status: i32) -> Self {
        if libc::WIFEXITED(status) {
            Self::Code(libc::WEXITSTATUS(status))
        } else {
            Self::Signal(libc::WTERMSIG(status))
        }
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signal = match *self {
            Self::Code(code) => return write!(f, "exited with code {code}"),
            Self::Killed => return f.write_str("was stopped by the referee"),
            Self::Signal(signal) => signal,
        };
        let name = match signal {
            libc::SIGHUP => "SIGHUP",
            libc::SIGINT => "SIGINT",
            libc::SIGQUIT => "SIGQUIT",
            libc::SIGILL => "SIGILL, an illegal instruction",
            libc::SIGTRAP => "SIGTRAP",
            libc::SIGABRT => "SIGABRT, an abort",
            libc::SIGBUS => "SIGBUS, a bad memory access",
            libc::SIGFPE => "SIGFPE, an arithmetic error",
            libc::SIGKILL => "SIGKILL",
            libc::SIGSEGV => "SIGSEGV, a segmentation fault",
            libc::SIGPIPE => "SIGPIPE, a write to a closed pipe",
            libc::SIGALRM => "SIGALRM",
            libc::SIGTERM => "SIGTERM",
            libc::SIGXFSZ => "SIGXFSZ, a file grew too large",
            libc::SIGSYS => "SIGSYS, a forbidden system call",
            _ => return write!(f, "was killed by signal {signal}"),
        };
        write!(f, "was killed by signal {signal} ({name})")
    }
}
