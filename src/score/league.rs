//! Chooses a league's next round: the matches whose results teach most about the order.
//!
//! The order of two entries is in doubt as far as the gap between their ratings lies within its own
//! error. The league's doubt is the sum of the variances of all gaps, each weighted by that. A duel
//! lowers these variances by an amount that is known before its result is, so a round takes, one
//! after another, the duels that lower the doubt most.
//!
//! This file uses only `rating`, so that the benchmark can include both.

use std::collections::HashSet;

use super::rating::{Cholesky, Duel, PRIOR, dot, estimate};

/// A choice takes time by the cube of the entries, so a larger field is cut into divisions by rating.
const LARGEST_DIVISION: usize = 100;
const SHORTEST_ROUND: usize = 16;

/// Entries that meet on one case, once in each rotation of their seats.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Meeting {
    pub case: usize,
    /// In rising order.
    pub entries: Vec<usize>,
}

pub(crate) struct League {
    /// For each entry, whether it can play.
    pub can_play: Vec<bool>,
    /// How many seats the matches of each case have.
    pub seats: Vec<usize>,
    /// Each meeting so far, whether or not it gave a result.
    pub meetings: HashSet<Meeting>,
    pub duels: Vec<Duel>,
}

impl League {
    /// The round is short enough for its results to steer the next. It stops once it has `most_matches`,
    /// and is empty only if no division has a table for which a case is new.
    pub(crate) fn next_round(mut self, most_matches: usize) -> Vec<Meeting> {
        let mut divisions = self.divisions();
        let mut counts = vec![0; self.can_play.len()];
        self.duels.iter().flat_map(|duel| duel.entries).for_each(|one| counts[one as usize] += 1);
        let members = divisions.iter().flat_map(|division| &division.members);
        let fewest_duels = members.clone().map(|&entry| counts[entry]).min().unwrap_or(0);
        let length = members.count().max(SHORTEST_ROUND).max(fewest_duels / 2).min(most_matches);
        let mut bests = Vec::from_iter(divisions.iter().map(Division::best_pair));
        let (mut round, mut matches) = (Vec::new(), 0);
        while matches < length
            && let Some((_, (at, pair))) = highest(
                bests
                    .iter()
                    .enumerate()
                    .filter_map(|(at, best)| best.map(|(worth, pair)| (worth, (at, pair)))),
            )
        {
            match self.seat(&mut divisions[at], pair) {
                Some(meeting) => {
                    matches += meeting.entries.len();
                    self.meetings.insert(meeting.clone());
                    round.push(meeting);
                }
                None => divisions[at].is_spent[pair[0]][pair[1]] = true,
            }
            bests[at] = divisions[at].best_pair();
        }
        round
    }

    fn divisions(&self) -> Vec<Division> {
        /// How far the borders move from round to round, so that no two neighbours stay apart.
        const SWAY: usize = 20;
        let strengths = estimate(self.can_play.len(), &self.duels);
        let mut order = Vec::from_iter((0..strengths.len()).filter(|&entry| self.can_play[entry]));
        order.sort_by(|&a, &b| strengths[a].total_cmp(&strengths[b]));
        let (count, shift) =
            (order.len().div_ceil(LARGEST_DIVISION), self.meetings.len() * 7 % (2 * SWAY + 1));
        let border = |at: usize| match at * order.len() / count {
            end if at == 0 || at == count => end,
            even => even + shift - SWAY,
        };
        let members = |at: usize| order[border(at)..border(at + 1)].to_vec();
        (0..count).map(|at| Division::new(members(at), &strengths, &self.duels)).collect()
    }

    /// Seats two members of a division on a case that is new to their table. A larger table also gets
    /// those from whom the two can learn most.
    fn seat(&self, division: &mut Division, [a, b]: [usize; 2]) -> Option<Meeting> {
        let worth = |other: usize| division.worth(a, other) + division.worth(b, other);
        let mut order =
            Vec::from_iter((0..division.members.len()).filter(|one| ![a, b].contains(one)));
        order.sort_by(|&x, &y| worth(y).total_cmp(&worth(x)));
        order.splice(0..0, [a, b]);
        // Each pair starts at a case of its own, so that the league uses all the cases alike.
        let ([first, second], cases) = ([a, b].map(|one| division.members[one]), self.seats.len());
        let start = (first + second) * 7 + first * second;
        let meeting = (start..start + cases).map(|case| case % cases).find_map(|case| {
            let table = order.get(..self.seats[case])?;
            let mut entries = Vec::from_iter(table.iter().map(|&one| division.members[one]));
            entries.sort_unstable();
            Some(Meeting { case, entries }).filter(|new| !self.meetings.contains(new))
        })?;
        let size = meeting.entries.len();
        pairs(size).for_each(|[x, y]| division.expect(order[x], order[y], size));
        Some(meeting)
    }
}

fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|b| (0..b).map(move |a| [a, b]))
}

