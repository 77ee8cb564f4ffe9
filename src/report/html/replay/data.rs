//! A match as the player's script reads it. `types.d.ts` describes the other side.

use serde::Serialize;

use super::texts::{Texts, shorten};
use super::world::World;
use crate::game::{Position, Style, Table, Verdict};
use crate::text::visible;
use crate::transcript::{Record, Timeline, Usage};

/// It leaves out the header's seed, the host and the program's command, since pages get published.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::report::html) struct Replay {
    pub program: String,
    pub case_name: String,
    game: String,
    style: Style,
    rules: Vec<(String, String)>,
    /// In microseconds, as all times are.
    move_limit: Option<u64>,
    result: Option<Ending>,
    cut: Option<String>,
    world: Option<World>,
    tables: Vec<Cells>,
    /// The case, if there is nothing to draw it with.
    case_text: Option<String>,
    expected: Option<String>,
    unread: String,
    times: Vec<u64>,
    #[serde(flatten)]
    texts: Texts,
}

#[derive(Serialize)]
struct Ending {
    verdict: Verdict,
    message: String,
    score: f64,
    details: Vec<(String, String)>,
    usage: Usage,
}

#[derive(Serialize)]
struct Cells {
    title: String,
    rows: Vec<Vec<String>>,
    offending: Vec<Position>,
    given: Vec<Position>,
    focus: Option<Position>,
}

impl Replay {
    /// Keeps about `text_bytes` of the dialogue and stderr.
    pub(in crate::report::html) fn new(timeline: &Timeline, text_bytes: usize) -> Self {
        let header = &timeline.header;
        let world = timeline.map.as_ref().map(|map| World::new(map, timeline));
        let tables: Vec<_> = timeline.tables.iter().map(Cells::new).collect();
        let is_timed = header.style == Style::Dialogue && !header.limits.no_time_limits;
        Self {
            program: visible(&header.program.name),
            case_name: visible(&header.case_name),
            game: visible(&header.game),
            style: header.style,
            rules: header.rules.iter().map(|(key, value)| (visible(key), visible(value))).collect(),
            move_limit: is_timed.then_some(header.limits.move_time.as_micros() as u64),
            result: timeline.record.as_deref().map(Ending::new),
            cut: timeline.cut.as_ref().map(|cut| visible(cut.to_string())),
            case_text: (world.is_none() && tables.is_empty()).then(|| shorten(&header.case)),
            world,
            tables,
            expected: header.expected.as_deref().map(shorten),
            unread: shorten(&timeline.unread),
            times: timeline.steps().map(|step| timeline.time(step).as_micros() as u64).collect(),
            texts: Texts::new(timeline, text_bytes),
        }
    }
}

impl Ending {
    fn new(Record { outcome, usage, .. }: &Record) -> Self {
        let details = outcome.details.iter();
        Self {
            verdict: outcome.verdict,
            message: shorten(outcome.message.as_bytes()),
            score: outcome.score,
            details: details
                .map(|(key, value)| (visible(key), visible(value.to_string())))
                .collect(),
            usage: *usage,
        }
    }
}

impl Cells {
    fn new(table: &Table) -> Self {
        let Table { title, rows, offending, given, .. } = table;
        let rows = rows.iter().map(|row| row.iter().map(visible).collect()).collect();
        Self {
            title: visible(title),
            rows,
            offending: offending.clone(),
            given: given.clone(),
            focus: table.focus(),
        }
    }
}
