use clap::{Args, Command};
use serde_json::json;

use super::flags::{Given, SeedFlag};
use super::output::{self, notice};
use super::{CommandResult, Context, Status, Verb};
use crate::game::{Scope, Seed};
use crate::judge::LoadedCase;

#[derive(Args)]
pub(super) struct Generate {
    /// The game
    game: String,
    #[command(flatten)]
    seed: SeedFlag,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    given: Given,
}

impl Verb for Generate {
    const NAME: &str = "gen";
    const ABOUT: &str = "Make a case from a seed";
    const EXAMPLES: &[&str] =
        &["gen maze --seed 7 --size 20x10 --algorithm wilson --loops 0.2", "gen takuzu --size 10"];

    fn add_flags(command: Command, context: &Context) -> Command {
        context.with_rules(command, &[Scope::Generate, Scope::Case])
    }

    fn run(self, context: &Context) -> CommandResult {
        let game = context.games.get(&self.game)?;
        let rules = self.given.rules(&*game)?;
        let generate = |seed: &Seed| LoadedCase::generate(&*game, &rules, seed);
        let case = LoadedCase::announced(self.seed.given(), &notice, generate)?;
        match self.json {
            true => output::say_json(
                &json!({ "case": case.text, "seed": case.seed, "properties": case.properties }),
            )?,
            false => output::write_raw(&case.text)?,
        }
        Ok(Status::Done)
    }
}
