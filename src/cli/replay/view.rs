use std::io::Write;

use serde_json::json;

use super::{Replay, Source};
use crate::Error;
use crate::cli::{CommandResult, Context, output, watch};
use crate::judge::LoadedCase;
use crate::process::Terminal;
use crate::report::terminal::{self, Start};
use crate::transcript::{Loading, Record, SeatResult, Timeline};

pub(super) fn run(flags: &Replay, context: &Context, source: &Source) -> CommandResult {
    if let Some(terminal) = Terminal::find().filter(|_| !flags.json) {
        let opened = source.clone();
        let timeline =
            Loading::start(move || opened.open(), &context.games).map_err(|error| match error {
                Error::Input(error) => source.blame(error).into(),
                other => other,
            })?;
        let start = flags.step.map_or(Start::Recorded, Start::At);
        terminal::view(terminal, &timeline, start, source.seat.unwrap_or(0))?;
        watch::pass_on_signal();
        return source.conclude(timeline.lock().cut.as_ref());
    }
    let timeline =
        Timeline::read(source.open()?, &context.games).map_err(|error| source.blame(error))?;
    let case = LoadedCase { seed: timeline.header.seed.clone(), ..LoadedCase::default() };
    let seed = case.shown_seed(&timeline.header.judge);
    if flags.json {
        let track = &timeline.seats[source.seat.unwrap_or(0)];
        let record = match source.seat {
            Some(_) => track.record.as_ref().map(SeatResult::to_json),
            None => timeline.record.as_deref().map(Record::to_json),
        };
        let mut object = record.unwrap_or_default();
        object.extend(source.seat.and(track.rank).map(|rank| ("rank".to_owned(), rank.into())));
        let header = &timeline.header;
        let more = [
            ("game", json!(header.game)),
            ("entry", json!(track.name)),
            ("case", json!(header.case_name)),
            ("seed", json!(seed)),
            ("moves", json!(track.lines)),
            ("cut", json!(timeline.cut.as_ref().map(ToString::to_string))),
        ];
        object.extend(more.map(|(key, value)| (key.to_owned(), value)));
        output::say_json(&object)?;
    } else {
        let mut stdout = output::stdout();
        terminal::write_plain(&mut stdout, &timeline, source.seat)?;
        stdout.flush()?;
    }
    source.conclude(timeline.cut.as_ref())
}
