//! Reads a transcript on a thread of its own, so that a long or unfinished one shows at once.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use super::Reel;
use crate::Error;
use crate::game::{Games, InputError};
use crate::transcript::{Reader, Stage};

/// A reel that may still be growing. Reading stops when this is dropped.
pub(crate) struct Loading(Arc<Shared>);

struct Shared {
    reel: Mutex<Reel>,
    /// Held while waiting for the reel, or the busy reader would take it again first, every time.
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
        std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let staged =
                open().and_then(|reader| Ok((Stage::new(&reader.header, &games)?, reader)));
            let (mut stage, mut reader) = match staged {
                Ok(staged) => staged,
                Err(error) => return drop(sender.send(Err(error))),
            };
            let reel = Mutex::new(Reel::new(reader.header.clone(), &stage));
            let shared = Arc::new(Shared { reel, queue: Mutex::new(()) });
            let reel = Arc::downgrade(&shared);
            let _ = sender.send(Ok(Self(shared)));
            loop {
                let event = reader.next_event();
                let Some(reel) = reel.upgrade().map(Self) else { return };
                if !reel.lock().advance(event, &mut stage) {
                    return;
                }
            }
        })?;
        Ok(opened.recv().map_err(|_| io::Error::other("the transcript's game failed"))??)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Reel> {
        let _turn = self.0.queue.lock();
        self.0.reel.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
