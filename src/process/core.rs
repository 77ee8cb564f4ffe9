//! Which cores the workers and their programs run on.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::LazyLock;
use std::thread::Builder;
use std::time::{Duration, Instant};

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::Launcher;
use super::watch::{self, procfs};

/// The cores that the referee was given. They are read before any worker narrows its own.
static USABLE: LazyLock<Vec<usize>> =
    LazyLock::new(|| sched_getaffinity(None).map(|set| cores_in(&set)).unwrap_or_default());

fn cores_in(set: &CpuSet) -> Vec<usize> {
    (0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect()
}

pub(crate) fn usable_cores() -> usize {
    USABLE.len().max(1)
}

/// The stack of a thread that runs a game, which is as large as a main thread's.
pub(crate) const THREAD_STACK: usize = 8 << 20;

/// Maps the items in order, sharing them among all cores if they are many.
pub(crate) fn map_on_all_cores<T: Sync, R: Send>(
    items: &[T],
    map: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    /// Fewer quick items than this are not worth a thread.
    const FEWEST: usize = 64;
    let map_all = |share: &[T]| Vec::from_iter(share.iter().map(&map));
    let mut shares = items.chunks(items.len().div_ceil(usable_cores()).max(FEWEST));
    std::thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        // A game's own code may run here, and must find as much stack as in a match.
        let thread = || Builder::new().stack_size(THREAD_STACK);
        let start = |share| (share, thread().spawn_scoped(scope, move || map_all(share)));
        let others = Vec::from_iter(shares.map(start));
        let mut results = map_all(own);
        for (share, thread) in others {
            results.extend(match thread {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => map_all(share),
            });
        }
        results
    })
}

/// Lets a process use `count` cores, from the one that is `offset` places after this thread's.
pub(super) fn give_cores(pid: u32, offset: usize, count: u32) -> io::Result<()> {
    let own = USABLE.iter().position(|&core| core == sched_getcpu()).unwrap_or(0);
    let mut set = CpuSet::new();
    let cores = USABLE.iter().cycle().skip(own + offset).take(usable_cores().min(count as usize));
    cores.for_each(|&core| set.set(core));
    Ok(sched_setaffinity(Pid::from_raw(pid as i32), &set)?)
}

impl Launcher {
    /// Runs this launcher's programs on `count` cores, from the one that is `offset` places after
    /// this thread's. This lasts for as long as the launcher does.
    pub(crate) fn move_apart(&mut self, offset: usize, count: u32) -> io::Result<()> {
        self.is_apart = true;
        give_cores(self.server_pid, offset, count)
    }

    pub(crate) fn use_all_cores(&mut self) -> io::Result<()> {
        self.move_apart(0, u32::MAX)
    }
}

/// Lets this thread use every core until the value is dropped.
pub(crate) struct Roaming {
    home: CpuSet,
}

impl Roaming {
    pub(crate) fn begin() -> io::Result<Self> {
        let home = sched_getaffinity(None)?;
        // The pid 0 stands for this thread.
        give_cores(0, 0, u32::MAX)?;
        Ok(Self { home })
    }
}

impl Drop for Roaming {
    fn drop(&mut self) {
        let _ = sched_setaffinity(None, &self.home);
    }
}

/// Whether other programs want far more cores than there are. `own_threads` are not counted among
/// them.
pub(super) fn is_crowded(own_threads: u64) -> bool {
    procfs::runnable_on_machine().saturating_sub(own_threads) > 2 * usable_cores() as u64
}

/// Whether this thread gets its core when it wants it. The thread computes for a moment to find
/// out.
pub(crate) fn has_room() -> bool {
    const TRIAL: Duration = Duration::from_millis(30);
    let (began, before) = (Instant::now(), watch::referee_cpu());
    while began.elapsed() < TRIAL {
        std::hint::spin_loop();
    }
    (watch::referee_cpu() - before) * 10 >= began.elapsed() * 9
}

/// Keeps this thread, and the launchers that it starts, on one core until the value is dropped.
///
/// A move costs half as much when both sides share a core, and a program that sees one core starts
/// the same threads on every machine.
pub(crate) struct Core {
    allowed: CpuSet,
    _claim: UnixDatagram,
}

impl Core {
    /// Takes the core that the fewest workers of any referee on this machine have taken.
    pub(crate) fn claim() -> Option<Self> {
        LazyLock::force(&USABLE);
        let allowed = sched_getaffinity(None).ok()?;
        let mut cores = cores_in(&allowed);
        // The kernel has just chosen the current core, so it is likely an idle one.
        let current = cores.iter().position(|&core| core == sched_getcpu());
        cores.rotate_left(current.unwrap_or(0));
        let mut slots = (0..64).flat_map(|slot| cores.iter().map(move |&core| (core, slot)));
        let (core, claim) = slots.find_map(|(core, slot)| Some((core, take_slot(core, slot)?)))?;
        let mut only = CpuSet::new();
        only.set(core);
        sched_setaffinity(None, &only).ok()?;
        tracing::debug!(core, "worker pinned");
        Some(Self { allowed, _claim: claim })
    }
}

/// An abstract socket's name is a lock that needs no file and ends with its holder.
fn take_slot(core: usize, slot: usize) -> Option<UnixDatagram> {
    let name = SocketAddr::from_abstract_name(format!("referee-core-{core}-{slot}")).ok()?;
    UnixDatagram::bind_addr(&name).ok()
}

impl Drop for Core {
    fn drop(&mut self) {
        let _ = sched_setaffinity(None, &self.allowed);
    }
}
