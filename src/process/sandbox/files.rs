//! Which files a program can reach, by Landlock.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io;
use std::ops::Bound;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

use crate::process::checked;

/// The newest interface whose rights are used. Later ones add only what seccomp refuses already.
const NEWEST_ABI: ABI = ABI::V9;
/// From this version on, Landlock keeps a program from signalling outside processes.
pub(super) const GUARDS_SIGNALS: u8 = 6;
/// From this version on, Landlock keeps a program from the local sockets of other programs.
pub(super) const GUARDS_SOCKETS: u8 = 9;

/// Where systems keep programs and libraries. Not all of `/usr`: `/usr/src/app` is a usual home
/// for a contest in a container.
const SYSTEM_PREFIXES: [&str; 3] = ["/", "/usr", "/usr/local"];
const SYSTEM_FOLDERS: [&str; 9] =
    ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "go"];
const SYSTEM_FILES: [&str; 11] = [
    "/nix/store",
    "/var/lib/gems",
    "/sys/devices/system/cpu",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/alternatives",
    "/etc/ssl/openssl.cnf",
    "/etc/crypto-policies",
    "/etc/passwd",
    "/etc/group",
    "/etc/nsswitch.conf",
];
/// The starts of the names under `/etc` where language runtimes keep their settings.
const RUNTIME_SETTINGS: [&str; 7] = ["java", "python", "perl", "ruby", "php", "mono", "R"];
/// What `/proc` says of the processor and the memory, and of no process.
const MACHINE_FACTS: [&str; 3] = ["/proc/cpuinfo", "/proc/meminfo", "/proc/stat"];
/// What it takes to look up a host and to check its certificate.
const NETWORK_SETTINGS: [&str; 10] = [
    "/etc/hosts",
    "/etc/host.conf",
    "/etc/resolv.conf",
    "/etc/gai.conf",
    "/etc/services",
    "/etc/protocols",
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/pki/tls/certs",
    "/etc/pki/ca-trust",
];
pub(super) const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// What a program may read besides the system. All paths are canonical.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    readable: Vec<PathBuf>,
    /// Files and folders that stay closed even inside a readable folder.
    hidden: BTreeSet<PathBuf>,
}

impl Access {
    pub(crate) fn new<'a>(
        readable: Vec<PathBuf>,
        secrets: impl Iterator<Item = &'a PathBuf>,
    ) -> Self {
        let open: HashSet<&Path> =
            Self::system().iter().chain(&readable).map(PathBuf::as_path).collect();
        // Thousands of cases come in a row from one folder, which is looked up once.
        let mut last: Option<(&OsStr, bool)> = None;
        let is_exposed = |secret: &&'a PathBuf| {
            let Some(parent) = secret.parent() else { return false };
            last.take_if(|(folder, _)| *folder != parent.as_os_str());
            let look_up = || parent.ancestors().any(|folder| open.contains(folder));
            last.get_or_insert_with(|| (parent.as_os_str(), look_up())).1
        };
        let hidden = secrets.filter(is_exposed).cloned().collect();
        Self { readable, hidden }
    }

    /// The canonical paths that every program may read.
    pub(crate) fn system() -> &'static [PathBuf] {
        static PATHS: std::sync::OnceLock<Vec<PathBuf>> = std::sync::OnceLock::new();
        PATHS.get_or_init(|| {
            let folders = SYSTEM_PREFIXES
                .iter()
                .flat_map(|prefix| SYSTEM_FOLDERS.map(|folder| Path::new(prefix).join(folder)));
            let settings =
                Path::new("/etc").read_dir().into_iter().flatten().flatten().filter(|entry| {
                    let name = entry.file_name();
                    RUNTIME_SETTINGS.iter().any(|start| name.to_string_lossy().starts_with(start))
                });
            let paths = folders.chain(SYSTEM_FILES.map(PathBuf::from));
            let paths = paths.chain(settings.map(|entry| entry.path()));
            let mut paths: Vec<PathBuf> =
                paths.filter_map(|path| path.canonicalize().ok()).collect();
            paths.sort();
            paths.dedup();
            paths
        })
    }

    pub(crate) fn readable(&self) -> &[PathBuf] {
        &self.readable
    }

    /// The hidden paths strictly inside `folder`. One that is itself named as readable is open.
    fn hidden_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let later = self.hidden.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later.take_while(move |path| path.starts_with(folder))
    }

    /// Rights pass down to all that is in a folder, so one with a secret is opened piece by piece.
    /// The root is opened piece by piece too, since inside the namespaces it is another folder.
    fn grant(&self, path: &Path, grants: &mut Vec<(PathBuf, BitFlags<AccessFs>)>) {
        if self.hidden_in(path).next().is_none() && path.parent().is_some() {
            grants.push((path.to_owned(), AccessFs::from_read(NEWEST_ABI)));
            return;
        }
        grants.push((path.to_owned(), AccessFs::ReadDir.into()));
        for entry in path.read_dir().into_iter().flatten().flatten() {
            let inner = entry.path();
            if !inner.is_symlink() && !self.hidden.contains(&inner) {
                self.grant(&inner, grants);
            }
        }
    }
}

