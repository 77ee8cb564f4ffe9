//! Puts as many replays in the page as a fixed amount of reading allows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use serde::Serialize;

use super::matches::{Selection, is_failure, worst_cases};
use super::meetings::Meeting;
use crate::game::Games;
use crate::process::map_on_all_cores;
use crate::report::Report;
use crate::report::html::page::{Data, Page};
use crate::report::model::{ReplaySource, TOO_LARGE};
use crate::run::Place;

/// How many transcripts may be read, and their size once decompressed: in all, and of one.
#[derive(Clone, Copy)]
struct Allowance {
    tries: usize,
    bytes: usize,
    largest: usize,
}

/// The allowance for first failures, each pair's loss and the largest differences. What they use
/// counts against `OTHERS` too.
const ESSENTIAL: Allowance = Allowance { tries: 3000, bytes: 96 << 20, largest: 16 << 20 };
const OTHERS: Allowance = Allowance { tries: 1000, bytes: 8 << 20, largest: 1 << 20 };
/// The share of a task's room that failures get before any other match does.
const FAILURES_FIRST: f64 = 0.6;
/// How many of each pair's differences are essential, and how many programs are paired.
const LARGEST_DIFFERENCES: usize = 10;
const PAIRED_PROGRAMS: usize = 8;

/// Transcripts up to this size are read ahead on all cores. Even the most that may be tried will fit.
const SHORT: usize = OTHERS.bytes / OTHERS.tries;
/// Essential transcripts are read ahead too: so many at once, up to this size.
const BATCH: usize = 64;
const SHORT_ESSENTIAL: usize = 256 << 10;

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
    /// A tournament's match has an id in the list of matches, and one in each cell whose worst match
    /// it is. This leads from each of those to the one under which it was tried.
    aliases: BTreeMap<String, String>,
}

/// The matches that the page lists of one task.
pub(super) struct Listing<'a> {
    pub selection: Selection<'a>,
    /// The stamp of each replay that the grid could show, by its row and its case.
    pub replays: HashMap<(usize, usize), u64>,
    pub meetings: Vec<Meeting>,
}

/// A cell by its task's place in the page, its entry's place in the standings, and its case.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Spot {
    task: usize,
    row: usize,
    case: usize,
}

/// A match whose replay the page would like to hold.
#[derive(Clone, Copy)]
enum Wish {
    Cell(Spot),
    Meeting { task: usize, index: usize },
}

impl Wish {
    /// `results.js` makes the same ids.
    fn id(self) -> String {
        match self {
            Self::Cell(Spot { task, row, case }) => format!("replay-{task}-{row}-{}", case + 1),
            Self::Meeting { task, index } => format!("replay-{task}-m{index}"),
        }
    }
}

/// What two wishes share if one replay serves both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    task: usize,
    /// Entries that play alone may share a transcript, but each replay bears its entry's name.
    row: Option<usize>,
    stamp: Option<u64>,
}

struct Embedder<'a, 'page> {
    page: &'a mut Page<'page>,
    report: &'a Report<'a>,
    games: &'a Games,
    listings: &'a [Listing<'a>],
    tried: HashMap<Identity, Wish>,
    /// The two best matches on a task's case.
    leaders: HashMap<(usize, usize), Vec<Spot>>,
    /// Replays that have been read already, each with the size of its transcript.
    read_ahead: HashMap<Identity, (Data, usize)>,
    bytes_read: usize,
    embedding: Embedding,
}

