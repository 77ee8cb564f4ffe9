use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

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
        let allowed = sched_getaffinity(None).ok()?;
        let mut cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&n| allowed.is_set(n)).collect();
        // The kernel has just chosen the current core, so it is likely an idle one.
        let current = cores.iter().position(|&core| core == sched_getcpu());
        cores.rotate_left(current.unwrap_or(0));
        let mut seats = (0..64).flat_map(|seat| cores.iter().map(move |&core| (core, seat)));
        let (core, claim) = seats.find_map(|(core, seat)| Some((core, take_seat(core, seat)?)))?;
        let mut only = CpuSet::new();
        only.set(core);
        sched_setaffinity(None, &only).ok()?;
        tracing::debug!(core, "worker pinned");
        Some(Self { allowed, _claim: claim })
    }
}

/// An abstract socket's name is a lock that needs no file and ends with its holder.
fn take_seat(core: usize, seat: usize) -> Option<UnixDatagram> {
    let name = SocketAddr::from_abstract_name(format!("referee-core-{core}-{seat}")).ok()?;
    UnixDatagram::bind_addr(&name).ok()
}

impl Drop for Core {
    fn drop(&mut self) {
        let _ = sched_setaffinity(None, &self.allowed);
    }
}
