//! Many matches. A run is a plan minus its journal, so resuming, regrading and sharding are one
//! mechanism.

mod baseline;
pub(crate) mod dispatch;
pub(crate) mod doctor;
mod execute;
mod filter;
mod folder;
mod hunt;
mod invalidate;
mod journal;
mod key;
mod merge;
mod package_timing;
pub(crate) mod plan;
mod planning;
mod shard;
pub(crate) mod slurm;
mod sources;
mod store;
mod verify;

pub(crate) use baseline::BASELINE;
pub(crate) use execute::{Job, Step, execute};
pub(crate) use filter::Filter;
pub(crate) use folder::{Folder, Run};
pub(crate) use hunt::{Failure, Hunt};
pub(crate) use journal::{MatchResult, Summary};
pub(crate) use merge::merge;
pub(crate) use plan::{Place, Plan};
pub(crate) use shard::Shard;
pub(crate) use store::Keep;
pub(crate) use verify::verify_run;
