//! Two programs on the same cases.

use std::collections::BTreeSet;

use super::sequential::{self, Finding, Test};
use super::statistics::{ALPHA, Interval, are_alike, mean, student, unseen_share};
use super::table::{Raw, Scale, ScoreTable};
use super::tournament::CaseResults;
use crate::contest::Rivals;
use crate::run::plan::{BenchPlan, TaskPlan};
use crate::run::{Holds, Place, Run, StopRule};

#[derive(Debug, Clone)]
pub(crate) struct Comparison {
    /// The earlier argument, or the baseline, by its place in the plan.
    pub a: usize,
    pub b: usize,
    pub cases: usize,
    /// The cases in which their scores differ.
    pub differing: usize,
    /// How many of their matches were starved of the core.
    pub starved: usize,
    /// The mean of `a`'s lead over `b`, which is above 0 if `a` is better.
    pub difference: f64,
    /// Whether the lead is in relative scores, and not in the scores' own unit.
    pub is_relative: bool,
    pub interval: Interval,
    pub finding: Finding,
}

/// Each two programs that can meet, and each program with its baseline.
fn pairs(task: &TaskPlan) -> Vec<(usize, usize)> {
    let programs = task.entries.iter().filter(|entry| !entry.is_baseline).count();
    let mut pairs =
        Vec::from_iter((0..programs).flat_map(|a| (a + 1..programs).map(move |b| (a, b))));
    match task.tournament.map(|tournament| tournament.rivals) {
        Some(Rivals::Gauntlet) => pairs.retain(|&(a, _)| a == 0),
        // Whom an entry meets depends on its results, which would mislead the test of a pair.
        Some(Rivals::League(_)) => pairs.clear(),
        Some(Rivals::Opponents(_)) => {
            let seatings = BTreeSet::from_iter(task.seatings(0));
            pairs.retain(|&(a, b)| seatings.contains(&vec![a, b]));
        }
        _ => {}
    }
    [pairs, task.baseline_pairs()].concat()
}

/// Bonferroni's correction: the chance of error is shared among all pairs.
fn alpha_of_each(pairs: &[(usize, usize)]) -> f64 {
    ALPHA / pairs.len().max(1) as f64
}

impl Comparison {
    pub(super) fn all(task: &TaskPlan, table: &ScoreTable, bench: &BenchPlan) -> Vec<Self> {
        let pairs = pairs(task);
        let compare = |&pair| {
            Self::of(table, pair, alpha_of_each(&pairs), bench.tolerance, bench.until_decided)
        };
        pairs.iter().map(compare).collect()
    }

    /// `b`'s lead over `a`, and its interval. Subtracting from 0 keeps a tie from becoming -0.
    pub(crate) fn lead_of_b(&self) -> (f64, Interval) {
        (0.0 - self.difference, [0.0 - self.interval[1], 0.0 - self.interval[0]])
    }

    /// Compares two rows. The tolerance is a share of the widest lead, where there is such a limit.
    pub(super) fn of(
        table: &ScoreTable,
        (a, b): (usize, usize),
        alpha: f64,
        tolerance: f64,
        is_sequential: bool,
    ) -> Self {
        let leads = table.leads(a, b);
        let width = table.scale.width();
        let is_win_or_tie = |lead: &f64| *lead == 0.0 || lead.abs() == width;
        let (interval, finding) = if !width.is_finite() {
            // Scores have no limit, so the largest estimates what an unseen case could be worth.
            let scores = [a, b].into_iter().flat_map(|row| table.values(row));
            let rare = scores.map(f64::abs).fold(1.0, f64::max);
            let tested = fixed_test(&leads, alpha, tolerance, (rare, width));
            if are_alike(&leads, rare) {
                allow_for_upsets(tested, &leads, alpha, rare)
            } else {
                tested
            }
        } else if is_sequential {
            let shares: Vec<f64> = leads.iter().map(|lead| lead / width).collect();
            let (interval, finding) = sequential_test(&shares, alpha, tolerance);
            (interval.map(|end| end * width), finding)
        } else if table.tournament.is_some() {
            allow_for_upsets(tournament_test(&leads, alpha, tolerance), &leads, alpha, 1.0)
        } else if leads.iter().all(is_win_or_tie) || are_alike(&leads, width) {
            let tested = fixed_test(&leads, alpha, tolerance * width, (width, width));
            allow_for_upsets(tested, &leads, alpha, width)
        } else {
            fixed_test(&leads, alpha, tolerance * width, (width, width))
        };
        let differing = leads.iter().filter(|lead| **lead != 0.0).count();
        let (cases, starved) = (leads.len(), table.starved(a) + table.starved(b));
        let (difference, is_relative) = (mean(&leads), table.leads_are_relative(a, b));
        Self { a, b, cases, differing, starved, difference, is_relative, interval, finding }
    }
}

