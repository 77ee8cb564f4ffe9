//! The launcher's own side.
//!
//! It is two processes. The keeper waits, then removes whatever is left. Its child, the server,
//! starts programs, and is the first process of the pid namespace if there is one. Both end when
//! the referee's end of the socket closes, however the referee died.

use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::{fs, io};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitOptions};

use super::protocol::{self, Ready, Request, Setup, Spawn, Status};
use super::reap::{Reaper, shrink_own_peak};
use super::{signals, spawn, tracer};
use crate::process::checked;
use crate::process::sandbox::namespaces::{self, MATCH_MOUNT, PrivateProc};
use crate::process::sandbox::syscalls;
use crate::process::workdir::{open_folder, remove_tree};

pub(in crate::process) fn main() -> ! {
    std::process::exit(i32::from(keep().is_err()))
}

fn keep() -> io::Result<()> {
    signals::block_all();
    // SAFETY: nothing in this process owns a file above stderr yet, so only inherited ones close.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let setup: Setup = protocol::receive_json(&socket)?;
    let entered = if setup.isolation.namespaces { namespaces::enter() } else { Ok(()) };
    if let Err(error) = entered {
        remove_tree(&setup.base)?;
        return protocol::send(&socket, &protocol::answer::<Ready>(Err(error)), &[]);
    }
    process::set_child_subreaper(Some(process::getpid()))?;
    let (to_server, to_keeper) = UnixStream::pair()?;
    // SAFETY: this process has a single thread, so the child inherits no lock that is held.
    let Some(server) = Pid::from_raw(checked(unsafe { libc::fork() })?) else {
        // This is the child.
        drop(to_server);
        return serve(&socket, &setup, to_keeper);
    };
    drop(to_keeper);
    if trace_if_asked(to_server, server) {
        tracer::follow(server)?;
    } else {
        // If a program stopped the server, the server would never end. So the keeper also wakes for
        // a stop, and then ends the server.
        process::waitpid(Some(server), WaitOptions::UNTRACED)?;
    }
    Reaper::new(None, false).finish();
    remove_tree(&setup.base)
}

/// The server asks for a tracer with a byte, and gets a byte back once it has one.
fn trace_if_asked(mut to_server: UnixStream, server: Pid) -> bool {
    let is_traced = to_server.read_exact(&mut [0]).is_ok() && tracer::attach(server).is_ok();
    if is_traced {
        let _ = to_server.write_all(&[0]);
    }
    is_traced
}

fn ask_for_tracer(mut to_keeper: UnixStream) -> bool {
    to_keeper.write_all(&[0]).and_then(|()| to_keeper.read_exact(&mut [0])).is_ok()
}

fn serve(socket: &UnixStream, setup: &Setup, to_keeper: UnixStream) -> io::Result<()> {
    // This file is opened while `/proc` is still the referee's mount, which stays writable.
    let clear_refs = fs::File::options().write(true).open("/proc/self/clear_refs");
    let (ready, private_proc, requests) = match confine(setup, to_keeper) {
        Ok(confined) => confined,
        Err(error) => return protocol::send(socket, &protocol::answer::<Ready>(Err(error)), &[]),
    };
    let files: Vec<_> = requests.iter().map(AsFd::as_fd).collect();
    protocol::send(socket, &protocol::answer(Ok(ready)), &files)?;
    let _ = clear_refs.map(shrink_own_peak);
    let child_ended = signals::child_ended()?;
    let mut stack = spawn::Stack::new();
    // Zygotes must outlive each match. So once there is a zygote, the end of a match may not kill
    // the whole namespace.
    let mut may_kill_all = setup.isolation.namespaces;
    loop {
        match protocol::receive(socket)? {
            (Request::Mount(limit), _) => {
                let root = namespaces::mount_match(limit)
                    .and_then(|()| Ok(open_folder(rustix::fs::CWD, MATCH_MOUNT)?));
                match root {
                    Ok(root) => protocol::send(socket, &protocol::answer(Ok(())), &[root.as_fd()])?,
                    error => protocol::send(socket, &protocol::answer(error.map(drop)), &[])?,
                }
            }
            (Request::Spawn(request), files) => {
                private_proc.iter().for_each(PrivateProc::reset_pids);
                let first = spawn::start(&request, &files, setup, &mut stack);
                drop(files);
                run(socket, setup, first, may_kill_all, &child_ended)?;
            }
            (Request::Zygote(request), files) => {
                may_kill_all = false;
                let started = start_zygote(request, files, setup.clone());
                protocol::send(socket, &protocol::answer(started), &[])?;
            }
            (Request::Adopt(pid), _) => {
                let first = Pid::from_raw(pid.max(0)).ok_or(io::ErrorKind::InvalidInput.into());
                run(socket, setup, first, may_kill_all, &child_ended)?;
            }
            (Request::Kill, _) => {}
        }
    }
}

