//! Keeps a program's signals among its own processes, where the kernel will not do that.
//!
//! Without a pid namespace or Landlock's scopes, the filter stops each call that aims a signal, and
//! the call goes on only if its target is the program's own. The target is a number in a register,
//! so the program cannot change it between the check and the call.

// System calls keep the kernel's names.
#![allow(non_upper_case_globals)]

use std::sync::LazyLock;

use libc::*;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, getpgid, pidfd_open};

use crate::process::watch::procfs::{self, number_in};

/// The launcher lives under the same filter as its programs. The filter lets a `kill` through at
/// once if its unused third argument is this number, which no program can read or guess.
pub(in crate::process) static LAUNCHER_PASS: LazyLock<u64> = LazyLock::new(|| {
    let mut bytes = [0; 8];
    // SAFETY: the buffer outlives the call, and the length is the buffer's own.
    let filled = unsafe { getrandom(bytes.as_mut_ptr().cast(), bytes.len(), 0) };
    assert_eq!(filled, 8, "the kernel gives a few random bytes whole");
    u64::from_ne_bytes(bytes)
});

/// A system call that the filter has stopped.
pub(in crate::process) struct Call {
    /// The thread that made it.
    pub caller: u32,
    pub number: c_long,
    pub arguments: [u64; 6],
}

/// Whom a call would signal, now or later.
#[derive(Debug, PartialEq, Eq)]
enum Target {
    /// The caller's own group, or nobody.
    Harmless,
    /// A process, or the process of a thread.
    Process(u32),
    Group(u32),
    /// Every process of the user, or a target that cannot be told.
    Unknown,
}

impl Call {
    /// Refuses the call unless it aims at the program that the launcher `server` runs. An outside
    /// process seems not to exist, as in a pid namespace.
    pub(in crate::process) fn check(&self, server: u32) -> Result<(), Errno> {
        let family = Family { caller: self.caller, server };
        // A look through `/proc` can miss a process while another one ends, so it is repeated.
        let is_own = (0..3).any(|_| match self.target() {
            Target::Harmless => true,
            Target::Process(pid) => family.has_process(pid),
            Target::Group(group) => family.has_group(group),
            Target::Unknown => false,
        });
        if is_own { Ok(()) } else { Err(Errno::SRCH) }
    }

    fn target(&self) -> Target {
        // The kernel reads only the low half of each of these registers.
        let [first, second, third, ..] = self.arguments.map(|argument| argument as i32);
        let process_or_group = |id: i32| match id {
            0 => Target::Harmless,
            -1 => Target::Unknown,
            1.. => Target::Process(id.unsigned_abs()),
            _ => Target::Group(id.unsigned_abs()),
        };
        match self.number {
            SYS_kill => process_or_group(first),
            SYS_fcntl if second == F_SETOWN => process_or_group(third),
            SYS_tkill | SYS_tgkill | SYS_rt_sigqueueinfo | SYS_rt_tgsigqueueinfo if first > 0 => {
                Target::Process(first.unsigned_abs())
            }
            // A program that joined an outside group could signal that group as its own.
            SYS_setpgid if second > 0 => Target::Group(second.unsigned_abs()),
            SYS_pidfd_send_signal => {
                process_of_file(self.caller, first).map_or(Target::Unknown, Target::Process)
            }
            _ => Target::Unknown,
        }
    }

    /// Makes a call through a pidfd in the caller's place, and gives `None` for any other call.
    /// If the caller itself went on, another of its threads could swap the file after the check.
    pub(in crate::process) fn send_for_caller(&self, server: u32) -> Option<Result<(), Errno>> {
        let [_, signal, details, flags, ..] = self.arguments;
        let family = Family { caller: self.caller, server };
        (self.number == SYS_pidfd_send_signal).then(|| match self.target() {
            _ if details != 0 || flags as u32 != 0 => Err(Errno::INVAL),
            Target::Process(pid) if family.has_process(pid) => send(pid as i32, signal as c_int),
            _ => Err(Errno::SRCH),
        })
    }

    /// Makes a checked `kill` that ends another process, and waits a little for that end. It gives
    /// `None` for any other call.
    ///
    /// A signal can interrupt a call that waits for the referee. In a shell's `kill A B`, the
    /// `SIGCHLD` of A would then make the call for B fail, which no shell expects.
    pub(super) fn kill_for_caller(&self) -> Option<Result<(), Errno>> {
        const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
        let signal = self.arguments[1] as c_int;
        let (SYS_kill, Target::Process(pid), SIGKILL | SIGTERM | SIGINT | SIGHUP) =
            (self.number, self.target(), signal)
        else {
            return None;
        };
        // A process that takes the signal could see that the referee has sent it.
        let is_taken = ["SigCgt:", "SigBlk:"].iter().any(|set| is_in_set(pid, set, signal));
        if is_taken || is_thread_of(self.caller, pid) || !is_in_set(self.caller, "SigCgt:", SIGCHLD)
        {
            return None;
        }
        let end = pidfd_open(Pid::from_raw(pid as i32)?, PidfdFlags::empty()).ok()?;
        let sent = send(pid as i32, signal);
        // The kernel turns any fatal signal into a `SIGKILL` for each thread.
        if is_in_set(pid, "SigPnd:", SIGKILL) || is_dying(pid) {
            let _ = rustix::event::poll(&mut [PollFd::new(&end, PollFlags::IN)], Some(&PATIENCE));
        }
        Some(sent)
    }
}

