//! Plays a recorded case again with a program that the user names.

use std::io;
use std::path::Path;

use clap::ArgMatches;
use serde_json::json;

use super::Source;
use crate::cli::flags::{Arguments, Given};
use crate::cli::human::HumanSeat;
use crate::cli::output::{fact, notice, say_json};
use crate::cli::play::say_record;
use crate::cli::single_match::ShownMatch;
use crate::cli::{CommandResult, Context};
use crate::contest::{Assignment, Purpose, TypedTask};
use crate::game::{Game, InputError, Rules, Style, has_own_rules};
use crate::judge::LoadedCase;
use crate::process::Limits;
use crate::program::Settings;
use crate::run::{CaseChoice, MatchRequest, use_kept_validator};
use crate::text::{plural, quote};
use crate::transcript::{Difference, Header, Identity, Reader, RecordedMoves, spool};

/// The rules that name programs. A transcript's values for them are never used.
pub(super) const JUDGE_RULES: [&str; 2] = ["judge", "checker"];

pub(super) fn run(
    arguments: &ArgMatches,
    context: &Context,
    source: &Source,
    program: &str,
) -> CommandResult {
    let recorded = RecordedMoves::read(source.open()?);
    let header = &recorded.header;
    let blame = |error| source.blame(error);
    if header.has_rivals() {
        let cause = "--with plays a match of one seat again; give play a program for each seat";
        return Err(blame(InputError::new(cause)).into());
    }
    let given = Given::of(arguments);
    let game = context.games.get(&header.game).map_err(blame)?;
    let rules = rules(header, &*game, &given).map_err(blame)?;
    let settings = settings(header).map_err(blame)?;
    let problem = LoadedCase {
        name: header.case_name.clone(),
        text: header.case.clone(),
        expected: header.expected.clone().map(|expected| expected.0),
        seed: header.seed.clone(),
        ..LoadedCase::default()
    };
    recorded.cut.iter().for_each(|cut| source.note_cut(cut));
    if header.seats[0].limits.no_time_limits {
        notice("the recorded match had no time limits, so this one has none");
    }

    let recorded_rules = rules.iter().map(|(name, value)| Assignment::typed(name, value));
    let mut typed = TypedTask {
        game: Some(header.game.clone()),
        programs: vec![program.to_owned()],
        config: arguments.path("config").map(Path::to_owned),
        assignments: recorded_rules
            .chain(given.0.into_iter().filter(|one| !one.is_rule()))
            .collect(),
        ..TypedTask::default()
    };
    let person = HumanSeat::among(&mut typed.programs, &*game)?;
    let mut description = typed.describe(&context.games, Purpose::OneMatch)?;
    description.tasks[0].defaults.settings = Some(settings);
    description.inputs.extend(source.files.clone());
    person.iter().for_each(|person| person.take_over(&mut description.tasks[0]));
    if !header.judges.is_empty() && rules.text("judge").is_none() {
        use_kept_validator(&mut description, &source.path, header).map_err(blame)?;
    }
    let shown = ShownMatch {
        transcript: arguments.path("transcript").map(Path::to_owned),
        watch: arguments.get_flag("watch"),
    };
    let case = CaseChoice::Recorded(problem.into());
    let request =
        MatchRequest { case, transcript: shown.transcript_place(), ..MatchRequest::default() };
    let single = request.open(description, &notice)?;
    let (mut copy, copied) = spool()?;
    let (transcript, record) = shown.play(&single, person.as_ref(), Some(&mut copy), context)?;
    drop(copy);
    let Ok(new) = Reader::new(copied).map(RecordedMoves::read) else {
        return Err(io::Error::other(&*record.outcome().message).into());
    };
    for (then, now) in header.judges.iter().zip(&new.header.judges) {
        if then.hash != now.hash {
            notice(format!("the judge {} is not the recorded one: its hash has changed", now.name));
        }
    }

    let difference = recorded.first_difference(&new);
    let recorded_verdict = recorded.record.as_ref().map(|record| record.outcome().verdict);
    if arguments.get_flag("json") {
        let text =
            |line: Option<&[u8]>| line.map(|line| String::from_utf8_lossy(line).into_owned());
        let difference = difference.map(|Difference { number, recorded, new }| {
            json!({ "move": number, "recorded": text(recorded), "new": text(new) })
        });
        let mut object = record.to_json();
        let more = [
            ("transcript", json!(transcript.to_string_lossy())),
            ("recorded_verdict", json!(recorded_verdict)),
            (
                "hash_changed",
                json!(has_changed(&header.seats[0].program, &new.header.seats[0].program)),
            ),
            ("first_difference", json!(difference)),
            ("cut", json!(recorded.cut.as_ref().map(ToString::to_string))),
        ];
        object.extend(more.map(|(key, value)| (key.to_owned(), value)));
        say_json(&object)?;
    } else {
        say_record(&record)?;
        fact("transcript", transcript.display())?;
        fact("recorded", recorded_verdict.map_or("no verdict", |verdict| verdict.name()))?;
        fact("program", describe_hashes(&header.seats[0].program, &new.header.seats[0].program))?;
        fact("moves", describe_moves(&recorded, difference.as_ref()))?;
        if let Some(Difference { number, .. }) =
            difference.filter(|_| header.style == Style::Dialogue)
        {
            let words = [
                &context.name,
                "replay",
                &transcript.to_string_lossy(),
                "--step",
                &number.to_string(),
            ];
            fact("see it", shell_words::join(words))?;
        }
    }
    Ok(record.outcome().verdict.into())
}

