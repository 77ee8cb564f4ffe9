//! A contest of one task, from the words of `play`, `bench` or `hunt`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::{
    CONTEST_FILE, CaseFile, Contest, RUNS_FOLDER, ReadTask, Rivals, RuleGrid, Scoring,
    TRANSCRIPTS_FOLDER, Task, TaskEntry, Wanted, read_languages,
};
use crate::Error;
use crate::game::{Game, InputError, Objective};
use crate::judge::TaskJudge;
use crate::process::Helper;
use crate::program::{Builder, Entry, Settings, SourceOptions};
use crate::text::{did_you_mean, quote};

/// Every pair of entries is compared, so many more would take for ever.
const MOST_COMBINATIONS: usize = 1000;

pub(crate) struct TypedTask {
    pub game: Arc<dyn Game>,
    pub rules: RuleGrid,
    pub settings: Settings,
    /// As they were typed.
    pub programs: Vec<String>,
    pub files: Vec<CaseFile>,
    pub wanted: Wanted,
    pub objective: Objective,
    pub scoring: Option<Scoring>,
    /// Each program is entered once for each combination of their values.
    pub parameters: Vec<Parameter>,
}

/// A variable and the values to try, from `NAME=A,B`.
#[derive(Debug, Clone)]
pub(crate) struct Parameter {
    name: String,
    values: Vec<String>,
}

impl Parameter {
    pub(crate) fn is_fixed(&self) -> bool {
        self.values.len() == 1
    }
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').ok_or("use NAME=A,B")?;
        let values: Vec<String> = values.split(',').map(|value| value.trim().to_owned()).collect();
        if values.iter().any(String::is_empty) {
            return Err("a value is empty".to_owned());
        } else if BTreeSet::from_iter(&values).len() < values.len() {
            return Err("a value is given twice".to_owned());
        }
        Ok(Self { name: name.to_owned(), values })
    }
}

impl TypedTask {
    /// One without cases.
    pub(crate) fn new(
        game: Arc<dyn Game>,
        rules: RuleGrid,
        settings: Settings,
        programs: Vec<String>,
    ) -> Self {
        Self {
            game,
            rules,
            settings,
            programs,
            files: Vec::new(),
            wanted: Wanted::default(),
            objective: Objective::Max,
            scoring: None,
            parameters: Vec::new(),
        }
    }

    /// `config` and `secrets` are those of [`builder_here`].
    pub(crate) fn contest(
        self,
        config: Option<&Path>,
        secrets: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Contest, Error> {
        let builder = builder_here(config, &self.settings, secrets)?;
        let mut contest = Contest::read(self.game.name().to_owned(), &[self], builder)?;
        // A benchmark has no standings to show them in.
        contest.notices.extend(Vec::from_iter(contest.notes()));
        Ok(contest)
    }
}

impl ReadTask for TypedTask {
    fn case_files(&self) -> Result<Vec<CaseFile>, InputError> {
        Ok(self.files.clone())
    }

    fn task(&self, files: Vec<CaseFile>, builder: &mut Builder) -> Result<Task, InputError> {
        let game = &*self.game;
        let rules = self.rules.rules(game, 0)?;
        Ok(Task {
            grading: None,
            name: game.name().to_owned(),
            game: self.game.clone(),
            rules: self.rules.clone(),
            cases: self.wanted.settle(
                files,
                (game, &rules, &self.settings),
                Path::new(""),
                builder,
            )?,
            scoring: self.scoring.unwrap_or(Scoring::default_for(game, &rules, self.objective)),
            objective: self.objective,
            rivals: Rivals::All,
            weight: 1.0,
            judge: TaskJudge::resolve(game, &rules, &self.settings, Path::new(""), builder)?,
            entries: Vec::new(),
        })
    }

