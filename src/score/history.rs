//! Every version of a program, scored together on the run's present cases.

use std::collections::BTreeSet;
use std::collections::HashMap;
use std::io;

use super::breakdown::{Breakdown, breakdown};
use super::statistics::{ALPHA, mean};
use super::table::Scale;
use super::{Comparison, Rated, ScoreTable, version_ratings};
use crate::game::Verdict;
use crate::run::Run;
use crate::run::plan::Version;

/// The versions of one task's programs, oldest first.
pub(crate) struct History {
    pub rows: Vec<HistoryRow>,
    table: ScoreTable,
}

#[derive(Debug, Clone)]
pub(crate) struct HistoryRow {
    pub version: Version,
    /// Among the versions of its name, from 1.
    pub number: usize,
    /// The first version with the same source, if only the settings or the tools have changed.
    pub same_source_as: Option<usize>,
    /// Whether this version is an entry of the plan.
    pub is_current: bool,
    /// The present cases on which this version has a score.
    pub cases: usize,
    pub accepted: usize,
    pub starved: usize,
    /// Absent if the mean would leave out a failure, as it does where lower is better.
    pub score: Option<f64>,
    pub has_failed_build: bool,
    pub raw_score: Option<f64>,
    pub bests: usize,
    /// In a tournament, once the version has met a rival.
    pub rated: Option<Rated>,
}

impl HistoryRow {
    pub(crate) fn label(&self) -> String {
        self.version.label(self.number)
    }

    pub(crate) fn elo(&self) -> Option<f64> {
        self.rated.as_ref()?.elo
    }

    /// Such a version's rating tells how often it has played, and not how weak it is.
    pub(crate) fn has_only_lost(&self) -> bool {
        self.rated.as_ref().is_some_and(|rated| rated.tally.wins + rated.tally.draws == 0)
    }

    /// Ratings compare only within a group.
    pub(crate) fn group(&self) -> Option<usize> {
        self.rated.as_ref()?.group
    }
}

impl History {
    pub(crate) fn of(run: &Run, task: usize) -> io::Result<Self> {
        let plan = &run.plan.tasks[task];
        let all = Vec::from_iter(run.plan.versions(task));
        let result = |row: usize, case| run.result_of_version(all[row].0, task, case);
        let size = (all.len(), plan.cases());
        let table = ScoreTable::read(Scale::declared(plan), size, result, |_| false);
        let mut firsts = HashMap::new();
        let rows = all.iter().enumerate().map(|(row, &(version, number))| HistoryRow {
            version: version.clone(),
            number,
            same_source_as: Some(*firsts.entry((&version.name, &version.hash)).or_insert(number))
                .filter(|&first| first != number && !version.hash.is_empty()),
            is_current: plan
                .entries
                .iter()
                .any(|one| one.key == version.key && !one.is_earlier_version),
            cases: table.played(row),
            accepted: table.accepted(row).len(),
            starved: table.starved(row),
            score: Some(table.values(row))
                .filter(|values| !values.is_empty() && values.len() == table.played(row))
                .map(|values| mean(&values)),
            has_failed_build: table.played(row) > 0
                && (0..plan.cases())
                    .filter_map(|case| result(row, case))
                    .all(|result| result.verdict == Verdict::BuildFailed),
            raw_score: table.raw_score(row),
            bests: table.bests(row),
            rated: None,
        });
        let mut rows = Vec::from_iter(rows);
        if plan.tournament.is_some() {
            version_ratings::rate(run, task, &mut rows)?;
        }
        Ok(Self { rows, table })
    }

    /// The label of the best of the versions that have these labels. There is none if only one
    /// version has played the present cases, since it would win unopposed.
    pub(crate) fn best_version(
        run: &Run,
        task: usize,
        labels: &[String],
    ) -> io::Result<Option<String>> {
        let history = Self::of(run, task)?;
        let rows =
            (0..history.rows.len()).filter(|&row| labels.contains(&history.rows[row].label()));
        let best = history.best_of(rows).map(|row| &history.rows[row]);
        let is_opposed = |best: &&HistoryRow| {
            let own = history.rows.iter().filter(|row| row.version.name == best.version.name);
            labels.len() == 1 || own.filter(|row| row.cases > 0).count() > 1
        };
        Ok(best.filter(is_opposed).map(HistoryRow::label))
    }

    /// Each program that has been edited, with its previous and its best version.
    pub(super) fn edited(&self) -> Vec<HistoryRow> {
        let rows = self.current().filter_map(|now| {
            let [previous, best] = self.previous_and_best(now)?;
            Some(BTreeSet::from([now, previous, best]))
        });
        rows.flatten().map(|row| self.rows[row].clone()).collect()
    }

    /// Whether any of a benchmark's programs has had another version.
    pub(super) fn has_edits(run: &Run) -> bool {
        run.plan.tasks[0].entries.iter().any(|entry| {
            run.plan.history.iter().any(|old| old.name == entry.name && old.key != entry.key)
        })
    }