pub(super) fn add_replays(
    page: &mut Page<'_>,
    report: &Report<'_>,
    games: &Games,
    listings: &[Listing<'_>],
) -> io::Result<Embedding> {
    let (tried, leaders, read_ahead, embedding) = Default::default();
    let mut embedder = Embedder {
        page,
        report,
        games,
        listings,
        tried,
        leaders,
        read_ahead,
        bytes_read: 0,
        embedding,
    };
    let essentials = (0..listings.len()).map(|task| embedder.essentials(task)).collect();
    embedder.add_essentials(&in_turns(essentials))?;
    let wishes: Vec<_> = (0..listings.len()).map(|task| embedder.wishes(task)).collect();
    if embedder.used_of(OTHERS) < 1.0 {
        let all = in_turns(wishes.iter().map(|lists| lists.concat()).collect());
        embedder.read_ahead(&all, SHORT, OTHERS);
    }
    // Each task has a share of its own, so that long matches do not crowd out another's short ones.
    let share = |tasks: f64| tasks / listings.len() as f64;
    for (task, [failures, others]) in wishes.iter().enumerate() {
        embedder.add_while_under(share(task as f64 + FAILURES_FIRST), failures)?;
        embedder.add_while_under(share(task as f64 + 1.0), others)?;
        embedder.add_while_under(share(task as f64 + 1.0), failures)?;
    }
    for list in wishes.iter().flatten() {
        embedder.add_while_under(1.0, list)?;
    }
    for &wish in wishes.iter().flatten().flatten() {
        match embedder.tried.get(&embedder.identity(wish)).map(|tried| [wish.id(), tried.id()]) {
            Some([own, tried]) if own != tried => {
                drop(embedder.embedding.aliases.insert(own, tried))
            }
            Some(_) => {}
            None => embedder.embedding.is_full = true,
        }
    }
    Ok(embedder.embedding)
}

fn place(listings: &[Listing<'_>], Spot { task, row, case }: Spot) -> Place {
    let task = listings[task].selection.task;
    task.place(&task.entries[row], case)
}

fn source_of(
    report: &Report<'_>,
    listings: &[Listing<'_>],
    wish: Wish,
) -> io::Result<Option<ReplaySource>> {
    Ok(match wish {
        Wish::Cell(spot) => report.shown(place(listings, spot))?.replay,
        Wish::Meeting { task, index } => listings[task].meetings[index].source.clone(),
    })
}

/// The first of each list, then the second of each, and so on.
fn in_turns<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut items: Vec<_> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    items.sort_by_key(|(turn, _)| *turn);
    items.into_iter().map(|(_, item)| item).collect()
}

impl Embedder<'_, '_> {
    fn place(&self, spot: Spot) -> Place {
        place(self.listings, spot)
    }

    fn has_rivals(&self, task: usize) -> bool {
        self.listings[task].selection.task.tournament.is_some()
    }

    fn has_replay(&self, Spot { task, row, case }: Spot) -> bool {
        self.listings[task].replays.contains_key(&(row, case))
    }

    fn identity(&self, wish: Wish) -> Identity {
        match wish {
            Wish::Cell(Spot { task, row, case }) => Identity {
                task,
                row: (!self.has_rivals(task)).then_some(row),
                stamp: self.listings[task].replays.get(&(row, case)).copied(),
            },
            Wish::Meeting { task, index } => {
                let source = self.listings[task].meetings[index].source.as_ref();
                Identity { task, row: None, stamp: source.map(ReplaySource::stamp) }
            }
        }
    }

    /// Each entry's first failure that has a replay, with the matches to play beside it. Then a
    /// loss for each pair of a tournament, and a benchmark's largest differences.
    fn essentials(&mut self, task: usize) -> Vec<Wish> {
        let rows = 0..self.listings[task].selection.task.entries.len();
        let mut failures = Vec::new();
        for row in rows.clone() {
            let first =
                self.spots(task, row).find(|&spot| is_failure(self.report, self.place(spot)));
            let Some(failure) = first else { continue };
            let winner = Some(Spot { row: 0, ..failure });
            let winner = winner.filter(|&spot| !self.has_rivals(task) && self.has_replay(spot));
            failures
                .extend([Some(failure), winner, self.best_rival(failure)].into_iter().flatten());
        }
        let paired = rows.take(if self.report.benchmark().is_some() { PAIRED_PROGRAMS } else { 0 });
        let pairs = paired.flat_map(|b| (0..b).map(move |a| [a, b]));
        let differences = pairs.map(|pair| self.largest_differences(task, pair)).collect();
        let differences = in_turns(differences).into_iter().flatten().map(Wish::Cell);
        failures.into_iter().map(Wish::Cell).chain(self.losses(task)).chain(differences).collect()
    }

    /// For each entry and each rival that beat it, the first such match that has a replay.
    fn losses(&self, task: usize) -> impl Iterator<Item = Wish> {
        let mut told = HashSet::new();
        self.meetings(task).filter_map(move |(wish, meeting)| {
            let earlier = told.len();
            told.extend(meeting.losses());
            (told.len() > earlier).then_some(wish)
        })
    }

    /// The cases of the scatter plot on which two programs differ most.
    fn largest_differences(&self, task: usize, rows: [usize; 2]) -> Vec<[Spot; 2]> {
        let lead = |pair: [Spot; 2]| {
            let [a, b] = pair.map(|spot| self.place(spot));
            self.report.scores(a.task).lead(a.entry, b.entry, a.case)
        };
        let selection = &self.listings[task].selection;
        let cases = selection.cases.iter().take(selection.leading);
        let pairs = cases.map(|&case| rows.map(|row| Spot { task, row, case }));
        let mut pairs: Vec<_> = pairs
            .filter(|pair| pair.iter().all(|&spot| self.has_replay(spot)))
            .filter_map(|pair| Some((lead(pair)?.abs(), pair)))
            .filter(|(difference, _)| *difference > 0.0)
            .collect();
        pairs.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        pairs.into_iter().take(LARGEST_DIFFERENCES).map(|(_, pair)| pair).collect()
    }

    /// The cells of one entry that have a replay, in case order.
    fn spots(&self, task: usize, row: usize) -> impl Iterator<Item = Spot> {
        let cases = self.listings[task].selection.cases.iter();
        cases.map(move |&case| Spot { task, row, case }).filter(|&spot| self.has_replay(spot))
    }

    /// The listed matches of a tournament that have a replay.
    fn meetings(&self, task: usize) -> impl Iterator<Item = (Wish, &Meeting)> {
        let all = self.listings[task].meetings.iter().enumerate();
        all.filter(|(_, meeting)| meeting.source.is_some())
            .map(move |(index, meeting)| (Wish::Meeting { task, index }, meeting))
    }

    /// A task's failures and a benchmark's worst cases, and then the rest. Entries take turns.
    fn wishes(&self, task: usize) -> [Vec<Wish>; 2] {
        let entries = self.listings[task].selection.task.entries.iter().enumerate();
        let lists = entries.map(|(row, standing)| {
            self.spots(task, row).partition(|&spot| {
                is_failure(self.report, self.place(spot))
                    || worst_cases(standing).contains(&spot.case)
            })
        });
        let (failures, others) = lists.unzip();
        let cells = |lists| in_turns(lists).into_iter().map(Wish::Cell);
        let meetings = self.meetings(task).map(|(wish, _)| wish);
        [cells(failures).collect(), cells(others).chain(meetings).collect()]
    }

    /// The share of an allowance that is gone.
    fn used_of(&self, allowance: Allowance) -> f64 {
        let tries = self.tried.len() as f64 / allowance.tries as f64;
        tries.max(self.bytes_read as f64 / allowance.bytes as f64)
    }

    fn add_essentials(&mut self, wishes: &[Wish]) -> io::Result<()> {
        for batch in wishes.chunks(BATCH) {
            for (position, &wish) in batch.iter().enumerate() {
                if self.used_of(ESSENTIAL) >= 1.0 {
                    return Ok(());
                } else if position == 0 {
                    self.read_ahead(batch, SHORT_ESSENTIAL, ESSENTIAL);
                }
                self.add(wish, ESSENTIAL)?;
            }
        }
        Ok(())
    }

    /// Adds each match with the best other match on its case, so that it can be played side by side.
    fn add_while_under(&mut self, share: f64, wishes: &[Wish]) -> io::Result<()> {
        for &wish in wishes {
            if self.used_of(OTHERS) >= share {
                break;
            }
            self.add(wish, OTHERS)?;
            if let Wish::Cell(spot) = wish
                && let Some(rival) = self.best_rival(spot)
            {
                self.add(Wish::Cell(rival), OTHERS)?;
            }
        }
        Ok(())
    }

    /// The best other match on a cell's case. A tournament's matches are not played side by side.
    fn best_rival(&mut self, spot: Spot) -> Option<Spot> {
        let (key, task) = ((spot.task, spot.case), self.listings[spot.task].selection.task);
        if self.has_rivals(spot.task) {
            return None;
        } else if !self.leaders.contains_key(&key) {
            let spots = (0..task.entries.len()).map(|row| Spot { row, ..spot });
            let merit = |spot| {
                let place = self.place(spot);
                let merit = task.objective.merit(self.report.raw_score(place)?);
                Some((is_failure(self.report, place), merit, spot))
            };
            let mut scored =
                Vec::from_iter(spots.filter(|&one| self.has_replay(one)).filter_map(merit));
            scored.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            self.leaders.insert(key, scored.iter().take(2).map(|&(.., spot)| spot).collect());
        }
        self.leaders[&key].iter().copied().find(|&leader| leader != spot)
    }

    fn read_ahead(&mut self, wishes: &[Wish], longest: usize, allowance: Allowance) {
        let mut seen = HashSet::new();
        let named = wishes.iter().map(|&wish| (self.identity(wish), wish));
        let untried = named.filter(|(one, _)| !self.tried.contains_key(one) && seen.insert(*one));
        let untried = Vec::from_iter(untried.take(allowance.tries));
        let (report, listings, games) = (self.report, self.listings, self.games);
        let read = map_on_all_cores(&untried, |&(identity, wish)| {
            let source = source_of(report, listings, wish).ok()??;
            let (replay, bytes) = source.read_up_to(games, longest, allowance.largest).ok()?;
            Some((identity, (Data::of(&replay).ok()?, bytes)))
        });
        self.read_ahead = read.into_iter().flatten().collect();
    }

    fn add(&mut self, wish: Wish, allowance: Allowance) -> io::Result<()> {
        let identity = self.identity(wish);
        if self.tried.contains_key(&identity) {
            return Ok(());
        }
        self.tried.insert(identity, wish);
        let read = match self.read_ahead.remove(&identity) {
            Some(read) => Ok(read),
            None => match source_of(self.report, self.listings, wish)? {
                Some(source) => match source.read(self.games, allowance.largest) {
                    Ok((replay, bytes)) => Ok((Data::of(&replay)?, bytes)),
                    Err(fault) => Err(fault),
                },
                None => return Ok(()),
            },
        };
        match read {
            Ok((replay, bytes)) => {
                self.bytes_read += bytes;
                self.embedding.count += 1;
                self.page.add(&wish.id(), &replay)
            }
            Err(fault) => {
                // A transcript that was only decompressed cost far less than one that was parsed.
                self.bytes_read += if fault == TOO_LARGE { allowance.largest / 16 } else { 0 };
                self.embedding.faults.insert(wish.id(), fault);
                Ok(())
            }
        }
    }
}
