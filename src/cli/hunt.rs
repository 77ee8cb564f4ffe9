use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use clap::{ArgMatches, Command};
use serde_json::{Value, json};

use super::flags::{self, Arguments, Given};
use super::output::{self, fact, notice, say};
use super::progress::Progress;
use super::{CommandResult, Context, Status, Subcommand, setup, status};
use crate::contest::RuleGrid;
use crate::game::{Scope, Seed, Verdict};
use crate::process::Launcher;
use crate::report::style;
use crate::run::{Failure, Hunt};
use crate::text::{plural, visible_lines};

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "hunt",
    define,
    run,
    examples: &[
        "hunt takuzu solver.py",
        "hunt maze builtin:wall-follower --seed 1 --output trap.txt",
    ],
};

const DEFAULT_CASES: u64 = 1000;

fn define(command: Command, context: &Context) -> Command {
    let command = command
        .about("Search for a case that a program fails, and shrink it")
        .args([flags::game(context), flags::program(), flags::seed(), flags::jobs()])
        .arg(flags::count(
            "cases",
            u64::MAX,
            "Give up after this many cases [default: 1000, or all of a suite that ends]",
        ))
        .arg(
            flags::path("output", "FILE", "Where to save the case [default: a new file here]")
                .short('o'),
        )
        .arg(flags::json());
    flags::with_settings(
        context.with_rules(command, &[Scope::Generate, Scope::Suite, Scope::Case, Scope::Play]),
    )
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let game = arguments.game(context)?;
    let mut given = Given::of(arguments);
    let rules = given.rule_grid(&*game)?;
    let settings = given.settings(game.style())?;
    let builder = setup::builder(arguments, &settings, [])?;
    let spelling = arguments.text("PROGRAM").unwrap_or_default();
    let player = setup::contestant(spelling, &*game, &settings, &builder)?;
    if let Some(file) = arguments.path("output") {
        output::refuse_to_overwrite(
            file,
            player.entry.files(),
            "the case would overwrite the program",
        )?;
    }
    let (seed, is_drawn) = setup::seed(arguments);
    if is_drawn {
        notice(format!("drew --seed {seed}"));
    }
    let suite_size =
        game.suite_size(&rules.rules(&*game, 0, &RuleGrid::default())?).filter(|size| *size > 0);
    let cases = arguments
        .count("cases")
        .or(suite_size)
        .unwrap_or(DEFAULT_CASES)
        .min(suite_size.unwrap_or(u64::MAX));
    let interrupt = status::interruptible(status::STOP_GRACE)?;
    output::notice_isolation(
        settings.sandbox,
        Launcher::start(&builder.helper, settings.sandbox, &interrupt)?.isolation(),
    );
    let (builder, jobs) = (Arc::new(builder), arguments.jobs());
    let hunt = Hunt {
        game: &game,
        rules: &rules,
        settings: &settings,
        player: &player,
        builder,
        seed: &seed,
        jobs,
        interrupt: &interrupt,
    };

    let mut progress = Progress::new(cases);
    let found = hunt.search(cases, || {
        progress.add(1, 0);
        progress.draw();
    })?;
    drop(progress);
    let is_json = arguments.get_flag("json");
    let Some(mut failure) = found else {
        match is_json {
            true => output::say_json(&json!({ "found": false, "tried": cases, "seed": seed }))?,
            false => say(format!("no failure in {}", plural(cases, "case")))?,
        }
        return Ok(Status::Done);
    };
    let (tried, mut steps) = (failure.trial.index + 1, 0u64);
    if failure.record.outcome.verdict == Verdict::BuildFailed {
        // No case is to blame, so none is saved.
        match is_json {
            true => output::say_json(&found_json(&failure, &seed))?,
            false => say(style::outcome(&failure.record.outcome))?,
        }
        return Ok(Status::Wanting);
    }
    notice(format!("case {tried} fails ({}); shrinking it", failure.record.outcome.verdict));
    while let Some(simpler) = hunt.simpler(&failure)? {
        (failure, steps) = (simpler, steps + 1);
    }

    let (path, mut file) = match arguments.path("output") {
        Some(path) => (path.to_owned(), output::create(path)?),
        None => output::create_numbered(
            Path::new(""),
            &format!("hunt-{}-{}", game.name(), player.entry.name),
            "txt",
        )?,
    };
    let case = failure.trial.problem.as_text();
    file.write_all(case.as_bytes())?;
    given.rules = hunt.repeatable_values(&failure.trial);
    given.settings.retain(|(name, _)| name != "player-seed");
    let mut more = vec![
        ("case", path.display().to_string()),
        ("player-seed", failure.trial.player_seed.to_string()),
    ];
    more.extend(arguments.path("config").map(|file| ("config", file.display().to_string())));
    let repeat = given.play_command(context, &*game, spelling, &more);
    if is_json {
        let mut found = found_json(&failure, &seed);
        found["shrink_steps"] = steps.into();
        found["file"] = path.to_string_lossy().into();
        found["repeat"] = repeat.into();
        output::say_json(&found)?;
    } else {
        say(format!(
            "case {tried} fails, and shrinks in {} to\n\n{}\n",
            plural(steps, "step"),
            visible_lines(case.trim_end_matches('\n'))
        ))?;
        say(style::outcome(&failure.record.outcome))?;
        fact("saved", path.display())?;
        fact("repeat", repeat)?;
    }
    Ok(Status::Wanting)
}

fn found_json(Failure { trial, record }: &Failure, seed: &Seed) -> Value {
    json!({
        "found": true, "tried": trial.index + 1, "seed": seed, "case": trial.problem.as_text(),
        "verdict": record.outcome.verdict, "message": record.outcome.message,
    })
}
