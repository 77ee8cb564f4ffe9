//! Chooses among a tournament's matches, where a page has no room for them all.

use std::collections::HashMap;
use std::io;

use super::{Report, Shown};
use crate::game::Verdict;
use crate::run::Pairing;

/// Some of a tournament's matches, each with its case, in the order of the cases.
pub(crate) struct Sample<'a> {
    pub matches: Vec<(usize, Shown<'a>)>,
    /// Whether none was left out for lack of room.
    pub is_whole: bool,
}

/// What a match says of two of its entries, of which the first did no better than the second.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    entries: [usize; 2],
    is_draw: bool,
    /// The first entry's verdict. A run may keep only the transcripts of failures.
    verdict: Verdict,
    is_hidden: bool,
}

impl<'a> Report<'a> {
    /// Up to `room` of the matches in which all of `entries` play. The kinds of result take turns,
    /// so that a single loss among a thousand wins is kept.
    pub(crate) fn sample_of_matches(
        &self,
        task: usize,
        entries: &[usize],
        room: usize,
    ) -> io::Result<Sample<'a>> {
        let cases = 0..self.tasks[task].case_count;
        let all = cases.flat_map(|case| self.pairings_with(task, case, entries));
        let (mut seen, mut chosen, mut count) = (HashMap::<Kind, usize>::new(), Vec::new(), 0);
        let keep_earliest_turns = |chosen: &mut Vec<((usize, bool), usize, Pairing)>| {
            chosen.sort_by_key(|&(turn, position, _)| (turn, position));
            chosen.truncate(room);
        };
        for pairing in all {
            let kinds = self.kinds_of(&pairing).into_iter();
            let kinds = kinds.filter(|kind| entries.iter().all(|one| kind.entries.contains(one)));
            let turn =
                kinds.map(|kind| *seen.entry(kind).and_modify(|n| *n += 1).or_default()).min();
            chosen.push(((turn.unwrap_or(0), self.hides(task, pairing.case)), count, pairing));
            count += 1;
            if chosen.len() > 2 * room {
                keep_earliest_turns(&mut chosen);
            }
        }
        keep_earliest_turns(&mut chosen);
        chosen.sort_by_key(|&(_, position, _)| position);
        let shown = chosen.iter().map(|(.., one)| Ok((one.case, self.shown_match(one)?)));
        Ok(Sample { matches: shown.collect::<io::Result<_>>()?, is_whole: count <= room })
    }

    fn kinds_of(&self, pairing: &Pairing) -> Vec<Kind> {
        let seats = Vec::from_iter(pairing.entries.iter().zip(self.run.seats_of(pairing)));
        let pairs = seats.iter().flat_map(|own| seats.iter().map(move |rival| (own, rival)));
        let no_better = pairs.filter(|((a, own), (b, rival))| a != b && own.rank >= rival.rank);
        let kinds = no_better.map(|((a, own), (b, rival))| Kind {
            entries: [**a, **b],
            is_draw: own.rank == rival.rank,
            verdict: own.verdict,
            is_hidden: self.hides(pairing.task, pairing.case),
        });
        kinds.collect()
    }
}
