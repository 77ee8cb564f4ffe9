//! A test of paired differences that may be looked at after every case.
//!
//! It bets against each claim about the mean difference. While the claim is true the bettor's wealth
//! is a non-negative supermartingale, so by Ville's inequality it reaches 1/p with chance at most p.
//! The stakes are the "aGRAPA" ones of Waudby-Smith and Ramdas, arXiv:2010.09686.

use serde::Serialize;

use super::Interval;

/// What a comparison of A with B has found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Finding {
    ABetter,
    BBetter,
    Equivalent,
    Undecided,
}

/// The largest share of its wealth that one bet can lose.
const MOST_AT_RISK: f64 = 0.75;

/// Running estimates of the differences, which begin as for a fair coin.
#[derive(Debug, Clone, Copy)]
struct Estimate {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Estimate {
    const PRIOR: Self = Self { count: 1.0, sum: 0.0, squares: 1.0 };

    fn add(&mut self, difference: f64) {
        self.count += 1.0;
        self.sum += difference;
        self.squares += (difference - self.sum / self.count).powi(2);
    }
}

/// A bet that the mean difference is beyond `threshold`: above it if `sign` is 1, below if -1.
#[derive(Debug, Clone, Copy)]
struct Bet {
    threshold: f64,
    sign: f64,
    /// The bettor's wealth, scaled so that 1 is enough to prove the bet.
    wealth: f64,
}

impl Bet {
    fn new(threshold: f64, sign: f64, alpha: f64) -> Self {
        Self { threshold, sign, wealth: alpha / 2.0 }
    }

    fn is_won(&self) -> bool {
        self.wealth >= 1.0
    }

    /// `before` must not have seen `difference`.
    fn settle(&mut self, before: Estimate, difference: f64) {
        let edge = self.sign * (before.sum / before.count - self.threshold);
        if edge > 0.0 && !self.is_won() {
            let worst_loss = 1.0 + self.sign * self.threshold;
            let stake = (edge / (before.squares / before.count + edge * edge))
                .min(MOST_AT_RISK / worst_loss.max(1e-3));
            self.wealth *= 1.0 + stake * self.sign * (difference - self.threshold);
        }
    }
}

/// Decides between two programs from differences of their scores, each from -1 to 1.
#[derive(Debug, Clone)]
pub(super) struct Test {
    estimate: Estimate,
    /// Above 0, below 0, above minus the tolerance, and below the tolerance.
    bets: [Bet; 4],
}

impl Test {
    pub(super) fn new(alpha: f64, tolerance: f64) -> Self {
        let claims = [(0.0, 1.0), (0.0, -1.0), (-tolerance, 1.0), (tolerance, -1.0)];
        Self {
            estimate: Estimate::PRIOR,
            bets: claims.map(|(threshold, sign)| Bet::new(threshold, sign, alpha)),
        }
    }

    /// Takes the next case's difference, unless it has decided already.
    pub(super) fn add(&mut self, difference: f64) {
        if self.finding() == Finding::Undecided {
            self.bets.iter_mut().for_each(|bet| bet.settle(self.estimate, difference));
            self.estimate.add(difference);
        }
    }

