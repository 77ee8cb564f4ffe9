//! The standings of one task.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use super::groups::{GroupScores, either, full_score, unmet};
use super::statistics::mean;
use super::{Interval, Mark, Performance, Rated, ScoreTable, Slowest};
use crate::contest::{Author, Expectation, Scoring};
use crate::game::{Case, Objective, Verdict};
use crate::run::plan::TaskPlan;
use crate::run::{Hold, Place, Run, Summary};
use crate::text::plural;

/// The merit of an entry that ranks below every score.
const LAST: f64 = f64::MIN;

/// One entry in one task.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Standing {
    /// The entry's place in the task's plan. The plan is in the order of the real names, so an
    /// anonymous report must not print this.
    #[serde(skip)]
    pub entry: usize,
    pub name: String,
    pub rank: Option<usize>,
    /// Only a ranked entry has a score.
    pub score: Option<f64>,
    /// The 95% interval of a score that is a mean.
    pub interval: Option<Interval>,
    /// The mean raw score of the accepted matches.
    pub raw_score: Option<f64>,
    /// On how many cases no entry did better.
    pub bests: usize,
    /// What the task adds to the entrant's points in the overall table.
    pub points: f64,
    /// The share of the task's points that a ranked entry gets.
    #[serde(skip)]
    pub share: Option<f64>,
    /// Present if the task is marked, unless the report is public.
    pub mark: Option<Mark>,
    /// The mark of each of the roster's rows that the entry stands for. A group's members can differ.
    #[serde(skip)]
    pub members: BTreeMap<usize, Mark>,
    pub cases: usize,
    /// The cases on which all of the entry's matches were accepted.
    pub accepted_cases: usize,
    /// How many matches the entry is to play: one for each case, or more in a tournament.
    #[serde(rename = "matchCount")]
    pub matches: usize,
    pub verdicts: BTreeMap<Verdict, usize>,
    pub language: Option<String>,
    /// The size of the source, under golf scoring.
    pub size: Option<u64>,
    /// The golf bonuses that were earned on every case.
    pub bonus: u64,
    /// The first case that was not accepted, and its verdict.
    #[serde(skip)]
    pub failure: Option<(usize, Verdict)>,
    pub is_complete: bool,
    pub is_warm: bool,
    pub is_baseline: bool,
    /// Why the entry has no rank, and anything else that an organiser should know.
    pub notes: Vec<String>,
    /// The notes that make the figures less than comparable, for tables that leave the others out.
    pub cautions: Vec<String>,
    pub has_expectation: bool,
    /// Present for a package's own submission, and in a run of `bench`.
    pub slowest: Option<Slowest>,
    /// How the entry differs from what was expected of it.
    pub surprise: Option<String>,
    /// Empty unless the task has groups.
    pub groups: GroupScores,
    /// How a scoring problem's validator or grader broke the format's rules.
    pub judge_error: Option<String>,
    /// How the entry had less of a sandbox than another. This is among the cautions too.
    pub weaker_sandbox: Option<String>,
    /// Why the entry has no rank while the others are ranked among themselves.
    #[serde(skip)]
    pub hold: Option<Hold>,
    /// How many of the matches were starved of the core.
    pub starved: usize,
    #[serde(skip)]
    pub author: Option<Author>,
    /// Present in a tournament.
    #[serde(skip)]
    pub rated: Option<Rated>,
    /// Present in a run of `bench`.
    pub performance: Option<Performance>,
}

impl Standing {
    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.get(&verdict).copied().unwrap_or(0)
    }

    /// How many matches have a result.
    pub(crate) fn played(&self) -> usize {
        self.verdicts.values().sum()
    }

    /// The first verdict that is not `accepted`, once that is known.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        self.failure.map(|(_, verdict)| verdict).or(self.is_complete.then_some(Verdict::Accepted))
    }
}

