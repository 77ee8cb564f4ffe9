//! Standings and statistics, as pure functions of a run.

mod benchmark;
mod breakdown;
pub(crate) mod class;
mod comparison;
mod groups;
mod history;
mod overall;
mod rating;
mod sandboxes;
mod sequential;
mod standings;
mod statistics;
mod table;
mod tournament;

pub(crate) use benchmark::Benchmark;
pub(crate) use comparison::{Comparison, Race};
pub(crate) use history::{Change, History, Row as HistoryRow};
pub(crate) use overall::Overall;
pub(crate) use sequential::Finding;
pub(crate) use standings::{Standing, standings};
pub(crate) use statistics::{Interval, Spread};
pub(crate) use table::ScoreTable;
pub(crate) use tournament::{Tally, TournamentResults};

/// Ranks from 1 for scores in which higher is better. Ties share a rank, and the next is skipped.
fn ranks(scores: &[Option<f64>]) -> Vec<Option<usize>> {
    // Equal scores that were added up in another order can differ in their last digits.
    let is_above = |other: f64, own: f64| other - own > 1e-12 * own.abs().max(1.0);
    let rank =
        |own: f64| 1 + scores.iter().flatten().filter(|&&other| is_above(other, own)).count();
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
}
