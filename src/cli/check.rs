use std::path::Path;

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::{Context, Outcome, Subcommand, output, setup};
use crate::game::{self, InputError, Scope, State, Style, Verdict};
use crate::text::{plural, read_file, tidy};

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "check",
    define,
    run,
    examples: &[
        "check takuzu board.txt answer.txt",
        "solve maze maze.txt | referee check maze maze.txt -",
    ],
};

fn define(command: Command, context: &Context) -> Command {
    let command = command
        .about("Judge an answer file without running anything")
        .arg(flags::game(context))
        .arg(flags::operand("CASE", "The case, or - for stdin").required(true))
        .arg(flags::operand("ANSWER", "What a program would write, or - for stdin").required(true))
        .args([flags::seed(), flags::json()]);
    context.with_rules(command, &[Scope::Case, Scope::Play])
}

fn run(arguments: &ArgMatches, context: &Context) -> Outcome {
    let game = arguments.game(context)?;
    let rules = Given::of(arguments).rules(&*game)?;
    let [case, answer] =
        ["CASE", "ANSWER"].map(|name| arguments.path(name).unwrap_or(Path::new("-")));
    if case == Path::new("-") && answer == case {
        return Err(InputError::new("only one of CASE and ANSWER can come from stdin").into());
    }
    let problem = setup::problem_and_seed_notice(arguments, &*game, &rules, Some(case))?;
    let mut state =
        game.start(&problem.as_text(), &rules).map_err(|error| error.in_file(&problem.name))?;
    state.open();
    let answer = read_file(answer)?;
    let outcome = match game.style() {
        Style::Dialogue => play_lines(&mut *state, &answer),
        _ => state
            .receive(&answer, &mut Vec::new())
            .ok_or_else(|| std::io::Error::other("the puzzle gave no outcome"))?,
    };
    if arguments.get_flag("json") {
        output::say_json(&outcome.to_json())?
    } else {
        output::say_outcome(&outcome)?
    }
    Ok(outcome.verdict.into())
}

/// Plays a file's lines. Blank lines around them are the editor's, not moves.
fn play_lines(state: &mut dyn State, file: &[u8]) -> game::Outcome {
    let text = tidy(file).unwrap_or_else(|_| String::from_utf8_lossy(file));
    let lines = text.trim_end().lines().skip_while(|line| line.trim().is_empty());
    let (mut count, mut sent) = (0u64, Vec::new());
    for line in lines {
        count += 1;
        sent.clear();
        if let Some(outcome) = state.receive(line.as_bytes(), &mut sent) {
            return outcome;
        }
    }
    let message = format!("the answer ends after {}, before the game's end", plural(count, "line"));
    state.describe(game::Outcome::new(Verdict::Quit, message))
}
