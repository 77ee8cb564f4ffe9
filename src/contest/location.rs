//! Finds the contest file or the problem package that a path stands for, and describes it.

use std::path::{Path, PathBuf};

use super::file::describe_file;
use super::package::{PROBLEM, Package, Use, is_packed, refuse_other_formats};
use super::{Assignment, CONTEST_FILE, Description, RUNS_FOLDER};
use crate::game::{Games, InputError};
use crate::process::Helper;
use crate::text::{command_name, tidy};

/// A contest file, a folder with one, or a package. Without a path, the current folder.
#[derive(Clone, Copy)]
pub(crate) struct Location<'a>(pub Option<&'a Path>);

impl Location<'_> {
    /// The contest file, unless this is a package.
    pub(crate) fn file(self) -> PathBuf {
        match self.0 {
            Some(folder) if folder.is_dir() => folder.join(CONTEST_FILE),
            Some(file) => file.to_owned(),
            None => CONTEST_FILE.into(),
        }
    }

    /// The package's folder or archive, if this is a package.
    pub(crate) fn package_root(self) -> Option<PathBuf> {
        let file = self.file();
        if is_packed(&file) {
            return Some(file);
        }
        let base = file.parent().unwrap_or(Path::new(""));
        let is_in_package = self.0.is_none_or(Path::is_dir) && base.join(PROBLEM).is_file();
        let root = if base == Path::new("") { Path::new(".") } else { base };
        (file.ends_with(PROBLEM) || is_in_package && !file.exists()).then(|| root.to_owned())
    }

    /// Whether there is a contest file or a package at all, sound or not.
    pub(crate) fn exists(self) -> bool {
        self.file().exists() || self.package_root().is_some()
    }

    /// Whether it is a contest file with an `[event]` table. The rest of the file may be broken.
    pub(crate) fn names_event(self) -> bool {
        let text = std::fs::read(self.file())
            .ok()
            .filter(|_| self.package_root().is_none())
            .unwrap_or_default();
        let text = tidy(&text).unwrap_or_default();
        toml::de::DeTable::parse_recoverable(&text).0.get_ref().contains_key("event")
    }

    /// Where its run is kept, unless the user names another folder.
    pub(crate) fn run_folder(self) -> Result<PathBuf, InputError> {
        let Some(root) = self.package_root() else {
            let file = self.file();
            return Ok(file.with_file_name(RUNS_FOLDER).join(file.file_stem().unwrap_or_default()));
        };
        // A command that is typed inside a package must leave nothing in it.
        let Package { root, name, .. } = Package::open(&root, &[])?;
        let is_inside = Path::new(".").canonicalize().is_ok_and(|here| here.starts_with(&root));
        Ok(root
            .parent()
            .filter(|_| is_inside)
            .unwrap_or(Path::new(""))
            .join(RUNS_FOLDER)
            .join(name))
    }

    /// A package has no languages of its own, and takes those of `config`. What is `typed` may open the
    /// targets of its links.
    pub(crate) fn describe(
        self,
        games: &Games,
        (config, typed): (Option<&Path>, &[Assignment]),
        helper: Helper,
    ) -> Result<Description, InputError> {
        if let Some(root) = self.package_root() {
            let package = Package::open(&root, typed)?;
            let mut description = Description::here(package.title(), config, helper)?;
            let task = package.describe(Use::Whole, games, &mut description)?;
            description.tasks.push(task);
            return Ok(description);
        }
        let file = self.file();
        if !file.exists() && file.ends_with(CONTEST_FILE) {
            let folder = self.0.unwrap_or(Path::new("."));
            refuse_other_formats(folder).map_err(|error| error.in_file(folder.display()))?;
        }
        if config.is_some() {
            return Err(InputError::new(
                "--config is for a package; a contest has its own languages",
            ));
        } else if self.0.is_none() && !file.exists() {
            let name = command_name();
            let cause =
                format!("there is none here; `{name} init` writes a small contest to start from");
            return Err(InputError::new(cause).in_file(file.display()));
        }
        describe_file(&file, games, helper)
    }
}
