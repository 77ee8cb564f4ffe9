//! The commands that an `entry.toml` gives, or that a task gives for entries without one.

use std::path::Path;

use serde::Deserialize;

use super::command;
use crate::text::{InputError, parse_toml, quote, read_file, tidy};

/// The file in which a folder says how it is built and run.
pub(super) const MANIFEST: &str = "entry.toml";

/// What is left out is worked out from the entry's files.
#[derive(Debug, Clone, Default)]
pub(crate) struct Commands {
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    /// Matches the main file's name or path.
    pub main: Option<glob::Pattern>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command line, or a list of its words")]
pub(crate) enum Words {
    Line(String),
    List(Vec<String>),
}

impl Words {
    pub(crate) fn split(self) -> Result<Vec<String>, InputError> {
        match self {
            Self::Line(line) => command::split_or_shell(&line),
            Self::List(words) => command::split(&shell_words::join(words)),
        }
    }
}

impl Commands {
    pub(crate) fn main_pattern(glob: &str) -> Result<glob::Pattern, InputError> {
        glob::Pattern::new(glob.trim_start_matches("./")).map_err(|error| {
            InputError::new(format!("{} is not a valid glob: {}", quote(glob), error.msg))
        })
    }

    pub(super) fn read(path: &Path) -> Result<Self, InputError> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Manifest {
            build: Option<Words>,
            run: Option<Words>,
            main: Option<String>,
        }
        let Manifest { build, run, main } = parse_toml(&tidy(&read_file(path)?)?)?;
        Ok(Self {
            build: build.map(Words::split).transpose()?,
            run: run.map(Words::split).transpose()?,
            main: main.as_deref().map(Self::main_pattern).transpose()?,
        })
    }
}

/// Whether the folder's `target` is made anew by its build, rather than run as it is.
pub(super) fn builds_with_cargo(root: &Path) -> bool {
    let manifest = root.join(MANIFEST);
    let has_own_commands = manifest.symlink_metadata().is_ok_and(|found| found.is_file());
    root.join("Cargo.toml").is_file()
        && (!has_own_commands
            || Commands::read(&manifest).is_ok_and(|own| own.build.is_some() || own.run.is_none()))
}
