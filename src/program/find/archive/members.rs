//! Goes through an archive's members, one at a time.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;
use tar::EntryType;
use zip::CompressionMethod::{Bzip2, Deflate64, Deflated, Stored};

use super::formats::{Format, KINDS_READ, may_be_tar};
use super::{names, refused, seven_zip};
use crate::process::{is_executable, show_bytes};
use crate::program::find::survey::{self, Survey};
use crate::program::{Unready, files};
use crate::text::Encoding;

const LINK: &str = "is a link";
const DEVICE: &str = "is a device or a pipe";
/// The most memory that a decoder may ask for. The strongest setting of 7-Zip needs 256 MiB.
pub(super) const DECODER_KIB: u32 = 260 << 10;

/// The most that an archive may hold, with all the archives inside it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    /// Files and folders.
    pub members: u64,
    pub bytes: u64,
}

impl Bounds {
    pub(crate) const ENTRY: Self = Self { members: 10_000, bytes: 256 << 20 };
    /// For a problem package.
    pub(crate) const COLLECTION: Self = Self { members: 200_000, bytes: 8 << 30 };
    /// For a whole class's work. It is far above what a few entries past their own bounds add up to.
    pub(crate) const EXPORT: Self = Self { members: 1_000_000, bytes: 64 << 30 };

    pub(super) fn too_many(self) -> Unready {
        refused(format!("it holds over {} files and folders", self.members))
    }

    pub(super) fn too_large(self) -> Unready {
        refused(format!("it unpacks to over {}", show_bytes(self.bytes)))
    }
}

/// Goes through archives that share their bounds. A member counts even if it is not unpacked.
#[derive(Clone)]
pub(crate) struct Reading {
    bounds: Bounds,
    encoding: Encoding,
    /// About the first name that was not valid in the encoding.
    pub note: Option<String>,
    members: u64,
    bytes: u64,
}

impl Reading {
    pub(crate) fn new(bounds: Bounds, encoding: Encoding) -> Self {
        Self { bounds, encoding, note: None, members: 0, bytes: 0 }
    }

    /// Visits the files of an archive, or of a folder as if it were one.
    pub(crate) fn visit(&mut self, path: &Path, visit: &mut Visit<'_>) -> Result<(), Unready> {
        if path.is_dir() {
            let names = Survey::of(path, &mut |name| files::is_leftover(&path.join(name)))?.files;
            return names.iter().try_for_each(|name| {
                visit_file(&path.join(name), self.name(name.as_os_str().as_encoded_bytes()), visit)
            });
        }
        let unreadable = |error| survey::unreadable(Path::new(""), &error);
        let file = files::open_plain(path).map_err(unreadable)?;
        let (length, file) = (file.limit(), BufReader::new(file.into_inner()));
        match Format::of(&files::start_of(path).map_err(unreadable)?, path).map_err(refused)? {
            Format::Zip => of_zip(file, length, self, visit),
            Format::SevenZip => seven_zip::visit_members(file, self, visit),
            Format::Tar => of_tar(file, self, visit),
            Format::Gzip => of_packed_tar(MultiGzDecoder::new(file), self, visit),
            Format::Bzip2 => of_packed_tar(MultiBzDecoder::new(file), self, visit),
            Format::Xz => {
                of_packed_tar(XzReader::new_mem_limit(file, true, DECODER_KIB), self, visit)
            }
        }
    }

    pub(super) fn name(&mut self, raw: &[u8]) -> Vec<String> {
        self.note = self.note.take().or_else(|| names::note(raw, self.encoding));
        names::parts(raw, self.encoding)
    }

    pub(super) fn add(&mut self, members: u64, bytes: u64) -> Result<(), Unready> {
        (self.members, self.bytes) = (self.members + members, self.bytes.saturating_add(bytes));
        match self.bounds {
            bounds if self.members > bounds.members => Err(bounds.too_many()),
            bounds if self.bytes > bounds.bytes => Err(bounds.too_large()),
            _ => Ok(()),
        }
    }
}

/// A file of an archive. Folders are not listed.
pub(crate) struct Member<'a> {
    /// The parts of the member's path, which may lead out of the archive.
    pub name: Vec<String>,
    /// The size that the archive declares.
    pub size: u64,
    pub is_executable: bool,
    /// The member's bytes, or the end of a sentence that says why it has none.
    pub contents: Result<&'a mut dyn Read, &'static str>,
}

pub(super) type Visit<'a> = dyn FnMut(Member<'_>) -> Result<(), Unready> + 'a;

