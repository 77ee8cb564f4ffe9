//! The launcher's own side.
//!
//! It is two processes. The keeper waits, then removes whatever is left. Its child, the server,
//! starts programs, and is the first process of the pid namespace if there is one. Both end when
//! the referee's end of the socket closes, however the referee died.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::{fs, io};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitOptions};

use super::protocol::{self, Ready, Report, Request, Setup, Spawn};
use super::reap::Reaper;
use super::{signals, spawn};
use crate::process::sandbox::{namespaces, syscalls};
use crate::process::workdir::{open_folder, remove_tree};

pub(in crate::process) fn main() -> ! {
    std::process::exit(i32::from(keep().is_err()))
}

fn keep() -> io::Result<()> {
    signals::block_all();
    // SAFETY: nothing in this process owns a file above stderr yet, so only inherited ones close.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (setup, _) = protocol::receive::<Setup>(&socket)?;
    let entered = if setup.namespaces { namespaces::enter() } else { Ok(()) };
    if let Err(error) = entered {
        remove_tree(&setup.base)?;
        return protocol::send(&socket, &protocol::answer::<Ready>(Err(error)), &[]);
    }
    process::set_child_subreaper(Some(process::getpid()))?;
    // SAFETY: this process has a single thread, so the child inherits no lock that is held.
    let server = match unsafe { libc::fork() } {
        ..0 => return Err(io::Error::last_os_error()),
        0 => return serve(&socket, &setup),
        server => Pid::from_raw(server),
    };
    // Stopped by a program, the server would never end; the keeper then ends it.
    process::waitpid(server, WaitOptions::UNTRACED)?;
    Reaper::new(None, false).finish();
    remove_tree(&setup.base)
}

fn serve(socket: &UnixStream, setup: &Setup) -> io::Result<()> {
    protocol::send(socket, &protocol::answer(confine(setup)), &[])?;
    let child_ended = signals::child_ended()?;
    let mut stack = spawn::Stack::new();
    loop {
        match protocol::receive(socket)? {
            (Request::Workdir(limit), _) => {
                let folder = fresh_workdir(setup, limit);
                let files: Vec<_> = folder.iter().map(AsFd::as_fd).collect();
                let answer = folder.as_ref().map(drop).map_err(io::Error::raw_os_error);
                let answer = answer.map_err(|errno| errno.unwrap_or(libc::EIO));
                protocol::send(socket, &answer, &files)?;
            }
            (Request::Spawn(request), files) => {
                if let Some(report) = run(socket, setup, &request, files, &child_ended, &mut stack)?
                {
                    protocol::send(socket, &report, &[])?;
                }
            }
            (Request::Kill, _) => {}
        }
    }
}

/// Sets up all that programs inherit, so that starting one costs little.
fn confine(setup: &Setup) -> io::Result<Ready> {
    let pid = fs::read_link("/proc/self")?.to_string_lossy().parse().map_err(io::Error::other)?;
    process::set_parent_process_death_signal(setup.namespaces.then_some(Signal::KILL))?;
    process::set_child_subreaper(Some(process::getpid()))?;
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    process::umask(0o022.into());
    if setup.namespaces {
        namespaces::seal_mounts()?;
        namespaces::mount_workdir(&setup.workdir(), 0)?;
    }
    if !setup.confine {
        return Ok(Ready { pid, seccomp: false });
    }
    rustix::thread::set_no_new_privs(true)?;
    spawn::forswear_capabilities();
    Ok(Ready { pid, seccomp: syscalls::install(setup.namespaces).is_ok() })
}

fn fresh_workdir(setup: &Setup, limit: u64) -> io::Result<OwnedFd> {
    if setup.namespaces {
        namespaces::mount_workdir(&setup.workdir(), limit)?;
    }
    let folder = open_folder(rustix::fs::CWD, setup.workdir())?;
    process::fchdir(&folder)?;
    Ok(folder)
}

/// Runs one program until its first process ends or the referee speaks, then ends all of it.
fn run(
    socket: &UnixStream,
    setup: &Setup,
    request: &Spawn,
    files: Vec<OwnedFd>,
    child_ended: &OwnedFd,
    stack: &mut spawn::Stack,
) -> io::Result<Option<Report>> {
    let first = protocol::answer(spawn::start(request, &files, setup, stack));
    drop(files);
    let told = protocol::send(socket, &first.map(drop), &[]);
    let Ok(first) = first else { return told.map(|()| None) };
    let mut reaper = Reaper::new(Some(first), setup.namespaces);
    let mut ready = [PollFd::new(socket, PollFlags::IN), PollFd::new(child_ended, PollFlags::IN)];
    while poll(&mut ready, None).is_ok() {
        let _ = rustix::io::read(child_ended, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        if reaper.first_has_ended() || !ready[0].revents().is_empty() {
            break;
        }
    }
    Ok(Some(reaper.finish()))
}
