//! Many matches. A run is a plan minus its journal, so resuming, regrading and sharding are one
//! mechanism.
//!
//! A [`Schedule`] says what to play and a [`Runner`](runner::Runner) plays it. A [`Session`] is the
//! schedule of a run, and `hunt` has its own.

mod aliases;
mod baseline;
mod bench;
mod cells;
mod check;
pub(crate) mod doctor;
pub(crate) mod event;
mod filter;
mod folder;
mod grade;
mod grader;
mod history;
mod holds;
mod hunt;
mod inputs;
mod invalidate;
mod journal;
mod kept_programs;
mod key;
mod listed;
mod merge;
mod package_timing;
pub(crate) mod plan;
mod planning;
mod reasons;
mod recorder;
mod rematch;
pub(crate) mod runner;
mod schedule;
mod seed_use;
mod session;
mod single;
pub(crate) mod slurm;
mod start_ups;
mod store;
mod verify;
mod versions;

pub(crate) use bench::Bench;
pub(crate) use check::Check;
pub(crate) use filter::Filter;
pub(crate) use folder::{Folder, Run, RunStamp, WRITTEN_MARKS};
pub(crate) use grade::Grade;
pub(crate) use grader::AWAITS_GRADER;
pub(crate) use holds::{Hold, Holds};
pub(crate) use hunt::{Failure, Found, Hunt, HuntRequest};
pub(crate) use inputs::{Inputs, Look};
pub(crate) use journal::{MatchResult, Summary};
pub(crate) use merge::merge;
pub(crate) use plan::{Pairing, Place, Plan, Shard};
pub(crate) use recorder::Keep;
pub(crate) use rematch::{Rematch, repeat_command};
pub(crate) use schedule::Schedule;
pub(crate) use session::{RunOptions, Session, StopRule, require_sandbox, try_sandbox};
pub(crate) use single::{CaseChoice, Input, MatchRequest, SingleMatch, TranscriptPlace};
pub(crate) use start_ups::StartUps;
pub(crate) use verify::verify_run;
pub(crate) use versions::VersionCount;

/// Tells the user something that is no error.
pub(crate) type Notify<'a> = &'a dyn Fn(String);
