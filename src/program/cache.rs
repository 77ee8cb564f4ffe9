//! Built programs, kept by the hash of all that went into them.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use tempfile::TempDir;

use super::Unready;
use crate::process::{Interrupt, private_folder};

/// The user's cache folder, or a private temporary one where that cannot be written.
pub(crate) fn folder() -> io::Result<PathBuf> {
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
        mark_used(&built);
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
        _ => {
            mark_used(&kept);
            Ok(kept)
        }
    }
}

/// A folder's time is when it was last used, which pruning goes by.
fn mark_used(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now()));
}

/// A build, an unpacked archive or a generated case.
pub(crate) struct Cached {
    path: PathBuf,
    pub bytes: u64,
    unused_for: Duration,
}

/// The cache's folder and what referee has put there. `REFEREE_CACHE_DIR` may hold other files too.
pub(crate) fn cache_contents() -> io::Result<(PathBuf, Vec<Cached>)> {
    let (cache, mut items) = (folder()?, Vec::new());
    for child in cache.read_dir()?.flatten() {
        let (path, name) = (child.path(), child.file_name().to_string_lossy().into_owned());
        let key = name.strip_suffix(".digest").unwrap_or(&name);
        let is_key = key.len() == 32 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
        let Ok(found) = child.metadata() else { continue };
        let unused_for = found.modified()?.elapsed().unwrap_or_default();
        // A partial folder is a build in progress, unless its referee died long ago.
        if is_key
            || name.starts_with("partial-") && name.len() == 14 && unused_for.as_secs() > 86_400
        {
            let inside = super::files::list(&path, &|_| false).unwrap_or_default();
            let sizes = inside.iter().filter_map(|file| path.join(file).symlink_metadata().ok());
            let bytes =
                if found.is_dir() { sizes.map(|file| file.len()).sum() } else { found.len() };
            items.push(Cached { path, bytes, unused_for });
        }
    }
    Ok((cache, items))
}

/// Removes what has not been used for this long, and returns it.
pub(crate) fn prune_cache(unused_for: Duration) -> io::Result<Vec<Cached>> {
    let (_, mut items) = cache_contents()?;
    items.retain(|item| item.unused_for >= unused_for);
    for item in &items {
        // Moved first, so that no referee finds half of a build.
        let bin = partial_folder()?;
        fs::rename(&item.path, bin.path().join("old"))?;
        bin.close()?;
    }
    Ok(items)
}