/// The entries of a task over the cases of its table, best first.
pub(crate) fn standings(run: &Run, task: usize, table: &ScoreTable) -> io::Result<Vec<Standing>> {
    let (plan, cases) = (&run.plan.tasks[task], table.cases());
    let mut rows = (0..plan.entries.len())
        .map(|entry| standing(run, task, entry, table))
        .collect::<io::Result<Vec<_>>>()?;
    for (row, mark) in rows.iter_mut().zip(super::sandboxes::weaker_sandboxes(run, task, cases)) {
        let held = row.hold.map(|hold| format!("held: {hold}"));
        let starved =
            (row.starved > 0).then(|| format!("{} starved", plural(row.starved, "match")));
        let too_low = (plan.scoring == Scoring::Mean && table.is_below_floor(row.entry))
            .then(|| "scores below the game's score_range".to_owned());
        row.cautions = [held, starved, too_low, mark.clone()].into_iter().flatten().collect();
        row.notes.extend(row.cautions.clone());
        row.weaker_sandbox = mark;
    }
    let sign = sign_of(plan, table);
    // Ratings are rounded, so that entries with the same results share a rank.
    let elo = |entry| Some((table.tournament.as_ref()?.elo(entry)? * 1e3).round() / 1e3);
    let merit = |row: &Standing| match plan.scoring {
        Scoring::Rating => row.score.and(elo(row.entry)),
        _ => merit_of(plan, table, row),
    };
    let merits: Vec<Option<f64>> = rows.iter().map(merit).collect();
    let best = merits.iter().flatten().copied().reduce(f64::max).map_or(0.0, |merit| sign * merit);
    for (row, rank) in rows.iter_mut().zip(super::ranks(&merits)) {
        row.rank = rank;
        row.share =
            merit(row).map(|own| if own == LAST { 0.0 } else { share(plan, sign * own, best) });
        row.points = 1000.0 * plan.weight * row.share.unwrap_or(0.0);
    }
    if plan.scoring == Scoring::Golf {
        note_best_in_language(plan, &mut rows);
    }
    rows.sort_by_key(|row| {
        (
            row.rank.unwrap_or(usize::MAX),
            std::cmp::Reverse(row.count(Verdict::Accepted)),
            &plan.entries[row.entry].name,
        )
    });
    if let Some(results) = &table.tournament {
        let ranking = Vec::from_iter(rows.iter().map(|row| row.entry));
        for (row, rated) in rows.iter_mut().zip(results.rated(&ranking)) {
            row.rated = Some(rated);
        }
    }
    Ok(rows)
}

/// 1 if a higher score is better, and -1 if a lower one is.
fn sign_of(task: &TaskPlan, table: &ScoreTable) -> f64 {
    match task.scoring {
        Scoring::Golf => -1.0,
        Scoring::Mean | Scoring::Points => table.merit(1.0),
        _ => 1.0,
    }
}

/// For an entry that plays alone, a number that is higher for a better score.
pub(super) fn merit_of(task: &TaskPlan, table: &ScoreTable, row: &Standing) -> Option<f64> {
    // The 0 of a rejection or of failures must not put an entry above one that was accepted with less.
    let is_last = match task.scoring {
        Scoring::Points => row.groups.earned(task).is_none(),
        Scoring::Mean => table.is_no_better_than_failing(row.entry),
        _ => false,
    };
    row.score.map(|score| if is_last { LAST } else { sign_of(task, table) * score })
}

/// The points that a score would get beside the best one, if they follow from those two alone.
pub(crate) fn points_for(task: &TaskPlan, own: f64, best: Option<f64>) -> Option<f64> {
    let better = if task.scoring == Scoring::Golf { Objective::Min } else { task.objective };
    let best = best.map_or(own, |best| better.better(own, best));
    let follows = !matches!(task.scoring, Scoring::Relative | Scoring::Rating);
    follows.then(|| 1000.0 * task.weight * share(task, own, best))
}

/// Notes the shortest golfed entries of each language, if several languages are ranked.
fn note_best_in_language(task: &TaskPlan, rows: &mut [Standing]) {
    let ranked = |row: &Standing| Some((task.entries[row.entry].language.as_ref()?, row.rank?));
    let mut bests: BTreeMap<&String, usize> = BTreeMap::new();
    for (language, rank) in rows.iter().filter_map(ranked) {
        bests.entry(language).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
    }
    for row in rows.iter_mut().filter(|_| bests.len() > 1) {
        let best = ranked(row).filter(|(language, rank)| bests[language] == *rank);
        row.notes.extend(best.map(|(language, _)| format!("best in {language}")));
    }
}

