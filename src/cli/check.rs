use std::path::PathBuf;

use clap::{Args, Command};

use super::flags::{self, ConfigFlag, Given, SeedFlag};
use super::output::{self, notice};
use super::{CommandResult, Context, Verb, status};
use crate::contest::TypedTask;
use crate::game::{Scope, has_own_rules};
use crate::run;

/// The limits that bear on a judge's program. No other program runs.
const JUDGE_LIMITS: [&str; 6] =
    ["judge-time", "no-time-limits", "sandbox", "allow-read", "build-time", "build-memory"];

#[derive(Args)]
pub(super) struct Check {
    /// The game
    game: String,
    /// The case, or - for stdin
    case: PathBuf,
    /// What a program would write, or - for stdin
    answer: PathBuf,
    #[command(flatten)]
    seed: SeedFlag,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// An external game's expected answer [default: the .ans beside the case]
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    given: Given,
}

impl Verb for Check {
    const NAME: &str = "check";
    const ABOUT: &str = "Judge an answer file without playing a match";
    const EXAMPLES: &[&str] = &[
        "check takuzu board.txt answer.txt",
        "solve maze maze.txt | referee check maze maze.txt -",
        "check external 1.in output.txt --judge validator.py",
    ];

    fn add_flags(command: Command, context: &Context) -> Command {
        let is_meant = |name| context.named_game.is_none_or(|named| named == name);
        let has_judge =
            context.games.iter().any(|game| is_meant(game.name()) && !has_own_rules(&**game));
        let command = context.with_rules(command, &[Scope::Case, Scope::Play]);
        let command = flags::with_limits(command, |name| JUDGE_LIMITS.contains(&name));
        let for_judges = JUDGE_LIMITS.into_iter().chain(["expected", "config"]);
        for_judges
            .fold(command, |command, name| command.mut_arg(name, |flag| flag.hide(!has_judge)))
    }

    fn run(self, context: &Context) -> CommandResult {
        let check = run::Check {
            typed: TypedTask {
                game: Some(self.game),
                config: self.config.config,
                assignments: self.given.0,
                ..TypedTask::default()
            },
            case: self.case,
            answer: self.answer,
            expected: self.expected,
            seed: self.seed.given(),
        };
        let outcome = check.judge(&context.games, status::interruptible, &notice)?;
        match self.json {
            true => output::say_json(&outcome.to_json())?,
            false => output::say_outcome(&outcome)?,
        }
        Ok(outcome.verdict.into())
    }
}
