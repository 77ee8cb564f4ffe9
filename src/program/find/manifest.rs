//! The commands that an `entry.toml` gives, or that a task gives for entries without one.

use std::path::Path;

use serde::Deserialize;

use crate::program::{command, files};
use crate::text::{InputError, parse_toml, quote, tidy};

/// The file in which a folder says how it is built and run.
pub(crate) const MANIFEST: &str = "entry.toml";
/// Reading TOML takes about a hundred times its size in memory.
const LARGEST_MANIFEST: u64 = 64 << 10;
/// The pattern is tried on every file of the entry.
const LONGEST_MAIN: usize = 1024;
/// Each use repeats the name of every source.
const MOST_USES_OF_SOURCES: usize = 8;

/// An entry's `build`, `run` and `main`. Any that is left out is worked out from the entry's files.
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
        let words = match self {
            Self::Line(line) => command::split_or_shell(&line),
            Self::List(words) => command::split(&shell_words::join(words)),
        }?;
        match words.concat().matches("{sources}").count() {
            ..=MOST_USES_OF_SOURCES => Ok(words),
            _ => Err(InputError::new(format!(
                "a command has {{sources}} over {MOST_USES_OF_SOURCES} times"
            ))),
        }
    }
}

impl Commands {
    pub(crate) fn is_empty(&self) -> bool {
        self.build.is_none() && self.run.is_none() && self.main.is_none()
    }

    /// These commands, and those of `below` for any that these lack.
    pub(crate) fn over(self, below: Self) -> Self {
        Self {
            build: self.build.or(below.build),
            run: self.run.or(below.run),
            main: self.main.or(below.main),
        }
    }

    pub(crate) fn main_pattern(glob: &str) -> Result<glob::Pattern, InputError> {
        if glob.len() > LONGEST_MAIN {
            return Err(InputError::new(format!("main is over {LONGEST_MAIN} bytes long")));
        }
        glob::Pattern::new(glob.trim_start_matches("./")).map_err(|error| {
            InputError::new(format!("{} is not a valid glob: {}", quote(glob), error.msg))
        })
    }

    pub(crate) fn read(path: &Path) -> Result<Self, InputError> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Manifest {
            build: Option<Words>,
            run: Option<Words>,
            main: Option<String>,
        }
        let bytes = files::read_at_most(path, LARGEST_MANIFEST).map_err(InputError::unreadable)?;
        let Manifest { build, run, main } = parse_toml(&tidy(&bytes)?)?;
        Ok(Self {
            build: build.map(Words::split).transpose()?,
            run: run.map(Words::split).transpose()?,
            main: main.as_deref().map(Self::main_pattern).transpose()?,
        })
    }
}

/// Whether the folder's `target` is made anew by its build, rather than run as it is.
pub(crate) fn builds_with_cargo(root: &Path) -> bool {
    let manifest = root.join(MANIFEST);
    let has_own_commands = manifest.symlink_metadata().is_ok_and(|found| found.is_file());
    root.join("Cargo.toml").is_file()
        && (!has_own_commands
            || Commands::read(&manifest).is_ok_and(|own| own.build.is_some() || own.run.is_none()))
}
