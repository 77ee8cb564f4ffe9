//! Standings and statistics, as pure functions of a run.

mod benchmark;
mod breakdown;
mod case_bests;
pub(crate) mod class;
mod comparison;
pub(crate) mod event;
mod groups;
mod history;
mod league;
pub(crate) mod marks;
mod overall;
mod rating;
mod sandboxes;
mod sequential;
mod slowest;
mod standings;
mod statistics;
mod table;
mod tournament;
mod version_ratings;

pub(crate) use benchmark::{Benchmark, Performance};
pub(crate) use breakdown::{Breakdown, CaseKind};
pub(crate) use case_bests::CaseBest;
pub(crate) use comparison::{Comparison, Race};
pub(crate) use history::{Change, History, HistoryRow, Setback};
pub(crate) use marks::Mark;
pub(crate) use overall::Overall;
pub(crate) use sequential::Finding;
pub(crate) use slowest::Slowest;
pub(crate) use standings::{Standing, points_for, standings};
pub(crate) use statistics::{Interval, Spread};
pub(crate) use table::ScoreTable;
pub(crate) use tournament::{Rated, Tally, TournamentResults, lead_of_elo, next_round};

/// Ranks from 1 for scores in which higher is better. Ties share a rank, and the next is skipped.
fn ranks(scores: &[Option<f64>]) -> Vec<Option<usize>> {
    // Binary fractions make 0.1 + 0.2 differ from 0.3 in its last digit. Whole numbers are exact.
    let is_above = |other: f64, own: f64| match other.fract() == 0.0 && own.fract() == 0.0 {
        true => other > own,
        false => other - own > 2.0 * f64::EPSILON * own.abs().min(other.abs()),
    };
    let mut sorted = Vec::from_iter(scores.iter().flatten().copied());
    sorted.sort_by(|a, b| b.total_cmp(a));
    let rank = |own: f64| 1 + sorted.partition_point(|&other| is_above(other, own));
    scores.iter().map(|score| score.map(rank)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_a_rank() {
        let scores = [Some(0.1 + 0.2), Some(1.0), None, Some(0.3), Some(0.0)];
        assert_eq!(ranks(&scores), [Some(2), Some(1), None, Some(2), Some(4)]);
    }

    #[test]
    fn scores_that_differ_never_share_a_rank() {
        for (worse, better) in
            [(1e12, 1e12 + 1.0), (9e15, 9e15 + 1.0), (1e-13, 2e-13), (1.0 - 1e-14, 1.0)]
        {
            assert_eq!(ranks(&[Some(worse), Some(better)]), [Some(2), Some(1)], "{worse}");
        }
    }

    #[test]
    fn the_order_of_the_cases_has_no_say_in_a_rank() {
        let mut rng = crate::game::Rng::new("orders");
        let mut scores = Vec::from_iter((0..5000).map(|_| rng.below(1 << 30) as f64 / 7.0));
        let as_played = statistics::mean(&scores);
        scores.sort_by(f64::total_cmp);
        assert_eq!(ranks(&[Some(as_played), Some(statistics::mean(&scores))]), [Some(1); 2]);
    }
}
