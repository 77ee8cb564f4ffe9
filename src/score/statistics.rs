//! Means, intervals and percentiles for a fixed number of cases.

use serde::Serialize;
use statrs::distribution::{Beta, ContinuousCDF, StudentsT};

/// The chance of error that intervals and tests allow.
pub(super) const ALPHA: f64 = 0.05;

/// From low to high.
pub(crate) type Interval = [f64; 2];

/// The middle of some measurements, and their slow end.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Spread {
    pub median: f64,
    pub p95: f64,
}

impl Spread {
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let median = f64::midpoint(values[last / 2], values[last.div_ceil(2)]);
        // The percentile goes by nearest rank, so that it is a value that was really measured.
        Some(Self { median, p95: values[(values.len() * 95).div_ceil(100) - 1] })
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    sum(values.iter().copied()) / values.len().max(1) as f64
}

/// Neumaier's sum, which carries each rounding error along, so that the order hardly matters.
pub(super) fn sum(values: impl Iterator<Item = f64>) -> f64 {
    let (total, lost) = values.fold((0.0, 0.0), |(total, lost): (f64, f64), value| {
        let (large, small) =
            if total.abs() >= value.abs() { (total, value) } else { (value, total) };
        (total + value, lost + (large - (total + value) + small))
    });
    if total.is_finite() { total + lost } else { total }
}

/// Student's interval for a mean, within `bounds`. With fewer than two values, the interval is `bounds`.
pub(super) fn student(values: &[f64], alpha: f64, bounds: Interval) -> Interval {
    let count = values.len() as f64;
    let Ok(distribution) = StudentsT::new(0.0, 1.0, count - 1.0) else { return bounds };
    let mean = mean(values);
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let half = distribution.inverse_cdf(1.0 - alpha / 2.0) * (variance / count).sqrt();
    [(mean - half).max(bounds[0]), (mean + half).min(bounds[1])]
}

/// The largest share of all cases that a kind can have, and still be missing from a sample by chance.
pub(super) fn unseen_share(sampled: usize, alpha: f64) -> f64 {
    1.0 - (alpha / 2.0).powf(1.0 / sampled as f64)
}

/// Whether values differ by no more than rounding does on a scale of this width.
pub(super) fn are_alike(values: &[f64], width: f64) -> bool {
    values.iter().all(|value| (value - values[0]).abs() <= 1e-9 * width)
}

/// The 95% interval of a mean of scores within `range`.
///
/// Scores that are all at its ends get the exact interval of Clopper and Pearson (Biometrika 26,
/// 1934), since Student's would claim certainty for a program that has never failed. By the same
/// reasoning, scores that are all alike leave room for a share of others at either end.
pub(super) fn score_interval(scores: &[f64], range: Interval) -> Interval {
    let [low, high] = range;
    let (count, mean) = (scores.len() as f64, mean(scores));
    if !(high - low).is_finite() || scores.iter().any(|score| !range.contains(score)) {
        // Where the range has no end, the scores' own size estimates how far off another could be.
        let reach = |end: f64| match end.is_finite() {
            true => end - mean,
            false => mean.abs().max(1.0).copysign(end),
        };
        if count < 2.0 || !are_alike(scores, reach(high) - reach(low)) {
            return student(scores, ALPHA, range);
        }
        return range.map(|end| mean + unseen_share(scores.len(), ALPHA) * reach(end));
    }
    let wins = scores.iter().filter(|score| **score == high).count() as f64;
    let quantile = |a: f64, b: f64, at: f64| Beta::new(a, b).ok().map(|beta| beta.inverse_cdf(at));
    let shares = [
        quantile(wins, count - wins + 1.0, ALPHA / 2.0).unwrap_or(0.0),
        quantile(wins + 1.0, count - wins, 1.0 - ALPHA / 2.0).unwrap_or(1.0),
    ];
    shares.map(|share| low + share * (high - low))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score_interval(scores: &[f64]) -> Interval {
        super::score_interval(scores, [0.0, 1.0])
    }

    #[track_caller]
    fn assert_near(interval: Interval, expected: Interval) {
        assert!(
            (0..2).all(|end| (interval[end] - expected[end]).abs() < 5e-4),
            "{interval:?} is not {expected:?}"
        );
    }

    #[test]
    fn intervals_agree_with_the_tables() {
        // t at 97.5% with 4 degrees of freedom is 2.776, and the standard error is 0.0707.
        assert_near(score_interval(&[0.3, 0.4, 0.5, 0.6, 0.7]), [0.3037, 0.6963]);
        assert_near(score_interval(&[1.0; 20]), [0.025f64.powf(0.05), 1.0]);
        assert_near(score_interval(&[[1.0; 5], [0.0; 5]].concat()), [0.1871, 0.8129]);
        assert_near(score_interval(&[0.5]), [0.0, 1.0]);
        // Any other score may have a chance of 16.8%, and still go unseen in 20 cases.
        assert_near(score_interval(&[0.25; 20]), [0.2079, 0.3763]);
        assert_near(super::score_interval(&[10.0; 20], [0.0, f64::INFINITY]), [8.3157, 11.6843]);
        assert_near(score_interval(&[]), [0.0, 1.0]);
    }

    #[test]
    fn intervals_stay_sound_over_very_many_cases() {
        let halves: Vec<f64> = (0..200_000).map(|case| f64::from(case % 2)).collect();
        assert_near(score_interval(&halves), [0.4978, 0.5022]);
        assert_near(student(&halves, ALPHA, [0.0, 1.0]), [0.4978, 0.5022]);
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        assert_eq!(Spread::of((1..=20).map(f64::from)), Some(Spread { median: 10.5, p95: 19.0 }));
        assert_eq!(Spread::of([7.0].into_iter()), Some(Spread { median: 7.0, p95: 7.0 }));
        assert_eq!(Spread::of([].into_iter()), None);
    }
}
