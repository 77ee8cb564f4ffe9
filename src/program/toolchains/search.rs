//! Finds compilers and interpreters, and decides what the sandbox opens for them.
//!
//! The organiser vouches for the system's programs, and for languages' tools that are on the `PATH`
//! or that a version manager installed. An entry may choose among them, and can open nothing else.

use std::collections::HashMap;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::installation::{self, Reach, SYSTEM_PATH, Tool, family, on_path};
use super::{closed, managers, packages};
use crate::process::is_executable;
use crate::program::Languages;
use crate::program::digest::digest;

const SYSTEM_SBIN: [&str; 3] = ["/usr/local/sbin", "/usr/sbin", "/sbin"];

/// What is known of this machine's tools. Each thing is looked up once.
#[derive(Default)]
pub(crate) struct Toolchains {
    located: Memo<String, Option<PathBuf>>,
    versions: Memo<Vec<String>, String>,
    contents: Memo<PathBuf, String>,
    command_folders: OnceLock<Vec<PathBuf>>,
    managed_folders: OnceLock<Vec<PathBuf>>,
    /// By folder, what [`closed`] has found there.
    pub(crate) closed: Memo<PathBuf, Vec<PathBuf>>,
}

impl Toolchains {
    /// A command on the organiser's `PATH`, or at a path that the organiser gave.
    pub(crate) fn find(&self, command: &str, reach: Reach) -> Option<Tool> {
        Tool::installed(&self.locate(command)?, reach)
    }

    fn locate(&self, command: &str) -> Option<PathBuf> {
        self.located.get(command.to_owned(), || {
            let found = on_path(command)?;
            // Only what the organiser's PATH finds may be run to ask for the real tool.
            let is_on_path = on_path(found.file_name()?.to_str()?).as_ref() == Some(&found);
            if is_on_path { managers::real_tool(&found) } else { Some(found) }
        })
    }

    /// A command that an entry chose by its name. If the `PATH` leads to a private program of the
    /// organiser's, the entry gets the system's program of that name. If the system has none, the
    /// private one is found but stays closed.
    pub(crate) fn named_by_entry(&self, name: &str, languages: &Languages) -> Option<Tool> {
        let found = on_path(name)?;
        if languages.is_tool(name) || !closed::is_private(found.parent()?) {
            return self.find(name, Reach::Parts);
        }
        self.at_end_of_links(&installation::in_system(name).unwrap_or(found), languages)
    }

    /// The executable at a path that an entry chose. Nothing of the entry's is run to find it.
    pub(crate) fn chosen_by_entry(&self, path: &Path, languages: &Languages) -> Option<Tool> {
        let name = path.file_name()?.to_string_lossy();
        if on_path(&name).is_some_and(|found| found == path) {
            return self.named_by_entry(&name, languages);
        }
        let mut tool = self.at_end_of_links(path, languages)?;
        let venv = installation::virtual_environment(path);
        let is_vouched_for =
            |venv: &PathBuf| self.vouches_for(&venv.join("bin").join(&*name), languages);
        if let Some(venv) = venv.filter(|venv| !is_vouched_for(venv)) {
            let base = installation::base_python(path)
                .and_then(|base| self.at_end_of_links(&base, languages));
            if let Some(base) = base {
                tool.readable.extend(base.readable);
                // A copied interpreter still takes its standard library from the base.
                let is_copy = path.canonicalize().is_ok_and(|real| real.starts_with(&venv));
                tool.needs.extend(base.needs.into_iter().filter(|_| is_copy));
            }
            tool.needs.push(venv);
        }
        Some(tool)
    }

    /// The tool at the end of a chain of links. Once the chain reaches a link that the organiser
    /// vouches for, the rest of it is trusted too.
    fn at_end_of_links(&self, path: &Path, languages: &Languages) -> Option<Tool> {
        let real = path.canonicalize().ok().filter(|real| is_executable(real))?;
        let in_real_folder =
            |path: &Path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let next = |link: &PathBuf| in_real_folder(&link.parent()?.join(fs::read_link(link).ok()?));
        let chain = std::iter::successors(in_real_folder(path), next);
        let tool = match chain.take(40).find(|link| self.vouches_for(link, languages)) {
            Some(link) => Tool::installed(&link, Reach::Parts)?,
            None => Tool { needs: vec![real], ..Tool::default() },
        };
        Some(Tool { executable: path.to_owned(), ..tool })
    }

    /// Whether the organiser installed this file or link for entries. Its folder is canonical.
    fn vouches_for(&self, file: &Path, languages: &Languages) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if !languages.is_tool(&name) && file.parent().is_none_or(closed::is_private) {
            return false;
        }
        let command_folders = self.command_folders.get_or_init(|| {
            let folders = SYSTEM_PATH.iter().chain(&SYSTEM_SBIN).map(PathBuf::from);
            let folders = folders.chain(installation::path_folders());
            folders.filter_map(|folder| folder.canonicalize().ok()).collect()
        });
        let managed = self.managed_folders.get_or_init(managers::install_folders);
        // A command on the `PATH` may lead to this file, as `~/bin/python3` may to
        // `/opt/python/bin/python3.13`.
        let is_behind_path = |command: &str| {
            let real = self.locate(command).and_then(|found| found.canonicalize().ok());
            real.is_some_and(|real| real == file)
        };
        command_folders.iter().any(|folder| file.parent() == Some(folder))
            || managed.iter().any(|folder| file.starts_with(folder))
            || !file.is_symlink()
                && [&format!("{}3", family(&name)), family(&name), &name]
                    .into_iter()
                    .any(is_behind_path)
    }

    /// What the organiser's version command prints, or nothing if it cannot be run.
    pub(crate) fn version(&self, command: &[String]) -> String {
        let ask = || {
            let mut asked = managers::unconfined(&self.locate(&command[0])?);
            let output = asked.args(&command[1..]).output().ok()?;
            let printed = [output.stdout, output.stderr].concat();
            Some(String::from_utf8_lossy(&printed).trim().to_owned())
        };
        self.versions.get(command.to_owned(), || ask().unwrap_or_default())
    }

    /// A hash of a tool's file, or of a folder of installed packages.
    pub(crate) fn contents(&self, path: &Path) -> String {
        let Ok(real) = path.canonicalize() else { return String::new() };
        self.contents.get(real.clone(), || digest(&real, &packages::listing(&real)).to_string())
    }
}

/// Values that are worked out on first use.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub(crate) fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        values.entry(key).or_insert_with(work_out).clone()
    }
}
