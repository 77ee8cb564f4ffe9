//! Works out what a sleeping program is waiting for, from the system call of each thread.

// System calls keep the kernel's names.
#![allow(non_upper_case_globals)]

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};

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
            let threads = member.threads.iter();
            let threads = threads.map(|thread| format!("/proc/{}/task/{thread}", member.pid));
            for folder in threads {
                all = all.and(Thread { folder, stdin }.waits().unwrap_or(Self::UNKNOWN));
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

/// `/proc` does not show a pending `alarm`, so a handler for one has to stand for it.
fn may_have_timer(pid: u32, ignore_alarm_handler: bool) -> bool {
    if ignore_alarm_handler {
        return false;
    }
    let status = procfs::read(format!("/proc/{pid}/status")).unwrap_or_default();
    let caught = procfs::labelled(&status, "SigCgt:").and_then(hexadecimal);
    caught.is_none_or(|mask| mask >> (SIGALRM - 1) & 1 == 1)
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
    fn waits(&self) -> Option<Waits> {
        let line = procfs::read(format!("{}/syscall", self.folder))?;
        let mut words = line.split_whitespace();
        let call: c_long = words.next()?.parse().ok()?;
        let arguments: Vec<u64> = words.filter_map(hexadecimal).collect();
        let &[first, second, third, fourth, fifth, ..] = arguments.as_slice() else { return None };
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
