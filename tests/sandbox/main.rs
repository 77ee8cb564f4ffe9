//! The sandbox, the limits on a process tree, and that nothing survives.
//!
//! Each runs as the current user and, under root, as `nobody`; with and without namespaces.

mod confinement;
mod holds;
mod honest;
mod kernels;
mod limits;
mod machine;
mod races;
mod signals;
#[path = "../support/mod.rs"]
mod support;
mod survival;
