//! What an event's page is told about its own viewer. Times are milliseconds since 1970.

use serde::Serialize;

use crate::event::{Phase, Ranking};
use crate::game::Verdict;
use crate::report::model::Shown;
use crate::text::{visible, visible_lines};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Public,
    Entrant,
    Host,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Own {
    pub role: Role,
    pub title: String,
    /// The event's id in the API.
    pub contest_id: String,
    /// An entrant's name, and their id in the API.
    pub name: Option<String>,
    pub team: Option<String>,
    pub ranking: Ranking,
    pub clock: Clock,
    /// Empty before the start, except for the host.
    pub tasks: Vec<TaskCard>,
    pub languages: Vec<LanguageCard>,
    pub max_size: u64,
    pub has_kit: bool,
    /// An entrant's own, or for the host everyone's, oldest first.
    pub submissions: Vec<SubmissionRow>,
    pub messages: Vec<MessageRow>,
    /// For the host, why judging may be behind.
    pub problem: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Clock {
    pub phase: Phase,
    pub start: Option<i64>,
    pub end: Option<i64>,
    /// When the freeze began or will begin, unless it has been thawed.
    pub freeze: Option<i64>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct TaskCard {
    pub id: String,
    pub label: String,
    pub name: String,
    /// Its limits and which submission counts, as labelled values.
    pub terms: Vec<(String, String)>,
    pub has_starter: bool,
    pub has_samples: bool,
    /// This changes with its statement and its samples.
    pub edition: String,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct LanguageCard {
    pub id: String,
    pub extension: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
    Waiting,
    Building,
    Playing,
    Judged,
    Held,
    /// The host has left it out, it lies outside the event's hours, or its task is gone.
    LeftOut,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SubmissionRow {
    pub id: u32,
    pub entrant: String,
    pub task: String,
    pub time: i64,
    pub title: String,
    pub language: Option<String>,
    pub state: State,
    /// How many of its cases have a result, and how many are accepted.
    pub played: usize,
    pub accepted: usize,
    pub verdict: Option<Verdict>,
    pub score: Option<f64>,
    /// It is the one that counts for its entrant in its task.
    pub counts: bool,
    /// For the host, why it is held.
    pub hold: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct MessageRow {
    pub id: u32,
    pub time: i64,
    /// The name and the API's id of whoever asked, if this is a question.
    pub sender: Option<(String, String)>,
    /// The name of the only entrant who gets the host's message.
    pub recipient: Option<String>,
    pub reply_to: Option<u32>,
    pub task: Option<String>,
    pub text: String,
}

/// One submission, for its owner or the host.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Details {
    pub files: Vec<SourceFile>,
    pub matches: Vec<MatchRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SourceFile {
    pub name: String,
    pub size: usize,
    /// Absent if it is no text, or too long to show.
    pub text: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct MatchRow {
    /// What a link calls the match. It stays while more matches are played.
    pub id: String,
    case: String,
    verdict: Verdict,
    score: f64,
    cpu_ms: u64,
    message: Option<String>,
    /// With rivals, each seat's name and rank.
    seats: Vec<(String, Option<u8>)>,
    has_replay: bool,
}

impl MatchRow {
    pub(crate) fn new(shown: &Shown<'_>) -> Self {
        const LONGEST_MESSAGE: usize = 16_000;
        let message =
            |text: &String| visible_lines(&text[..text.floor_char_boundary(LONGEST_MESSAGE)]);
        Self {
            id: format!(
                "{:.16}",
                blake3::hash(format!("{}\n{}", shown.case, shown.entry).as_bytes()).to_hex()
            ),
            case: visible(&shown.case),
            verdict: shown.verdict,
            score: shown.score,
            cpu_ms: shown.cpu_ms,
            message: shown.message.as_ref().map(message),
            seats: shown.seats.iter().map(|seat| (visible(seat.name), seat.rank)).collect(),
            has_replay: shown.replay.is_some() && shown.verdict != Verdict::BuildFailed,
        }
    }
}
