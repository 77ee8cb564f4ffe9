use std::path::Path;

use clap::{ArgMatches, Command};
use serde_json::json;

use super::flags::{self, Arguments};
use super::output::{self, say};
use super::{Context, Outcome, Status, Subcommand};
use crate::report::style::{self, BAD, GOOD, paint};
use crate::text::visible;
use crate::transcript::{Reader, verify};

pub(super) const SUBCOMMAND: Subcommand =
    Subcommand { name: "replay", define, run, examples: &["replay match.jsonl --verify"] };

fn define(command: Command, _: &Context) -> Command {
    command
        .about("Watch a transcript, or check it")
        .arg(flags::operand("TRANSCRIPT", "A transcript").required(true))
        .arg(flags::switch(
            "verify",
            "Derive every view and the outcome again, and name the first line that disagrees",
        ))
        .arg(flags::path("html", "FILE", "Write a page that replays it in a browser"))
        .arg(flags::json())
}

fn run(arguments: &ArgMatches, context: &Context) -> Outcome {
    let path = arguments.path("TRANSCRIPT").unwrap_or(Path::new("-"));
    if let Some(page) = arguments.path("html") {
        let timeline = crate::transcript::Timeline::read(Reader::open(path)?, &context.games)?;
        let mut file = std::io::BufWriter::new(output::create(page)?);
        crate::report::html::write_replay(&mut file, &timeline)?;
        std::io::Write::flush(&mut file)?;
        return Ok(Status::Done);
    }
    let checked = verify(&mut Reader::open(path)?, &context.games)
        .map_err(|error| error.in_file(path.display()))?;
    match (&checked, arguments.get_flag("json")) {
        (Ok(verified), false) => say(format!(
            "{}: {}\n{}",
            paint(GOOD.bold(), "verified"),
            verified.note,
            style::outcome(&verified.record.outcome)
        ))?,
        (Ok(verified), true) => output::say_json(
            &json!({ "verified": true, "message": verified.note, "verdict": verified.record.outcome.verdict }),
        )?,
        (Err(fault), false) => say(format!(
            "{}: {}: {fault}",
            paint(BAD.bold(), "does not verify"),
            visible(path.to_string_lossy().as_bytes())
        ))?,
        (Err(fault), true) => output::say_json(&json!({ "verified": false, "message": fault }))?,
    }
    Ok(if checked.is_ok() { Status::Done } else { Status::Wanting })
}
