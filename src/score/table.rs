//! The objective, which turns the journal's raw scores into the numbers that every statistic reads.

use super::statistics::{mean, score_interval};
use super::{Interval, TournamentResults};
use crate::contest::Scoring;
use crate::game::{Objective, Verdict};
use crate::run::plan::TaskPlan;
use crate::run::{Place, Run, Summary};

/// One program on one case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Raw {
    /// The match was not played, or ended in `referee-error`.
    Missing,
    Failed(f64),
    Accepted(f64),
}

impl Raw {
    pub(super) fn of(result: Option<&Summary>) -> Self {
        match result.map(|result| (result.verdict, result.score)) {
            None | Some((Verdict::RefereeError, _)) => Self::Missing,
            Some((Verdict::Accepted, score)) => Self::Accepted(score),
            Some((_, score)) => Self::Failed(score),
        }
    }

    pub(super) fn accepted(self) -> Option<f64> {
        if let Self::Accepted(score) = self { Some(score) } else { None }
    }
}

/// How a task's raw scores count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Scale {
    pub objective: Objective,
    pub is_relative: bool,
    /// The range of the raw scores. An end may be infinite.
    pub range: Interval,
    /// What a failure counts for where higher is better: 0, or a lower end that the game declares.
    /// No entry's score moves it. It is infinite if the game's scores have no lower end.
    pub floor: f64,
}

impl Scale {
    pub(super) fn declared(task: &TaskPlan) -> Self {
        let [lowest, highest] = task.range;
        let floor = lowest.unwrap_or(f64::NEG_INFINITY).min(0.0);
        Self {
            objective: task.objective,
            is_relative: task.scoring == Scoring::Relative,
            range: [floor, highest.unwrap_or(f64::INFINITY)],
            floor,
        }
    }

    /// Drops an end of the range that a score has passed, since the true end is then unknown.
    pub(super) fn admitting(self, raw: Raw) -> Self {
        let ([low, high], Some(score)) = (self.range, raw.accepted()) else { return self };
        let low = if score < low { f64::NEG_INFINITY } else { low };
        let high = if score > high { f64::INFINITY } else { high };
        Self { range: [low, high], ..self }
    }

    /// Whether there is no worst score, which could stand for a failure.
    fn is_bottomless(self) -> bool {
        self.objective == Objective::Min || self.floor.is_infinite()
    }

    /// A share can always stand for a failure.
    fn compares_shares(self) -> bool {
        self.is_relative || self.is_bottomless()
    }

    /// The largest [`lead`](Self::lead) that there can be.
    pub(super) fn width(self) -> f64 {
        if self.compares_shares() { 1.0 } else { self.range[1] - self.range[0] }
    }

    /// How much better `a` did than `b`. No third program has a say, so cases stay independent.
    pub(super) fn lead(self, a: Raw, b: Raw) -> Option<f64> {
        let best = self.best([a, b].into_iter());
        let scale = Self { is_relative: self.compares_shares(), ..self };
        let lead = scale.value(a, best)? - scale.value(b, best)?;
        // A failure also trails a score that is below the floor, by the distance between them.
        let is_reversed = !scale.is_relative
            && a.accepted().is_some() != b.accepted().is_some()
            && best.is_some_and(|score| score < self.floor);
        Some(if is_reversed { -lead } else { lead })
    }

    fn best(self, raws: impl Iterator<Item = Raw>) -> Option<f64> {
        raws.filter_map(Raw::accepted).reduce(|a, b| self.objective.better(a, b))
    }

    /// What a match adds to its program's mean.
    fn value(self, raw: Raw, best: Option<f64>) -> Option<f64> {
        match raw {
            Raw::Missing => None,
            Raw::Accepted(own) if self.is_relative => {
                Some(share(own, best.map_or(own, |best| self.objective.better(own, best))))
            }
            Raw::Accepted(own) => Some(own),
            Raw::Failed(_) if self.is_relative => Some(0.0),
            Raw::Failed(_) if self.is_bottomless() => None,
            Raw::Failed(_) if self.floor < 0.0 => Some(self.floor),
            Raw::Failed(own) => Some(own),
        }
    }
}

/// A score as a share of the best, whichever way is better: the smaller over the larger.
pub(super) fn share(own: f64, best: f64) -> f64 {
    match own == best {
        true => 1.0,
        false if (own < 0.0) != (best < 0.0) => 0.0,
        false => own.abs().min(best.abs()) / own.abs().max(best.abs()),
    }
}

