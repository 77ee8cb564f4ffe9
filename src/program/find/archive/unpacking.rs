//! Writes members into a new folder of the cache.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::members::{Bounds, Member, Reading};
use super::{archive_stem, refused};
use crate::process::make_executable;
use crate::program::find::survey;
use crate::program::{Unready, cache, files};
use crate::text::{Encoding, quote};

/// A folder that is being filled, and is removed unless it is kept.
pub(crate) struct Unpacking {
    folder: TempDir,
    bounds: Bounds,
    members: u64,
    bytes: u64,
    reading: Reading,
}

impl Unpacking {
    pub(crate) fn new(bounds: Bounds, encoding: Encoding) -> io::Result<Self> {
        let reading = Reading::new(bounds, encoding);
        Ok(Self { folder: cache::partial_folder()?, bounds, members: 0, bytes: 0, reading })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A note about the first name that was not valid in the encoding.
    pub(crate) fn note(&self) -> Option<String> {
        self.reading.note.clone()
    }

    /// Adds all of an archive or a folder, under `into`.
    pub(crate) fn add_all(&mut self, archive: &Path, into: &Path) -> Result<(), Unready> {
        let mut reading = self.reading.clone();
        let added = reading.visit(archive, &mut |member| self.add(member, into));
        self.reading = reading;
        added
    }

    /// Replaces one of its own files, an archive, by a folder of what that holds.
    pub(crate) fn open_inner(&mut self, archive: &Path) -> Result<(), Unready> {
        let name = archive.file_name().unwrap_or_default().to_string_lossy();
        let mut into = archive.with_file_name(archive_stem(&name).unwrap_or(&name));
        // The stem may be taken, or may lead to the parent folder, as that of `...zip` would.
        if into.file_name().is_none() || self.path().join(&into).exists() {
            into = archive.with_file_name(format!("{name} unpacked"));
        }
        let packed = self.path().join(archive);
        self.add_all(&packed, &into)?;
        Ok(fs::remove_file(packed)?)
    }

    pub(crate) fn add(&mut self, member: Member<'_>, into: &Path) -> Result<(), Unready> {
        let shown = quote(member.name.join("/").replacen("//", "/", 1));
        let fault = |cause: &str| refused(format!("{shown} {cause}"));
        let relative = into.join(member.name.iter().collect::<PathBuf>());
        if member.name.iter().any(|part| part == ".." || part == "/") {
            return Err(fault("leads out of the archive"));
        }
        survey::check_path(&relative)?;
        if member.name.is_empty()
            || files::is_leftover_member(&member.name)
            || is_for_another_machine(&relative)
        {
            return Ok(());
        }
        let contents = member.contents.map_err(fault)?;
        let path = self.path().join(&relative);
        self.members += path.ancestors().take_while(|path| !path.exists()).count().max(1) as u64;
        if self.members > self.bounds.members {
            return Err(self.bounds.too_many());
        } else if member.size > self.bounds.bytes - self.bytes {
            return Err(self.bounds.too_large());
        }
        let create = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            // A new file, since the one of that name may be the archive that is being read.
            let _ = fs::remove_file(&path);
            File::create_new(&path)
        };
        let mut file = create().map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
                fault("is both a file and a folder")
            }
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => fault("is no usable name"),
            _ => error.into(),
        })?;
        // The bytes are copied in a loop, since a failure to read is the archive's fault and a
        // failure to write is the disk's.
        let mut buffer = [0; 16 << 10];
        loop {
            let count = contents
                .read(&mut buffer)
                .map_err(|error| fault(&format!("is damaged: {error}")))?;
            self.bytes += count as u64;
            if self.bytes > self.bounds.bytes {
                return Err(self.bounds.too_large());
            } else if count == 0 {
                break;
            }
            file.write_all(&buffer[..count])?;
        }
        Ok(if member.is_executable { make_executable(&path) } else { Ok(()) }?)
    }

    /// Moves the folder to its place in the cache, which its contents decide.
    pub(crate) fn keep(self) -> io::Result<PathBuf> {
        let names = files::list(self.path(), &|_| false)?;
        let modes: Vec<u8> = (names.iter())
            .map(|name| crate::process::is_executable(&self.path().join(name)).into())
            .collect();
        let mut key = blake3::Hasher::new_derive_key("referee 1 unpacked folder");
        key.update(files::hash(self.path(), &names)?.as_bytes()).update(&modes);
        cache::keep(self.folder, key.finalize())
    }
}

/// Whether a path lies in what an installer made for its own machine. Such folders often
/// hold links.
fn is_for_another_machine(path: &Path) -> bool {
    path.ancestors().any(|above| above.ends_with("venv") || above.ends_with("node_modules/.bin"))
}
