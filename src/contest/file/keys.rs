//! The keys of `referee.toml`, besides the limits, a task's settings and the games' rules.

use crate::contest::TASK_SETTINGS;
use crate::game::{Rule, Scope};

/// What a key's value looks like.
#[derive(Debug, Clone, Copy)]
pub(in crate::contest) enum Form {
    Text,
    Texts,
    /// A table of values, or a list of `NAME=VALUE` and `NAME`.
    Variables,
    Seed,
    Switch,
    Count,
    Number,
    Choice(&'static [&'static str]),
    Game,
    Verdict,
    /// A table of names with their values.
    Params,
    /// A table of limits and rules.
    Settings,
    Tasks,
    Entries,
    Groups,
    Languages,
    RosterColumns,
    Event,
}

pub(super) type Keys = &'static [(&'static str, Form, &'static str)];

pub(super) const COUNTS: [&str; 2] = ["bytes", "characters"];

pub(super) const CONTEST: Keys = &[
    ("name", Form::Text, "The contest's title"),
    (
        "seed",
        Form::Seed,
        "A number or any text. Without one, a seed is drawn and kept in the run folder",
    ),
    ("limits", Form::Settings, "For every task; a task or an entry may override any"),
    ("language", Form::Languages, "More languages, or changes to the built-in ones"),
    ("roster", Form::Text, "A CSV of the class, whose rows get the marks"),
    (
        "roster-columns",
        Form::RosterColumns,
        "The roster's headings, if they are in another language",
    ),
    (
        "encoding",
        Form::Text,
        "The code page of the roster and of the names in archives, such as gbk",
    ),
    (
        "event",
        Form::Event,
        "Makes the contest an event, which takes submissions while it is served",
    ),
    ("task", Form::Tasks, "The tasks"),
];

pub(super) const RANKINGS: [&str; 2] = ["points", "icpc"];
pub(super) const SUBMISSIONS_THAT_COUNT: [&str; 2] = ["best", "last"];

pub(super) const EVENT: Keys = &[
    (
        "start",
        Form::Text,
        "A time with its offset from UTC, before which no task is shown or taken",
    ),
    ("end", Form::Text, "A time with its offset from UTC, after which nothing counts"),
    ("ranking", Form::Choice(&RANKINGS), "By points, the default, or by tasks solved and penalty"),
    (
        "penalty",
        Form::Text,
        "Under icpc, for each rejected try at a task that is later solved; 20m by default",
    ),
    (
        "freeze",
        Form::Text,
        "For this long before the end, only their owners and the host see new results",
    ),
    ("interval", Form::Text, "The least time between an entrant's submissions; 10s by default"),
    ("max-size", Form::Text, "The size of the largest submission; 8MiB by default"),
    (
        "kit",
        Form::Switch,
        "Whether entrants get the kit, which has the tasks' judges; true by default",
    ),
];

pub(super) const TASK: Keys = &[
    ("name", Form::Text, "The task's name; the game's by default"),
    ("game", Form::Game, "The game"),
    (
        "entries",
        Form::Texts,
        "Paths, globs, command lines or builtin:NAME. {entry} in a glob captures the name",
    ),
    ("case-files", Form::Texts, "Hidden cases, as files, folders or globs"),
    ("sample-files", Form::Texts, "Cases that entrants may see, as files, folders or globs"),
    ("group", Form::Groups, "Groups of cases, each with a name and points"),
    (
        "package",
        Form::Text,
        "A problem package that gives the task its cases, judge, limits and groups",
    ),
    (
        "include",
        Form::Texts,
        "Files or folders that are laid over each entry, such as a test driver",
    ),
    ("weight", Form::Number, "The task gives up to 1,000 times this many points"),
    ("submissions", Form::Text, "An archive or a folder that holds everyone's work"),
    (
        "marks",
        Form::Number,
        "What the task is out of; by default the roster's maximum, or else 100",
    ),
    (
        "column",
        Form::Text,
        "The heading of the roster's column for the marks; the task's name by default",
    ),
    ("max-score", Form::Number, "The match score that earns full marks, if that is not 1"),
    (
        "late-penalty",
        Form::Text,
        "The share of the marks that each begun day of lateness costs, such as 10%",
    ),
    (
        "statement",
        Form::Text,
        "A Markdown, LaTeX, text or PDF file that an event shows; a package's own by default",
    ),
    ("public-cases", Form::Switch, "No case is secret, so entrants may watch all their matches"),
    (
        "counts",
        Form::Choice(&SUBMISSIONS_THAT_COUNT),
        "Which submission to an event counts: the best, or the last that builds",
    ),
    ("rules", Form::Settings, "The game's rules"),
    ("limits", Form::Settings, "This task's limits"),
    ("entry", Form::Entries, "Settings for single entries, by name"),
];

