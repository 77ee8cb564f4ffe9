//! The flags that commands share. A game's rules and the common settings become flags by themselves.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint, value_parser};

use super::Context;
use crate::contest::{RuleGrid, SeedList, Wanted};
use crate::game::{Game, InputError, Kind, Rule, Rules, Scope, Seed, Style};
use crate::program::Settings;
use crate::program::settings::{SETTINGS, Shape};

pub(super) fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub(super) fn option(name: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(placeholder).help(help)
}

pub(super) fn path(name: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    option(name, placeholder, help).value_parser(value_parser!(PathBuf))
}

/// A positional path, whose name is its placeholder.
pub(super) fn operand(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_parser(value_parser!(PathBuf)).help(help)
}

pub(super) fn count(name: &'static str, most: u64, help: &'static str) -> Arg {
    option(name, "N", help).value_parser(value_parser!(u64).range(1..=most))
}

pub(super) fn json() -> Arg {
    switch("json", "Print one JSON object")
}

pub(super) fn seed() -> Arg {
    option("seed", "SEED", "A number or any text [default: drawn and printed]")
        .allow_negative_numbers(true)
}

pub(super) fn objective() -> Arg {
    option("objective", "max|min", "Which way a score is better [default: max]")
        .value_parser(value_parser!(crate::game::Objective))
}

pub(super) fn generator() -> Arg {
    option("generator", "PROGRAM", "Writes a case, given a seed as its last argument or as {seed}")
        .value_hint(ValueHint::AnyPath)
}

/// The flags that choose the cases of a command that plays many, besides `--cases`.
pub(super) fn case_sources() -> [Arg; 3] {
    [
        path("case", "PATH", "Play this file, folder or quoted glob; repeatable")
            .action(ArgAction::Append),
        generator(),
        option("seeds", "RANGES", "Play exactly these seeds, such as 0-99, in place of --cases")
            .value_parser(value_parser!(SeedList))
            .conflicts_with("cases"),
    ]
}

pub(super) fn wanted_cases(arguments: &ArgMatches, default_count: u64) -> Wanted {
    Wanted {
        count: arguments.count("cases"),
        default_count,
        seeds: arguments.get_one("seeds").cloned(),
        generator: arguments.text("generator").map(str::to_owned),
    }
}

pub(super) fn jobs() -> Arg {
    count("jobs", 1024, "Matches to play at once [default: the number of cores]").short('j')
}

pub(super) fn program() -> Arg {
    let help = "A source file, an executable, a folder, a quoted command line or builtin:NAME";
    Arg::new("PROGRAM").required(true).value_hint(ValueHint::AnyPath).help(help)
}

pub(super) fn game(context: &Context) -> Arg {
    Arg::new("GAME").required(true).value_parser(game_names(context)).help("The game")
}

fn game_names(context: &Context) -> PossibleValuesParser {
    let games = context.games.iter();
    PossibleValuesParser::new(games.map(|game| PossibleValue::new(game.name()).help(game.about())))
}

/// Lists this binary's games as the values of a command's `game` field, if it has one.
pub(super) fn offer_games(command: Command, context: &Context) -> Command {
    command.mut_args(|flag| match flag.get_id() == "game" {
        true => flag.value_parser(game_names(context)),
        false => flag,
    })
}

#[derive(Args)]
#[group(skip)]
pub(super) struct SeedFlag {
    /// A number or any text [default: drawn and printed]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<String>,
}

impl SeedFlag {
    pub(super) fn given(&self) -> Option<Seed> {
        self.seed.as_ref().map(Seed::new)
    }
}

#[derive(Args)]
#[group(skip)]
pub(super) struct JobsFlag {
    /// Matches to play at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl JobsFlag {
    /// Warns if that is more than there are cores.
    pub(super) fn count(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = self.jobs.map_or(cores, usize::from);
        if jobs > cores {
            super::output::notice(format!(
                "--jobs {jobs} is more than the {} here, so matches will wait for each other; --jobs {cores} avoids that",
                crate::text::plural(cores, "core")
            ));
        }
        jobs
    }
}

/// `GAME` and `PROGRAM`, or an entry of a contest in their place.
pub(super) fn with_player(command: Command, context: &Context, program: Arg) -> Command {
    let needed =
        [game(context), program].map(|one| one.required(false).required_unless_present("entry"));
    let named = [
        option(
            "entry",
            "NAME",
            "Play this entry of referee.toml or --config, with all its settings",
        )
        .action(ArgAction::Append)
        .conflicts_with("PROGRAM"),
        option("task", "NAME", "The entry's task, if it is in several")
            .requires("entry")
            .conflicts_with("PROGRAM"),
    ];
    command.args(needed).args(named.map(|flag| flag.help_heading("In place of PROGRAM")))
}