    pub(super) fn finding(&self) -> Finding {
        match self.bets.map(|bet| bet.is_won()) {
            [true, ..] => Finding::ABetter,
            [_, true, ..] => Finding::BBetter,
            [_, _, true, true] => Finding::Equivalent,
            _ => Finding::Undecided,
        }
    }
}

/// The mean differences that no bet has ruled out, on a grid that holds 0 and the tolerance.
pub(super) fn interval(differences: &[f64], alpha: f64, tolerance: f64) -> Interval {
    let mut grid: Vec<f64> =
        (-500..=500).map(|step| f64::from(step) / 500.0).chain([-tolerance, tolerance]).collect();
    grid.sort_by(f64::total_cmp);
    let is_proved = |threshold: f64, sign: f64| {
        let (mut bet, mut estimate) = (Bet::new(threshold, sign, alpha), Estimate::PRIOR);
        differences.iter().any(|&difference| {
            bet.settle(estimate, difference);
            estimate.add(difference);
            bet.is_won()
        })
    };
    let low = grid.iter().take_while(|&&threshold| is_proved(threshold, 1.0)).last();
    let high = grid.iter().rev().take_while(|&&threshold| is_proved(threshold, -1.0)).last();
    let (low, high) = (*low.unwrap_or(&-1.0), *high.unwrap_or(&1.0));
    [low.min(high), high.max(low)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rng;

    /// The finding and the number of cases that it took, for each of some simulated comparisons.
    fn simulate(
        runs: usize,
        cases: usize,
        tolerance: f64,
        mut difference: impl FnMut(&mut Rng) -> f64,
    ) -> Vec<(Finding, usize)> {
        let mut rng = Rng::new("comparisons");
        let run = |_| {
            let mut test = Test::new(0.05, tolerance);
            let is_decided = |_: &usize| {
                test.add(difference(&mut rng));
                test.finding() != Finding::Undecided
            };
            let taken = (1..=cases).find(is_decided).unwrap_or(cases);
            (test.finding(), taken)
        };
        (0..runs).map(run).collect()
    }

    /// A score with a mean of 0.5 plus `lead`, spread evenly over 0.5.
    fn score(rng: &mut Rng, lead: f64) -> f64 {
        0.25 + lead + rng.below(1001) as f64 / 2000.0
    }

    #[test]
    fn identical_bots_get_a_winner_in_at_most_one_comparison_of_twenty() {
        let spread = simulate(2000, 1000, 0.0, |rng| score(rng, 0.0) - score(rng, 0.0));
        let all_or_nothing = simulate(2000, 1000, 0.0, |rng| {
            f64::from(rng.chance(0.5)) - f64::from(rng.chance(0.5))
        });
        for (name, runs) in [("spread scores", spread), ("scores of 0 or 1", all_or_nothing)] {
            let winners = runs.iter().filter(|run| run.0 != Finding::Undecided).count();
            println!("{name}: a winner in {winners} of 2000");
            assert!(winners <= 100, "{name}: {winners}");
        }
    }

    #[test]
    fn a_real_lead_is_found() {
        for (lead, least_found, most_cases) in
            [(0.2, 400, 40), (0.1, 400, 100), (0.05, 390, 300), (0.02, 100, 1000)]
        {
            let mut runs = simulate(400, 1000, 0.02, |rng| score(rng, lead) - score(rng, 0.0));
            runs.sort_by_key(|run| run.1);
            let found = runs.iter().filter(|run| run.0 == Finding::ABetter).count();
            println!(
                "lead {lead}: found in {found} of 400, after a median of {} cases",
                runs[200].1
            );
            assert!(found >= least_found && runs[200].1 <= most_cases, "lead {lead}");
        }
    }

    #[test]
    fn identical_bots_are_mostly_shown_within_a_wide_tolerance() {
        let mut runs = simulate(400, 1000, 0.05, |rng| score(rng, 0.0) - score(rng, 0.0));
        runs.sort_by_key(|run| run.1);
        let shown = runs.iter().filter(|run| run.0 == Finding::Equivalent).count();
        println!("equivalent in {shown} of 400, after a median of {} cases", runs[200].1);
        assert!(shown >= 370, "{shown}");
    }

    #[test]
    fn equal_scores_are_shown_equivalent_and_the_interval_agrees() {
        let [(finding, cases)] = simulate(1, 1000, 0.05, |_| 0.0)[..] else { panic!() };
        assert_eq!(finding, Finding::Equivalent);
        assert_eq!(interval(&vec![0.0; cases], 0.05, 0.05), [-0.05, 0.05]);
        assert!(interval(&vec![0.0; cases - 1], 0.05, 0.05)[1] > 0.05);
    }
}
