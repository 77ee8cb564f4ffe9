//! The files that a class was graded from, by which a later report sees that it is out of date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::contest::Location;
use crate::program;
use crate::text::is_same_file;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The contest file.
    path: String,
    /// The hashes of that file and the teacher's others, by their paths from its folder.
    files: BTreeMap<String, String>,
}

impl Origin {
    /// `None` unless it is a plain file, since a pipe can be read only once.
    pub(in crate::contest) fn of(file: &Path) -> Option<Self> {
        let path = std::path::absolute(file).ok()?.to_str()?.to_owned();
        let mut origin = Self { path, files: BTreeMap::new() };
        origin.add([file.to_owned()].into_iter());
        (!origin.files.is_empty()).then_some(origin)
    }

    /// Adds the plain files among these paths. One that is known keeps the hash of its first reading.
    pub(in crate::contest) fn add(&mut self, paths: impl Iterator<Item = PathBuf>) {
        let folder = Path::new(&self.path).with_file_name("");
        for path in paths.filter_map(|path| std::path::absolute(path).ok()) {
            let name = path.strip_prefix(&folder).unwrap_or(&path).to_str();
            if let Some(name) = name.filter(|name| !self.files.contains_key(*name))
                && let Some(hash) = hash_of(&path)
            {
                self.files.insert(name.to_owned(), hash);
            }
        }
    }

    /// A file of the run in this folder that is still there and has been edited.
    pub(crate) fn edited_file(&self, run: &Path) -> Option<PathBuf> {
        // A project that has been moved or copied has its own files beside its runs.
        let beside = || {
            let project = run.canonicalize().ok()?.parent()?.parent()?.to_owned();
            let file = project.join(Path::new(&self.path).file_name()?);
            let usual = Location(Some(&file)).run_folder().ok()?;
            (file.is_file() && is_same_file(&usual, run)).then_some(file)
        };
        let contest = beside().unwrap_or_else(|| PathBuf::from(&self.path));
        let mut files = self.files.iter().map(|(name, hash)| (contest.with_file_name(name), hash));
        files.find_map(|(file, hash)| (hash_of(&file)? != *hash).then_some(file))
    }
}

fn hash_of(file: &Path) -> Option<String> {
    file.is_file().then(|| Some(program::hash_of(file).ok()?.to_string()))?
}
