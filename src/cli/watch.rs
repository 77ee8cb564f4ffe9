//! Shows a match while it is played. The viewer only reads a copy of the transcript.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::human::HumanSeat;
use super::output::notice;
use super::status;
use crate::Error;
use crate::game::Games;
use crate::process::{Interrupt, Terminal};
use crate::report::terminal::{self, Start};
use crate::transcript::{Loading, Reader, spool};

/// Runs `play`, which writes a transcript to its argument, beside a viewer, or beside the
/// screen of a person who has a seat.
pub(super) fn watch<T>(
    games: &Games,
    interrupt: &Interrupt,
    person: Option<&HumanSeat>,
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
        match person {
            _ if interrupt.is_raised() => {}
            Some(person) => person.play(terminal, &timeline)?,
            None => terminal::view(terminal, &timeline, Start::Live, None)?,
        }
        // A person who leaves gives up, which ends the match with a result.
        let is_signalled = pass_on_signal();
        if person.is_some() {
            return Ok(());
        } else if is_signalled {
            interrupt.raise();
        } else if !is_over.load(Ordering::SeqCst) && !interrupt.is_raised() {
            notice("the match goes on unwatched; Ctrl-C ends it");
        }
        Ok::<_, Error>(())
    };
    std::thread::scope(|scope| {
        // Started first, since a thread that is started from a worker shares the program's core.
        let viewer = std::thread::Builder::new().spawn_scoped(scope, || {
            let shown = show();
            while let Some(person) = person.filter(|_| !is_over.load(Ordering::SeqCst)) {
                person.leave();
                std::thread::sleep(Duration::from_millis(10));
            }
            shown
        })?;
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
