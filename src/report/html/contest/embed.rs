//! Puts as many replays in the page as a fixed amount of reading allows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use serde::Serialize;

use super::matches::{Selection, is_failure, worst_cases};
use crate::game::Games;
use crate::process::map_on_all_cores;
use crate::report::Report;
use crate::report::html::page::Page;
use crate::report::html::replay::Replay;
use crate::report::model::{ReplaySource, TOO_LARGE};
use crate::run::Place;

/// How many transcripts may be read, and their size once decompressed: in all, and of one.
#[derive(Clone, Copy)]
struct Allowance {
    tries: usize,
    bytes: usize,
    largest: usize,
}

/// The allowance for first failures and the largest differences. What they use counts against
/// `OTHERS` too.
const ESSENTIAL: Allowance = Allowance { tries: 3000, bytes: 96 << 20, largest: 16 << 20 };
const OTHERS: Allowance = Allowance { tries: 1000, bytes: 8 << 20, largest: 1 << 20 };
/// The share of a task's room that failures get before any other match does.
const FAILURES_FIRST: f64 = 0.6;
/// How many of each pair's differences are essential, and how many programs are paired.
const LARGEST_DIFFERENCES: usize = 10;
const PAIRED_PROGRAMS: usize = 8;

/// Transcripts up to this size are read ahead on all cores. Even the most that may be tried will fit.
const SHORT: usize = OTHERS.bytes / OTHERS.tries;

/// What became of the replays.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Embedding {
    count: usize,
    /// Whether the page ran out of room before it had tried every match.
    is_full: bool,
    /// Why a replay that was tried is not in the page, by its id.
    faults: BTreeMap<String, &'static str>,
}

/// A match by its task's place in the page, its entry's place in the standings, and its case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spot {
    task: usize,
    row: usize,
    case: usize,
}

struct Embedder<'a, 'page> {
    page: &'a mut Page<'page>,
    report: &'a Report<'a>,
    games: &'a Games,
    selections: &'a [Selection<'a>],
    tried: HashSet<Spot>,
    /// The two best matches on a task's case.
    leaders: HashMap<(usize, usize), Vec<Spot>>,
    /// Replays that have been read already, each with the size of its transcript.
    read_ahead: HashMap<Spot, (Replay, usize)>,
    bytes_read: usize,
    embedding: Embedding,
}

pub(super) fn add_replays(
    page: &mut Page<'_>,
    report: &Report<'_>,
    games: &Games,
    selections: &[Selection<'_>],
) -> io::Result<Embedding> {
    let (tried, leaders, read_ahead, embedding) = Default::default();
    let mut embedder = Embedder {
        page,
        report,
        games,
        selections,
        tried,
        leaders,
        read_ahead,
        bytes_read: 0,
        embedding,
    };
    let essentials = (0..selections.len()).map(|task| embedder.essentials(task)).collect();
    for spot in in_turns(essentials) {
        if embedder.used_of(ESSENTIAL) < 1.0 {
            embedder.add(spot, ESSENTIAL)?;
        }
    }
    let wishes: Vec<_> = (0..selections.len()).map(|task| embedder.wishes(task)).collect();
    embedder.read_ahead(&in_turns(wishes.iter().map(|lists| lists.concat()).collect()));
    // Each task has a share of its own, so that long matches do not crowd out another's short ones.
    let share = |tasks: f64| tasks / selections.len() as f64;
    for (task, [failures, others]) in wishes.iter().enumerate() {
        embedder.add_while_under(share(task as f64 + FAILURES_FIRST), failures)?;
        embedder.add_while_under(share(task as f64 + 1.0), others)?;
        embedder.add_while_under(share(task as f64 + 1.0), failures)?;
    }
    for spots in wishes.iter().flatten() {
        embedder.add_while_under(1.0, spots)?;
    }
    let is_full = wishes.iter().flatten().flatten().any(|spot| !embedder.tried.contains(spot));
    Ok(Embedding { is_full, ..embedder.embedding })
}

fn source_of(report: &Report<'_>, place: Place) -> io::Result<Option<ReplaySource>> {
    Ok(if report.lists(place) { report.shown(place)?.replay } else { None })
}

/// The first of each list, then the second of each, and so on.
fn in_turns<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut items: Vec<_> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    items.sort_by_key(|(turn, _)| *turn);
    items.into_iter().map(|(_, item)| item).collect()
}

impl Embedder<'_, '_> {
    fn place(&self, Spot { task, row, case }: Spot) -> Place {
        let task = self.selections[task].task;
        task.place(&task.entries[row], case)
    }

    fn may_show(&self, spot: Spot) -> bool {
        let place = self.place(spot);
        !self.report.hides(place.task, place.case) && self.report.lists(place)
    }

