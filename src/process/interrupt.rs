//! Stops matches when the user presses Ctrl-C, or the system asks the referee to end.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tokio::signal::unix::{SignalKind, signal};

/// Tells running matches to stop. Each notices within a tick, and fails with `Interrupted`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Interrupt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    raised_at: OnceLock<Instant>,
    is_broadcast: AtomicBool,
}

impl Interrupt {
    pub(crate) fn raise(&self) {
        self.0.raised_at.get_or_init(Instant::now);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.raised_at().is_some()
    }

    pub(crate) fn raised_at(&self) -> Option<Instant> {
        self.0.raised_at.get().copied()
    }

    pub(super) fn note_broadcast(&self) {
        self.0.is_broadcast.store(true, Ordering::Relaxed);
    }

    /// Whether the programs were signalled as well, as Slurm and a shutdown do. That is known once
    /// their launchers have been dropped.
    pub(crate) fn is_broadcast(&self) -> bool {
        self.0.is_broadcast.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> io::Result<()> {
        if self.is_raised() {
            return Err(io::Error::new(io::ErrorKind::Interrupted, "interrupted"));
        }
        Ok(())
    }
}

/// A runtime for one thread, with timers, signals and child processes.
pub(crate) fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

/// On Ctrl-C or SIGTERM, calls `handle` with the signal's number, on a thread of its own.
pub(crate) fn on_signal(handle: impl FnOnce(i32) + Send + 'static) -> io::Result<()> {
    let runtime = runtime()?;
    let kinds = [SignalKind::interrupt(), SignalKind::terminate()];
    let (mut first, mut second) =
        runtime.block_on(async { io::Result::Ok((signal(kinds[0])?, signal(kinds[1])?)) })?;
    std::thread::Builder::new().spawn(move || {
        let kind = runtime.block_on(async {
            tokio::select! {
                _ = first.recv() => kinds[0],
                _ = second.recv() => kinds[1],
            }
        });
        handle(kind.as_raw_value());
    })?;
    Ok(())
}

/// Makes a write beyond `ulimit -f` fail as on a full disk. Launchers undo this for their programs.
pub(crate) fn survive_file_size_limit() {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}