/// Sets up all that programs inherit, so that starting one costs little.
fn confine(
    setup: &Setup,
    to_keeper: UnixStream,
) -> io::Result<(Ready, Option<PrivateProc>, Option<OwnedFd>)> {
    let isolation = setup.isolation;
    let pid = fs::read_link("/proc/self")?.to_string_lossy().parse().map_err(io::Error::other)?;
    process::set_parent_process_death_signal(isolation.namespaces.then_some(Signal::KILL))?;
    process::set_child_subreaper(Some(process::getpid()))?;
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    process::umask(0o022.into());
    let mut private_proc = None;
    if isolation.namespaces {
        private_proc = namespaces::enter_mirror(&setup.folder_on_disk())?;
    }
    let mut filtered = None;
    if isolation.seccomp {
        rustix::thread::set_no_new_privs(true)?;
        spawn::forswear_capabilities();
        filtered = syscalls::install(isolation).ok();
    }
    let needs_tracer = filtered.as_ref().is_some_and(|filter| filter.needs_tracer);
    let ready = Ready {
        pid,
        seccomp: filtered.is_some(),
        has_private_proc: private_proc.is_some(),
        is_traced: needs_tracer && ask_for_tracer(to_keeper),
    };
    Ok((ready, private_proc, filtered.and_then(|filter| filter.requests)))
}

/// Starts a zygote as the child of a thread that only waits for it. A program is all that descends
/// from the first thread, so the zygote is neither measured nor ended with a program.
fn start_zygote(request: Spawn, files: Vec<OwnedFd>, setup: Setup) -> io::Result<()> {
    let (sender, started) = std::sync::mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let zygote = spawn::start(&request, &files, &setup, &mut spawn::Stack::new());
        drop(files);
        let pid = zygote.as_ref().ok().copied();
        let _ = sender.send(zygote.map(drop));
        pid.map(|pid| process::waitpid(Some(pid), WaitOptions::empty()))
    })?;
    started.recv().map_err(io::Error::other)?
}

/// Runs one program until all its processes have ended or the referee speaks, then ends whatever is
/// left of the program.
fn run(
    socket: &UnixStream,
    setup: &Setup,
    first: io::Result<Pid>,
    may_kill_all: bool,
    child_ended: &OwnedFd,
) -> io::Result<()> {
    let first = protocol::answer(first);
    let told = protocol::send(socket, &first.map(drop), &[]);
    let Ok(first) = first else { return told };
    // A folder in `/proc` that nobody holds open can be made anew, and would then lose its Landlock
    // rule.
    let _own_proc = (!setup.isolation.namespaces).then(|| fs::File::open(format!("/proc/{first}")));
    let mut reaper = Reaper::new(Some(first), may_kill_all);
    let mut is_lingering = false;
    let mut ready = [PollFd::new(socket, PollFlags::IN), PollFd::new(child_ended, PollFlags::IN)];
    while poll(&mut ready, None).is_ok() {
        let _ = rustix::io::read(child_ended, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        if !reaper.collect() || !ready[0].revents().is_empty() {
            break;
        }
        if reaper.first_has_ended() && !std::mem::replace(&mut is_lingering, true) {
            let _ = protocol::send(socket, &Status::Lingering, &[]);
        }
    }
    protocol::send(socket, &Status::Ended(reaper.finish()), &[])
}