    /// Each entry's first failure that may be shown, then a benchmark's largest differences.
    fn essentials(&self, task: usize) -> Vec<Spot> {
        let rows = 0..self.selections[task].task.entries.len();
        let failures = rows.clone().filter_map(|row| {
            self.spots(task, row).find(|&spot| is_failure(self.report, self.place(spot)))
        });
        let paired = rows.take(if self.report.benchmark().is_some() { PAIRED_PROGRAMS } else { 0 });
        let pairs = paired.flat_map(|b| (0..b).map(move |a| [a, b]));
        let differences = pairs.map(|pair| self.largest_differences(task, pair)).collect();
        failures.chain(in_turns(differences).into_iter().flatten()).collect()
    }

    /// The cases of the scatter plot on which two programs differ most.
    fn largest_differences(&self, task: usize, rows: [usize; 2]) -> Vec<[Spot; 2]> {
        let lead = |pair: [Spot; 2]| {
            let [a, b] = pair.map(|spot| self.place(spot));
            self.report.scores(a.task).lead(a.entry, b.entry, a.case)
        };
        let cases = self.selections[task].cases.iter().take(self.selections[task].leading);
        let pairs = cases.map(|&case| rows.map(|row| Spot { task, row, case }));
        let mut pairs: Vec<_> = pairs
            .filter(|pair| pair.iter().all(|&spot| self.may_show(spot)))
            .filter_map(|pair| Some((lead(pair)?.abs(), pair)))
            .filter(|(difference, _)| *difference > 0.0)
            .collect();
        pairs.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        pairs.into_iter().take(LARGEST_DIFFERENCES).map(|(_, pair)| pair).collect()
    }

    /// The matches of one entry that may be shown, in case order.
    fn spots(&self, task: usize, row: usize) -> impl Iterator<Item = Spot> {
        let spots = self.selections[task].cases.iter().map(move |&case| Spot { task, row, case });
        spots.filter(|&spot| self.may_show(spot))
    }

    /// A task's failures and a benchmark's worst cases, and then the rest. Entries take turns.
    fn wishes(&self, task: usize) -> [Vec<Spot>; 2] {
        let entries = self.selections[task].task.entries.iter().enumerate();
        let lists = entries.map(|(row, standing)| {
            self.spots(task, row).partition(|&spot| {
                is_failure(self.report, self.place(spot))
                    || worst_cases(standing).contains(&spot.case)
            })
        });
        let (failures, others) = lists.unzip();
        [failures, others].map(in_turns)
    }

    /// The share of an allowance that is gone.
    fn used_of(&self, allowance: Allowance) -> f64 {
        let tries = self.tried.len() as f64 / allowance.tries as f64;
        tries.max(self.bytes_read as f64 / allowance.bytes as f64)
    }

    /// Adds each match with the best other match on its case, so that it can be played side by side.
    fn add_while_under(&mut self, share: f64, spots: &[Spot]) -> io::Result<()> {
        for &spot in spots {
            if self.used_of(OTHERS) >= share {
                break;
            }
            self.add(spot, OTHERS)?;
            if let Some(rival) = self.best_rival(spot) {
                self.add(rival, OTHERS)?;
            }
        }
        Ok(())
    }

    fn best_rival(&mut self, spot: Spot) -> Option<Spot> {
        let key = (spot.task, spot.case);
        if !self.leaders.contains_key(&key) {
            let rows = 0..self.selections[spot.task].task.entries.len();
            let spots = rows.map(|row| Spot { row, ..spot }).filter(|&spot| self.may_show(spot));
            let score = |spot| Some((self.report.raw_score(self.place(spot))?, spot));
            let mut scored: Vec<_> = spots.filter_map(score).collect();
            scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            self.leaders.insert(key, scored.iter().take(2).map(|&(_, spot)| spot).collect());
        }
        self.leaders[&key].iter().copied().find(|&leader| leader != spot)
    }

    fn read_ahead(&mut self, spots: &[Spot]) {
        let untried = spots.iter().filter(|spot| !self.tried.contains(spot)).take(OTHERS.tries);
        let places = Vec::from_iter(untried.map(|&spot| (spot, self.place(spot))));
        let (report, games) = (self.report, self.games);
        let read = map_on_all_cores(&places, |&(spot, place)| {
            let source = source_of(report, place).ok()??;
            Some((spot, source.read_up_to(games, SHORT, OTHERS.largest).ok()?))
        });
        self.read_ahead = read.into_iter().flatten().collect();
    }

    fn add(&mut self, spot: Spot, allowance: Allowance) -> io::Result<()> {
        if !self.tried.insert(spot) {
            return Ok(());
        }
        let read = match self.read_ahead.remove(&spot) {
            Some(read) => Ok(read),
            None => match source_of(self.report, self.place(spot))? {
                Some(source) => source.read(self.games, allowance.largest),
                None => return Ok(()),
            },
        };
        let id = format!("replay-{}-{}-{}", spot.task, spot.row, spot.case + 1);
        match read {
            Ok((replay, bytes)) => {
                self.bytes_read += bytes;
                self.embedding.count += 1;
                self.page.data(&id, &replay)
            }
            Err(fault) => {
                // A transcript that was only decompressed cost far less than one that was parsed.
                self.bytes_read += if fault == TOO_LARGE { allowance.largest / 16 } else { 0 };
                self.embedding.faults.insert(id, fault);
                Ok(())
            }
        }
    }
}
