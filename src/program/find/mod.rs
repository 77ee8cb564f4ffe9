//! Finds the program in what its author handed in, and works out its commands.

pub(crate) mod archive;
pub(super) mod copies;
pub(super) mod handed_in;
pub(super) mod manifest;
pub(super) mod mend;
pub(super) mod packaged;
pub(super) mod project;
pub(super) mod recipe;
pub(super) mod survey;
