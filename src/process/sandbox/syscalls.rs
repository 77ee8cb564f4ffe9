//! The system calls that a program is refused, by seccomp.
//!
//! The launcher installs the filter once, on itself, and each program inherits it.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::files::GUARDS_SOCKETS;
use super::signals::LAUNCHER_PASS;
use super::{Isolation, metadata};
use crate::process::checked;

/// `setxattrat`, the first of the calls that this filter does not know and so refuses.
const FIRST_UNKNOWN: u32 = 463;

/// Other processes, and kernel objects that outlive a match or that no limit counts.
const REFUSED: &[c_long] = &[
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_process_madvise,
    SYS_pidfd_getfd,
    SYS_kcmp,
    SYS_migrate_pages,
    SYS_move_pages,
    SYS_ioprio_set,
    SYS_unshare,
    SYS_setns,
    SYS_bpf,
    SYS_perf_event_open,
    SYS_userfaultfd,
    SYS_keyctl,
    SYS_add_key,
    SYS_request_key,
    SYS_shmget,
    SYS_shmat,
    SYS_shmctl,
    SYS_semget,
    SYS_semop,
    SYS_semtimedop,
    SYS_semctl,
    SYS_msgget,
    SYS_msgsnd,
    SYS_msgrcv,
    SYS_msgctl,
    SYS_mq_open,
    SYS_mq_unlink,
    SYS_syslog,
    SYS_fanotify_init,
    SYS_inotify_add_watch,
    SYS_open_by_handle_at,
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];

/// Calls that seem not to exist, so that libraries fall back on ones that the filter can see into.
const ABSENT: &[c_long] = &[SYS_clone3, SYS_io_uring_setup, SYS_memfd_create, SYS_memfd_secret];

/// Calls whose first argument is a process, and 0 is the caller.
const ONLY_ON_ITSELF: &[c_long] = &[SYS_prlimit64, SYS_sched_setaffinity];

/// These calls succeed and do nothing, so that a program can neither take more cores than it was
/// given nor starve itself.
const IGNORED: &[c_long] = &[
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_sched_setattr,
    SYS_setpriority,
];

/// All that LeakSanitizer does to its own threads. Landlock keeps it from other processes.
const HARMLESS_TRACING: [u64; 4] = {
    const GETREGS: u64 = 12;
    [PTRACE_ATTACH as _, PTRACE_DETACH as _, GETREGS, PTRACE_GETREGSET as _]
};

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// Who answers the calls that the installed filter stops.
pub(in crate::process) struct Installed {
    /// Without namespaces, the file on which calls are reported to the referee, unless an outer
    /// filter has the only one allowed.
    pub requests: Option<OwnedFd>,
    /// Calls that aim a signal wait for a tracer, and fail if there is none.
    pub needs_tracer: bool,
}

pub(in crate::process) fn install(isolation: Isolation) -> io::Result<Installed> {
    let checks_signals = !isolation.kernel_confines_signals();
    let mut requests = None;
    if checks_signals {
        let mut calls = aiming_signals().map_err(io::Error::other)?;
        calls.extend(always(&metadata::calls()));
        // With this flag of Linux 5.19, a signal cannot interrupt a call that is being answered.
        requests = report(calls, SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).ok();
    }
    let needs_tracer = checks_signals && requests.is_none();
    if needs_tracer {
        let calls = traced().map_err(io::Error::other)?;
        seccompiler::apply_filter(&compile(calls, SeccompAction::Trace(0))?)
            .map_err(io::Error::other)?;
    }
    if !isolation.namespaces && requests.is_none() {
        requests = report(always(&metadata::calls()), 0).ok();
    }
    let mut refused = refused(isolation).map_err(io::Error::other)?;
    if !isolation.namespaces && requests.is_none() {
        refused.extend(always(&metadata::calls()));
    }
    // Where two filters give an error, the later one's counts.
    let absent = [unknown_calls(), compile(always(ABSENT), error(ENOSYS))?].concat();
    for program in [compile(always(IGNORED), error(0))?, compile(refused, error(EPERM))?, absent] {
        seccompiler::apply_filter(&program).map_err(io::Error::other)?;
    }
    Ok(Installed { requests, needs_tracer })
}

/// A further filter for a build whose changes of modes and times nobody can answer. They succeed
/// and do nothing; the referee makes its programs executable afterwards.
pub(in crate::process) fn ignore_metadata_changes() -> io::Result<BpfProgram> {
    compile(always(&metadata::calls()), error(0))
}

/// The calls that name the target of a signal by a number, which `signals` then checks.
fn aiming_signals() -> Result<Rules, BackendError> {
    let mut rules = always(&[
        SYS_tkill,
        SYS_tgkill,
        SYS_rt_sigqueueinfo,
        SYS_rt_tgsigqueueinfo,
        SYS_pidfd_send_signal,
    ]);
    let is_not_launcher = SeccompCondition::new(2, SeccompCmpArgLen::Qword, Ne, *LAUNCHER_PASS)?;
    rules.insert(SYS_kill as _, vec![SeccompRule::new(vec![is_not_launcher])?]);
    rules.insert(SYS_fcntl as _, vec![when(1, Eq, F_SETOWN as _)?]);
    rules.insert(SYS_setpgid as _, vec![when(1, Ne, 0)?]);
    Ok(rules)
}

/// The calls that a tracer has to see.
fn traced() -> Result<Rules, BackendError> {
    let mut rules = aiming_signals()?;
    rules.insert(SYS_prctl as _, vec![when(0, Eq, PR_SET_PTRACER as _)?]);
    Ok(rules)
}

