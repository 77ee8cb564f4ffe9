use std::io;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::output::{self, fact};
use super::single_match::SingleMatch;
use super::{CommandResult, Context, Subcommand, human, setup};
use crate::game::{Scope, style_under};
use crate::judge::LoadedCase;
use crate::process::{Interrupt, show_bytes, show_duration};
use crate::report::style;
use crate::text::{read_file, visible};
use crate::transcript::Record;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "play",
    define,
    run,
    examples: &[
        "play maze builtin:explorer --seed 7 --radius 2",
        "play maze bot.py --watch",
        "play maze human",
        "play light-cycles bot.py builtin:reference",
        "play --entry ada --task maze",
        "play takuzu solver.py --case board.txt",
        "play external bot.c --judge validator.py --interactive --case 1.in",
    ],
};

fn define(command: Command, context: &Context) -> Command {
    let program = flags::program();
    let kinds = program.get_help().map(ToString::to_string).unwrap_or_default();
    let program = program
        .help(format!(
            "{kinds}; or {}, to play with the arrow keys. Give one for each seat",
            human::NAME
        ))
        .num_args(1..);
    let command = flags::with_player(command, context, program)
        .about("Play one match, and leave its transcript")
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
        .arg(flags::switch("watch", "Show the match in the terminal as it is played"))
        .arg(flags::json());
    flags::with_settings(context.with_rules(command, &[Scope::Generate, Scope::Case, Scope::Play]))
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let case = arguments.path("case");
    let inputs = ["case", "expected"].into_iter().flat_map(|name| arguments.paths(name));
    let inputs: Vec<PathBuf> = inputs.chain(case.and_then(LoadedCase::expected_beside)).collect();
    let secrets = inputs.iter().cloned().chain(arguments.paths("transcript")).collect();
    let (given, mut contest) =
        (Given::of(arguments), setup::named_entry(arguments, context, secrets)?);
    let (seed, is_drawn) = setup::seed(arguments);
    let mut is_generated = false;
    if let Some(contest) = contest.as_mut().filter(|_| case.is_none())
        && contest.tasks[0].cases.keep_one_seed(&seed)
    {
        contest.make_cases(&seed, 1, &Interrupt::default())?;
        is_generated = true;
    }
    let task = contest.as_ref().map(|contest| &contest.tasks[0]);
    let programs = arguments.texts("PROGRAM");
    let spellings: Vec<String> = match task {
        Some(task) => task.entries.iter().map(|entry| entry.source().spelling.clone()).collect(),
        None => programs.clone(),
    };
    let (game, rules, settings) = match task {
        Some(task) => (task.game.clone(), task.first_rules()?, task.entries[0].settings.clone()),
        None => {
            let game = arguments.game(context)?;
            let rules = given.rules(&*game)?;
            let settings = given.settings(style_under(&*game, &rules))?;
            (game, rules, settings)
        }
    };
    let rules = rules.seating(&*game, spellings.len())?;
    // A task that has only files is played on its first.
    let only_files = task.map(|task| &task.cases).filter(|cases| cases.of_suite() == 0);
    let file = case.or(only_files.and_then(|cases| Some(&*cases.files.first()?.path)));
    let mut problem = setup::problem(&*game, &rules, &seed, file)?.playable(&*game, &rules)?;
    problem.is_seeded |= is_generated;
    if let Some(expected) = setup::expected(arguments, &*game)? {
        problem.expected = Some(read_file(expected)?);
    }
    let single_match =
        SingleMatch { game: &game, problem: &problem, rules: &rules, settings: &settings, inputs };
    let (contest, person) = match contest {
        Some(named) => (named, None),
        None => single_match.contest(arguments, &spellings)?,
    };
    let notes = Vec::from_iter(contest.notes());
    notes.iter().for_each(output::notice);
    let (transcript, record) =
        single_match.play_in(contest, person.as_ref(), arguments, context, None)?;

    let files =
        ["case", "expected"].map(|name| Some((name, arguments.path(name)?.display().to_string())));
    let seed_flag = problem.is_seeded.then(|| ("seed", seed.to_string()));
    let more: Vec<_> =
        files.into_iter().flatten().chain(setup::entry_flags(arguments)).chain(seed_flag).collect();
    let repeat = match case {
        // A pipe cannot be read again.
        Some(case) if case == Path::new("-") || !case.is_file() => shell_words::join([
            &context.name,
            "replay",
            &transcript.to_string_lossy(),
            "--with",
            &spellings[0],
        ]),
        _ => given.play_command(context, &*game, &programs, &more),
    };
    if arguments.get_flag("json") {
        let mut object = record.to_json();
        object.insert("transcript".into(), transcript.to_string_lossy().into());
        object.insert(
            "seed".into(),
            (problem.is_seeded || !is_drawn).then(|| seed.to_string()).into(),
        );
        object.insert("notes".into(), notes.into());
        object.insert("repeat".into(), repeat.into());
        output::say_json(&object)?;
    } else {
        say_record(&record)?;
        fact("transcript", transcript.display())?;
        fact("repeat", repeat)?;
    }
    Ok(record.outcome().verdict.into())
}

pub(super) fn say_record(record: &Record) -> io::Result<()> {
    if record.has_rivals() {
        return say_seats(record);
    }
    let result = record.deciding();
    output::say_outcome(record.outcome())?;
    if result.usage.wall_us == 0 {
        return Ok(());
    }
    let [cpu, wall] = [result.usage.cpu_us, result.usage.wall_us]
        .map(std::time::Duration::from_micros)
        .map(show_duration);
    fact(
        "used",
        format!("{cpu} CPU, {wall} wall, {} memory", show_bytes(result.usage.peak_memory_bytes)),
    )?;
    if result.starved {
        fact(
            "starved",
            "it waited for a core for much of its time, so a quieter machine may score it higher",
        )?;
    }
    fact("sandbox", result.isolation.summary())
}

fn say_seats(record: &Record) -> io::Result<()> {
    output::say(style::outcome(record.outcome()))?;
    let mut seats: Vec<_> = record.ranked().iter().zip(1..).collect();
    seats.sort_by_key(|(seat, _)| seat.rank);
    for (seat, number) in seats {
        let who = format!("{} in seat {number}", visible(&seat.name));
        let rank = style::paint(style::DIM, format!("rank {:<5}", seat.rank));
        output::say(format!("{rank} {who}, {}", style::outcome(&seat.result.outcome)))?;
    }
    fact("sandbox", record.deciding().isolation.summary())
}
