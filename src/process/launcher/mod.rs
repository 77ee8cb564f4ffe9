//! The referee's side of a launcher.
//!
//! Forking from the referee would be slow and would lend the program the referee's peak memory.
//! A launcher is small, knows no secret, and keeps its namespaces and filter from match to match.

mod protocol;
mod reap;
mod serve;
mod signals;
mod spawn;

use std::collections::HashMap;
use std::ffi::{CString, OsStr};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

pub(super) use self::protocol::Report;
use self::protocol::{Answer, Ready, Request, Setup, Spawn};
pub(super) use self::serve::main;
use super::helper::LAUNCHER_ROLE;
use super::sandbox::files;
use super::workdir::Workdir;
use super::{Access, Helper, Interrupt, Isolation, Launch, Limits, Sandbox};

/// Each cached ruleset is an open file.
const MOST_RULESETS: usize = 32;

/// Starts programs, one at a time.
pub(crate) struct Launcher {
    socket: UnixStream,
    keeper: Child,
    setup: Setup,
    pub(super) server_pid: u32,
    interrupt: Interrupt,
    isolation: Isolation,
    /// Why there are no namespaces, if they were tried.
    namespace_error: Option<io::Error>,
    /// The working folder and the limit that it was made for.
    workdir: Option<(Workdir, u64)>,
    rulesets: HashMap<usize, (Arc<Access>, OwnedFd)>,
}

impl Launcher {
    pub(crate) fn start(
        helper: &Helper,
        sandbox: Sandbox,
        interrupt: &Interrupt,
    ) -> io::Result<Self> {
        super::host::allow_many_open_files();
        let confine = sandbox != Sandbox::Off;
        let launcher = match Self::start_with(helper, confine, confine, interrupt) {
            Err(error) if confine => {
                let mut launcher = Self::start_with(helper, confine, false, interrupt)?;
                launcher.namespace_error = Some(error);
                launcher
            }
            other => other?,
        };
        tracing::debug!(isolation = launcher.isolation.summary(), "launcher started");
        match launcher.isolation.shortfall() {
            Some(shortfall) if sandbox == Sandbox::Require => Err(io::Error::other(format!(
                "--sandbox require cannot be met: {shortfall}. {} says what to do",
                crate::text::doctor_command()
            ))),
            _ => Ok(launcher),
        }
    }

