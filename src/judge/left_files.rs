//! The files that a judge leaves in its working folder, such as a replay for the game's own viewer.

use std::collections::BTreeMap;
use std::io;

use super::ruling::OUTPUT;
use crate::process::Launcher;
use crate::transcript::{Bytes, JudgeFile};

/// The most that is kept of one match, in bytes and in files.
const MOST_BYTES: u64 = 32 << 20;
const MOST_FILES: usize = 1000;

/// The plain files in a working folder, by their paths, each with its length and its time.
pub(crate) struct Listing(BTreeMap<String, (u64, (i64, u64))>);

impl Listing {
    pub(crate) fn of(launcher: &Launcher) -> io::Result<Self> {
        Ok(Self(launcher.workdir()?.plain_files()))
    }

    /// The files that a judge which has now ended has made or changed since this listing. The smallest
    /// come first, and one that no longer fits has only its name and size.
    pub(crate) fn files_left(&self, launcher: &Launcher) -> io::Result<Vec<JudgeFile>> {
        // What a testlib interactor writes for its checker is no file for people.
        let is_new = |(name, now): &(String, _)| name != OUTPUT && self.0.get(name) != Some(now);
        let new = Self::of(launcher)?.0.into_iter().filter(is_new);
        let mut new = Vec::from_iter(new.map(|(name, (length, _))| (length, name)));
        new.sort();
        let (mut files, mut room) = (Vec::new(), MOST_BYTES);
        for (length, name) in new.into_iter().take(MOST_FILES) {
            if length > room {
                files.push(JudgeFile { name, bytes: Bytes::default(), dropped: Some(length) });
            } else if let Some(bytes) = launcher.workdir()?.read(&name, length)? {
                room -= length;
                files.push(JudgeFile { name, bytes: Bytes(bytes), dropped: None });
            }
        }
        Ok(files)
    }
}
