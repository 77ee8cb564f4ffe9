//! Who plays.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::Settings;
use crate::program::{Entry, Program, Unready};
use crate::transcript::Identity;

/// An entry that is built once, by the first worker that needs it.
pub(crate) struct Contestant {
    pub entry: Entry,
    pub(super) allowed: Vec<PathBuf>,
    pub(super) program: OnceLock<Result<Program, Unready>>,
}

impl Contestant {
    /// A player, with what `--allow-read` and `--env` give it.
    pub(crate) fn new(mut entry: Entry, settings: &Settings) -> Self {
        entry.environment = settings.env.clone();
        Self::judge(entry, settings)
    }

    /// A judge, which gets none of the player's variables.
    pub(crate) fn judge(entry: Entry, settings: &Settings) -> Self {
        Self { entry, allowed: settings.allow_read.clone(), program: OnceLock::new() }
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
            env: self.entry.environment.hashes(),
        }
    }
}
