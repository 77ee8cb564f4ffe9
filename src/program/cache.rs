//! Built programs, kept by the hash of all that went into them.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use tempfile::TempDir;

use super::Unready;
use crate::process::{Interrupt, private_folder};

/// The user's cache folder, or a private temporary one where that cannot be written.
pub(super) fn folder() -> io::Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let writable = |folder: PathBuf| {
        fs::create_dir_all(&folder)?;
        tempfile::tempfile_in(&folder)?;
        folder.canonicalize()
    };
    if let Some(folder) = variable("REFEREE_CACHE_DIR") {
        return writable(folder);
    }
    let usual = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    match usual.map(|caches| writable(caches.join("referee"))) {
        Some(Ok(folder)) => Ok(folder),
        _ => private_folder("referee-cache")?.canonicalize(),
    }
}

/// The folder of a build, which `build` fills unless some run has done so already.
pub(super) fn get_or_build(
    key: &str,
    interrupt: &Interrupt,
    build: impl FnOnce(&Path) -> Result<(), Unready>,
) -> Result<PathBuf, Unready> {
    let built = folder()?.join(key);
    if built.is_dir() {
        return Ok(built);
    }
    // The lock only saves work. The rename is what keeps a half-made build from being seen.
    let lock_path = built.with_extension("lock");
    let lock = File::create(&lock_path)?;
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        interrupt.check()?;
        std::thread::sleep(Duration::from_millis(10));
    }
    let finish = || {
        if !built.is_dir() {
            let partial = partial_folder()?;
            build(partial.path())?;
            keep(partial, key)?;
        }
        Ok(())
    };
    let finished = finish();
    let _ = fs::remove_file(lock_path);
    finished.map(|()| built)
}

/// A new folder in the cache, which is removed unless it is [kept](keep).
pub(super) fn partial_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("partial-").tempdir_in(folder()?)
}

/// Gives a finished folder its key, unless another referee was first.
pub(super) fn keep(partial: TempDir, key: &str) -> io::Result<PathBuf> {
    let kept = partial.path().with_file_name(key);
    match fs::rename(partial.path(), &kept) {
        Err(error) if !kept.is_dir() => Err(error),
        _ => Ok(kept),
    }
}
