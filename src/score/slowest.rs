//! How near a package's submission, or a benchmark's program, came to the time limit.

use serde::Serialize;

use crate::game::Verdict;
use crate::run::Summary;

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
        results: impl Iterator<Item = &'a Summary>,
        limit_us: u64,
    ) -> Option<Self> {
        let cpu_us = results
            .filter(|one| !matches!(one.verdict, Verdict::BuildFailed | Verdict::RefereeError))
            .map(|one| one.cpu_us)
            .max()? as f64;
        Some(Self { cpu_ms: cpu_us / 1e3, share_of_limit: cpu_us / limit_us.max(1) as f64 })
    }
}
