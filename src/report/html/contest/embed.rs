//! Puts as many replays in the page as a fixed amount of reading allows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;

use super::matches::{Selection, is_failure, worst_cases};
use crate::game::Games;
use crate::report::View;
use crate::report::html::page::Page;
use crate::report::html::replay::Replay;
use crate::run::Place;
use crate::text::visible;
use crate::transcript::{Reader, Timeline};

const MOST_TRIES: usize = 1000;
/// Of transcripts once they are decompressed: in all, and of one.
const MOST_BYTES: usize = 8 << 20;
const LARGEST_TRANSCRIPT: usize = 1 << 20;
/// What it counts as to decompress one that turns out too large, which is far less than parsing it.
const COST_OF_TOO_LARGE: usize = LARGEST_TRANSCRIPT / 16;
/// The share of a task's room that failures get before any other match does.
const FAILURES_FIRST: f64 = 0.6;

const TOO_LARGE: &str = "the match is too large";
const MISSING: &str = "its transcript is missing";
const DAMAGED: &str = "its transcript cannot be read";

/// What became of the replays.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Embedding {
    count: usize,
    is_full: bool,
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
    view: &'a View<'a>,
    games: &'a Games,
    selections: &'a [Selection],
    tried: HashSet<Spot>,
    /// The two best matches on a task's case.
    leaders: HashMap<(usize, usize), Vec<Spot>>,
    bytes_read: usize,
    embedding: Embedding,
}

pub(super) fn add_replays(
    page: &mut Page<'_>,
    view: &View<'_>,
    games: &Games,
    selections: &[Selection],
) -> io::Result<Embedding> {
    let (tried, leaders, embedding) = Default::default();
    let mut embedder =
        Embedder { page, view, games, selections, tried, leaders, bytes_read: 0, embedding };
    let wishes: Vec<_> = (0..selections.len()).map(|task| embedder.wishes(task)).collect();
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

impl Embedder<'_, '_> {
    fn place(&self, Spot { task, row, case }: Spot) -> Place {
        let selection = &self.selections[task];
        selection.place(selection.entries[row], case)
    }

    fn may_show(&self, spot: Spot) -> bool {
        let place = self.place(spot);
        !self.view.hides(place.task, place.case) && self.view.filter.admits(self.view.run, place)
    }

    /// A task's failures and a benchmark's worst cases, and then the rest. Entries take turns.
    fn wishes(&self, task: usize) -> [Vec<Spot>; 2] {
        let selection = &self.selections[task];
        let (mut failures, mut others) = (Vec::new(), Vec::new());
        for (row, &entry) in selection.entries.iter().enumerate() {
            let spots = selection.cases.iter().map(|&case| Spot { task, row, case });
            let (bad, good): (Vec<_>, Vec<_>) =
                spots.filter(|&spot| self.may_show(spot)).partition(|&spot| {
                    is_failure(self.view, self.place(spot))
                        || worst_cases(self.view, entry).contains(&spot.case)
                });
            failures.extend(bad.into_iter().enumerate());
            others.extend(good.into_iter().enumerate());
        }
        [failures, others].map(|mut spots| {
            spots.sort_unstable_by_key(|&(turn, spot)| (turn, spot.row));
            spots.into_iter().map(|(_, spot)| spot).collect()
        })
    }

    /// Adds each with the best other match on its case, so that it can be played side by side.
    fn add_while_under(&mut self, share: f64, spots: &[Spot]) -> io::Result<()> {
        for &spot in spots {
            let tries = self.tried.len() as f64 / MOST_TRIES as f64;
            if tries.max(self.bytes_read as f64 / MOST_BYTES as f64) >= share {
                break;
            }
            self.add(spot)?;
            if let Some(rival) = self.best_rival(spot) {
                self.add(rival)?;
            }
        }
        Ok(())
    }

    fn best_rival(&mut self, spot: Spot) -> Option<Spot> {
        let key = (spot.task, spot.case);
        if !self.leaders.contains_key(&key) {
            let rows = 0..self.selections[spot.task].entries.len();
            let spots = rows.map(|row| Spot { row, ..spot }).filter(|&spot| self.may_show(spot));
            let score = |spot| Some((self.view.run.result(self.place(spot))?.score, spot));
            let mut scored: Vec<_> = spots.filter_map(score).collect();
            scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            self.leaders.insert(key, scored.iter().take(2).map(|&(_, spot)| spot).collect());
        }
        self.leaders[&key].iter().copied().find(|&leader| leader != spot)
    }

    fn add(&mut self, spot: Spot) -> io::Result<()> {
        if !self.tried.insert(spot) {
            return Ok(());
        }
        let shown = self.view.shown(self.place(spot))?;
        let Some(path) = shown.details.and_then(|details| details.transcript) else {
            return Ok(());
        };
        let id = format!("replay-{}-{}-{}", spot.task, spot.row, spot.case + 1);
        match self.read(&path) {
            Ok(timeline) => {
                let mut replay = Replay::new(&timeline, LARGEST_TRANSCRIPT);
                // The page has its own names for both.
                (replay.seats[0].program, replay.case_name) = (visible(shown.entry), String::new());
                self.embedding.count += 1;
                self.page.data(&id, &replay)
            }
            Err(fault) => {
                self.embedding.faults.insert(id, fault);
                Ok(())
            }
        }
    }

    fn read(&mut self, path: &Path) -> Result<Timeline, &'static str> {
        let file = File::open(path).map_err(|_| MISSING)?;
        let decoder = zstd::Decoder::new(file).map_err(|_| DAMAGED)?;
        let mut bytes = Vec::new();
        // Whatever comes before a fault is a transcript that is cut short, and plays as one.
        let _ = decoder.take(LARGEST_TRANSCRIPT as u64 + 1).read_to_end(&mut bytes);
        if bytes.len() > LARGEST_TRANSCRIPT {
            self.bytes_read += COST_OF_TOO_LARGE;
            return Err(TOO_LARGE);
        }
        self.bytes_read += bytes.len();
        let reader = Reader::new(&bytes[..]).map_err(|_| DAMAGED)?;
        if padded_size(&reader.header.case) > LARGEST_TRANSCRIPT {
            return Err(TOO_LARGE);
        }
        Timeline::read(reader, self.games).map_err(|_| DAMAGED)
    }
}

/// A map's short lines are padded, so a small case can be a huge map.
fn padded_size(case: &[u8]) -> usize {
    let lines = || case.split(|&byte| byte == b'\n');
    lines().count() * lines().map(<[u8]>::len).max().unwrap_or(0)
}
