use std::path::PathBuf;

use clap::{Args, Command, ValueHint, value_parser};

use super::flags::{ConfigFlag, GameOrProgram, Given, PROGRAM_HELP};
use super::output::notice;
use super::run_flags::RunFlags;
use super::{CommandResult, Context, Verb, running};
use crate::contest::{Extent, Location, Parameter, TypedTask};
use crate::game::InputError;
use crate::run;
use crate::run::VersionCount;
use crate::run::plan::BenchPlan;
use crate::score::{Benchmark, History, lead_of_elo};

#[derive(Args)]
pub(super) struct Bench {
    /// The game. Leave it out to play the task of referee.toml
    #[arg(id = "GAME", value_hint = ValueHint::AnyPath)]
    first_word: Option<String>,
    #[arg(value_name = "PROGRAM", value_hint = ValueHint::AnyPath)]
    #[arg(help = format!("{PROGRAM_HELP}; NAME=PROGRAM names it. NAME@previous, NAME@best and NAME@3 are earlier versions [default: the task's entries]"))]
    programs: Vec<String>,
    /// Play this file, folder or quoted glob; repeatable
    #[arg(long, value_name = "PATH")]
    case: Vec<PathBuf>,
    /// Break the scores down by a property of the cases, such as size, or by a [DATA] figure
    #[arg(long, value_name = "PROPERTY", value_delimiter = ',')]
    by: Vec<String>,
    /// Enter each program once for each value of this variable; repeatable
    #[arg(long, value_name = "NAME=A,B")]
    param: Vec<Parameter>,
    /// Also enter the last K earlier versions of each program, or all
    #[arg(long, value_name = "K")]
    versions: Option<VersionCount>,
    /// Play N matches for each entry in all, between the rivals whose results teach most
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    #[arg(conflicts_with_all = ["until_decided", "baseline", "shard", "slurm", "entry", "gauntlet", "opponents"])]
    league: Option<u32>,
    /// Stop as soon as every pair has a winner or is within the tolerance
    #[arg(long, conflicts_with_all = ["shard", "slurm"])]
    until_decided: bool,
    /// Start Python and its libraries once, and fork for each match
    #[arg(long)]
    warm: bool,
    /// The difference in mean score that counts as none; with rivals also in Elo, as 5elo
    #[arg(long, value_name = "SCORE", default_value = "0.02", value_parser = tolerance)]
    tolerance: Tolerance,
    /// Compare with an earlier bench, on its cases, and exit 1 on a regression
    #[arg(long, value_name = "RUN", conflicts_with_all = ["case", "generator", "seeds"])]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    run_flags: RunFlags,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    given: Given,
}

#[derive(Clone, Copy)]
struct Tolerance {
    score: f64,
    is_in_elo: bool,
}

fn tolerance(text: &str) -> Result<Tolerance, &'static str> {
    let text = text.to_ascii_lowercase();
    let score = match text.strip_suffix("elo") {
        Some(elo) => elo.trim().parse().ok().filter(|elo: &f64| elo.is_finite()).map(lead_of_elo),
        None => text.parse().ok(),
    };
    let score = score.filter(|score| (0.0..=1.0).contains(score));
    let tolerance = score.map(|score| Tolerance { score, is_in_elo: text.ends_with("elo") });
    tolerance.ok_or("use a number from 0 to 1, or with rivals Elo points such as 5elo")
}

impl Bench {
    /// The game, if the first word is one, and the programs.
    fn words(&self, context: &Context) -> Result<(Option<String>, Vec<String>), InputError> {
        let has_contest = Location(self.config.config.as_deref()).exists();
        match self.first_word.as_ref().map(|word| (word, context.games.get(word))) {
            Some((game, Ok(_))) if self.programs.is_empty() => Err(InputError::new(format!(
                "name a PROGRAM after {game}, or leave the game out to play the task of referee.toml"
            ))),
            Some((game, Ok(_))) => Ok((Some(game.clone()), self.programs.clone())),
            Some((_, Err(unknown))) if !has_contest => Err(unknown),
            _ => Ok((None, self.first_word.iter().chain(&self.programs).cloned().collect())),
        }
    }
}

impl Verb for Bench {
    const NAME: &str = "bench";
    const ABOUT: &str = "Play programs on the same cases, and compare them";
    const EXAMPLES: &[&str] = &[
        "bench maze new.py old.py builtin:explorer --cases 200",
        "bench --note 'cooler start'",
        "bench maze bot.rs --size 10x10,30x30 --by size",
        "bench maze new.py old.py --until-decided",
        "bench light-cycles a.py b.py builtin:reference",
        "bench light-cycles a.py b.py c.py --versions 3 --league 100",
        "bench maze bot.py --baseline runs/main",
    ];

    fn add_flags(command: Command, context: &Context) -> Command {
        let cases = "How many cases to make, or else how many files to play \
                     [default: 100, or 10000 with --until-decided]";
        let config = "The contest file; after a game, only its [language.NAME] tables count \
                      [default: referee.toml]";
        context
            .with_task_flags(command, Extent::Standings)
            .mut_arg("cases", |flag| flag.help(cases))
            .mut_arg("config", |flag| flag.help(config))
            .mut_args(|flag| match flag.get_id() == "GAME" {
                true => flag.value_parser(GameOrProgram::new(context)),
                false => flag,
            })
    }

    fn run(self, context: &Context) -> CommandResult {
        let (game, programs) = self.words(context)?;
        let bench = run::Bench {
            typed: TypedTask {
                game,
                programs,
                config: self.config.config,
                cases: self.case,
                assignments: self.given.0,
                parameters: self.param,
                ..TypedTask::default()
            },
            baseline: self.baseline,
            counted_cases: Benchmark::cases,
            is_spread: self.run_flags.is_spread(),
            is_tolerance_in_elo: self.tolerance.is_in_elo,
            is_warm: self.warm,
            versions: self.versions.unwrap_or_default(),
            best_version: History::best_version,
            league: self.league.map(|each| each as usize),
            comparing: BenchPlan {
                tolerance: self.tolerance.score,
                until_decided: self.until_decided,
                by: self.by,
                versions: Vec::new(),
            },
        };
        let mut opened = None;
        let status = running::run(&self.run_flags, context, |options, interrupt| {
            let (session, start_ups) = bench.open(&context.games, options, interrupt, &notice)?;
            opened = Some((session.run.path.clone(), start_ups));
            Ok(session)
        })?;
        opened
            .and_then(|(folder, start_ups)| start_ups.advice(&folder))
            .into_iter()
            .for_each(notice);
        Ok(status)
    }
}