/// A row for each program, and a column for each case.
#[derive(Debug)]
pub(crate) struct ScoreTable {
    pub(super) scale: Scale,
    rows: Vec<Vec<Raw>>,
    /// The best accepted score on each case.
    bests: Vec<Option<f64>>,
    /// For each row, how many of its matches were starved of the core.
    starved: Vec<usize>,
    pub tournament: Option<TournamentResults>,
    /// Whether versions that have no row had a say in the bests.
    pub has_earlier_bests: bool,
}

impl ScoreTable {
    /// The entries of a task on its first `cases` cases.
    pub(crate) fn of(run: &Run, task: usize, cases: usize) -> Self {
        let plan = &run.plan.tasks[task];
        let result = |entry, case| run.result(Place { task, entry, case });
        let is_held = |entry| run.holds(task).of(entry).is_some();
        let mut table =
            Self::read(Scale::declared(plan), (plan.entries.len(), cases), result, is_held);
        if run.plan.bench.is_some() && plan.entries.len() == 1 && table.scale.is_relative {
            table.add_earlier_bests(run, task);
        }
        Self {
            tournament: plan.tournament.map(|_| TournamentResults::of(run, task, cases)),
            ..table
        }
    }

    /// A program that plays alone would be the best on every case, so the run's history is its field.
    fn add_earlier_bests(&mut self, run: &Run, task: usize) {
        let own = run.plan.tasks[task].entries[0].key;
        for (version, _) in run.plan.versions(task).filter(|(version, _)| version.key != own) {
            for (case, best) in self.bests.iter_mut().enumerate() {
                let earlier = Raw::of(run.result_of_version(version, task, case));
                self.has_earlier_bests |= earlier != Raw::Missing;
                *best = self.scale.best(best.map(Raw::Accepted).into_iter().chain([earlier]));
            }
        }
    }

