//! Readers of `/proc`. A process can vanish at any moment, so each may find nothing.

use std::fs::{self, File};
use std::path::Path;
use std::str::FromStr;
use std::string::FromUtf8Error;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::io::{pread, retry_on_intr};

pub(in crate::process) fn read(path: impl AsRef<Path>) -> Option<String> {
    read_anew(&File::open(path).ok()?)
}

/// Each read from a file's start gives the present state of things.
fn read_anew(file: &File) -> Option<String> {
    /// `/proc` always fills a buffer this small if it has enough text, so a shorter read has
    /// reached the end.
    const ROOM: usize = 2048;
    let mut bytes = Vec::new();
    loop {
        let offset = bytes.len() as u64;
        bytes.reserve(ROOM);
        let length = retry_on_intr(|| pread(file, spare_capacity(&mut bytes), offset)).ok()?;
        if length == 0 || bytes.len() < ROOM {
            break;
        }
    }
    let lossy = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into();
    Some(String::from_utf8(bytes).unwrap_or_else(lossy))
}

/// The files that every look at a program reads. Opening one costs more than reading it, so the
/// first few stay open.
#[derive(Default)]
pub(super) struct OpenFiles(Vec<(FileName, File)>);

/// A process, one of its threads if the file is that thread's own, and the last part of the path.
type FileName = (u32, Option<u32>, &'static str);

impl OpenFiles {
    const MOST: usize = 16;

    fn read(&mut self, name @ (pid, thread, last): FileName) -> Option<String> {
        if let Some((_, file)) = self.0.iter().find(|(open, _)| *open == name) {
            return read_anew(file);
        }
        let file = File::open(match thread {
            Some(thread) => format!("/proc/{pid}/task/{thread}/{last}"),
            None => format!("/proc/{pid}/{last}"),
        });
        let text = read_anew(file.as_ref().ok()?);
        if self.0.len() < Self::MOST {
            self.0.push((name, file.ok()?));
        }
        text
    }

    /// The `stat` of one thread, or with `None` of the whole process.
    pub(super) fn stat(&mut self, pid: u32, thread: Option<u32>) -> Option<Stat> {
        Stat::parse(&self.read((pid, thread, "stat"))?)
    }

    pub(super) fn schedule(&mut self, pid: u32, thread: u32) -> Option<Schedule> {
        Schedule::parse(&self.read((pid, Some(thread), "schedstat"))?)
    }

    /// The children that one thread started.
    pub(super) fn children(&mut self, pid: u32, thread: u32) -> Vec<u32> {
        static ARE_LISTED: LazyLock<bool> =
            LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
        if *ARE_LISTED {
            let list = self.read((pid, Some(thread), "children")).unwrap_or_default();
            return list.split_whitespace().filter_map(|child| child.parse().ok()).collect();
        }
        let mut all = if thread == pid { numbered_entries("/proc") } else { Vec::new() };
        all.retain(|&other| Stat::of_process(other).is_some_and(|stat| stat.parent == pid));
        all
    }
}

fn numbered_entries(folder: &str) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub(in crate::process) fn threads(pid: u32) -> Vec<u32> {
    numbered_entries(&format!("/proc/{pid}/task"))
}

/// The children that a process's first thread started.
pub(in crate::process) fn children(pid: u32) -> Vec<u32> {
    children_of_thread(pid, pid)
}

pub(in crate::process) fn children_of_thread(pid: u32, thread: u32) -> Vec<u32> {
    OpenFiles::default().children(pid, thread)
}

/// Whether a process's first thread is on a core or waiting for one.
pub(in crate::process) fn is_runnable(pid: u32) -> bool {
    Stat::of_process(pid).is_some_and(|stat| stat.is_runnable)
}

/// Whether one of these signals is in a set that a thread's `status` lists, such as `ShdPnd:`.
pub(in crate::process) fn lists_signal(
    thread: u32,
    set: &str,
    signals: &[libc::c_int],
) -> Option<bool> {
    let mask = u64::from_str_radix(&value_in(format!("/proc/{thread}/status"), set)?, 16).ok()?;
    Some(signals.iter().any(|signal| mask & 1 << (signal - 1) != 0))
}

/// The fields of a `stat` file that the referee uses.
pub(super) struct Stat {
    pub is_runnable: bool,
    /// The thread is in a wait that no signal can interrupt, or waits for the launcher that traces
    /// it.
    pub is_uninterruptible: bool,
    pub is_zombie: bool,
    parent: u32,
    /// The CPU time of all the process's threads, ended ones too, and of the children that it has
    /// waited for.
    pub cpu: Duration,
    /// The page faults of the same threads and children.
    pub faults: u64,
    /// The page faults that had to wait for a disk.
    pub major_faults: u64,
    pub threads: u64,
    pub resident: u64,
}

impl Stat {
    fn of_process(pid: u32) -> Option<Self> {
        OpenFiles::default().stat(pid, None)
    }

    fn parse(text: &str) -> Option<Self> {
        // The name before these fields is the program's to choose, brackets and all.
        let fields: Vec<&str> = text.rsplit_once(") ")?.1.split(' ').take(22).collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
        Some(Self {
            is_runnable: fields[0] == "R",
            is_uninterruptible: matches!(fields[0], "D" | "t"),
            faults: field(10)? + field(11)? + field(12)? + field(13)?,
            major_faults: field(12)? + field(13)?,
            is_zombie: matches!(fields[0], "Z" | "X"),
            parent: field(4)? as u32,
            cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
            threads: field(20)?,
            resident: field(24)? * rustix::param::page_size() as u64,
        })
    }
}

/// A thread's time on a core, and its finished waits for one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Schedule {
    pub ran: Duration,
    pub waited: Duration,
    /// How often the thread was given a core.
    pub turns: u32,
}

