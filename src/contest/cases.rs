//! The cases of a task: its files, then those made from its seed.

use std::path::PathBuf;

use super::RuleGrid;
use crate::play::LoadedCase;

/// The most cases that one task makes from its seed.
pub(crate) const MOST_CASES: u64 = 1_000_000;

/// Where a task's cases come from.
#[derive(Default)]
pub(crate) struct Cases {
    pub files: Vec<CaseFile>,
    /// How many of the game's suite follow the files.
    pub from_game: u64,
}

impl Cases {
    /// Without a number that was `asked` for, a suite that ends is played whole, and any other makes
    /// `default` cases unless there are files.
    pub(super) fn new(
        files: Vec<CaseFile>,
        suite_size: Option<u64>,
        asked: Option<u64>,
        default: u64,
    ) -> Self {
        let wanted = asked.or(suite_size).unwrap_or(if files.is_empty() { default } else { 0 });
        Self { files, from_game: wanted.min(suite_size.unwrap_or(u64::MAX)) }
    }

    pub(crate) fn count(&self) -> usize {
        self.files.len().saturating_add(self.from_game as usize)
    }

    /// A case's position among those of its own kind, which picks the values of mixed rules.
    pub(super) fn turn(&self, case: usize) -> u64 {
        case.checked_sub(self.files.len()).unwrap_or(case) as u64
    }
}

/// A case that is a file.
#[derive(Debug, Clone, Default)]
pub(crate) struct CaseFile {
    /// Its path as the user wrote it.
    pub name: String,
    pub path: PathBuf,
    pub is_sample: bool,
    /// Rules that hold for this case alone.
    pub rules: RuleGrid,
}

impl CaseFile {
    /// It, and an external game's answer beside it.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        [self.path.clone()].into_iter().chain(LoadedCase::expected_beside(&self.path))
    }
}

/// A case that is ready for any entry of its task.
#[derive(Clone)]
pub(crate) struct TaskCase {
    pub loaded: LoadedCase,
    /// The rules that were given, each with its one value in this case.
    pub rules: RuleGrid,
    /// What the players' own seeds are derived from.
    pub label: String,
}

impl TaskCase {
    /// A case that is played by itself, as the first of a suite would be.
    pub(crate) fn alone(loaded: LoadedCase, rules: RuleGrid) -> Self {
        Self { loaded, rules, label: "1".to_owned() }
    }
}
