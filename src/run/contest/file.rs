//! Reads `referee.toml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::keys::{self, COUNTS, SCORINGS};
use super::node::{Node, parse};
use super::patterns::{expand, is_pattern};
use super::{Contest, Entrant, Task, generated_cases};
use crate::game::{Game, Games, InputError, Rule, Scope, Seed, Style, Verdict, external};
use crate::play::settings::SETTINGS;
use crate::play::{Contestant, Judges, Problem, Settings};
use crate::process::Helper;
use crate::program::{Count, Entry, Golf, Language, Languages, SourceOptions, Workshop};
use crate::run::plan::{Expectation, MOST_CASES, Scoring};
use crate::run::{CaseFile, Mix};
use crate::text::{nearest, quote, read_file, tidy};

const DEFAULT_CASES: u64 = 20;
const LARGEST_FILE: usize = 4 << 20;
/// One workshop builds for all tasks.
const CONTEST_WIDE: [&str; 2] = ["build-time", "build-memory"];

/// What the command line adds to a contest.
pub(crate) struct Overrides<'a> {
    /// Sets the limits that were typed, which outrank the file's.
    pub apply: &'a dyn Fn(&mut Settings) -> Result<(), InputError>,
    /// Folders of transcripts, which no program may read.
    pub hidden: &'a [PathBuf],
}

fn with_root<T>(
    path: &Path,
    read: impl FnOnce(Node<'_>) -> Result<T, InputError>,
) -> Result<T, InputError> {
    let all = || {
        let bytes = read_file(path)?;
        if bytes.len() > LARGEST_FILE {
            return Err(InputError::new(format!(
                "a contest file is at most {} MiB",
                LARGEST_FILE >> 20
            )));
        }
        let text = tidy(&bytes)?;
        read(Node::root(&text, &parse(&text)?))
    };
    all().map_err(|error| error.in_file(path.display()))
}

/// Only the languages of a contest file. Their `version` commands are kept only if it `is_trusted`.
pub(crate) fn read_languages(path: &Path, is_trusted: bool) -> Result<Languages, InputError> {
    with_root(path, |root| languages(root, is_trusted))
}

pub(crate) fn read_contest(
    path: &Path,
    games: &Games,
    helper: Helper,
    overrides: &Overrides<'_>,
) -> Result<Contest, InputError> {
    let base = path.parent().unwrap_or(Path::new(""));
    with_root(path, |root| {
        root.allow_only(keys::names(keys::CONTEST))?;
        let limits = root.get("limits");
        if let Some(limits) = limits {
            let rules = games.iter().flat_map(|game| rule_names(&**game, &[Scope::Play]));
            limits.allow_only(setting_names().chain(rules))?;
        }
        let limits = limits.map(|limits| limits.table()).transpose()?.unwrap_or_default();
        let mut workshop = settings(Style::Puzzle, &limits, base, overrides)?.workshop(helper);
        workshop.languages = languages(root, true)?;
        workshop.hide(overrides.hidden.iter().cloned().chain([path.to_owned()]));
        let mut tasks: Vec<Task> = Vec::new();
        for node in root.get("task").iter().flat_map(Node::items) {
            let task =
                TaskReader::new(node, games, base, &limits, overrides)?.read(&mut workshop)?;
            if tasks.iter().any(|known| known.name == task.name) {
                return Err(node
                    .get("name")
                    .unwrap_or(node)
                    .error(format!("two tasks are named {}", quote(&task.name))));
            }
            tasks.push(task);
        }
        if tasks.is_empty() {
            return Err(InputError::new("there is no [[task]]"));
        }
        let name = root.read("name", Node::word)?.unwrap_or_else(|| "Contest".to_owned());
        Ok(Contest::new(name, root.read("seed", Node::word)?.map(Seed::new), tasks, workshop))
    })
}

fn setting_names() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|setting| setting.name)
}

