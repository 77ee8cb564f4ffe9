use clap::{ArgMatches, Command};
use serde_json::json;

use super::flags::{self, Arguments, Given};
use super::{CommandResult, Context, Status, Subcommand, output, setup};
use crate::game::Scope;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "gen",
    define,
    run,
    examples: &[
        "gen maze --seed 7 --size 20x10 --algorithm wilson --loops 0.2",
        "gen takuzu --size 10",
    ],
};

fn define(command: Command, context: &Context) -> Command {
    let command = command.about("Make a case from a seed").args([
        flags::game(context),
        flags::seed(),
        flags::json(),
    ]);
    context.with_rules(command, &[Scope::Generate, Scope::Case])
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let game = arguments.game(context)?;
    let rules = Given::of(arguments).rules(&*game)?;
    let problem = setup::problem_and_seed_notice(arguments, &*game, &rules, None)?;
    if arguments.get_flag("json") {
        output::say_json(
            &json!({ "case": problem.text, "seed": problem.seed, "properties": problem.properties }),
        )?;
    } else {
        output::write_raw(&problem.text)?;
    }
    Ok(Status::Done)
}
