//! An entry that is built once, by the first worker that needs it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::footprint::Footprint;
use crate::process::Launcher;
use crate::program::{Builder, Entry, Program, Settings, Unready};

pub(crate) struct LazyProgram {
    pub entry: Entry,
    /// Whether the program only passes on a person's moves.
    pub is_person: bool,
    allowed: Vec<PathBuf>,
    program: OnceLock<Result<Program, Unready>>,
    footprint: OnceLock<Footprint>,
}

impl LazyProgram {
    /// A player, with what `--allow-read` and `--env` give it.
    pub(crate) fn new(mut entry: Entry, settings: &Settings) -> Self {
        entry.environment = settings.env.clone();
        Self::of(entry, &settings.allow_read)
    }

    /// A judge, which gets none of the player's variables.
    pub(crate) fn judge(entry: Entry, settings: &Settings) -> Self {
        Self::of(Entry { is_trusted: true, ..entry }, &settings.allow_read)
    }

    fn of(entry: Entry, allowed: &[PathBuf]) -> Self {
        let (program, footprint) = Default::default();
        Self { entry, is_person: false, allowed: allowed.to_vec(), program, footprint }
    }

    /// An entry that this referee cannot run, through no fault of the entry's.
    pub(crate) fn unsupported(entry: Entry, reason: String) -> Self {
        Self { program: Err(Unready::Referee(reason)).into(), ..Self::of(entry, &[]) }
    }

    /// Keeps the entry from being played, for a reason that is no verdict on it.
    pub(crate) fn withhold(&self, reason: String) {
        let _ = self.program.set(Err(Unready::Referee(reason)));
    }

    /// The program, if it has been built.
    pub(crate) fn built(&self) -> Option<&Program> {
        self.program.get()?.as_ref().ok()
    }

    /// The program, or whose fault it is that there is none. `launcher` is asked only for a build.
    pub(crate) fn build<'l>(
        &self,
        builder: &Builder,
        launcher: impl FnOnce() -> io::Result<&'l mut Launcher>,
    ) -> Result<&Program, Unready> {
        let built = match self.program.get() {
            Some(built) => built,
            None => {
                let launcher = launcher().map_err(|error| Unready::Referee(error.to_string()))?;
                self.program.get_or_init(|| builder.prepare(&self.entry, &self.allowed, launcher))
            }
        };
        self.footprint.get_or_init(|| Footprint::of(&self.entry, built.as_ref().ok()));
        built.as_ref().map_err(Unready::clone)
    }

    /// A file of the entry's build or of its run's copy that has vanished, if one has.
    pub(crate) fn lost_file(&self) -> Option<&Path> {
        self.footprint.get()?.lost()
    }
}
