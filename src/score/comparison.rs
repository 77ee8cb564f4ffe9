//! Two programs on the same cases.

use serde::Serialize;

use super::sequential::{self, Test};
use super::statistics::{ALPHA, Interval, highest_possible, mean, student};
use crate::game::Verdict;
use crate::run::plan::{BenchPlan, TaskPlan};
use crate::run::{BASELINE, Place, Run, StopRule};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Finding {
    ABetter,
    BBetter,
    Equivalent,
    Undecided,
}

#[derive(Debug, Clone)]
pub(crate) struct Comparison {
    /// The earlier argument, or the baseline, by its place in the plan.
    pub a: usize,
    pub b: usize,
    pub cases: usize,
    /// The cases in which their scores differ.
    pub differing: usize,
    /// The mean of `a`'s score less `b`'s.
    pub difference: f64,
    pub interval: Interval,
    pub finding: Finding,
}

/// Each two programs, and each program with its baseline.
fn pairs(task: &TaskPlan) -> Vec<(usize, usize)> {
    let (baselines, programs): (Vec<usize>, Vec<usize>) =
        (0..task.entries.len()).partition(|&entry| task.entries[entry].is_baseline);
    let among_programs = programs
        .iter()
        .flat_map(|&a| programs.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
    let with_baselines = programs.iter().filter_map(|&program| {
        let name = format!("{BASELINE}{}", task.entries[program].name);
        let own = baselines.iter().find(|&&old| task.entries[old].name == name);
        Some((*own.or(baselines.first())?, program))
    });
    among_programs.chain(with_baselines).collect()
}

/// A failure scores 0 and counts. Only a `referee-error` has no score.
pub(super) fn score(run: &Run, entry: usize, case: usize) -> Option<f64> {
    let summary = run.result(Place { task: 0, entry, case })?;
    (summary.verdict != Verdict::RefereeError).then_some(summary.score)
}

/// Bonferroni's correction: the chance of error is shared among all pairs.
fn alpha_of_each(pairs: &[(usize, usize)]) -> f64 {
    ALPHA / pairs.len().max(1) as f64
}

impl Comparison {
    pub(super) fn all(run: &Run, bench: &BenchPlan, cases: usize) -> Vec<Self> {
        let pairs = pairs(&run.plan.tasks[0]);
        let compare = |&(a, b): &(usize, usize)| {
            let scores: Vec<[f64; 2]> = (0..cases)
                .filter_map(|case| Some([score(run, a, case)?, score(run, b, case)?]))
                .collect();
            let differences: Vec<f64> = scores.iter().map(|[a, b]| a - b).collect();
            let (range, alpha) = (highest_possible(scores.as_flattened()), alpha_of_each(&pairs));
            let (interval, finding) = match bench.until_decided && range == 1.0 {
                true => sequential_test(&differences, alpha, bench.tolerance),
                false => fixed_test(&differences, alpha, bench.tolerance, range),
            };
            let differing = differences.iter().filter(|difference| **difference != 0.0).count();
            Self {
                a,
                b,
                cases: scores.len(),
                differing,
                difference: mean(&differences),
                interval,
                finding,
            }
        };
        pairs.iter().map(compare).collect()
    }
}

fn sequential_test(differences: &[f64], alpha: f64, tolerance: f64) -> (Interval, Finding) {
    let mut test = Test::new(alpha, tolerance);
    differences.iter().for_each(|&difference| test.add(difference));
    let [low, high] = sequential::interval(differences, alpha, tolerance);
    // What the test has proved holds, even where a bet further out on the grid is not won yet.
    let [least, most] = match test.finding() {
        Finding::ABetter => [0.0, 1.0],
        Finding::BBetter => [-1.0, 0.0],
        Finding::Equivalent => [-tolerance, tolerance],
        Finding::Undecided => [-1.0, 1.0],
    };
    ([low.clamp(least, most), high.clamp(least, most)], test.finding())
}

/// The paired t-test, kept from the conclusions that too few cases cannot support.
fn fixed_test(differences: &[f64], alpha: f64, tolerance: f64, range: f64) -> (Interval, Finding) {
    let [low, high] = student(differences, alpha, [-range, range]);
    // Even if all the differences point one way, chance alone does that this often.
    let differing = differences.iter().filter(|difference| **difference != 0.0).count();
    let could_be_chance = 2.0 * 0.5f64.powi(differing.min(1000) as i32) > alpha;
    // A kind of case this rare could be missing from the sample, and could go either way.
    let unseen = range * (1.0 - (alpha / 2.0).powf(1.0 / differences.len() as f64));
    if low > 0.0 && !could_be_chance {
        return ([low, high], Finding::ABetter);
    } else if high < 0.0 && !could_be_chance {
        return ([low, high], Finding::BBetter);
    }
    let centre = mean(differences);
    let low = low.min(centre - unseen).clamp(-range, 0.0);
    let high = high.max(centre + unseen).clamp(0.0, range);
    let is_within = -low <= tolerance && high <= tolerance;
    ([low, high], if is_within { Finding::Equivalent } else { Finding::Undecided })
}

/// Follows a run in case order, whatever order its matches finish in, until every pair is decided.
pub(crate) struct Race {
    tests: Vec<((usize, usize), Test)>,
    cases: usize,
    /// The test needs scores from 0 to 1, so a higher one makes the run play all its cases.
    is_valid: bool,
}

impl Race {
    /// The rule of `--until-decided`, if the run is played under it.
    pub(crate) fn stop_rule(run: &Run) -> Option<StopRule> {
        let mut race = Self::new(run, run.plan.bench.as_ref().filter(|bench| bench.until_decided)?);
        Some(Box::new(move |run| race.decided_after(run).is_some()))
    }

    pub(crate) fn new(run: &Run, bench: &BenchPlan) -> Self {
        let pairs = pairs(&run.plan.tasks[0]);
        let test = Test::new(alpha_of_each(&pairs), bench.tolerance);
        Self {
            tests: pairs.into_iter().map(|pair| (pair, test.clone())).collect(),
            cases: 0,
            is_valid: true,
        }
    }

    /// The number of cases after which all is decided, once that is so.
    pub(crate) fn decided_after(&mut self, run: &Run) -> Option<usize> {
        let task = &run.plan.tasks[0];
        while self.is_valid
            && self.tests.iter().any(|(_, test)| test.finding() == Finding::Undecided)
        {
            let case = Some(self.cases).filter(|&case| case < task.cases())?;
            let scores: Vec<f64> = (0..task.entries.len())
                .map(|entry| score(run, entry, case))
                .collect::<Option<_>>()?;
            self.is_valid = highest_possible(&scores) == 1.0;
            self.tests.iter_mut().for_each(|((a, b), test)| test.add(scores[*a] - scores[*b]));
            self.cases += 1;
        }
        self.is_valid.then_some(self.cases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_cases_name_no_winner_and_show_no_equivalence() {
        let finding = |differences: &[f64]| fixed_test(differences, ALPHA, 0.02, 1.0).1;
        assert_eq!(finding(&[0.5; 5]), Finding::Undecided);
        assert_eq!(finding(&[0.5; 6]), Finding::ABetter);
        assert_eq!(finding(&[-0.01; 30]), Finding::BBetter);
        assert_eq!(finding(&[0.0; 100]), Finding::Undecided);
        assert_eq!(finding(&[0.0; 200]), Finding::Equivalent);
        assert_eq!(fixed_test(&[], ALPHA, 0.02, 1.0), ([-1.0, 1.0], Finding::Undecided));
    }

    #[test]
    fn identical_bots_seldom_get_a_winner_from_a_fixed_number_of_cases() {
        let mut rng = crate::game::Rng::new("fixed comparisons");
        // Mostly middling, and now and then a failure.
        let mut score =
            || if rng.chance(0.1) { 0.0 } else { 0.25 + rng.below(1001) as f64 / 2000.0 };
        let has_winner = |_: &usize| {
            let differences: Vec<f64> = (0..50).map(|_| score() - score()).collect();
            fixed_test(&differences, ALPHA, 0.0, 1.0).1 != Finding::Undecided
        };
        let winners = (0..2000).filter(has_winner).count();
        println!("a winner in {winners} of 2000");
        // The test is exact at 100, and 30 is three standard deviations of the simulation.
        assert!((70..=130).contains(&winners), "{winners}");
    }
}
