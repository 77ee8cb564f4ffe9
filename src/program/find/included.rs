//! Lays the organiser's files, such as a test driver, over an entry's own.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use regex::bytes::{Captures, Regex};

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
        let driver = included
            .iter()
            .find(|file| main.as_ref().is_some_and(|main| main.matches_path(&file.name)));
        let own = Vec::from_iter(
            own.iter().filter(|file| kept.iter().any(|name| root.join(name) == file.path)),
        );
        let rewritten =
            driver.map(|driver| fitted_to(driver, &own, languages, notes)).unwrap_or_default();
        let kept = Vec::from_iter(
            kept.into_iter()
                .filter(|name| rewritten.iter().all(|file| file.name != original_of(name).0)),
        );
        let folder =
            merged_copy((root, &kept), &[&included[..], &Vec::from_iter(&rewritten)].concat())?;
        let included = included.iter().map(|file| file.name.clone()).collect();
        Ok(Some(Merged { folder, options, included }))
    }
}

/// Those of an entry's `own` sources that must change to be linked with a driver: each that has a main
/// function, which students often leave in for their own tests.
fn fitted_to(
    driver: &PackagedFile,
    own: &[&File],
    languages: &Languages,
    notes: &mut Vec<String>,
) -> Vec<PackagedFile> {
    let Some(language) = languages.of_file(&driver.name) else { return Vec::new() };
    let sources = Vec::from_iter(own.iter().filter(|file| language.owns(&file.name)));
    let is_named = |file: &&&File| {
        let stem = file.name.file_stem().unwrap_or_default();
        memchr::memmem::find(&driver.text, stem.as_encoded_bytes()).is_some()
    };
    if language.build.is_none() && !sources.is_empty() && !sources.iter().any(is_named) {
        let names = files::listed(&Vec::from_iter(sources.iter().map(|file| file.name.clone())));
        notes
            .push(format!("the task's {} names none of its files, {names}", driver.name.display()));
    }
    let entry_point = language
        .entry_point
        .as_ref()
        .filter(|_| language.takes_all_sources() && !language.allows_many_mains);
    let Some(Ok(entry_point)) = entry_point.map(|pattern| Regex::new(pattern.as_str())) else {
        return Vec::new();
    };
    let rewritten = sources.into_iter().filter_map(|file| {
        let text = files::read_at_most(&file.path, files::LARGEST_SOURCE).ok()?;
        let rename =
            |found: &Captures<'_>| String::from_utf8_lossy(&found[0]).replace("main", "own_main");
        let text = entry_point
            .is_match(&text)
            .then(|| entry_point.replace_all(&text, rename).into_owned())?;
        notes.push(format!(
            "the task's {} runs in place of the main function of {}",
            driver.name.display(),
            file.name.display()
        ));
        Some(PackagedFile { name: file.name.clone(), text, is_executable: false })
    });
    rewritten.collect()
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
    let names = || files::listed(&Vec::from_iter(drivers.iter().map(|file| file.name.clone())));
    match drivers[..] {
        [] => Ok(None),
        [only] => Ok(Some(&only.name)),
        [first, ref others @ ..]
            if others.iter().all(|file| file.name.extension() != first.name.extension()) =>
        {
            Err(Unready::BuildFailed(format!(
                "it must be in the language of one of the task's drivers, {}",
                names()
            )))
        }
        // Which files are included depends on the entry, so this must not stop the whole contest.
        _ => Err(Unready::BuildFailed(format!(
            "any of the included {} could start the program; name one {}",
            names(),
            super::project::AS_TASKS_MAIN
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
