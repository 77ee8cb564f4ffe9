//! Which cores the workers and their programs run on.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::LazyLock;
use std::thread::Builder;

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// The cores that the referee was given. They are read before any worker narrows its own.
static USABLE: LazyLock<Vec<usize>> =
    LazyLock::new(|| sched_getaffinity(None).map(|set| cores_in(&set)).unwrap_or_default());

fn cores_in(set: &CpuSet) -> Vec<usize> {
    (0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect()
}

pub(crate) fn usable_cores() -> usize {
    USABLE.len().max(1)
}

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
        let start = |share| (share, Builder::new().spawn_scoped(scope, move || map_all(share)));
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

/// Lets a process use this thread's core and those after it, `count` in all.
pub(super) fn give_cores(pid: u32, count: u32) -> io::Result<()> {
    let own = USABLE.iter().position(|&core| core == sched_getcpu()).unwrap_or(0);
    let mut set = CpuSet::new();
    let cores = USABLE.iter().cycle().skip(own).take(usable_cores().min(count as usize));
    cores.for_each(|&core| set.set(core));
    Ok(sched_setaffinity(Pid::from_raw(pid as i32), &set)?)
}

/// Keeps this thread, and the launchers that it starts, on one core until it is dropped.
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
