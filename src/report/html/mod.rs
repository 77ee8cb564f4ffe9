//! The replay page and the contest page. Each is one file that holds its style, script and data.

mod contest;
pub(crate) mod event;
mod page;
pub(super) mod replay;
#[cfg(test)]
mod types;

pub(crate) use contest::live::{
    FoundMatch, LiveStatus, MatchQuery, PairQuery, Window, live_results,
};
pub(crate) use contest::meetings::Meetings;
pub(crate) use contest::{write_contest, write_live_page};
pub(crate) use replay::write_replay;
