//! A program's working folder. Its contents are a stranger's, so no link in it is ever followed.

mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};

use self::walk::{clear, measure, measure_top, names};
pub(super) use self::walk::{open_folder, remove_tree};
use super::Breach;
use super::limits::most_files;

const DEEPEST: usize = 64;
/// This many files are quick to measure or delete one by one, and no limit on files is lower.
const FEW_FILES: u64 = 32;
/// No umask narrows these modes, so a file with another mode has been touched by a program.
const FILE_MODE: u32 = 0o600;
const FOLDER_MODE: u32 = 0o700;

/// The working folder's name, in the filesystem that it shares with the [`PRIVATE_FOLDERS`].
pub(super) const WORK: &str = "work";
/// The folders of which each match has its own where there are namespaces, and their names there.
pub(super) const PRIVATE_FOLDERS: [(&str, &str); 2] = [("/tmp", "tmp"), ("/dev/shm", "shm")];

/// An open working folder, which may be mounted in the launcher's namespace only.
pub(crate) struct Workdir {
    folder: OwnedFd,
    mount: Option<Mount>,
}

/// The filesystem in memory that holds a working folder, a `/tmp` and a `/dev/shm`.
struct Mount {
    root: OwnedFd,
    /// Each link of the referee's in the private folders, with where it leads.
    links: BTreeSet<(PathBuf, PathBuf)>,
    /// The working folder's trace when it was made.
    work_trace: Trace,
    /// The traces of the root, the private folders and the links, when the links were made.
    other_traces: Vec<Trace>,
}

/// All that one program could leave on a file for the next to see, even by only reading the file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Trace {
    inode: u64,
    mode: u32,
    size: i64,
    times: [(i64, u64); 3],
}

impl Mount {
    /// A missing file has a trace of zeros.
    fn trace(&self, name: impl AsRef<Path>) -> Trace {
        let Ok(file) = fs::statat(&self.root, name.as_ref(), AtFlags::SYMLINK_NOFOLLOW) else {
            return Trace::default();
        };
        let times = [
            (file.st_atime, file.st_atime_nsec),
            (file.st_mtime, file.st_mtime_nsec),
            (file.st_ctime, file.st_ctime_nsec),
        ];
        Trace { inode: file.st_ino, mode: file.st_mode, size: file.st_size, times }
    }

    fn traces_outside_work(&self) -> Vec<Trace> {
        let folders = ["."].into_iter().chain(PRIVATE_FOLDERS.map(|(_, name)| name));
        let links = self.links.iter().map(|(name, _)| name.as_path());
        folders.map(Path::new).chain(links).map(|name| self.trace(name)).collect()
    }

    /// How many files the mount holds, besides its own folders and links.
    fn added_files(&self, space: &fs::StatVfs) -> u64 {
        (space.f_files - space.f_ffree).saturating_sub(1 + self.other_traces.len() as u64)
    }
}

impl Workdir {
    /// Makes an empty folder on disk, in place of the last one.
    pub(super) fn on_disk(path: &Path) -> io::Result<Self> {
        // A program can close its own folder to everybody.
        fs::chmod(path, Mode::RWXU)?;
        remove_tree(path)?;
        fs::mkdir(path, Mode::RWXU)?;
        Ok(Self { folder: open_folder(fs::CWD, path)?, mount: None })
    }

    /// The working folder of a filesystem that the launcher has just mounted.
    pub(super) fn in_mount(root: OwnedFd) -> io::Result<Self> {
        let folder = open_folder(&root, WORK)?;
        let (links, work_trace, other_traces) = Default::default();
        let mut mount = Mount { root, links, work_trace, other_traces };
        (mount.work_trace, mount.other_traces) = (mount.trace(WORK), mount.traces_outside_work());
        Ok(Self { folder, mount: Some(mount) })
    }

