//! A run's results: JSON lines that are only ever appended.
//!
//! Only a small summary of each match stays in memory. The rest is read from the file on demand.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::key::Key;
use super::{Holds, Run};
use crate::event::Moment;
use crate::game::{Outcome, Verdict};
use crate::process::{Isolation, map_on_all_cores};
use crate::transcript::{Fault, Record, SeatResult};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Line<P> {
    Match(P),
    /// These results no longer count, and are to be played again.
    Void(Vec<Key>),
}

/// One match, as the journal keeps it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct MatchResult {
    pub key: Key,
    pub task: String,
    pub entry: String,
    /// With rivals, the key of each seat's entry, by which later plans find the match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seat_keys: Vec<Key>,
    pub case: String,
    /// The case's seed as the game or the judge got it, if the case has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<String>,
    pub host: String,
    /// In an event, when the result came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended: Option<Moment>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
    pub transcript: Option<Stored>,
    pub result: Record,
}

/// A transcript in the run's folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stored {
    /// Relative to the folder.
    pub path: String,
    /// The BLAKE3 hash of the compressed file.
    pub hash: String,
}

/// What standings and statistics need of a match.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Summary {
    pub verdict: Verdict,
    pub score: f64,
    pub steps: Option<u32>,
    pub bonus: u32,
    pub cpu_us: u64,
    pub move_us: u64,
    pub peak_memory_bytes: u64,
    pub isolation: Isolation,
    pub is_starved: bool,
    /// In a match of several seats, from 1 for the best.
    pub rank: u8,
    /// The seat that the summary is of, unless it is of the whole match.
    seat: Option<u8>,
    offset: u64,
    length: u32,
}

impl Summary {
    pub(crate) fn seat(&self) -> Option<usize> {
        self.seat.map(usize::from)
    }

    /// Where its line begins in the journal, which is further on for each later result.
    pub(crate) fn line(&self) -> u64 {
        self.offset
    }

    /// The same summary, but leading to the whole match's line in the journal and not to one seat's
    /// result.
    pub(crate) fn of_whole_match(&self) -> Self {
        Self { seat: None, ..*self }
    }
}

/// An entry's matches on one case of a tournament.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cell {
    /// The entry's own seat in each match that has a result.
    pub(super) results: Vec<Summary>,
    /// How many matches the plan has for the cell.
    pub(super) due: usize,
    /// The entry's worst result, with the mean score of all its matches, once all are played.
    pub whole: Option<Summary>,
}

#[derive(Clone, Default)]
struct Slot {
    /// How many results the match has had, which numbers its transcripts.
    attempts: u32,
    current: Option<Summary>,
    /// The summary of each seat, if the match had several.
    seats: Box<[Summary]>,
}

/// What follows from all of a run's results together, by task. Any new line discards it.
#[derive(Default)]
pub(super) struct Derived {
    pub holds: OnceLock<Vec<Holds>>,
    /// The cells of the tournaments, by case and entry.
    pub cells: OnceLock<Vec<Vec<Vec<Cell>>>>,
    /// An event's run with only the entries that count, for the host and for everyone else.
    pub cuts: [OnceLock<Box<Run>>; 2],
}

pub(super) struct Journal {
    file: File,
    slots: HashMap<Key, Slot>,
    /// The length of the file's whole lines. A killed writer can leave part of one more.
    length: u64,
    /// How many lines have been read.
    lines: usize,
    /// The matches whose result is a `referee-error`, each with its owner if that is known.
    pub errors: HashMap<Key, Option<Fault>>,
    pub derived: Derived,
    /// The numbers of the lines that could not be read.
    pub damaged: Vec<usize>,
    /// The numbers of the lines whose result replaces one that was not set aside. No referee writes
    /// such a line.
    pub usurping: Vec<usize>,
}

impl Journal {
    pub(super) fn read(file: File) -> io::Result<Self> {
        let mut journal = Self {
            file,
            lines: 0,
            slots: HashMap::new(),
            length: 0,
            errors: HashMap::new(),
            derived: Derived::default(),
            damaged: Vec::new(),
            usurping: Vec::new(),
        };
        journal.catch_up()?;
        Ok(journal)
    }

