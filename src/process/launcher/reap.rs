//! Ends every descendant of the launcher, and adds up what they used.

use std::mem::MaybeUninit;
use std::time::Duration;

use rustix::process::{self, Pid, Signal};

use super::protocol::Report;
use crate::process::Exit;
use crate::process::watch::procfs;

pub(super) struct Reaper {
    first: Option<Pid>,
    owns_pid_namespace: bool,
    exit: Option<Exit>,
    cpu: Duration,
    peak_memory: u64,
}

enum Wait {
    Reaped,
    StillRunning,
    NoChildren,
}

impl Reaper {
    pub(super) fn new(first: Option<Pid>, owns_pid_namespace: bool) -> Self {
        Self { first, owns_pid_namespace, exit: None, cpu: Duration::ZERO, peak_memory: 0 }
    }

    pub(super) fn first_has_ended(&mut self) -> bool {
        while self.exit.is_none() && matches!(self.wait(libc::WNOHANG), Wait::Reaped) {}
        self.exit.is_some()
    }

    pub(super) fn finish(mut self) -> Report {
        let ended_by_itself = self.exit.is_some();
        let mut processes = u64::from(ended_by_itself);
        loop {
            match self.wait(libc::WNOHANG) {
                Wait::NoChildren => break,
                Wait::Reaped => processes += 1,
                Wait::StillRunning if self.kill_descendants() => {
                    processes += u64::from(matches!(self.wait(0), Wait::Reaped));
                }
                Wait::StillRunning => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        let exit = match self.exit {
            Some(exit) if ended_by_itself || exit != Exit::SIGKILL => exit,
            _ => Exit::Killed,
        };
        let Self { cpu, peak_memory, .. } = self;
        Report { exit, cpu, peak_memory, peak_is_exact: peak_memory > own_peak(), processes }
    }

    /// Says whether any child was killed, and so can be waited for.
    fn kill_descendants(&self) -> bool {
        if self.owns_pid_namespace && process::getpid().is_init() {
            // SAFETY: the call takes no pointer. From a pid namespace's first process, -1 names
            // the other processes of that namespace and no more.
            return unsafe { libc::kill(-1, libc::SIGKILL) } == 0;
        }
        // Orphans become this process's children, so killing children over and over reaches all.
        let mut killed = false;
        for child in procfs::children(std::process::id(), std::process::id()) {
            let Some(child) = Pid::from_raw(child as i32) else { continue };
            // A group's signal catches a process that forks and exits faster than it can be listed.
            if let Ok(group) = process::getpgid(Some(child))
                && (group == child || Some(group) == self.first)
            {
                let _ = process::kill_process_group(group, Signal::KILL);
            }
            killed |= process::kill_process(child, Signal::KILL).is_ok();
        }
        killed
    }

    fn wait(&mut self, flags: libc::c_int) -> Wait {
        let mut status = 0;
        let mut usage = MaybeUninit::<libc::rusage>::zeroed();
        // SAFETY: both pointers are to local variables of the right types.
        let pid = unsafe { libc::wait4(-1, &mut status, flags | libc::__WALL, usage.as_mut_ptr()) };
        match pid {
            ..0 => return Wait::NoChildren,
            0 => return Wait::StillRunning,
            _ => {}
        }
        // SAFETY: it holds only integers, and began as zeros.
        let usage = unsafe { usage.assume_init() };
        for time in [usage.ru_utime, usage.ru_stime] {
            self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * 1024);
        if self.exit.is_none() && Pid::from_raw(pid) == self.first {
            self.exit = Some(Exit::from_wait_status(status));
        }
        Wait::Reaped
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