/// Visits the files of one archive, for a caller to whom the code page of their names is no matter.
pub(crate) fn for_each_member(
    path: &Path,
    bounds: Bounds,
    visit: &mut Visit<'_>,
) -> Result<(), Unready> {
    Reading::new(bounds, Encoding::default()).visit(path, visit)
}

/// Visits a file on the disk as a member of this name.
pub(crate) fn visit_file(
    path: &Path,
    name: Vec<String>,
    visit: &mut Visit<'_>,
) -> Result<(), Unready> {
    let mut file = match path.symlink_metadata() {
        Ok(found) if found.is_symlink() => Err(LINK),
        Ok(found) if !found.is_file() => Err(DEVICE),
        _ => files::open_plain(path).map_err(|_| "cannot be read"),
    };
    visit(Member {
        name,
        size: file.as_ref().map_or(0, io::Take::limit),
        is_executable: is_executable(path),
        contents: file.as_mut().map(|file| file as &mut dyn Read).map_err(|cause| *cause),
    })
}

fn of_zip(
    file: impl Read + Seek,
    length: u64,
    reading: &mut Reading,
    visit: &mut Visit<'_>,
) -> Result<(), Unready> {
    /// The room for each member's line in the index, which is held in memory. It is generous.
    const INDEX_BYTES: u64 = 300;
    let bounds = reading.bounds;
    let allowance = Cell::new(bounds.members * INDEX_BYTES);
    let mut archive = zip::ZipArchive::new(Metered { inner: file, allowance: &allowance })
        .map_err(|error| if allowance.get() == 0 { bounds.too_many() } else { damaged(error) })?;
    reading.add(archive.len() as u64, bounds.members * INDEX_BYTES - allowance.get())?;
    // Members that overlap could have the same bytes read thousands of times.
    allowance.set(length.saturating_mul(4));
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(damaged)?;
        if entry.is_dir() {
            continue;
        }
        let (mut name, size) = (reading.name(entry.name_raw()), entry.size());
        if reading.encoding.name().is_none() && str::from_utf8(entry.name_raw()).is_err() {
            // The zip format itself says that such a name is in code page 437.
            name = reading.name(entry.name().map_err(damaged)?.as_bytes());
        }
        let mode = entry.unix_mode().unwrap_or(0);
        let mut opened = match why_not_plain(mode) {
            Some(reason) => Err(reason),
            _ if entry.encrypted() => Err("needs a password"),
            _ if ![Stored, Deflated, Deflate64, Bzip2].contains(&entry.compression()) => {
                Err("is not packed with Deflate, Deflate64 or bzip2")
            }
            _ => archive.by_index(index).map_err(|_| "is damaged"),
        };
        let contents = opened.as_mut().map(|file| file as &mut dyn Read).map_err(|cause| *cause);
        visit(Member { name, size, is_executable: mode & 0o100 != 0, contents })?;
    }
    Ok(())
}

/// Why a member with this Unix mode has no contents, if it has none.
pub(super) fn why_not_plain(mode: u32) -> Option<&'static str> {
    match mode & libc::S_IFMT {
        libc::S_IFLNK => Some(LINK),
        libc::S_IFIFO | libc::S_IFCHR | libc::S_IFBLK | libc::S_IFSOCK => Some(DEVICE),
        _ => None,
    }
}

/// Goes through the tar archive that a decoder gives.
fn of_packed_tar(
    mut stream: impl Read,
    reading: &mut Reading,
    visit: &mut Visit<'_>,
) -> Result<(), Unready> {
    let mut start = Vec::new();
    stream.by_ref().take(512).read_to_end(&mut start).map_err(damaged)?;
    if !may_be_tar(&start) {
        return Err(refused(format!("it is one packed file, and no tar archive; {KINDS_READ}")));
    }
    of_tar(start.chain(stream), reading, visit)
}

fn of_tar(stream: impl Read, reading: &mut Reading, visit: &mut Visit<'_>) -> Result<(), Unready> {
    /// A long name comes before its member, and is held in memory.
    const HEADER_BYTES: u64 = 1 << 20;
    let allowance = Cell::new(HEADER_BYTES);
    let mut archive = tar::Archive::new(Metered { inner: stream, allowance: &allowance });
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let (name, size) = (reading.name(&entry.path_bytes()), entry.size());
        let header_bytes = HEADER_BYTES - allowance.get();
        // Even a member that is passed over has to be inflated.
        reading.add(1, size.saturating_add(header_bytes))?;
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

pub(super) fn damaged(error: impl std::fmt::Display) -> Unready {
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
            return Err(io::Error::other("a header is too long, or members overlap"));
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
