//! Workers on threads of their own, and one dispatcher that orders what they report.

use std::io;
use std::time::Duration;

use tokio::sync::mpsc;

use crate::process::{Interrupt, runtime};

/// What the dispatcher hands to its caller.
pub(crate) enum Event<R> {
    Report(R),
    /// Comes four times a second, for a progress display.
    Tick,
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
