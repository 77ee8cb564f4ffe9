//! The contest file that a class was graded under, by which a later report sees that it is out of date.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::contest::Location;
use crate::text::{is_same_file, read_file};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    path: String,
    hash: String,
}

impl Origin {
    /// `None` unless it is a plain file, since a pipe can be read only once.
    pub(in crate::contest) fn of(file: &Path) -> Option<Self> {
        let path = std::path::absolute(file).ok()?.to_str()?.to_owned();
        Some(Self { path, hash: hash_of(file)? })
    }

    /// The contest file of the run in this folder, if that file is still there and has been edited.
    pub(crate) fn edited_file(&self, run: &Path) -> Option<PathBuf> {
        // A project that has been moved or copied has its own file beside its runs.
        let beside = || {
            let project = run.canonicalize().ok()?.parent()?.parent()?.to_owned();
            let file = project.join(Path::new(&self.path).file_name()?);
            let usual = Location(Some(&file)).run_folder().ok()?;
            (file.is_file() && is_same_file(&usual, run)).then_some(file)
        };
        let file = beside().unwrap_or_else(|| PathBuf::from(&self.path));
        (hash_of(&file)? != self.hash).then_some(file)
    }
}

fn hash_of(file: &Path) -> Option<String> {
    let bytes = file.is_file().then(|| read_file(file).ok())??;
    Some(blake3::hash(&bytes).to_string())
}
