//! Version 1 of the transcript. Stored transcripts must always open, so only add optional keys.

use std::collections::BTreeMap;

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Bytes;
use crate::game::{Outcome, Rules, Seed, Style};
use crate::process::{Breach, Exit, Isolation, Limits, host_name};

pub(super) const FORMAT: &str = "referee-transcript";
pub(super) const VERSION: u64 = 1;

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
    pub rules: Rules,
    pub limits: Limits,
    /// The seed of this one case.
    pub seed: Option<Seed>,
    /// The value of `REFEREE_SEED`.
    pub player_seed: u32,
    pub program: Identity,
    /// An external game's judge, then its checker.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub judges: Vec<Identity>,
}

impl Header {
    /// A header dated now, with an empty case and the default limits.
    pub(crate) fn new(game: &str, style: Style, program: Identity) -> Self {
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
            rules: Rules::default(),
            limits: Limits::default(),
            seed: None,
            player_seed: 0,
            program,
            judges: Vec::new(),
        }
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
}

/// Any line after the header.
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
    Result(Box<Record>),
}

/// How a match ended: the last line of a transcript, and a run's journal entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub cause: Cause,
    /// How the program ended, if it started.
    pub exit: Option<Exit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruling: Option<Ruling>,
    pub usage: Usage,
    pub isolation: Isolation,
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

/// How an external game's judge ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ruling {
    pub exit: Exit,
    /// Whether an interactive judge was shown the end of the player's output.
    pub saw_end: bool,
}

/// What the program used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub cpu_us: u64,
    pub wall_us: u64,
    pub peak_memory_bytes: u64,
    /// The mean time of a move. The first, which includes start-up, counts only if it is alone.
    pub move_us: u64,
}

impl Record {
    /// The record of a match in which no program ran.
    pub(crate) fn unplayed(outcome: Outcome, cause: Cause) -> Self {
        Self {
            outcome,
            cause,
            exit: None,
            ruling: None,
            usage: Usage::default(),
            isolation: Isolation::default(),
        }
    }

    /// The object that `play --json` prints, but for the transcript's path.
    pub(crate) fn to_json(&self) -> Map<String, Value> {
        let mut object = self.outcome.to_json();
        let Usage { cpu_us, wall_us, peak_memory_bytes, move_us } = self.usage;
        object.insert("cpu_ms".into(), cpu_us.div_ceil(1000).into());
        object.insert("wall_ms".into(), wall_us.div_ceil(1000).into());
        object.insert("move_ms".into(), (move_us as f64 / 1000.0).into());
        object.insert("peak_memory_bytes".into(), peak_memory_bytes.into());
        object.insert("isolation".into(), json!(self.isolation));
        object
    }
}