/// Adds a flag for each rule of these scopes. Games that share a name share the flag.
pub(super) fn with_rules<'a>(
    mut command: Command,
    games: impl Iterator<Item = &'a Arc<dyn Game>>,
    shown: Option<&str>,
    scopes: &[Scope],
) -> Command {
    let mut games: Vec<_> = games.collect();
    games.sort_by_key(|game| Some(game.name()) != shown);
    for game in games {
        for rule in game.rules().into_iter().filter(|rule| scopes.contains(&rule.scope)) {
            let id = format!("{RULE}{}", rule.name);
            if command.get_arguments().all(|known| known.get_id() != &*id) {
                let is_hidden = shown.is_some_and(|shown| shown != game.name());
                command = command.arg(
                    rule_flag(rule)
                        .help_heading(format!("Rules of {}", game.name()))
                        .hide(is_hidden),
                );
            }
        }
    }
    command
}

impl Context {
    pub(super) fn with_rules(&self, command: Command, scopes: &[Scope]) -> Command {
        with_rules(command, self.games.iter(), self.named_game, scopes)
    }
}

const RULE: &str = "rule ";

pub(super) fn is_rule(flag: &Arg) -> bool {
    flag.get_id().as_str().starts_with(RULE)
}

fn rule_flag(rule: Rule) -> Arg {
    let flag = Arg::new(format!("{RULE}{}", rule.name)).long(rule.name);
    let default = rule.default.map(|value| format!(" [default: {value}]")).unwrap_or_default();
    let (placeholder, choices) = match rule.kind {
        Kind::Switch => return flag.action(ArgAction::SetTrue).help(rule.help),
        Kind::Integer(_) => ("N", String::new()),
        Kind::Choice(words) => ("WORD", format!(" [one of: {}]", words.join(", "))),
        Kind::Text { placeholder, .. } => (placeholder, String::new()),
    };
    flag.value_name(placeholder)
        .allow_negative_numbers(true)
        // Another program's arguments often start with a flag of its own.
        .allow_hyphen_values(placeholder == "WORDS")
        .help(format!("{}{choices}{default}", rule.help))
}

/// Adds a flag for each common setting.
pub(super) fn with_settings(command: Command) -> Command {
    let config = path(
        "config",
        "FILE",
        "Take [language.NAME] tables from this file [default: referee.toml, if present]",
    );
    with_limits(command).arg(config.help_heading("Limits and sandbox"))
}

pub(super) fn with_limits(command: Command) -> Command {
    command.args(SETTINGS.iter().map(|setting| {
        let flag = Arg::new(setting.name).long(setting.name).help_heading("Limits and sandbox");
        let flag = match setting.default {
            "" => flag.help(setting.help),
            default => flag.help(format!("{} [default: {default}]", setting.help)),
        };
        match setting.shape {
            Shape::Duration => flag.value_name("TIME"),
            Shape::Size => flag.value_name("SIZE"),
            Shape::Count => flag.value_name("N"),
            Shape::Switch => flag.action(ArgAction::SetTrue),
            Shape::Choice(words) => flag.value_name("MODE").value_parser(words.to_vec()),
            Shape::Variables => flag.value_name("NAME[=VALUE]").action(ArgAction::Append),
            Shape::Paths => {
                flag.value_name("PATH").value_hint(ValueHint::AnyPath).action(ArgAction::Append)
            }
        }
    }))
}

/// Typed readers of parsed arguments.
pub(super) trait Arguments {
    fn text(&self, name: &str) -> Option<&str>;
    fn texts(&self, name: &str) -> Vec<String>;
    fn path(&self, name: &str) -> Option<&Path>;
    fn paths(&self, name: &str) -> Vec<PathBuf>;
    fn count(&self, name: &str) -> Option<u64>;

    fn seed(&self) -> Option<Seed> {
        self.text("seed").map(Seed::new)
    }

    /// Says, once, if that is more than there are cores.
    fn jobs(&self) -> usize {
        static SAID: std::sync::Once = std::sync::Once::new();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = self.count("jobs").map_or(cores, |jobs| jobs as usize);
        if jobs > cores {
            SAID.call_once(|| {
                super::output::notice(format!(
                    "--jobs {jobs} is more than the {} here, so matches will wait for each other; --jobs {cores} avoids that",
                    crate::text::plural(cores, "core")
                ))
            });
        }
        jobs
    }

