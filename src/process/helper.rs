//! The referee runs its own binary again, as a launcher and as each built-in program.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Error;
use crate::text::InputError;

/// The first argument of the binary when it runs as a launcher.
pub(super) const LAUNCHER_ROLE: &str = "--internal-launcher";
/// The first argument of the binary when it runs as a built-in program.
pub(crate) const BUILTIN_ROLE: &str = "--internal-builtin";

static THIS_BINARY_TAKES_ROLES: AtomicBool = AtomicBool::new(false);

/// A binary that can be run again as a launcher and as a built-in program. Those are its roles.
#[derive(Debug, Clone)]
pub(crate) struct Helper(PathBuf);

impl Helper {
    /// Notes that this binary's `main` checks whether it was started in one of the roles.
    pub(super) fn register_this_binary() {
        THIS_BINARY_TAKES_ROLES.store(true, Ordering::Relaxed);
    }

    /// The running binary, if its `main` has shown that it takes the roles.
    pub(crate) fn this_binary() -> io::Result<Self> {
        if !THIS_BINARY_TAKES_ROLES.load(Ordering::Relaxed) {
            return Err(io::Error::other(
                "call referee::init first in main, or name a referee binary with Match::helper or Contest::helper",
            ));
        }
        std::env::current_exe().map(Self)
    }

    /// The binary at this path, or without a path the running one.
    pub(crate) fn named_or_this(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self::this_binary()?) };
        let unfound = |error: io::Error| InputError::new(error.to_string()).in_file(path.display());
        Ok(Self(path.canonicalize().map_err(unfound)?))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}
