//! Creates the files that a user names, and never writes over one by mistake.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{InputError, file_name};

/// Whether two paths lead to one file, through links of either kind.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

/// Fails with `cause` if a file that is to be written is one of the `inputs`.
pub(crate) fn refuse_to_overwrite(
    path: &Path,
    mut inputs: impl Iterator<Item = PathBuf>,
    cause: &str,
) -> Result<(), InputError> {
    match inputs.any(|input| is_same_file(&input, path)) {
        true => Err(InputError::new(cause).in_file(path.display())),
        false => Ok(()),
    }
}

pub(crate) fn unwritable(path: &Path, error: &io::Error) -> InputError {
    InputError::new(format!("cannot be written: {error}")).in_file(path.display())
}

/// Creates a file and the folders above it, to be written bit by bit.
pub(crate) fn create(path: &Path) -> Result<File, InputError> {
    let parent = path.parent().map_or(Ok(()), fs::create_dir_all);
    parent.and_then(|()| File::create(path)).map_err(|error| unwritable(path, &error))
}

/// Creates `STEM.EXTENSION` in a folder, or `STEM-2.EXTENSION` and so on, never over another file.
pub(crate) fn create_numbered(
    folder: &Path,
    stem: &str,
    extension: &str,
) -> io::Result<(PathBuf, File)> {
    fs::create_dir_all(folder)?;
    let stem = file_name(stem);
    for number in 1u64.. {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let path = folder.join(format!("{stem}{suffix}.{extension}"));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            other => return Ok((path, other?)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// `what` is about to fill the folder. Hidden files such as `.git` may be there.
pub(crate) fn refuse_filled_folder(folder: &Path, what: &str) -> Result<(), InputError> {
    let names = folder.read_dir().into_iter().flatten().flatten().map(|item| item.file_name());
    match names.into_iter().find(|name| !name.as_encoded_bytes().starts_with(b".")) {
        Some(name) => {
            let cause = format!(
                "{what} needs an empty folder, and this holds {}; name a new one",
                name.display()
            );
            Err(InputError::new(cause).in_file(folder.display()))
        }
        None => Ok(()),
    }
}
