//! Knows the languages, finds their compilers and interpreters, and says which a program may use.

pub(super) mod closed;
pub(super) mod installation;
pub(super) mod language;
pub(super) mod managers;
pub(super) mod packages;
pub(super) mod runtime;
pub(super) mod search;
pub(super) mod tools;
