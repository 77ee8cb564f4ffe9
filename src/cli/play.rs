use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Command, ValueHint};

use super::flags::{self, ConfigFlag, EntryFlags, Given, PROGRAM_HELP, SeedFlag};
use super::human::{self, HumanSeat};
use super::output::{self, fact, notice};
use super::single_match::ShownMatch;
use super::{CommandResult, Context, Verb};
use crate::contest::{Assignment, Extent, Purpose, TypedTask};
use crate::game::external::LABEL_DETAIL;
use crate::process::{show_bytes, show_duration};
use crate::report::style;
use crate::run::{CaseChoice, Input, MatchRequest, SingleMatch};
use crate::text::visible;
use crate::transcript::Record;

#[derive(Args)]
pub(super) struct Play {
    /// The game
    #[arg(required_unless_present = "entry")]
    game: Option<String>,
    #[arg(value_name = "PROGRAM", required_unless_present = "entry", value_hint = ValueHint::AnyPath)]
    #[arg(help = format!("{PROGRAM_HELP}; or {}, to play with the arrow keys. Give one for each seat", human::NAME))]
    programs: Vec<String>,
    /// Play this case, or - for stdin [default: one made from the seed]
    #[arg(long, value_name = "FILE")]
    case: Option<PathBuf>,
    /// An external game's expected answer [default: the .ans beside the case]
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    shown: ShownMatch,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    entry: EntryFlags,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    given: Given,
}

impl Verb for Play {
    const NAME: &str = "play";
    const ABOUT: &str = "Play one match, and leave its transcript";
    const EXAMPLES: &[&str] = &[
        "play maze builtin:explorer --seed 7 --radius 2",
        "play maze bot.py --watch",
        "play maze human",
        "play light-cycles bot.py builtin:reference",
        "play --entry ada --task maze",
        "play takuzu solver.py --case board.txt",
        "play external bot.c --judge validator.py --interactive --case 1.in",
    ];

    fn add_flags(command: Command, context: &Context) -> Command {
        context.with_task_flags(command, Extent::OneMatch)
    }

    fn run(self, context: &Context) -> CommandResult {
        let mut typed = self.typed();
        let person = match &self.game {
            Some(game) => HumanSeat::among(&mut typed.programs, &*context.games.get(game)?)?,
            None => None,
        };
        let mut description = typed.describe(&context.games, Purpose::OneMatch)?;
        person.iter().for_each(|person| person.take_over(&mut description.tasks[0]));
        let request = MatchRequest {
            case: self.case.clone().map(Input::File).map(CaseChoice::Given).unwrap_or_default(),
            expected: self.expected.clone().map(Input::File),
            seed: self.seed.given(),
            transcript: self.shown.transcript_place(),
        };
        let single = request.open(description, &notice)?;
        let notes = Vec::from_iter(single.contest.notes());
        notes.iter().for_each(notice);
        let (transcript, record) = self.shown.play(&single, person.as_ref(), None, context)?;

        let repeat = self.repetition(&single, &transcript, context);
        if self.json {
            let has_seed = single.case.loaded.is_seeded || self.seed.given().is_some();
            let mut object = record.to_json();
            object.insert("transcript".into(), transcript.to_string_lossy().into());
            object.insert("seed".into(), has_seed.then(|| single.seed.to_string()).into());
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
}

impl Play {
    fn typed(&self) -> TypedTask {
        TypedTask {
            game: self.game.clone(),
            programs: self.programs.clone(),
            entries: self.entry.entry.clone(),
            task: self.entry.task.clone(),
            config: self.config.config.clone(),
            assignments: self.given.0.clone(),
            ..TypedTask::default()
        }
    }

    /// The command that plays the same match again.
    fn repetition(&self, single: &SingleMatch, transcript: &Path, context: &Context) -> String {
        // A pipe cannot be read again.
        if self.case.as_ref().is_some_and(|case| case == Path::new("-") || !case.is_file()) {
            let program =
                self.programs.first().unwrap_or(&single.task().entries[0].source().spelling);
            return shell_words::join([
                &context.name,
                "replay",
                &transcript.to_string_lossy(),
                "--with",
                program,
            ]);
        }
        let files = [("case", &self.case), ("expected", &self.expected)].into_iter();
        let files = files
            .filter_map(|(name, file)| Some(Assignment::typed(name, file.as_ref()?.display())));
        let seed = single.case.loaded.is_seeded.then(|| Assignment::typed("seed", &single.seed));
        let flags = Vec::from_iter(files.chain(seed).chain(self.given.0.clone()));
        flags::play_command(context, &*single.task().game, &self.typed(), &flags)
    }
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
        let label = seat.result.outcome.details.get(LABEL_DETAIL);
        let label = label.map(|label| format!(" ({label})")).unwrap_or_default();
        let who = visible(format!("{} in seat {number}{label}", seat.name));
        let rank = style::paint(style::DIM, format!("rank {:<5}", seat.rank));
        output::say(format!("{rank} {who}, {}", style::outcome(&seat.result.outcome)))?;
    }
    fact("sandbox", record.deciding().isolation.summary())
}
