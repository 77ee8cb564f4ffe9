//! The groups of a task or a scoring problem, and how the results of its cases become points.

use serde::{Deserialize, Serialize};

use crate::game::Verdict;
use crate::judge::{MULTIPLIER_FILE, SCORE_FILE};
use crate::program::LazyProgram;

/// Sums of shares can pass their whole in the last digits.
const ROUNDING: f64 = 1e-9;

/// How a task with groups gives points.
pub(crate) struct Grading {
    pub root: Group,
    pub grader: Option<LazyProgram>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Group {
    /// In a package, its path under `data/`. The root's name is empty.
    pub name: String,
    pub rule: GroupRule,
    pub members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Member {
    /// Its position among the task's cases. Several groups may have the same one.
    Case(usize),
    Group(Group),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GroupRule {
    /// The legacy format's.
    Graded(Graded),
    /// The rule of 2025-09.
    Aggregated(Aggregated),
    /// The rule of a `[[task.group]]`.
    Weighted(Weighted),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weighted {
    pub points: f64,
    /// Whether it gives nothing unless every case is accepted. Otherwise its cases share its points.
    pub needs_all: bool,
    /// The match score that earns a case's whole share, if that is not 1.
    pub max_score: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Graded {
    /// The hash of the package's own grader, if that grades this group.
    pub grader: Option<String>,
    pub flags: Vec<String>,
    pub stops_at_rejection: bool,
    pub accept_score: f64,
    pub reject_score: f64,
    /// The lowest and the highest score, each `None` if there is no such end.
    pub range: [Option<f64>; 2],
    /// Whether the validator must give a score or must not, if the package says.
    pub validator_scores: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Aggregated {
    pub aggregation: Aggregation,
    /// `None` is unbounded.
    pub max_score: Option<f64>,
    pub require_pass: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Aggregation {
    PassFail,
    Sum,
    Min,
}

/// The verdict and the points of a case or a group.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Points {
    pub verdict: Verdict,
    pub score: f64,
}

/// What one submission did on one case.
pub(crate) struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    /// The names of the files in which the validator gave a score.
    pub score_files: String,
}

/// Asks the package's grader about a group, given the lines of its input.
pub(crate) type AskGrader<'a> = &'a mut dyn FnMut(&Graded, &str) -> Result<Points, String>;

/// The format's verdicts, from the worst to the best.
pub(crate) const VERDICT_CODES: [(&str, Verdict); 4] = [
    ("RTE", Verdict::Crashed),
    ("TLE", Verdict::TimeLimit),
    ("WA", Verdict::WrongAnswer),
    ("AC", Verdict::Accepted),
];

/// The position in [`VERDICT_CODES`] of the verdict that stands for one of ours.
fn severity(verdict: Verdict) -> usize {
    match verdict {
        Verdict::Accepted => 3,
        Verdict::WrongAnswer => 2,
        Verdict::TimeLimit | Verdict::Stalled => 1,
        _ => 0,
    }
}

impl Points {
    pub(crate) fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Accepted
    }

    pub(crate) fn code(&self) -> &'static str {
        VERDICT_CODES[severity(self.verdict)].0
    }
}

fn first_error(results: &[Points]) -> Verdict {
    results.iter().find(|one| !one.is_accepted()).map_or(Verdict::Accepted, |one| one.verdict)
}

impl Group {
    /// The root of a task's own groups, which adds up their points.
    pub(super) fn sum_of(groups: Vec<Self>) -> Self {
        let max_score = groups.iter().map(|group| group.range()[1]).sum();
        let rule =
            Aggregated { aggregation: Aggregation::Sum, max_score, require_pass: Vec::new() };
        let members = groups.into_iter().map(Member::Group).collect();
        Self { name: String::new(), rule: GroupRule::Aggregated(rule), members }
    }

    /// Whether its groups come from a contest file, and not from a package.
    pub(crate) fn is_weighted(&self) -> bool {
        self.all().iter().any(|group| matches!(group.rule, GroupRule::Weighted(_)))
    }

    /// This group and all below it, each before its members.
    pub(crate) fn all(&self) -> Vec<&Self> {
        let below = self.members.iter().flat_map(|member| match member {
            Member::Case(_) => Vec::new(),
            Member::Group(group) => group.all(),
        });
        [self].into_iter().chain(below).collect()
    }

    /// The groups that a table has a column for, each with its heading.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all().into_iter().filter_map(|Self { name, rule, .. }| match rule {
            GroupRule::Weighted(_) => Some((&**name, &**name)),
            _ => Some((&**name, name.strip_prefix("secret/")?)),
        })
    }