    /// A journal for reading that has only these matches.
    pub(super) fn only(&self, keys: Vec<Key>) -> io::Result<Self> {
        let slot = |key: &Key| Some((*key, self.slots.get(key)?.clone()));
        Ok(Self {
            file: self.file.try_clone()?,
            slots: keys.iter().filter_map(slot).collect(),
            errors: keys.iter().filter_map(|key| Some((*key, *self.errors.get(key)?))).collect(),
            derived: Derived::default(),
            damaged: self.damaged.clone(),
            usurping: Vec::new(),
            ..*self
        })
    }

    /// Reads the lines that have been added since the last read.
    pub(super) fn catch_up(&mut self) -> io::Result<()> {
        each_line(&self.file.try_clone()?, self.length, |length, line| {
            self.lines += 1;
            match line {
                Some(Line::Match(played)) => {
                    self.usurping.extend(self.is_final(played.key).then_some(self.lines));
                    self.note(&played, length);
                }
                Some(Line::Void(keys)) => self.forget(&keys),
                None => self.damaged.push(self.lines),
            }
            self.length += length as u64;
        })
    }

    /// Drops a torn last line, so that the next one starts clean.
    pub(super) fn mend(&self) -> io::Result<()> {
        self.file.set_len(self.length)
    }

    pub(super) fn current(&self, key: Key) -> Option<&Summary> {
        self.slots.get(&key)?.current.as_ref()
    }

    /// The results of a match's `count` seats. A `referee-error` has no seats of its own, and is then
    /// given as the result of each.
    pub(super) fn seats(&self, key: Key, count: usize) -> impl Iterator<Item = Summary> {
        let slot = self.slots.get(&key).and_then(|slot| Some((slot.current?, &slot.seats)));
        slot.into_iter().flat_map(move |(whole, seats)| {
            let is_scored = seats.len() == count && whole.verdict != Verdict::RefereeError;
            let error = Summary { verdict: Verdict::RefereeError, ..whole };
            (0..count).map(move |seat| if is_scored { seats[seat] } else { error })
        })
    }

    /// Whether a match has a result that need not be played again.
    pub(super) fn is_final(&self, key: Key) -> bool {
        self.is_settled(key) && self.current(key).is_some_and(|summary| !summary.is_starved)
    }

    /// Whether a match has a result that is scored.
    pub(super) fn is_settled(&self, key: Key) -> bool {
        self.current(key).is_some_and(|summary| summary.verdict != Verdict::RefereeError)
    }

    pub(super) fn attempts(&self, key: Key) -> u32 {
        self.slots.get(&key).map_or(0, |slot| slot.attempts)
    }

    /// Reads the journal's line for a summary. If the summary is of one seat, so is the result.
    pub(super) fn played(&self, summary: &Summary) -> io::Result<MatchResult> {
        let mut bytes = vec![0; summary.length as usize];
        self.file.read_exact_at(&mut bytes, summary.offset)?;
        match serde_json::from_slice::<Line<MatchResult>>(&bytes)? {
            Line::Match(mut played) => {
                if let Some(seat) =
                    summary.seat.and_then(|seat| played.result.ranked().get(usize::from(seat)))
                {
                    played.result = Record::alone(seat.result.clone());
                }
                Ok(played)
            }
            Line::Void(_) => Err(io::Error::other("the journal changed while it was read")),
        }
    }

    /// Calls `visit` with every match ever recorded, superseded ones too, and its line's number.
    pub(super) fn history(&self, mut visit: impl FnMut(usize, MatchResult)) -> io::Result<()> {
        let mut number = 0;
        each_line(&self.file, 0, |_, line| {
            number += 1;
            if let Some(Line::Match(played)) = line {
                visit(number, played);
            }
        })
    }

    pub(super) fn append(&mut self, played: &MatchResult) -> io::Result<()> {
        let length = self.write(&Line::Match(played))?;
        self.note(played, length);
        self.length += length as u64;
        Ok(())
    }

