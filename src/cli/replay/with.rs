//! Plays a recorded case again with a program that the user names, or with the recorded ones.

use std::io;

use serde_json::json;

use super::{Replay, Source};
use crate::cli::human::HumanSeat;
use crate::cli::output::{fact, notice, say_json};
use crate::cli::play::say_record;
use crate::cli::{CommandResult, Context};
use crate::game::{Judge, Style};
use crate::run::Rematch;
use crate::text::{plural, quote};
use crate::transcript::{Difference, Identity, Lines, Reader, Record, RecordedMoves, Timeline};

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
    let recorded = RecordedMoves::read(reader, seat);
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
    let Ok(new) = Reader::new(copy.reopen()?).map(|reader| RecordedMoves::read(reader, seat))
    else {
        return Err(io::Error::other(&*record.outcome().message).into());
    };
    rematch.departures(&new.header).into_iter().for_each(notice);

    let difference = recorded.first_difference(&new, Lines::All);
    let is_dialogue = header.style == Style::Dialogue;
    // A step can have several lines, or be a rival's, so only the replay can number a move.
    let timeline = (is_dialogue && difference.is_some())
        .then_some(copy.reopen()?)
        .map(|copied| Timeline::read(Reader::new(copied)?, &context.games))
        .transpose()?;
    let number = |difference: &Difference<'_>| match &timeline {
        Some(timeline) => timeline.seats[seat].step_after(difference.lines_before as u64),
        None => difference.lines_before + 1,
    };
    let verdict = |record: &Record| {
        let own = record.ranked().get(seat).filter(|_| program.is_some());
        own.map_or(record.outcome(), |own| &own.result.outcome).verdict
    };
    let recorded_verdict = recorded.record.as_deref().map(verdict);
    let (then, now) = (&header.seats[seat].program, &new.header.seats[seat].program);
    if flags.json {
        let text =
            |line: Option<&[u8]>| line.map(|line| String::from_utf8_lossy(line).into_owned());
        let difference = difference.map(|first| {
            json!({ "move": number(&first), "recorded": text(first.recorded), "new": text(first.new) })
        });
        let mut object = record.to_json();
        let more = [
            ("transcript", json!(transcript.to_string_lossy())),
            ("recorded_verdict", json!(recorded_verdict)),
            ("hash_changed", json!(has_changed(then, now))),
            ("first_difference", json!(difference)),
            ("cut", json!(recorded.cut.as_ref().map(ToString::to_string))),
        ];
        object.extend(more.map(|(key, value)| (key.to_owned(), value)));
        say_json(&object)?;
    } else {
        say_record(&record)?;
        fact("transcript", transcript.display())?;
        fact("recorded", recorded_verdict.map_or("no verdict", |verdict| verdict.name()))?;
        fact("program", describe_hashes(then, now))?;
        let Some(mut difference) = difference else {
            fact("moves", describe_sameness(&recorded))?;
            return Ok(verdict(&record).into());
        };
        let noun = if is_dialogue { "move" } else { "answer line" };
        let describe = |difference: &Difference<'_>| {
            let [then, now] = [difference.recorded, difference.new]
                .map(|line| line.map_or("nothing".to_owned(), quote));
            format!(
                "{noun} {} is the first that differs: {then} then, {now} now",
                number(difference)
            )
        };
        fact("moves", describe(&difference))?;
        if matches!(header.judge, Judge::Seats { .. }) {
            match recorded.first_difference(&new, Lines::LastOfEachMove) {
                Some(last) if last == difference => {}
                Some(last) => {
                    fact("last lines", describe(&last))?;
                    difference = last;
                }
                None => fact("last lines", "every move ends with the same line as then")?,
            }
        }
        if is_dialogue {
            let step = number(&difference);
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

fn describe_sameness(recorded: &RecordedMoves) -> String {
    let count = match (recorded.header.style, &recorded.header.judge) {
        (Style::Puzzle, _) => plural(recorded.lines(Lines::All).count(), "answer line"),
        (_, Judge::Rules | Judge::Seats { .. }) => {
            plural(recorded.lines(Lines::LastOfEachMove).count(), "move")
        }
        _ => plural(recorded.lines(Lines::All).count(), "line"),
    };
    let extent = if recorded.record.is_some() { "in all" } else { "up to the cut" };
    format!("none differs; {count} {extent}")
}