    /// The lowest and the highest score that it declares.
    pub(crate) fn range(&self) -> [Option<f64>; 2] {
        match &self.rule {
            GroupRule::Graded(rule) => rule.range,
            GroupRule::Aggregated(rule) => [Some(0.0), rule.max_score],
            GroupRule::Weighted(rule) => [Some(0.0), Some(rule.points)],
        }
    }

    /// The points of each group that counts, ending with its own. An error is the judge's.
    pub(crate) fn points(
        &self,
        cases: &[CaseResult],
        ask_grader: AskGrader<'_>,
    ) -> Result<Vec<(String, Points)>, String> {
        let mut tally = Tally { cases, ask_grader, groups: Vec::new() };
        tally.group(self)?;
        Ok(tally.groups)
    }
}

struct Tally<'a, 'g> {
    cases: &'a [CaseResult],
    ask_grader: AskGrader<'g>,
    groups: Vec<(String, Points)>,
}

impl Tally<'_, '_> {
    /// `None` if a group that it requires has not passed.
    fn group(&mut self, group: &Group) -> Result<Option<Points>, String> {
        let has_passed = |name: &String| {
            self.groups.iter().any(|(own, points)| own == name && points.is_accepted())
        };
        if matches!(&group.rule, GroupRule::Aggregated(rule) if !rule.require_pass.iter().all(has_passed))
        {
            return Ok(None);
        }
        let mut results = Vec::new();
        for member in &group.members {
            let points = match member {
                Member::Case(case) => self.case(*case, group)?,
                Member::Group(inner) => self
                    .group(inner)?
                    .unwrap_or(Points { verdict: Verdict::WrongAnswer, score: 0.0 }),
            };
            results.push(points);
            if matches!(&group.rule, GroupRule::Graded(rule) if rule.stops_at_rejection && !points.is_accepted())
            {
                break;
            }
        }
        let points = match &group.rule {
            GroupRule::Graded(rule) if rule.grader.is_some() => {
                let lines = results.iter().map(|one| format!("{} {}\n", one.code(), one.score));
                (self.ask_grader)(rule, &lines.collect::<String>())
            }
            GroupRule::Graded(rule) => Ok(rule.by_default_grader(&results, group.name.is_empty())),
            GroupRule::Aggregated(rule) => rule.aggregate(&results),
            GroupRule::Weighted(rule) => Ok(rule.share_out(&results)),
        };
        let points = points.map_err(|cause| format!("in data/{}, {cause}", group.name))?;
        self.groups.push((group.name.clone(), points));
        Ok(Some(points))
    }

    fn case(&self, case: usize, group: &Group) -> Result<Points, String> {
        let result = self.cases.get(case).ok_or("a group has a case that the plan lacks")?;
        let score = match &group.rule {
            GroupRule::Graded(rule) => rule.score_of(result),
            GroupRule::Aggregated(_) if group.name == "sample" => Ok(0.0),
            GroupRule::Aggregated(rule) => rule.score_of(result, group.members.len()),
            GroupRule::Weighted(rule) => rule.share_of(result),
        };
        let score = score.map_err(|how| format!("on {}, the validator {how}", result.name))?;
        Ok(Points { verdict: result.verdict, score })
    }
}

impl Graded {
    fn score_of(&self, case: &CaseResult) -> Result<f64, String> {
        match (&*case.score_files, self.validator_scores) {
            _ if case.verdict != Verdict::Accepted => Ok(self.reject_score),
            ("", Some(true)) => Err(format!("wrote no {SCORE_FILE}, which `validation` promises")),
            ("", _) => Ok(self.accept_score),
            (files, Some(false)) => Err(format!("wrote {files}, but `validation` lacks `score`")),
            (MULTIPLIER_FILE, _) => Ok(case.score * self.accept_score),
            _ => Ok(case.score),
        }
    }

