//! A tournament's ratings and cross table, as the page's script reads them.

use serde::Serialize;

use crate::report::View;
use crate::report::sections::tournament::remarks;
use crate::score::{Interval, Tally};
use crate::text::visible;

/// The columns of the cross table, which has a row for every entry.
const MOST_RIVALS: usize = 40;

#[derive(Serialize)]
pub(super) struct Tournament {
    matches: usize,
    rows: Vec<Rated>,
    rivals: Vec<String>,
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct Rated {
    name: String,
    group: Option<usize>,
    elo: Option<f64>,
    interval: Option<Interval>,
    tally: [usize; 3],
    against: Vec<Option<[usize; 3]>>,
}

impl Tournament {
    pub(super) fn new(view: &View<'_>, task: usize) -> Option<Self> {
        let (plan, results) = (&view.run.plan.tasks[task], view.tables[task].tournament.as_ref()?);
        let name = |entry: usize| visible(&plan.entries[entry].name);
        let counts = |tally: Tally| [tally.wins, tally.draws, tally.losses];
        let rivals = Vec::from_iter(view.ranked(task).take(MOST_RIVALS));
        let rows = view.standings(task).map(|row| Rated {
            name: name(row.entry),
            group: results.group(row.entry),
            elo: results.elo(row.entry),
            interval: results.ratings[row.entry].and_then(|rating| rating.interval),
            tally: counts(results.tallies[row.entry]),
            against: rivals
                .iter()
                .map(|&rival| results.against(row.entry, rival).map(counts))
                .collect(),
        });
        Some(Self {
            matches: view.pairings(task).count(),
            rows: rows.collect(),
            rivals: rivals.iter().copied().map(name).collect(),
            remarks: remarks(view, task, results),
        })
    }
}
