//! What an event keeps: its rules, and the database of its entrants, submissions and messages.
//!
//! No result is kept here. Results are in the contest's run, so they can always be made again.

mod credentials;
mod database;
mod moment;
mod records;
mod rules;
mod tables;
mod upload;

pub(crate) use credentials::{
    HOST_USERNAME, Invitation, KeyHash, draw_password, identifier, key_of,
};
pub(crate) use database::{DATABASE, Database, NewMessage, NewSubmission, Refusal};
pub(crate) use moment::Moment;
pub(crate) use records::{Message, Records, Submission};
pub(crate) use rules::{Counts, EventRules, Freeze, Phase, Ranking};
pub(crate) use upload::Upload;
