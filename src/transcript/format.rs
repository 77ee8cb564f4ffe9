//! The transcript's format. Stored transcripts must always open, so only add optional keys.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Bytes;
use crate::game::external::{self, ValidatorTerms};
use crate::game::{Judge, MOST_SEATS, Outcome, Rules, Seed, Standing, Style, Verdict};
use crate::process::{Breach, Exit, Isolation, Limits, host_name};
use crate::program::LazyProgram;
use crate::text::visible;

pub(super) const FORMAT: &str = "referee-transcript";
/// The version that is written. Every earlier one is still read.
pub(super) const VERSION: u64 = 2;

/// The first line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: String,
    pub version: u64,
    /// The version of the referee that wrote it.
    pub referee: String,
    pub date: String,
    pub host: String,
    pub game: String,
    pub style: Style,
    pub case_name: String,
    pub case: Bytes,
    /// An external game's expected answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Bytes>,
    /// The hashes of a `case` or `expected` that lies in a run's store, until it is read from there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored: Option<StoredParts>,
    pub rules: Rules,
    /// The seed of this one case.
    pub seed: Option<Seed>,
    /// Never empty.
    #[serde(flatten, with = "flat_seats")]
    pub seats: Vec<SeatHeader>,
    #[serde(default)]
    pub judge: Judge,
    /// The judge's program, if it has one, and then its checker.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub judges: Vec<Identity>,
    /// The most passes of a multi-pass problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes: Option<u32>,
}

/// The parts of a header that are in the store instead.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct StoredParts {
    pub case: Option<String>,
    pub expected: Option<String>,
}

/// The player in one seat.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SeatHeader {
    pub program: Identity,
    pub limits: Limits,
    /// The value of `REFEREE_SEED`.
    pub player_seed: u32,
}

/// A file has the first seat's keys at the top, and lists `seats` only if there are several.
mod flat_seats {
    use std::borrow::Cow;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::SeatHeader;

    #[derive(Serialize, Deserialize)]
    struct Flat<'a> {
        #[serde(flatten)]
        first: Cow<'a, SeatHeader>,
        #[serde(default, skip_serializing_if = "is_alone")]
        seats: Cow<'a, [SeatHeader]>,
    }

    fn is_alone(seats: &[SeatHeader]) -> bool {
        seats.len() == 1
    }

    pub(super) fn serialize<S: Serializer>(seats: &[SeatHeader], to: S) -> Result<S::Ok, S::Error> {
        Flat { first: Cow::Borrowed(&seats[0]), seats: seats.into() }.serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Vec<SeatHeader>, D::Error> {
        let Flat { first, seats } = Flat::deserialize(from)?;
        match seats.len() {
            0 => Ok(vec![first.into_owned()]),
            2..=super::MOST_SEATS => Ok(seats.into_owned()),
            _ => Err(serde::de::Error::custom(format!(
                "`seats` must list 2 to {}",
                super::MOST_SEATS
            ))),
        }
    }
}

impl Header {
    /// A header dated now, with an empty case.
    pub(crate) fn new(game: &str, style: Style, seats: Vec<SeatHeader>) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            referee: env!("CARGO_PKG_VERSION").to_owned(),
            date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            host: host_name(),
            game: game.to_owned(),
            style,
            case_name: String::new(),
            case: Bytes::default(),
            expected: None,
            stored: None,
            rules: Rules::default(),
            seed: None,
            seats,
            judge: Judge::Rules,
            judges: Vec::new(),
            passes: None,
        }
    }

    pub(crate) fn has_rivals(&self) -> bool {
        self.seats.len() > 1
    }

    /// The judge that the header's other keys describe, for a header that does not record its
    /// judge. Of a package's terms, they tell only the passes.
    pub(super) fn implied_judge(&self) -> Judge {
        if self.game != external::NAME {
            return Judge::Rules;
        }
        let terms =
            self.passes.map(|_| ValidatorTerms { passes: self.passes, ..Default::default() });
        Judge::of(&self.rules, !self.judges.is_empty()).with_terms(terms)
    }
}

