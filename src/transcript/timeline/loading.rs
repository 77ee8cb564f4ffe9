//! Reads a transcript on a thread of its own, so that a long or unfinished one shows at once.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use super::Timeline;
use crate::Error;
use crate::game::{Games, InputError};
use crate::process::THREAD_STACK;
use crate::transcript::{Reader, Replayer};

/// A timeline that may still be growing. Reading stops when this is dropped.
pub(crate) struct Loading(Arc<Shared>);

struct Shared {
    timeline: Mutex<Timeline>,
    /// Whoever waits for the timeline holds this lock. Without it, the busy reading thread would always
    /// get the timeline first.
    queue: Mutex<()>,
}

impl Loading {
    /// Returns as soon as the header is read.
    pub(crate) fn start(
        open: impl FnOnce() -> Result<Reader<'static>, InputError> + Send + 'static,
        games: &Games,
    ) -> Result<Self, Error> {
        let (sender, opened) = mpsc::channel();
        let games = games.clone();
        std::thread::Builder::new().stack_size(THREAD_STACK).spawn(move || {
            let opened_match =
                open().and_then(|reader| Ok((Replayer::new(&reader.header, &games)?, reader)));
            let (mut replayer, mut reader) = match opened_match {
                Ok(opened_match) => opened_match,
                Err(error) => return drop(sender.send(Err(error))),
            };
            let timeline = Mutex::new(Timeline::new(reader.header.clone(), &replayer));
            let shared = Arc::new(Shared { timeline, queue: Mutex::new(()) });
            let timeline = Arc::downgrade(&shared);
            let _ = sender.send(Ok(Self(shared)));
            loop {
                let event = reader.next_event();
                let Some(timeline) = timeline.upgrade().map(Self) else { return };
                if !timeline.lock().advance(event, reader.seat(), &mut replayer) {
                    return;
                }
            }
        })?;
        Ok(opened.recv().map_err(|_| io::Error::other("the transcript's game failed"))??)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Timeline> {
        let _turn = self.0.queue.lock();
        self.0.timeline.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
