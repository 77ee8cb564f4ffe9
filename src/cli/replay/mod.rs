//! `replay`, with a file for each of its modes.

mod html;
mod source;
mod streams;
mod verify;
mod view;
mod with;

use clap::{ArgGroup, ArgMatches, Args, Command, ValueHint, value_parser};

use self::source::Source;
use super::flags::{self, Arguments, ConfigFlag, Given};
use super::{CommandResult, Context, Subcommand};
use crate::game::{InputError, MOST_SEATS, Scope};

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "replay",
    define,
    run,
    examples: &[
        "replay match.jsonl",
        "replay match.jsonl --verify",
        "replay match.jsonl --html match.html",
        "replay match.jsonl --with bot.py --no-time-limits",
        "replay match.jsonl --sent > input.txt",
        "replay session.log --case maze.txt --verify",
    ],
};

fn define(command: Command, context: &Context) -> Command {
    let command = command
        .about("Watch a transcript, check it, or play its case again")
        .arg(
            flags::operand(
                "TRANSCRIPT",
                "A transcript, - for stdin, or for --verify a run's folder",
            )
            .required(true),
        )
        .arg(
            flags::option("step", "N", "Open the viewer at this step, paused")
                .value_parser(value_parser!(u64)),
        )
        .arg(
            flags::count("seat", MOST_SEATS as u64, "In a match of several, this seat's part")
                .conflicts_with_all(["verify", "with", "export"]),
        )
        .arg(flags::switch(
            "verify",
            "Derive every view and the outcome again, and name the first line that disagrees",
        ))
        .arg(flags::path("html", "FILE", "Write a page that replays it in a browser"))
        .arg(
            flags::switch("sent", "Print exactly what the program was sent").conflicts_with("json"),
        )
        .arg(
            flags::switch("received", "Print exactly what the program answered")
                .conflicts_with("json"),
        )
        .arg(
            flags::path("export", "FILE", "Write it as one plain file that needs no run")
                .conflicts_with("json"),
        )
        .arg(
            flags::option(
                "with",
                "PROGRAM",
                "Play its case again with this program, and show the first move that differs",
            )
            .value_hint(ValueHint::AnyPath),
        )
        .group(
            ArgGroup::new("mode")
                .args(["step", "verify", "html", "sent", "received", "export", "with"]),
        )
        .arg(flags::path(
            "transcript",
            "FILE",
            "Where --with writes the new transcript [default: in transcripts/]",
        ))
        .arg(flags::switch("watch", "Show the match of --with as it is played"))
        .arg(flags::path(
            "case",
            "FILE",
            "Read TRANSCRIPT as a dialogue copied from a terminal, played on this case",
        ))
        .arg(flags::json());
    let command =
        flags::with_rules(command, context.games.iter(), None, &[Scope::Case, Scope::Play]);
    flags::with_limits(ConfigFlag::augment_args(command), |_| true)
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    refuse_idle_flags(arguments)?;
    if let Some(folder) = arguments.path("TRANSCRIPT").filter(|path| path.is_dir()) {
        if arguments.get_flag("verify") {
            return super::verify_run::run(folder, arguments.get_flag("json"), context);
        }
        let cause = "this is a folder; name one transcript, or check a whole run with --verify";
        return Err(InputError::new(cause).in_file(folder.display()).into());
    }
    let source = Source::new(arguments, context)?;
    if let Some(program) = arguments.text("with") {
        with::run(arguments, context, &source, program)
    } else if let Some(page) = arguments.path("html") {
        html::run(arguments, context, &source, page)
    } else if arguments.get_flag("verify") {
        verify::run(arguments, context, &source)
    } else if arguments.get_flag("sent") {
        streams::sent(context, &source)
    } else if arguments.get_flag("received") {
        streams::received(&source)
    } else if let Some(file) = arguments.path("export") {
        streams::export(&source, file)
    } else {
        view::run(arguments, context, &source)
    }
}

/// A limit or a rule that is silently ignored would look as if it had been checked.
fn refuse_idle_flags(arguments: &ArgMatches) -> Result<(), InputError> {
    let given = Given::of(arguments);
    let plays = arguments.contains_id("with");
    let paths = ["transcript", "config"].into_iter().filter(|name| arguments.contains_id(name));
    let settings = given.0.iter().filter(|one| !one.is_rule()).map(|one| &*one.name);
    let mut for_playing =
        settings.chain(paths).chain(arguments.get_flag("watch").then_some("watch"));
    if let Some(name) = for_playing.next().filter(|_| !plays) {
        return Err(InputError::new(format!("--{name} needs --with PROGRAM")));
    }
    let is_judge = |name: &str| plays && with::JUDGE_RULES.contains(&name);
    match given
        .0
        .iter()
        .find(|one| one.is_rule() && !is_judge(&one.name) && !arguments.contains_id("case"))
    {
        Some(one) => Err(InputError::new(format!(
            "--{} does not apply: a transcript holds its own rules",
            one.name
        ))),
        None => Ok(()),
    }
}
