use std::io::Write;

use serde_json::json;

use super::{Replay, Source};
use crate::Error;
use crate::cli::{CommandResult, Context, output, watch};
use crate::judge::LoadedCase;
use crate::process::Terminal;
use crate::report::terminal::{self, Start};
use crate::run::{Run, repeat_command};
use crate::text::visible;
use crate::transcript::{Header, Loading, Record, SeatResult, Timeline};

pub(super) fn run(flags: &Replay, context: &Context, source: &Source) -> CommandResult {
    if let Some(terminal) = Terminal::find().filter(|_| !flags.json) {
        let opened = source.clone();
        let timeline =
            Loading::start(move || opened.open(), &context.games).map_err(|error| match error {
                Error::Input(error) => source.blame(error).into(),
                other => other,
            })?;
        let start = flags.step.map_or(Start::Recorded, Start::At);
        terminal::view(terminal, &timeline, start, source.seat)?;
        watch::pass_on_signal();
        let timeline = timeline.lock();
        say_how_to_repeat(source, &timeline.header);
        return source.conclude(timeline.cut.as_ref());
    }
    let timeline =
        Timeline::read(source.open()?, &context.games).map_err(|error| source.blame(error))?;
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
            ("seed", json!(seed_of(header))),
            ("moves", json!(track.lines)),
            ("cut", json!(timeline.cut.as_ref().map(ToString::to_string))),
        ];
        object.extend(more.map(|(key, value)| (key.to_owned(), value)));
        output::say_json(&object)?;
    } else {
        let mut stdout = output::stdout();
        terminal::write_plain(&mut stdout, &timeline, source.seat)?;
        stdout.flush()?;
        say_how_to_repeat(source, &timeline.header);
    }
    source.conclude(timeline.cut.as_ref())
}

fn seed_of(header: &Header) -> Option<String> {
    LoadedCase { seed: header.seed.clone(), ..LoadedCase::default() }.shown_seed(&header.judge)
}

/// Only a run has the programs to repeat a match with. `play` prints a command of its own.
fn say_how_to_repeat(source: &Source, header: &Header) {
    if source.path.canonicalize().is_ok_and(|path| path.ancestors().any(Run::is_at)) {
        let seed = seed_of(header).map(|seed| format!("seed {seed}; ")).unwrap_or_default();
        let command = repeat_command(&source.path.to_string_lossy());
        output::notice(visible(format!("{seed}repeat: {command}")));
    }
}
