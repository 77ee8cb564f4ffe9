//! Plays a recorded case again with a program that the user names, or with the recorded ones.

use std::io;

use serde_json::json;

use super::comparison::{Comparison, Departure};
use super::{Replay, Source};
use crate::cli::human::HumanSeat;
use crate::cli::output::{fact, notice, say_json};
use crate::cli::play::say_record;
use crate::cli::{CommandResult, Context};
use crate::game::Style;
use crate::run::Rematch;
use crate::text::visible;
use crate::transcript::{Identity, Lines, Reader, Record, RecordedMoves, Timeline};

pub(super) fn run(
    flags: &Replay,
    context: &Context,
    source: &Source,
    program: Option<&str>,
) -> CommandResult {
    let reader = source.open()?;
    let seat = match program {
        Some(_) => source.one_seat(&reader)?,
        None => source.seat.unwrap_or(0),
    };
    let mut recorded = RecordedMoves::read(reader);
    let params = &mut recorded.header.seats[seat].params;
    if flags.no_params {
        params.clear();
    } else if program.is_some() && !params.is_empty() {
        let names = visible(Vec::from_iter(params.keys().cloned()).join(", "));
        notice(format!("the seat keeps its recorded params ({names}); --no-params drops them"));
    }
    let header = &recorded.header;
    let game = context.games.get(&header.game).map_err(|error| source.blame(error))?;
    let mut programs = vec![String::new(); seat];
    programs.extend(program.map(str::to_owned));
    let person = HumanSeat::among(&mut programs, &*game)?;
    let rematch = Rematch {
        header,
        record: recorded.record.as_deref(),
        transcript: &source.path,
        seat,
        program: programs.get(seat).map(String::as_str),
        typed: &flags.given.0,
        config: flags.config.config.as_deref(),
    };
    let mut description = rematch.describe(&context.games, &notice)?;
    description.inputs.extend(source.files.clone());
    person.iter().for_each(|person| person.take_over(&mut description.tasks[0]));
    recorded.cut.iter().for_each(|cut| source.note_cut(cut));
    if header.seats[seat].limits.no_time_limits {
        notice("the recorded match had no time limits, so this one has none");
    }
    let single = rematch.request(flags.shown.transcript_place()).open(description, &notice)?;
    let mut copy = tempfile::NamedTempFile::new()?;
    let (transcript, record) =
        flags.shown.play(&single, person.as_ref(), Some(&mut copy), context)?;
    let Ok(new) = Reader::new(copy.reopen()?).map(RecordedMoves::read) else {
        return Err(io::Error::other(&*record.outcome().message).into());
    };
    rematch.departures(&new.header).into_iter().for_each(notice);

    let differs = |seat| recorded.first_difference(&new, seat, Lines::All).is_some();
    let timeline = (header.style == Style::Dialogue && (0..header.seats.len()).any(differs))
        .then_some(copy.reopen()?)
        .map(|copied| Timeline::read(Reader::new(copied)?, &context.games))
        .transpose()?;
    let comparison = Comparison { recorded: &recorded, new: &new, timeline, seat };
    let verdict = |record: &Record| {
        let own = record.ranked().get(seat).filter(|_| program.is_some());
        own.map_or(record.outcome(), |own| &own.result.outcome).verdict
    };
    let recorded_verdict = recorded.record.as_deref().map(verdict);
    let (then, now) = (&header.seats[seat].program, &new.header.seats[seat].program);
    if flags.json {
        let mut object = record.to_json();
        let more = [
            ("transcript", json!(transcript.to_string_lossy())),
            ("recorded_verdict", json!(recorded_verdict)),
            ("hash_changed", json!(has_changed(then, now))),
            ("first_difference", comparison.to_json()),
            ("cut", json!(recorded.cut.as_ref().map(ToString::to_string))),
        ];
        object.extend(more.map(|(key, value)| (key.to_owned(), value)));
        say_json(&object)?;
    } else {
        say_record(&record)?;
        fact("transcript", transcript.display())?;
        fact("recorded", recorded_verdict.map_or("no verdict", |verdict| verdict.name()))?;
        fact("program", describe_hashes(then, now))?;
        if let Some(Departure { seat, number: step, .. }) = comparison.say()? {
            let command = [&context.name, "replay", &transcript.to_string_lossy()];
            let seat = header.has_rivals().then(|| format!(" --seat {}", seat + 1));
            let place = format!("--step {step}{}", seat.unwrap_or_default());
            fact("see it", format!("{} {place}", shell_words::join(command)))?;
        }
    }
    Ok(verdict(&record).into())
}

/// Whether the program's hash has changed. It is `None` for a log or a person, which have no hash.
fn has_changed(recorded: &Identity, new: &Identity) -> Option<bool> {
    (!recorded.hash.is_empty()).then(|| recorded.hash != new.hash)
}

fn describe_hashes(recorded: &Identity, new: &Identity) -> String {
    let [then, now] =
        [recorded, new].map(|program| program.hash.chars().take(12).collect::<String>());
    match has_changed(recorded, new) {
        None => "no hash was recorded".to_owned(),
        Some(false) => format!("the same hash as recorded, {now}"),
        Some(true) => format!("its hash has changed, from {then} to {now}"),
    }
}
