//! Keeps a Cargo project's `target` folder from one build to the next, so that Cargo builds only
//! what an edit has changed.
//!
//! A build can leave anything in that folder. So it belongs to the one project that made it, and a
//! program that was built with it is never given to another project, even one with the same sources.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::program::{cache, files};

const TARGET: &str = "target";
const RECORD: &str = "record.json";
/// A larger folder would leave the next build too little of its working folder.
const MOST_BYTES: u64 = 1 << 30;

/// One project's folder in the cache, which is locked while this lives.
pub(super) struct KeptTarget {
    folder: PathBuf,
    _lock: File,
    record: Record,
}

/// What the last build started from, and what it left. Cargo tells a change by these times.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// The hash of each source, and the time that it had in that build.
    sources: BTreeMap<PathBuf, (String, SystemTime)>,
    /// The size and the time of each file in `target`.
    made: BTreeMap<PathBuf, (u64, SystemTime)>,
}

impl KeptTarget {
    /// It is `None` while another referee is building the same project.
    pub(super) fn open(project: blake3::Hash) -> Option<Self> {
        let folder = cache::changing_folder(project).ok()?;
        let lock = File::open(&folder).ok().filter(|lock| lock.try_lock().is_ok())?;
        let record =
            fs::read(folder.join(RECORD)).ok().and_then(|text| serde_json::from_slice(&text).ok());
        // A cleaner of old files may have taken some, and Cargo does not notice every loss.
        let is_whole = |record: &Record| {
            let has =
                |name, size| folder.join(name).metadata().is_ok_and(|file| file.len() == size);
            record.made.iter().all(|(name, (size, _))| has(name, *size))
        };
        let record = record.filter(is_whole).unwrap_or_else(|| {
            let _ = fs::remove_dir_all(folder.join(TARGET));
            Record::default()
        });
        Some(Self { folder, _lock: lock, record })
    }

    /// Puts the last build's files into a working folder that holds only the sources, and gives
    /// each unchanged source the time that it had then.
    pub(super) fn restore(&mut self, workdir: &Path) -> io::Result<()> {
        let earlier = std::mem::take(&mut self.record.sources);
        for name in files::list(workdir, &|name| workdir.join(name).is_symlink())? {
            let path = workdir.join(&name);
            let hash = files::hash_of(&path)?.to_string();
            let time = match earlier.get(&name) {
                Some((before, time)) if *before == hash => *time,
                _ => SystemTime::now(),
            };
            File::open(path)?.set_modified(time)?;
            self.record.sources.insert(name, (hash, time));
        }
        // A new folder, so that no link of the project's can steer the copies.
        fs::create_dir(workdir.join(TARGET))?;
        for (name, (_, time)) in &self.record.made {
            files::copy_file(&self.folder.join(name), &workdir.join(name))?;
            File::open(workdir.join(name))?.set_modified(*time)?;
        }
        Ok(())
    }

    /// Takes in what a build has changed. If this fails, the next build starts from nothing.
    pub(super) fn save(mut self, workdir: &Path) -> io::Result<()> {
        let _ = fs::remove_file(self.folder.join(RECORD));
        // Cargo links the programs into this folder anew, and would never remove one that was renamed.
        let programs = Path::new(TARGET).join("release");
        let skip = |name: &Path| {
            let path = workdir.join(name);
            !name.starts_with(TARGET)
                || path.is_symlink()
                || name.parent() == Some(&programs) && path.is_file()
        };
        let names = files::list(workdir, &skip)?;
        if files::size(workdir, &names) > MOST_BYTES {
            return fs::remove_dir_all(self.folder.join(TARGET));
        }
        let mut earlier = std::mem::take(&mut self.record.made);
        for name in names {
            let file = workdir.join(&name).symlink_metadata()?;
            let state = (file.len(), file.modified()?);
            if earlier.remove(&name) != Some(state) {
                let _ = fs::remove_file(self.folder.join(&name));
                files::copy_file(&workdir.join(&name), &self.folder.join(&name))?;
            }
            self.record.made.insert(name, state);
        }
        earlier.keys().try_for_each(|gone| fs::remove_file(self.folder.join(gone)))?;
        fs::write(self.folder.join(RECORD), serde_json::to_vec(&self.record)?)
    }

    /// A home for Cargo whose path is the same in every build, as the working folder's is not.
    /// Cargo would build a crate again whose path had changed.
    pub(super) fn cargo_home(&self) -> PathBuf {
        self.folder.join("home")
    }
}
