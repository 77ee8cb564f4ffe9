//! A contest as its readers describe it: plain data, from which no program can be started.
//!
//! The contest file, a package, a command's flags and the library all give a [`Description`].
//! [`Description::seal`] is the only way from there to a [`Contest`](super::Contest).

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::groups::Group;
use super::package::Timing;
use super::patterns::Found;
use super::{
    Assignment, Author, CONTEST_FILE, CaseFile, Class, Event, Expectation, Place, Presentation,
    RUNS_FOLDER, RuleGrid, TRANSCRIPTS_FOLDER, TaskSettings, read_languages,
};
use crate::event::DATABASE;
use crate::game::{Game, InputError, Judge, Seed, Style};
use crate::process::Helper;
use crate::program::{Builder, Entry, Included, Languages, Settings, SourceOptions};
use crate::text::Encoding;

/// The most cases that one task makes from its seed, unless it is searched for a failure.
pub(crate) const MOST_CASES: u64 = 1_000_000;

pub(crate) struct Description {
    pub name: String,
    pub seed: Option<Seed>,
    pub tasks: Vec<TaskDescription>,
    /// If only these entries of the first task play, their names in the order of the seats. All other
    /// entries and tasks are then there only to be kept secret.
    pub players: Option<Vec<String>>,
    pub class: Class,
    pub event: Option<Event>,
    pub languages: Languages,
    pub encoding: Encoding,
    pub helper: Helper,
    /// What the command reads besides the tasks' cases and programs, such as a roster or an earlier run.
    pub inputs: Vec<PathBuf>,
    /// What the command will write, such as a run's folder. These need not exist yet.
    pub outputs: Vec<PathBuf>,
    /// What is odd about it, though no error.
    pub notices: Vec<String>,
}

impl Description {
    /// One without tasks.
    pub(crate) fn new(name: &str, helper: Helper) -> Self {
        Self {
            name: name.to_owned(),
            seed: None,
            tasks: Vec::new(),
            players: None,
            class: Class::default(),
            event: None,
            languages: Languages::default(),
            encoding: Encoding::default(),
            helper,
            inputs: Vec::new(),
            outputs: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// One without tasks, with the languages of `config` or else of the contest file in this folder.
    pub(crate) fn here(
        name: &str,
        config: Option<&Path>,
        helper: Helper,
    ) -> Result<Self, InputError> {
        let mut description = Self::new(name, helper);
        if let Some(file) = config.or(Some(Path::new(CONTEST_FILE)).filter(|file| file.is_file())) {
            // A file that merely lies here may be a stranger's, and `version` runs outside the sandbox.
            (description.languages, description.encoding) = read_languages(file, config.is_some())?;
        }
        description.add_contest_file(Path::new(CONTEST_FILE));
        description.inputs.extend(config.map(Path::to_owned));
        Ok(description)
    }

    /// Notes a contest file, and the results that earlier commands have left beside it.
    pub(super) fn add_contest_file(&mut self, file: &Path) {
        let results = [RUNS_FOLDER, TRANSCRIPTS_FOLDER].map(|name| file.with_file_name(name));
        self.inputs.extend(results.into_iter().chain([file.to_owned()]));
        self.outputs.extend(Event::files(&file.with_file_name(DATABASE)));
    }

    /// A builder that knows no secret, for a reader that must look at a program to describe it.
    pub(crate) fn bare_builder(&self) -> Builder {
        self.builder(&Settings::new(Style::Puzzle))
    }

    pub(super) fn builder(&self, settings: &Settings) -> Builder {
        let mut builder = settings.builder(self.helper.clone());
        (builder.languages, builder.encoding) = (self.languages.clone(), self.encoding);
        builder.builds_incrementally =
            self.tasks.iter().all(|task| task.purpose != Purpose::Contest);
        builder
    }
}

/// What a task is played for, which decides how many cases it makes unless it is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Its entries are the seats of one match, on a case that the command chooses.
    OneMatch,
    Contest,
    Benchmark,
    /// A benchmark that stops once it is decided.
    OpenEnded,
    /// A search for a case that fails.
    Search,
}

impl Purpose {
    pub(crate) const fn default_cases(self) -> u64 {
        match self {
            Self::OneMatch => 0,
            Self::Contest => 20,
            Self::Benchmark => 100,
            Self::OpenEnded => 10_000,
            Self::Search => 1000,
        }
    }

