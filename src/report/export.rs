//! Writes a file whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Has `write` fill a new file, which then takes the place of the old one. A pipe or a device is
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
    // The umask narrows these, as for any new file.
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
