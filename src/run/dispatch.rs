//! Workers on threads of their own, and one dispatcher that orders what they report.

use std::io;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use crate::process::Interrupt;

/// What the dispatcher hands to its caller.
pub(crate) enum Event<R> {
    Report(R),
    /// Comes four times a second, for a progress display.
    Tick,
}

pub(crate) fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

/// Runs `worker` on `jobs` threads until each returns. `handle` sees their reports one at a time;
/// if it fails, the workers' matches are interrupted.
pub(crate) fn dispatch<R: Send>(
    jobs: usize,
    interrupt: &Interrupt,
    worker: impl Fn(&dyn Fn(R)) + Sync,
    mut handle: impl FnMut(Event<R>) -> io::Result<()>,
) -> io::Result<()> {
    let runtime = runtime()?;
    let (sender, mut reports) = mpsc::channel(1024);
    std::thread::scope(|scope| {
        let worker = &worker;
        let started = (0..jobs).try_for_each(|_| {
            let sender = sender.clone();
            let work = move || worker(&|report| drop(sender.blocking_send(report)));
            std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).map(drop)
        });
        drop(sender);
        let handled = started.and_then(|()| {
            runtime.block_on(async {
                let mut ticks = tokio::time::interval(Duration::from_millis(250));
                loop {
                    tokio::select! {
                        report = reports.recv() => match report {
                            Some(report) => handle(Event::Report(report))?,
                            None => return interrupt.check(),
                        },
                        _ = ticks.tick() => handle(Event::Tick)?,
                    }
                }
            })
        });
        reports.close();
        handled.inspect_err(|_| interrupt.raise())
    })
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
