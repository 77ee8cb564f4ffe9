//! One fit of ratings for all the versions of a tournament's programs, over all that they have played.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use super::rating::fit_chosen;
use super::tournament::duels;
use super::{HistoryRow, Rated, Tally};
use crate::game::Verdict;
use crate::run::Run;

/// Gives each row its rating, and counts its cases.
pub(super) fn rate(run: &Run, task: usize, rows: &mut [HistoryRow]) -> io::Result<()> {
    let terms = run.plan.tasks[task].terms;
    let keys = rows.iter().enumerate();
    let row_of: HashMap<_, _> =
        keys.flat_map(|(row, own)| own.version.keys(terms).map(move |key| (key, row))).collect();
    // For each row and case, whether all its matches there were accepted.
    let (mut all, mut cases) = (Vec::new(), vec![BTreeMap::<usize, bool>::new(); rows.len()]);
    for stored in run.stored_matches(task)? {
        let seated = stored.seat_keys.iter().map(|key| row_of.get(key).copied());
        let seats = Vec::from_iter(run.seats_of_stored(&stored));
        let is_scored = seats.iter().all(|seat| seat.verdict != Verdict::RefereeError);
        let Some(seated) = seated.collect::<Option<Vec<usize>>>().filter(|_| is_scored) else {
            continue;
        };
        for (&row, seat) in seated.iter().zip(&seats) {
            *cases[row].entry(stored.case).or_insert(true) &= seat.verdict == Verdict::Accepted;
            rows[row].starved += usize::from(seat.is_starved);
        }
        let with_others = duels(stored.case, &seated, &seats);
        all.extend(with_others.filter(|duel| duel.entries[0] != duel.entries[1]));
    }
    let mut tallies = vec![Tally::default(); rows.len()];
    for duel in &all {
        tallies[duel.entries[0] as usize].add(duel.halves);
        tallies[duel.entries[1] as usize].add(2 - duel.halves);
    }
    // The fit takes time by the cube of its entries, so it leaves out the versions that have no duel.
    let rated = Vec::from_iter((0..rows.len()).filter(|&row| tallies[row] != Tally::default()));
    for entry in all.iter_mut().flat_map(|duel| &mut duel.entries) {
        *entry = rated.partition_point(|&row| row < *entry as usize) as u32;
    }
    // Whom a version met may depend on results, by a league's choice or by `@best`.
    let ratings = Vec::from_iter(fit_chosen(rated.len(), all).into_iter().flatten());
    let is_split = BTreeSet::from_iter(ratings.iter().map(|rating| rating.group)).len() > 1;
    for (row, rating) in rated.into_iter().zip(ratings) {
        rows[row].cases = cases[row].len();
        rows[row].accepted = cases[row].values().filter(|is_accepted| **is_accepted).count();
        rows[row].rated = Some(Rated {
            elo: Some(rating.elo),
            interval: rating.interval,
            group: is_split.then_some(rating.group + 1),
            tally: tallies[row],
            against: BTreeMap::new(),
        });
    }
    Ok(())
}
