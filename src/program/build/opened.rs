//! Notices a change to what `allow-read` opens.
//!
//! The hash is of names and contents, so machines that each have a copy of a folder agree on it.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::process::Access;
use crate::program::digest::digest;
use crate::program::tree::{MOST_ITEMS, files_under};
use crate::program::{Builder, cache};
use crate::text::visible;

/// What has been found under each opened path, so that it is read once for all programs.
#[derive(Default)]
pub(crate) struct Opened(Mutex<HashMap<PathBuf, Contents>>);

#[derive(Clone, Copy)]
struct Contents {
    hash: blake3::Hash,
    is_whole: bool,
}

impl Builder {
    /// A hash of all that a program can read under each of these paths.
    pub(crate) fn opened_hashes(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().map(|path| self.contents_under(path).hash.to_string()).collect()
    }

    /// A warning for each path that was hashed only in part.
    pub(crate) fn partly_tracked(&self) -> Vec<String> {
        let known = self.opened.0.lock().unwrap_or_else(PoisonError::into_inner);
        let warn = |(path, _): (&PathBuf, _)| {
            format!(
                "allow-read opens over {MOST_ITEMS} files under {}, so a change to the deepest \
                 plays nothing again; open less, or use --fresh after such a change",
                visible(path.as_os_str().as_encoded_bytes())
            )
        };
        known.iter().filter(|(_, contents)| !contents.is_whole).map(warn).collect()
    }

    fn contents_under(&self, path: &Path) -> Contents {
        let mut known = self.opened.0.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(path.to_owned()).or_insert_with(|| {
            let (files, is_whole) = self.readable_under(path);
            Contents { hash: digest(path, &files), is_whole }
        })
    }

    /// The files and links that count, and whether those are all of them.
    fn readable_under(&self, top: &Path) -> (Vec<(PathBuf, Metadata)>, bool) {
        let cache = cache::folder().ok();
        let closed = self.hidden.iter().chain(&self.entries).chain(&cache);
        // The system's folders are open to every program, and the toolchain's hash covers them.
        let passed_over: HashSet<&Path> =
            closed.chain(Access::system()).map(|one| &**one).collect();
        files_under(top, &passed_over)
    }
}