/// The version of Landlock that will be used, or 0 if the kernel has none.
pub(in crate::process) fn abi() -> u8 {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory and only returns a number.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    version.clamp(0, NEWEST_ABI as _) as u8
}

/// A folder that only the launcher can name, such as one that it has mounted. Each new program adds
/// the folder to its ruleset.
#[derive(Serialize, Deserialize)]
pub(in crate::process) struct Grant {
    folder: CString,
    rights: u64,
}

impl Grant {
    pub(in crate::process) fn read(folder: &Path) -> io::Result<Self> {
        Self::new(folder, AccessFs::ReadFile | AccessFs::ReadDir)
    }

    pub(in crate::process) fn write(folder: &Path, abi: u8) -> io::Result<Self> {
        let all = AccessFs::from_all(ABI::from(i32::from(abi)));
        Self::new(folder, all & !(AccessFs::MakeChar | AccessFs::MakeBlock))
    }

    fn new(folder: &Path, rights: BitFlags<AccessFs>) -> io::Result<Self> {
        Ok(Self { folder: CString::new(folder.as_os_str().as_bytes())?, rights: rights.bits() })
    }

    /// This allocates nothing, so a child can call it between `vfork` and `exec`.
    pub(in crate::process) fn add_to(&self, ruleset: BorrowedFd<'_>) -> io::Result<()> {
        const PATH_BENEATH: libc::c_int = 1;
        #[repr(C, packed)]
        struct Rule {
            rights: u64,
            folder: i32,
        }
        let folder =
            rustix::fs::open(&*self.folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let rule = Rule { rights: self.rights, folder: folder.as_raw_fd() };
        let (call, ruleset) = (libc::SYS_landlock_add_rule, ruleset.as_raw_fd());
        // SAFETY: the rule has the kernel's layout and outlives the call, as do both files.
        checked(unsafe { libc::syscall(call, ruleset, PATH_BENEATH, &raw const rule, 0) }).map(drop)
    }
}

/// The ruleset for a program that can write nowhere until it gets a [`Grant`].
pub(in crate::process) fn ruleset(
    access: &Access,
    has_network: bool,
    has_private_proc: bool,
) -> io::Result<OwnedFd> {
    // A file in `/proc` that nobody holds open can be made anew, and would then lose its Landlock
    // rule.
    static HELD: std::sync::OnceLock<[Option<File>; 3]> = std::sync::OnceLock::new();
    HELD.get_or_init(|| MACHINE_FACTS.map(|path| File::open(path).ok()));
    let all = AccessFs::from_all(NEWEST_ABI);
    // A private `/proc` is granted whole, and the kernel copies every rule at each start.
    let facts = MACHINE_FACTS.iter().filter(|_| !has_private_proc);
    let public = facts.chain(NETWORK_SETTINGS.iter().filter(|_| has_network));
    let mut grants: Vec<_> =
        public.map(|path| (PathBuf::from(path), AccessFs::ReadFile | AccessFs::ReadDir)).collect();
    let device_rights = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate;
    grants.extend(DEVICES.map(|device| (device.into(), device_rights)));
    for path in Access::system().iter().chain(&access.readable) {
        access.grant(path, &mut grants);
    }
    let mut ruleset = Ruleset::default()
        .handle_access(all)
        .and_then(|ruleset| ruleset.scope(Scope::from_all(NEWEST_ABI)))
        .and_then(Ruleset::create)
        .map_err(io::Error::other)?;
    for (path, rights) in grants {
        if let Ok(file) = PathFd::new(path) {
            ruleset = ruleset.add_rule(PathBeneath::new(file, rights)).map_err(io::Error::other)?;
        }
    }
    Option::from(ruleset).ok_or_else(|| io::Error::other("Landlock made no ruleset"))
}
