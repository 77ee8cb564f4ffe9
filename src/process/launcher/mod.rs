//! The referee's side of a launcher.
//!
//! Forking from the referee would be slow and would lend the program the referee's peak memory.
//! A launcher is small, knows no secret, and keeps its namespaces and filter from match to match.

mod protocol;
mod reap;
mod serve;
mod signals;
mod spawn;
mod tracer;
mod zygote;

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

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use self::protocol::{Answer, Ready, Request, Setup, Spawn};
pub(super) use self::protocol::{Report, Status};
pub(super) use self::serve::main;
pub(crate) use self::zygote::Warm;
use self::zygote::Zygote;
use super::helper::LAUNCHER_ROLE;
use super::sandbox::files::{self, Grant};
use super::sandbox::namespaces::{HOST_MOUNT, MATCH_MOUNT};
use super::sandbox::requests;
use super::watch::procfs;
use super::workdir::{PRIVATE_FOLDERS, Workdir};
use super::{Access, Helper, Interrupt, Isolation, Launch, Limits, Sandbox};

/// Each cached ruleset is an open file.
const MOST_RULESETS: usize = 32;
/// Each program adds rules for folders that are gone after it, so a ruleset is made anew at times.
const MOST_RULESET_USES: u32 = 64;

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
    has_private_proc: bool,
    is_traced: bool,
    /// Where the filter reports changes of modes and times, and signals that need a check.
    metadata_requests: Option<OwnedFd>,
    /// How many cores the server, and so each new program, may use.
    cores: u32,
    /// The launcher's programs have been moved off the core of the thread that started the
    /// launcher.
    pub(crate) is_apart: bool,
    /// The working folder and the limit that it was made for.
    workdir: Option<(Workdir, u64)>,
    /// The Landlock rulesets, by the address of their `Access` and whether `/tmp` is shared.
    rulesets: HashMap<(usize, bool), Ruleset>,
    /// The running zygotes, by the address of their [`Warm`].
    zygotes: HashMap<usize, Zygote>,
}

struct Ruleset {
    file: OwnedFd,
    uses: u32,
    /// The ruleset has the rules for the working folder that is mounted now.
    knows_mount: bool,
    /// Keeps the `Access` alive, so that no other gets the address by which this ruleset is found.
    _access: Arc<Access>,
}

impl Launcher {
    /// A launcher whose programs have no network.
    pub(crate) fn start(
        helper: &Helper,
        sandbox: Sandbox,
        interrupt: &Interrupt,
    ) -> io::Result<Self> {
        Self::with_network(helper, sandbox, false, interrupt)
    }

    pub(crate) fn with_network(
        helper: &Helper,
        sandbox: Sandbox,
        network: bool,
        interrupt: &Interrupt,
    ) -> io::Result<Self> {
        super::host::raise_own_limits();
        let confine = sandbox != Sandbox::Off;
        let landlock_abi = if confine { files::abi() } else { 0 };
        let wanted = Isolation {
            landlock: landlock_abi > 0,
            landlock_abi,
            seccomp: confine,
            namespaces: confine,
            network: confine && network,
            shared_tmp: false,
        };
        let launcher = match Self::start_with(helper, wanted, interrupt) {
            Err(error) if confine => {
                let lesser = Isolation { namespaces: false, ..wanted };
                let mut launcher = Self::start_with(helper, lesser, interrupt)?;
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
        isolation: Isolation,
        interrupt: &Interrupt,
    ) -> io::Result<Self> {
        let temporary = std::env::temp_dir();
        let base = tempfile::Builder::new().prefix("referee-").tempdir().map_err(|error| {
            io::Error::other(format!(
                "cannot make a working folder in {}: {error}",
                temporary.display()
            ))
        })?;
        let setup = Setup { base: base.path().canonicalize()?, isolation };
        std::fs::DirBuilder::new().mode(0o700).create(setup.folder_on_disk())?;
        let (socket, theirs) = UnixStream::pair()?;
        // A process group of its own keeps the launcher alive through a signal to the referee's
        // group.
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
            isolation,
            namespace_error: None,
            has_private_proc: false,
            is_traced: false,
            metadata_requests: None,
            cores: 1,
            is_apart: false,
            workdir: None,
            rulesets: HashMap::new(),
            zygotes: HashMap::new(),
        };
        protocol::send_json(&launcher.socket, &launcher.setup, &[])?;
        let (Ready { pid, seccomp, has_private_proc, is_traced }, mut files) = launcher.answer()?;
        launcher.is_traced = is_traced;
        (launcher.server_pid, launcher.isolation.seccomp) = (pid, seccomp);
        (launcher.has_private_proc, launcher.metadata_requests) = (has_private_proc, files.pop());
        Ok(launcher)
    }

    pub(crate) fn isolation(&self) -> Isolation {
        self.isolation
    }

    /// The layers in force for a program with these limits, and what those open.
    pub(crate) fn isolation_under(&self, limits: &Limits) -> Isolation {
        let is_closed = self.isolation.landlock && !self.isolation.namespaces;
        Isolation { shared_tmp: limits.allow_shared_tmp && is_closed, ..self.isolation }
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
            _ if !self.isolation.namespaces => Workdir::on_disk(&self.inner_path())?,
            _ => {
                protocol::send(&self.socket, &Request::Mount(limit), &[])?;
                let ((), mut files) = self.answer()?;
                let root = files.pop().ok_or_else(|| io::Error::other("too many open files"))?;
                self.rulesets.values_mut().for_each(|ruleset| ruleset.knows_mount = false);
                Workdir::in_mount(root)?
            }
        };
        Ok(&self.workdir.insert((workdir, limit)).0)
    }