/// The first of the items with the highest value.
fn highest<T>(valued: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    valued.reduce(|best, next| if next.0 > best.0 { next } else { best })
}

/// What one duel adds to one over the variance of the gap between its entries.
fn information(gap: f64) -> f64 {
    let chance = 1.0 / (1.0 + gap.exp());
    chance * (1.0 - chance)
}

type Matrix = Vec<Vec<f64>>;

/// For a covariance, the variance of the gap between two entries.
fn across(matrix: &Matrix, a: usize, b: usize) -> f64 {
    matrix[a][a] + matrix[b][b] - 2.0 * matrix[a][b]
}

/// Entries of close ratings. Its tables go by their places among the members.
struct Division {
    members: Vec<usize>,
    /// The [`information`] of a duel of each two members.
    informations: Matrix,
    /// Of the members' strengths, given all others', and counting the duels that the round has so far.
    covariance: Matrix,
    /// `C W C`, for the covariance `C` and the matrix `W` that sums the weighted variances of all gaps.
    influence: Matrix,
    /// The pairs that have met on every case.
    is_spent: Vec<Vec<bool>>,
}

impl Division {
    fn new(members: Vec<usize>, strengths: &[f64], duels: &[Duel]) -> Self {
        let (size, mut places) = (members.len(), vec![None; strengths.len()]);
        members.iter().enumerate().for_each(|(place, &entry)| places[entry] = Some(place));
        let mut curvature =
            Vec::from_iter((0..size).map(|row| [vec![0.0; row], vec![PRIOR]].concat()));
        for [a, b] in duels.iter().map(|duel| duel.entries.map(|entry| entry as usize)) {
            if places[a].or(places[b]).is_some() {
                let weight = information(strengths[a] - strengths[b]);
                places[a].iter().chain(&places[b]).for_each(|&own| curvature[own][own] += weight);
                places[a]
                    .zip(places[b])
                    .into_iter()
                    .for_each(|(a, b)| curvature[a.max(b)][a.min(b)] -= weight);
            }
        }
        let covariance = Cholesky::new(curvature).inverse();
        let gap = |a: usize, b: usize| strengths[members[a]] - strengths[members[b]];
        let table = |cell: &dyn Fn(usize, usize) -> f64| -> Matrix {
            (0..size).map(|row| (0..size).map(|column| cell(row, column)).collect()).collect()
        };
        let mut weights = vec![vec![0.0; size]; size];
        for [a, b] in pairs(size) {
            let weight = weight_of_gap(gap(a, b), across(&covariance, a, b));
            (weights[a][b], weights[b][a]) = (-weight, -weight);
            weights[a][a] += weight;
            weights[b][b] += weight;
        }
        // All these matrices are symmetric, so a row can stand for a column.
        let half = table(&|row, column| dot(&covariance[row], &weights[column]));
        let influence = table(&|row, column| dot(&half[row], &covariance[column]));
        let informations = table(&|a, b| information(gap(a, b)));
        Self {
            informations,
            covariance,
            influence,
            is_spent: vec![vec![false; size]; size],
            members,
        }
    }

    /// How much one more duel of two members lowers the doubt.
    fn worth(&self, a: usize, b: usize) -> f64 {
        let information = self.informations[a][b];
        information * across(&self.influence, a, b)
            / (1.0 + information * across(&self.covariance, a, b))
    }

    fn best_pair(&self) -> Option<(f64, [usize; 2])> {
        let open = pairs(self.members.len()).filter(|&[a, b]| !self.is_spent[a][b]);
        highest(open.map(|[a, b]| (self.worth(a, b), [a, b])))
    }

    /// Counts duels that are yet to be played, by the formula of Sherman and Morrison.
    fn expect(&mut self, a: usize, b: usize, duels: usize) {
        let information = duels as f64 * self.informations[a][b];
        let share = information / (1.0 + information * across(&self.covariance, a, b));
        let both = share * share * across(&self.influence, a, b);
        let difference = |matrix: &Matrix| Vec::from_iter(matrix.iter().map(|row| row[a] - row[b]));
        let (moves, pulls) = (difference(&self.covariance), difference(&self.influence));
        for row in 0..moves.len() {
            for column in 0..moves.len() {
                let product = moves[row] * moves[column];
                self.covariance[row][column] -= share * product;
                self.influence[row][column] += both * product
                    - share * (pulls[row] * moves[column] + moves[row] * pulls[column]);
            }
        }
    }
}

/// How much the variance of a gap counts: most if the gap lies within its own error.
fn weight_of_gap(gap: f64, variance: f64) -> f64 {
    /// Matches between neighbours alone would stretch the scale, and the intervals would miss the truth.
    const OF_ANY_GAP: f64 = 0.06;
    // The variance is doubled, since the gap is an estimate too.
    ((-gap * gap / (4.0 * variance)).exp() + OF_ANY_GAP) / variance.sqrt()
}
