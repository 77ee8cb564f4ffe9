//! Shows a match while it is played. The viewer only reads a copy of the transcript.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::output::notice;
use super::status;
use crate::Error;
use crate::game::Games;
use crate::process::{Interrupt, Terminal};
use crate::report::terminal::{self, Start};
use crate::transcript::{Loading, Reader, spool};

/// Runs `play`, which writes a transcript to its argument, beside a viewer.
pub(super) fn watch<T>(
    games: &Games,
    interrupt: &Interrupt,
    play: impl FnOnce(&mut dyn Write) -> T,
) -> io::Result<T> {
    let Some(terminal) = Terminal::find() else {
        notice("--watch needs a terminal, so the match is played without it");
        return Ok(play(&mut io::sink()));
    };
    let (inlet, outlet) = spool()?;
    let is_over = AtomicBool::new(false);
    let show = || {
        let timeline = Loading::start(move || Reader::new(outlet), games)?;
        if !interrupt.is_raised() {
            terminal::view(terminal, &timeline, Start::Live)?;
        }
        if pass_on_signal() {
            interrupt.raise();
        } else if !is_over.load(Ordering::SeqCst) && !interrupt.is_raised() {
            notice("the match goes on unwatched; Ctrl-C ends it");
        }
        Ok::<_, Error>(())
    };
    std::thread::scope(|scope| {
        // Started first, since a thread that is started from an worker shares the program's core.
        let viewer = std::thread::Builder::new().spawn_scoped(scope, show)?;
        let played = play(&mut { inlet });
        is_over.store(true, Ordering::SeqCst);
        if let Ok(Err(error)) = viewer.join() {
            notice(format!("the match could not be shown: {error}"));
        }
        Ok(played)
    })
}

/// Has the command exit by the signal that closed the viewer, and says whether one did.
pub(super) fn pass_on_signal() -> bool {
    Terminal::ending_signal().map(status::end_by).is_some()
}
