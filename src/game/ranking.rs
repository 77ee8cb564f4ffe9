//! Ranks the seats of one match.

use std::cmp::Ordering;

/// What a seat is ranked by.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct RankKey {
    /// The round in which the seat failed, if it did.
    pub failed_in: Option<u64>,
    /// The seat's points from the game or the judge, turned so that higher is better.
    pub merit: f64,
    /// The seat is ranked by its merit although it has failed.
    pub keeps_rank: bool,
}

impl RankKey {
    /// The key of a seat that has not failed.
    pub(crate) fn by_merit(merit: f64) -> Self {
        Self { failed_in: None, merit, keeps_rank: false }
    }

    pub(crate) fn failed(round: u64, merit: f64) -> Self {
        Self { failed_in: Some(round), merit, keeps_rank: false }
    }

    /// The key of a failed seat that keeps the judge's rank.
    pub(crate) fn kept(round: u64, merit: f64) -> Self {
        Self { failed_in: Some(round), merit, keeps_rank: true }
    }

    /// The round of a failure that puts the seat below those that have not failed.
    pub(crate) fn demoted_in(self) -> Option<u64> {
        self.failed_in.filter(|_| !self.keeps_rank)
    }

    /// A failed seat is below all others. Among failed seats a host's negative score counts first,
    /// and then a later failure is above an earlier one.
    fn compare(self, other: Self) -> Ordering {
        let by_merit = self.merit.partial_cmp(&other.merit).unwrap_or(Ordering::Equal);
        match (self.demoted_in(), other.demoted_in()) {
            (None, None) => by_merit,
            (None, Some(_)) => Ordering::Greater,
            (Some(_), None) => Ordering::Less,
            (Some(own), Some(theirs)) => by_merit.then(own.cmp(&theirs)),
        }
    }

    /// The seat's rank from 1 among `all`, which include the seat, and the share of its rivals that it
    /// beat.
    pub(crate) fn rank_and_score(self, all: &[Self]) -> (u32, f64) {
        let count = |order| all.iter().filter(|other| self.compare(**other) == order).count();
        let ties = count(Ordering::Equal) - 1;
        let score = (count(Ordering::Greater) as f64 + ties as f64 / 2.0) / (all.len() - 1) as f64;
        (count(Ordering::Less) as u32 + 1, score)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_rank_last_by_their_round_and_ties_share_a_rank() {
        let all = [(None, 1.0), (Some(7), 9.0), (None, 1.0), (Some(2), 9.0), (None, 5.0)]
            .map(|(failed_in, merit)| RankKey { failed_in, merit, keeps_rank: false });
        assert_eq!(
            all.map(|one| one.rank_and_score(&all)),
            [(2, 0.625), (4, 0.25), (2, 0.625), (5, 0.0), (1, 1.0)]
        );
    }
}
