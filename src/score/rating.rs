//! Bradley–Terry ratings: the strengths under which all the results together are the most likely.
//!
//! An entry of strength `a` beats one of strength `b` with the chance `1 / (1 + exp(b - a))`. This
//! file uses nothing else of the crate, so that its tests and its benchmark can include it.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Elo points in one unit of strength: 400 points are odds of 10 to 1.
pub(crate) const ELO: f64 = 400.0 / std::f64::consts::LN_10;
/// The prior is normal with a deviation of 1000 Elo, and this is one over its variance.
pub(super) const PRIOR: f64 = (ELO / 1000.0) * (ELO / 1000.0);

/// How two entries of one match finished against each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Duel {
    pub case: u32,
    pub entries: [u32; 2],
    /// The first one's result in half points: 2 for a win, 1 for a draw, 0 for a loss.
    pub halves: u8,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rating {
    pub elo: f64,
    /// Holds the true rating 95% of the time. A single case gives none.
    pub interval: Option<[f64; 2]>,
    /// Entries are in one group if a chain of matches links them. Each group has a mean of 0, so
    /// ratings compare only within one. Groups are numbered from 0, in the order of their entries.
    pub group: usize,
}

/// The rating of each entry that has played.
pub(crate) fn fit(entries: usize, mut duels: Vec<Duel>) -> Vec<Option<Rating>> {
    fit_under(PRIOR, entries, &mut duels).0
}

/// Like [`fit`], for duels that were chosen by earlier results. A lucky entry then meets stronger
/// rivals, which stretches the scale. A prior as wide as the field itself undoes that.
pub(crate) fn fit_chosen(entries: usize, mut duels: Vec<Duel>) -> Vec<Option<Rating>> {
    let (_, variance) = fit_under(PRIOR, entries, &mut duels);
    fit_under(PRIOR.max(1.0 / variance), entries, &mut duels).0
}

/// Also gives the variance of the field's strengths, with the uncertainty of each.
fn fit_under(prior: f64, entries: usize, duels: &mut [Duel]) -> (Vec<Option<Rating>>, f64) {
    // Sorted, so that even the rounding is the same in any order of play.
    duels.sort_unstable();
    let pairs = pairs(duels);
    let (strengths, information) = most_likely(prior, entries, &pairs);
    let covariance = information.inverse();
    let spreads = spreads_over_cases(duels, &strengths, &covariance);
    let groups = groups(entries, &pairs);
    let (mut squares, mut freedom) = (0.0, 0.0);
    let rating = |entry: usize| {
        let group = groups[entry]?;
        let size = groups.iter().filter(|&&other| other == Some(group)).count();
        // The variance of the group's mean is subtracted, since that mean is 0 by definition.
        let model_variance = covariance[entry][entry] - 1.0 / (prior * size as f64);
        squares += strengths[entry].powi(2) + model_variance;
        freedom += 1.0 - 1.0 / size as f64;
        let (elo, margin) = (ELO * strengths[entry], spreads[entry].margin(model_variance));
        let interval = margin.map(|margin| [elo - ELO * margin, elo + ELO * margin]);
        Some(Rating { elo, interval, group })
    };
    let ratings = (0..entries).map(rating).collect();
    (ratings, squares / freedom)
}

/// The strengths alone, to a precision that serves for choosing matches. Unlike [`fit`], this takes
/// time in proportion to the pairs that have met.
pub(super) fn estimate(entries: usize, duels: &[Duel]) -> Vec<f64> {
    const MOST_STEPS: usize = 12;
    let (pairs, mut strengths) = (pairs(duels), vec![0.0; entries]);
    for _ in 0..MOST_STEPS {
        let (slope, weights) = slope_and_weights(PRIOR, &pairs, &strengths);
        let step = solve_sparse(&pairs, &weights, slope);
        let longest = longest_change(&pairs, &step);
        advance(&mut strengths, step, longest);
        if longest < 1e-2 {
            break;
        }
    }
    strengths
}

