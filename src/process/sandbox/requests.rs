//! Answers the calls that the filter has stopped and reported to the referee.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;

use libc::*;

use super::metadata;
use super::signals::Call;

/// Answers the call that is waiting on `requests`, for a program of the launcher `server`.
pub(in crate::process) fn answer(requests: BorrowedFd<'_>, workdir: &Path, server: u32) {
    let mut request = MaybeUninit::<seccomp_notif>::zeroed();
    // SAFETY: the kernel fills in a structure of this type, which holds only integers.
    let request = unsafe {
        if ioctl(requests.as_raw_fd(), SECCOMP_IOCTL_NOTIF_RECV, request.as_mut_ptr()) < 0 {
            return;
        }
        request.assume_init()
    };
    const DONE: u32 = 0;
    const GO_ON: u32 = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
    let call =
        Call { caller: request.pid, number: request.data.nr.into(), arguments: request.data.args };
    let outcome: io::Result<u32> = if metadata::calls().contains(&call.number) {
        metadata::carry_out(&request, workdir).map(|()| DONE)
    } else if let Some(sent) = call.send_for_caller(server) {
        sent.map(|()| DONE).map_err(Into::into)
    } else {
        let go_on = |()| call.kill_for_caller().map_or(Ok(GO_ON), |sent| sent.map(|()| DONE));
        call.check(server).and_then(go_on).map_err(Into::into)
    };
    let (flags, error) = match outcome {
        Ok(flags) => (flags, 0),
        Err(error) => (0, -error.raw_os_error().unwrap_or(EPERM)),
    };
    let response = seccomp_notif_resp { id: request.id, val: 0, error, flags };
    // SAFETY: the response outlives the call. It fails only if the program has been killed.
    unsafe { ioctl(requests.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
}
