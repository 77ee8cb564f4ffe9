//! Keeps the host's files from the machine's other users.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

/// From now on, each file or folder that this process makes can be read only by its owner.
pub(crate) fn keep_new_files_private() {
    rustix::process::umask(0o077.into());
}

/// Makes a folder that only its owner can enter, or closes the one that is there.
pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let mode = path.metadata()?.permissions().mode();
    if mode & 0o077 != 0 {
        // This may fail, since some file systems have no modes and only a folder's owner can change
        // its mode.
        let _ = fs::set_permissions(path, Permissions::from_mode(mode & !0o077));
    }
    Ok(())
}
