use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::{ArgAction, ArgMatches, Command};

use super::flags::{self, Arguments, Given};
use super::running::{self, Request};
use super::{CommandResult, Context, Subcommand, setup};
use crate::contest::generated_cases;
use crate::contest::{CaseFile, Contest, Entrant, RuleGrid, Task};
use crate::contest::{MOST_CASES, Scoring};
use crate::game::{Game, InputError, Scope, Seed, external};
use crate::play::{Contestant, Judges};
use crate::run::Run;
use crate::run::plan::BenchPlan;
use crate::text::quote;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "bench",
    define,
    run,
    examples: &[
        "bench maze new.py old.py builtin:explorer --cases 200",
        "bench maze bot.rs --size 10x10,30x30 --by size",
        "bench maze new.py old.py --until-decided",
        "bench maze bot.py --baseline runs/main",
    ],
};

const DEFAULT_CASES: u64 = 100;
const DEFAULT_CASES_UNTIL_DECIDED: u64 = 10_000;

fn define(command: Command, context: &Context) -> Command {
    let tolerance = |text: &str| {
        text.parse()
            .ok()
            .filter(|value| (0.0..=1.0f64).contains(value))
            .ok_or("use a number from 0 to 1")
    };
    let command = command.about("Play programs on the same cases, and compare them").args([
        flags::game(context),
        flags::program().num_args(1..),
        flags::count(
            "cases",
            MOST_CASES,
            "How many cases to make [default: 100, or 10000 with --until-decided]",
        ),
        flags::path("case", "FILE", "Play this case; repeatable").action(ArgAction::Append),
        flags::option(
            "by",
            "PROPERTY",
            "Break the scores down by a property of the cases, such as size",
        )
        .action(ArgAction::Append)
        .value_delimiter(','),
        flags::switch(
            "until-decided",
            "Stop as soon as every pair has a winner or is within the tolerance",
        )
        .conflicts_with_all(["shard", "slurm"]),
        flags::option("tolerance", "SCORE", "The difference in mean score that counts as none")
            .value_parser(tolerance)
            .default_value("0.02"),
        flags::path(
            "baseline",
            "RUN",
            "Compare with an earlier bench, on its cases, and exit 1 on a regression",
        )
        .conflicts_with("case"),
    ]);
    let command = running::with_run_flags(command);
    flags::with_settings(
        context.with_rules(command, &[Scope::Generate, Scope::Suite, Scope::Case, Scope::Play]),
    )
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let game = arguments.game(context)?;
    let given = Given::of(arguments);
    let baseline =
        arguments.path("baseline").map(|path| open_baseline(path, &*game)).transpose()?;
    let earlier = baseline.as_ref().map(|baseline| &baseline.plan.tasks[0]);
    // A run's folder is only ever read: the judges that it names must be named again.
    let inherited =
        earlier.filter(|_| !external::has_judge(game.name())).map(|task| task.rules.clone());
    let rule_grid = inherited.unwrap_or_default().with(&given.rule_grid(&*game)?);
    let rules = rule_grid.rules(&*game, 0, &RuleGrid::default())?;
    let settings = given.settings(external::style(&*game, &rules))?;
    let bench = BenchPlan {
        tolerance: arguments.get_one("tolerance").copied().unwrap_or_default(),
        until_decided: arguments.get_flag("until-decided"),
        by: arguments.texts("by"),
    };
    let spellings = arguments.texts("PROGRAM");
    if bench.until_decided && spellings.len() < 2 && baseline.is_none() {
        return Err(InputError::new("--until-decided needs two programs, or a --baseline").into());
    }

    let files = case_files(arguments, baseline.as_ref())?;
    let asked = arguments.count("cases").or(baseline.as_ref().map(played_cases).transpose()?);
    let default = if bench.until_decided { DEFAULT_CASES_UNTIL_DECIDED } else { DEFAULT_CASES };
    let generated = generated_cases(game.suite_size(&rules), asked, !files.is_empty(), default);
    if generated == 0 && files.is_empty() {
        return Err(InputError::new(format!(
            "{} makes no cases; give some with --case",
            game.name()
        ))
        .into());
    }
    let folder = running::run_folder(arguments, default_folder(arguments, &*game, &given));
    let secrets =
        running::secrets(arguments, &folder).into_iter().chain(arguments.paths("baseline"));
    let mut builder = setup::builder(
        arguments,
        &settings,
        secrets.chain(files.iter().flat_map(CaseFile::paths)),
    )?;
    let judges = Judges::resolve(&*game, &rules, &settings, Path::new(""), &mut builder)?;
    let contestants =
        spellings.iter().map(|spelling| setup::contestant(spelling, &*game, &settings, &builder));
    let mut contestants = contestants.collect::<Result<Vec<_>, _>>()?;
    tell_apart(&mut contestants);
    let entrant = |contestant| Entrant {
        contestant,
        rules: RuleGrid::default(),
        settings: settings.clone(),
        expect: None,
    };
    let task = Task {
        name: game.name().to_owned(),
        judges,
        entrants: contestants.into_iter().map(entrant).collect(),
        game,
        rules: rule_grid,
        files,
        generated,
        scoring: Scoring::Mean,
        weight: 1.0,
    };
    check_properties(&task, &bench.by)?;
    let seed = baseline.as_ref().map(|baseline| baseline.plan.seed.clone());
    let contest = Contest::new(format!("Benchmark of {}", task.name), seed, vec![task], builder);
    running::run(arguments, context, Request { contest, folder, bench: Some(bench), baseline })
}