/// Newton's step by conjugate gradients, which need no matrix.
fn solve_sparse(pairs: &[Pair], weights: &[f64], mut rest: Vec<f64>) -> Vec<f64> {
    const MOST_STEPS: usize = 40;
    let (mut solution, mut direction) = (vec![0.0; rest.len()], rest.clone());
    let mut size = dot(&rest, &rest);
    let small_enough = size * 1e-4;
    for _ in 0..MOST_STEPS {
        if size <= small_enough {
            break;
        }
        let mut image = Vec::from_iter(direction.iter().map(|part| PRIOR * part));
        for (&Pair { entries: [first, second], .. }, weight) in pairs.iter().zip(weights) {
            let pull = weight * (direction[first] - direction[second]);
            image[first] += pull;
            image[second] -= pull;
        }
        let length = size / dot(&direction, &image);
        solution.iter_mut().zip(&direction).for_each(|(sum, part)| *sum += length * part);
        rest.iter_mut().zip(image).for_each(|(rest, part)| *rest -= length * part);
        let earlier = std::mem::replace(&mut size, dot(&rest, &rest));
        let turned = direction.iter_mut().zip(&rest);
        turned.for_each(|(part, rest)| *part = rest + size / earlier * *part);
    }
    solution
}

/// All the duels of two entries, in one seating.
struct Pair {
    entries: [usize; 2],
    duels: f64,
    first_wins: f64,
}

fn pairs(duels: &[Duel]) -> Vec<Pair> {
    let mut totals = std::collections::BTreeMap::<[u32; 2], (f64, f64)>::new();
    for duel in duels {
        let (duels, first_wins) = totals.entry(duel.entries).or_default();
        *duels += 1.0;
        *first_wins += f64::from(duel.halves) / 2.0;
    }
    let pair = |(entries, (duels, first_wins)): ([u32; 2], _)| Pair {
        entries: entries.map(|entry| entry as usize),
        duels,
        first_wins,
    };
    totals.into_iter().map(pair).collect()
}

fn chance_of_first(strengths: &[f64], [first, second]: [usize; 2]) -> f64 {
    1.0 / (1.0 + (strengths[second] - strengths[first]).exp())
}

/// The slope of the likelihood, and what each pair adds to its curvature.
fn slope_and_weights(prior: f64, pairs: &[Pair], strengths: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let mut slope: Vec<f64> = strengths.iter().map(|strength| -prior * strength).collect();
    let weights = pairs.iter().map(|&Pair { entries: [first, second], duels, first_wins }| {
        let chance = chance_of_first(strengths, [first, second]);
        let surprise = first_wins - duels * chance;
        slope[first] += surprise;
        slope[second] -= surprise;
        duels * chance * (1.0 - chance)
    });
    let weights = weights.collect();
    (slope, weights)
}

/// The most that a step changes the gap between two entries that have met.
fn longest_change(pairs: &[Pair], step: &[f64]) -> f64 {
    let change = |pair: &Pair| (step[pair.entries[0]] - step[pair.entries[1]]).abs();
    pairs.iter().map(change).fold(0.0, f64::max)
}

fn advance(strengths: &mut [f64], step: Vec<f64>, longest_change: f64) {
    /// A longer step could overshoot where results are one-sided.
    const LONGEST_STEP: f64 = 2.0;
    let share = (LONGEST_STEP / longest_change).min(1.0);
    strengths.iter_mut().zip(step).for_each(|(strength, step)| *strength += share * step);
}

/// Finds the strengths by Newton's method. The matrix is the curvature of the likelihood there.
fn most_likely(prior: f64, entries: usize, pairs: &[Pair]) -> (Vec<f64>, Cholesky) {
    const MOST_STEPS: usize = 200;
    let (mut strengths, mut steps) = (vec![0.0; entries], 0);
    loop {
        let (slope, weights) = slope_and_weights(prior, pairs, &strengths);
        let mut curvature: Vec<Vec<f64>> =
            (0..entries).map(|row| [vec![0.0; row], vec![prior]].concat()).collect();
        for (&Pair { entries: [first, second], .. }, weight) in pairs.iter().zip(weights) {
            curvature[first][first] += weight;
            curvature[second][second] += weight;
            curvature[first.max(second)][first.min(second)] -= weight;
        }
        let information = Cholesky::new(curvature);
        let step = information.solve(slope);
        let longest = longest_change(pairs, &step);
        steps += 1;
        if longest < 1e-7 || steps == MOST_STEPS {
            return (strengths, information);
        }
        advance(&mut strengths, step, longest);
    }
}

/// How much an entry's strength varies from case to case.
#[derive(Clone, Copy, Default)]
struct Spread {
    /// The cases that it played.
    cases: usize,
    /// The sum of the squares of how far each case moves it.
    squares: f64,
}

