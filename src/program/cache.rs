//! Built programs, kept by the hash of all that went into them.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{env, io};

use tempfile::TempDir;

use super::{Unready, files};
use crate::process::{Claims, Interrupt, make_private_folder, private_folder};

/// The extension of the file beside a folder that says how many files the folder must have. A
/// cleaner of old files may take some and leave the rest.
const COUNT: &str = "count";

/// The cache's folder, with this process's claims on what it uses there.
static IN_USE: Mutex<Option<(PathBuf, Claims)>> = Mutex::new(None);

/// The user's cache folder, or a private temporary one where that cannot be written.
pub(crate) fn folder() -> io::Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let writable = |folder: PathBuf| {
        // A folder that the user named may be a shared one, so it keeps its mode. Each item is private.
        if !folder.is_dir() || variable("REFEREE_CACHE_DIR").is_none() {
            make_private_folder(&folder)?;
        }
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
    key: blake3::Hash,
    interrupt: &Interrupt,
    build: impl FnOnce(&Path) -> Result<(), Unready>,
) -> Result<PathBuf, Unready> {
    let built = folder()?.join(name_of(key));
    mark_used(&built);
    if is_whole(&built) {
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
        if !is_whole(&built) {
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

/// A folder of the cache whose user changes it in place, and so has to lock it.
pub(super) fn changing_folder(key: blake3::Hash) -> io::Result<PathBuf> {
    let item = folder()?.join(name_of(key));
    mark_used(&item);
    make_private_folder(&item).map(|()| item)
}

/// A new folder in the cache, which is removed unless it is [kept](keep).
pub(super) fn partial_folder() -> io::Result<TempDir> {
    let private = fs::Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix("partial-").permissions(private).tempdir_in(folder()?)
}

/// Gives a finished folder its key, unless another referee was first.
pub(super) fn keep(partial: TempDir, key: blake3::Hash) -> io::Result<PathBuf> {
    let kept = partial.path().with_file_name(name_of(key));
    mark_used(&kept);
    if is_whole(&kept) {
        return Ok(kept);
    }
    let _ = discard(&kept);
    fs::write(kept.with_extension(COUNT), count_files(partial.path())?.to_string())?;
    match fs::rename(partial.path(), &kept) {
        Err(error) if !kept.is_dir() => Err(error),
        _ => Ok(kept),
    }
}

/// Whether a folder of the cache still has all the files that it was kept with.
pub(super) fn is_whole(item: &Path) -> bool {
    let kept_with = fs::read_to_string(item.with_extension(COUNT)).ok();
    let kept_with = kept_with.and_then(|count| count.parse::<usize>().ok());
    kept_with.is_some_and(|due| count_files(item).is_ok_and(|count| count >= due))
}

fn count_files(folder: &Path) -> io::Result<usize> {
    Ok(files::list(folder, &|_| false)?.len())
}

/// The folder of the cache that a path lies in, if it lies in one that this process is using.
pub(super) fn item_around(path: &Path) -> Option<PathBuf> {
    let in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    let (cache, _) = in_use.as_ref()?;
    let name = path.strip_prefix(cache).ok()?.iter().next()?;
    is_key(name.to_str()?).then(|| cache.join(name))
}

/// Keeps an item from being pruned while this process lives. Afterwards, the item's time says when
/// it was last used.
fn mark_used(item: &Path) {
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    let cache = item.parent().unwrap_or(item);
    if in_use.as_ref().is_none_or(|(known, claims)| known != cache || claims.is_orphaned()) {
        *in_use = Claims::on(cache).ok().map(|claims| (cache.to_owned(), claims));
    }
    let _ = in_use.as_ref().map(|(_, claims)| claims.claim(number_of(item)));
    let _ = File::open(item).and_then(|folder| folder.set_modified(SystemTime::now()));
}

/// The number by which an item is claimed. If two items share a number, both are merely spared from
/// pruning.
fn number_of(item: &Path) -> u32 {
    let name = item.file_name().unwrap_or_default().as_encoded_bytes();
    let [a, b, c, d, ..] = *blake3::hash(name).as_bytes();
    u32::from_le_bytes([a, b, c, d])
}

fn name_of(key: blake3::Hash) -> String {
    format!("{:.32}", key.to_hex())
}

fn is_key(name: &str) -> bool {
    name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Removes an item. It is moved aside first, so that no referee finds half of it.
fn discard(item: &Path) -> io::Result<()> {
    item.symlink_metadata()?;
    let bin = partial_folder()?;
    fs::rename(item, bin.path().join("old"))?;
    let _ = fs::remove_file(item.with_extension(COUNT));
    bin.close()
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
        let Ok(found) = child.metadata() else { continue };
        let unused_for = found.modified()?.elapsed().unwrap_or_default();
        // A partial folder is a build in progress, unless its referee died long ago.
        if is_key(key)
            || name.starts_with("partial-") && name.len() == 14 && unused_for.as_secs() > 86_400
        {
            let inside = files::list(&path, &|_| false).unwrap_or_default();
            let bytes = if found.is_dir() { files::size(&path, &inside) } else { found.len() };
            items.push(Cached { path, bytes, unused_for });
        }
    }
    Ok((cache, items))
}

/// Removes what has not been used for this long and no referee is using, and returns it.
pub(crate) fn prune_cache(unused_for: Duration) -> io::Result<Vec<Cached>> {
    let (cache, items) = cache_contents()?;
    let (claims, mut removed) = (Claims::on(&cache)?, Vec::new());
    for item in items.into_iter().filter(|item| item.unused_for >= unused_for) {
        if claims.unless_claimed(number_of(&item.path), || discard(&item.path))? {
            removed.push(item);
        }
    }
    Ok(removed)
}
