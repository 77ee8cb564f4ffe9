//! What the tables, the JSON and the page all say in sentences.

use super::TaskReport;
use super::style::mean;
use crate::contest::Scoring;
use crate::game::Objective::{Max, Min};
use crate::score::{Comparison, Finding, HistoryRow};
use crate::text::plural;

/// How a task is scored.
pub(super) struct ScoringWords {
    /// A few words for a heading.
    pub brief: &'static str,
    /// What a score is.
    pub score: &'static str,
    /// The formula that turns a score into the overall table's points.
    pub points: String,
}

pub(super) fn scoring(task: &TaskReport) -> ScoringWords {
    let [rising, falling] = ["score ÷ best score", "best score ÷ score"];
    let with_bonus = task.full_bonus.map(|all| format!("(best score + {all}) ÷ (score + {all})"));
    let (brief, score, share) = match (task.scoring, task.objective) {
        (Scoring::Mean, Max) => {
            ("mean score", "the mean score of a match, with failures as 0", rising)
        }
        (Scoring::Mean, Min) => (
            "mean score, lower wins",
            "the mean score of the accepted matches; lower wins",
            falling,
        ),
        (Scoring::Relative, Max) => (
            "relative to the highest on each case",
            "the mean of own ÷ highest raw score on each case, with failures as 0",
            rising,
        ),
        (Scoring::Relative, Min) => (
            "relative to the lowest on each case",
            "the mean of lowest ÷ own raw score on each case, with failures as 0",
            rising,
        ),
        (Scoring::Rating, _) => (
            "by rating",
            "the share of rivals beaten, with a tie as half; the ranks go by rating",
            "2 × the chance of beating the best entry",
        ),
        (Scoring::Points, Max) => (
            "points by groups",
            "the points that its groups give",
            "score ÷ the full score, or else the best",
        ),
        (Scoring::Points, Min) => {
            ("points by groups, lower wins", "the points that its groups give; lower wins", falling)
        }
        (Scoring::Accepted, _) => ("share accepted", "the share of cases accepted", "score"),
        (Scoring::Solved, _) => {
            ("solved or not", "1 if every case is accepted, and otherwise 0", "score")
        }
        (Scoring::Golf, _) => (
            "golf, lower wins",
            match with_bonus {
                Some(_) => {
                    "the source’s size less bonuses; lower wins, and every case must be accepted"
                }
                None => "the source’s size; lower wins, and every case must be accepted",
            },
            with_bonus.as_deref().unwrap_or(falling),
        ),
    };
    ScoringWords { brief, score, points: format!("1,000 × weight × {share}") }
}

/// What a comparison of two programs has found.
pub(super) fn comparison(pair: &Comparison, task: &TaskReport, tolerance: f64) -> String {
    let [a, b] = [pair.a, pair.b].map(|entry| task.name_of(entry));
    let is_baseline = task.entries.iter().any(|row| row.entry == pair.a && row.is_baseline);
    let lead = lead(pair);
    let a_wins = match is_baseline {
        true => format!("a regression: {b} is worse than the baseline, by {lead}"),
        false => format!("{a} is better, by {lead}"),
    };
    finding(pair, tolerance, [a_wins, format!("{b} is better, by {lead}")])
}

/// What the comparison of an earlier version with the current one has found.
pub(super) fn change(
    current: &HistoryRow,
    (old, pair): &(HistoryRow, Comparison),
    tolerance: f64,
) -> String {
    if current.has_failed_build {
        return "the new version did not build".to_owned();
    } else if old.has_failed_build {
        return format!("v{} did not build", old.number);
    }
    let lead = lead(pair);
    let wins = ["worse", "better"].map(|word| format!("the new version is {word}, by {lead}"));
    finding(pair, tolerance, wins)
}

fn lead(pair: &Comparison) -> String {
    mean(pair.difference.abs()) + if pair.is_relative { " of the better score" } else { "" }
}

fn finding(pair: &Comparison, tolerance: f64, [a_wins, b_wins]: [String; 2]) -> String {
    let cases = plural(pair.cases, "case");
    let words = match pair.finding {
        Finding::ABetter => a_wins,
        Finding::BBetter => b_wins,
        Finding::Equivalent => format!("equivalent: they are within {tolerance} of each other"),
        _ if pair.cases == 0 => "undecided: no case has a score for both".to_owned(),
        _ if pair.differing == 0 => format!(
            "undecided: they scored the same in all {cases}, too few to show them within {tolerance}"
        ),
        _ => format!("undecided: after {cases} the difference could be chance"),
    };
    match pair.starved {
        0 => words,
        count => format!("{words}; it uses {} starved of the core", plural(count, "match")),
    }
}

/// What a reader of a tournament's ratings should know.
pub(super) fn rating_remarks(task: &TaskReport) -> Vec<String> {
    let mut remarks = Vec::new();
    let Some(field) = &task.tournament else { return remarks };
    if let groups @ 2.. = field.groups.len() {
        remarks.push(format!(
            "No match links these {groups} groups, so their ratings cannot be compared. Each group's mean is 0."
        ));
    }
    if task.case_count == 1 {
        remarks.push("A single case gives no intervals; play more.".to_owned());
    } else if let Some((score, [low, high])) = field.first_seat {
        let finding = match (low > 0.5, high < 0.5) {
            (true, _) => "an advantage",
            (_, true) => "a disadvantage",
            _ => "no clear advantage",
        };
        let [score, low, high] = [score, low, high].map(mean);
        remarks.push(format!(
            "The first seat has {finding}: it scores {score} ({low} to {high}), where 0.5 is even."
        ));
    }
    remarks
}

/// An entrant's tries at a task under `icpc`, such as `2 tries, solved at 41` or `1 try + 2 pending`.
pub(super) fn tries(tries: &crate::run::event::Tries) -> String {
    let judged = (tries.judged > 0).then(|| crate::text::plural(tries.judged, "try"));
    let pending = (tries.pending > 0).then(|| format!("{} pending", tries.pending));
    let counts = Vec::from_iter(judged.into_iter().chain(pending)).join(" + ");
    match tries.minute.filter(|_| tries.solved) {
        Some(minute) => format!("{counts}, solved at {minute}"),
        None if counts.is_empty() => "-".to_owned(),
        None => counts,
    }
}
