use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, Command};
use serde_json::json;

use super::flags::{Given, SeedFlag};
use super::output::{self, notice};
use super::{CommandResult, Context, Status, Verb};
use crate::game::{InputError, Scope, Seed, Solution};
use crate::judge::LoadedCase;
use crate::transcript::Bytes;

#[derive(Args)]
pub(super) struct Solve {
    /// The game
    game: String,
    /// The case [default: stdin]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    #[command(flatten)]
    seed: SeedFlag,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    given: Given,
}

impl Verb for Solve {
    const NAME: &str = "solve";
    const ABOUT: &str = "Print the reference answer to a case";
    const EXAMPLES: &[&str] =
        &["solve maze maze.txt", "gen takuzu --size 8 | referee solve takuzu --format grid"];

    fn add_flags(command: Command, context: &Context) -> Command {
        context.with_rules(command, &[Scope::Case, Scope::Solve])
    }

    fn run(self, context: &Context) -> CommandResult {
        let game = context.games.get(&self.game)?;
        let rules = self.given.rules(&*game)?;
        let read = |seed: &Seed| LoadedCase::read(&*game, &rules, seed, &self.file);
        let case = LoadedCase::announced(self.seed.given(), &notice, read)?;
        let solution =
            game.solve(&case.as_text(), &rules).map_err(|error| error.in_file(&case.name))?;
        let is_solved = !matches!(solution, Solution::Impossible(_) | Solution::Count(0));
        let say = |key: &str, value| output::say_json(&json!({ "solved": is_solved, key: value }));
        match (solution, self.json) {
            (Solution::Answer(answer), false)
                if str::from_utf8(&answer).is_err() && std::io::stdout().is_terminal() =>
            {
                return Err(
                    InputError::new("this answer is not text; send it to a file with >").into()
                );
            }
            (Solution::Answer(answer), false) => output::write_raw(&answer)?,
            (Solution::Answer(answer), true) => say("answer", json!(Bytes(answer)))?,
            (Solution::Count(count), false) => output::say(count)?,
            (Solution::Count(count), true) => say("count", json!(count))?,
            (Solution::Impossible(reason), false) => notice(format!("{}: {reason}", case.name)),
            (Solution::Impossible(reason), true) => say("message", json!(reason))?,
        }
        Ok(if is_solved { Status::Done } else { Status::Wanting })
    }
}
