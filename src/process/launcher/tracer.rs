//! The keeper as the tracer of its server and of every program, so that it can check their signals.
//!
//! This is the last resort, for a machine on which the filter cannot report calls to the referee.
//! A traced program stops only for a signal, a new thread or process, and a call that aims a signal.

use std::io;

use libc::*;
use rustix::io::Errno;
use rustix::process::Pid;

use crate::process::checked;
use crate::process::sandbox::signals::Call;

/// Starts to trace the server, and so all that the server will start.
pub(super) fn attach(server: Pid) -> io::Result<()> {
    let followed = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    let options = followed | PTRACE_O_TRACESECCOMP;
    if REGISTERS.is_none() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    request(PTRACE_SEIZE as _, server.as_raw_pid(), options as _)
}

/// Sees to each stop of a traced thread, until the server has ended.
pub(super) fn follow(server: Pid) -> io::Result<()> {
    loop {
        let mut status = 0;
        // SAFETY: the pointer is to a local variable of the right type.
        let thread = checked(unsafe { waitpid(-1, &mut status, __WALL) })?;
        if WIFSTOPPED(status) {
            // This fails only if the thread has been killed meanwhile.
            let _ = resume(thread, status, server.as_raw_pid() as u32);
        } else if thread == server.as_raw_pid() {
            return Ok(());
        }
    }
}

fn resume(thread: pid_t, status: c_int, server: u32) -> io::Result<()> {
    match (status >> 16, WSTOPSIG(status)) {
        (PTRACE_EVENT_SECCOMP, _) => check_call(thread, server),
        // The thread's whole process is stopped, and stays so until it gets `SIGCONT`.
        (PTRACE_EVENT_STOP, SIGSTOP | SIGTSTP | SIGTTIN | SIGTTOU) => {
            request(PTRACE_LISTEN as _, thread, 0)
        }
        (0, signal) => request(PTRACE_CONT as _, thread, signal as _),
        _ => request(PTRACE_CONT as _, thread, 0),
    }
}

fn check_call(thread: pid_t, server: u32) -> io::Result<()> {
    let layout = REGISTERS.ok_or(io::ErrorKind::Unsupported)?;
    let mut registers = [0; 64];
    let length = transfer(PTRACE_GETREGSET as _, thread, NT_PRSTATUS, &mut registers)?;
    let call = Call {
        caller: thread as u32,
        number: c_long::from(registers[layout.number] as i32),
        arguments: layout.arguments.map(|position| registers[position]),
    };
    // LeakSanitizer is about to trace this thread, which can have only one tracer. An untraced
    // thread can send no signal at all.
    if call.number == SYS_prctl {
        return request(PTRACE_DETACH as _, thread, 0);
    }
    let result = call.send_for_caller(server).or_else(|| call.check(server).err().map(Err));
    if let Some(result) = result {
        // The kernel skips a call whose number is -1, and returns what the tracer has put in place.
        registers[layout.result] = -result.err().map_or(0, Errno::raw_os_error) as u64;
        match layout.number_set {
            Some(set) => drop(transfer(PTRACE_SETREGSET as _, thread, set, &mut [-1_i32])?),
            None => registers[layout.number] = u64::MAX,
        }
        transfer(PTRACE_SETREGSET as _, thread, NT_PRSTATUS, &mut registers[..length])?;
    }
    request(PTRACE_CONT as _, thread, 0)
}

/// Where the parts of a system call are among a thread's general registers.
#[derive(Clone, Copy)]
struct Layout {
    number: usize,
    arguments: [usize; 6],
    result: usize,
    /// The set of registers through which the number is changed, if it is not the general one.
    number_set: Option<c_int>,
}

const REGISTERS: Option<Layout> = if cfg!(target_arch = "x86_64") {
    Some(Layout { number: 15, arguments: [14, 13, 12, 7, 9, 8], result: 10, number_set: None })
} else if cfg!(target_arch = "aarch64") {
    Some(Layout { number: 8, arguments: [0, 1, 2, 3, 4, 5], result: 0, number_set: Some(0x404) })
} else {
    None
};

/// Reads or writes a set of registers, and returns how many there are.
fn transfer<T: Copy>(
    direction: c_long,
    thread: pid_t,
    set: c_int,
    registers: &mut [T],
) -> io::Result<usize> {
    let mut room =
        iovec { iov_base: registers.as_mut_ptr().cast(), iov_len: size_of_val(registers) };
    // SAFETY: the kernel keeps within the length, and both callers' registers are plain integers.
    checked(unsafe { syscall(SYS_ptrace, direction, thread, c_long::from(set), &raw mut room) })?;
    Ok(room.iov_len / size_of::<T>())
}

fn request(request: c_long, thread: pid_t, data: c_long) -> io::Result<()> {
    // SAFETY: no request that this function is called with takes a pointer.
    checked(unsafe { syscall(SYS_ptrace, request, thread, 0_usize, data) }).map(drop)
}
