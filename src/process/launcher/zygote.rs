//! The referee's side of a zygote: a Python interpreter with its libraries loaded, which forks for
//! each match. `zygote.py` is the other side.
//!
//! A zygote runs in the sandbox like a program. The launcher adopts each copy that it makes, and
//! then treats it as a program that it started itself.

use std::ffi::CString;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;

use super::protocol::{self, Request};
use super::{Launcher, c_string};
use crate::process::sandbox::files::Grant;
use crate::process::{Launch, Limits};

/// The working folder leaves the search path first, since it holds the entry's own modules.
const SOURCE: &str = concat!(
    "import sys, time; sys.path[:] = filter(None, sys.path); sys.started_at = time.process_time()\n",
    include_str!("zygote.py")
);
/// Each zygote holds its libraries in memory, so their number is limited.
const MOST_ZYGOTES: usize = 64;
const PATIENCE: Duration = Duration::from_secs(120);

/// What all matches of a Python program have in common.
#[derive(Debug)]
pub(crate) struct Warm {
    /// The program's command, before a match adds its own arguments.
    pub launch: Launch,
    /// The position of the script among the arguments.
    pub script: usize,
}

pub(super) struct Zygote {
    socket: UnixStream,
    /// Keeps the `Warm` alive, so that no other gets the address by which this zygote is found.
    _warm: Arc<Warm>,
}

/// A request for one match. It carries stdin, stdout and stderr.
#[derive(Serialize)]
struct Fork {
    arguments: Vec<CString>,
    environment: Vec<CString>,
    workdir: CString,
    writable: Vec<CString>,
    landlock_abi: u8,
}

impl Launcher {
    /// Starts a program's zygote in the present working folder. Returns the CPU time that this
    /// took, or why the program must run cold.
    pub(crate) fn warm_up(
        &mut self,
        warm: &Arc<Warm>,
        limits: &Limits,
    ) -> io::Result<Result<Duration, String>> {
        if self.isolation.namespaces && !self.has_private_proc {
            return Ok(Err("this container refuses a private /proc".to_owned()));
        }
        let mut launch = warm.launch.clone();
        launch.arguments.truncate(warm.script + 1);
        launch.arguments.splice(warm.script..warm.script, ["-c".into(), SOURCE.into()]);
        let mut request = self.request(&launch, limits)?;
        request.grants = self.grants(limits)?;
        // Each match gets a new folder inside this folder, and confines itself to its own.
        let all_matches = self.own_folder().parent().map(ToOwned::to_owned).unwrap_or_default();
        request.grants.push(Grant::write(&all_matches, self.isolation.landlock_abi)?);
        // The zygote gets a ruleset of its own, since no other program may have that grant.
        let ruleset = || self.new_ruleset(&launch.access);
        let ruleset = self.isolation.landlock.then(ruleset).transpose()?;
        let ((socket, theirs), (printed, output)) = (UnixStream::pair()?, io::pipe()?);
        let files = [theirs.as_fd(), output.as_fd(), output.as_fd()].into_iter();
        let files: Vec<_> = files.chain(ruleset.as_ref().map(AsFd::as_fd)).collect();
        protocol::send(&self.socket, &Request::Zygote(request), &files)?;
        self.answer::<()>()?;
        drop(theirs);
        let Some(line) = self.line_from(&socket, Some(printed.as_fd()))? else {
            let cause = "loading it prints or ends the interpreter, or this Python is before 3.9";
            return Ok(Err(cause.to_owned()));
        };
        let seconds: Result<f64, String> = serde_json::from_str(&line)?;
        if seconds.is_ok() {
            if self.zygotes.len() >= MOST_ZYGOTES {
                self.zygotes.clear();
            }
            self.zygotes.insert(Arc::as_ptr(warm) as usize, Zygote { socket, _warm: warm.clone() });
        }
        Ok(seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default()))
    }

    /// Starts a match as a copy of its program's zygote.
    pub(super) fn fork(
        &mut self,
        warm: &Arc<Warm>,
        launch: &Launch,
        limits: &Limits,
        stdio: [BorrowedFd<'_>; 3],
    ) -> io::Result<()> {
        let request = self.request(launch, limits)?;
        let writable = self.writable_folders(self.isolation_under(limits).shared_tmp);
        let fork = Fork {
            arguments: request.arguments[warm.script..].to_vec(),
            environment: request.environment,
            workdir: request.workdir,
            writable: writable.map(|path| c_string(path.as_os_str())).collect::<Result<_, _>>()?,
            landlock_abi: self.isolation.landlock_abi,
        };
        let key = Arc::as_ptr(warm) as usize;
        // On an older kernel, a match can kill its zygote.
        for _ in 0..2 {
            if !self.zygotes.contains_key(&key) {
                let cold = |cause| io::Error::other(format!("it cannot run warm: {cause}"));
                self.warm_up(warm, limits)?.map_err(cold)?;
            }
            let socket = &self.zygotes[&key].socket;
            let line = match protocol::send_json(socket, &fork, &stdio) {
                Ok(()) => self.line_from(socket, None)?,
                Err(_) => None,
            };
            if let Some(pid) = line.and_then(|line| line.trim().parse().ok()) {
                protocol::send(&self.socket, &Request::Adopt(pid), &[])?;
                return self.answer().map(|((), _)| ());
            }
            self.zygotes.remove(&key);
        }
        Err(io::Error::other("its warm interpreter did not fork"))
    }

    /// A zygote's next line, or `None` if it ends, hangs, or writes to `printed`.
    fn line_from(
        &self,
        mut socket: &UnixStream,
        printed: Option<BorrowedFd<'_>>,
    ) -> io::Result<Option<String>> {
        const LONGEST: usize = 4096;
        let (began, mut line) = (Instant::now(), Vec::new());
        while !line.ends_with(b"\n") {
            self.interrupt.check()?;
            let files = [Some(socket.as_fd()), printed, self.metadata_requests()];
            let mut polled = Vec::from_iter(
                files
                    .into_iter()
                    .flatten()
                    .map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)),
            );
            let tick = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
            rustix::io::retry_on_intr(|| poll(&mut polled, Some(&tick)))?;
            let mut ready = polled.iter().map(|file| !file.revents().is_empty());
            let [has_spoken, has_printed, has_asked] =
                files.map(|file| file.is_some() && ready.next() == Some(true));
            if has_printed || began.elapsed() > PATIENCE || line.len() > LONGEST {
                return Ok(None);
            } else if has_asked {
                self.answer_metadata_request();
            } else if has_spoken {
                let mut buffer = [0; 256];
                match socket.read(&mut buffer) {
                    Ok(count @ 1..) => line.extend(&buffer[..count]),
                    _ => return Ok(None),
                }
            }
        }
        Ok(Some(String::from_utf8_lossy(&line).into()))
    }
}