    /// Like [`fresh_workdir`](Self::fresh_workdir), but quicker after a program that had files.
    /// Only judges may use this, since the inode numbers of new files tell how many files there
    /// were before. The caller must go on to write each file or make each folder in `written`.
    pub(crate) fn emptied_workdir(&mut self, limit: u64, written: &[&str]) -> io::Result<&Workdir> {
        match &self.workdir {
            Some((workdir, made_for)) if *made_for == limit && workdir.try_to_empty(written) => {
                self.workdir()
            }
            _ => self.fresh_workdir(limit),
        }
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
        if let Some(warm) = &launch.warm {
            return self.fork(warm, launch, limits, stdio);
        }
        let mut request = self.request(launch, limits)?;
        let key = (Arc::as_ptr(&launch.access) as usize, self.isolation_under(limits).shared_tmp);
        if self.isolation.landlock && !self.use_ruleset(key, &launch.access)? {
            request.grants = self.grants(limits)?;
        }
        let ruleset = self.rulesets.get(&key).map(|ruleset| ruleset.file.as_fd());
        let files: Vec<_> = stdio.into_iter().chain(ruleset).collect();
        protocol::send(&self.socket, &Request::Spawn(request), &files)?;
        self.answer::<()>()?;
        // Without a private `/proc`, each program needs a rule for its own folder there.
        if let Some(ruleset) = self.rulesets.get_mut(&key) {
            ruleset.knows_mount = self.has_private_proc;
        }
        Ok(())
    }

    /// Readies the working folder and the cores for a program, and says how to start it.
    fn request(&mut self, launch: &Launch, limits: &Limits) -> io::Result<Spawn> {
        if let Some((workdir, _)) = &mut self.workdir {
            workdir.link_to_host(launch.paths(), Path::new(HOST_MOUNT))?;
        }
        if std::mem::replace(&mut self.cores, limits.cores) != limits.cores && !self.is_apart {
            super::core::give_cores(self.server_pid, 0, limits.cores)?;
        }
        let (Isolation { seccomp, namespaces, .. }, workdir) = (self.isolation, self.inner_path());
        let refuses_metadata_changes = seccomp && !namespaces && self.metadata_requests.is_none();
        Ok(Spawn {
            executable: c_string(launch.executable.as_os_str())?,
            arguments: launch
                .arguments
                .iter()
                .map(|word| c_string(word))
                .collect::<Result<_, _>>()?,
            environment: environment(launch, &workdir, namespaces)?,
            workdir: c_string(workdir.as_os_str())?,
            grants: Vec::new(),
            ignores_metadata_changes: launch.is_build && refuses_metadata_changes,
            stack: limits.stack,
            largest_file: limits.output.saturating_add(1),
            // This hard limit only holds between two samples. It is well above the match's limit,
            // so that a sample can see an excess.
            processes: limits.processes.saturating_mul(4).saturating_add(64),
        })
    }

