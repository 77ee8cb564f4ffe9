//! A small executable that a host starts in place of a player, and the referee's ends of it.
//!
//! It is a shell script in the host's working folder that copies its stdin and stdout to and from
//! FIFOs beside it. So it runs in the host's sandbox, and the host's signals reach only it.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, mkfifoat};

use super::pipes::{Inlet, Outlet};
use super::watch::FileId;
use super::{Exit, Process, make_executable};

/// Opening a FIFO for both reading and writing never waits for the other end. Only the shell itself
/// holds `alive`, so that FIFO closes when the host kills the shell.
const SCRIPT: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin:$PATH
exec 3<>"$0.alive" 4<>"$0.in" 5<>"$0.out" 6<"$0.out" 5<&- 7<>"$0.exit" 8<&0
echo >&3
cat <&8 >&4 2>/dev/null 3>&- 4>&- 6<&- 7<&- 8<&- &
input=$!
exec </dev/null 4>&- 8<&-
cat <&6 2>/dev/null 3>&- 6<&- 7<&- &
exec >/dev/null 2>&1
read -r code when <&7
[ "$when" = now ] || wait $!
kill "$input"
exit "$code"
"#;

/// So much unread output may not fit into the pipe to the host.
const FLOOD: u64 = 32 << 10;

pub(crate) struct Stub {
    /// What the host has written for the player.
    pub input: Outlet,
    output: Inlet,
    output_id: FileId,
    /// The two pipes that the player's output passes on its way to the host. They are never read.
    on_the_way: Vec<OwnedFd>,
    /// This FIFO gets a byte each time that the host starts the stub.
    alive: Outlet,
    exit: OwnedFd,
}

/// Opens a pipe only to ask how much it holds. It is opened for reading, since one more reader
/// keeps nobody from seeing the end of file.
fn peephole(pipe: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(pipe, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?)
}

impl Stub {
    /// Makes a stub at `path`, before the host starts.
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        std::fs::write(path, SCRIPT)?;
        make_executable(path)?;
        let fifo = |extension: &str, access: OFlags| {
            let path = path.with_extension(extension);
            mkfifoat(CWD, &path, Mode::RUSR | Mode::WUSR)?;
            rustix::fs::open(path, access | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())
        };
        let output = fifo("out", OFlags::RDWR)?;
        let status = rustix::fs::fstat(&output)?;
        Ok(Self {
            input: Outlet::of(fifo("in", OFlags::RDONLY)?),
            on_the_way: vec![peephole(&path.with_extension("out"))?],
            output: Inlet::of(output),
            output_id: (status.st_dev, status.st_ino),
            alive: Outlet::of(fifo("alive", OFlags::RDONLY)?),
            exit: fifo("exit", OFlags::RDWR)?,
        })
    }

    /// Makes the waits of `host` end whenever the stub has news.
    pub(crate) fn wake(&self, host: &Process<'_>) -> io::Result<()> {
        let poller = host.poller();
        poller.wake_on(self.input.pipe(), false)?;
        poller.wake_on(self.alive.pipe(), false)?;
        self.output.pipe().map_or(Ok(()), |pipe| poller.wake_on(pipe, true))
    }

    /// Moves the bytes that can be moved now.
    pub(crate) fn pump(&mut self) -> io::Result<()> {
        // A FIFO that no writer has opened yet reads as closed.
        if self.starts() > 0 && !self.alive.is_closed() || self.alive.has_more() {
            self.alive.reopen();
            self.alive.fill()?;
        }
        if self.starts() > 0 {
            self.input.fill()?;
        }
        self.output.pump()
    }

    /// How often the host has started the stub.
    pub(crate) fn starts(&self) -> u64 {
        self.alive.total()
    }

    /// Whether the stub has ended, as when the host has killed it.
    pub(crate) fn is_gone(&self) -> bool {
        self.alive.is_closed()
    }

    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.output.send(bytes)
    }

    /// Whether the host has left so much of the player's output unread that more would have to
    /// wait.
    pub(crate) fn is_backed_up(&self) -> bool {
        self.output.is_backed_up()
    }

    pub(crate) fn close_output(&mut self) -> io::Result<()> {
        self.output.close()
    }

    /// Makes the stub exit with the status of its player. A signal gives 128 plus its number.
    pub(crate) fn end(&mut self, exit: Exit) -> io::Result<()> {
        let code = match exit {
            Exit::Code(code) => code,
            Exit::Signal(signal) => 128 + signal,
            Exit::Killed => 128 + libc::SIGKILL,
        };
        // A host may wait for the end of a flooding player without ever reading the flood.
        let when =
            if exit == Exit::Killed || self.unread_output() >= FLOOD { "now" } else { "later" };
        rustix::io::write(&self.exit, format!("{code} {when}\n").as_bytes())?;
        self.close_output()
    }

    /// Looks for the pipe that the host gave the stub as its stdout, unless that has been found.
    pub(crate) fn find_hosts_pipe(&mut self, host: &Process<'_>) {
        if self.on_the_way.len() > 1 {
            return;
        }
        let file = |pid: u32, number: u32| PathBuf::from(format!("/proc/{pid}/fd/{number}"));
        let is_copier = |&pid: &u32| {
            file(pid, 0).metadata().is_ok_and(|input| (input.dev(), input.ino()) == self.output_id)
        };
        let output = host.watch().pids().find(is_copier).map(|pid| file(pid, 1));
        let pipe = output.filter(|file| file.metadata().is_ok_and(|one| one.file_type().is_fifo()));
        self.on_the_way.extend(pipe.and_then(|pipe| peephole(&pipe).ok()));
    }

    /// How many bytes of the player's are on their way to the host.
    pub(crate) fn unread_output(&self) -> u64 {
        self.on_the_way.iter().flat_map(rustix::io::ioctl_fionread).sum()
    }

    /// Whether a thread of the host sleeps in a read of this stub's stdout.
    pub(crate) fn is_awaited_by(&self, host: &Process<'_>) -> bool {
        let reads = host.watch().blocked_reads();
        let mut copiers = reads.iter().filter(|read| read.file == self.output_id);
        copiers.any(|copier| reads.iter().any(|read| Some(read.file) == copier.stdout))
    }
}