    fn start_with(
        helper: &Helper,
        confine: bool,
        namespaces: bool,
        interrupt: &Interrupt,
    ) -> io::Result<Self> {
        let temporary = std::env::temp_dir();
        let base = tempfile::Builder::new().prefix("referee-").tempdir().map_err(|error| {
            io::Error::other(format!(
                "cannot make a working folder in {}: {error}",
                temporary.display()
            ))
        })?;
        let setup = Setup { base: base.path().canonicalize()?, confine, namespaces };
        std::fs::DirBuilder::new().mode(0o700).create(setup.workdir())?;
        let (socket, theirs) = UnixStream::pair()?;
        // A group of its own keeps it alive through a signal to the referee's group.
        let keeper = Command::new(helper.path())
            .arg(LAUNCHER_ROLE)
            .env_clear()
            .envs(std::env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)))
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let _removed_by_the_keeper = base.keep();
        let mut launcher = Self {
            socket,
            keeper,
            setup,
            server_pid: 0,
            interrupt: interrupt.clone(),
            isolation: Isolation::default(),
            namespace_error: None,
            workdir: None,
            rulesets: HashMap::new(),
        };
        protocol::send(&launcher.socket, &launcher.setup, &[])?;
        let (Ready { pid, seccomp }, _) = launcher.answer()?;
        let landlock_abi = if confine { files::abi() } else { 0 };
        launcher.server_pid = pid;
        launcher.isolation = Isolation {
            landlock: landlock_abi > 0,
            landlock_abi,
            seccomp,
            namespaces,
            ..Isolation::default()
        };
        Ok(launcher)
    }

    pub(crate) fn isolation(&self) -> Isolation {
        self.isolation
    }

    pub(crate) fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    pub(crate) fn namespace_error(&self) -> Option<&io::Error> {
        self.namespace_error.as_ref()
    }

    /// Where programs find their working folder.
    pub(crate) fn inner_path(&self) -> PathBuf {
        self.setup.workdir()
    }

    /// Empties the working folder for the next program, which may fill it up to `limit` bytes.
    pub(crate) fn fresh_workdir(&mut self, limit: u64) -> io::Result<&Workdir> {
        let workdir = match self.workdir.take() {
            Some((workdir, made_for)) if made_for == limit && workdir.is_fresh() => workdir,
            Some((workdir, _)) if !self.setup.namespaces => workdir.clear().map(|()| workdir)?,
            _ => {
                protocol::send(&self.socket, &Request::Workdir(limit), &[])?;
                let ((), mut files) = self.answer()?;
                let folder = files.pop().ok_or_else(|| io::Error::other("too many open files"))?;
                Workdir::new(folder, self.setup.namespaces)
            }
        };
        Ok(&self.workdir.insert((workdir, limit)).0)
    }

    /// The working folder as the last program left it.
    pub(crate) fn workdir(&self) -> io::Result<&Workdir> {
        let workdir = self.workdir.as_ref().map(|(workdir, _)| workdir);
        workdir.ok_or_else(|| io::Error::other("there is no working folder yet"))
    }

    pub(super) fn spawn(
        &mut self,
        launch: &Launch,
        limits: &Limits,
        stdio: [BorrowedFd<'_>; 3],
    ) -> io::Result<()> {
        let request = Request::Spawn(Spawn {
            executable: c_string(launch.executable.as_os_str())?,
            arguments: launch
                .arguments
                .iter()
                .map(|word| c_string(word))
                .collect::<Result<_, _>>()?,
            environment: environment(launch, &self.inner_path())?,
            stack: limits.stack,
            largest_file: limits.output.saturating_add(1),
            // A backstop between two samples, well above the limit so that an excess is seen.
            processes: limits.processes.saturating_mul(4).saturating_add(64),
        });
        let key = Arc::as_ptr(&launch.access) as usize;
        if self.isolation.landlock && !self.rulesets.contains_key(&key) {
            if self.rulesets.len() >= MOST_RULESETS {
                self.rulesets.clear();
            }
            // A rule on a mount point is hidden by the mount; all else in `base` is read-only then.
            let writable =
                if self.setup.namespaces { self.setup.base.clone() } else { self.inner_path() };
            let ruleset = files::ruleset(&launch.access, &writable)?;
            self.rulesets.insert(key, (launch.access.clone(), ruleset));
        }
        let ruleset = self.rulesets.get(&key).map(|(_, ruleset)| ruleset.as_fd());
        let files: Vec<_> = stdio.into_iter().chain(ruleset).collect();
        protocol::send(&self.socket, &request, &files)?;
        self.answer().map(|((), _)| ())
    }

    /// Readable once the program has ended.
    pub(super) fn socket(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }

    pub(super) fn kill(&self) -> io::Result<()> {
        protocol::send(&self.socket, &Request::Kill, &[])
    }

    pub(super) fn report(&self) -> io::Result<Report> {
        Ok(protocol::receive(&self.socket)?.0)
    }

    fn answer<T: serde::de::DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let (answer, files): (Answer<T>, _) = protocol::receive(&self.socket)?;
        Ok((answer.map_err(io::Error::from_raw_os_error)?, files))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        let _ = self.keeper.wait();
    }
}

fn environment(launch: &Launch, workdir: &Path) -> io::Result<Vec<CString>> {
    let minimal = [
        ("PATH", OsStr::new("/usr/local/bin:/usr/bin:/bin")),
        ("LANG", OsStr::new("C.UTF-8")),
        ("HOME", workdir.as_os_str()),
        ("TMPDIR", workdir.as_os_str()),
    ];
    let added = launch.environment.iter().map(|(name, value)| (name.as_str(), value.as_os_str()));
    let variables: std::collections::BTreeMap<_, _> = minimal.into_iter().chain(added).collect();
    let entries =
        variables.iter().map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'='));
    Ok(entries.map(CString::new).collect::<Result<_, _>>()?)
}

fn c_string(text: &OsStr) -> io::Result<CString> {
    Ok(CString::new(text.as_bytes())?)
}