    pub(super) fn void(&mut self, keys: Vec<Key>) -> io::Result<()> {
        if !keys.is_empty() {
            self.forget(&keys);
            self.length += self.write(&Line::Void(keys))? as u64;
        }
        Ok(())
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    fn write(&mut self, line: &Line<&MatchResult>) -> io::Result<usize> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        self.file.write_all(&bytes).map_err(|error| {
            let _ = self.mend();
            io::Error::other(format!("referee-error: cannot write the run's journal: {error}"))
        })?;
        Ok(bytes.len())
    }

    fn note(&mut self, played: &MatchResult, length: usize) {
        let summary = |outcome: &Outcome, result: &SeatResult, seat: Option<u8>, rank: u8| {
            let count =
                |name| outcome.count(name).map(|count| count.try_into().unwrap_or(u32::MAX));
            Summary {
                verdict: outcome.verdict,
                score: outcome.score,
                steps: count("steps"),
                bonus: count("bonus").unwrap_or(0),
                cpu_us: result.usage.cpu_us,
                move_us: result.usage.move_us,
                peak_memory_bytes: result.usage.peak_memory_bytes,
                isolation: result.isolation,
                is_starved: result.starved,
                offset: self.length,
                length: length as u32,
                seat,
                rank,
            }
        };
        let seats = played.result.ranked().iter().zip(0..=u8::MAX);
        let seats = seats
            .map(|(seat, index)| {
                summary(&seat.result.outcome, &seat.result, Some(index), seat.rank as u8)
            })
            .collect();
        let current = Some(summary(played.result.outcome(), played.result.deciding(), None, 1));
        let slot = self.slots.entry(played.key).or_default();
        *slot = Slot { attempts: slot.attempts + 1, current, seats };
        match played.result.outcome().verdict {
            Verdict::RefereeError => self.errors.insert(played.key, played.result.deciding().fault),
            _ => self.errors.remove(&played.key),
        };
        self.derived = Derived::default();
    }

    fn forget(&mut self, keys: &[Key]) {
        self.derived = Derived::default();
        for key in keys {
            self.errors.remove(key);
            self.slots.entry(*key).and_modify(|slot| slot.current = None);
        }
    }
}

/// Visits each whole line from `offset` on, with its length. A damaged line is `None`.
fn each_line(
    mut file: &File,
    offset: u64,
    mut visit: impl FnMut(usize, Option<Line<MatchResult>>),
) -> io::Result<()> {
    /// Parsing takes most of the time, so all cores share it, in batches of about this many bytes.
    const BATCH: usize = 512 << 10;
    file.seek(SeekFrom::Start(offset))?;
    let (mut reader, mut has_more) = (BufReader::with_capacity(64 << 10, file), true);
    while has_more {
        let (mut batch, mut lines) = (Vec::new(), Vec::new());
        while has_more && batch.len() < BATCH {
            let start = batch.len();
            reader.read_until(b'\n', &mut batch)?;
            has_more = batch[start..].ends_with(b"\n");
            lines.extend(has_more.then_some(start..batch.len()));
        }
        let parsed = map_on_all_cores(&lines, |at| serde_json::from_slice(&batch[at.clone()]).ok());
        lines.iter().zip(parsed).for_each(|(at, line)| visit(at.len(), line));
    }
    Ok(())
}

/// Counts the matches that another process appends to a journal.
#[derive(Default)]
pub(super) struct Follower {
    offset: u64,
}

impl Follower {
    /// How many matches have been added since the last call, and how many of them failed.
    pub(super) fn news(&mut self, path: &std::path::Path) -> io::Result<(u64, u64)> {
        let (mut done, mut failed) = (0, 0);
        each_line(&File::open(path)?, self.offset, |length, line| {
            self.offset += length as u64;
            if let Some(Line::Match(played)) = line {
                done += 1;
                failed += u64::from(played.result.outcome().verdict != Verdict::Accepted);
            }
        })?;
        Ok((done, failed))
    }
}
