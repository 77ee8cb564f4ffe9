use std::path::Path;

use clap::{ArgMatches, Command};
use serde_json::json;

use super::flags::{self, Arguments, Given};
use super::{Context, Outcome, Status, Subcommand, output, setup};
use crate::game::{Scope, Solution};
use crate::transcript::Bytes;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "solve",
    define,
    run,
    examples: &["solve maze maze.txt", "gen takuzu --size 8 | referee solve takuzu --format grid"],
};

fn define(command: Command, context: &Context) -> Command {
    let command = command
        .about("Print the reference answer to a case")
        .arg(flags::game(context))
        .arg(flags::operand("FILE", "The case [default: stdin]"))
        .args([flags::seed(), flags::json()]);
    context.with_rules(command, &[Scope::Case, Scope::Solve])
}

fn run(arguments: &ArgMatches, context: &Context) -> Outcome {
    let game = arguments.game(context)?;
    let rules = Given::of(arguments).rules(&*game)?;
    let file = arguments.path("FILE").unwrap_or(Path::new("-"));
    let problem = setup::problem_and_seed_notice(arguments, &*game, &rules, Some(file))?;
    let solution =
        game.solve(&problem.as_text(), &rules).map_err(|error| error.in_file(&problem.name))?;
    match (&solution, arguments.get_flag("json")) {
        (Solution::Answer(answer), false) => output::write_raw(answer)?,
        (Solution::Answer(answer), true) => {
            output::say_json(&json!({ "solved": true, "answer": Bytes(answer) }))?
        }
        (Solution::Impossible(reason), false) => {
            output::notice(format!("{}: {reason}", problem.name))
        }
        (Solution::Impossible(reason), true) => {
            output::say_json(&json!({ "solved": false, "message": reason }))?
        }
    }
    Ok(if matches!(solution, Solution::Answer(_)) { Status::Done } else { Status::Wanting })
}