    fn most_cases(self) -> u64 {
        if self == Self::Search { u64::MAX } else { MOST_CASES }
    }
}

/// What a task is set to comes in layers. From the lowest: `defaults`, `written`, each entry's own
/// assignments, and `typed`.
pub(crate) struct TaskDescription {
    pub name: String,
    pub game: Arc<dyn Game>,
    pub purpose: Purpose,
    pub place: Place,
    /// The canonical folder of the package that a contest file gives it.
    pub package: Option<PathBuf>,
    pub defaults: Defaults,
    /// From the contest file: its `[limits]`, and then the task's own keys.
    pub written: Vec<Assignment>,
    /// From flags, or from the library.
    pub typed: Vec<Assignment>,
    pub files: Vec<CaseFile>,
    /// The root of its groups, and the program that grades them if a package has one.
    pub groups: Option<(Group, Option<Entry>)>,
    pub weight: f64,
    /// In place of the judge that the rules name.
    pub judge: Option<FoundJudge>,
    pub entries: Vec<EntryDescription>,
    pub included: Option<Arc<Included>>,
    /// Whether its entries in Python run under PyPy, for which a package's time limit is set.
    pub prefers_pypy: bool,
    /// How to measure the time limit, unless a layer sets one.
    pub timing: Option<Timing>,
    pub presentation: Presentation,
}

/// What a package, a baseline or a transcript gives a task in place of referee's own defaults.
#[derive(Default)]
pub(crate) struct Defaults {
    pub rules: RuleGrid,
    pub settings: Option<Settings>,
    pub task_settings: TaskSettings,
}

/// A judge whose programs a reader has found by itself, as in a package or in a run's store.
pub(crate) struct FoundJudge {
    pub kind: Judge,
    /// The judge's program, and the checker that follows a testlib interactor.
    pub programs: [Option<Entry>; 2],
    /// The memory that it needs, if that is more than judges usually get.
    pub least_memory: u64,
}

impl TaskDescription {
    /// One that is named after its game, and of which nothing else is said.
    pub(crate) fn new(game: Arc<dyn Game>, purpose: Purpose) -> Self {
        Self {
            name: game.name().to_owned(),
            game,
            purpose,
            place: Place::default(),
            package: None,
            defaults: Defaults::default(),
            written: Vec::new(),
            typed: Vec::new(),
            files: Vec::new(),
            groups: None,
            weight: 1.0,
            judge: None,
            entries: Vec::new(),
            included: None,
            prefers_pypy: false,
            timing: None,
            presentation: Presentation::default(),
        }
    }

    pub(crate) fn rule_grid(&self) -> Result<RuleGrid, InputError> {
        let given = RuleGrid::of(&*self.game, self.written.iter().chain(&self.typed))?;
        Ok(self.defaults.rules.with(&given))
    }

    pub(super) fn task_settings(&self) -> Result<TaskSettings, InputError> {
        let read = |layer: &[Assignment]| TaskSettings::read(layer, self.purpose.most_cases());
        let written = read(&self.written)?.over(self.defaults.task_settings.clone());
        Ok(read(&self.typed)?.over(written))
    }

    /// The assignment of this name that holds, if there is one.
    pub(super) fn assignment(&self, name: &str) -> Option<&Assignment> {
        self.written.iter().chain(&self.typed).rfind(|given| given.name == name)
    }

    /// Where the first of these names is assigned, or else where the task begins.
    pub(super) fn place_of(&self, names: &[&str]) -> &Place {
        names
            .iter()
            .find_map(|name| self.assignment(name))
            .map_or(&self.place, |given| &given.place)
    }
}

/// An entry that has been found, but perhaps not yet read.
#[derive(Clone)]
pub(crate) struct EntryDescription {
    pub name: String,
    /// How the user wrote its path or its command.
    pub spelling: String,
    pub work: Work,
    /// Where it is named.
    pub place: Place,
    /// In place of the task's default settings.
    pub settings: Option<Settings>,
    /// Its own rules and limits.
    pub written: Vec<Assignment>,
    /// Its `params` and then its values of `--param`, as `NAME=VALUE`, which outrank every `env`.
    pub variables: Vec<String>,
    pub options: SourceOptions,
    pub expect: Option<Expectation>,
    pub author: Option<Author>,
    pub notes: Vec<String>,
    /// Its author's other files that a glob found, which do not play.
    pub passed_over: Vec<PathBuf>,
    /// Its id, if it is a submission to an event.
    pub submission: Option<u32>,
}

/// Where an entry's program is.
#[derive(Clone)]
pub(crate) enum Work {
    /// Whatever its spelling names.
    Spelled,
    /// Like `Spelled`, but the user typed it, so it is an error if it is no program.
    Typed,
    /// Its spelling is a command that passes on a person's moves.
    Person,
    Found(Found),
    /// A submission's file or folder, or why it has none.
    HandedIn(Result<PathBuf, String>),
    /// A file or a folder, and why it does not play.
    Refused(PathBuf, String),
    /// A program that the reader has read by itself, and why this machine cannot run it, if so.
    Read(Box<Entry>, Option<String>),
}

impl EntryDescription {
    pub(crate) fn new(name: String, spelling: &str, work: Work, place: Place) -> Self {
        Self {
            name,
            spelling: spelling.to_owned(),
            work,
            place,
            settings: None,
            written: Vec::new(),
            variables: Vec::new(),
            options: SourceOptions::default(),
            expect: None,
            author: None,
            notes: Vec::new(),
            passed_over: Vec::new(),
            submission: None,
        }
    }

    /// The entry that a path, a command line or `builtin:NAME` stands for, under its usual name.
    pub(crate) fn spelled(
        spelling: &str,
        place: Place,
        game: &dyn Game,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let path = place.folder().join(spelling);
        let name = match !spelling.is_empty() && path.exists() {
            // A folder is not read yet, since it may hold secrets that must be left out of it.
            true => Entry::name_of(&path),
            false => {
                let options = SourceOptions::default();
                let entry = Entry::resolve(spelling, place.folder(), game, &options, builder);
                entry.map_err(|error| place.blame(error))?.name
            }
        };
        Ok(Self::new(name, spelling, Work::Spelled, place))
    }

    pub(super) fn is_builtin(&self) -> bool {
        matches!(self.work, Work::Spelled) && self.spelling.starts_with("builtin:")
    }

    /// Its file or folder, if a glob or an export has found one.
    pub(super) fn path(&self) -> Option<PathBuf> {
        match &self.work {
            Work::Found(found) => Some(found.place()),
            Work::HandedIn(Ok(path)) => path.canonicalize().ok(),
            Work::Refused(path, _) => Some(path.clone()),
            _ => None,
        }
    }
}