/// Like `kill`, but the filter does not stop it.
pub(in crate::process) fn send(target: pid_t, signal: c_int) -> Result<(), Errno> {
    // SAFETY: the call takes no pointer.
    match unsafe { syscall(SYS_kill, target, signal, *LAUNCHER_PASS) } {
        ..0 => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::PERM)),
        _ => Ok(()),
    }
}

/// The processes that a thread may signal: its own descendants, and the launcher's present
/// program. The launcher itself and its zygotes are not among them.
struct Family {
    caller: u32,
    server: u32,
}

impl Family {
    fn has_process(&self, pid: u32) -> bool {
        let mut member = pid;
        while !is_thread_of(self.caller, member) {
            let status = format!("/proc/{member}/status");
            match (number_in(&status, "PPid:"), number_in(&status, "Tgid:")) {
                (Some(parent), Some(process)) if parent == self.server => {
                    return procfs::children(self.server).contains(&process);
                }
                (Some(parent @ 1..), _) => member = parent,
                _ => return false,
            }
        }
        true
    }

    /// No member ever joins an outside group, so a group with one member holds only members.
    fn has_group(&self, group: u32) -> bool {
        let is_in_group = |pid: u32| {
            let found = Pid::from_raw(pid as i32).and_then(|pid| getpgid(Some(pid)).ok());
            found.is_some_and(|found| found.as_raw_pid() as u32 == group)
        };
        // A group has the number of the process that made it, or that is about to.
        if is_in_group(self.caller) || self.has_process(group) {
            return true;
        }
        let mut pending = procfs::children(self.server);
        while let Some(pid) = pending.pop() {
            if is_in_group(pid) {
                return true;
            }
            let threads = procfs::threads(pid).into_iter();
            pending.extend(threads.flat_map(|thread| procfs::children_of_thread(pid, thread)));
        }
        false
    }
}

/// The process that a thread's open pidfd stands for, unless that process is gone.
fn process_of_file(thread: u32, file: c_int) -> Option<u32> {
    number_in(format!("/proc/{thread}/fdinfo/{file}"), "Pid:").filter(|&pid| pid > 0)
}

fn is_thread_of(thread: u32, pid: u32) -> bool {
    std::fs::exists(format!("/proc/{pid}/task/{thread}")).unwrap_or(false)
}

/// Whether a signal is in one of the sets that a thread's `status` lists.
fn is_in_set(thread: u32, label: &str, signal: c_int) -> bool {
    procfs::lists_signal(thread, label, &[signal]) == Some(true)
}

/// Whether a process has taken a fatal signal, and is on its way out.
fn is_dying(pid: u32) -> bool {
    /// The kernel's flag for a thread that a fatal signal has reached.
    const SIGNALED: u32 = 0x400;
    let stat = procfs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
    let flags = stat.rsplit_once(") ").and_then(|(_, rest)| rest.split(' ').nth(6)?.parse().ok());
    flags.unwrap_or(0) & SIGNALED != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_read_as_the_kernel_reads_it() {
        let word = |number: i32| number as u64;
        for (number, [first, second, third], target) in [
            (SYS_kill, [7, 9, 0], Target::Process(7)),
            (SYS_kill, [1 << 32 | 7, 9, 0], Target::Process(7)),
            (SYS_kill, [word(-7), 9, 0], Target::Group(7)),
            (SYS_kill, [word(-1), 9, 0], Target::Unknown),
            (SYS_kill, [u32::MAX.into(), 9, 0], Target::Unknown),
            (SYS_kill, [word(i32::MIN), 9, 0], Target::Group(1 << 31)),
            (SYS_tgkill, [word(-7), 8, 9], Target::Unknown),
            (SYS_fcntl, [3, word(F_SETOWN), word(-7)], Target::Group(7)),
            (SYS_fcntl, [3, word(F_SETOWN), 0], Target::Harmless),
            (SYS_setpgid, [0, 7, 0], Target::Group(7)),
            (SYS_read, [0, 0, 0], Target::Unknown),
        ] {
            let call = Call { caller: 0, number, arguments: [first, second, third, 0, 0, 0] };
            assert_eq!(call.target(), target, "call {number} on {first:#x}");
        }
    }

    #[test]
    fn a_signal_to_every_process_is_refused() {
        let (caller, arguments) = (std::process::id(), [u64::MAX, 9, 0, 0, 0, 0]);
        assert_eq!(Call { caller, number: SYS_kill, arguments }.check(caller), Err(Errno::SRCH));
    }
}
