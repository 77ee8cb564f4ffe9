//! Starts a program without copying the launcher's memory.

use std::convert::Infallible;
use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::LazyLock;

use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitOptions};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::protocol::{Setup, Spawn};
use super::signals;
use crate::process::checked;
use crate::process::sandbox::syscalls;

/// This limit also bounds the memory that a process can park in pipes, which no limit counts.
const MOST_OPEN_FILES: u64 = 1024;

/// The limits that each program gets. The launcher's own hard limits are the most that it can give.
const LIMITED: [Resource; 4] =
    [Resource::Stack, Resource::Nofile, Resource::Fsize, Resource::Nproc];
static HARD_LIMITS: LazyLock<[Option<u64>; 4]> =
    LazyLock::new(|| LIMITED.map(|resource| process::getrlimit(resource).maximum));

/// The stack that a child runs on until it has replaced itself with the program.
pub(super) struct Stack(Vec<u128>);

impl Stack {
    pub(super) fn new() -> Self {
        Self(vec![0; 8 << 10])
    }
}

/// All that the child needs, made ready so that it allocates nothing.
struct Child<'a> {
    request: &'a Spawn,
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    files: &'a [OwnedFd],
    setup: &'a Setup,
    hard_limits: [Option<u64>; 4],
    filter: Option<seccompiler::BpfProgram>,
    failure: Option<io::Error>,
}

pub(super) fn start(
    request: &Spawn,
    files: &[OwnedFd],
    setup: &Setup,
    stack: &mut Stack,
) -> io::Result<Pid> {
    let mut child = Child {
        request,
        arguments: pointers(&request.arguments),
        environment: pointers(&request.environment),
        files,
        setup,
        hard_limits: *HARD_LIMITS,
        filter: request
            .ignores_metadata_changes
            .then(syscalls::ignore_metadata_changes)
            .transpose()?,
        failure: None,
    };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    let stack_top = stack.0.as_mut_ptr_range().end.cast();
    // SAFETY: `CLONE_VFORK` suspends this thread until the child has called
    // `execve` or exited, so the child has `child` and the stack to itself. Any other thread is
    // only waiting, and the child allocates nothing. No signal has a
    // handler that could run on the shared memory.
    let pid = unsafe { libc::clone(become_program, stack_top, flags, (&raw mut child).cast()) };
    let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
    if let Some(error) = child.failure {
        process::waitpid(Some(pid), WaitOptions::empty())?;
        return Err(error);
    }
    Ok(pid)
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

extern "C" fn become_program(child: *mut c_void) -> c_int {
    // SAFETY: `start` passes its own `Child`, and sleeps until this function is done with it.
    let child = unsafe { &mut *child.cast::<Child<'_>>() };
    let Err(error) = child.confine_and_execute();
    child.failure = Some(error);
    127
}

impl Child<'_> {
    fn confine_and_execute(&self) -> io::Result<Infallible> {
        let [stdin, stdout, stderr, ruleset @ ..] = self.files else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        process::setpgid(None, None)?;
        process::chdir(&*self.request.workdir)?;
        rustix::stdio::dup2_stdin(stdin)?;
        rustix::stdio::dup2_stdout(stdout)?;
        rustix::stdio::dup2_stderr(stderr)?;
        let [stack, open_files, file_size, processes] = self.hard_limits;
        let current = at_most(self.request.stack, stack);
        process::setrlimit(Resource::Stack, Rlimit { current, maximum: stack })?;
        limit_for_good(Resource::Nofile, at_most(MOST_OPEN_FILES, open_files))?;
        limit_for_good(Resource::Fsize, at_most(self.request.largest_file, file_size))?;
        // Only in a user namespace does this limit count just the program's processes. Elsewhere it
        // would count all the user's.
        if self.setup.isolation.namespaces {
            limit_for_good(Resource::Nproc, at_most(self.request.processes, processes))?;
        }
        if self.setup.isolation.is_on() {
            let none = CapabilitySet::empty();
            let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
            thread::set_capabilities(None, sets)?;
        }
        if let Some(filter) = &self.filter {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
        }
        if let [ruleset] = ruleset {
            self.request.grants.iter().try_for_each(|grant| grant.add_to(ruleset.as_fd()))?;
            let call = libc::SYS_landlock_restrict_self;
            // SAFETY: the call takes an open file and no pointer.
            checked(unsafe { libc::syscall(call, ruleset.as_raw_fd(), 0) })?;
        }
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        signals::unblock_all();
        let executable = self.request.executable.as_ptr();
        // SAFETY: both lists end in a null pointer, and point at strings that `request` keeps alive.
        unsafe { libc::execve(executable, self.arguments.as_ptr(), self.environment.as_ptr()) };
        Err(io::Error::last_os_error())
    }
}

fn at_most(wanted: u64, hard_limit: Option<u64>) -> Option<u64> {
    Some(wanted.min(hard_limit.unwrap_or(u64::MAX)))
}

fn limit_for_good(resource: Resource, limit: Option<u64>) -> io::Result<()> {
    Ok(process::setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

/// Keeps root's programs from regaining capabilities. Other users have none to give up.
pub(super) fn forswear_capabilities() {
    for bit in 0..64 {
        let _ =
            thread::remove_capability_from_bounding_set(CapabilitySet::from_bits_retain(1 << bit));
    }
}
