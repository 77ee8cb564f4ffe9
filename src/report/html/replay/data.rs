//! A match as the player's script reads it.

use std::time::Duration;

use serde::Serialize;

use super::files::{Drawing, OfferedFile, offered_files};
use super::map::{PackedMap, PackedWalk};
use super::texts::{Columns, TextPool, shorten};
use crate::game::external::{LABEL_DETAIL, RESULT_DETAIL};
use crate::game::{Position, Style, Table, Verdict};
use crate::process::Limits;
use crate::report::style;
use crate::text::visible;
use crate::transcript::{SeatResult, Timeline, Track, Usage};

/// A replay leaves out the header's seed, the host and the program's command, since pages get published.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Replay {
    pub case_name: String,
    pub seats: Vec<Seat>,
    /// Who won a match of several, and how.
    result: Option<String>,
    game: String,
    style: Style,
    pub rules: Vec<(String, String)>,
    /// This and every other time is in microseconds.
    move_limit: Option<u64>,
    cut: Option<String>,
    map: Option<PackedMap>,
    /// The names of the switches that mean something on this map.
    layers: Vec<&'static str>,
    tables: Vec<Cells>,
    /// The case, if there is nothing to draw it with.
    case_text: Option<String>,
    expected: Option<String>,
    /// What the game gave the program besides its stdin, in words.
    extras: Vec<String>,
    /// For each step, the judge's latest text picture as an index into `texts`. Empty if it drew none.
    pictures: Vec<usize>,
    /// The most rows and the most columns of any text picture.
    picture_size: [usize; 2],
    drawing: Option<Drawing>,
    files: Vec<OfferedFile>,
    /// The steps that open the passes after the first.
    passes: Vec<usize>,
    /// The seat and the step to open on.
    seat: usize,
    step: usize,
    texts: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Seat {
    pub program: String,
    /// What the judge calls the seat.
    label: Option<String>,
    result: Option<Ending>,
    /// The step in which the seat failed, or in which the game put it out.
    out_at: Option<usize>,
    /// That step, or else the seat's last move in a match that is over.
    end: Option<usize>,
    failure: Option<Failure>,
    walk: Option<PackedWalk>,
    opening: String,
    unread: String,
    /// Each step's time, or 0 where none was measured.
    times: Vec<u64>,
    /// The first step, the last, and the words that say what stderr was dropped there.
    stderr_gaps: Vec<(usize, usize, String)>,
    #[serde(flatten)]
    columns: Columns,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Ending {
    rank: Option<u32>,
    verdict: Verdict,
    message: String,
    score: String,
    details: Vec<(String, String)>,
    /// `None` if no program was measured, as for a plain log.
    usage: Option<Usage>,
}

/// The move that a seat never finished, with the time that it was allowed if that ran out.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Failure {
    step: usize,
    verdict: Verdict,
    allowed: Option<u64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Cells {
    title: String,
    rows: Vec<Vec<String>>,
    offending: Vec<Position>,
    named: Vec<Position>,
    given: Vec<Position>,
    changed: Vec<Position>,
    focus: Option<Position>,
}

fn micros(time: Duration) -> u64 {
    time.as_micros() as u64
}

impl Replay {
    /// Keeps about `text_bytes` of the dialogue and stderr, and as much of the judge's files. It
    /// opens on `seat`, or else on the seat that failed.
    pub(crate) fn new(timeline: &Timeline, text_bytes: usize, seat: Option<usize>) -> Self {
        let (seat, step) = timeline.opening_place(seat);
        let layers = timeline.layers();
        let layers = [("view", layers.view), ("heat", layers.heat), ("route", layers.route)];
        let header = &timeline.header;
        let tables: Vec<_> = timeline.tables.iter().map(Cells::new).collect();
        let is_timed = timeline.is_dialogue() && !header.seats[0].limits.no_time_limits;
        let mut texts = TextPool::default();
        let room = text_bytes / timeline.seats.len();
        let seats = timeline.seats.iter().map(|track| Seat::new(timeline, track, &mut texts, room));
        Self {
            case_name: visible(&header.case_name),
            seats: seats.collect(),
            result: timeline.result(),
            game: visible(&header.game),
            style: header.style,
            rules: header.rules.iter().map(|(key, value)| (visible(key), visible(value))).collect(),
            move_limit: (is_timed && header.seats[0].limits.move_time < Limits::ENDLESS)
                .then_some(micros(header.seats[0].limits.move_time)),
            cut: timeline.cut.as_ref().map(|cut| visible(cut.to_string())),
            case_text: (timeline.map.is_none() && tables.is_empty()).then(|| shorten(&header.case)),
            map: timeline.map.as_ref().map(PackedMap::new),
            layers: layers
                .iter()
                .filter(|(_, is_there)| *is_there)
                .map(|(name, _)| *name)
                .collect(),
            tables,
            expected: header.expected.as_deref().map(shorten),
            extras: timeline.extras.iter().map(|extra| shorten(extra.as_bytes())).collect(),
            pictures: texts.pictures(timeline, text_bytes / 2),
            picture_size: timeline.pictures.size,
            drawing: Drawing::of(&timeline.files),
            files: offered_files(&timeline.files, text_bytes),
            passes: timeline.passes.clone(),
            seat,
            step,
            texts: texts.into_list(),
        }
    }

    /// All the texts in which a program or a judge may have named a file.
    pub(crate) fn programs_words(&mut self) -> impl Iterator<Item = &mut String> {
        let unread = self.seats.iter_mut().map(|seat| &mut seat.unread);
        self.texts.iter_mut().chain(unread).chain(&mut self.cut).chain(&mut self.result)
    }
}

impl Seat {
    fn new(timeline: &Timeline, track: &Track, texts: &mut TextPool, room: usize) -> Self {
        let gaps = track.stderr_gaps();
        Self {
            program: visible(&track.name),
            label: track.label(),
            out_at: track.out_at(),
            end: timeline.end_of(track),
            result: track.record.as_ref().map(|record| Ending::new(track, record)),
            failure: track.failure.as_ref().map(|failure| Failure {
                step: failure.step,
                verdict: failure.verdict,
                allowed: failure.allowed.map(micros),
            }),
            walk: timeline.map.as_ref().map(|map| PackedWalk::new(map, track, timeline.steps())),
            opening: shorten(&track.input(0)),
            unread: shorten(&track.unread),
            times: timeline.steps().map(|step| track.time(step).map_or(0, micros)).collect(),
            stderr_gaps: gaps
                .map(|gap| (*gap.steps.start(), *gap.steps.end(), gap.to_string()))
                .collect(),
            columns: texts.columns(track, timeline.steps().len(), room),
        }
    }
}

impl Ending {
    fn new(track: &Track, SeatResult { outcome, usage, .. }: &SeatResult) -> Self {
        let points = track.points.map(|points| ("points".to_owned(), style::score(points)));
        // The label stands beside the seat's name, and a match of several has its result on top.
        let is_shown_elsewhere =
            |key: &str| key == LABEL_DETAIL || key == RESULT_DETAIL && track.rank.is_some();
        let details = outcome.details.iter().filter(|(key, _)| !is_shown_elsewhere(key));
        Self {
            rank: track.rank,
            verdict: outcome.verdict,
            message: shorten(track.message().unwrap_or_default().as_bytes()),
            score: style::score(outcome.score),
            details: details
                .map(|(key, value)| (visible(key), visible(value.to_string())))
                .chain(points)
                .collect(),
            usage: (*usage != Usage::default()).then_some(*usage),
        }
    }
}

impl Cells {
    fn new(table: &Table) -> Self {
        let Table { title, rows, offending, named, given, changed } = table;
        let rows = rows.iter().map(|row| row.iter().map(visible).collect()).collect();
        Self {
            title: visible(title),
            rows,
            offending: offending.clone(),
            named: named.clone(),
            given: given.clone(),
            changed: changed.clone(),
            focus: table.focus(),
        }
    }
}
