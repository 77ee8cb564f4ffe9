//! From what the user named to something that runs.
//!
//! [`find`] finds the program among an entry's files, [`toolchains`] finds the tools of its language,
//! and [`build`] builds it. The files here hold what those three share.

mod build;
mod cache;
mod command;
mod digest;
mod entry;
mod environment;
mod files;
mod find;
pub(crate) mod settings;
mod toolchains;
mod tree;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use build::builtin::enter_builtin_role;
pub(crate) use build::lazy::LazyProgram;
pub(crate) use build::stored::hash_of_copy;
pub(crate) use cache::{cache_contents, folder as cache_folder, prune_cache};
pub(crate) use command::{fill as fill_command, path_parts};
pub(crate) use entry::{Entry, SourceOptions};
pub(crate) use environment::Environment;
pub(crate) use files::{
    copy_file, copy_folder, hash_of, is_document, is_leftover, is_leftover_member,
    list as list_files,
};
pub(crate) use find::archive;
pub(crate) use find::copies::original_of;
pub(crate) use find::included::Included;
pub(crate) use find::manifest::{Commands, Words};
pub(crate) use find::packaged::PackagedFile;
pub(crate) use find::project::{is_wrapped_program, remove_advice_on_keys};
pub(crate) use find::reading::Reading;
pub(crate) use settings::Settings;
pub(crate) use toolchains::installation::on_path;
pub(crate) use toolchains::language::{Count, Golf, Language, Languages};
pub(crate) use tree::{hash_of_tree, is_run_folder};

use self::build::workdir_files::WorkdirFiles;
use self::toolchains::runtime::Runtimes;
use self::toolchains::search::Toolchains;
use crate::process::{Helper, Isolation, Launch, Limits};
use crate::text::Encoding;

/// The variable that holds a program's own seed.
pub(crate) const SEED_VARIABLE: &str = "REFEREE_SEED";
/// The variable that names the file a puzzle's answer goes to, if the rules ask for one.
pub(crate) const ANSWER_FILE_VARIABLE: &str = "REFEREE_ANSWER_FILE";

/// All that is needed to turn entries into programs.
pub(crate) struct Builder {
    pub helper: Helper,
    pub languages: Languages,
    /// The code page of the names in archives.
    pub encoding: Encoding,
    /// Canonical paths that no program may read: cases, transcripts, the contest file.
    pub hidden: Vec<PathBuf>,
    /// Canonical paths of all entries, each of which is closed to every other entry.
    pub entries: BTreeSet<PathBuf>,
    /// A Cargo project's build goes on from its last one. That is for an author's own edits. In a
    /// contest, a result must follow from the sources alone.
    pub builds_incrementally: bool,
    build_limits: Limits,
    toolchains: Toolchains,
    opened: build::opened::Opened,
}

impl Builder {
    /// `time` and `memory` limit each build.
    pub(crate) fn new(helper: Helper, time: Duration, memory: u64) -> Self {
        Self {
            helper,
            languages: Languages::default(),
            encoding: Encoding::default(),
            hidden: Vec::new(),
            entries: BTreeSet::new(),
            builds_incrementally: false,
            build_limits: Limits {
                time,
                memory,
                processes: 512,
                output: 2 << 30,
                ..Limits::default()
            },
            toolchains: Toolchains::default(),
            opened: build::opened::Opened::default(),
        }
    }

    pub(crate) fn build_limits(&self) -> &Limits {
        &self.build_limits
    }
}

/// An entry that is ready to run.
#[derive(Debug, Clone)]
pub(crate) struct Program {
    pub launch: Launch,
    pub workdir_files: WorkdirFiles,
    runtimes: Runtimes,
}

/// Why an entry did not become a [`Program`].
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Unready {
    #[error("{0}")]
    BuildFailed(String),
    /// The referee or the machine is at fault, and not the entry.
    #[error("{0}")]
    Referee(String),
}

impl From<io::Error> for Unready {
    fn from(error: io::Error) -> Self {
        Self::Referee(format!("cannot prepare the program: {error}"))
    }
}

impl Entry {
    /// The call that flushes stdout in the entry's language.
    pub(crate) fn flush_call(&self) -> Option<&str> {
        self.language.as_ref()?.flush.as_deref()
    }

    /// A line about the sandbox, if `stderr` suggests that it caused a crash.
    pub(crate) fn crash_hint(&self, isolation: Isolation, stderr: &str) -> Option<String> {
        build::hint::for_failure(self, isolation, stderr).filter(|_| isolation.is_on())
    }

    /// Why the entry cannot be run, if nothing says how to run it.
    pub(crate) fn why_unusable(&self) -> Option<&str> {
        match &self.source()?.recipe.origin {
            find::recipe::Origin::Unusable(reason) => Some(reason),
            _ => None,
        }
    }
}