fn open_baseline(path: &Path, game: &dyn Game) -> Result<Run, InputError> {
    let run = Run::open(path)?;
    let cause = match &run.plan {
        plan if plan.bench.is_none() => {
            "a baseline is a run of bench, and this is one of grade".to_owned()
        }
        plan if plan.shard.is_some() => {
            "this is one shard of a run; merge the shards first".to_owned()
        }
        plan if plan.tasks[0].game != game.name() => {
            format!("this is a run of {}, not of {}", plan.tasks[0].game, game.name())
        }
        _ => return Ok(run),
    };
    Err(InputError::new(cause).in_file(path.display()))
}

/// How many made cases a baseline has results for, from the first on.
fn played_cases(baseline: &Run) -> Result<u64, InputError> {
    let task = &baseline.plan.tasks[0];
    let first_gap = baseline.plan.places().find(|&place| !baseline.is_settled(place));
    let is_early_stop = baseline.plan.bench.as_ref().is_some_and(|bench| bench.until_decided);
    match first_gap.map(|place| place.case) {
        None => Ok(task.generated.into()),
        Some(case) if is_early_stop && case >= task.files.len().max(1) => {
            Ok((case - task.files.len()) as u64)
        }
        Some(case) => Err(InputError::new(format!(
            "this run is unfinished: case {} has no result",
            task.case_name(case)
        ))
        .in_file(baseline.path.display())),
    }
}

fn case_files(arguments: &ArgMatches, baseline: Option<&Run>) -> Result<Vec<CaseFile>, InputError> {
    let file = |name: String, path: PathBuf| CaseFile { name, path, ..CaseFile::default() };
    if let Some(baseline) = baseline {
        let files = baseline.plan.tasks[0].files.iter().enumerate();
        return Ok(files
            .map(|(case, kept)| file(kept.name.clone(), baseline.kept_case(case)))
            .collect());
    }
    let paths = arguments.paths("case");
    if let Some(stream) =
        paths.iter().find(|path| *path == Path::new("-") || path.exists() && !path.is_file())
    {
        return Err(InputError::new(
            "a run reads its cases more than once, so each must be a plain file",
        )
        .in_file(stream.display()));
    }
    // A file that is named again is a case of its own, with its own seeds.
    let mut times_named = BTreeMap::new();
    let named = paths.into_iter().map(|path| {
        let times = times_named.entry(path.clone()).and_modify(|times| *times += 1).or_insert(1);
        let again = if *times == 1 { String::new() } else { format!(" ({times})") };
        file(format!("{}{again}", path.display()), path)
    });
    Ok(named.collect())
}

/// The same programs, rules and seed lead to the same folder, whatever the number of cases.
fn default_folder(arguments: &ArgMatches, game: &dyn Game, given: &Given) -> PathBuf {
    let mut rules = given.rules.clone();
    rules.sort();
    let question = (
        arguments.texts("PROGRAM"),
        rules,
        arguments.seed(),
        arguments.paths("case"),
        arguments.paths("baseline"),
    );
    let hash = blake3::hash(&serde_json::to_vec(&question).unwrap_or_default());
    Path::new(setup::RUNS).join(format!("bench-{}-{:.8}", game.name(), hash.to_hex()))
}

/// Programs with one stem go by what was typed, and then by a number.
fn tell_apart(contestants: &mut [Contestant]) {
    let entries: Vec<_> = contestants.iter().map(|contestant| contestant.entry.clone()).collect();
    let mut taken = BTreeSet::new();
    for entry in contestants.iter_mut().map(|contestant| &mut contestant.entry) {
        if entries.iter().any(|other| other.name == entry.name && other.spelling != entry.spelling)
        {
            entry.name = entry.spelling.clone();
        }
        let stem = entry.name.clone();
        for number in 2.. {
            if taken.insert(entry.name.clone()) {
                break;
            }
            entry.name = format!("{stem}-{number}");
        }
    }
}

/// Refuses a `--by` that none of the first cases has, before any match is played.
fn check_properties(task: &Task, wanted: &[String]) -> Result<(), InputError> {
    let mut known = BTreeSet::new();
    let files = task.files.len();
    for case in (0..files.min(20)).chain(files..files + task.generated.min(20) as usize) {
        if wanted.iter().all(|property| known.contains(property)) {
            break;
        }
        known.extend(task.problem(&Seed::new(""), case)?.properties.into_keys());
    }
    let Some(unknown) = wanted.iter().find(|property| !known.contains(*property)) else {
        return Ok(());
    };
    let known = if known.is_empty() { "none".to_owned() } else { Vec::from_iter(known).join(", ") };
    Err(InputError::new(format!(
        "these cases have no property {}; they have {known}",
        quote(unknown)
    )))
}
