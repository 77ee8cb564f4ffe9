//! An event's standings: each submission's result, which submission counts, and ICPC's ranking.

mod count;
mod icpc;
mod judgement;

pub(crate) use count::{Sight, count, counted, counted_anew};
pub(super) use icpc::rank_entrants;
pub(crate) use judgement::{Judgement, Judgements, Progress};
