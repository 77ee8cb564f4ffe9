//! How one match went.

use std::time::Duration;

use crate::game::{Outcome, Verdict};
use crate::transcript::{Record, SeatRecord};

/// How a match went.
///
/// With rivals, the verdict and the figures here are those of the first seat that failed, or else of
/// the first seat, and the message says who won. [`seats`](Self::seats) has each seat's own.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Played {
    /// The verdict, its reason and the score.
    pub outcome: Outcome,
    /// The seed, which was drawn if none was set. It is empty for a stored match that needed none.
    pub seed: String,
    /// The CPU time of all the program's processes.
    pub cpu: Duration,
    /// The wall-clock time of the match.
    pub wall: Duration,
    /// The most resident memory that the program held.
    pub peak_memory_bytes: u64,
    /// Each seat's result, in the order of the seats. A `referee-error` has none.
    pub seats: Vec<PlayedSeat>,
}

/// How a match went for the program in one seat.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlayedSeat {
    /// The program's name.
    pub name: String,
    /// From 1. Ties share a rank.
    pub rank: u32,
    /// The game's or the judge's own points, if it gave any.
    pub points: Option<f64>,
    /// With rivals, its score is the share of them that it beat.
    pub outcome: Outcome,
    /// The CPU time of all the program's processes.
    pub cpu: Duration,
    /// The most resident memory that the program held.
    pub peak_memory_bytes: u64,
}

impl Played {
    pub(super) fn new<'a>(
        record: &Record,
        names: impl Iterator<Item = &'a str>,
        seed: String,
    ) -> Self {
        let usage = record.deciding().usage;
        Self {
            outcome: record.outcome().clone(),
            seed,
            cpu: Duration::from_micros(usage.cpu_us),
            wall: Duration::from_micros(usage.wall_us),
            peak_memory_bytes: usage.peak_memory_bytes,
            seats: PlayedSeat::all(record, names),
        }
    }
}

impl PlayedSeat {
    /// A record names its seats only if there are several, so the names are given.
    pub(super) fn all<'a>(record: &Record, names: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let seat = |(SeatRecord { rank, points, result, .. }, name): (&SeatRecord, &str)| Self {
            name: name.to_owned(),
            rank: *rank,
            points: *points,
            outcome: result.outcome.clone(),
            cpu: Duration::from_micros(result.usage.cpu_us),
            peak_memory_bytes: result.usage.peak_memory_bytes,
        };
        match record.outcome().verdict {
            Verdict::RefereeError => Vec::new(),
            _ => record.seats().iter().zip(names).map(seat).collect(),
        }
    }
}
