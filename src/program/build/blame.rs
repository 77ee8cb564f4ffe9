//! Tells the failures that an entry brings on itself from the referee's own, which are never scored.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::process::is_no_program;
use crate::program::{Entry, Unready};
use crate::text::visible;

impl Entry {
    /// Whose fault it is that one of the entry's commands did not start.
    pub(crate) fn blame_start(&self, executable: &Path, error: &io::Error) -> Unready {
        let is_own_fault = self.source().is_some_and(|source| {
            // If a program exists and yet is "not found", it names a loader that is missing.
            let is_own_program = source.recipe.run.first().is_some_and(|run| run.starts_with('{'));
            let is_own_choice = source.recipe.has_written_commands()
                || executable.starts_with(&source.path)
                || is_own_program && executable.exists();
            let is_bad_path = matches!(
                error.kind(),
                ErrorKind::NotFound
                    | ErrorKind::PermissionDenied
                    | ErrorKind::NotADirectory
                    | ErrorKind::InvalidFilename
                    | ErrorKind::InvalidInput
            );
            is_no_program(error) || is_own_choice && is_bad_path
        });
        let cause = match error.kind() {
            ErrorKind::ArgumentListTooLong => {
                "the case is too large for an argument; send it on stdin".to_owned()
            }
            _ => error.to_string(),
        };
        let message = visible(format!("cannot start {}: {cause}", executable.display()));
        if is_own_fault { Unready::BuildFailed(message) } else { Unready::Referee(message) }
    }
}

/// Whose fault it is that an entry's files could not be copied into its build, or out of it.
pub(crate) fn blame_copy(error: io::Error) -> Unready {
    match error.kind() {
        ErrorKind::PermissionDenied
        | ErrorKind::InvalidFilename
        | ErrorKind::AlreadyExists
        | ErrorKind::IsADirectory
        | ErrorKind::NotADirectory => Unready::BuildFailed(format!(
            "its files have names or modes that cannot be copied: {error}"
        )),
        _ => error.into(),
    }
}
