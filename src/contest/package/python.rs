//! The format's own tools run Python under PyPy, and packages' time limits are set for that.

use crate::game::InputError;
use crate::program::Builder;

const NO_PYPY: &str = "hint: it ran under CPython, but a package's own tools use PyPy, which is often \
                       many times faster; install pypy3 (on Debian or Ubuntu: apt install pypy3) and \
                       put it on the PATH";

/// Which Python runs a program in a package's task.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::contest) enum Python {
    PyPy,
    /// The usual one, since PyPy is not installed.
    Fallback,
    /// The usual one, since the user has configured it, or the program needs NumPy, which PyPy seldom has.
    Usual,
}

impl Python {
    pub(in crate::contest) const PYPY: &str = "pypy";

    pub(in crate::contest) fn for_sources(
        mut sources: impl Iterator<Item = impl AsRef<[u8]>>,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let imports_numpy = |source: &[u8]| {
            ["import numpy", "from numpy"]
                .iter()
                .any(|words| memchr::memmem::find(source, words.as_bytes()).is_some())
        };
        if builder.languages.named("python")?.is_configured()
            || sources.any(|source| imports_numpy(source.as_ref()))
        {
            return Ok(Self::Usual);
        }
        Ok(if builder.can_run(&*builder.languages.named(Self::PYPY)?) {
            Self::PyPy
        } else {
            Self::Fallback
        })
    }

    /// What to tell a program that is too slow under it.
    pub(in crate::contest) fn slowness_hint(self) -> Option<&'static str> {
        (self == Self::Fallback).then_some(NO_PYPY)
    }
}