fn sequential_test(differences: &[f64], alpha: f64, tolerance: f64) -> (Interval, Finding) {
    let mut test = Test::new(alpha, tolerance);
    differences.iter().for_each(|&difference| test.add(difference));
    let [low, high] = sequential::interval(differences, alpha, tolerance);
    // The interval is narrowed to agree with the finding, since its own bets may not have been won yet.
    let [least, most] = match test.finding() {
        Finding::ABetter => [0.0, 1.0],
        Finding::BBetter => [-1.0, 0.0],
        Finding::Equivalent => [-tolerance, tolerance],
        Finding::Undecided => [-1.0, 1.0],
    };
    ([low.clamp(least, most), high.clamp(least, most)], test.finding())
}

/// The paired t-test, kept from the conclusions that too few cases cannot support.
///
/// A case that has not come up could differ by `rare`, and none can by more than `range`.
fn fixed_test(
    differences: &[f64],
    alpha: f64,
    tolerance: f64,
    (rare, range): (f64, f64),
) -> (Interval, Finding) {
    let [low, high] = student(differences, alpha, [-range, range]);
    // Even if all the differences point one way, chance alone does that this often.
    let differing = differences.iter().filter(|difference| **difference != 0.0).count();
    let could_be_chance = 2.0 * 0.5f64.powi(differing.min(1000) as i32) > alpha;
    let unseen = rare * unseen_share(differences.len(), alpha);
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

/// Widens a winner's interval for cases that have not come up, which could differ by `width` either way.
/// Student's interval alone would claim certainty after a few equal leads in a row.
fn allow_for_upsets(
    ([low, high], finding): (Interval, Finding),
    leads: &[f64],
    alpha: f64,
    width: f64,
) -> (Interval, Finding) {
    let (centre, unseen) = (mean(leads), unseen_share(leads.len(), alpha));
    let towards = |end: f64| centre + unseen * (end - centre);
    let [least, most] = [low.min(towards(-width)), high.max(towards(width))];
    let interval = match finding {
        Finding::ABetter => [least.max(0.0), most],
        Finding::BBetter => [least, most.min(0.0)],
        _ => [low, high],
    };
    (interval, finding)
}

/// The fixed test with a continuity correction. Wins and losses give only a few distinct leads, and
/// without one, identical bots would get a winner slightly more often than `alpha` allows.
fn tournament_test(leads: &[f64], alpha: f64, tolerance: f64) -> (Interval, Finding) {
    let ([low, high], finding) = fixed_test(leads, alpha, tolerance, (1.0, 1.0));
    if !matches!(finding, Finding::ABetter | Finding::BBetter) {
        return ([low, high], finding);
    }
    let smallest =
        leads.iter().map(|lead| lead.abs()).filter(|lead| *lead > 0.0).fold(1.0, f64::min);
    let step = smallest / leads.len() as f64;
    let [low, high] = [(low - step).max(-1.0), (high + step).min(1.0)];
    ([low, high], if low > 0.0 || high < 0.0 { finding } else { Finding::Undecided })
}

/// Follows a run in case order, whatever order its matches finish in, until every pair is decided.
pub(crate) struct Race {
    tests: Vec<((usize, usize), Test)>,
    cases: usize,
    /// The test needs a limit on the lead, so a score outside the range makes the run play all its cases.
    scale: Scale,
    /// The holds that the cases so far have caused. A held program's comparisons are given up.
    holds: Holds,
}

impl Race {
    /// The rule of `--until-decided`, if the run is played under it.
    pub(crate) fn stop_rule(run: &Run) -> Option<StopRule> {
        let mut race = Self::new(run, run.plan.bench.as_ref().filter(|bench| bench.until_decided)?);
        Some(Box::new(move |run| race.decided_after(run).is_some() || race.is_given_up()))
    }

    pub(crate) fn new(run: &Run, bench: &BenchPlan) -> Self {
        let pairs = pairs(&run.plan.tasks[0]);
        let test = Test::new(alpha_of_each(&pairs), bench.tolerance);
        Self {
            tests: pairs.into_iter().map(|pair| (pair, test.clone())).collect(),
            cases: 0,
            scale: Scale::declared(&run.plan.tasks[0]),
            holds: Holds::default(),
        }
    }

    /// The tests of the pairs in which neither program is held.
    fn open_tests(&self) -> impl Iterator<Item = &Test> {
        let is_held = |entry: usize| self.holds.of(entry).is_some();
        self.tests.iter().filter(move |((a, b), _)| !is_held(*a) && !is_held(*b)).map(|one| &one.1)
    }

    fn is_given_up(&self) -> bool {
        self.open_tests().next().is_none()
    }

    /// The number of cases after which every comparison is decided. `None` until they all are.
    pub(crate) fn decided_after(&mut self, run: &Run) -> Option<usize> {
        let task = &run.plan.tasks[0];
        while self.scale.width().is_finite()
            && self.open_tests().any(|test| test.finding() == Finding::Undecided)
        {
            let case = Some(self.cases).filter(|&case| case < task.cases())?;
            let pairings = Vec::from_iter(run.plan.pairings_on(0, case));
            pairings.iter().try_for_each(|pairing| run.result_of(pairing).map(drop))?;
            self.holds.add(run, pairings);
            if task.tournament.is_some() {
                self.add_tournament_case(run, case);
                continue;
            }
            let places = (0..task.entries.len()).map(|entry| Place { task: 0, entry, case });
            self.add(&Vec::from_iter(places.map(|place| Raw::of(run.result(place)))));
        }
        (self.scale.width().is_finite() && !self.is_given_up()).then_some(self.cases)
    }

    /// Takes a tournament's next case. A pair that did not meet on it learns nothing.
    fn add_tournament_case(&mut self, run: &Run, case: usize) {
        let leads = CaseResults::of(run, 0, case, &self.holds).leads();
        let cells = run.cells(0, case, &self.holds);
        for ((a, b), test) in &mut self.tests {
            let lead = match run.plan.tasks[0].entries[*a].is_baseline {
                true => self
                    .scale
                    .lead(Raw::of(cells[*a].whole.as_ref()), Raw::of(cells[*b].whole.as_ref())),
                false => leads.get(&(*a, *b)).copied(),
            };
            lead.into_iter().for_each(|lead| test.add(lead));
        }
        self.cases += 1;
    }

    /// Takes the next case. A pair learns nothing from it unless both have a score.
    fn add(&mut self, raws: &[Raw]) {
        let scale = raws.iter().copied().fold(self.scale, Scale::admitting);
        for ((a, b), test) in &mut self.tests {
            scale
                .lead(raws[*a], raws[*b])
                .into_iter()
                .for_each(|lead| test.add(lead / scale.width()));
        }
        (self.scale, self.cases) = (scale, self.cases + 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cases differ a million times over in size, the noise has a long tail, and 5% fail.
    #[test]
    fn under_relative_scores_identical_programs_get_a_winner_at_most_once_in_twenty() {
        use crate::game::{Objective, Rng};
        let mut rng = Rng::new("relative comparisons");
        for objective in [Objective::Max, Objective::Min] {
            let mut has_winner = |handicap: f64| {
                let scale = Scale { objective, is_relative: true, range: [0.0, 1.0], floor: 0.0 };
                let mut race = Race {
                    tests: vec![((0, 1), Test::new(ALPHA, 0.0))],
                    cases: 0,
                    scale,
                    holds: Holds::default(),
                };
                (0..500).any(|_| {
                    let size = 10f64.powi(rng.below(7) as i32);
                    let raws = [1.0, handicap].map(|factor| match rng.chance(0.05) {
                        true => Raw::Failed(0.0),
                        false => Raw::Accepted(factor * size / (1 + rng.below(100)) as f64),
                    });
                    race.add(&raws);
                    race.tests[0].1.finding() != Finding::Undecided
                })
            };
            let winners = (0..1000).filter(|_| has_winner(1.0)).count();
            let found = (0..100).filter(|_| has_winner(1.5)).count();
            println!(
                "{objective:?}: a false winner in {winners} of 1000; half as much again is found in {found} of 100"
            );
            assert!(winners <= 50 && found >= 90, "{winners} {found}");
        }
    }

    #[test]
    fn few_cases_name_no_winner_and_show_no_equivalence() {
        let finding = |differences: &[f64]| fixed_test(differences, ALPHA, 0.02, (1.0, 1.0)).1;
        assert_eq!(finding(&[0.5; 5]), Finding::Undecided);
        assert_eq!(finding(&[0.5; 6]), Finding::ABetter);
        assert_eq!(finding(&[-0.01; 30]), Finding::BBetter);
        assert_eq!(finding(&[0.0; 100]), Finding::Undecided);
        assert_eq!(finding(&[0.0; 200]), Finding::Equivalent);
        assert_eq!(fixed_test(&[], ALPHA, 0.02, (1.0, 1.0)), ([-1.0, 1.0], Finding::Undecided));
    }

    #[test]
    fn a_winners_interval_holds_its_true_lead_after_few_cases() {
        let mut rng = crate::game::Rng::new("upsets");
        for (cases, strength) in [(6, 0.8), (8, 0.85), (12, 0.9), (20, 0.9), (50, 0.95)] {
            let overstates = |_: &usize| {
                let leads =
                    Vec::from_iter((0..cases).map(|_| 2.0 * f64::from(rng.chance(strength)) - 1.0));
                let tested = tournament_test(&leads, ALPHA, 0.0);
                allow_for_upsets(tested, &leads, ALPHA, 1.0).0[0] > 2.0 * strength - 1.0
            };
            let misses = (0..2000).filter(overstates).count();
            assert!(misses <= 100, "{cases} cases, won with the chance {strength}: {misses}");
        }
    }

    #[test]
    fn identical_rivals_get_a_winner_at_most_once_in_twenty() {
        let mut rng = crate::game::Rng::new("identical rivals");
        for (cases, alike) in [(10, 0.0), (20, 0.0), (20, 0.8), (100, 0.0), (100, 0.8), (50, 1.0)] {
            // With the chance `alike`, the same bot wins both seatings of a case.
            let mut lead = || {
                let first = rng.chance(0.5);
                let second = if rng.chance(alike) { first } else { rng.chance(0.5) };
                f64::from(first) + f64::from(second) - 1.0
            };
            let has_winner = |_: &usize| {
                let leads: Vec<f64> = (0..cases).map(|_| lead()).collect();
                tournament_test(&leads, ALPHA, 0.0).1 != Finding::Undecided
            };
            let winners = (0..10_000).filter(has_winner).count();
            println!("{cases} cases, {alike} alike: a winner in {winners} of 10,000");
            assert!(winners <= 500, "{cases} cases, {alike} alike: {winners}");
        }
    }

    #[test]
    fn identical_bots_seldom_get_a_winner_from_a_fixed_number_of_cases() {
        let mut rng = crate::game::Rng::new("fixed comparisons");
        // Mostly middling, and now and then a failure.
        let mut score =
            || if rng.chance(0.1) { 0.0 } else { 0.25 + rng.below(1001) as f64 / 2000.0 };
        let has_winner = |_: &usize| {
            let differences: Vec<f64> = (0..50).map(|_| score() - score()).collect();
            fixed_test(&differences, ALPHA, 0.0, (1.0, 1.0)).1 != Finding::Undecided
        };
        let winners = (0..2000).filter(has_winner).count();
        println!("a winner in {winners} of 2000");
        // The test is exact at 100, and 30 is three standard deviations of the simulation.
        assert!((70..=130).contains(&winners), "{winners}");
    }
}