fn rule_names(game: &dyn Game, scopes: &[Scope]) -> Vec<&'static str> {
    game.rules().iter().filter(|rule| scopes.contains(&rule.scope)).map(|rule| rule.name).collect()
}

fn settings(
    style: Style,
    nodes: &[Node<'_>],
    base: &Path,
    overrides: &Overrides<'_>,
) -> Result<Settings, InputError> {
    let mut settings = Settings::new(style);
    for node in nodes.iter().filter(|node| Settings::knows(node.key)) {
        for value in if node.key == "allow-read" { node.words()? } else { vec![node.word()?] } {
            settings.set(node.key, &value, base).map_err(|error| node.error(error))?;
        }
    }
    (overrides.apply)(&mut settings)?;
    Ok(settings)
}

fn languages(root: Node<'_>, is_trusted: bool) -> Result<Languages, InputError> {
    let mut languages = Languages::default();
    for node in root.read("language", Node::table)?.unwrap_or_default() {
        node.allow_only(keys::names(keys::LANGUAGE).chain(keys::names(keys::GOLF)))?;
        let text = |key| node.read(key, |value| value.string().map(str::to_owned));
        let language = Language {
            name: node.key.to_owned(),
            extensions: node.read("extensions", Node::words)?.unwrap_or_default(),
            interpreters: node.read("interpreters", Node::words)?.unwrap_or_default(),
            build: text("build")?,
            run: text("run")?,
            version: text("version")?.filter(|_| is_trusted),
            flush: text("flush")?,
            golf: golf(node)?,
            is_custom: true,
        };
        languages.define(language).map_err(|error| node.error(error))?;
    }
    Ok(languages)
}

fn golf(node: Node<'_>) -> Result<Golf, InputError> {
    let text = |key| node.read(key, |value| value.string().map(str::to_owned));
    let count = node.read("count", |value| value.choice(&COUNTS))?;
    Ok(Golf {
        count: count.map(|choice| [Count::Bytes, Count::Characters][choice]),
        header: text("header")?,
        footer: text("footer")?,
    })
}

struct TaskReader<'a> {
    node: Node<'a>,
    game: Arc<dyn Game>,
    base: &'a Path,
    /// The contest's limits, then the task's own limits and rules.
    values: Vec<Node<'a>>,
    overrides: &'a Overrides<'a>,
}