    /// `result` gives a row's result on a case.
    pub(super) fn read<'r>(
        declared: Scale,
        (rows, cases): (usize, usize),
        result: impl Fn(usize, usize) -> Option<&'r Summary>,
        is_held: impl Fn(usize) -> bool,
    ) -> Self {
        let (mut raws, mut starved) = (vec![Vec::with_capacity(cases); rows], vec![0; rows]);
        for (row, case) in (0..rows).flat_map(|row| (0..cases).map(move |case| (row, case))) {
            let result = result(row, case);
            starved[row] += usize::from(result.is_some_and(|result| result.is_starved));
            raws[row].push(Raw::of(result));
        }
        Self { starved, ..Self::among(declared, raws, cases, is_held) }
    }

    #[cfg(test)]
    fn new(declared: Scale, rows: Vec<Vec<Raw>>) -> Self {
        let cases = rows.first().map_or(0, Vec::len);
        Self::among(declared, rows, cases, |_| false)
    }

    /// A held row's scores do not count as the best on a case, and do not widen the scale.
    fn among(
        declared: Scale,
        rows: Vec<Vec<Raw>>,
        cases: usize,
        is_held: impl Fn(usize) -> bool,
    ) -> Self {
        let counted =
            Vec::from_iter((0..rows.len()).filter(|&row| !is_held(row)).map(|row| &rows[row]));
        let scale = counted.iter().copied().flatten().copied().fold(declared, Scale::admitting);
        let best_on = |case: usize| scale.best(counted.iter().map(|row| row[case]));
        let bests = (0..cases).map(best_on).collect();
        let starved = vec![0; rows.len()];
        Self { scale, starved, rows, bests, tournament: None, has_earlier_bests: false }
    }

    pub(crate) fn cases(&self) -> usize {
        self.bests.len()
    }

    /// What a match counts for: a share from 0 to 1 under relative scoring, and else its raw score.
    pub(crate) fn value(&self, row: usize, case: usize) -> Option<f64> {
        self.scale.value(self.rows[row][case], self.bests[case])
    }

    /// What a match would count for if the scoring were not relative.
    pub(super) fn raw_value(&self, row: usize, case: usize) -> Option<f64> {
        Scale { is_relative: false, ..self.scale }.value(self.rows[row][case], None)
    }

    pub(crate) fn values(&self, row: usize) -> Vec<f64> {
        (0..self.cases()).filter_map(|case| self.value(row, case)).collect()
    }

    /// Whether some failure of a row has no value.
    pub(super) fn omits_failures(&self, row: usize) -> bool {
        (0..self.cases()).any(|case| {
            matches!(self.rows[row][case], Raw::Failed(_)) && self.value(row, case).is_none()
        })
    }

    /// Whether a row has a failure, and has done no better than to fail every case. Its mean then
    /// says nothing, and may be above that of a row with negative scores and no failure.
    pub(super) fn is_no_better_than_failing(&self, row: usize) -> bool {
        let has_failure = self.rows[row].iter().any(|raw| matches!(raw, Raw::Failed(_)));
        has_failure
            && !self.scale.compares_shares()
            && self.tournament.is_none()
            && self.raw_score(row).is_none_or(|score| score <= self.scale.floor)
    }

    /// Whether a row has an accepted score that is worse than a failure counts for.
    pub(super) fn is_below_floor(&self, row: usize) -> bool {
        !self.scale.compares_shares()
            && self.accepted(row).iter().any(|score| *score < self.scale.floor)
    }

    /// How much better row `a` did than row `b` on a case that both have played.
    pub(crate) fn lead(&self, a: usize, b: usize, case: usize) -> Option<f64> {
        self.scale.lead(self.rows[a][case], self.rows[b][case])
    }

    /// How much better row `a` did than row `b` on each case. For two that met in a tournament, only
    /// their matches against each other count.
    pub(super) fn leads(&self, a: usize, b: usize) -> Vec<f64> {
        match &self.tournament {
            Some(results) if results.are_rivals(a, b) => results.leads((a, b)),
            _ => (0..self.cases()).filter_map(|case| self.lead(a, b, case)).collect(),
        }
    }

    /// Whether the [`leads`](Self::leads) of two rows are in relative scores.
    pub(super) fn leads_are_relative(&self, a: usize, b: usize) -> bool {
        self.scale.compares_shares()
            && !self.tournament.as_ref().is_some_and(|results| results.are_rivals(a, b))
    }

    /// The mean of some values, and its 95% interval.
    pub(crate) fn estimate(&self, values: &[f64]) -> (f64, Interval) {
        // A held row's scores may lie outside the scale.
        let own = values.iter().copied().map(Raw::Accepted).fold(self.scale, Scale::admitting);
        let range = if self.scale.is_relative { [0.0, 1.0] } else { own.range };
        (mean(values), score_interval(values, range))
    }

    /// A number that is higher for a better mean value.
    pub(super) fn merit(&self, mean: f64) -> f64 {
        if self.scale.is_relative { mean } else { self.scale.objective.merit(mean) }
    }

    pub(super) fn starved(&self, row: usize) -> usize {
        self.starved[row]
    }

    /// On how many cases a row has a score.
    pub(super) fn played(&self, row: usize) -> usize {
        self.rows[row].iter().filter(|raw| **raw != Raw::Missing).count()
    }

    pub(super) fn accepted(&self, row: usize) -> Vec<f64> {
        self.rows[row].iter().filter_map(|raw| raw.accepted()).collect()
    }

    /// The mean raw score of a row's accepted matches.
    pub(super) fn raw_score(&self, row: usize) -> Option<f64> {
        self.raw_score_on(row, 0..self.rows[row].len())
    }

    pub(super) fn raw_score_on(
        &self,
        row: usize,
        cases: impl Iterator<Item = usize>,
    ) -> Option<f64> {
        let scores = Vec::from_iter(cases.filter_map(|case| self.rows[row][case].accepted()));
        (!scores.is_empty()).then(|| mean(&scores))
    }

    /// On how many cases no other row did better.
    pub(super) fn bests(&self, row: usize) -> usize {
        let pairs = self.rows[row].iter().zip(&self.bests);
        pairs.filter(|(raw, best)| best.is_some() && raw.accepted() == **best).count()
    }

    /// The cases on which a row fell short, worst first.
    pub(super) fn worst(&self, row: usize) -> Vec<usize> {
        let Scale { objective, range, .. } = self.scale;
        let own_best = self.scale.best(self.rows[row].iter().copied());
        // Without a rival or a full mark, a case can only fall short of the program's other cases.
        let by_share =
            self.scale.compares_shares() && (self.rows.len() > 1 || self.has_earlier_bests);
        let full = Some(range[1]).filter(|top| top.is_finite() && !self.scale.compares_shares());
        let shortfall = |case: usize| match (self.rows[row][case], self.bests[case]) {
            (Raw::Failed(_), _) => Some(f64::NEG_INFINITY),
            (Raw::Accepted(own), Some(best)) if by_share => (own != best).then(|| share(own, best)),
            (Raw::Accepted(own), _) => {
                (Some(own) != full.or(own_best)).then(|| objective.merit(own))
            }
            (Raw::Missing, _) => None,
        };
        let mut cases =
            Vec::from_iter((0..self.cases()).filter_map(|case| Some((shortfall(case)?, case))));
        cases.sort_by(|a, b| a.0.total_cmp(&b.0));
        cases.into_iter().map(|(_, case)| case).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Raw::{Accepted, Failed, Missing};
    use super::*;

    #[test]
    fn a_held_row_outside_the_range_stays_within_its_interval() {
        let scale = Scale { is_relative: false, ..relative(Objective::Max) };
        let table = ScoreTable::among(scale, vec![[80.0, 90.0].map(Accepted).into()], 2, |_| true);
        let (score, [low, high]) = table.estimate(&table.values(0));
        assert!(low < score && score < high, "{score} is not within {low} to {high}");
    }

    #[test]
    fn a_failure_counts_for_the_same_whatever_the_others_score() {
        for (floor, other) in [(0.0, 1.0), (0.0, -50.0), (-10.0, -5.0), (-10.0, -50.0)] {
            let scale =
                Scale { objective: Objective::Max, is_relative: false, range: [floor, 1.0], floor };
            let table = ScoreTable::new(scale, vec![vec![Failed(0.0)], vec![Accepted(other)]]);
            assert_eq!(table.values(0), [floor], "beside {other}");
        }
    }

    #[test]
    fn without_a_lowest_score_a_failure_has_no_value_and_trails_a_perfect_zero() {
        let floor = f64::NEG_INFINITY;
        let scale =
            Scale { objective: Objective::Max, is_relative: false, range: [floor, 0.0], floor };
        let table = ScoreTable::new(scale, vec![vec![Accepted(0.0)], vec![Failed(0.0)]]);
        assert_eq!((table.lead(0, 1, 0), table.omits_failures(1)), (Some(1.0), true));
    }

    fn relative(objective: Objective) -> Scale {
        Scale { objective, is_relative: true, range: [0.0, 1.0], floor: 0.0 }
    }

    #[test]
    fn each_score_is_a_share_of_the_best_on_its_case() {
        let rows = vec![
            vec![Accepted(50.0), Accepted(0.0), Failed(0.0), Missing],
            vec![Accepted(200.0), Accepted(4.0), Accepted(7.0), Accepted(0.0)],
        ];
        let lowest = ScoreTable::new(relative(Objective::Min), rows.clone());
        assert_eq!(
            [0, 1].map(|row| lowest.values(row)),
            [vec![1.0, 1.0, 0.0], vec![0.25, 0.0, 1.0, 1.0]]
        );
        assert_eq!(
            (lowest.raw_score(0), lowest.bests(0), lowest.worst(1)),
            (Some(25.0), 2, vec![1, 0])
        );
        let highest = ScoreTable::new(relative(Objective::Max), rows);
        assert_eq!([0, 1].map(|row| highest.values(row)), [vec![0.25, 0.0, 0.0], vec![1.0; 4]]);
    }

    #[test]
    fn a_failure_never_leads() {
        for objective in [Objective::Min, Objective::Max] {
            for is_relative in [true, false] {
                let scale = Scale { objective, is_relative, range: [-10.0, 10.0], floor: -10.0 };
                for score in [-50.0, -5.0, 0.0, 5.0] {
                    assert!(
                        scale.lead(Accepted(score), Failed(0.0)).unwrap() > 0.0,
                        "{scale:?} {score}"
                    );
                }
            }
        }
    }

    #[test]
    fn an_interval_ends_at_the_declared_range_and_not_at_the_highest_score() {
        let high = |top: f64| {
            let scale = Scale {
                objective: Objective::Max,
                is_relative: false,
                range: [0.0, top],
                floor: 0.0,
            };
            let table = ScoreTable::new(scale, vec![[10.0, 90.0, 90.0].map(Accepted).into()]);
            table.estimate(&table.values(0)).1[1].round()
        };
        assert_eq!([100.0, 1.0, f64::INFINITY].map(high), [100.0, 178.0, 178.0]);
    }
}
