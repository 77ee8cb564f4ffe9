use std::io::{self, BufWriter, Write};

use clap::ArgMatches;
use serde_json::json;

use super::Source;
use crate::Error;
use crate::cli::flags::Arguments;
use crate::cli::{Context, Outcome, output, watch};
use crate::process::Terminal;
use crate::report::terminal::{self, Start};
use crate::transcript::{Loading, Reel};

pub(super) fn run(arguments: &ArgMatches, context: &Context, source: &Source) -> Outcome {
    let wants_json = arguments.get_flag("json");
    if let Some(terminal) = Terminal::find().filter(|_| !wants_json) {
        let opened = source.clone();
        let reel =
            Loading::start(move || opened.open(), &context.games).map_err(|error| match error {
                Error::Input(error) => source.blame(error).into(),
                other => other,
            })?;
        let start =
            arguments.count("step").map_or(Start::Recorded, |step| Start::At(step as usize));
        terminal::view(terminal, &reel, start)?;
        watch::pass_on_signal();
        return source.conclude(reel.lock().cut.as_ref());
    }
    let reel = Reel::read(source.open()?, &context.games).map_err(|error| source.blame(error))?;
    if wants_json {
        let mut object = reel.record.as_ref().map(|record| record.to_json()).unwrap_or_default();
        let header = &reel.header;
        let more = [
            ("game", json!(header.game)),
            ("entry", json!(header.program.name)),
            ("case", json!(header.case_name)),
            ("moves", json!(reel.last())),
            ("cut", json!(reel.cut.as_ref().map(ToString::to_string))),
        ];
        object.extend(more.map(|(key, value)| (key.to_owned(), value)));
        output::say_json(&object)?;
    } else {
        let mut stdout = BufWriter::new(io::stdout().lock());
        terminal::write_plain(&mut stdout, &reel)?;
        stdout.flush()?;
    }
    source.conclude(reel.cut.as_ref())
}
