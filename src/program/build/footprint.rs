//! Notices that files which the referee keeps for a program have vanished: its build in the cache,
//! or a run's copy of it. A match that was played without them says nothing about the program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::process::Stamp;
use crate::program::{Entry, Program, cache, files};

pub(crate) struct Footprint {
    folders: Vec<(PathBuf, Option<Stamp>)>,
    files: Vec<PathBuf>,
    /// What was missing already when the program was made ready.
    lost: Option<PathBuf>,
}

impl Footprint {
    /// `program` is `None` if the entry could not be built.
    pub(crate) fn of(entry: &Entry, program: Option<&Program>) -> Self {
        let mut files = Vec::new();
        if !entry.plays_in_place() {
            files.extend(entry.as_played().files());
        }
        let readable = program.iter().flat_map(|program| program.launch.access.readable());
        let cached = BTreeSet::from_iter(readable.filter_map(|path| cache::item_around(path)));
        for item in &cached {
            let inside = files::list(item, &|_| false).unwrap_or_default();
            files.extend(inside.iter().map(|file| item.join(file)));
        }
        let folders = BTreeSet::from_iter(files.iter().filter_map(|file| file.parent()));
        let folders =
            folders.into_iter().map(|folder| (folder.to_owned(), Stamp::at(folder))).collect();
        let broken = cached.into_iter().find(|item| !cache::is_whole(item));
        let lost = broken.or_else(|| first_missing(&files).map(Path::to_owned));
        Self { folders, files, lost }
    }

    /// One of the paths that have gone. While none has, this looks only at the folders.
    pub(crate) fn lost(&self) -> Option<&Path> {
        let mut is_touched = false;
        for (folder, before) in &self.folders {
            let now = Stamp::at(folder);
            if now.map(|now| now.identity) != before.map(|before| before.identity) {
                return Some(folder);
            }
            is_touched |= now != *before;
        }
        self.lost.as_deref().or_else(|| is_touched.then(|| first_missing(&self.files))?)
    }
}

fn first_missing(files: &[PathBuf]) -> Option<&Path> {
    files.iter().find(|file| file.symlink_metadata().is_err()).map(PathBuf::as_path)
}
