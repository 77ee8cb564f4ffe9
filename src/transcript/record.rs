//! How a match ended. Stored transcripts and journals must always open, so only add optional keys.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::game::external::RESULT_DETAIL;
use crate::game::{Outcome, RankKey, Verdict};
use crate::process::{Breach, Exit, Isolation};
use crate::text::visible;

/// How a match ended: the last line of a transcript, and a run's journal entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "FlatRecord", into = "FlatRecord")]
pub(crate) struct Record {
    /// Never empty. A `referee-error` ranks nobody, and has one element however many played.
    seats: Vec<SeatRecord>,
    /// The position of the seat whose figures stand for the match.
    deciding: usize,
    /// With rivals, the verdict of the deciding seat, and a message that says who won.
    summary: Option<Outcome>,
}

/// A file has the deciding seat's keys at the top, and lists `seats` only if there are several.
#[derive(Serialize, Deserialize)]
struct FlatRecord {
    #[serde(flatten)]
    top: SeatResult,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    seats: Vec<SeatRecord>,
}

impl From<FlatRecord> for Record {
    fn from(FlatRecord { top, seats }: FlatRecord) -> Self {
        match seats.len() {
            0 | 1 => Self::alone(top),
            _ => Self { summary: Some(top.outcome), ..Self::of_seats(seats) },
        }
    }
}

impl From<Record> for FlatRecord {
    fn from(mut record: Record) -> Self {
        match record.has_rivals() {
            true => Self { top: record.top(), seats: record.seats },
            false => Self { top: record.seats.remove(0).result, seats: Vec::new() },
        }
    }
}

/// How the match ended for the program in one seat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeatResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub cause: Cause,
    /// Whose failure a `referee-error` was. If that is not given, it was the machine's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// The program may have stopped by the wall clock, and other programs had much of its core.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub starved: bool,
    /// How the program ended, if it started.
    pub exit: Option<Exit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruling: Option<Ruling>,
    pub usage: Usage,
    pub isolation: Isolation,
    /// From the `[DATA]` lines of the program's stderr.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub figures: BTreeMap<String, Value>,
}

/// A seat's result, and its place among its rivals. A seat that plays alone has no name here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeatRecord {
    pub name: String,
    /// From 1. Ties share a rank.
    pub rank: u32,
    /// The game's or the judge's own points, if it gave any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// The rank follows from this and `failed_in_round`. See [`RankKey`].
    pub merit: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_in_round: Option<u64>,
    /// The seat has failed, and is ranked by its merit all the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_rank: bool,
    /// With rivals, the score is the share of them that the seat beat.
    pub result: SeatResult,
}

impl SeatRecord {
    pub(crate) fn rank_key(&self) -> RankKey {
        RankKey { failed_in: self.failed_in_round, merit: self.merit, keeps_rank: self.keeps_rank }
    }
}

/// What decided a match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    /// The game's rules, or its judge.
    Game,
    Limit(Breach),
    /// The program ended first.
    Exit,
    NoAnswerFile,
    Build,
    Referee,
}

impl Cause {
    /// The cause of an outcome that a game or a judge gave.
    pub(crate) fn of_ruling(outcome: &Outcome) -> Self {
        if outcome.verdict == Verdict::RefereeError { Self::Referee } else { Self::Game }
    }
}

/// The owner of a failure that is no seat's verdict. Seats are counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "owner", rename_all = "kebab-case")]
pub(crate) enum Fault {
    /// This machine cannot run the entry in this seat, as when it lacks the language's tools.
    Entry { seat: usize },
    /// The judge broke, and the last line that it took was this seat's.
    Judge { seat: Option<usize> },
    /// A host's clock ran while a seat waited for a core. This is the seat that took the core, if
    /// one did, and else the seat that waited.
    Load { seat: usize },
}

impl Fault {
    /// The seat, from 0, that is the likeliest cause.
    pub(crate) fn suspect(self) -> Option<usize> {
        match self {
            Self::Entry { seat } | Self::Load { seat } => seat.checked_sub(1),
            Self::Judge { seat } => seat?.checked_sub(1),
        }
    }
}

/// How an external game's judge ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ruling {
    pub exit: Exit,
    /// Whether an interactive judge was shown the end of the player's output.
    pub saw_end: bool,
}

impl Ruling {
    /// The end of a judge that was never shown the end of a player's output.
    pub(crate) fn of_exit(exit: Exit) -> Self {
        Self { exit, saw_end: false }
    }
}

/// What the program used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub cpu_us: u64,
    pub wall_us: u64,
    pub peak_memory_bytes: u64,
    /// The mean time of a move. The first, which includes start-up, counts only if it is alone.
    pub move_us: u64,
    /// The program's own time in the move at which it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_move_us: Option<u64>,
    /// The program's CPU time and sleep together, where moves are timed by CPU time alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_us: Option<u64>,
}

impl Usage {
    /// The limits hold for each pass apart, so a match has used the most that any pass has.
    pub(crate) fn with_earlier_pass(self, earlier: Self) -> Self {
        Self {
            cpu_us: self.cpu_us.max(earlier.cpu_us),
            wall_us: self.wall_us + earlier.wall_us,
            peak_memory_bytes: self.peak_memory_bytes.max(earlier.peak_memory_bytes),
            move_us: self.move_us.max(earlier.move_us),
            own_us: self.own_us.max(earlier.own_us),
            ..self
        }
    }
}

