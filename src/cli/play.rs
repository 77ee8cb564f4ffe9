use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::output::{self, fact, notice};
use super::{Context, Outcome, Subcommand, setup, status};
use crate::Error;
use crate::game::{InputError, Scope, external};
use crate::play::{Arena, Fixture, Judges, Problem, play, referee_error};
use crate::process::{show_bytes, show_duration};
use crate::text::read_file;
use crate::transcript::Record;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "play",
    define,
    run,
    examples: &[
        "play maze builtin:explorer --seed 7 --radius 2",
        "play takuzu solver.py --case board.txt",
        "play external bot.c --judge validator.py --interactive --case 1.in",
    ],
};

fn define(command: Command, context: &Context) -> Command {
    let command = command
        .about("Play one match, and leave its transcript")
        .args([flags::game(context), flags::program()])
        .arg(flags::path(
            "case",
            "FILE",
            "Play this case, or - for stdin [default: one made from the seed]",
        ))
        .arg(flags::path(
            "expected",
            "FILE",
            "An external game's expected answer [default: the .ans beside the case]",
        ))
        .arg(flags::seed())
        .arg(flags::path(
            "transcript",
            "FILE",
            "Where to write the transcript [default: in transcripts/]",
        ))
        .arg(flags::json());
    flags::with_settings(context.with_rules(command, &[Scope::Generate, Scope::Case, Scope::Play]))
}

fn run(arguments: &ArgMatches, context: &Context) -> Outcome {
    let game = arguments.game(context)?;
    let given = Given::of(arguments);
    let rules = given.rules(&*game)?;
    let settings = given.settings(external::style(&*game, &rules))?;
    let (seed, is_drawn) = setup::seed(arguments);
    let case = arguments.path("case");
    let mut problem = setup::problem(&*game, &rules, &seed, case)?.playable(&*game, &rules)?;
    if let Some(expected) = arguments.path("expected") {
        if !external::has_judge(game.name()) {
            return Err(InputError::new(format!(
                "{} judges by its rules, and takes no --expected",
                game.name()
            ))
            .into());
        }
        problem.expected = Some(read_file(expected)?);
    }
    let inputs = ["case", "expected"].into_iter().flat_map(|name| arguments.paths(name));
    let inputs: Vec<PathBuf> = inputs.chain(case.and_then(Problem::expected_beside)).collect();
    let mut workshop = setup::workshop(
        arguments,
        &settings,
        inputs.iter().cloned().chain(arguments.paths("transcript")),
    )?;
    let spelling = arguments.text("PROGRAM").unwrap_or_default();
    let player = setup::contestant(spelling, &*game, &settings, &workshop)?;
    let judges = Judges::resolve(&*game, &rules, &settings, Path::new(""), &workshop)?;
    judges.can_judge(&problem)?;
    let stem = format!("{}-{}", game.name(), player.entry.name);
    let protected = inputs.into_iter().chain(player.entry.paths());
    let (transcript, mut file) = create_transcript(arguments.path("transcript"), &stem, protected)?;
    workshop.hide(
        [transcript.clone(), setup::TRANSCRIPTS.into()]
            .into_iter()
            .chain(judges.entries().flat_map(|judge| judge.paths())),
    );

    let mut arena =
        Arena::new(Arc::new(workshop), settings.sandbox, status::interruptible(status::PATIENCE)?);
    if let Ok(launcher) = arena.launcher() {
        output::notice_isolation(settings.sandbox, launcher.isolation());
    }
    let fixture = Fixture {
        game: &game,
        problem: &problem,
        rules: &rules,
        limits: &settings.limits,
        player_seed: settings.player_seed_for("1"),
        player: &player,
        judges: &judges,
    };
    let record = match play(&mut arena, &fixture, &mut file) {
        Err(error) if error.kind() != io::ErrorKind::Interrupted => referee_error(&error),
        other => other.inspect_err(|_| {
            notice(format!("interrupted; the match so far is in {}", transcript.display()))
        })?,
    };
    drop(arena);

    let files = ["case", "expected", "config"]
        .map(|name| Some((name, arguments.path(name)?.display().to_string())));
    let seed_flag = problem.is_seeded.then(|| ("seed", seed.to_string()));
    let more: Vec<_> = files.into_iter().flatten().chain(seed_flag).collect();
    let repeat = match case {
        Some(case) if case == Path::new("-") => shell_words::join([
            &context.name,
            "replay",
            &transcript.to_string_lossy(),
            "--with",
            spelling,
        ]),
        _ => given.play_command(context, &*game, spelling, &more),
    };
    if arguments.get_flag("json") {
        let mut object = record.to_json();
        object.insert("transcript".into(), transcript.to_string_lossy().into());
        object.insert(
            "seed".into(),
            (problem.is_seeded || !is_drawn).then(|| seed.to_string()).into(),
        );
        object.insert("repeat".into(), repeat.into());
        output::say_json(&object)?;
    } else {
        say_record(&record)?;
        fact("transcript", transcript.display())?;
        fact("repeat", repeat)?;
    }
    Ok(record.outcome.verdict.into())
}

pub(super) fn say_record(record: &Record) -> io::Result<()> {
    output::say_outcome(&record.outcome)?;
    if record.exit.is_none() {
        return Ok(());
    }
    let [cpu, wall] = [record.usage.cpu_us, record.usage.wall_us]
        .map(std::time::Duration::from_micros)
        .map(show_duration);
    fact(
        "used",
        format!("{cpu} CPU, {wall} wall, {} memory", show_bytes(record.usage.peak_memory_bytes)),
    )?;
    fact("sandbox", record.isolation.summary())
}

/// The file that the user named, unless it is one of the `inputs`, or else a new one.
pub(super) fn create_transcript(
    named: Option<&Path>,
    stem: &str,
    mut inputs: impl Iterator<Item = PathBuf>,
) -> Result<(PathBuf, File), Error> {
    let Some(path) = named else {
        let date = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
        let stem = format!("{stem}-{}", date.replace(['-', ':', 'Z'], "").replace('T', "-"));
        let here = output::create_numbered(Path::new(setup::TRANSCRIPTS), &stem, "jsonl");
        let elsewhere = |_| {
            output::create_numbered(
                &crate::process::private_folder("referee-transcripts")?,
                &stem,
                "jsonl",
            )
        };
        return Ok(here.or_else(elsewhere)?);
    };
    if path
        .canonicalize()
        .is_ok_and(|path| inputs.any(|input| input.canonicalize().is_ok_and(|input| input == path)))
    {
        return Err(InputError::new("the transcript would overwrite an input of the match")
            .in_file(path.display())
            .into());
    }
    Ok((path.to_owned(), output::create(path)?))
}
