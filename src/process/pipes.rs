//! The referee's ends of a program's pipes. None of them ever blocks.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;

use rustix::buffer::spare_capacity;
use rustix::fs::{MemfdFlags, OFlags, SealFlags, fcntl_add_seals, fcntl_setfl, memfd_create};
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, pipe_with};

const CHUNK: usize = 64 << 10;

/// Input that a program has not taken yet. What exceeds a chunk waits in a file, so that a program
/// that never reads costs no memory.
#[derive(Default)]
pub(super) struct Inlet {
    pipe: Option<OwnedFd>,
    next: Vec<u8>,
    later: Vec<u8>,
    spill: Option<File>,
    spilled: std::ops::Range<u64>,
    is_closing: bool,
}

impl Inlet {
    /// Makes a pipe, and also returns the program's end of it.
    pub(super) fn new(input: &[u8]) -> io::Result<(Self, OwnedFd)> {
        let (theirs, ours) = pipe_with(PipeFlags::CLOEXEC)?;
        fcntl_setfl(&ours, OFlags::NONBLOCK)?;
        let mut inlet = Self { pipe: Some(ours), ..Self::default() };
        inlet.send(input)?;
        Ok((inlet, theirs))
    }

    /// Wraps a pipe that is open already and never blocks.
    pub(super) fn of(pipe: OwnedFd) -> Self {
        Self { pipe: Some(pipe), ..Self::default() }
    }

    /// A closed inlet, and a file of `input` that the program can size, seek and map, but not change.
    pub(super) fn file(input: &[u8]) -> io::Result<(Self, OwnedFd)> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = File::from(memfd_create("stdin", flags)?);
        file.write_all_at(input, 0)?;
        fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
        Ok((Self::default(), file.into()))
    }

    pub(super) fn pipe(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Whether some input waits for room in the pipe.
    pub(super) fn is_backed_up(&self) -> bool {
        !self.next.is_empty()
    }

    /// Whether the pipe is open and the program has read all that it was sent.
    pub(super) fn is_open_and_empty(&self) -> bool {
        !self.is_backed_up()
            && self.pipe().is_some_and(|pipe| rustix::io::ioctl_fionread(pipe) == Ok(0))
    }

    pub(super) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.is_backed_up() {
            let taken = self.write(bytes)?;
            if taken < bytes.len() {
                self.next.extend_from_slice(&bytes[taken..]);
            }
            return Ok(());
        }
        self.keep_for_later(bytes)
    }

    #[cold]
    fn keep_for_later(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.later.extend_from_slice(bytes);
        if self.later.len() >= CHUNK {
            let spill = match &mut self.spill {
                Some(spill) => spill,
                none => none.insert(tempfile::tempfile()?),
            };
            spill.write_all_at(&self.later, self.spilled.end)?;
            self.spilled.end += self.later.len() as u64;
            self.later.clear();
        }
        Ok(())
    }

    /// Writes as much as the pipe has room for.
    pub(super) fn pump(&mut self) -> io::Result<()> {
        while self.is_backed_up() {
            let mut next = std::mem::take(&mut self.next);
            let taken = self.write(&next)?;
            next.drain(..taken);
            self.next = next;
            if self.is_backed_up() {
                return Ok(());
            }
            match &self.spill {
                Some(spill) if !self.spilled.is_empty() => {
                    let length = (self.spilled.end - self.spilled.start).min(CHUNK as u64);
                    self.next.resize(length as usize, 0);
                    spill.read_exact_at(&mut self.next, self.spilled.start)?;
                    self.spilled.start += length;
                }
                _ => std::mem::swap(&mut self.next, &mut self.later),
            }
        }
        if self.is_closing {
            self.pipe = None;
        }
        Ok(())
    }

    /// Closes the pipe once all that was sent is in it.
    pub(super) fn close(&mut self) -> io::Result<()> {
        self.is_closing = true;
        self.pump()
    }

    /// Bytes for a program that has closed its stdin count as taken.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(pipe) = self.pipe().filter(|_| !bytes.is_empty()) else { return Ok(bytes.len()) };
        match rustix::io::write(pipe, bytes) {
            Err(Errno::AGAIN | Errno::INTR) => Ok(0),
            Err(Errno::PIPE) => {
                self.pipe = None;
                Ok(bytes.len())
            }
            other => Ok(other?),
        }
    }
}

/// What a program has written and the referee has not yet taken.
pub(crate) struct Outlet {
    pipe: OwnedFd,
    is_closed: bool,
    bytes: Vec<u8>,
    taken: usize,
    total: u64,
}

thread_local! {
    /// The buffers of outlets that have gone. Freeing one makes the allocator tidy its whole heap.
    static SPARE_BUFFERS: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Outlet {
    fn drop(&mut self) {
        self.bytes.clear();
        // A read behind a few untaken bytes doubles the buffer, which is not worth undoing.
        self.bytes.shrink_to(2 * CHUNK);
        let bytes = std::mem::take(&mut self.bytes);
        let _ = SPARE_BUFFERS.try_with(|spare| spare.borrow_mut().push(bytes));
    }
}

impl Outlet {
    /// Makes a pipe, and also returns the program's end of it.
    pub(super) fn new() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = pipe_with(PipeFlags::CLOEXEC)?;
        fcntl_setfl(&ours, OFlags::NONBLOCK)?;
        Ok((Self::of(ours), theirs))
    }

    /// Wraps a pipe that is open already and never blocks.
    pub(super) fn of(pipe: OwnedFd) -> Self {
        let bytes = SPARE_BUFFERS.with_borrow_mut(Vec::pop).unwrap_or_default();
        Self { pipe, is_closed: false, bytes, taken: 0, total: 0 }
    }

    /// Reads on after an end of file, since a FIFO can get a new writer after its last has gone.
    pub(super) fn reopen(&mut self) {
        self.is_closed = false;
    }

    pub(super) fn pipe(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }

    pub(super) fn has_more(&self) -> bool {
        rustix::io::ioctl_fionread(&self.pipe) != Ok(0)
    }

    /// Whether the pipe has so little room left that a writer would soon have to wait.
    pub(crate) fn is_nearly_full(&self) -> bool {
        let room = rustix::pipe::fcntl_getpipe_size(&self.pipe).unwrap_or(CHUNK) as u64;
        rustix::io::ioctl_fionread(&self.pipe).is_ok_and(|unread| unread > room / 2)
    }

    /// How many bytes have been read from the pipe.
    pub(super) fn total(&self) -> u64 {
        self.total
    }

    /// Reads once, and says whether that gave any bytes.
    pub(super) fn fill(&mut self) -> io::Result<bool> {
        if self.is_closed {
            return Ok(false);
        }
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.bytes.reserve(CHUNK);
        match rustix::io::read(&self.pipe, spare_capacity(&mut self.bytes)) {
            Ok(0) => self.is_closed = true,
            Ok(length) => {
                self.total += length as u64;
                return Ok(true);
            }
            Err(Errno::AGAIN | Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(false)
    }

    /// Whether the program has closed its end.
    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed
    }

    #[inline]
    pub(crate) fn pending(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> &[u8] {
        self.taken += length;
        &self.bytes[self.taken - length..self.taken]
    }

    #[inline]
    pub(crate) fn take_all(&mut self) -> &[u8] {
        self.take(self.pending().len())
    }
}
