//! Finds the program in what its author handed in, and works out its commands.

pub(crate) mod archive;
pub(super) mod copies;
pub(super) mod handed_in;
pub(super) mod included;
mod jars;
mod linked;
pub(super) mod manifest;
pub(super) mod mend;
mod notebook;
pub(super) mod packaged;
pub(super) mod project;
mod python;
pub(super) mod reading;
pub(super) mod recipe;
mod surroundings;
pub(super) mod survey;
