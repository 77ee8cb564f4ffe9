//! Works out what a sleeping program is waiting for, from the system call of each thread.

// System calls keep the kernel's names.
#![allow(non_upper_case_globals)]

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::process::{Command, Stdio};
use std::time::Duration;

use libc::*;

use super::procfs;
use super::tree::Member;

/// What the threads of a program are waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Waits {
    /// Input would wake at least one of them.
    pub for_input: bool,
    /// Nothing but input or one another can wake any of them.
    pub untimed: bool,
}

impl Waits {
    const UNKNOWN: Self = Self { for_input: false, untimed: false };
    const UNTIMED: Self = Self { for_input: false, untimed: true };

    /// `stdin` is the inode of the program's input pipe.
    pub(super) fn of(members: &[Member], stdin: u64, ignore_alarm_handler: bool) -> Self {
        let mut all = Self::UNTIMED;
        for member in members {
            for thread in Thread::all_of(member, stdin) {
                all = all.and(thread.waits().unwrap_or(Self::UNKNOWN));
            }
            all.untimed &= !may_have_timer(member.pid, ignore_alarm_handler);
        }
        all
    }

    fn and(self, other: Self) -> Self {
        Self {
            for_input: self.for_input || other.for_input,
            untimed: self.untimed && other.untimed,
        }
    }

    fn timed_if(self, is_timed: bool) -> Self {
        Self { untimed: self.untimed && !is_timed, ..self }
    }
}

/// Whether input would wake a thread of the program.
pub(super) fn is_reading(members: &[Member], stdin: u64) -> bool {
    let mut threads = members.iter().flat_map(|member| Thread::all_of(member, stdin));
    threads.any(|thread| thread.waits().is_some_and(|waits| waits.for_input))
}

/// Whether a thread is seen in a wait that can end by itself, as a judge with a clock of its own is.
pub(super) fn has_timed_wait(members: &[Member]) -> bool {
    let mut threads = members.iter().flat_map(|member| Thread::all_of(member, 0));
    threads.any(|thread| match thread.call() {
        // A read has no timeout, whatever kind of file it is of.
        Some((SYS_read | SYS_readv | SYS_splice | SYS_write | SYS_writev, _)) => false,
        Some(_) => thread.waits().is_some_and(|waits| !waits.untimed),
        None => procfs::read(format!("{}/wchan", thread.folder)).is_some_and(|function| {
            ["poll", "select", "nanosleep", "futex"].iter().any(|name| function.contains(name))
        }),
    })
}

/// A sleep that nothing in the program can cut short, as the sleeper asked the kernel for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Nap {
    /// Its whole length.
    For(Duration),
    /// What is left of it.
    Left(Duration),
}

impl Nap {
    /// The sleep of the one thread that is not waiting for the others, if there is exactly one such
    /// thread.
    pub(super) fn of(members: &[Member], stdin: u64) -> Option<Self> {
        let mut nap = None;
        for member in members {
            for thread in Thread::all_of(member, stdin) {
                match thread.nap() {
                    Some(own) if nap.is_none() => nap = Some(own),
                    _ if thread.waits() == Some(Waits::UNTIMED) => {}
                    _ => return None,
                }
            }
        }
        nap.filter(|_| members.iter().all(|member| !may_have_timer(member.pid, false)))
    }
}

/// Whether a process reads from a pipe of the program's own, as `tee` does in a pipeline.
pub(super) fn is_relay(member: &Member, stdin: u64) -> bool {
    let input = fs::metadata(format!("/proc/{}/task/{}/fd/0", member.pid, member.threads[0]));
    input.is_ok_and(|input| input.file_type().is_fifo() && input.ino() != stdin)
}

/// A file's device and inode.
pub(in crate::process) type FileId = (u64, u64);

/// A thread that sleeps in a read of `file`.
pub(in crate::process) struct BlockedRead {
    pub file: FileId,
    pub stdout: Option<FileId>,
}

