//! The command line. Each command's file reads its arguments, calls the library and prints.

mod bench;
mod cache;
mod check;
mod completions;
mod doctor;
mod embedding;
mod engine;
mod event;
mod flags;
mod generate;
mod grade;
mod human;
mod hunt;
mod init;
mod kit;
mod logging;
mod merge;
mod output;
mod play;
mod progress;
#[cfg(test)]
mod reference;
mod replay;
mod report;
mod run_flags;
mod running;
mod serve;
mod short_help;
mod single_match;
mod solve;
mod status;
mod verify_run;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Args, Command};

use self::status::{CommandResult, Status};
use crate::game::{Games, InputError};

/// What every command knows.
struct Context {
    games: Games,
    /// The name that this binary was called by, for the commands that it suggests.
    name: String,
    /// The game that the arguments seem to name, so that `--help` can show its rules alone.
    named_game: Option<&'static str>,
}

/// A command's fixed flags, which clap derives, and what the command does with them.
trait Verb: Args {
    const NAME: &'static str;
    const ABOUT: &'static str;
    /// For `--help`, without the binary's name.
    const EXAMPLES: &'static [&'static str];

    /// Adds the flags that come from tables: rules, limits and a task's settings.
    fn add_flags(command: Command, _: &Context) -> Command {
        command
    }

    fn run(self, context: &Context) -> CommandResult;
}

/// A [`Verb`] without its type, so that all fit in one list.
struct Subcommand {
    name: &'static str,
    define: fn(Command, &Context) -> Command,
    run: fn(&ArgMatches, &Context) -> CommandResult,
    examples: &'static [&'static str],
}

impl Subcommand {
    const fn of<V: Verb>() -> Self {
        Self {
            name: V::NAME,
            define: |command, context| {
                let command = V::augment_args(command).about(V::ABOUT).long_about(None);
                V::add_flags(command.next_help_heading(None), context)
            },
            run: |arguments, context| match V::from_arg_matches(arguments) {
                Ok(verb) => verb.run(context),
                Err(error) => Err(InputError::new(error.to_string()).into()),
            },
            examples: V::EXAMPLES,
        }
    }
}

const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::of::<play::Play>(),
    Subcommand::of::<grade::Grade>(),
    Subcommand::of::<bench::Bench>(),
    Subcommand::of::<hunt::Hunt>(),
    Subcommand::of::<replay::Replay>(),
    Subcommand::of::<report::Report>(),
    Subcommand::of::<serve::Serve>(),
    Subcommand::of::<event::Event>(),
    Subcommand::of::<merge::Merge>(),
    Subcommand::of::<engine::Engine>(),
    Subcommand::of::<generate::Generate>(),
    Subcommand::of::<solve::Solve>(),
    Subcommand::of::<check::Check>(),
    Subcommand::of::<init::Init>(),
    Subcommand::of::<kit::Kit>(),
    Subcommand::of::<doctor::Doctor>(),
    Subcommand::of::<cache::Cache>(),
    Subcommand::of::<init::Schema>(),
    Subcommand::of::<completions::Completions>(),
    Subcommand::of::<completions::Manual>(),
];

/// The commands whose files can be for others than the host.
const HANDING_OUT: [&str; 3] = ["init", "kit", "report"];

/// Runs the whole command line for these games. Call it first in `main`, and return its status.
///
/// It exits 2 at once if a game has a rule with the name of a flag or a key, such as `seed` or `time`.
pub fn main(games: Games) -> ExitCode {
    crate::init(&games);
    if let Err(error) = embedding::check_rule_names(&games) {
        return status::exit_code(Err(error.into()));
    }
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let name = arguments.first().and_then(|path| std::path::Path::new(path).file_name());
    let name: String = name.map_or("referee".into(), |name| name.to_string_lossy().into());
    let named_game = arguments
        .iter()
        .find_map(|word| games.iter().map(|game| game.name()).find(|name| word == name));
    crate::text::set_command_name(&name);
    let context = Context { games, name, named_game };
    // Defining every command's flags would double the time of the quickest ones.
    let only = arguments
        .get(1)
        .and_then(|word| SUBCOMMANDS.iter().find(|subcommand| word == subcommand.name));
    let mut whole = command(&context, only.map_or(SUBCOMMANDS, std::slice::from_ref));
    if let Some(only) = only.filter(|_| arguments.iter().any(|word| word == "-h")) {
        let examples = embedding::examples(&context, only.examples);
        whole = whole
            .mut_subcommand(only.name, |one| short_help::shorten(one, &context.name, &examples));
    }
    let matches = match whole.try_get_matches_from(arguments) {
        Ok(matches) => matches,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    logging::start(matches.get_count("verbose"));
    crate::process::survive_file_size_limit();
    let run = || {
        let (name, arguments) = matches.subcommand()?;
        let subcommand = SUBCOMMANDS.iter().find(|subcommand| subcommand.name == name)?;
        if !HANDING_OUT.contains(&name) {
            crate::process::keep_new_files_private();
        }
        Some((subcommand.run)(arguments, &context))
    };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).ok().flatten();
    status::exit_code(outcome.unwrap_or(Ok(Status::RefereeFailed)))
}

fn command(context: &Context, subcommands: &[Subcommand]) -> Command {
    let examples = |examples| embedding::examples(context, examples);
    let verbose =
        Arg::new("verbose").short('v').long("verbose").action(ArgAction::Count).global(true);
    Command::new(context.name.clone())
        .version(env!("CARGO_PKG_VERSION"))
        .about("Runs other people's programs in a sandbox and judges them")
        .after_help(examples(&["init && referee grade", "play maze builtin:explorer", "help play"]))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .max_term_width(110)
        .arg(
            verbose
                .help("Log to stderr what is done and why; twice for every move")
                .display_order(999),
        )
        .subcommands(subcommands.iter().map(|subcommand| {
            let command = Command::new(subcommand.name).after_help(examples(subcommand.examples));
            flags::offer_games(
                (subcommand.define)(command.args_override_self(true), context),
                context,
            )
        }))
}
