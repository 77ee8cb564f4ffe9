//! Each entry's score on each case, beside the best so far.

use serde::Serialize;

use super::Report;
use crate::game::Verdict;
use crate::score::CaseBest;

#[derive(Clone, Serialize)]
pub(crate) struct CaseRow {
    pub task: String,
    pub case: String,
    pub entry: String,
    pub verdict: Verdict,
    pub score: f64,
    pub best: Option<f64>,
    pub best_by: Option<String>,
    /// The score as a share of the best, or 0 after a failure.
    pub relative: Option<f64>,
}

impl Report<'_> {
    /// Adds the rows that the filter admits, case by case. They name versions, so they are for the host.
    pub(in crate::report) fn with_cases(self) -> Self {
        let mut rows = Vec::new();
        for task in self.shown_tasks().filter(|_| self.private.is_some()) {
            for case in 0..task.case_count {
                let best = CaseBest::of(self.run, task.index, case);
                let own = task.entries.iter().filter_map(|row| {
                    let place = Some(task.place(row, case)).filter(|&place| self.lists(place))?;
                    let (verdict, score) = (self.verdict(place)?, self.raw_score(place)?);
                    Some(CaseRow {
                        task: task.name.clone(),
                        case: self.case_name(task.index, case),
                        entry: row.name.clone(),
                        verdict,
                        score,
                        best: best.as_ref().map(|best| best.score),
                        best_by: best.as_ref().map(|best| best.holder.clone()),
                        relative: match verdict {
                            _ if row.hold.is_some() => None,
                            Verdict::Accepted => best.as_ref().map(|best| best.share_of(score)),
                            _ => Some(0.0),
                        },
                    })
                });
                rows.extend(own);
            }
        }
        Self { by_case: Some(rows), ..self }
    }
}
