//! A submission's standing in a problem package: its points, and what else was asked of it.

use crate::contest::Demand;
use crate::contest::groups::{GroupRule, Points, is_same_score};
use crate::game::{Objective, Verdict};
use crate::run::plan::TaskPlan;

/// The points of each group that counted, ending with the whole's.
#[derive(Debug, Clone, Default, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct GroupScores(pub Vec<(String, Points)>);

impl GroupScores {
    pub(crate) fn of(&self, group: &str) -> Option<Points> {
        self.0.iter().find(|(name, _)| name == group).map(|(_, points)| *points)
    }

    /// The submission's score, or why it has none. A legacy package's graders may reject it.
    pub(super) fn score(&self, task: &TaskPlan) -> Result<f64, String> {
        match self.earned(task) {
            Some(score) => Ok(score),
            None if task.objective == Objective::Min => Err("it is not accepted".to_owned()),
            None => Ok(0.0),
        }
    }

    /// The submission's score, unless it did not build or the graders rejected it.
    pub(super) fn earned(&self, task: &TaskPlan) -> Option<f64> {
        self.of("").filter(|_| self.rejection(task).is_none()).map(|whole| whole.score)
    }

    pub(super) fn rejection(&self, task: &TaskPlan) -> Option<Verdict> {
        let is_graded = matches!(task.groups.as_ref()?.rule, GroupRule::Graded(_));
        self.of("").filter(|whole| is_graded && !whole.is_accepted()).map(|whole| whole.verdict)
    }

    /// Each score that is outside the range that its group declares.
    pub(super) fn notes(&self, task: &TaskPlan) -> Vec<String> {
        let groups = task.groups.iter().flat_map(|root| root.all());
        let outside = groups.filter_map(|group| {
            let (score, [low, high]) =
                (self.of(&group.name).filter(Points::is_accepted)?.score, group.range());
            (low.is_some_and(|low| score < low) || high.is_some_and(|high| score > high))
                .then(|| format!("{score} is outside the range of data/{}", group.name))
        });
        let rejection = self.rejection(task).map(|verdict| format!("graded {verdict}"));
        rejection.into_iter().chain(outside).collect()
    }
}

/// The best score that a scoring problem declares.
pub(super) fn full_score(task: &TaskPlan) -> Option<f64> {
    task.groups.as_ref()?.range()[usize::from(task.objective == Objective::Max)]
}

pub(super) fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.name()).collect::<Vec<_>>().join(" or ")
}

/// How a submission fails a demand, if it does. `verdict_on` gives its verdict on a case.
pub(super) fn unmet(
    demand: &Demand,
    task: &TaskPlan,
    scores: &GroupScores,
    verdict_on: &dyn Fn(usize) -> Option<Verdict>,
) -> Option<String> {
    match demand {
        Demand::Graded(expected) => {
            let verdict = scores.of("")?.verdict;
            (!expected.contains(&verdict))
                .then(|| format!("expected {}, but it is graded {verdict}", either(expected)))
        }
        Demand::Partial => {
            let full = full_score(task)?;
            is_same_score(scores.score(task).ok()?, full)
                .then(|| format!("expected a partial score, but got the full {full}"))
        }
        Demand::Score { group, range: [low, high] } => {
            let (score, place) = match &**group {
                "" => (scores.score(task).ok()?, String::new()),
                _ => (scores.of(group).map_or(0.0, |own| own.score), format!(" in {group}")),
            };
            let wanted = if low == high { low.to_string() } else { format!("{low} to {high}") };
            (!is_same_score(score, score.max(*low).min(*high)))
                .then(|| format!("expected a score of {wanted}{place}, but got {score}"))
        }
        Demand::Cases { pattern, cases, permitted, required } => {
            let verdicts: Vec<Verdict> = cases.iter().filter_map(|&one| verdict_on(one)).collect();
            match verdicts.iter().find(|verdict| !permitted.contains(verdict)) {
                Some(other) => Some(format!(
                    "expected only {} in {pattern}, but got {other}",
                    either(permitted)
                )),
                None if verdicts.iter().any(|verdict| required.contains(verdict)) => None,
                None => Some(format!("expected {} in {pattern}, but got none", either(required))),
            }
        }
    }
}
