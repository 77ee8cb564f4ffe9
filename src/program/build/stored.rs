//! The copy of an entry that a run keeps, and plays from.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::process::needs_privilege;
use crate::program::entry::{Entry, Kind};
use crate::program::files;

/// The hash of all that is in a copy. It is that of the entry's [contents](Entry::contents_hash).
pub(crate) fn hash_of_copy(folder: &Path) -> io::Result<String> {
    Ok(files::hash(folder, &files::list(folder, &|_| false)?)?.to_string())
}

impl Entry {
    /// For each file that the entry's command line names: its place in a copy, and where it is now.
    fn named_files(&self) -> Vec<(PathBuf, &Path)> {
        let own = self.source().map_or(&[][..], |source| &source.files);
        let mut named: Vec<(PathBuf, &Path)> = Vec::new();
        for path in self.named_paths.iter().filter(|path| path.is_file()) {
            let name = PathBuf::from(path.file_name().unwrap_or_default());
            let is_taken = own.contains(&name) || named.iter().any(|(taken, _)| *taken == name);
            let place = if is_taken {
                Path::new(&format!("argument-{}", named.len() + 1)).join(name)
            } else {
                name
            };
            named.push((place, path));
        }
        named
    }

    /// The hash of the entry's files alone, without the words of a command line. `None` if it has
    /// none.
    pub(crate) fn contents_hash(&self) -> io::Result<Option<String>> {
        let own = self
            .source()
            .into_iter()
            .flat_map(|source| source.files.iter().cloned().zip(source.full_paths()));
        let named = self.named_files().into_iter().map(|(place, path)| (place, path.to_owned()));
        let mut all: Vec<(PathBuf, PathBuf)> = own.chain(named).collect();
        all.sort();
        Ok(match self.is_command_line {
            _ if all.is_empty() => None,
            true => Some(files::hash_named(all.into_iter())?.to_string()),
            false => Some(self.hash.clone()),
        })
    }

    /// Copies the entry's source, and the files that its command line names, into a folder.
    pub(crate) fn copy_sources(&self, to: &Path) -> io::Result<()> {
        if let Some(source) = self.source() {
            files::copy(&source.root, &source.files, to)?;
        }
        self.named_files()
            .iter()
            .try_for_each(|(place, path)| files::copy_file(path, &to.join(place)))
    }

    /// Makes the entry build and play from a copy of its sources, unless it could miss something
    /// there.
    ///
    /// `sees_around` says that the entry may read other files, which it may look for beside its
    /// own.
    pub(crate) fn play_from(
        &self,
        copy: &Path,
        sees_around: bool,
        hidden: &[PathBuf],
    ) -> io::Result<()> {
        // A build works on a copy in any case, so it never sees the files around its source.
        let is_tied = (sees_around || self.has_outward_link())
            && !(self.is_built() && self.named_paths.is_empty());
        // If programs cannot enter the run's folder, a source is copied from there to the cache,
        // but a command line's files are not.
        let is_closed = !self.named_paths.is_empty() && needs_privilege(copy);
        let source = self.source();
        let has_venv = source
            .is_some_and(|source| source.is_folder() && source.root.join(files::VENV).exists());
        if is_tied || is_closed || has_venv || self.is_scattered() {
            return Ok(());
        }
        if let Some(source) = source.filter(|source| source.is_folder()) {
            copy_subfolders(&source.root, copy, &|path| {
                source.leftovers.iter().chain(hidden).any(|closed| closed == path)
            })?;
        }
        let _ = self.copy.set(copy.to_owned());
        Ok(())
    }

    /// Whether one of the entry's links would lead elsewhere, or back to the original, from a copy.
    fn has_outward_link(&self) -> bool {
        let Some(source) = self.source() else { return false };
        source.full_paths().any(|path| {
            let Ok(target) = fs::read_link(&path) else { return false };
            path.canonicalize()
                .is_ok_and(|real| target.is_absolute() || !real.starts_with(&source.root))
        })
    }

    /// Whether the entry's command line names a folder, or files in more than one.
    fn is_scattered(&self) -> bool {
        let paths = self.named_paths.iter().chain(self.source().map(|source| &source.path));
        let folders: HashSet<_> = paths.map(|path| path.parent()).collect();
        folders.len() > 1 || self.named_paths.iter().any(|path| !path.is_file())
    }

    /// Whether the entry's source is still what was hashed.
    pub(crate) fn is_unchanged(&self) -> bool {
        let source =
            self.source().filter(|source| !self.is_command_line && !source.files.is_empty());
        source.is_none_or(|source| {
            files::hash(&source.root, &source.files).is_ok_and(|hash| *hash.to_hex() == self.hash)
        })
    }

    /// Whether the entry's matches read its files where their author keeps them.
    pub(crate) fn plays_in_place(&self) -> bool {
        self.copy.get().is_none()
    }

    /// The same entry, with its files where it is played from.
    pub(in crate::program) fn as_played(&self) -> Cow<'_, Self> {
        let Some(copy) = self.copy.get() else { return Cow::Borrowed(self) };
        let mut entry = self.clone();
        for (named, (place, path)) in entry.named_paths.iter_mut().zip(self.named_files()) {
            *named = copy.join(place);
            let original = path.to_string_lossy();
            // The path stands alone, after `--option=`, or among others in a class path.
            let moved = |part: &str| match part.strip_suffix(&*original) {
                Some(start) if start.is_empty() || start.ends_with('=') => {
                    OsString::from_iter([start.as_ref(), named.as_os_str()])
                }
                _ => part.into(),
            };
            for argument in &mut entry.arguments {
                let Some(word) = argument.to_str() else { continue };
                let parts = if word.ends_with(&*original) && original.contains(':') {
                    vec![word]
                } else {
                    word.split(':').collect()
                };
                *argument = Vec::from_iter(parts.into_iter().map(moved)).join(":".as_ref());
            }
        }
        if let Kind::Source(source) = &mut entry.kind {
            source.path = match source.path.file_name().filter(|_| !source.is_folder()) {
                Some(name) => copy.join(name),
                None => copy.clone(),
            };
            source.root.clone_from(copy);
        }
        Cow::Owned(entry)
    }

    /// Puts the paths of the entry's own files in place of their copies', so that no message
    /// depends on the run's folder.
    pub(crate) fn with_own_paths(&self, text: &str) -> String {
        let root = self
            .source()
            .map(|source| &*source.root)
            .or_else(|| self.named_paths.first()?.parent());
        match self.copy.get().zip(root) {
            Some((copy, root)) => text.replace(&*copy.to_string_lossy(), &root.to_string_lossy()),
            None => text.to_owned(),
        }
    }
}

/// Makes an entry's folders in its copy, since a program may count on an empty one.
fn copy_subfolders(from: &Path, to: &Path, skip: &dyn Fn(&Path) -> bool) -> io::Result<()> {
    for child in from.read_dir()?.flatten() {
        if child.file_type()?.is_dir() && !skip(&child.path()) {
            let inner = to.join(child.file_name());
            fs::create_dir_all(&inner)?;
            copy_subfolders(&child.path(), &inner, skip)?;
        }
    }
    Ok(())
}