    /// Of the flags for one choice, the last counts.
    fn by_default_grader(&self, mut results: &[Points], is_root: bool) -> Points {
        let last_of = |choices: &[&str]| {
            self.flags.iter().rev().map(String::as_str).find(|flag| choices.contains(flag))
        };
        if is_root && last_of(&["ignore_sample"]).is_some() {
            results = &results[results.len().saturating_sub(1)..];
        }
        let verdicts = results.iter().map(|one| one.verdict);
        let is_any_enough = last_of(&["accept_if_any_accepted"]).is_some();
        let verdict = match last_of(&["worst_error", "no_errors", "first_error", "always_accept"]) {
            _ if is_any_enough && results.iter().any(Points::is_accepted) => Verdict::Accepted,
            Some("always_accept") => Verdict::Accepted,
            Some("first_error") => first_error(results),
            _ => verdicts.min_by_key(|one| severity(*one)).unwrap_or(Verdict::Accepted),
        };
        let scores = results.iter().map(|one| one.score);
        let score = match last_of(&["sum", "avg", "min", "max"]) {
            Some("avg") => scores.sum::<f64>() / results.len().max(1) as f64,
            Some("min") => scores.reduce(f64::min).unwrap_or(0.0),
            Some("max") => scores.reduce(f64::max).unwrap_or(0.0),
            _ => scores.sum(),
        };
        // The default grader is a program that prints six decimals.
        Points { verdict, score: format!("{score:.6}").parse().unwrap_or(score) }
    }
}

impl Aggregated {
    fn score_of(&self, case: &CaseResult, count: usize) -> Result<f64, String> {
        let shares = if self.aggregation == Aggregation::Sum { count as f64 } else { 1.0 };
        let (files, score) = (&*case.score_files, case.score);
        let is_scored =
            case.verdict == Verdict::Accepted && self.aggregation != Aggregation::PassFail;
        match (files, self.max_score.map(|most| most / shares)) {
            ("", _) if !is_scored => Ok(0.0),
            _ if case.verdict != Verdict::Accepted => Err(format!("rejected, yet wrote {files}")),
            _ if !is_scored => Err(format!("wrote {files} in a pass-fail group")),
            (SCORE_FILE | MULTIPLIER_FILE, _) if score < 0.0 => {
                Err(format!("gave {score} in {files}, which is below 0"))
            }
            ("", Some(most)) => Ok(most),
            (SCORE_FILE, Some(most)) if score > most + ROUNDING => {
                Err(format!("gave {score}, over the {most} that the case is worth"))
            }
            (SCORE_FILE, _) => Ok(score),
            (MULTIPLIER_FILE, Some(_)) if score > 1.0 => {
                Err(format!("gave {score} in {files}, which is over 1"))
            }
            (MULTIPLIER_FILE, Some(most)) => Ok(score * most),
            ("" | MULTIPLIER_FILE, None) => {
                Err(format!("wrote no {SCORE_FILE}, which an unbounded group needs"))
            }
            _ => Err(format!("wrote both {files}")),
        }
    }

    fn aggregate(&self, results: &[Points]) -> Result<Points, String> {
        let (verdict, scores) = (first_error(results), results.iter().map(|one| one.score));
        let score = match self.aggregation {
            Aggregation::PassFail if verdict == Verdict::Accepted => self.max_score.unwrap_or(0.0),
            Aggregation::PassFail => 0.0,
            Aggregation::Sum => scores.sum(),
            Aggregation::Min => scores.reduce(f64::min).unwrap_or(0.0),
        };
        match self.max_score {
            Some(most) if is_same_score(score, most) => Ok(Points { verdict, score: most }),
            Some(most) if score > most => Err(format!("{score} is over the max_score of {most}")),
            _ => Ok(Points { verdict, score }),
        }
    }
}

impl Weighted {
    /// How much of its share a case earns, from 0 to 1.
    fn share_of(&self, case: &CaseResult) -> Result<f64, String> {
        match self.max_score {
            _ if case.verdict != Verdict::Accepted => Ok(0.0),
            _ if self.needs_all => Ok(1.0),
            None if case.score > 1.0 => Err(format!(
                "gave {}, which is over 1; say with max-score which score is a full one",
                case.score
            )),
            full => Ok((case.score / full.unwrap_or(1.0)).clamp(0.0, 1.0)),
        }
    }

    fn share_out(&self, cases: &[Points]) -> Points {
        let verdict = first_error(cases);
        let share = cases.iter().map(|case| case.score).sum::<f64>() / cases.len() as f64;
        let is_void = self.needs_all && verdict != Verdict::Accepted;
        Points { verdict, score: if is_void { 0.0 } else { self.points * share } }
    }
}

pub(crate) fn is_same_score(a: f64, b: f64) -> bool {
    (a - b).abs() <= ROUNDING * b.abs().max(1.0)
}