/// The share of a task's points that a score, or a rating, earns.
fn share(task: &TaskPlan, own: f64, best: f64) -> f64 {
    let largest_bonus = task.bonuses.iter().sum::<u64>() as f64;
    match task.scoring {
        Scoring::Accepted | Scoring::Solved => own,
        Scoring::Points => match full_score(task).unwrap_or(best) {
            full if task.objective == Objective::Min => super::table::share(own, best.max(full)),
            full if full > 0.0 => (own / full).max(0.0),
            _ => 0.0,
        },
        Scoring::Rating => 2.0 * super::tournament::chance_against(best - own),
        Scoring::Mean if task.objective == Objective::Min => super::table::share(own, best),
        // A best of 0 earns nothing, unless the game has scores below it.
        Scoring::Mean if task.range[0].is_none_or(|low| low < 0.0) => {
            super::table::share(own, best)
        }
        Scoring::Mean | Scoring::Relative if best == 0.0 => 0.0,
        Scoring::Mean | Scoring::Relative => super::table::share(own, best),
        Scoring::Golf if own == best => 1.0,
        Scoring::Golf => (best + largest_bonus) / (own + largest_bonus),
    }
}

fn standing(run: &Run, task: usize, entry: usize, table: &ScoreTable) -> io::Result<Standing> {
    let (plan, cases) = (&run.plan.tasks[task], table.cases());
    let places = || (0..cases).map(|case| Place { task, entry, case });
    let with_case =
        |place: Place| run.results(place).iter().map(move |summary| (place.case, summary));
    let results: Vec<(usize, &Summary)> = places().flat_map(with_case).collect();
    let matches =
        places().take(run.cases_due(task, entry)).map(|place| run.matches_due(place)).sum();
    let summaries = || results.iter().map(|(_, summary)| *summary);
    let mut verdicts = BTreeMap::new();
    for summary in summaries() {
        *verdicts.entry(summary.verdict).or_default() += 1;
    }
    let verdict_on = |case| Some(run.result(Place { task, entry, case })?.verdict);
    let failure = results
        .iter()
        .filter(|(_, summary)| summary.verdict != Verdict::Accepted)
        .find_map(|&(case, _)| Some((case, verdict_on(case)?)));
    let given = &plan.entries[entry];
    let mut row = Standing {
        entry,
        name: given.name.clone(),
        language: given.language.clone(),
        size: given.size,
        is_warm: given.is_warm,
        is_baseline: given.is_baseline,
        has_expectation: given.expect.is_some(),
        author: given.author.clone(),
        raw_score: table.raw_score(entry),
        bests: table.bests(entry),
        cases,
        accepted_cases: table.accepted(entry).len(),
        matches,
        verdicts,
        bonus: common_bonus(&plan.bonuses, summaries().map(|summary| summary.bonus.into())),
        failure,
        is_complete: results.len() == matches,
        hold: run.holds(task).of(entry),
        starved: table.starved(entry),
        performance: run.plan.bench.as_ref().map(|_| Performance::of(summaries(), entry, table)),
        slowest: given.time_limit_us.and_then(|limit| Slowest::among(summaries(), limit)),
        ..Standing::default()
    };
    let errors = row.count(Verdict::RefereeError);
    match run.group_points(task, entry)? {
        Some(Ok(points)) => row.groups = GroupScores(points),
        Some(Err(error)) => row.judge_error = Some(error),
        None => {}
    }
    row.notes.extend(row.groups.notes(plan));
    let score = match (plan.scoring, given.size) {
        _ if errors > 0 => Err(format!("{} ended in referee-error", plural(errors, "match"))),
        _ if !row.is_complete => {
            Err(format!("{} not played yet", plural(matches - results.len(), "match")))
        }
        _ if matches == 0 && cases > 0 => Err("it has no rival to meet".to_owned()),
        (Scoring::Mean, _) if table.omits_failures(entry) => {
            Err("not every case is accepted".to_owned())
        }
        (Scoring::Mean | Scoring::Relative | Scoring::Rating, _) => Ok(mean(&table.values(entry))),
        (Scoring::Points, _) => match &row.judge_error {
            Some(error) => Err(format!("judge error: {error}")),
            None => row.groups.score(plan),
        },
        (Scoring::Accepted, _) => Ok(row.count(Verdict::Accepted) as f64 / matches.max(1) as f64),
        (Scoring::Solved, _) => Ok(f64::from(row.failure.is_none())),
        (Scoring::Golf, _) if row.failure.is_some() => Err("not every case is accepted".to_owned()),
        (Scoring::Golf, None) => Err("no source to count".to_owned()),
        (Scoring::Golf, Some(size)) => Ok(size as f64 - row.bonus as f64),
    };
    match score {
        Ok(score) => row.score = Some(score),
        Err(reason) => row.notes.push(format!("unranked: {reason}")),
    }
    if row.score.is_some() && matches!(plan.scoring, Scoring::Mean | Scoring::Relative) {
        row.interval = Some(table.estimate(&table.values(entry)).1);
    }
    if let Some(detail) = &plan.varying_detail
        && never_varies(run, detail, summaries())?
    {
        row.notes.push(format!("its {detail} never varies"));
    }
    let expected = given.expect.as_ref().filter(|_| row.is_complete && errors == 0);
    row.notes.extend(given.author.iter().filter(|author| author.late).map(|_| "late".to_owned()));
    row.notes.extend(given.is_warm.then(|| "warm".to_owned()));
    row.notes.extend(given.notes.iter().cloned());
    row.surprise = expected.filter(|_| row.judge_error.is_none()).and_then(|expected| {
        let mut demands = expected.demands().iter();
        surprise(expected, &row)
            .or_else(|| demands.find_map(|demand| unmet(demand, plan, &row.groups, &verdict_on)))
    });
    Ok(row)
}