    fn game(&self, context: &Context) -> Result<Arc<dyn Game>, InputError> {
        context.games.get(self.text("GAME").unwrap_or_default())
    }
}

impl Arguments for ArgMatches {
    fn text(&self, name: &str) -> Option<&str> {
        self.get_one::<String>(name).map(String::as_str)
    }

    fn texts(&self, name: &str) -> Vec<String> {
        self.get_many(name).into_iter().flatten().cloned().collect()
    }

    fn path(&self, name: &str) -> Option<&Path> {
        self.get_one::<PathBuf>(name).map(PathBuf::as_path)
    }

    fn paths(&self, name: &str) -> Vec<PathBuf> {
        self.get_many(name).into_iter().flatten().cloned().collect()
    }

    fn count(&self, name: &str) -> Option<u64> {
        self.get_one(name).copied()
    }
}

/// The rules and settings that were typed, as names and values.
#[derive(Debug, Clone, Default)]
pub(super) struct Given {
    pub rules: Vec<(String, String)>,
    pub settings: Vec<(String, String)>,
}

/// As a flattened field it adds no flag, and gathers those that `Verb::add_flags` has added.
impl Args for Given {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl FromArgMatches for Given {
    fn from_arg_matches(arguments: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self::of(arguments))
    }

    fn update_from_arg_matches(&mut self, arguments: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::of(arguments);
        Ok(())
    }
}

impl Given {
    pub(super) fn of(arguments: &ArgMatches) -> Self {
        let mut given = Self::default();
        for id in arguments.ids().map(clap::Id::as_str) {
            let (list, name) = match id.strip_prefix(RULE) {
                _ if arguments.value_source(id) != Some(clap::parser::ValueSource::CommandLine) => {
                    continue;
                }
                Some(name) => (&mut given.rules, name),
                None if Settings::knows(id) => (&mut given.settings, id),
                None => continue,
            };
            let values = arguments.get_raw(id).into_iter().flatten();
            list.extend(values.map(|value| (name.to_owned(), value.to_string_lossy().into())));
        }
        given
    }

    pub(super) fn rules(&self, game: &dyn Game) -> Result<Rules, InputError> {
        Rules::new(game, self.rules.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    /// The rules, for a command that lets one have several values.
    pub(super) fn rule_grid(&self, game: &dyn Game) -> Result<RuleGrid, InputError> {
        RuleGrid::typed(game, &self.rules)
    }

    pub(super) fn settings(&self, style: Style) -> Result<Settings, InputError> {
        let mut settings = Settings::new(style);
        self.apply(&mut settings)?;
        Ok(settings)
    }

    pub(super) fn apply(&self, settings: &mut Settings) -> Result<(), InputError> {
        self.settings.iter().try_for_each(|(name, value)| settings.set(name, value, Path::new("")))
    }

    /// A `play` command for a shell, with these rules and settings and then `more`.
    pub(super) fn play_command(
        &self,
        context: &Context,
        game: &dyn Game,
        programs: &[String],
        more: &[(&str, String)],
    ) -> String {
        let programs = programs.iter().map(|program| match program.starts_with('-') {
            true => format!("./{program}"),
            false => program.to_owned(),
        });
        let mut words = vec![context.name.clone(), "play".to_owned(), game.name().to_owned()];
        words.extend(programs);
        let own = |name: &str| {
            let is_switch =
                SETTINGS.iter().any(|one| one.name == name && one.shape == Shape::Switch);
            (name.to_owned(), is_switch)
        };
        let rules = self.rules.iter().map(|(name, value)| {
            let is_switch =
                Rule::find(game, name).is_ok_and(|rule| matches!(rule.kind, Kind::Switch));
            ((name.clone(), is_switch), value)
        });
        let settings = self.settings.iter().map(|(name, value)| (own(name), value));
        let more = more.iter().map(|(name, value)| (own(name), value));
        for ((name, is_switch), value) in more.chain(rules).chain(settings) {
            match value {
                _ if is_switch => words.push(format!("--{name}")),
                _ if value.starts_with('-') => words.push(format!("--{name}={value}")),
                _ => words.extend([format!("--{name}"), value.clone()]),
            }
        }
        shell_words::join(words)
    }
}
