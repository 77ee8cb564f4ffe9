//! The files of a package, with its links followed as far as they stay inside it.

use std::path::{Path, PathBuf};

use super::Package;
use crate::game::InputError;

/// More files than any program or set of cases has. Links can make a small tree endless.
const MOST_FILES: usize = 200_000;

/// What is in a folder, in order, less what editors and tools leave. A missing one is empty.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    if folder.symlink_metadata().is_err() {
        return Ok(Vec::new());
    }
    let paths = folder.read_dir().and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.map_err(|error| InputError::unreadable(error).in_file(folder.display()))?;
    paths.retain(|path| {
        let name = name_of(path);
        !name.starts_with(['.', '#']) && !name.ends_with('~') && name != "__pycache__"
    });
    paths.sort_by_cached_key(|path| (path.with_extension(""), path.clone()));
    Ok(paths)
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Package {
    /// Like [`list`], less the names that newer versions of the format say to pass over.
    pub(super) fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, InputError> {
        let is_legal = |name: String| {
            !name.starts_with('-')
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        };
        // The format's own table of languages has this extension.
        let is_kept =
            |path: &PathBuf| self.problem.is_legacy || is_legal(name_of(path).replace(".c++", ""));
        let (kept, ignored): (Vec<_>, Vec<_>) = list(folder)?.into_iter().partition(is_kept);
        self.ignored.borrow_mut().extend(ignored);
        Ok(kept)
    }

    /// Where a path leads. A stranger's package must not be able to read the user's files.
    pub(super) fn follow(&self, path: &Path) -> Result<PathBuf, InputError> {
        let real = path
            .canonicalize()
            .map_err(|error| InputError::unreadable(error).in_file(path.display()))?;
        let cause = if !self.opened.iter().chain([&self.root]).any(|open| real.starts_with(open)) {
            format!(
                "this link leads out of the package, to {}; --allow-read can permit that",
                real.display()
            )
        } else if !real.is_file() && !real.is_dir() {
            "this is neither a file nor a folder".to_owned()
        } else {
            return Ok(real);
        };
        Err(InputError::new(cause).in_file(path.display()))
    }

    /// The files and folders at any depth in a folder, each folder before what it holds.
    pub(super) fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>, InputError> {
        let mut found = Vec::new();
        let mut due: Vec<PathBuf> = self.list(folder)?.into_iter().rev().collect();
        while let Some(path) = due.pop() {
            if path.is_dir() {
                let real = self.follow(&path)?;
                let mut above =
                    path.ancestors().skip(1).filter_map(|above| above.canonicalize().ok());
                if above.any(|above| above == real) {
                    let cause = "this link leads to a folder that holds it";
                    return Err(InputError::new(cause).in_file(path.display()));
                }
                due.extend(self.list(&path)?.into_iter().rev());
            }
            found.push(path);
            if found.len() > MOST_FILES {
                let cause = format!("it holds over {MOST_FILES} files");
                return Err(InputError::new(cause).in_file(folder.display()));
            }
        }
        Ok(found)
    }
}
