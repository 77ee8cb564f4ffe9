use std::io;

use crate::text::InputError;

/// Why a [`Match`](crate::Match) could not be played. A program's own failure is a verdict, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program, the case or a setting is not valid.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The referee itself failed.
    #[error(transparent)]
    Referee(#[from] io::Error),
}