impl SeatResult {
    /// The result of a seat whose program never ran.
    pub(crate) fn unplayed(outcome: Outcome, cause: Cause) -> Self {
        Self {
            outcome,
            cause,
            fault: None,
            starved: false,
            exit: None,
            ruling: None,
            usage: Usage::default(),
            isolation: Isolation::default(),
            figures: BTreeMap::new(),
        }
    }

    pub(crate) fn to_json(&self) -> Map<String, Value> {
        let mut object = self.outcome.to_json();
        let Usage { cpu_us, wall_us, peak_memory_bytes, move_us, .. } = self.usage;
        object.insert("cpu_ms".into(), cpu_us.div_ceil(1000).into());
        object.insert("wall_ms".into(), wall_us.div_ceil(1000).into());
        object.insert("move_ms".into(), (move_us as f64 / 1000.0).into());
        object.insert("peak_memory_bytes".into(), peak_memory_bytes.into());
        object.insert("isolation".into(), json!(self.isolation));
        if self.starved {
            object.insert("starved".into(), true.into());
        }
        if !self.figures.is_empty() {
            object.insert("figures".into(), json!(self.figures));
        }
        object
    }
}

impl Record {
    /// The record of a match of one seat, or of a match that ranks nobody.
    pub(crate) fn alone(result: SeatResult) -> Self {
        let (name, merit) = (String::new(), result.outcome.score);
        let seat = SeatRecord {
            name,
            rank: 1,
            points: None,
            merit,
            failed_in_round: None,
            keeps_rank: false,
            result,
        };
        Self { seats: vec![seat], deciding: 0, summary: None }
    }

    /// The record of a match between these rivals.
    pub(crate) fn of_seats(seats: Vec<SeatRecord>) -> Self {
        let first = seats.iter().filter(|seat| seat.rank == 1);
        let first: Vec<String> = first.map(|seat| visible(&seat.name)).collect();
        let end = match first.len() {
            1 => format!("{} wins", first[0]),
            count if count == seats.len() => "a draw".to_owned(),
            _ => format!("{} share the win", first.join(" and ")),
        };
        let failed = seats.iter().position(|seat| seat.failed_in_round.is_some());
        let SeatRecord { name, result, .. } = &seats[failed.unwrap_or(0)];
        let how = result.outcome.details.get(RESULT_DETAIL);
        let end = how.map(|how| format!("{end} ({})", visible(how.to_string()))).unwrap_or(end);
        let message = match failed {
            None => end,
            Some(seat) => format!("{end}; seat {} ({}) failed", seat + 1, visible(name)),
        };
        let mut summary = Outcome::new(result.outcome.verdict, message);
        summary.details.extend(how.map(|how| (RESULT_DETAIL.to_owned(), how.clone())));
        Self { seats, deciding: failed.unwrap_or(0), summary: Some(summary) }
    }

    /// The same match with this seat's result standing for it, as the seat's owner is shown it.
    pub(crate) fn seen_from(self, seat: usize) -> Self {
        Self { deciding: seat, summary: None, ..self }
    }

    pub(crate) fn seats(&self) -> &[SeatRecord] {
        &self.seats
    }

    pub(crate) fn seats_mut(&mut self) -> &mut [SeatRecord] {
        &mut self.seats
    }

    pub(crate) fn has_rivals(&self) -> bool {
        self.seats.len() > 1
    }

    /// The seats if they were ranked against each other, and otherwise none.
    pub(crate) fn ranked(&self) -> &[SeatRecord] {
        if self.has_rivals() { &self.seats } else { &[] }
    }

    /// The result that stands for the match: that of the first seat that failed, or else of the first.
    pub(crate) fn deciding(&self) -> &SeatResult {
        &self.seats[self.deciding].result
    }

    pub(crate) fn deciding_mut(&mut self) -> &mut SeatResult {
        &mut self.seats[self.deciding].result
    }

    /// The outcome of the whole match.
    pub(crate) fn outcome(&self) -> &Outcome {
        self.summary.as_ref().unwrap_or(&self.deciding().outcome)
    }

    /// Whether the match has no result because a host's clock ran while a seat waited for a core.
    pub(crate) fn is_voided_by_load(&self) -> bool {
        matches!(self.deciding().fault, Some(Fault::Load { .. }))
    }

    /// What JSON has at the top of a record. A summary leaves the `[DATA]` figures to each seat.
    fn top(&self) -> SeatResult {
        let top = self.deciding().clone();
        match self.summary.clone() {
            Some(outcome) => SeatResult { outcome, figures: BTreeMap::new(), ..top },
            None => top,
        }
    }

    /// The object that `play --json` prints, but for the transcript's path.
    pub(crate) fn to_json(&self) -> Map<String, Value> {
        let mut object = self.top().to_json();
        let seats = self.seats.iter().zip(1..).map(|(seat, number)| {
            let own =
                [("seat", json!(number)), ("name", json!(seat.name)), ("rank", json!(seat.rank))];
            let points = seat.points.map(|points| ("points", json!(points)));
            let own = own.into_iter().chain(points).map(|(key, value)| (key.to_owned(), value));
            let mut object: Map<_, _> = own.collect();
            for (key, value) in seat.result.to_json() {
                object.entry(key).or_insert(value);
            }
            object
        });
        if self.has_rivals() {
            object.insert("seats".into(), seats.collect());
        }
        object
    }
}
