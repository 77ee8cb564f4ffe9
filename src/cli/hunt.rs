use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{ArgMatches, Command};
use serde_json::{Value, json};

use super::flags::{self, Arguments, Given};
use super::output::{self, fact, notice, say};
use super::progress::Progress;
use super::{CommandResult, Context, Status, Subcommand, setup, status};
use crate::contest::{CaseFile, RuleGrid, TypedTask};
use crate::game::{InputError, Scope, Seed, Verdict, style_under};
use crate::report::style;
use crate::run::{Failure, Found, Hunt, try_sandbox};
use crate::text::{plural, visible_lines};

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "hunt",
    define,
    run,
    examples: &[
        "hunt takuzu solver.py",
        "hunt --entry ada --task takuzu",
        "hunt maze builtin:wall-follower --seed 1 --output trap.txt",
    ],
};

const DEFAULT_CASES: u64 = 1000;

fn define(command: Command, context: &Context) -> Command {
    let command = flags::with_player(command, context, flags::program())
        .about("Search for a case that a program fails, and shrink it")
        .args([flags::seed(), flags::jobs()])
        .arg(flags::count(
            "cases",
            u64::MAX,
            "Give up after this many cases [default: 1000, or all of a suite that ends]",
        ))
        .arg(
            flags::path("output", "FILE", "Where to save the case [default: a new file here]")
                .short('o'),
        )
        .args(flags::case_sources().map(|flag| flag.conflicts_with("entry")))
        .arg(flags::objective())
        .arg(flags::json());
    flags::with_settings(
        context.with_rules(command, &[Scope::Generate, Scope::Suite, Scope::Case, Scope::Play]),
    )
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let mut given = Given::of(arguments);
    let (mut contest, standing_rules) = match setup::named_entry(arguments, context, Vec::new())? {
        Some(contest) => {
            let rules = contest.tasks[0].rules.clone();
            (contest, rules)
        }
        None => {
            let game = arguments.game(context)?;
            let rules = given.rule_grid(&*game)?;
            let settings = given.settings(style_under(&*game, &rules.rules(&*game, 0)?))?;
            let task = TypedTask {
                files: CaseFile::typed(&arguments.paths("case"), &*game)?,
                wanted: flags::wanted_cases(arguments, DEFAULT_CASES),
                ..TypedTask::new(game, rules, settings, arguments.texts("PROGRAM"))
            };
            (task.contest(arguments.path("config"), [])?, RuleGrid::default())
        }
    };
    let task = &mut contest.tasks[0];
    task.objective = arguments.get_one("objective").copied().unwrap_or(task.objective);
    if arguments.contains_id("entry") {
        task.widen(arguments.count("cases"), DEFAULT_CASES)?;
    }
    let (cases, source) = (task.cases.count() as u64, task.entries[0].source());
    if cases == 0 {
        return Err(InputError::new(format!(
            "{} makes no cases; give some with --case or --generator",
            task.game.name()
        ))
        .into());
    } else if let Some(file) = arguments.path("output") {
        output::refuse_to_overwrite(file, source.files(), "the case would overwrite the program")?;
    }
    let (seed, is_drawn) = setup::seed(arguments);
    if is_drawn {
        notice(format!("drew --seed {seed}"));
    }
    let interrupt = status::interruptible()?;
    try_sandbox(&contest, &interrupt, &notice)?;
    contest.make_cases(&seed, arguments.jobs(), &interrupt)?;
    let (contest, jobs) = (Arc::new(contest), arguments.jobs());
    let hunt = Hunt { contest, seed: seed.clone(), jobs, interrupt, standing_rules };
    let (game, entry) = (&hunt.task().game, &hunt.task().entries[0]);

    let mut progress = Progress::new(cases);
    let Found { failure: found, worst } = hunt.search(|has_passed| {
        progress.add(has_passed.into(), 0);
        progress.draw();
    })?;
    drop(progress);
    let is_json = arguments.get_flag("json");
    let Some(mut failure) = found else {
        if is_json {
            let worst = worst.map(|(case, score)| json!({ "case": case, "score": score }));
            output::say_json(
                &json!({ "found": false, "tried": cases, "seed": seed, "worst": worst }),
            )?;
        } else {
            say(format!("no failure in {}", plural(cases, "case")))?;
            worst
                .map(|(case, score)| {
                    fact("worst", format!("case {case}, score {}", style::score(score)))
                })
                .transpose()?;
        }
        return Ok(Status::Done);
    };
    let (tried, mut steps) = (failure.index + 1, 0u64);
    if failure.record.outcome().verdict == Verdict::BuildFailed {
        // No case is to blame, so none is saved.
        match is_json {
            true => output::say_json(&found_json(&failure, &seed))?,
            false => say(style::outcome(failure.record.outcome()))?,
        }
        return Ok(Status::Wanting);
    }
    notice(format!("case {tried} fails ({}); shrinking it", failure.record.outcome().verdict));
    let mut last_notice = Instant::now();
    while let Some(simpler) = hunt.simpler(&failure)? {
        (failure, steps) = (simpler, steps + 1);
        // Each try of a case that times out takes the whole limit.
        if last_notice.elapsed() > Duration::from_secs(5) {
            let size = plural(failure.case.loaded.text.len(), "byte");
            notice(format!("still shrinking: {size} after {}", plural(steps, "step")));
            last_notice = Instant::now();
        }
    }

    let (path, mut file) = match arguments.path("output") {
        Some(path) => (path.to_owned(), output::create(path)?),
        None => output::create_numbered(
            Path::new(""),
            &format!("hunt-{}-{}", game.name(), entry.source().name),
            "txt",
        )?,
    };
    let case = failure.case.loaded.as_text();
    file.write_all(&failure.case.loaded.text)?;
    if let Some(answer) = &failure.case.loaded.expected {
        let beside = path.with_extension("ans");
        File::create_new(&beside)
            .and_then(|mut file| file.write_all(answer))
            .unwrap_or_else(|error| notice(format!("cannot write {}: {error}", beside.display())));
    }
    let rules = hunt.repeatable_rules(&failure.case).without(&entry.rules);
    given.rules = rules.values(0).map(|(name, value)| (name.into(), value.into())).collect();
    // With `--entry`, a judge and its rules come from the task, and may not be typed.
    if arguments.contains_id("entry") && hunt.task().judge.entries().next().is_some() {
        given.rules.clear();
    }
    given.settings.retain(|(name, _)| name != "player-seed");
    let mut more = vec![
        ("case", path.display().to_string()),
        ("player-seed", entry.settings.player_seed_for(&failure.case.label).to_string()),
    ];
    more.extend(setup::entry_flags(arguments));
    // A task's own rules may draw a part of the case, such as its start.
    let drawing = arguments.contains_id("entry").then_some(&seed);
    let own = hunt
        .task()
        .cases
        .files
        .get(failure.index)
        .and_then(|file| file.seed)
        .filter(|_| steps == 0);
    more.extend(
        own.map(|seed| seed.to_string())
            .or(drawing.map(Seed::to_string))
            .map(|seed| ("seed", seed)),
    );
    let repeat = given.play_command(context, &**game, &arguments.texts("PROGRAM"), &more);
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
            visible_lines(beginning(&case))
        ))?;
        say(style::outcome(failure.record.outcome()))?;
        fact("saved", path.display())?;
        fact("repeat", repeat)?;
    }
    Ok(Status::Wanting)
}

fn found_json(Failure { index, case, record }: &Failure, seed: &Seed) -> Value {
    json!({
        "found": true, "tried": index + 1, "seed": seed, "case": case.loaded.as_text(),
        "verdict": record.outcome().verdict, "message": record.outcome().message,
    })
}

/// As much of a case as is worth printing.
fn beginning(case: &str) -> String {
    const SHOWN: usize = 4000;
    let (case, more) =
        (case.trim_end_matches('\n'), if case.chars().nth(SHOWN).is_some() { "…" } else { "" });
    format!("{case:.SHOWN$}{more}")
}
