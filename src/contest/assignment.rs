//! A value that a user gave to a rule, a limit or a task's setting, and where they gave it.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::TaskSettings;
use crate::game::{Game, InputError, Rules};
use crate::program::Settings;

/// A contest file, kept whole so that an error can work out its line.
pub(super) struct FileText {
    pub path: PathBuf,
    pub text: String,
}

/// A place in a contest file. The default stands for the command line or the library.
#[derive(Clone, Default)]
pub(crate) struct Place {
    file: Option<Arc<FileText>>,
    /// In bytes from the start of the file.
    pub(super) offset: usize,
}

impl Place {
    pub(super) fn new(file: Arc<FileText>, offset: usize) -> Self {
        Self { file: Some(file), offset }
    }

    pub(super) fn is_in_file(&self) -> bool {
        self.file.is_some()
    }

    /// The folder from which relative paths start.
    pub(super) fn folder(&self) -> &Path {
        self.file.as_ref().and_then(|file| file.path.parent()).unwrap_or(Path::new(""))
    }

    /// Puts the file, the line and the column before an error.
    pub(super) fn blame(&self, error: InputError) -> InputError {
        let Some(file) = &self.file else { return error };
        InputError::at_offset(&file.text, self.offset, error.to_string())
            .in_file(file.path.display())
    }

    pub(super) fn error(&self, cause: impl Into<String>) -> InputError {
        self.blame(InputError::new(cause))
    }
}

/// One flag, or one key of `referee.toml`, with its value still as text.
#[derive(Clone)]
pub(crate) struct Assignment {
    pub name: String,
    /// Exactly one, unless the value is a list.
    pub words: Vec<String>,
    pub(super) is_list: bool,
    pub(super) place: Place,
}

impl Assignment {
    /// The flag `--NAME VALUE`.
    pub(crate) fn typed(name: &str, value: impl ToString) -> Self {
        let (name, words) = (name.to_owned(), vec![value.to_string()]);
        Self { name, words, is_list: false, place: Place::default() }
    }

    /// The rules among some assignments, for a command in which each has only one value.
    pub(crate) fn rules(game: &dyn Game, assignments: &[Self]) -> Result<Rules, InputError> {
        let rules = assignments.iter().filter(|given| given.is_rule());
        Rules::new(game, rules.map(|given| (&*given.name, &*given.words[0])))
    }

    pub(crate) fn is_rule(&self) -> bool {
        !Settings::knows(&self.name) && !TaskSettings::knows(&self.name)
    }

    /// The value, which may not be a list.
    pub(crate) fn word(&self) -> Result<&str, InputError> {
        match &self.words[..] {
            [only] if !self.is_list => Ok(only),
            _ => Err(self.expected("text, a number, true or false")),
        }
    }

    /// The value, if it is one that `is_allowed`, which `what` describes.
    pub(super) fn parse<T: FromStr>(
        &self,
        what: &str,
        is_allowed: impl Fn(&T) -> bool,
    ) -> Result<T, InputError> {
        self.word()?.parse().ok().filter(is_allowed).ok_or_else(|| self.expected(what))
    }

    fn expected(&self, what: &str) -> InputError {
        let dashes = if self.place.is_in_file() { "" } else { "--" };
        self.place.error(format!("{dashes}{} must be {what}", self.name))
    }
}