pub(super) const GROUP_SCORINGS: [&str; 2] = ["sum", "solved"];

pub(super) const GROUP: Keys = &[
    ("name", Form::Text, "What entrants see it called"),
    ("case-files", Form::Texts, "Its cases, as files, folders or globs"),
    ("points", Form::Number, "What it gives at most"),
    (
        "scoring",
        Form::Choice(&GROUP_SCORINGS),
        "Whether its cases share the points, or all must be accepted",
    ),
];

pub(super) const ENTRY: Keys = &[
    (
        "program",
        Form::Text,
        "Adds an entry under this name: a path, a command line or builtin:NAME",
    ),
    ("expect", Form::Verdict, "grade exits 1 if the entry's verdict is another"),
    ("language", Form::Text, "The entry's language, whatever its extension"),
    ("flags", Form::Texts, "Flags for its interpreter, or else its compiler"),
    ("main", Form::Text, "A glob for its main file; its entry.toml is then not read"),
    ("build", Form::Texts, "Its build command; its entry.toml is then not read"),
    ("run", Form::Texts, "Its run command; its entry.toml is then not read"),
    ("encoding", Form::Text, "The code page of its sources, such as windows-1252"),
    ("late-days", Form::Count, "How many days late the work counts as, whatever the export says"),
    ("mark", Form::Number, "The teacher's own mark, in place of the one that the work earns"),
    ("params", Form::Params, "Values as from --param, such as a chess engine's options"),
    ("rules", Form::Settings, "This entry's rules of play"),
    ("limits", Form::Settings, "This entry's limits"),
];

pub(super) const ROSTER_COLUMNS: Keys = &[
    ("id", Form::Text, "The heading of the ids"),
    ("name", Form::Text, "The heading of the full names"),
    ("mark", Form::Text, "The heading of the marks"),
    ("group", Form::Text, "The heading of the groups"),
    ("status", Form::Text, "The heading of Moodle's Status"),
    ("comments", Form::Text, "The heading of Moodle's Feedback comments"),
];

pub(super) const LANGUAGE: Keys = &[
    ("extensions", Form::Texts, "The file extensions of the language"),
    ("interpreters", Form::Texts, "The commands that a #! line may name"),
    ("build", Form::Text, "The build command, with {source}, {sources} and {binary}"),
    ("run", Form::Text, "The run command, with {source}, {binary} and {folder}"),
    ("version", Form::Text, "A command whose output changes with the toolchain"),
    ("flush", Form::Text, "The call that flushes stdout, for the stalled message"),
    ("env", Form::Variables, "Variables for its builds and its programs"),
    ("allow-read", Form::Texts, "Files and folders that its builds and its programs may read"),
    ("input", Form::Text, "The input rule of its entries, in a game that has one"),
];

/// For a language or an entry.
pub(super) const GOLF: Keys = &[
    ("count", Form::Choice(&COUNTS), "What golf counts"),
    ("header", Form::Text, "Put before the source, and not counted"),
    ("footer", Form::Text, "Put after the source, and not counted"),
    ("extra-bytes", Form::Count, "Added to the size, as for an interpreter's flags"),
];

/// Whether a rule would stand beside a key of the same name, in a task or in an entry.
pub(crate) fn is_own_key(rule: &Rule) -> bool {
    let is_named = |key: &str| key == rule.name;
    match rule.scope {
        Scope::Solve => false,
        Scope::Play => of_task().chain(of_entry()).any(is_named),
        _ => of_task().any(is_named),
    }
}

/// Where a key of referee's own stands, if there is such a key.
pub(super) fn place_of(key: &str) -> Option<String> {
    let places = [
        (names(CONTEST).any(|name| name == key), "at the top of the file"),
        (names(EVENT).any(|name| name == key), "in [event]"),
        (of_task().any(|name| name == key), "in a [[task]]"),
        (names(GROUP).any(|name| name == key), "in a [[task.group]]"),
        (of_entry().any(|name| name == key), "in a [task.entry.NAME]"),
    ];
    let places = Vec::from_iter(places.into_iter().filter(|place| place.0).map(|place| place.1));
    Some(places.join(" or ")).filter(|_| !places.is_empty())
}

pub(super) fn of_task() -> impl Iterator<Item = &'static str> {
    names(TASK).chain(TASK_SETTINGS.iter().map(|setting| setting.name))
}

pub(super) fn of_entry() -> impl Iterator<Item = &'static str> {
    names(ENTRY).chain(names(GOLF))
}

pub(super) fn names(keys: Keys) -> impl Iterator<Item = &'static str> {
    keys.iter().map(|key| key.0)
}