pub(super) fn blocked_reads(members: &[Member]) -> Vec<BlockedRead> {
    let read = |thread: Thread| {
        let id = |number: u64| {
            let file = fs::metadata(format!("{}/fd/{}", thread.folder, number as i32)).ok()?;
            Some((file.dev(), file.ino()))
        };
        let (SYS_read | SYS_readv | SYS_splice, [number, ..]) = thread.call()? else { return None };
        Some(BlockedRead { file: id(number)?, stdout: id(1) })
    };
    members.iter().flat_map(|member| Thread::all_of(member, 0)).filter_map(read).collect()
}

/// Whether this machine shows which system call a sleeping child is in.
pub(crate) fn can_see_system_calls() -> bool {
    let child = Command::new("/bin/sh").stdin(Stdio::piped()).spawn();
    child.is_ok_and(|mut child| {
        let is_shown = procfs::read(format!("/proc/{}/syscall", child.id())).is_some();
        child.wait().is_ok() && is_shown
    })
}

/// `/proc` does not show a pending `alarm`, so a handler for one has to stand for it.
fn may_have_timer(pid: u32, ignore_alarm_handler: bool) -> bool {
    if ignore_alarm_handler {
        return false;
    }
    procfs::lists_signal(pid, "SigCgt:", &[SIGALRM]) != Some(false)
        || procfs::read(format!("/proc/{pid}/timers")).is_some_and(|timers| !timers.is_empty())
}

fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).ok()
}

struct Thread {
    folder: String,
    stdin: u64,
}

impl Thread {
    fn all_of(member: &Member, stdin: u64) -> impl Iterator<Item = Self> {
        let folder = |thread| format!("/proc/{}/task/{thread}", member.pid);
        member.threads.iter().map(move |thread| Self { folder: folder(thread), stdin })
    }

    /// The system call that the thread sleeps in, with its first five arguments.
    fn call(&self) -> Option<(c_long, [u64; 5])> {
        let line = procfs::read(format!("{}/syscall", self.folder))?;
        let mut words = line.split_whitespace();
        let call = words.next()?.parse().ok()?;
        let arguments: Vec<u64> = words.filter_map(hexadecimal).collect();
        Some((call, *arguments.first_chunk()?))
    }

    fn nap(&self) -> Option<Nap> {
        let time_at = |address| {
            let bytes = self.memory(address, 16)?;
            let &[seconds, nanos] = bytes.as_chunks().0 else { return None };
            let seconds = Duration::from_secs(u64::from_ne_bytes(seconds));
            seconds.checked_add(Duration::from_nanos(u64::from_ne_bytes(nanos)))
        };
        match self.call()? {
            (SYS_nanosleep, [length, ..]) | (SYS_clock_nanosleep, [_, 0, length, ..]) => {
                time_at(length).map(Nap::For)
            }
            (SYS_clock_nanosleep, [clock, _, end, ..]) if clock == CLOCK_MONOTONIC as u64 => {
                let end = time_at(end)?;
                let now = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
                end.checked_sub(now.try_into().ok()?).map(Nap::Left)
            }
            _ => None,
        }
    }

