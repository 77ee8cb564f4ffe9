//! Lays the organiser's files, such as a test driver, over an entry's own.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::copies::original_of;
use super::manifest::{Commands, MANIFEST};
use super::packaged::PackagedFile;
use super::project::{self, File, MAKEFILES};
use super::survey::unreadable;
use crate::process::{Interrupt, is_executable};
use crate::program::{Builder, Entry, Languages, Reading, SourceOptions, Unready, cache, files};
use crate::text::MAX_FILE_BYTES;

/// Besides `main` and the names of tests, a file with one of these words in its name is a driver.
const DRIVER_WORDS: [&str; 4] = ["driver", "grader", "harness", "runner"];

/// The files that a task lays over each of its entries.
#[derive(Debug, Default)]
pub(crate) struct Included {
    /// For an entry in one of these languages, in place of the common files.
    pub by_language: BTreeMap<String, Vec<PackagedFile>>,
    pub common: Vec<PackagedFile>,
}

/// An entry's files together with the included ones.
pub(super) struct Merged {
    /// In the cache.
    pub folder: PathBuf,
    /// The entry's options, with the file that the program starts in.
    pub options: SourceOptions,
    pub included: Vec<PathBuf>,
}

impl Entry {
    /// Those of its files that are named, for laying over another entry.
    pub(crate) fn files_to_include(&self, reading: &Reading) -> std::io::Result<Included> {
        let (mut common, source) = (Vec::new(), self.source());
        for name in source.iter().flat_map(|own| &own.files).filter(|name| reading.includes(name)) {
            let path = source.map(|own| own.root.join(name)).unwrap_or_default();
            let text = files::read_at_most(&path, MAX_FILE_BYTES)?;
            common.push(PackagedFile {
                name: name.clone(),
                text,
                is_executable: is_executable(&path),
            });
        }
        Ok(Included { common, ..Included::default() })
    }
}

impl Included {
    /// A task may include a driver for each of several languages, and an entry gets only its own.
    fn for_entry(&self, own: &[File], languages: &Languages) -> Vec<&PackagedFile> {
        let spoken = Vec::from_iter(own.iter().filter_map(|file| languages.of_file(&file.name)));
        let listed = spoken.iter().find_map(|language| self.by_language.get(&language.name));
        let mut files = Vec::from_iter(listed.unwrap_or(&self.common));
        let is_spoken = |file: &PackagedFile| {
            let language = languages.of_file(&file.name)?;
            Some(spoken.iter().any(|own| own.name == language.name))
        };
        if files.iter().any(|file| is_spoken(file) == Some(true)) {
            files.retain(|file| is_spoken(file) != Some(false));
        }
        files
    }

    /// Copies the files `names` under `root` into the cache, with the included files in place of any
    /// namesakes. Returns `None` if nothing is included for this entry.
    pub(super) fn lay_over(
        &self,
        (root, names): (&Path, &[PathBuf]),
        options: &SourceOptions,
        builder: &Builder,
        notes: &mut Vec<String>,
    ) -> Result<Option<Merged>, Unready> {
        let languages = &builder.languages;
        let plain = names
            .iter()
            .filter(|name| project::may_be_source(name) && !root.join(name).is_symlink());
        let file = |name: &PathBuf| {
            let original = original_of(name).0;
            File::new(original.clone(), root.join(name), languages.of_file(&original))
        };
        let own = Vec::from_iter(plain.map(file));
        let included = self.for_entry(&own, languages);
        if included.is_empty() || names.is_empty() {
            return Ok(None);
        }
        let mut options = options.clone();
        let Commands { build, run, main } = &mut options.commands;
        let is_told = run.is_some() || main.is_some();
        let driver = if is_told { None } else { driver_among(&included, languages)? };
        // The entry's own commands would run it without the organiser's files.
        let is_bypass = |name: &Path| match name.to_str().unwrap_or_default() {
            MANIFEST => driver.is_some() || is_told,
            "Cargo.toml" => driver.is_some_and(|driver| !driver.starts_with("src")),
            name => MAKEFILES.contains(&name) && driver.is_some() && build.is_none(),
        };
        let is_replaced =
            |name: &Path| included.iter().any(|file| collide(&original_of(name).0, &file.name));
        let (dropped, kept): (Vec<_>, Vec<_>) =
            names.iter().cloned().partition(|name| is_bypass(name) || is_replaced(name));
        if !dropped.is_empty() {
            notes.push(format!(
                "the task's own files take the place of {}",
                files::listed(&dropped)
            ));
        }
        // An included library must not be taken for the program.
        let own_main = || project::choose(&own, None).ok().map(|choice| &choice.main.name);
        if let Some(start) = driver.or_else(own_main).filter(|_| !is_told) {
            *main = glob::Pattern::new(&glob::Pattern::escape(&start.to_string_lossy())).ok();
        }
        let folder = merged_copy((root, &kept), &included)?;
        let included = included.iter().map(|file| file.name.clone()).collect();
        Ok(Some(Merged { folder, options, included }))
    }
}

/// The included file that the program starts in, if one is meant for that.
fn driver_among<'a>(
    files: &[&'a PackagedFile],
    languages: &Languages,
) -> Result<Option<&'a PathBuf>, Unready> {
    let stem = |file: &PackagedFile| {
        file.name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    };
    let is_main = |file: &PackagedFile| ["main", "__main__"].contains(&&*stem(file));
    let is_driver = |file: &&PackagedFile| {
        let Some(language) = languages.of_file(&file.name) else { return false };
        match &language.entry_point {
            Some(entry_point) => entry_point.is_match(&String::from_utf8_lossy(&file.text)),
            None => {
                is_main(file)
                    || project::is_test(&file.name)
                    || DRIVER_WORDS.iter().any(|word| stem(file).contains(word))
            }
        }
    };
    let mut drivers = Vec::from_iter(files.iter().copied().filter(is_driver));
    if drivers.iter().any(|file| is_main(file)) {
        drivers.retain(|file| is_main(file));
    }
    match drivers[..] {
        [] => Ok(None),
        [only] => Ok(Some(&only.name)),
        // Which files are included depends on the entry, so this must not stop the whole contest.
        _ => Err(Unready::BuildFailed(format!(
            "any of the included {} could start the program; name one as the task's main",
            files::listed(&Vec::from_iter(drivers.iter().map(|file| file.name.clone())))
        ))),
    }
}

/// Whether two names cannot both be there, as when one is a link with the name of the other's folder.
/// Case is ignored, as it is in looking for the main file.
fn collide(a: &Path, b: &Path) -> bool {
    a.iter().zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

fn merged_copy(
    (root, own): (&Path, &[PathBuf]),
    included: &[&PackagedFile],
) -> Result<PathBuf, Unready> {
    let own_hash = || files::hash(root, own).map_err(|error| unreadable(Path::new(""), &error));
    let (hash, mut key) = (own_hash()?, blake3::Hasher::new_derive_key("referee 1 included files"));
    key.update(hash.as_bytes());
    included.iter().for_each(|file| file.add_to(&mut key));
    cache::get_or_build(key.finalize(), &Interrupt::default(), |folder| {
        included.iter().try_for_each(|file| file.write_into(folder))?;
        files::copy(root, own, folder).map_err(|error| match error.kind() {
            ErrorKind::InvalidFilename | ErrorKind::NotFound => unreadable(Path::new(""), &error),
            _ => error.into(),
        })?;
        match own_hash()? == hash {
            true => Ok(()),
            false => Err(Unready::BuildFailed(
                "it changed while it was read; run the command again".to_owned(),
            )),
        }
    })
}
