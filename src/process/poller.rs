//! Waits for the pipes of one or more programs, and for the tick at which they are measured.

use std::cell::Cell;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::time::{self, Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags};

use super::pace;

/// One of the files of a program that the referee waits on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Channel {
    Stdin,
    Stdout,
    Stderr,
    /// The launcher's socket, which tells of the program's end.
    Status,
    MetadataRequests,
}

impl Channel {
    pub(super) const ALL: [Self; 5] =
        [Self::Stdin, Self::Stdout, Self::Stderr, Self::Status, Self::MetadataRequests];
}

const TICK: u64 = u64::MAX;

pub(super) struct Poller {
    files: Rc<Files>,
    period: Cell<Duration>,
    /// How many files have been added and not removed.
    added: Cell<usize>,
}

struct Files {
    events: OwnedFd,
    ticks: OwnedFd,
}

thread_local! {
    /// The epoll and timer files of the last poller, if it was left empty. Making new ones takes 1%
    /// of a short match.
    static SPARE: Cell<Option<Rc<Files>>> = const { Cell::new(None) };
}

impl Files {
    fn new() -> io::Result<Rc<Self>> {
        let flags = TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK;
        let ticks = time::timerfd_create(TimerfdClockId::Monotonic, flags)?;
        let events = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        epoll::add(&events, &ticks, EventData::new_u64(TICK), EventFlags::IN)?;
        Ok(Rc::new(Self { events, ticks }))
    }
}

impl Poller {
    /// [`tick_every`](Self::tick_every) must come before the first wait.
    pub(super) fn new() -> io::Result<Self> {
        let files = SPARE.take().map_or_else(Files::new, Ok)?;
        Ok(Self { files, period: Cell::new(Duration::MAX), added: Cell::new(0) })
    }

    /// Makes the poller tick at least this often from now on.
    pub(super) fn tick_every(&self, period: Duration) -> io::Result<()> {
        if period < self.period.get() {
            self.period.set(period);
            let period = Timespec::try_from(period).map_err(io::Error::other)?;
            let every_period = Itimerspec { it_interval: period, it_value: period };
            time::timerfd_settime(&self.files.ticks, TimerfdTimerFlags::empty(), &every_period)?;
        }
        Ok(())
    }

    /// Waits on one of a program's files from now on. `owner` tells the programs apart.
    pub(super) fn add(&self, file: BorrowedFd<'_>, owner: u32, channel: Channel) -> io::Result<()> {
        let flags = if channel == Channel::Stdin { EventFlags::OUT } else { EventFlags::IN };
        self.register(file, u64::from(owner) << 8 | channel as u64, flags)
    }

    /// Ends a wait each time that the file gets new bytes, or with `is_written` new room. No
    /// handler is called for the file.
    pub(super) fn wake_on(&self, file: BorrowedFd<'_>, is_written: bool) -> io::Result<()> {
        let flags = EventFlags::ET | if is_written { EventFlags::OUT } else { EventFlags::IN };
        // No program has the owner 0.
        self.register(file, 0, flags)
    }

    fn register(&self, file: BorrowedFd<'_>, token: u64, flags: EventFlags) -> io::Result<()> {
        self.added.set(self.added.get() + 1);
        Ok(epoll::add(&self.files.events, file, EventData::new_u64(token), flags)?)
    }

    pub(super) fn remove(&self, file: BorrowedFd<'_>) -> io::Result<()> {
        epoll::delete(&self.files.events, file)?;
        self.added.set(self.added.get() - 1);
        Ok(())
    }

    /// Whether something happens within `time`. Unlike `epoll`, this can wait under a millisecond.
    pub(super) fn is_ready_within(&self, time: Duration) -> bool {
        let time = Timespec::try_from(time).ok();
        poll(&mut [PollFd::new(&self.files.events, PollFlags::IN)], time.as_ref())
            .is_ok_and(|n| n > 0)
    }

    /// Waits, calls `handle` for each channel that is ready, and says whether a tick is due.
    pub(super) fn wait(
        &self,
        mut handle: impl FnMut(u32, Channel) -> io::Result<()>,
    ) -> io::Result<bool> {
        let mut space = [MaybeUninit::uninit(); 16];
        let events = match epoll::wait(&self.files.events, &mut space, None) {
            Err(rustix::io::Errno::INTR) => return Ok(false),
            other => other?.0,
        };
        let mut is_tick = false;
        for token in events.iter().map(|event| event.data.u64()) {
            match token {
                TICK => is_tick = rustix::io::read(&self.files.ticks, &mut [0; 8]).is_ok(),
                _ => handle((token >> 8) as u32, Channel::ALL[token as u8 as usize])?,
            }
        }
        Ok(is_tick)
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        pace::rest();
        if self.added.get() == 0 {
            SPARE.set(Some(self.files.clone()));
        }
    }
}