/// The sum of the bonuses that are part of every match's own sum.
fn common_bonus(bonuses: &[u64], sums: impl Iterator<Item = u64>) -> u64 {
    let mut is_common: Option<Vec<bool>> = None;
    for mut sum in sums {
        for (bonus, is_common) in
            bonuses.iter().zip(is_common.get_or_insert_with(|| vec![true; bonuses.len()]))
        {
            *is_common &= sum >= *bonus;
            sum = sum.checked_sub(*bonus).unwrap_or(sum);
        }
    }
    bonuses
        .iter()
        .zip(is_common.unwrap_or_default())
        .filter(|(_, is_common)| *is_common)
        .map(|(bonus, _)| bonus)
        .sum()
}

fn never_varies<'a>(
    run: &Run,
    detail: &str,
    results: impl Iterator<Item = &'a Summary>,
) -> io::Result<bool> {
    /// With fewer matches than this, a single value could be chance.
    const ENOUGH: usize = 3;
    // For all cases, and for each that is repeated: the only value so far, and how often it came.
    let mut groups: BTreeMap<Option<String>, Option<(_, usize)>> = BTreeMap::new();
    for summary in results.filter(|summary| summary.verdict == Verdict::Accepted) {
        let mut played = run.played(summary)?;
        let Some(value) = played.result.outcome().details.get(detail).cloned() else { continue };
        for group in [None].into_iter().chain(played.properties.remove(Case::REPEAT).map(Some)) {
            let only = groups.entry(group).or_insert_with(|| Some((value.clone(), 0)));
            *only =
                only.take().filter(|only| only.0 == value).map(|(value, count)| (value, count + 1));
        }
    }
    Ok(groups.values().flatten().any(|(_, count)| *count >= ENOUGH))
}

fn surprise(expected: &Expectation, row: &Standing) -> Option<String> {
    let verdict = row.verdict()?;
    match expected {
        Expectation::Verdict(expected) => {
            (verdict != *expected).then(|| format!("expected {expected}, but got {verdict}"))
        }
        Expectation::Among { permitted, required, .. } => {
            match row.verdicts.keys().find(|verdict| !permitted.contains(verdict)) {
                Some(other) => {
                    Some(format!("expected only {}, but got {other}", either(permitted)))
                }
                None if required.is_empty()
                    || required.iter().any(|verdict| row.count(*verdict) > 0) =>
                {
                    None
                }
                None => Some(format!("expected {}, but got {verdict}", either(required))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bonus_must_be_earned_on_every_case() {
        let common = |sums: &[u64]| common_bonus(&[50, 25], sums.iter().copied());
        assert_eq!(
            [&[75, 75][..], &[75, 50], &[75, 25], &[50, 25], &[75, 0], &[]].map(common),
            [75, 50, 25, 0, 0, 0]
        );
    }
}