/// The recorded rules, with the judges that the user has named.
fn rules(header: &Header, game: &dyn Game, given: &Given) -> Result<Rules, InputError> {
    let given = given.0.iter().map(|one| (&*one.name, &*one.words[0]));
    let named: Vec<_> = given.filter(|(name, _)| JUDGE_RULES.contains(name)).collect();
    for rule in JUDGE_RULES.into_iter().filter(|_| !has_own_rules(game)) {
        let is_named = named.iter().any(|(name, _)| *name == rule);
        if let Some(recorded) = header.rules.text(rule).filter(|_| !is_named) {
            return Err(InputError::new(format!(
                "its {rule} was {}, but a program that a transcript names is never run; name it with --{rule}",
                quote(recorded)
            )));
        }
    }
    Rules::recorded(game, header.rules.iter().chain(named))
}

/// The recorded limits and seed. They pass the same checks as flags, since anyone can write them.
fn settings(header: &Header) -> Result<Settings, InputError> {
    let limits = &header.seats[0].limits;
    let mut settings = Settings::new(header.style);
    // A transcript may be a stranger's, so it cannot open the sandbox.
    settings.limits = Limits { allow_network: false, allow_shared_tmp: false, ..limits.clone() };
    settings.set("cores", &limits.cores.to_string(), Path::new(""))?;
    settings.player_seed = Some(header.seats[0].player_seed);
    let times =
        [("start-time", limits.start_time), ("move-time", limits.move_time), ("time", limits.time)];
    let sizes = [
        ("memory", limits.memory),
        ("stack", limits.stack),
        ("output-limit", limits.output),
        ("line-limit", limits.line),
    ];
    let times = times.map(|(name, time)| (name, format!("{}us", time.as_micros())));
    let sizes = sizes.map(|(name, bytes)| (name, format!("{bytes}B")));
    for (name, value) in
        times.into_iter().chain(sizes).chain([("processes", limits.processes.to_string())])
    {
        settings.set(name, &value, Path::new(""))?;
    }
    Ok(settings)
}

/// `None` for a log or a person, which have no hash.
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

fn describe_moves(recorded: &RecordedMoves, difference: Option<&Difference<'_>>) -> String {
    let noun = if recorded.header.style == Style::Dialogue { "move" } else { "answer line" };
    let Some(Difference { number, recorded, new }) = difference else {
        let extent = if recorded.record.is_some() { "in all" } else { "up to the cut" };
        return format!("none differs; {} {extent}", plural(recorded.lines().count(), noun));
    };
    let [recorded, new] = [recorded, new].map(|line| line.map_or("nothing".to_owned(), quote));
    format!("{noun} {number} is the first that differs: {recorded} then, {new} now")
}