/// Which program played. It is a record only, and never run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub name: String,
    /// As the user named it.
    pub given: String,
    /// What was run, without the game's own arguments.
    pub command: Vec<String>,
    /// BLAKE3, of its contents.
    pub hash: String,
    /// The variables of `--env`, each with a hash of its value.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// It was forked from a warm interpreter, so its start is not in its times.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub warm: bool,
}

impl Identity {
    pub(crate) fn of(program: &LazyProgram) -> Self {
        let words = program.built().into_iter().flat_map(|built| &built.launch.arguments);
        Self {
            name: program.entry.name.clone(),
            given: program.entry.spelling.clone(),
            command: words.map(|word| word.to_string_lossy().into()).collect(),
            hash: program.entry.hash.clone(),
            env: program.entry.environment.hashes(),
            warm: program.entry.is_warm,
        }
    }
}

/// Any line after the header. [`Reader::seat`](super::Reader::seat) says whose it is.
#[derive(Debug, Clone)]
pub(crate) enum Event {
    /// What the game emitted, whether or not the player read it.
    Sent(Bytes),
    /// A line of a dialogue or a puzzle's answer, with the player's own time for the move so far.
    Received {
        bytes: Bytes,
        time: Duration,
    },
    /// What the player wrote to stdout that the game never took.
    Unread(Bytes),
    /// Stderr, written after `after` lines were received and after `skipped` bytes that are not kept.
    Stderr {
        bytes: Bytes,
        after: u64,
        skipped: u64,
    },
    /// One of several seats has failed, and is out of the match.
    Failed(Verdict),
    /// A picture of the game in text.
    Frame(Bytes),
    Drawing(Drawing),
    /// The program starts anew, for the pass with this number. The first pass has no such event.
    Pass(u32),
    Result(Box<Record>),
}

/// The HTML or SVG file that a judge left of the whole match.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Drawing {
    pub name: String,
    pub bytes: Bytes,
}

/// How a match ended: the last line of a transcript, and a run's journal entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub cause: Cause,
    /// For a `referee-error`, what it came of. Without one, it was the machine's.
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
    /// From the `[DATA]` lines of its stderr.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub figures: BTreeMap<String, Value>,
    /// Each seat's result, if there are several. The fields above are then those of the first seat
    /// that failed, or else of the first seat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seats: Vec<SeatRecord>,
}

/// How one of several seats did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeatRecord {
    pub name: String,
    /// From 1. Ties share a rank.
    pub rank: u32,
    /// The game's or the judge's own points, if it gave any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// With `failed_in_round`, what it is ranked by. See [`Standing`].
    pub merit: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_in_round: Option<u64>,
    /// Its score is the share of its rivals that it beat.
    pub result: Record,
}

impl SeatRecord {
    pub(crate) fn standing(&self) -> Standing {
        Standing { failed_in: self.failed_in_round, merit: self.merit }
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
    /// Its own time in the move at which it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_move_us: Option<u64>,
    /// Its CPU time and sleep together, where moves are timed by CPU time alone.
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

impl Record {
    /// The record of a match in which no program ran.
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
            seats: Vec::new(),
        }
    }

    /// Whether it has no result because a host's clock ran while a seat waited for a core.
    pub(crate) fn is_voided_by_load(&self) -> bool {
        matches!(self.fault, Some(Fault::Load { .. }))
    }

    /// The record of a match between these seats.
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
        let message = match failed {
            None => end,
            Some(seat) => format!("{end}; seat {} ({}) failed", seat + 1, visible(name)),
        };
        let whole =
            Self { outcome: Outcome::new(result.outcome.verdict, message), ..result.clone() };
        Self { seats, ..whole }
    }

    /// The object that `play --json` prints, but for the transcript's path.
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
        if !self.seats.is_empty() {
            object.insert("seats".into(), seats.collect());
        }
        object
    }
}
