//! One look at all of a program's processes and threads.

use std::collections::HashMap;
use std::time::Duration;

use super::procfs::{self, OpenFiles, Schedule};

/// A living process.
pub(super) struct Member {
    pub pid: u32,
    /// The process's living threads. The first thread may have ended before the others.
    pub threads: Vec<u32>,
    resident: u64,
}

/// What a program has used, as of the latest [`look`](Self::look).
#[derive(Default)]
pub(super) struct Tree {
    pub members: Vec<Member>,
    /// Processes and threads. Those that nobody has waited for hold a process id, so they count.
    pub tasks: u64,
    pub cpu: Duration,
    /// The finished waits for a core, of all threads.
    pub waited: Duration,
    /// How many of the program's threads are on a core or waiting for one.
    pub runnable: u64,
    /// The kernel holds a thread back, for a disk or for a lock that another process has.
    pub is_held: bool,
    pub faults: u64,
    /// The page faults that had to wait for a disk.
    pub major_faults: u64,
    /// Threads came or went, so some waits for a core may be missing.
    pub has_changed: bool,
    /// The program had no process left, or a thread went during the look, so `cpu` may be behind.
    pub has_vanished: bool,
    /// How often the program's runnable threads have gone to sleep.
    pub sleeps: u64,
    /// The part of `cpu` in which a virtual machine's host must have had the core.
    pub stolen: Duration,
    schedules: HashMap<u32, Schedule>,
    ran: Duration,
    files: OpenFiles,
}

impl Tree {
    /// Looks at the descendants of `root`, but stops counting above `most_tasks`. A program that is
    /// known to be gone has no root. `period` is how often the referee takes their core from them, if
    /// they have only the one.
    pub(super) fn look(&mut self, root: Option<u32>, most_tasks: u64, period: Option<Duration>) {
        let mut earlier = std::mem::take(&mut self.schedules);
        let had_threads = !earlier.is_empty();
        (self.tasks, self.runnable, self.sleeps) = (0, 0, 0);
        (self.has_changed, self.has_vanished, self.is_held) = (false, false, false);
        self.members.clear();
        let (mut coarse_cpu, mut faults, mut major_faults) = (Duration::ZERO, 0, 0);
        let mut pending = root.map(|root| self.files.children(root, root)).unwrap_or_default();
        while let Some(pid) = pending.pop().filter(|_| self.tasks <= most_tasks) {
            // An orphan can be listed twice, under its old parent and its new one.
            if self.schedules.contains_key(&pid) {
                continue;
            }
            let Some(process) = self.files.stat(pid, None) else { continue };
            self.tasks += process.threads;
            coarse_cpu += process.cpu;
            faults += process.faults;
            major_faults += process.major_faults;
            let mut member = Member { pid, threads: Vec::new(), resident: 0 };
            let threads = if process.threads > 1 { procfs::threads(pid) } else { vec![pid] };
            for thread in threads {
                let own = (thread != pid).then(|| self.files.stat(pid, Some(thread)));
                let Some(stat) = own.as_ref().map_or(Some(&process), Option::as_ref) else {
                    continue;
                };
                self.runnable += u64::from(stat.is_runnable);
                self.is_held |= stat.is_uninterruptible && !procfs::is_in_vfork(pid, thread);
                // A sleeping thread's state shows that it has slept, so only a runnable thread's
                // count of sleeps is read.
                if stat.is_runnable {
                    self.sleeps += procfs::sleeps(pid, thread);
                }
                let before = earlier.remove(&thread);
                self.has_changed |= had_threads && before.is_none();
                self.add_schedule(pid, thread, before.unwrap_or_default(), period);
                if !stat.is_zombie {
                    member.threads.push(thread);
                    member.resident = member.resident.max(stat.resident);
                    pending.extend(self.files.children(pid, thread));
                }
            }
            self.members.extend((!member.threads.is_empty()).then_some(member));
        }
        self.has_changed |= !earlier.is_empty() || self.members.is_empty();
        self.has_vanished |= self.tasks == 0;
        // An open file goes on describing its old thread, even after a new thread has got that
        // thread's number.
        if self.has_changed {
            self.files = OpenFiles::default();
        }
        self.faults = self.faults.max(faults);
        self.major_faults = self.major_faults.max(major_faults);
        // Both figures are lower bounds: `ran` misses what ended between looks, and `coarse_cpu` is
        // rounded down.
        self.cpu = self.cpu.max(self.ran).max(coarse_cpu);
    }

    fn add_schedule(&mut self, pid: u32, thread: u32, before: Schedule, period: Option<Duration>) {
        let now = self.files.schedule(pid, thread);
        self.has_vanished |= now.is_none();
        let now = now.unwrap_or(before);
        self.ran += now.ran.saturating_sub(before.ran);
        self.stolen += period.map_or(Duration::ZERO, |period| stolen(before, now, period));
        self.waited += now.waited.saturating_sub(before.waited);
        self.schedules.insert(thread, now);
    }

    /// Resident bytes, with a shared page counted once for each process that maps it.
    pub(super) fn resident(&self) -> u64 {
        self.members.iter().map(|member| member.resident).sum()
    }

    /// Resident bytes with shared pages counted once. This is slow to read.
    pub(super) fn proportional(&self) -> u64 {
        let share = |member: &Member| match member.size("smaps_rollup", "Pss:") {
            Some(share) => share,
            // The process has either just ended or hidden its maps.
            None => member.size("status", "VmRSS:").unwrap_or(0),
        };
        self.members.iter().map(share).sum()
    }

    /// The most that any one living process has held.
    pub(super) fn largest_peak(&self) -> Option<u64> {
        self.members.iter().filter_map(|member| member.size("status", "VmHWM:")).max()
    }
}

/// CPU time that a thread cannot really have had. The referee shares its core and wakes every
/// `period`, so no turn on that core lasts much longer, unless the host stopped the whole machine.
fn stolen(before: Schedule, now: Schedule, period: Duration) -> Duration {
    const SCHEDULER_TICKS: Duration = Duration::from_millis(10);
    let turns = now.turns.wrapping_sub(before.turns).max(1);
    now.ran
        .saturating_sub(before.ran)
        .saturating_sub((period + SCHEDULER_TICKS).saturating_mul(turns))
}

impl Member {
    /// A size that one of the process's files gives in KiB.
    pub(super) fn size(&self, file: &str, label: &str) -> Option<u64> {
        let path = format!("/proc/{}/task/{}/{file}", self.pid, self.threads[0]);
        Some(procfs::number_in::<u64>(path, label)? * 1024)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_turn_that_is_impossibly_long_is_put_down_to_the_host() {
        let stolen_of = |ms, turns| {
            let now = Schedule { ran: Duration::from_millis(ms), turns, ..Schedule::default() };
            stolen(Schedule::default(), now, Duration::from_millis(2)).as_millis()
        };
        assert_eq!([stolen_of(12, 1), stolen_of(90, 30), stolen_of(90, 1)], [0, 0, 78]);
    }
}
