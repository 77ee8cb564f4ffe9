//! Goes through an archive's members, one at a time.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use tar::EntryType;

use super::{names, refused};
use crate::process::{is_executable, show_bytes};
use crate::program::{Unready, files};

const LINK: &str = "is a link";
const DEVICE: &str = "is a device or a pipe";

/// The most that an archive may hold, with all the archives inside it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    /// Files and folders.
    pub members: u64,
    pub bytes: u64,
}

impl Bounds {
    pub(crate) const ENTRY: Self = Self { members: 10_000, bytes: 256 << 20 };
    /// For a whole class's work, or a problem package.
    pub(crate) const COLLECTION: Self = Self { members: 200_000, bytes: 8 << 30 };

    pub(super) fn too_many(self) -> Unready {
        refused(format!("it holds over {} files and folders", self.members))
    }

    pub(super) fn too_large(self) -> Unready {
        refused(format!("it unpacks to over {}", show_bytes(self.bytes)))
    }
}

/// A file of an archive. Folders are not listed.
pub(crate) struct Member<'a> {
    /// The parts of its path, which may climb out.
    pub name: Vec<String>,
    /// As the archive declares it.
    pub size: u64,
    pub is_executable: bool,
    /// Its bytes, or the end of a sentence that says why it has none.
    pub contents: Result<&'a mut dyn Read, &'static str>,
}

type Visit<'a> = dyn FnMut(Member<'_>) -> Result<(), Unready> + 'a;

/// Visits the files of an archive, or of a folder as if it were one.
pub(crate) fn for_each_member(
    path: &Path,
    bounds: Bounds,
    visit: &mut Visit<'_>,
) -> Result<(), Unready> {
    if path.is_dir() {
        return of_folder(path, visit);
    }
    let file = BufReader::new(File::open(path)?);
    // People rename archives, so the first bytes decide.
    match &files::start_of(path)?[..] {
        [b'P', b'K', ..] => of_zip(file, bounds, visit),
        [0x1f, 0x8b, ..] => of_tar(MultiGzDecoder::new(file), bounds, visit),
        start if start.len() > 100 && start[99] == 0 => of_tar(file, bounds, visit),
        _ => Err(refused("it is neither a zip nor a tar archive")),
    }
}

fn of_folder(folder: &Path, visit: &mut Visit<'_>) -> Result<(), Unready> {
    for name in files::list(folder, &files::is_leftover)? {
        let path = folder.join(&name);
        let found = path.symlink_metadata()?;
        let mut file = found.is_file().then(|| File::open(&path));
        visit(Member {
            name: names::parts(name.as_os_str().as_encoded_bytes()),
            size: found.len(),
            is_executable: is_executable(&path),
            contents: match &mut file {
                Some(Ok(file)) => Ok(file),
                Some(Err(_)) => Err("cannot be read"),
                None => Err(LINK),
            },
        })?;
    }
    Ok(())
}

fn of_zip(file: impl Read + Seek, bounds: Bounds, visit: &mut Visit<'_>) -> Result<(), Unready> {
    /// Generous for one member's line in the index, which is held in memory.
    const INDEX_BYTES: u64 = 300;
    const KIND: u32 = 0o170_000;
    let allowance = Cell::new(bounds.members * INDEX_BYTES);
    let mut archive = zip::ZipArchive::new(Metered { inner: file, allowance: &allowance })
        .map_err(|error| if allowance.get() == 0 { bounds.too_many() } else { damaged(error) })?;
    if archive.len() as u64 > bounds.members {
        return Err(bounds.too_many());
    }
    allowance.set(u64::MAX);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(damaged)?;
        if entry.is_dir() {
            continue;
        }
        let (name, size) = (names::parts(entry.name_raw()), entry.size());
        let mode = entry.unix_mode().unwrap_or(0);
        let mut opened = match mode & KIND {
            0o120_000 => Err(LINK),
            0o010_000 | 0o020_000 | 0o060_000 | 0o140_000 => Err(DEVICE),
            _ if entry.encrypted() => Err("needs a password"),
            _ => archive.by_index(index).map_err(|_| "is damaged, or not packed with Deflate"),
        };
        let contents = opened.as_mut().map(|file| file as &mut dyn Read).map_err(|cause| *cause);
        visit(Member { name, size, is_executable: mode & 0o100 != 0, contents })?;
    }
    Ok(())
}

fn of_tar(stream: impl Read, bounds: Bounds, visit: &mut Visit<'_>) -> Result<(), Unready> {
    /// A long name comes before its member, and is held in memory.
    const HEADER_BYTES: u64 = 1 << 20;
    let allowance = Cell::new(HEADER_BYTES);
    let mut archive = tar::Archive::new(Metered { inner: stream, allowance: &allowance });
    let mut bytes = 0u64;
    for (count, entry) in archive.entries().map_err(damaged)?.enumerate() {
        let mut entry = entry.map_err(damaged)?;
        let (name, size) = (names::parts(&entry.path_bytes()), entry.size());
        let header_bytes = HEADER_BYTES - allowance.get();
        // Even a member that is passed over has to be inflated.
        bytes = bytes.saturating_add(size).saturating_add(header_bytes);
        if count as u64 >= bounds.members {
            return Err(bounds.too_many());
        } else if bytes > bounds.bytes {
            return Err(bounds.too_large());
        }
        allowance.set(u64::MAX);
        let is_executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
        let contents = match entry.header().entry_type() {
            EntryType::Directory | EntryType::XGlobalHeader => None,
            EntryType::Link | EntryType::Symlink => Some(Err(LINK)),
            EntryType::Char | EntryType::Block | EntryType::Fifo => Some(Err(DEVICE)),
            _ => Some(Ok(&mut entry as &mut dyn Read)),
        };
        if let Some(contents) = contents {
            visit(Member { name, size, is_executable, contents })?;
        }
        io::copy(&mut entry, &mut io::sink()).map_err(damaged)?;
        allowance.set(HEADER_BYTES);
    }
    Ok(())
}

fn damaged(error: impl std::fmt::Display) -> Unready {
    refused(format!("it is damaged: {error}"))
}

/// A reader that fails once its allowance of bytes is spent.
struct Metered<'a, R> {
    inner: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance.get() == 0 {
            return Err(io::Error::other("a header is too long"));
        }
        let count = self.inner.by_ref().take(self.allowance.get()).read(buffer)?;
        self.allowance.set(self.allowance.get() - count as u64);
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.inner.seek(position)
    }
}
