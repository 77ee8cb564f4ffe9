use std::io::IsTerminal;
use std::path::Path;

use clap::{ArgMatches, Command};
use serde_json::json;

use super::flags::{self, Arguments, Given};
use super::{CommandResult, Context, Status, Subcommand, output, setup};
use crate::game::{InputError, Scope, Solution};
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

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let game = arguments.game(context)?;
    let rules = Given::of(arguments).rules(&*game)?;
    let file = arguments.path("FILE").unwrap_or(Path::new("-"));
    let problem = setup::problem_and_seed_notice(arguments, &*game, &rules, Some(file))?;
    let solution =
        game.solve(&problem.as_text(), &rules).map_err(|error| error.in_file(&problem.name))?;
    let is_solved = !matches!(solution, Solution::Impossible(_) | Solution::Count(0));
    let say = |key: &str, value| output::say_json(&json!({ "solved": is_solved, key: value }));
    match (solution, arguments.get_flag("json")) {
        (Solution::Answer(answer), false)
            if str::from_utf8(&answer).is_err() && std::io::stdout().is_terminal() =>
        {
            return Err(InputError::new("this answer is not text; send it to a file with >").into());
        }
        (Solution::Answer(answer), false) => output::write_raw(&answer)?,
        (Solution::Answer(answer), true) => say("answer", json!(Bytes(answer)))?,
        (Solution::Count(count), false) => output::say(count)?,
        (Solution::Count(count), true) => say("count", json!(count))?,
        (Solution::Impossible(reason), false) => {
            output::notice(format!("{}: {reason}", problem.name))
        }
        (Solution::Impossible(reason), true) => say("message", json!(reason))?,
    }
    Ok(if is_solved { Status::Done } else { Status::Wanting })
}