impl<'a> TaskReader<'a> {
    fn new(
        node: Node<'a>,
        games: &Games,
        base: &'a Path,
        limits: &[Node<'a>],
        overrides: &'a Overrides<'a>,
    ) -> Result<Self, InputError> {
        let Some(named) = node.get("game") else {
            let rules = games.iter().flat_map(|game| game.rules()).map(|rule| rule.name);
            node.allow_only(keys::names(keys::TASK).chain(setting_names()).chain(rules))?;
            return Err(node.error("this task names no game"));
        };
        let game = games.get(named.string()?).map_err(|error| named.error(error))?;
        let scopes = [Scope::Generate, Scope::Suite, Scope::Case, Scope::Play];
        let own = values_of(node, keys::names(keys::TASK), &rule_names(&*game, &scopes))?;
        // A rule among the contest's limits is for the tasks whose game has it.
        let shared = limits
            .iter()
            .filter(|limit| Settings::knows(limit.key) || Rule::find(&*game, limit.key).is_ok());
        Ok(Self { values: shared.copied().chain(own).collect(), node, game, base, overrides })
    }

    fn read(self, workshop: &mut Workshop) -> Result<Task, InputError> {
        let (node, game) = (self.node, &*self.game);
        let mix = self.mix(&self.values)?;
        let rules = mix.rules(game, 0, &Mix::default())?;
        let style = external::style(game, &rules);
        let files = self.files()?;
        workshop.hide(files.iter().flat_map(CaseFile::paths));
        let range = format!("a whole number from 0 to {MOST_CASES}");
        let asked =
            node.read("cases", |cases| cases.parse(&range, |count| *count <= MOST_CASES))?;
        let generated =
            generated_cases(game.suite_size(&rules), asked, !files.is_empty(), DEFAULT_CASES);
        if generated == 0 && files.is_empty() {
            return Err(node
                .get("cases")
                .unwrap_or(node)
                .error("this task has no cases; set cases or case-files"));
        }
        let settings = settings(style, &self.values, self.base, self.overrides)?;
        let judge = self.values.iter().rfind(|value| value.key == "judge").unwrap_or(&node);
        let scoring = node.read("scoring", |scoring| scoring.choice(&SCORINGS))?.unwrap_or(0);
        let is_weight = |weight: &f64| (0.0..=1e6).contains(weight);
        Ok(Task {
            name: node.read("name", Node::word)?.unwrap_or_else(|| game.name().to_owned()),
            scoring: [Scoring::Mean, Scoring::Accepted, Scoring::Golf][scoring],
            weight: node
                .read("weight", |weight| weight.parse("a number from 0 to 1000000", is_weight))?
                .unwrap_or(1.0),
            judges: Judges::resolve(game, &rules, &settings, self.base, workshop)
                .map_err(|error| judge.error(error))?,
            entrants: self.entrants(style, workshop)?,
            game: self.game,
            rules: mix,
            files,
            generated,
        })
    }

    fn mix(&self, values: &[Node<'_>]) -> Result<Mix, InputError> {
        let mut mix = Mix::default();
        for value in values.iter().filter(|value| !Settings::knows(value.key)) {
            mix.set(&*self.game, value.key, &value.words()?).map_err(|error| value.error(error))?;
        }
        Ok(mix)
    }

    /// Samples come first, so that an entry's first failure is one that its author may see.
    fn files(&self) -> Result<Vec<CaseFile>, InputError> {
        let mut files: Vec<CaseFile> = Vec::new();
        for (key, is_sample) in [("sample-files", true), ("case-files", false)] {
            for item in self.node.get(key).iter().flat_map(Node::items) {
                let mut found =
                    expand(item.string()?, self.base).map_err(|error| item.error(error))?;
                found.retain(|file| file.path.is_file());
                if found.is_empty() {
                    return Err(item.error(format!("{} matches no file", quote(item.string()?))));
                }
                found.retain(|file| files.iter().all(|known| known.path != file.path));
                files.extend(found.into_iter().map(|file| CaseFile {
                    name: file.name,
                    path: file.path,
                    is_sample,
                    rules: Mix::default(),
                }));
            }
        }
        if external::has_judge(self.game.name()) {
            let answers: Vec<PathBuf> =
                files.iter().filter_map(|file| Problem::expected_beside(&file.path)).collect();
            files.retain(|file| !answers.contains(&file.path));
        }
        Ok(files)
    }

    fn entrants(&self, style: Style, workshop: &Workshop) -> Result<Vec<Entrant>, InputError> {
        let own_tables = self.node.read("entry", Node::table)?.unwrap_or_default();
        let own_table = |name: &str| own_tables.iter().find(|table| table.key == name).copied();
        let mut entrants: Vec<Entrant> = Vec::new();
        let mut add = |place: Node<'_>,
                       name: Option<String>,
                       spelling: &str,
                       path: Option<&Path>| {
            let resolve = |options: &SourceOptions| match path {
                Some(path) => Entry::from_path(path, options, workshop),
                None => Entry::resolve(spelling, self.base, &*self.game, options, workshop),
            };
            let name = match name.or(path.map(Entry::name_of)) {
                Some(name) => name,
                None => {
                    resolve(&SourceOptions::default()).map_err(|error| place.error(error))?.name
                }
            };
            if let Some(twin) = entrants.iter().find(|known| known.contestant.entry.name == name) {
                let (name, twin) = (quote(&name), &twin.contestant.entry.spelling);
                return Err(place.error(format!(
                    "two entries of this task are named {name}: {twin} and {spelling}"
                )));
            }
            let own = own_table(&name);
            let options =
                own.map(|own| source_options(own, workshop)).transpose()?.unwrap_or_default();
            let entry =
                resolve(&options).map_err(|error| place.error(error))?.named(name, spelling);
            entrants.push(self.entrant(entry, own, style)?);
            Ok(())
        };
        for item in self.node.get("entries").iter().flat_map(Node::items) {
            let text = item.string()?;
            match expand(text, self.base) {
                Ok(found) if !found.is_empty() => {
                    found.into_iter().try_for_each(|found| {
                        add(item, found.captured, &found.name, Some(&found.path))
                    })?;
                }
                Err(error) if is_pattern(text) => return Err(item.error(error)),
                _ if is_pattern(text) => {
                    return Err(item.error(format!("{} matches nothing", quote(text))));
                }
                _ => add(item, None, text, None)?,
            }
        }
        for (table, program) in
            own_tables.iter().filter_map(|table| Some((table, table.get("program")?)))
        {
            add(program, Some(table.key.to_owned()), program.string()?, None)?;
        }
        let names = || entrants.iter().map(|entrant| entrant.contestant.entry.name.as_str());
        if let Some(stray) = own_tables.iter().find(|table| names().all(|name| name != table.key)) {
            let hint =
                nearest(stray.key, names()).map(|nearest| format!("; did you mean {nearest}?"));
            return Err(stray.error(format!(
                "this task has no entry {}{}",
                quote(stray.key),
                hint.unwrap_or_default()
            )));
        } else if entrants.is_empty() {
            return Err(self.node.error("this task has no entries"));
        }
        Ok(entrants)
    }

    fn entrant(
        &self,
        entry: Entry,
        own: Option<Node<'a>>,
        style: Style,
    ) -> Result<Entrant, InputError> {
        // All entries of a task must meet the same cases and the same judge.
        let rules = if external::has_judge(self.game.name()) {
            Vec::new()
        } else {
            rule_names(&*self.game, &[Scope::Play])
        };
        let keys = keys::names(keys::ENTRY).chain(keys::names(keys::GOLF));
        let values = own.map(|own| values_of(own, keys, &rules)).transpose()?.unwrap_or_default();
        let settings =
            settings(style, &[&self.values[..], &values].concat(), self.base, self.overrides)?;
        let expect = own.and_then(|own| own.get("expect"));
        let expect = expect
            .map(|node| node.string()?.parse::<Verdict>().map_err(|error| node.error(error)))
            .transpose()?;
        Ok(Entrant {
            contestant: Contestant::new(entry, &settings.allow_read),
            rules: self.mix(&values)?,
            settings,
            expect: expect.map(Expectation::Verdict),
        })
    }
}

fn source_options(own: Node<'_>, workshop: &Workshop) -> Result<SourceOptions, InputError> {
    let language = own.read("language", |node| {
        workshop.languages.named(node.string()?).map_err(|error| node.error(error))
    })?;
    Ok(SourceOptions { language: language.map(|language| language.name.clone()), golf: golf(own)? })
}

/// The limits and rules of a task or an entry, which stand in it or in its `limits` or `rules`.
fn values_of<'a>(
    node: Node<'a>,
    keys: impl Iterator<Item = &'static str>,
    rules: &[&'static str],
) -> Result<Vec<Node<'a>>, InputError> {
    let names = || rules.iter().copied().chain(setting_names());
    node.allow_only(keys.chain(names()))?;
    let mut values = node.table()?;
    for table in ["limits", "rules"].into_iter().filter_map(|key| node.get(key)) {
        table.allow_only(names())?;
        values.extend(table.table()?);
    }
    values.retain(|value| names().any(|name| name == value.key));
    match values.iter().find(|value| CONTEST_WIDE.contains(&value.key)) {
        Some(value) => {
            Err(value.error(format!("{} is for the whole contest; put it in [limits]", value.key)))
        }
        None => Ok(values),
    }
}
