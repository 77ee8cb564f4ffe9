//! The flags that commands share. A game's rules and the common settings become flags by themselves.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint, value_parser};

use super::Context;
use crate::contest::{Assignment, Extent, TASK_SETTINGS, TaskSettings, TypedTask};
use crate::game::{Game, InputError, Kind, Rule, Rules, Scope, Seed};
use crate::program::Settings;
use crate::program::settings::{SETTINGS, Shape};

fn game_names(context: &Context) -> PossibleValuesParser {
    let games = context.games.iter();
    PossibleValuesParser::new(games.map(|game| PossibleValue::new(game.name()).help(game.about())))
}

/// Offers this binary's games in help and completions, but takes any word.
#[derive(Clone)]
pub(super) struct GameOrProgram(PossibleValuesParser);

impl GameOrProgram {
    pub(super) fn new(context: &Context) -> Self {
        Self(game_names(context))
    }
}

impl TypedValueParser for GameOrProgram {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        flag: Option<&Arg>,
        word: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, flag, word)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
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

/// The flags that name entries of a contest in place of the fields `game` and `programs`.
#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "In place of PROGRAM")]
pub(super) struct EntryFlags {
    /// Play this entry of referee.toml or --config, with all its settings; repeat it for each seat
    #[arg(long, value_name = "NAME", conflicts_with = "programs")]
    pub entry: Vec<String>,
    /// The entry's task, if it is in several
    #[arg(long, value_name = "NAME", requires = "entry", conflicts_with = "programs")]
    pub task: Option<String>,
}

#[derive(Args)]
#[group(skip)]
pub(super) struct ConfigFlag {
    /// Take [language.NAME] tables from this file [default: referee.toml, if present]
    #[arg(long, value_name = "FILE", help_heading = LIMITS)]
    pub config: Option<PathBuf>,
}

pub(super) const PROGRAM_HELP: &str =
    "A source file, an executable, a folder, a quoted command line or builtin:NAME";
const LIMITS: &str = "Limits and sandbox";

/// Adds a flag for each of a task's settings that `is_wanted`, by its name or its extent.
pub(super) fn with_task_settings(
    command: Command,
    is_wanted: impl Fn(&str, Extent) -> bool,
) -> Command {
    command.args(
        TASK_SETTINGS.iter().filter(|setting| is_wanted(setting.name, setting.extent)).map(
            |setting| {
                let flag = Arg::new(setting.name)
                    .long(setting.name)
                    .help(setting.help)
                    .help_heading("The task");
                match setting.placeholder {
                    Some(placeholder) => flag.value_name(placeholder),
                    None => flag.action(ArgAction::SetTrue),
                }
            },
        ),
    )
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

    /// Adds the settings, the rules and the limits of a task that is played to this extent.
    pub(super) fn with_task_flags(&self, command: Command, extent: Extent) -> Command {
        let scopes: &[Scope] = match extent {
            Extent::OneMatch => &[Scope::Generate, Scope::Case, Scope::Play],
            _ => &[Scope::Generate, Scope::Suite, Scope::Case, Scope::Play],
        };
        with_limits(
            self.with_rules(with_task_settings(command, |_, least| least <= extent), scopes),
            |_| true,
        )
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

/// Adds a flag for each limit that `is_wanted`.
pub(super) fn with_limits(command: Command, is_wanted: impl Fn(&str) -> bool) -> Command {
    command.args(SETTINGS.iter().filter(|setting| is_wanted(setting.name)).map(|setting| {
        let flag = Arg::new(setting.name).long(setting.name).help_heading(LIMITS);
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

/// The rules, limits and settings of a task that were typed, with the rules first.
#[derive(Clone, Default)]
pub(super) struct Given(pub Vec<Assignment>);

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
        let mut given = Vec::new();
        for id in arguments.ids().map(clap::Id::as_str) {
            let name = id.strip_prefix(RULE).unwrap_or(id);
            let is_of_task = name != id || Settings::knows(id) || TaskSettings::knows(id);
            if is_of_task && arguments.value_source(id) == Some(ValueSource::CommandLine) {
                let values = arguments.get_raw(id).into_iter().flatten();
                given.extend(values.map(|value| Assignment::typed(name, value.display())));
            }
        }
        given.sort_by_key(|assignment| !assignment.is_rule());
        Ok(Self(given))
    }

    fn update_from_arg_matches(&mut self, arguments: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(arguments)?;
        Ok(())
    }
}

impl Given {
    pub(super) fn rules(&self, game: &dyn Game) -> Result<Rules, InputError> {
        Assignment::rules(game, &self.0)
    }
}

/// A `play` command for a shell, with the programs or entries that were typed, and these flags.
pub(super) fn play_command(
    context: &Context,
    game: &dyn Game,
    typed: &TypedTask,
    flags: &[Assignment],
) -> String {
    let mut words = vec![context.name.clone(), "play".to_owned(), game.name().to_owned()];
    words.extend(typed.programs.iter().map(|program| match program.starts_with('-') {
        true => format!("./{program}"),
        false => program.clone(),
    }));
    let entries = typed.entries.iter().map(|name| Assignment::typed("entry", name));
    let task = typed.task.iter().map(|name| Assignment::typed("task", name));
    let config = typed.config.iter().map(|file| Assignment::typed("config", file.display()));
    for Assignment { name, words: values, .. } in
        entries.chain(task).chain(config).chain(flags.to_vec())
    {
        let is_switch = SETTINGS.iter().any(|one| one.name == name && one.shape == Shape::Switch)
            || Rule::find(game, &name).is_ok_and(|rule| matches!(rule.kind, Kind::Switch));
        match &values[0] {
            _ if is_switch => words.push(format!("--{name}")),
            value if value.starts_with('-') => words.push(format!("--{name}={value}")),
            value => words.extend([format!("--{name}"), value.clone()]),
        }
    }
    shell_words::join(words)
}
