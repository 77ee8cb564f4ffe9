//! Finds a package's validator, and turns it or a submission into an entry.

use std::path::{Path, PathBuf};

use super::tree::{list, name_of};
use super::{Notify, PROBLEM, Package, unsupported};
use crate::game::InputError;
use crate::program::{Builder, Entry, SourceOptions};
use crate::text::{quote, read_file};

const ONE_VALIDATOR: &str = "output_validator";
const VALIDATORS: &str = "output_validators";

/// One file of a program.
pub(super) struct File {
    /// Relative to the program's folder. It is empty if the program is this file alone.
    name: PathBuf,
    real: PathBuf,
    pub text: Vec<u8>,
}

impl Package {
    /// The package's own validator, unless the default comparison applies.
    pub(super) fn validator(
        &self,
        builder: &Builder,
        notify: Notify<'_>,
    ) -> Result<Option<Entry>, InputError> {
        let problem = &self.problem;
        let names = if problem.is_legacy {
            [VALIDATORS, ONE_VALIDATOR]
        } else {
            [ONE_VALIDATOR, VALIDATORS]
        };
        let mut folders = names.iter().map(|name| self.folder.join(name));
        let folder = folders.find(|folder| list(folder).map_or(true, |inside| !inside.is_empty()));
        let is_needed = problem.is_interactive || problem.is_custom == Some(true);
        let Some(folder) = folder else {
            let cause = format!("it asks for a validator, but there is none in {ONE_VALIDATOR}/");
            let missing = InputError::new(cause).in_file(self.folder.join(PROBLEM).display());
            return if is_needed { Err(missing) } else { Ok(None) };
        };
        let is_implied = !problem.is_legacy || self.folder.join(ONE_VALIDATOR).is_dir();
        if !is_needed && !problem.is_custom.unwrap_or(is_implied) {
            notify(format!(
                "{}: not used, since {PROBLEM} lacks `validation: custom`",
                folder.display()
            ));
            return Ok(None);
        }
        let path = validator_in(&folder, builder)?;
        let read = || match self.program(&path, &self.program_files(&path)?, None, builder)? {
            (_, Some(reason)) => {
                Err(InputError::new(format!("the validator cannot be run here: {reason}")))
            }
            (entry, None) => Ok(entry.named(name_of(&path), &path.display().to_string())),
        };
        read().map(Some).map_err(|error| error.in_file(path.display()))
    }

    pub(super) fn program_files(&self, program: &Path) -> Result<Vec<File>, InputError> {
        let paths = if program.is_dir() { self.walk(program)? } else { vec![program.to_owned()] };
        let read = |path: &PathBuf| {
            let real = self.follow(path)?;
            let text = read_file(&real)?;
            if let Some(cause) = self.problem.constant_in(&text) {
                return Err(InputError::new(cause).in_file(path.display()));
            }
            Ok(File { name: path.strip_prefix(program).unwrap_or(path).to_owned(), real, text })
        };
        paths.iter().filter(|path| !path.is_dir()).map(read).collect()
    }

    /// The entry, and why no known language fits it, if none does. `code` names its language.
    pub(super) fn program(
        &self,
        path: &Path,
        files: &[File],
        code: Option<&str>,
        builder: &Builder,
    ) -> Result<(Entry, Option<String>), InputError> {
        let language = match code {
            Some("python3" | "python3numpy") => Some("python".to_owned()),
            Some(code) => Some(code.to_owned()),
            None if path.is_dir() => None,
            None => language_of_file(path, &files[0].text, builder),
        };
        let known = language.clone().filter(|name| builder.languages.named(name).is_ok());
        let options = SourceOptions { language: known.clone(), ..SourceOptions::default() };
        let entry = if path.is_dir() {
            let contents: Vec<_> =
                files.iter().map(|file| (file.name.clone(), file.real.clone())).collect();
            let is_validator = !path.starts_with(self.folder.join("submissions"));
            Entry::from_packaged_files(&contents, is_validator, &options, builder)?
        } else {
            Entry::from_path(path, &options, builder)?
        };
        let unknown = match language.filter(|_| known.is_none()) {
            Some(name) => Some(format!("the language {} is not known", quote(name))),
            None if code.is_some() => entry.why_unusable().map(str::to_owned),
            None => entry.why_language_is_unknown(),
        };
        let advice = "a [language.NAME] table in the file that --config names can add a language";
        Ok((entry, unknown.map(|reason| format!("{reason}; {advice}"))))
    }
}

/// The format goes by a file's own name, where a link's target or a `#!` line might differ.
fn language_of_file(path: &Path, text: &[u8], builder: &Builder) -> Option<String> {
    let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let first_line = String::from_utf8_lossy(first_line);
    let is_python_2 = first_line.starts_with("#!")
        && ["python2", "pypy2"].iter().any(|name| first_line.contains(name));
    // A `#!` line tells the shells apart, and Perl from Prolog.
    let is_ambiguous = |name: &str| ["shell", "perl"].contains(&name);
    match builder.languages.of_file(path) {
        _ if is_python_2 => Some("python2".to_owned()),
        Some(language) => Some(language.name.clone()).filter(|name| !is_ambiguous(name)),
        None => path.extension().filter(|end| *end == "py3").map(|_| "python".to_owned()),
    }
}

/// The one program in a folder of validators, which may be the folder itself.
fn validator_in(folder: &Path, builder: &Builder) -> Result<PathBuf, InputError> {
    let inside = list(folder)?;
    let is_program = |path: &&PathBuf| path.is_dir() || builder.languages.of_file(path).is_some();
    let has_scripts = ["build", "run"].iter().any(|name| folder.join(name).is_file());
    match (&inside[..], &inside.iter().filter(is_program).collect::<Vec<_>>()[..]) {
        _ if has_scripts => Ok(folder.to_owned()),
        ([only], _) => Ok(only.clone()),
        (_, [only]) if only.is_dir() => Ok((*only).clone()),
        (_, [_, _, ..]) if folder.ends_with(VALIDATORS) => {
            let cause = unsupported("more than one output validator");
            Err(InputError::new(cause).in_file(folder.display()))
        }
        _ => Ok(folder.to_owned()),
    }
}
