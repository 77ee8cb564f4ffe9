//! What the referee and its launcher say to each other: messages behind a length, with open files.
//!
//! They are in postcard's format, which takes a fraction of JSON's time at each program's start and end.

use std::ffi::CString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::process::sandbox::files::Grant;
use crate::process::sandbox::namespaces::MATCH_MOUNT;
use crate::process::workdir::WORK;
use crate::process::{Exit, Isolation};

/// The first message, which is in JSON. [`Ready`] answers it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Setup {
    /// The launcher's own folder, which it removes when it ends.
    pub base: PathBuf,
    /// The layers to put in force. Landlock is applied program by program.
    pub isolation: Isolation,
}

impl Setup {
    /// The working folder, or with namespaces the place where the programs' root is built.
    pub(super) fn folder_on_disk(&self) -> PathBuf {
        self.base.join(WORK)
    }

    /// The working folder as programs name it.
    pub(super) fn workdir(&self) -> PathBuf {
        if self.isolation.namespaces { Path::new(MATCH_MOUNT) } else { &self.base }.join(WORK)
    }
}

/// The answer to `Setup`. It may carry the file on which the filter reports the calls that it has
/// stopped.
#[derive(Serialize, Deserialize)]
pub(super) struct Ready {
    /// The parent of every program, as the referee's `/proc` numbers it.
    pub pid: u32,
    pub seccomp: bool,
    pub has_private_proc: bool,
    /// The keeper traces every program, to check its signals.
    pub is_traced: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Asks for a fresh filesystem of this size for the next match. The answer carries it.
    Mount(u64),
    /// Carries stdin, stdout, stderr and perhaps a Landlock ruleset. If the answer is a success,
    /// a [`Status`] follows when its first process has ended.
    Spawn(Spawn),
    /// Like `Spawn`, for a process that stays from match to match. No status follows.
    Zygote(Spawn),
    /// Takes a process that a zygote has forked as the running program, as after `Spawn`.
    Adopt(i32),
    /// Ends the program, if it is still running.
    Kill,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Spawn {
    pub executable: CString,
    pub arguments: Vec<CString>,
    pub environment: Vec<CString>,
    pub workdir: CString,
    pub grants: Vec<Grant>,
    pub ignores_metadata_changes: bool,
    pub stack: u64,
    pub largest_file: u64,
    pub processes: u64,
}

/// A result whose error is an `errno`.
pub(super) type Answer<T> = Result<T, i32>;

pub(super) fn answer<T>(result: io::Result<T>) -> Answer<T> {
    result.map_err(|error| error.raw_os_error().unwrap_or(libc::EIO))
}

#[derive(Serialize, Deserialize)]
pub(in crate::process) enum Status {
    /// The first process has ended and others have not. `Ended` follows.
    Lingering,
    Ended(Report),
}

/// A program and all its descendants are gone.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(in crate::process) struct Report {
    pub exit: Exit,
    pub cpu: Duration,
    /// The peak of the program's largest single process.
    pub peak_memory: u64,
    /// A new process starts with its parent's peak, so a small program's is only an upper bound.
    pub peak_is_exact: bool,
    /// How many processes were left when the first ended, that one included.
    pub processes: u64,
}

const MOST_FILES: usize = 4;
/// A shorter message is padded with spaces, so that one read takes it whole and nothing of the next.
const SHORTEST: usize = 512;
/// The bytes that give a message's length.
const HEAD: usize = size_of::<u32>();

pub(super) fn send(
    socket: &UnixStream,
    message: &impl Serialize,
    files: &[BorrowedFd<'_>],
) -> io::Result<()> {
    send_frame(socket, postcard::to_extend(message, new_frame()).map_err(io::Error::other)?, files)
}

/// Sends a message that postcard cannot carry: one for Python, or one that leaves fields out.
pub(super) fn send_json(
    socket: &UnixStream,
    message: &impl Serialize,
    files: &[BorrowedFd<'_>],
) -> io::Result<()> {
    let mut frame = new_frame();
    serde_json::to_writer(&mut frame, message)?;
    send_frame(socket, frame, files)
}

fn new_frame() -> Vec<u8> {
    let mut frame = Vec::with_capacity(SHORTEST);
    frame.extend([0; HEAD]);
    frame
}

fn send_frame(
    mut socket: &UnixStream,
    mut frame: Vec<u8>,
    files: &[BorrowedFd<'_>],
) -> io::Result<()> {
    frame.resize(frame.len().max(SHORTEST), b' ');
    let length = u32::try_from(frame.len() - HEAD).map_err(io::Error::other)?;
    frame[..HEAD].copy_from_slice(&length.to_le_bytes());
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FILES))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !files.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(files));
    }
    let sent = rustix::io::retry_on_intr(|| {
        sendmsg(socket, &[IoSlice::new(&frame)], &mut control, SendFlags::NOSIGNAL)
    })?;
    socket.write_all(&frame[sent..])
}

/// The next message, if it is short and has arrived. The message stays in the socket to be
/// received.
pub(super) fn peek<T: DeserializeOwned>(socket: &UnixStream) -> Option<T> {
    let (mut frame, flags) = ([0; SHORTEST], RecvFlags::PEEK | RecvFlags::DONTWAIT);
    let (length, _) = rustix::net::recv(socket, &mut frame, flags).ok()?;
    postcard::from_bytes(frame.get(HEAD..length)?).ok()
}

pub(super) fn receive<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let (frame, files) = receive_frame(socket)?;
    Ok((postcard::from_bytes(&frame[HEAD..]).map_err(io::Error::other)?, files))
}

pub(super) fn receive_json<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<T> {
    Ok(serde_json::from_slice(&receive_frame(socket)?.0[HEAD..])?)
}

fn receive_frame(mut socket: &UnixStream) -> io::Result<(Vec<u8>, Vec<OwnedFd>)> {
    let mut frame = vec![0; SHORTEST];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FILES))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::WAITALL;
    let received = rustix::io::retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut frame)], &mut control, flags)
    })?;
    let Some(&length) = frame[..received.bytes].first_chunk() else {
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the launcher has gone"));
    };
    let mut files = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            files.extend(rights);
        }
    }
    frame.resize(SHORTEST.max(HEAD + u32::from_le_bytes(length) as usize), 0);
    socket.read_exact(&mut frame[received.bytes..])?;
    Ok((frame, files))
}