impl Schedule {
    pub(super) fn from_file(file: &File) -> Option<Self> {
        Self::parse(&read_anew(file)?)
    }

    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split(' ');
        let mut next = || fields.next()?.trim_end().parse::<u64>().ok();
        let [ran, waited] = [next()?, next()?].map(Duration::from_nanos);
        Some(Self { ran, waited, turns: next()? as u32 })
    }
}

/// The value after `label` in a file of `Label: value` lines.
pub(super) fn labelled<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next())
}

fn value_in(path: impl AsRef<Path>, label: &str) -> Option<String> {
    labelled(&read(path)?, label).map(str::to_owned)
}

/// The number after `label` in a file of `Label: value` lines.
pub(in crate::process) fn number_in<N: FromStr>(path: impl AsRef<Path>, label: &str) -> Option<N> {
    value_in(path, label)?.parse().ok()
}

/// How often a thread has given up its core of its own accord.
pub(super) fn sleeps(pid: u32, thread: u32) -> u64 {
    number_in(format!("/proc/{pid}/task/{thread}/status"), "voluntary_ctxt_switches:").unwrap_or(0)
}

/// Whether a thread is suspended by `vfork`, until its child runs another program or ends.
pub(super) fn is_in_vfork(pid: u32, thread: u32) -> bool {
    let function = read(format!("/proc/{pid}/task/{thread}/wchan")).unwrap_or_default();
    // Which function's name is shown depends on the kernel's version, and on what its compiler
    // inlined.
    let name = function.split('.').next();
    matches!(name, Some("wait_for_vfork_done" | "kernel_clone" | "_do_fork"))
}

/// How many threads on the whole machine are on a core or waiting for one.
pub(in crate::process) fn runnable_on_machine() -> u64 {
    let load = read("/proc/loadavg").unwrap_or_default();
    let running = load.split([' ', '/']).nth(3);
    running.and_then(|count| count.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_file_is_read_to_its_end() {
        let maps = read("/proc/self/smaps").unwrap();
        assert!(maps.len() > 16 << 10 && maps.contains("[stack]"), "{maps}");
    }
}
