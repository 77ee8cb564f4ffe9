//! A transcript's header and events. Stored transcripts must always open, so only add optional keys.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Bytes, Record};
use crate::game::external::{self, ValidatorTerms};
use crate::game::{Judge, MOST_SEATS, Objective, Rules, Seed, Style, Verdict};
use crate::process::{Limits, host_name};
use crate::program::{LazyProgram, Reading};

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge_limits: Option<Limits>,
    /// With rivals, which way the judge's points are better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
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
    /// The values of `--param`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, String>,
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
            judge_limits: None,
            objective: None,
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

/// Which program played. No file that is named here is ever run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub name: String,
    /// As the user named it.
    pub given: String,
    /// What was run, without the game's own arguments.
    pub command: Vec<String>,
    /// The BLAKE3 hash of the program's contents.
    pub hash: String,
    /// The variables of `--env`, each with a hash of its value.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// The program was forked from a warm interpreter, so its times leave out its start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub warm: bool,
    #[serde(default, skip_serializing_if = "Reading::is_usual")]
    pub read_with: Reading,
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
            read_with: program.entry.reading.clone(),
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
    /// The judge's HTML or SVG file of the whole match, which pages show.
    Drawing(JudgeFile),
    /// Any other file that the judge left.
    File(JudgeFile),
    /// The program starts anew, for the pass with this number. The first pass has no such event.
    Pass(u32),
    Result(Box<Record>),
}

/// A file that a judge left in its working folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct JudgeFile {
    /// Its path within that folder.
    pub name: String,
    pub bytes: Bytes,
    /// The size of a file that was too large to keep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped: Option<u64>,
}

impl JudgeFile {
    /// How the line of an [`Event::File`] starts, for readers that pass over it unparsed.
    pub(super) const LINE_START: &[u8] = b"{\"file\":";

    /// Whether a page can show the file as the picture of the match.
    pub(super) fn is_drawing(&self) -> bool {
        const LARGEST: usize = 2 << 20;
        Self::is_picture(&self.name) && (1..=LARGEST).contains(&self.bytes.len())
    }

    /// Whether a file of this name is meant as the picture of the match.
    pub(super) fn is_picture(name: &str) -> bool {
        (name == "vis.html" || name.ends_with(".svg")) && !name.contains('/')
    }
}
