//! A benchmark's scores by kind of case.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::Value;

use super::{Interval, ScoreTable};
use crate::run::{Place, Run};

/// A figure with more different numbers than this is grouped into ranges.
const MOST_SINGLE_VALUES: usize = 6;
const RANGES: usize = 5;
/// The group of the cases that lack the property.
const NONE: &str = "none";

/// The scores by a property of the cases, or by a figure that the programs reported.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Breakdown {
    pub property: String,
    pub kinds: Vec<CaseKind>,
}

/// The cases that share a value of the property.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct CaseKind {
    pub value: String,
    pub cases: usize,
    pub programs: Vec<MeanScore>,
    /// The mean raw score of the first program's accepted matches.
    #[serde(skip)]
    pub raw_score: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct MeanScore {
    pub name: String,
    pub score: f64,
    pub score_interval: Interval,
    /// Whether the program has a score on any of these cases.
    #[serde(skip)]
    pub is_scored: bool,
}

impl Breakdown {
    /// Whether no case has the property, which is likely a slip in its name.
    pub(crate) fn is_void(&self) -> bool {
        matches!(&self.kinds[..], [only] if only.value == NONE)
    }
}

/// `names` are those of the table's rows.
pub(super) fn breakdown(
    run: &Run,
    property: &str,
    table: &ScoreTable,
    names: &[String],
) -> io::Result<Breakdown> {
    let (mut numbers, mut words) = (Vec::new(), BTreeMap::<_, Vec<usize>>::new());
    for case in 0..table.cases() {
        let word = match value_of(run, property, case)? {
            None => continue,
            Some(Value::String(word)) => word,
            Some(number) => {
                numbers.extend(number.as_f64().map(|number| (number, case)));
                continue;
            }
        };
        // Words are sorted by the numbers in them, so that 5x5 comes before 10x10.
        let parts = word.split(|character: char| !character.is_ascii_digit() && character != '.');
        let order: Vec<u64> =
            parts.filter_map(|part| part.parse().ok().map(f64::to_bits)).collect();
        words.entry((order, word)).or_default().push(case);
    }
    let words = words.into_iter().map(|((_, word), cases)| (word, cases));
    let kinds = ranges(numbers).into_iter().chain(words).map(|(value, cases)| {
        let programs = names.iter().enumerate().map(|(entry, name)| {
            let values = Vec::from_iter(cases.iter().filter_map(|&case| table.value(entry, case)));
            let (score, score_interval) = table.estimate(&values);
            MeanScore { name: name.clone(), score, score_interval, is_scored: !values.is_empty() }
        });
        let raw_score = names.first().and_then(|_| table.raw_score_on(0, cases.iter().copied()));
        CaseKind { value, cases: cases.len(), programs: programs.collect(), raw_score }
    });
    Ok(Breakdown { property: property.to_owned(), kinds: kinds.collect() })
}

/// A case's own property, or else the first program's figure. `None` if the case is not played yet.
fn value_of(run: &Run, property: &str, case: usize) -> io::Result<Option<Value>> {
    let entries = 0..run.plan.tasks[0].entries.len();
    let mut value = None;
    for summary in entries.filter_map(|entry| run.result(Place { task: 0, entry, case })) {
        let mut played = run.played(summary)?;
        let own = played.properties.remove(property).map(Value::from);
        let figure =
            played.result.seats().iter().find_map(|seat| seat.result.figures.get(property));
        if let Some(found) = own.or(figure.cloned()) {
            return Ok(Some(found));
        }
        value = Some(NONE.into());
    }
    Ok(value)
}

/// Groups cases by their numbers, into ranges of about equally many. Equal numbers stay together.
fn ranges(mut numbers: Vec<(f64, usize)>) -> Vec<(String, Vec<usize>)> {
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let runs: Vec<_> = numbers.chunk_by(|a, b| a.0 == b.0).collect();
    let (mut groups, mut before) = (BTreeMap::<usize, Vec<(f64, usize)>>::new(), 0);
    for &run in &runs {
        let is_single = runs.len() <= MOST_SINGLE_VALUES;
        groups
            .entry(if is_single { before } else { before * RANGES / numbers.len() })
            .or_default()
            .extend(run);
        before += run.len();
    }
    let named = groups.into_values().map(|group| {
        let (low, high) = (group[0].0, group[group.len() - 1].0);
        let name = if low == high { low.to_string() } else { format!("{low} to {high}") };
        (name, group.into_iter().map(|(_, case)| case).collect())
    });
    named.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_numbers_become_ranges_and_few_stay_single() {
        let names = |numbers: &[i32]| {
            let groups = ranges(numbers.iter().map(|&number| (number.into(), 0)).collect());
            groups
                .into_iter()
                .map(|(name, cases)| format!("{name}: {}", cases.len()))
                .collect::<Vec<_>>()
        };
        assert_eq!(names(&[3, -1, 3, 20]), ["-1: 1", "3: 2", "20: 1"]);
        assert_eq!(
            names(&[1, 1, 1, 1, 2, 3, 4, 5, 6, 70]),
            ["1: 4", "2 to 3: 2", "4 to 5: 2", "6 to 70: 2"]
        );
    }
}