    /// The scores of a benchmark's versions by kind of case. A version is left out of a kind that it
    /// has not played.
    pub(crate) fn breakdown(&self, run: &Run, property: &str) -> io::Result<Breakdown> {
        let names = Vec::from_iter(self.rows.iter().map(HistoryRow::label));
        let mut all = breakdown(run, property, &self.table, &names)?;
        all.kinds.iter_mut().for_each(|kind| kind.programs.retain(|version| version.is_scored));
        Ok(all)
    }

    /// The best of some rows. A version that played only a few cases alone may have met the easy ones,
    /// and a rating compares only with those of the latest row's group.
    fn best_of(&self, rows: impl Iterator<Item = usize>) -> Option<usize> {
        let merit = |row: usize| {
            let own = &self.rows[row];
            let score = own.score.or(own.raw_score);
            let score = score.map_or(f64::NEG_INFINITY, |score| self.table.merit(score));
            // Where a mean does not show the failures, the version with fewer of them is the better.
            let shows_failures = own.score.is_some() && !self.table.is_no_better_than_failing(row);
            let counted = if shows_failures { own.cases } else { own.accepted };
            // A few matches say little, so a rating counts by the low end of its interval.
            let lowest = own.rated.as_ref().and_then(|rated| Some(rated.interval?[0]));
            let rating = lowest.or(own.elo());
            rating
                .map_or((own.cases, counted, score), |elo| ((!own.has_only_lost()).into(), 0, elo))
        };
        let played = Vec::from_iter(rows.filter(|&row| self.rows[row].cases > 0));
        let latest =
            played.iter().map(|&row| &self.rows[row]).max_by_key(|row| row.version.turn)?;
        let played = played.into_iter().filter(|&row| self.rows[row].group() == latest.group());
        played.reduce(|a, b| if merit(b) >= merit(a) { b } else { a })
    }

    /// The other versions of a row's program. Adding `--warm` does not count as an edit.
    fn others(&self, now: usize) -> impl Iterator<Item = usize> + Clone {
        let own = &self.rows[now].version;
        (0..self.rows.len()).filter(move |&row| {
            let HistoryRow { version, is_current, .. } = &self.rows[row];
            (&version.name, version.is_warm) == (&own.name, own.is_warm) && !is_current
        })
    }

    /// The latest and the best of the other versions that have played any of the present cases.
    fn previous_and_best(&self, now: usize) -> Option<[usize; 2]> {
        let others = self.others(now).filter(|&row| self.rows[row].cases > 0);
        let previous = others.clone().max_by_key(|&row| self.rows[row].version.turn)?;
        Some([previous, self.best_of(others)?])
    }

    fn current(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&row| self.rows[row].is_current)
    }
}

/// How a program compares with its earlier versions. In each comparison the current version is `b`.
#[derive(Debug, Clone)]
pub(crate) struct Change {
    pub current: HistoryRow,
    pub previous: (HistoryRow, Comparison),
    /// Whether a later version than `previous` is passed over, since it has no score on these cases.
    pub skips_a_version: bool,
    /// The best of its other versions.
    pub best: (HistoryRow, Comparison),
    /// On how many cases the current version does better than the previous one.
    pub better: usize,
    /// The cases on which it does worse than the previous one, worst first.
    pub worse: Vec<Setback>,
}

/// A case on which an edit did harm. A raw score is `None` if the match was not accepted.
#[derive(Debug, Clone)]
pub(crate) struct Setback {
    pub case: usize,
    pub before: Option<f64>,
    pub now: Option<f64>,
}

impl Change {
    /// One for each program that has had another version.
    pub(super) fn all(history: &History, tolerance: f64) -> Vec<Self> {
        let History { rows, table } = history;
        let change = |now: usize| {
            let [then, best] = history.previous_and_best(now)?;
            let leads =
                (0..table.cases()).filter_map(|case| Some((table.lead(now, then, case)?, case)));
            let mut leads = Vec::from_iter(leads);
            leads.sort_by(|a, b| a.0.total_cmp(&b.0));
            let worse = leads.iter().filter(|(lead, _)| *lead < 0.0).map(|&(_, case)| {
                let [before, now] = [then, now].map(|row| table.raw_score_on(row, case..case + 1));
                Setback { case, before, now }
            });
            let [previous, best] = [then, best].map(|old| {
                (rows[old].clone(), Comparison::of(table, (old, now), ALPHA, tolerance, false))
            });
            let better = leads.iter().filter(|(lead, _)| *lead > 0.0).count();
            Some(Self {
                current: rows[now].clone(),
                previous,
                skips_a_version: history
                    .others(now)
                    .any(|row| rows[row].version.turn > rows[then].version.turn),
                best,
                better,
                worse: worse.collect(),
            })
        };
        history.current().filter_map(change).collect()
    }
}
