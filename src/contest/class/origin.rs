//! The files that a class was graded from, by which a later report sees that it is out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::contest::patterns::{Found, expand_entries};
use crate::contest::{Assignment, RUNS_FOLDER, TRANSCRIPTS_FOLDER};
use crate::program::hash_of_tree;
use crate::text::is_same_file;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The contest file.
    path: String,
    /// How many levels below that file's folder the run is kept, if it is inside.
    run_depth: Option<usize>,
    /// A hash of all that each path or glob found from that file's folder. The file is one of them.
    files: BTreeMap<String, String>,
    /// The names of the flags that outranked the contest file.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) flags: BTreeSet<String>,
}

impl Origin {
    /// `None` unless it is a plain file, since a pipe can be read only once.
    pub(in crate::contest) fn of(file: &Path) -> Option<Self> {
        let path = std::path::absolute(file).ok().filter(|path| path.is_file())?;
        let mut origin = Self { path: path.to_str()?.to_owned(), ..Self::default() };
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
        let hash = || hash_of(pattern, Path::new(&self.path));
        self.files.entry(pattern.to_owned()).or_insert_with(hash);
    }

    /// Notes the run's flags, and where it is kept, so that a moved or copied project is compared with
    /// its own files.
    pub(crate) fn note_run(&mut self, run: &Path, flags: &[Assignment]) {
        self.flags = flags.iter().map(|flag| format!("--{}", flag.name)).collect();
        self.run_depth = depth_below(&Path::new(&self.path).with_file_name(""), run);
    }

    /// Where the contest file of the run in this folder is now. The error is where it was.
    pub(super) fn contest_file(&self, run: &Path) -> Result<PathBuf, &str> {
        let then = Path::new(&self.path);
        let above = || {
            let project = run.canonicalize().ok()?.ancestors().nth(self.run_depth?)?.to_owned();
            Some(project.join(then.file_name()?))
        };
        above().into_iter().chain([then.to_owned()]).find(|file| file.is_file()).ok_or(&self.path)
    }

    /// A path or glob of the contest file that finds other files now than it did for the run.
    pub(super) fn edited_file(&self, contest: &Path) -> Option<PathBuf> {
        let edited = self.files.iter().find(|(pattern, hash)| hash_of(pattern, contest) != **hash);
        edited.map(|(pattern, _)| contest.with_file_name(pattern))
    }
}

/// How many levels a path, which need not exist yet, lies below a folder.
fn depth_below(folder: &Path, path: &Path) -> Option<usize> {
    let path = std::path::absolute(path).ok()?;
    let depth = path.ancestors().position(|above| is_same_file(above, folder))?;
    path.iter().rev().take(depth).all(|name| name != "..").then_some(depth)
}

/// The hash of all that a pattern finds from the contest file's folder.
fn hash_of(pattern: &str, contest: &Path) -> String {
    let folder = contest.with_file_name("");
    let project = folder.canonicalize().unwrap_or_default();
    // The folders that results are saved in would never be as they were.
    let results = [RUNS_FOLDER, TRANSCRIPTS_FOLDER].map(|name| folder.join(name));
    let hash = |found: Found| {
        let place = found.place();
        let holds_results = project.starts_with(&place) || results.contains(&found.path);
        (!holds_results).then(|| format!("{} {}\0", hash_of_tree(&place), found.name))
    };
    let found = expand_entries(pattern, &folder).unwrap_or_default();
    blake3::hash(String::from_iter(found.into_iter().filter_map(hash)).as_bytes()).to_string()
}
