//! Builds an entry into a program that can be started, and notices when a build is out of date.

pub(super) mod blame;
pub(super) mod builtin;
pub(super) mod compile;
pub(super) mod fingerprint;
pub(super) mod footprint;
pub(super) mod generator;
pub(super) mod hint;
pub(super) mod java;
mod kept_target;
pub(super) mod launch;
pub(super) mod layout;
pub(super) mod lazy;
pub(super) mod opened;
pub(super) mod prepare;
pub(super) mod products;
pub(super) mod stored;
pub(super) mod warm;
pub(super) mod workdir_files;
