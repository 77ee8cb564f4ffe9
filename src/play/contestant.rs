//! Who plays.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::program::{Entry, Program, Unready};
use crate::transcript::Identity;

/// An entry that is built once, by the first worker that needs it.
pub(crate) struct Contestant {
    pub entry: Entry,
    pub(super) allowed: Vec<PathBuf>,
    pub(super) program: OnceLock<Result<Program, Unready>>,
}

impl Contestant {
    /// `allowed` is what `--allow-read` opens to it.
    pub(crate) fn new(entry: Entry, allowed: &[PathBuf]) -> Self {
        Self { entry, allowed: allowed.to_vec(), program: OnceLock::new() }
    }

    /// An entry that this referee cannot run, through no fault of its own.
    pub(crate) fn unsupported(entry: Entry, reason: String) -> Self {
        Self { entry, allowed: Vec::new(), program: Err(Unready::Referee(reason)).into() }
    }

    pub(super) fn identity(&self) -> Identity {
        let program = self.program.get().and_then(|program| program.as_ref().ok());
        let words = program.iter().flat_map(|program| &program.launch.arguments);
        Identity {
            name: self.entry.name.clone(),
            given: self.entry.spelling.clone(),
            command: words.map(|word| word.to_string_lossy().into()).collect(),
            hash: self.entry.hash.clone(),
        }
    }
}
