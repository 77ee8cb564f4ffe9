//! The system calls that a program is refused, by seccomp.
//!
//! The launcher installs the filter once, on itself, and each program inherits it.

use std::collections::BTreeMap;
use std::io;

use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

/// Calls too new for the `libc` crate to name everywhere. They have one number on all machines.
const SYS_FCHMODAT2: c_long = 452;
/// `setxattrat`, the first of the calls that this filter does not know and so refuses.
const FIRST_UNKNOWN: u32 = 463;

/// Networks, other processes, and kernel objects that outlive a match or that no limit counts.
const REFUSED: &[c_long] = &[
    SYS_socket,
    SYS_connect,
    SYS_bind,
    SYS_ptrace,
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

/// Landlock lets these through, so without read-only mounts they are refused on every file.
const CHANGE_METADATA: &[c_long] =
    &[SYS_fchmod, SYS_fchmodat, SYS_FCHMODAT2, SYS_fchown, SYS_fchownat];
#[cfg(target_arch = "x86_64")]
const OLD_CHANGE_METADATA: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_CHANGE_METADATA: &[c_long] = &[];

/// Their first argument is a process, and 0 is the caller.
const ONLY_ON_ITSELF: &[c_long] = &[
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_sched_setattr,
];

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

pub(in crate::process) fn install(mounts_are_sealed: bool) -> io::Result<()> {
    let refused = refused(mounts_are_sealed).and_then(|rules| compile(rules, EPERM));
    let absent = compile(always(ABSENT), ENOSYS).map_err(io::Error::other)?;
    for program in [refused.map_err(io::Error::other)?, [unknown_calls(), absent].concat()] {
        seccompiler::apply_filter(&program).map_err(io::Error::other)?;
    }
    Ok(())
}

fn refused(mounts_are_sealed: bool) -> Result<Rules, seccompiler::BackendError> {
    const SET_FILE_ATTRIBUTES: u64 = 0x401c_5820;
    const SOCKET_TYPE: u64 = 0xf;
    let mut rules = always(REFUSED);
    if !mounts_are_sealed {
        rules.extend(always(CHANGE_METADATA).into_iter().chain(always(OLD_CHANGE_METADATA)));
        rules.extend(always(&[SYS_utimensat]));
    }
    let mut refuse_if = |call: c_long, argument: u8, test: SeccompCmpOp, value: u64| {
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
        rules.entry(call as _).or_default().push(SeccompRule::new(vec![condition])?);
        Ok::<(), seccompiler::BackendError>(())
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
    Ok(rules)
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call as _, Vec::new())).collect()
}

fn compile(rules: Rules, errno: c_int) -> Result<BpfProgram, seccompiler::BackendError> {
    let machine = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(errno as _), machine)?
        .try_into()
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
