//! The files that a class was graded from, by which a later report sees that it is out of date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::contest::patterns::{Found, expand_entries};
use crate::contest::{Location, RUNS_FOLDER, TRANSCRIPTS_FOLDER};
use crate::program::hash_of_tree;
use crate::text::is_same_file;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The contest file.
    path: String,
    /// A hash of all that each path or glob found from that file's folder. The file is one of them.
    files: BTreeMap<String, String>,
}

impl Origin {
    /// `None` unless it is a plain file, since a pipe can be read only once.
    pub(in crate::contest) fn of(file: &Path) -> Option<Self> {
        let path = std::path::absolute(file).ok().filter(|path| path.is_file())?;
        let mut origin = Self { path: path.to_str()?.to_owned(), files: BTreeMap::new() };
        origin.add_paths([path].into_iter());
        Some(origin)
    }

    pub(in crate::contest) fn add_paths(&mut self, paths: impl Iterator<Item = PathBuf>) {
        let folder = Path::new(&self.path).with_file_name("");
        for path in paths.filter_map(|path| std::path::absolute(path).ok()) {
            let name = path.strip_prefix(&folder).unwrap_or(&path).to_str();
            name.into_iter().for_each(|name| self.add(name));
        }
    }

    /// Adds a path or a glob of the contest file. One that is known keeps its first hash.
    pub(in crate::contest) fn add(&mut self, pattern: &str) {
        let hash = || hash_of(pattern, Path::new(&self.path)).unwrap_or_default();
        self.files.entry(pattern.to_owned()).or_insert_with(hash);
    }

    /// A path or glob that finds other files now than for the run in this folder. One that finds
    /// none does not count, since a run may outlive its files.
    pub(crate) fn edited_file(&self, run: &Path) -> Option<PathBuf> {
        // A project that has been moved or copied has its own files beside its runs.
        let beside = || {
            let project = run.canonicalize().ok()?.parent()?.parent()?.to_owned();
            let file = project.join(Path::new(&self.path).file_name()?);
            let usual = Location(Some(&file)).run_folder().ok()?;
            (file.is_file() && is_same_file(&usual, run)).then_some(file)
        };
        let contest = beside().unwrap_or_else(|| PathBuf::from(&self.path));
        self.files.iter().find_map(|(pattern, hash)| {
            (hash_of(pattern, &contest)? != *hash).then(|| contest.with_file_name(pattern))
        })
    }
}

fn hash_of(pattern: &str, contest: &Path) -> Option<String> {
    let folder = contest.parent()?;
    let project = folder.canonicalize().ok()?;
    // The folders that results are saved in would never be as they were.
    let results = [RUNS_FOLDER, TRANSCRIPTS_FOLDER].map(|name| folder.join(name));
    let hash = |found: Found| {
        let place = found.place();
        let holds_results = project.starts_with(&place) || results.contains(&found.path);
        (!holds_results).then(|| format!("{} {}\0", hash_of_tree(&place), found.name))
    };
    let all = String::from_iter(expand_entries(pattern, folder).ok()?.into_iter().filter_map(hash));
    (!all.is_empty()).then(|| blake3::hash(all.as_bytes()).to_string())
}