    fn entries(&self, _: &Task, builder: &Builder) -> Result<Vec<TaskEntry>, InputError> {
        let resolve = |spelling: &String| {
            let options = SourceOptions::default();
            let entry = Entry::resolve(spelling, Path::new(""), &*self.game, &options, builder)?;
            // The shell turns `--case in/*.txt` into one case and many programs.
            let path = Path::new(spelling);
            let is_twin = |case: &CaseFile| {
                case.path.parent() == path.parent() && case.path.extension() == path.extension()
            };
            let is_data = entry.why_unusable().is_some()
                || path.extension().is_some() && builder.languages.of_file(path).is_none();
            if is_data && path.is_file() && self.files.iter().any(is_twin) {
                let folder = path.parent().filter(|folder| *folder != Path::new(""));
                let cure = folder.map_or("put the glob in quotes".to_owned(), |folder| {
                    format!("name the folder: --case {}", folder.display())
                });
                let cause = format!(
                    "this is a case, not a program; if the shell has expanded a glob after --case, {cure}"
                );
                return Err(InputError::new(cause).in_file(spelling));
            }
            match entry.why_unusable() {
                Some(reason) => Err(InputError::new(reason).in_file(spelling)),
                None => Ok(entry),
            }
        };
        let mut sources = self.programs.iter().map(resolve).collect::<Result<Vec<_>, _>>()?;
        tell_apart(&mut sources);
        let mut entries = Vec::new();
        let combinations = combinations(&self.parameters)?;
        for source in sources {
            for variables in &combinations {
                let (mut source, mut settings) = (source.clone(), self.settings.clone());
                for variable in variables {
                    settings.set("env", variable, Path::new(""))?;
                }
                if !variables.is_empty() {
                    source.name += &format!("[{}]", variables.join(","));
                }
                entries.push(TaskEntry::new(source, settings));
            }
        }
        Ok(entries)
    }
}

/// Each way to give every parameter one value, as `NAME=VALUE`. The last one varies fastest.
fn combinations(parameters: &[Parameter]) -> Result<Vec<Vec<String>>, InputError> {
    let (mut combinations, mut names) = (vec![Vec::new()], BTreeSet::new());
    for Parameter { name, values } in parameters {
        if !names.insert(name) {
            return Err(InputError::new(format!(
                "--param {name} is given twice; list its values as {name}=A,B"
            )));
        } else if combinations.len() * values.len() > MOST_COMBINATIONS {
            return Err(InputError::new(format!(
                "--param makes over {MOST_COMBINATIONS} combinations"
            )));
        }
        let longer = combinations.iter().flat_map(|start: &Vec<String>| {
            values.iter().map(move |value| [&start[..], &[format!("{name}={value}")]].concat())
        });
        combinations = longer.collect();
    }
    Ok(combinations)
}

/// Programs with one stem go by what was typed, and then by a number.
fn tell_apart(entries: &mut [Entry]) {
    let (before, mut taken) = (entries.to_vec(), BTreeSet::new());
    for entry in entries {
        if before.iter().any(|other| other.name == entry.name && other.spelling != entry.spelling) {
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

/// A builder for a command without a contest file. It has the languages of `config` or of the
/// `referee.toml` here, and hides `secrets` and the usual places of others.
pub(crate) fn builder_here(
    config: Option<&Path>,
    settings: &Settings,
    secrets: impl IntoIterator<Item = PathBuf>,
) -> Result<Builder, Error> {
    let mut builder = settings.builder(Helper::this_binary()?);
    if let Some(file) = config.or(Some(Path::new(CONTEST_FILE)).filter(|file| file.is_file())) {
        // A file that merely lies here may be a stranger's, and `version` runs outside the sandbox.
        (builder.languages, builder.encoding) = read_languages(file, config.is_some())?;
    }
    let usual = [CONTEST_FILE, TRANSCRIPTS_FOLDER, RUNS_FOLDER].map(PathBuf::from);
    builder.hide(usual.into_iter().chain(config.map(Path::to_owned)).chain(secrets));
    Ok(builder)
}

impl Contest {
    /// Narrows it to the entries that `--entry` names, in that order, in the one task that has them
    /// and fits `--task` and the game. The `rules` that were typed outrank the file's.
    pub(crate) fn narrowed(
        mut self,
        names: &[String],
        (task, game): (Option<&str>, Option<&str>),
        rules: impl FnOnce(&dyn Game) -> Result<RuleGrid, InputError>,
    ) -> Result<Self, InputError> {
        let missing = |what: &str, name: &str, known: Vec<&str>| {
            let hint = did_you_mean(name, known).unwrap_or_default();
            InputError::new(format!("there is no {what} {}{hint}", quote(name)))
        };
        if let Some(name) = task.filter(|name| self.tasks.iter().all(|task| task.name != *name)) {
            return Err(missing("task", name, self.tasks.iter().map(|task| &*task.name).collect()));
        }
        self.tasks.retain(|one| {
            task.is_none_or(|name| one.name == name)
                && game.is_none_or(|name| one.game.name() == name)
        });
        if let Some(game) = game.filter(|_| self.tasks.is_empty()) {
            return Err(InputError::new(format!("no such task plays {game}")));
        }
        for name in names {
            if self.entries().all(|entry| entry.source().name != *name) {
                let known = self.entries().map(|entry| &*entry.source().name);
                return Err(missing("entry", name, known.collect()));
            }
            self.tasks.retain(|task| task.entries.iter().any(|entry| entry.source().name == *name));
        }
        let [task] = &mut self.tasks[..] else {
            let tasks: Vec<&str> = self.tasks.iter().map(|task| &*task.name).collect();
            let cause =
                format!("this entry is in the tasks {}; choose one with --task", tasks.join(", "));
            return Err(InputError::new(cause));
        };
        let position =
            |entry: &TaskEntry| names.iter().position(|name| *name == entry.source().name);
        task.entries.retain(|entry| position(entry).is_some());
        task.entries.sort_by_key(position);
        let typed = rules(&*task.game)?;
        if task.judge.entries().next().is_some() && typed != RuleGrid::default() {
            return Err(InputError::new(
                "with --entry, the judge and its rules are the task's own",
            ));
        }
        task.rules = task.rules.with(&typed);
        task.entries.iter_mut().for_each(|entry| entry.rules = entry.rules.without(&typed));
        Ok(self)
    }
}