/// The "sandwich" estimate with cases as clusters: matches on one case need not be independent.
fn spreads_over_cases(duels: &[Duel], strengths: &[f64], covariance: &[Vec<f64>]) -> Vec<Spread> {
    let entries = strengths.len();
    let mut spreads = vec![Spread::default(); entries];
    let (mut surprises, mut moves) = (vec![None::<f64>; entries], vec![0.0; entries]);
    for of_case in duels.chunk_by(|a, b| a.case == b.case) {
        for duel in of_case {
            let [first, second] = duel.entries.map(|entry| entry as usize);
            let surprise =
                f64::from(duel.halves) / 2.0 - chance_of_first(strengths, [first, second]);
            *surprises[first].get_or_insert(0.0) += surprise;
            *surprises[second].get_or_insert(0.0) -= surprise;
        }
        for entry in of_case.iter().flat_map(|duel| duel.entries).map(|entry| entry as usize) {
            let Some(surprise) = surprises[entry].take() else { continue };
            spreads[entry].cases += 1;
            moves
                .iter_mut()
                .zip(&covariance[entry])
                .for_each(|(sum, cell)| *sum += surprise * cell);
        }
        for (spread, moved) in spreads.iter_mut().zip(&mut moves) {
            spread.squares += std::mem::take(moved).powi(2);
        }
    }
    spreads
}

impl Spread {
    /// Half of the 95% interval. `model_variance` holds if all duels are independent.
    fn margin(self, model_variance: f64) -> Option<f64> {
        /// With this many even duels' worth of evidence, the two variances count equally.
        const EVEN_DUELS: f64 = 12.0;
        let cases = self.cases as f64;
        let student = StudentsT::new(0.0, 1.0, cases - 1.0).ok()?;
        let observed = self.squares * cases / (cases - 1.0);
        // A few cases that all go one way show no spread, and prove no certainty either.
        let doubt = EVEN_DUELS * model_variance / (1.0 + EVEN_DUELS * model_variance);
        let variance = observed + doubt * (model_variance - observed).max(0.0);
        Some(student.inverse_cdf(0.975) * variance.sqrt())
    }
}

fn groups(entries: usize, pairs: &[Pair]) -> Vec<Option<usize>> {
    let mut rivals = vec![Vec::new(); entries];
    for &Pair { entries: [first, second], .. } in pairs {
        rivals[first].push(second);
        rivals[second].push(first);
    }
    let (mut groups, mut count) = (vec![None; entries], 0);
    for start in 0..entries {
        if groups[start].is_none() && !rivals[start].is_empty() {
            let mut reached = vec![start];
            while let Some(entry) = reached.pop() {
                groups[entry] = Some(count);
                reached.append(&mut rivals[entry]);
            }
            count += 1;
        }
    }
    groups
}

/// A positive definite matrix, held as the lower triangle `L` for which it is `L` times its transpose.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Takes the rows of the matrix up to its diagonal.
    pub(super) fn new(mut rows: Vec<Vec<f64>>) -> Self {
        for index in 0..rows.len() {
            let (above, rest) = rows.split_at_mut(index);
            let row = &mut rest[0];
            substitute(above, row);
            row[index] = (row[index] - dot(&row[..index], &row[..index])).sqrt();
        }
        Self(rows)
    }

    /// The vector that the matrix takes to `target`.
    fn solve(&self, mut target: Vec<f64>) -> Vec<f64> {
        substitute(&self.0, &mut target);
        for (index, row) in self.0.iter().enumerate().rev() {
            target[index] /= row[index];
            let solved = target[index];
            target[..index].iter_mut().zip(row).for_each(|(rest, cell)| *rest -= solved * cell);
        }
        target
    }

    pub(super) fn inverse(&self) -> Vec<Vec<f64>> {
        let unit = |one: usize| (0..self.0.len()).map(|index| f64::from(index == one)).collect();
        (0..self.0.len()).map(|one| self.solve(unit(one))).collect()
    }
}

/// Solves a lower triangular system in place.
fn substitute(rows: &[Vec<f64>], target: &mut [f64]) {
    for (index, row) in rows.iter().enumerate() {
        target[index] = (target[index] - dot(&row[..index], target)) / row[index];
    }
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