    fn waits(&self) -> Option<Waits> {
        let Some((call, [first, second, third, fourth, fifth])) = self.call() else {
            return self.waits_by_kernel_function();
        };
        let has_timeout = |milliseconds: u64| milliseconds as i32 >= 0;
        Some(match call {
            SYS_read | SYS_readv | SYS_splice => self.file(first),
            SYS_wait4 | SYS_waitid | SYS_rt_sigsuspend => Waits::UNTIMED,
            SYS_futex => Waits::UNTIMED.timed_if(fourth != 0),
            SYS_ppoll => self.poll(first, second)?.timed_if(third != 0),
            SYS_pselect6 => self.select(first, second)?.timed_if(fifth != 0),
            SYS_epoll_pwait => self.epoll(first)?.timed_if(has_timeout(fourth)),
            SYS_epoll_pwait2 => self.epoll(first)?.timed_if(fourth != 0),
            #[cfg(target_arch = "x86_64")]
            SYS_pause => Waits::UNTIMED,
            #[cfg(target_arch = "x86_64")]
            SYS_poll => self.poll(first, second)?.timed_if(has_timeout(third)),
            #[cfg(target_arch = "x86_64")]
            SYS_select => self.select(first, second)?.timed_if(fifth != 0),
            #[cfg(target_arch = "x86_64")]
            SYS_epoll_wait => self.epoll(first)?.timed_if(has_timeout(fourth)),
            _ => Waits::UNKNOWN,
        })
    }

    /// Where tracing is restricted, only the name of the function that a thread sleeps in can be
    /// read. That does not say which file the thread waits for, so stdin is assumed.
    fn waits_by_kernel_function(&self) -> Option<Waits> {
        let function = procfs::read(format!("{}/wchan", self.folder))?;
        let is_one_of = |names: &[&str]| names.iter().any(|name| function.contains(name));
        Some(if is_one_of(&["pipe_read", "pipe_wait"]) {
            Waits { untimed: true, ..self.file(0) }
        } else if is_one_of(&["do_wait", "sigsuspend"]) {
            Waits::UNTIMED
        } else if is_one_of(&["poll", "select"]) {
            self.file(0).timed_if(true)
        } else {
            Waits::UNKNOWN
        })
    }

    /// Only the program itself can write to its other pipes and event counters.
    fn file(&self, number: u64) -> Waits {
        let link = format!("{}/fd/{}", self.folder, number as i32);
        let Ok(target) = fs::read_link(&link) else { return Waits::UNKNOWN };
        match target.to_string_lossy().as_ref() {
            "anon_inode:[eventfd]" => Waits::UNTIMED,
            pipe if pipe.starts_with("pipe:") => Waits {
                for_input: fs::metadata(link).is_ok_and(|pipe| pipe.ino() == self.stdin),
                untimed: true,
            },
            _ if fs::metadata(link).is_ok_and(|file| file.file_type().is_fifo()) => Waits::UNTIMED,
            _ => Waits::UNKNOWN,
        }
    }

    fn files(&self, numbers: impl Iterator<Item = u64>) -> Waits {
        numbers.map(|number| self.file(number)).fold(Waits::UNTIMED, Waits::and)
    }

    fn epoll(&self, number: u64) -> Option<Waits> {
        let list = procfs::read(format!("{}/fdinfo/{}", self.folder, number as i32))?;
        Some(
            self.files(
                list.lines().filter_map(|line| procfs::labelled(line, "tfd:")?.parse().ok()),
            ),
        )
    }

    fn poll(&self, address: u64, count: u64) -> Option<Waits> {
        let entries =
            self.memory(address, (count as u32 as usize).checked_mul(size_of::<pollfd>())?)?;
        let entries = entries.as_chunks::<{ size_of::<pollfd>() }>().0.iter();
        let numbers = entries.map(|&[a, b, c, d, ..]| i32::from_ne_bytes([a, b, c, d]));
        Some(self.files(numbers.filter_map(|number| number.try_into().ok())))
    }

    fn select(&self, count: u64, readable: u64) -> Option<Waits> {
        let count = count as u32 as usize;
        let bits = self.memory(readable, count.div_ceil(8))?;
        let numbers = (0..count).filter(|number| bits[number / 8] >> (number % 8) & 1 == 1);
        Some(self.files(numbers.map(|number| number as u64)))
    }

    fn memory(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = (length <= 8 << 10).then(|| vec![0; length])?;
        File::open(format!("{}/mem", self.folder)).ok()?.read_exact_at(&mut bytes, address).ok()?;
        Some(bytes)
    }
}
