use std::path::Path;
use std::sync::Arc;

use clap::{ArgAction, ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::{CommandResult, Context, Subcommand, output, setup, status};
use crate::Error;
use crate::game::{
    self, Arbiter, Game, InputError, Rules, Scope, Style, Verdict, has_own_rules, style_under,
};
use crate::judge::{LoadedCase, TaskJudge};
use crate::play::Worker;
use crate::text::{plural, read_file, tidy};

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "check",
    define,
    run,
    examples: &[
        "check takuzu board.txt answer.txt",
        "solve maze maze.txt | referee check maze maze.txt -",
        "check external 1.in output.txt --judge validator.py",
    ],
};

fn define(command: Command, context: &Context) -> Command {
    let command = command
        .about("Judge an answer file without playing a match")
        .arg(flags::game(context))
        .arg(flags::operand("CASE", "The case, or - for stdin").required(true))
        .arg(flags::operand("ANSWER", "What a program would write, or - for stdin").required(true))
        .args([flags::seed(), flags::json()]);
    let for_judges = [
        flags::path("expected", "FILE", "The expected answer [default: the .ans beside the case]"),
        flags::option("judge-time", "TIME", "The judge's own time [default: 1m]"),
        flags::option("sandbox", "MODE", "auto, require or off [default: auto]"),
        flags::option("allow-read", "PATH", "Let the judge read this too")
            .action(ArgAction::Append),
        flags::path("config", "FILE", "Take [language.NAME] tables from this file"),
    ];
    let is_meant = |name| context.named_game.is_none_or(|named| named == name);
    let is_shown =
        context.games.iter().any(|game| is_meant(game.name()) && !has_own_rules(&**game));
    context
        .with_rules(command, &[Scope::Case, Scope::Play])
        .args(for_judges.map(|flag| flag.help_heading("An external judge").hide(!is_shown)))
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let game = arguments.game(context)?;
    let rules = Given::of(arguments).rules(&*game)?;
    let [case, answer] =
        ["CASE", "ANSWER"].map(|name| arguments.path(name).unwrap_or(Path::new("-")));
    let files = [Some(case), Some(answer), setup::expected(arguments, &*game)?];
    if files.iter().filter(|file| **file == Some(Path::new("-"))).count() > 1 {
        return Err(InputError::new("only one of CASE and ANSWER can come from stdin").into());
    }
    let problem = setup::case(&*game, &rules, arguments.seed(), Some(case))?;
    let outcome = if !has_own_rules(&*game) {
        ask_judge(arguments, &*game, &rules, problem, answer)?
    } else {
        ask_rules(&*game, &rules, &problem, answer)?
    };
    if arguments.get_flag("json") {
        output::say_json(&outcome.to_json())?
    } else {
        output::say_outcome(&outcome)?
    }
    Ok(outcome.verdict.into())
}

fn ask_rules(
    game: &dyn Game,
    rules: &Rules,
    problem: &LoadedCase,
    answer: &Path,
) -> Result<game::Outcome, Error> {
    let start = || {
        let arbiter = Arbiter::start(game, &problem.as_text(), rules, 1);
        arbiter.map_err(|error| error.in_file(&problem.name))
    };
    let mut arbiter = start()?;
    let answer = read_file(answer)?;
    if game.style() != Style::Dialogue {
        arbiter.receive(&answer);
        let outcome = arbiter.outcome(0);
        return Ok(outcome.ok_or_else(|| std::io::Error::other("the puzzle gave no outcome"))?);
    }
    let text = tidy(&answer).unwrap_or_else(|_| String::from_utf8_lossy(&answer));
    let lines = text.trim_end().lines();
    // Blank lines at the top are the editor's, unless the dialogue holds only with them.
    let outcome = play_lines(arbiter, lines.clone().skip_while(|line| line.trim().is_empty()));
    if outcome.verdict == Verdict::Accepted {
        return Ok(outcome);
    }
    let whole = play_lines(start()?, lines);
    Ok(if whole.verdict == Verdict::Accepted { whole } else { outcome })
}

fn ask_judge(
    arguments: &ArgMatches,
    game: &dyn Game,
    rules: &Rules,
    mut problem: LoadedCase,
    answer: &Path,
) -> Result<game::Outcome, Error> {
    if style_under(game, rules) == Style::Dialogue {
        return Err(InputError::new("an interactive judge needs a program; use play").into());
    }
    problem.expected = arguments.path("expected").map(read_file).transpose()?.or(problem.expected);
    let settings = Given::of(arguments).settings(Style::Puzzle)?;
    let mut builder = setup::builder(arguments, &settings, [])?;
    let judge = TaskJudge::resolve(game, rules, &settings, Path::new(""), &builder)?;
    builder.hide(judge.paths());
    judge.can_judge(&problem)?;
    let answer = read_file(answer)?;
    let interrupt = status::interruptible()?;
    let mut worker = Worker::new(Arc::new(builder), interrupt);
    if judge.entries().next().is_some() {
        output::notice_isolation(settings.sandbox, worker.launcher(settings.sandbox)?.isolation());
    }
    Ok(crate::play::check_output(&mut worker, &judge, (&problem, rules), &answer)?)
}

fn play_lines<'a>(mut arbiter: Arbiter, lines: impl Iterator<Item = &'a str>) -> game::Outcome {
    let mut count = 0u64;
    for line in lines {
        count += 1;
        arbiter.outboxes[0].clear();
        arbiter.receive(line.as_bytes());
        if let Some(outcome) = arbiter.outcome(0) {
            return outcome;
        }
    }
    let message = format!("the answer ends after {}, before the game's end", plural(count, "line"));
    arbiter.describe(0, game::Outcome::new(Verdict::Quit, message))
}