    /// Readies a ruleset, and says whether it has all the rules that the next program needs.
    fn use_ruleset(&mut self, key: (usize, bool), access: &Arc<Access>) -> io::Result<bool> {
        match self.rulesets.get_mut(&key) {
            Some(ruleset) if ruleset.knows_mount => return Ok(true),
            Some(ruleset) if ruleset.uses < MOST_RULESET_USES => ruleset.uses += 1,
            _ => {
                if self.rulesets.len() >= MOST_RULESETS {
                    self.rulesets.clear();
                }
                let file = self.new_ruleset(access)?;
                let _access = access.clone();
                self.rulesets.insert(key, Ruleset { file, uses: 1, knows_mount: false, _access });
            }
        }
        Ok(false)
    }

    fn new_ruleset(&self, access: &Access) -> io::Result<OwnedFd> {
        files::ruleset(access, self.isolation.network, self.has_private_proc)
    }

    /// The folder that holds one match's working folder and temporary folders.
    fn own_folder(&self) -> PathBuf {
        if self.isolation.namespaces { MATCH_MOUNT.into() } else { self.inner_path() }
    }

    fn writable_folders(&self, shared_tmp: bool) -> impl Iterator<Item = PathBuf> + use<> {
        let shared = PRIVATE_FOLDERS.map(|(path, _)| PathBuf::from(path));
        let shared = shared.into_iter().filter(move |folder| shared_tmp && folder.is_dir());
        shared.chain([self.own_folder()])
    }

    /// Where a program can write, and what it sees of `/proc`.
    fn grants(&self, limits: &Limits) -> io::Result<Vec<Grant>> {
        let writable = self.writable_folders(self.isolation_under(limits).shared_tmp);
        let writable = writable.map(|folder| Grant::write(&folder, self.isolation.landlock_abi));
        // The machine's own `/proc` would show the referee's command line, seed and all.
        let proc = if self.has_private_proc { "/proc" } else { "/proc/self" };
        writable.chain([Grant::read(Path::new(proc))]).collect()
    }

    /// Readable when a program asks for a change of modes or times, or to send a signal.
    pub(super) fn metadata_requests(&self) -> Option<BorrowedFd<'_>> {
        self.metadata_requests.as_ref().map(AsFd::as_fd)
    }

    pub(super) fn answer_metadata_request(&self) {
        if let Some(requests) = self.metadata_requests() {
            requests::answer(requests, &self.inner_path(), self.server_pid);
        }
    }

    /// Readable once the program has ended.
    pub(super) fn socket(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }

    /// Whether the launcher is at work on a report, or has sent one. The checks follow the news on
    /// its way, so their order matters.
    pub(super) fn has_news(&self) -> bool {
        self.is_traced && procfs::is_runnable(self.keeper.id())
            || procfs::is_runnable(self.server_pid)
            || rustix::io::ioctl_fionread(&self.socket) != Ok(0)
    }

    /// The report on a program that is gone, which stays there to be received. This waits a little
    /// for a report that is on its way.
    pub(super) fn peek_report(&self) -> Option<Report> {
        const TRIES: usize = 100;
        const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };
        let mut ready = [PollFd::new(&self.socket, PollFlags::IN)];
        (0..TRIES).find(|_| !self.has_news() || poll(&mut ready, Some(&PAUSE)) == Ok(1));
        match protocol::peek(&self.socket)? {
            Status::Ended(report) => Some(report),
            Status::Lingering => None,
        }
    }

    pub(super) fn kill(&self) -> io::Result<()> {
        protocol::send(&self.socket, &Request::Kill, &[])
    }

    pub(super) fn status(&self) -> io::Result<Status> {
        Ok(protocol::receive(&self.socket)?.0)
    }

    fn answer<T: serde::de::DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let (answer, files): (Answer<T>, _) = protocol::receive(&self.socket)?;
        Ok((answer.map_err(io::Error::from_raw_os_error)?, files))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // The keeper blocks every signal, so one that was sent to all processes still waits there.
        if procfs::lists_signal(self.keeper.id(), "ShdPnd:", &[libc::SIGTERM, libc::SIGINT])
            == Some(true)
        {
            self.interrupt.note_broadcast();
        }
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        let _ = self.keeper.wait();
    }
}

fn environment(launch: &Launch, workdir: &Path, has_tmp: bool) -> io::Result<Vec<CString>> {
    let minimal = [
        ("PATH", OsStr::new("/usr/local/bin:/usr/bin:/bin")),
        ("LANG", OsStr::new("C.UTF-8")),
        ("HOME", workdir.as_os_str()),
        ("TMPDIR", if has_tmp { OsStr::new("/tmp") } else { workdir.as_os_str() }),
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