    /// Makes these paths lead to the same files as outside the sandbox, though `/tmp` and
    /// `/dev/shm` are private. `host` is where the machine's own are. A link opens nothing that
    /// Landlock keeps closed.
    pub(super) fn link_to_host<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Path>,
        host: &Path,
    ) -> io::Result<()> {
        let Some(mount) = &mut self.mount else { return Ok(()) };
        let links = links_for(paths, host);
        if links == mount.links {
            return Ok(());
        }
        for (name, _) in mount.links.difference(&links) {
            fs::unlinkat(&mount.root, name, AtFlags::empty())?;
        }
        for (name, target) in links.difference(&mount.links) {
            fs::symlinkat(target, &mount.root, name)?;
        }
        mount.links = links;
        mount.other_traces = mount.traces_outside_work();
        Ok(())
    }

    /// A path by which the referee reaches the folder.
    pub(crate) fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.folder.as_raw_fd()).into()
    }

    pub(crate) fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut file = File::from(fs::openat(&self.folder, name, flags, Mode::from(FILE_MODE))?);
        // An old file is cut only as far as it must be, which spares it getting new pages.
        if fs::fstat(&file)?.st_size as u64 > contents.len() as u64 {
            file.set_len(contents.len() as u64)?;
        }
        file.write_all(contents)
    }

    pub(crate) fn make_folder(&self, name: &str) -> io::Result<()> {
        match fs::mkdirat(&self.folder, name, Mode::from(FOLDER_MODE)) {
            Err(rustix::io::Errno::EXIST) => Ok(()),
            made => Ok(made?),
        }
    }

    /// Whether a folder is sure to be empty. That is known where a folder's size follows its number
    /// of files, as it does in Linux's filesystem in memory.
    pub(crate) fn has_nothing_in(&self, folder: &str) -> bool {
        self.size_of_empty_folder().is_some_and(|empty| {
            let found = fs::statat(&self.folder, folder, AtFlags::SYMLINK_NOFOLLOW);
            found.is_ok_and(|found| found.st_size == empty)
        })
    }

    fn size_of_empty_folder(&self) -> Option<i64> {
        let mount = self.mount.as_ref()?;
        Some(mount.work_trace.size).filter(|&empty| empty != mount.other_traces[0].size)
    }

    /// The plain files by their paths, each with its length and the time of its last change. A name
    /// that is not UTF-8 is passed over. No program may be running in the folder.
    pub(crate) fn plain_files(&self) -> BTreeMap<String, (u64, (i64, u64))> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![String::new()]);
        while let Some(path) = folders.pop() {
            // Every match pays for this, so the top is not opened again, nor an empty folder at all.
            let inner = (!path.is_empty()).then(|| open_folder(&self.folder, &path));
            let Ok(inner) = inner.transpose() else { continue };
            let folder = inner.as_ref().unwrap_or(&self.folder);
            for name in names(folder).unwrap_or_default() {
                let found = fs::statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW);
                let (Ok(found), Ok(name)) = (found, name.to_str()) else { continue };
                let kind = FileType::from_raw_mode(found.st_mode);
                if kind.is_file() {
                    let changed = (found.st_mtime, found.st_mtime_nsec);
                    files.insert(format!("{path}{name}"), (found.st_size as u64, changed));
                } else if kind.is_dir() && Some(found.st_size) != self.size_of_empty_folder() {
                    folders.push(format!("{path}{name}/"));
                }
            }
        }
        files
    }

    /// Up to `most` bytes of a plain file, or `None` if there is no such file.
    pub(crate) fn read(&self, name: &str, most: u64) -> io::Result<Option<Vec<u8>>> {
        // Most files that a judge may leave are not there, and this is the quickest way to find
        // that out.
        if fs::statat(&self.folder, name, AtFlags::SYMLINK_NOFOLLOW).is_err() {
            return Ok(None);
        }
        let mut parts = name.split('/');
        let name = parts.next_back().unwrap_or(name);
        let parent = parts.try_fold(self.folder.try_clone()?, |at, part| open_folder(&at, part));
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let Ok(file) = parent.and_then(|at| fs::openat(at, name, flags, Mode::empty())) else {
            return Ok(None);
        };
        let file = File::from(file);
        if !file.metadata()?.is_file() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        file.take(most).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// Whether no program has left a trace in the folder, so that the next program can use it as it
    /// is.
    pub(super) fn is_fresh(&self) -> bool {
        self.mount.as_ref().is_some_and(|mount| {
            mount.trace(WORK) == mount.work_trace
                && mount.traces_outside_work() == mount.other_traces
        })
    }

    /// Deletes the working folder's files, if they are few and no other trace is left in its mount.
    /// If it holds just `reused`, those stay to be overwritten. A folder's name ends in `/`.
    pub(super) fn try_to_empty(&self, reused: &[&str]) -> bool {
        let Some(mount) = &self.mount else { return false };
        let files = fs::fstatvfs(&mount.root).map_or(u64::MAX, |space| mount.added_files(&space));
        let is_as_made = |name: &&str| {
            let (name, mode) = match name.strip_suffix('/') {
                Some(name) => (name, FileType::Directory.as_raw_mode() | FOLDER_MODE),
                None => (*name, FileType::RegularFile.as_raw_mode() | FILE_MODE),
            };
            fs::statat(&self.folder, name, AtFlags::SYMLINK_NOFOLLOW).is_ok_and(|file| {
                file.st_mode == mode
                    && (file.st_nlink == 1 || FileType::from_raw_mode(mode).is_dir())
            })
        };
        files <= FEW_FILES
            && mount.traces_outside_work() == mount.other_traces
            && mount.trace(WORK).mode == mount.work_trace.mode
            && (files == reused.len() as u64 && reused.iter().all(is_as_made)
                || clear(self.folder.as_fd()).is_ok())
    }

    pub(super) fn breach(&self, limit: u64) -> Option<Breach> {
        // A filesystem's own count includes files that are deleted but still open.
        if let Some(mount) = &self.mount
            && let Ok(space) = fs::fstatvfs(&mount.root)
        {
            if space.f_bfree == 0 {
                return Some(Breach::Folder { bytes: space.f_blocks * space.f_frsize });
            }
            let files = mount.added_files(&space);
            // Nothing needs a walk if all the files lie at the top of the working folder.
            let is_flat_and_small =
                || measure_top(self.folder.as_fd(), files).is_some_and(|bytes| bytes <= limit);
            if files == 0 || files <= FEW_FILES && is_flat_and_small() {
                return None;
            }
        }
        let (top, deepest) = match &self.mount {
            Some(mount) => (&mount.root, DEEPEST + 1),
            None => (&self.folder, DEEPEST),
        };
        let mut files_left = most_files(limit);
        match measure(top.as_fd(), deepest, &mut files_left) {
            None => Some(Breach::Files),
            Some(bytes) => (bytes > limit).then_some(Breach::Folder { bytes }),
        }
    }
}

/// The links that make each path reachable that lies in a private folder or is one.
fn links_for<'a>(
    paths: impl Iterator<Item = &'a Path>,
    host: &Path,
) -> BTreeSet<(PathBuf, PathBuf)> {
    /// Far below the files that a match may have.
    const MOST_LINKS: usize = 1000;
    let mut wanted = BTreeSet::new();
    for path in paths {
        for (folder, own_name) in PRIVATE_FOLDERS {
            let Ok(rest) = path.strip_prefix(folder) else { continue };
            let names = match rest.iter().next() {
                Some(name) => vec![name.to_owned()],
                None => {
                    let entries = path.read_dir().into_iter().flatten().flatten();
                    entries.map(|entry| entry.file_name()).take(MOST_LINKS).collect()
                }
            };
            wanted.extend(names.into_iter().map(|name| (folder, own_name, name)));
        }
    }
    wanted.retain(|(folder, _, name)| {
        name != ".." && Path::new(folder).join(name).symlink_metadata().is_ok()
    });
    let link = |(folder, own_name, name): (&str, &str, OsString)| {
        (Path::new(own_name).join(&name), host.join(folder.trim_start_matches('/')).join(name))
    };
    wanted.into_iter().map(link).collect()
}
