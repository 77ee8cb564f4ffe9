//! Each entrant's share of the server, so that none can slow it for the others. All who are not signed in
//! have one share between them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::reply::Failure;

/// Past a burst of `BURST`, an entrant's requests are answered this far apart.
const REQUEST_GAP: Duration = Duration::from_millis(10);
const BURST: u32 = 200;
/// After costly work, its party's next such work waits this many times as long.
const PAUSE_PER_WORK: u32 = 3;
/// How many entrants' costly work is done at once.
const WORKERS: usize = 4;
/// The bytes of uploads that may be in memory at once. Small ones never wait for room.
const UPLOAD_BYTES: usize = 96 << 20;
const SMALL_UPLOAD: usize = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Party {
    Strangers,
    Entrant(usize),
    Host,
}

impl Party {
    pub(super) fn entrant(self) -> Option<usize> {
        if let Self::Entrant(entrant) = self { Some(entrant) } else { None }
    }

    /// What its connections are counted under.
    pub(super) fn number(self) -> usize {
        match self {
            Self::Strangers => 0,
            Self::Host => 1,
            Self::Entrant(entrant) => entrant + 2,
        }
    }
}

pub(super) struct Share {
    requests: Arc<Semaphore>,
    streams: Arc<Semaphore>,
    /// The bytes of answers that may wait for the party to read them.
    unsent: (Arc<Semaphore>, usize),
    /// When the party's requests so far would all have been answered at the steady rate.
    paid_until: Mutex<Instant>,
    /// Held during costly work, and has the time at which the next may begin.
    lane: Arc<tokio::sync::Mutex<Instant>>,
    /// Held while a submission is uploaded and stored. It counts the party's archives that were refused.
    pub door: Arc<tokio::sync::Mutex<usize>>,
}

pub(super) struct Parties {
    shares: Mutex<HashMap<Party, Arc<Share>>>,
    workers: Arc<Semaphore>,
    uploads: Arc<Semaphore>,
}

impl Default for Parties {
    fn default() -> Self {
        let [workers, uploads] = [WORKERS, UPLOAD_BYTES].map(|most| Arc::new(Semaphore::new(most)));
        Self { shares: Mutex::default(), workers, uploads }
    }
}

impl Parties {
    pub(super) fn share(&self, party: Party) -> Arc<Share> {
        let (requests, streams, unsent) = match party {
            Party::Strangers => (1000, 1000, 32 << 20),
            Party::Entrant(_) => (32, 10, 4 << 20),
            Party::Host => (256, 64, 64 << 20),
        };
        let new = || Share {
            requests: Semaphore::new(requests).into(),
            streams: Semaphore::new(streams).into(),
            unsent: (Semaphore::new(unsent).into(), unsent),
            paid_until: Instant::now().into(),
            lane: Arc::new(Instant::now().into()),
            door: Arc::default(),
        };
        self.shares
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(party)
            .or_insert_with(|| new().into())
            .clone()
    }

    /// Waits for the party's turn. The permit counts the request until it is answered.
    pub(super) async fn admit(&self, party: Party) -> Result<OwnedSemaphorePermit, Failure> {
        let share = self.share(party);
        let permit = share
            .requests
            .clone()
            .try_acquire_owned()
            .map_err(|_| Failure::too_many("requests"))?;
        if party.entrant().is_some() {
            let wait = {
                let (mut paid_until, now) = (
                    share.paid_until.lock().unwrap_or_else(PoisonError::into_inner),
                    Instant::now(),
                );
                *paid_until = now.max(*paid_until) + REQUEST_GAP;
                (*paid_until - now).saturating_sub(REQUEST_GAP * BURST)
            };
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
        }
        Ok(permit)
    }

    pub(super) fn open_stream(&self, party: Party) -> Result<OwnedSemaphorePermit, Failure> {
        self.share(party)
            .streams
            .clone()
            .try_acquire_owned()
            .map_err(|_| Failure::too_many("open pages"))
    }

    /// Waits until an answer of this length may be held for the party.
    pub(super) async fn room_to_send(
        &self,
        party: Party,
        bytes: usize,
    ) -> Option<OwnedSemaphorePermit> {
        let (room, most) = self.share(party).unsent.clone();
        room.acquire_many_owned(bytes.min(most) as u32).await.ok()
    }

    pub(super) async fn room_to_receive(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let counted = if bytes <= SMALL_UPLOAD { return None } else { bytes.min(UPLOAD_BYTES) };
        self.uploads.clone().acquire_many_owned(counted as u32).await.ok()
    }

    /// Does costly work on another thread. A party gets at most a quarter of a core for such work.
    pub(super) async fn work<T: Send + 'static>(
        &self,
        party: Party,
        work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let mut lane = self.share(party).lane.clone().lock_owned().await;
        if *lane > Instant::now() {
            tokio::time::sleep_until((*lane).into()).await;
        }
        let turn = self.workers.clone().acquire_owned().await;
        // The thread holds the lane, so that a client cannot start more work by hanging up.
        blocking(move || {
            let (began, _turn) = (Instant::now(), turn);
            let done = work();
            let pause = if party == Party::Host { 0 } else { PAUSE_PER_WORK };
            *lane = Instant::now() + began.elapsed() * pause;
            done
        })
        .await
    }
}

/// Does work that may wait for the disk on another thread.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other)?
}
