//! An event's run. Every submission is an entry of its plan, so it is judged, kept and reused as any
//! entry is. `score/event/` then picks the entries that count.

mod door;
mod lineups;
mod part;
mod plan;
mod queue;
mod turns;

pub(crate) use door::Handing;
pub(crate) use lineups::Lineups;
pub(crate) use part::Part;
pub(crate) use plan::{Count, EventPlan, Tries};
pub(super) use queue::Queue;
pub(crate) use queue::{Intake, Stage};
