//! Writes the files that a user names, each whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::Error;
use crate::text::unwritable;

/// Calls `write` to fill a new file, which then takes the place of the old one. A pipe or a device is
/// written directly, since it has no old contents to lose.
pub(crate) fn export<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        let result = write(&mut out)?;
        match out.flush() {
            // The reader of a pipe may leave early, as `head` does.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(result),
        }
    };
    let old = path.metadata().ok();
    // A link such as /dev/stdout stands for a file that is open already, and must stay that file.
    if old.as_ref().is_some_and(|old| !old.is_file())
        || path.starts_with("/dev/") && path.is_symlink()
    {
        return fill(&File::create(path)?);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // The umask narrows these permissions, as for any new file.
    let mut builder = tempfile::Builder::new();
    let partial = builder.prefix(".partial").permissions(Permissions::from_mode(0o666));
    let partial = partial.tempfile_in(Path::new(".").join(folder))?;
    let result = fill(partial.as_file())?;
    if old.is_some() {
        // Some file systems say only now that the disk is full.
        partial.as_file().sync_data()?;
    }
    partial.persist(&path)?;
    Ok(result)
}

/// A stream whose reader may leave early, as `head` does. What is written after that is dropped, so
/// the command goes on to its own exit status.
pub(crate) struct Closable<W>(pub W);

impl<W: Write> Write for Closable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(written: io::Result<T>, dropped: T) -> io::Result<T> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(dropped),
        other => other,
    }
}

/// Writes a file that the user named. The old one stays until the new one is whole.
pub(crate) fn save<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, Error> {
    let mut has_begun = false;
    let saved = export(path, |file| {
        has_begun = true;
        write(&mut Closable(file))
    });
    match saved {
        Err(error) if has_begun => {
            Err(io::Error::other(format!("cannot write {}: {error}", path.display())).into())
        }
        other => Ok(other.map_err(|error| unwritable(path, &error))?),
    }
}
