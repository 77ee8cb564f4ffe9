//! Ends every descendant of the launcher, and adds up what they used.

use std::fs::File;
use std::io::Write;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::time::Duration;

use rustix::process::{self, Pid};

use super::protocol::Report;
use crate::process::Exit;
use crate::process::sandbox::signals::send;
use crate::process::watch::procfs;

#[derive(Default)]
pub(super) struct Reaper {
    first: Option<Pid>,
    owns_pid_namespace: bool,
    exit: Option<Exit>,
    cpu: Duration,
    peak_memory: u64,
    /// The processes that have ended since the first did, that one included.
    ended: u64,
}

enum Wait {
    Reaped,
    StillRunning,
    NoChildren,
}

impl Reaper {
    pub(super) fn new(first: Option<Pid>, owns_pid_namespace: bool) -> Self {
        Self { first, owns_pid_namespace, ..Self::default() }
    }

    /// Collects the processes that have ended, and says whether any is left.
    pub(super) fn collect(&mut self) -> bool {
        loop {
            match self.wait(libc::WNOHANG) {
                Wait::Reaped => {}
                Wait::StillRunning => return true,
                Wait::NoChildren => return false,
            }
        }
    }

    pub(super) fn first_has_ended(&self) -> bool {
        self.exit.is_some()
    }

    pub(super) fn finish(mut self) -> Report {
        let ended_by_itself = self.exit.is_some();
        while self.collect() {
            if self.kill_descendants() {
                self.wait(0);
            } else {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        let exit = match self.exit {
            Some(exit) if ended_by_itself || exit != Exit::SIGKILL => exit,
            _ => Exit::Killed,
        };
        let Self { cpu, peak_memory, ended: processes, .. } = self;
        Report { exit, cpu, peak_memory, peak_is_exact: peak_memory > own_peak(), processes }
    }

    /// Says whether any child was killed, and so can be waited for.
    fn kill_descendants(&self) -> bool {
        if self.owns_pid_namespace && process::getpid().is_init() {
            // From a pid namespace's first process, -1 names the other processes of that namespace
            // and no more.
            return send(-1, libc::SIGKILL).is_ok();
        }
        // Orphans become this process's children, so killing children over and over reaches all.
        let mut killed = false;
        for child in procfs::children(std::process::id()) {
            let Some(child) = Pid::from_raw(child as i32) else { continue };
            // A group's signal catches a process that forks and exits faster than it can be listed.
            if let Ok(group) = process::getpgid(Some(child))
                && (group == child || Some(group) == self.first)
            {
                let _ = send(-group.as_raw_pid(), libc::SIGKILL);
            }
            killed |= send(child.as_raw_pid(), libc::SIGKILL).is_ok();
        }
        killed
    }

    fn wait(&mut self, flags: libc::c_int) -> Wait {
        let mut status = 0;
        let mut usage = MaybeUninit::<libc::rusage>::zeroed();
        // The children of other threads are zygotes.
        let flags = flags | libc::__WALL | libc::__WNOTHREAD;
        // SAFETY: both pointers are to local variables of the right types.
        let pid = unsafe { libc::wait4(-1, &mut status, flags, usage.as_mut_ptr()) };
        match pid {
            ..0 => return Wait::NoChildren,
            0 => return Wait::StillRunning,
            _ => {}
        }
        // SAFETY: `usage` holds only integers, and began as zeros.
        let usage = unsafe { usage.assume_init() };
        for time in [usage.ru_utime, usage.ru_stime] {
            self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * 1024);
        if self.exit.is_none() && Pid::from_raw(pid) == self.first {
            self.exit = Some(Exit::from_wait_status(status));
        }
        self.ended += u64::from(self.exit.is_some());
        Wait::Reaped
    }
}

/// Gives back the pages of the code that set the launcher up, and resets its peak through
/// `clear_refs`. Each program starts with that peak, which would hide a small program's own.
pub(super) fn shrink_own_peak(mut clear_refs: File) {
    let maps = procfs::read("/proc/self/maps").unwrap_or_default();
    let code = maps.lines().filter_map(|line| line.split_once(" r-xp ")?.0.split_once('-'));
    for (start, end) in code {
        if let [Ok(start), Ok(end)] = [start, end].map(|text| usize::from_str_radix(text, 16)) {
            split_mapping(start..end);
            // SAFETY: code is never written to, so its pages come back from its file unchanged.
            unsafe { libc::madvise(start as _, end - start, libc::MADV_DONTNEED) };
        }
    }
    let _ = clear_refs.write(b"5");
}

/// A page fault also brings back the pages around it, 64 KiB or more, but never reaches beyond its
/// mapping. So this gives every second piece of the code another `madvise` hint, which makes each
/// piece a mapping of its own.
fn split_mapping(code: Range<usize>) {
    const PIECE: usize = 32 << 10;
    for start in code.clone().step_by(2 * PIECE) {
        // SAFETY: this hint changes only how far the kernel reads ahead.
        unsafe { libc::madvise(start as _, PIECE.min(code.end - start), libc::MADV_RANDOM) };
    }
}

fn own_peak() -> u64 {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: the pointer is to a local variable, which holds only integers and began as zeros.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init()
    };
    // The kernel adds up its counts for each core only now and then.
    usage.ru_maxrss as u64 * 1024 + (512 << 10)
}