/// Installs a filter that stops these calls, and returns the file on which it reports them.
fn report(calls: Rules, flags: c_ulong) -> io::Result<OwnedFd> {
    // The library has no action that notifies, so another stands in for it.
    let mut program = compile(calls, SeccompAction::Log)?;
    for step in &mut program {
        if u32::from(step.code) == BPF_RET | BPF_K && step.k == SECCOMP_RET_LOG {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let program = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    let flags = flags | SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: the instructions have the kernel's layout and outlive the call.
    let file = unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program) };
    // SAFETY: the file is new, so nothing else owns it.
    checked(file).map(|file| unsafe { OwnedFd::from_raw_fd(file as _) })
}

fn refused(isolation: Isolation) -> Result<Rules, BackendError> {
    const SET_FILE_ATTRIBUTES: u64 = 0x401c_5820;
    const SOCKET_TYPE: u64 = 0xf;
    const F_SETOWN_EX: u64 = 15;
    const FIOSETOWN: u64 = 0x8901;
    const SIOCSPGRP: u64 = 0x8902;
    let mut rules = always(REFUSED);
    let mut families = Vec::new();
    families.extend((isolation.landlock_abi >= GUARDS_SOCKETS).then_some(AF_UNIX as u64));
    families.extend([AF_INET as u64, AF_INET6 as u64].into_iter().filter(|_| isolation.network));
    if families.is_empty() {
        rules.extend(always(&[SYS_connect, SYS_bind]));
    }
    rules.insert(SYS_socket as _, unless_first_argument_is(&families)?);
    let tracing: &[u64] = if isolation.landlock { &HARMLESS_TRACING } else { &[] };
    rules.insert(SYS_ptrace as _, unless_first_argument_is(tracing)?);
    let mut refuse_if = |call: c_long, argument: u8, test: SeccompCmpOp, value: u64| {
        rules.entry(call as _).or_default().push(when(argument, test, value)?);
        Ok::<(), BackendError>(())
    };
    for &call in ONLY_ON_ITSELF {
        refuse_if(call, 0, Ne, 0)?;
    }
    refuse_if(SYS_setpriority, 0, Ne, PRIO_PROCESS as _)?;
    refuse_if(SYS_setpriority, 1, Ne, 0)?;
    refuse_if(SYS_clone, 0, MaskedEq(CLONE_NEWUSER as _), CLONE_NEWUSER as _)?;
    // These modes can take disk space without growing the file, unseen by any size limit.
    refuse_if(SYS_fallocate, 1, Eq, FALLOC_FL_KEEP_SIZE as _)?;
    refuse_if(SYS_fallocate, 1, MaskedEq(FALLOC_FL_ZERO_RANGE as _), FALLOC_FL_ZERO_RANGE as _)?;
    refuse_if(SYS_fcntl, 1, Eq, F_SETLEASE as _)?;
    refuse_if(SYS_socketpair, 0, Ne, AF_UNIX as _)?;
    // One of a pair of datagram sockets can still send to any named socket.
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        refuse_if(SYS_socketpair, 1, MaskedEq(SOCKET_TYPE), kind as _)?;
    }
    for request in [TIOCSTI, TIOCLINUX, FS_IOC_SETFLAGS, FS_IOC_SETVERSION] {
        refuse_if(SYS_ioctl, 1, Eq, request as _)?;
    }
    refuse_if(SYS_ioctl, 1, Eq, SET_FILE_ATTRIBUTES)?;
    if !isolation.kernel_confines_signals() {
        // These take their target from memory, which another thread can change after a check.
        refuse_if(SYS_fcntl, 1, Eq, F_SETOWN_EX)?;
        for request in [FIOSETOWN, SIOCSPGRP, TIOCSPGRP as _] {
            refuse_if(SYS_ioctl, 1, Eq, request)?;
        }
        // Resizing a terminal would send a signal to its foreground processes.
        refuse_if(SYS_ioctl, 1, Eq, TIOCSWINSZ as _)?;
        // A listener of the program's own would outrank a tracer, and could let any call through.
        let listener = SECCOMP_FILTER_FLAG_NEW_LISTENER as _;
        refuse_if(SYS_seccomp, 1, MaskedEq(listener), listener)?;
    }
    Ok(rules)
}

fn when(argument: u8, test: SeccompCmpOp, value: u64) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?])
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call as _, Vec::new())).collect()
}

/// Rules that match unless the first argument is one of `values`. An empty list of rules matches
/// every call.
fn unless_first_argument_is(values: &[u64]) -> Result<Vec<SeccompRule>, BackendError> {
    if values.is_empty() {
        return Ok(Vec::new());
    }
    let differs = |&value| SeccompCondition::new(0, SeccompCmpArgLen::Dword, Ne, value);
    Ok(vec![SeccompRule::new(values.iter().map(differs).collect::<Result<_, _>>()?)?])
}

fn error(number: c_int) -> SeccompAction {
    SeccompAction::Errno(number as _)
}

fn compile(rules: Rules, action: SeccompAction) -> io::Result<BpfProgram> {
    let machine = std::env::consts::ARCH.try_into().map_err(io::Error::other)?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, action, machine);
    filter.and_then(TryInto::try_into).map_err(io::Error::other)
}

/// Refuses calls newer than this filter, and with them x32's second set of numbers for old ones.
fn unknown_calls() -> BpfProgram {
    let instruction = |code: u32, k: u32, jf: u8| sock_filter { code: code as u16, jt: 0, jf, k };
    vec![
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        instruction(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN, 1),
        instruction(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
    ]
}
