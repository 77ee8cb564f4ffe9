//! How near a package's submission, or a benchmark's program, came to the time limit.

use std::io;

use serde::Serialize;

use crate::game::Verdict;
use crate::run::{Run, Summary};

/// The match in which a submission took the most CPU time.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Slowest {
    pub cpu_ms: f64,
    /// The CPU time as a share of the limit. A match is stopped soon after this reaches 1.
    pub share_of_limit: f64,
}

impl Slowest {
    /// It is `None` if the submission was never started.
    pub(super) fn among<'a>(
        run: &Run,
        results: impl Iterator<Item = &'a Summary>,
        limit_us: u64,
    ) -> io::Result<Option<Self>> {
        let mut most = None;
        for summary in results
            .filter(|one| !matches!(one.verdict, Verdict::BuildFailed | Verdict::RefereeError))
        {
            most = most.max(Some(run.played(summary)?.result.deciding().usage.cpu_us));
        }
        Ok(most.map(|cpu_us| Self {
            cpu_ms: cpu_us as f64 / 1e3,
            share_of_limit: cpu_us as f64 / limit_us.max(1) as f64,
        }))
    }
}
