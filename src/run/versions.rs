//! Enters earlier versions of a benchmark's programs, from the copies that its run has kept.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::str::FromStr;

use super::Run;
use super::kept_programs::KeptPrograms;
use super::plan::{EntryPlan, Version};
use crate::Error;
use crate::contest::{Description, EntryDescription, Place, Task, Work};
use crate::game::InputError;
use crate::text::quote;

/// Gives the best of some versions of a task, which are given by their labels.
pub(crate) type BestVersion = fn(&Run, usize, &[String]) -> io::Result<Option<String>>;

/// How many earlier versions of each program `--versions` enters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct VersionCount(pub usize);

impl FromStr for VersionCount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = if text == "all" { Ok(usize::MAX) } else { text.parse() };
        count.map(Self).or(Err("use a whole number, or all"))
    }
}

/// The program and the choice in a word such as `bot@best`, unless the word is a path.
pub(super) fn split_version(word: &str) -> Option<(&str, &str)> {
    let (name, choice) = word.rsplit_once('@')?;
    let is_name = !name.is_empty() && (!name.contains(' ') || name.ends_with(']'));
    let is_choice = choice.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    (is_name && is_choice && !Path::new(word).exists()).then_some((name, choice))
}

/// `bot` for `bot@3`, and any other name as it is.
pub(super) fn program_of(name: &str) -> &str {
    let version = name.rsplit_once('@').filter(|(_, number)| number.parse::<usize>().is_ok());
    version.map_or(name, |(program, _)| program)
}

/// Gives an earlier version a key of its own if another entry is the very same program. Otherwise two
/// matches of a plan would have one key.
pub(super) fn tell_twins_apart(entries: &mut [EntryPlan]) {
    let present = entries.iter().filter(|entry| !entry.is_earlier_version);
    let mut taken: HashSet<_> = present.map(|entry| entry.key).collect();
    for entry in entries.iter_mut().filter(|entry| entry.is_earlier_version) {
        if !taken.insert(entry.key) {
            entry.key = entry.key.and(entry.name.as_bytes());
        }
    }
}

/// The versions that a run's folder has of one task's programs.
pub(super) struct Versions<'a> {
    folder: &'a Path,
    /// The run, and the task's place in it.
    run: Option<(Run, usize)>,
    /// The task with the programs that are typed beside the versions.
    present: &'a Task,
    best: BestVersion,
}

type Numbered<'a> = (&'a Version, usize);

impl<'a> Versions<'a> {
    pub(super) fn open(
        folder: &'a Path,
        present: &'a Task,
        best: BestVersion,
    ) -> Result<Self, InputError> {
        let run = Run::is_at(folder).then(|| Run::open(folder)).transpose()?;
        let run = run.and_then(|run| {
            let task = run.plan.tasks.iter().position(|task| task.name == present.name)?;
            Some((run, task))
        });
        Ok(Self { folder, run, present, best })
    }

    /// Adds the versions that `words` name, each in its place among the programs, and then `count` more of
    /// each program. Returns the names of the new entries.
    pub(super) fn enter(
        &self,
        description: &mut Description,
        words: &[String],
        count: VersionCount,
    ) -> Result<Vec<String>, Error> {
        let names = self.present.entries.iter().map(|entry| entry.source().name.clone());
        let (mut players, mut entered) = (Vec::from_iter(names), Vec::new());
        let programs = words.iter().filter(|word| split_version(word).is_none()).count();
        // With `--param`, each word that is a program stands for several entries.
        let (each, mut position) = (players.len() / programs.max(1), 0);
        let last = players.iter().flat_map(|name| self.earlier(name).into_iter().take(count.0));
        let last = Vec::from_iter(last);
        let mut add = |(version, number): Numbered<'_>, position: usize| {
            let label = version.label(number);
            let is_new = !players.contains(&label);
            if is_new {
                let entry = self.describe(version, &label, description)?;
                description.tasks[0].entries.push(entry);
                players.insert(position.min(players.len()), label.clone());
                entered.push(label);
            }
            Ok::<_, InputError>(usize::from(is_new))
        };
        for word in words {
            position += match split_version(word) {
                Some((name, choice)) => add(self.choose(word, name, choice)?, position)?,
                None => each,
            };
        }
        last.into_iter().try_for_each(|version| add(version, usize::MAX).map(drop))?;
        description.players = Some(players);
        Ok(entered)
    }

    fn all(&self) -> impl Iterator<Item = Numbered<'_>> {
        self.run.iter().flat_map(|(run, task)| run.plan.versions(*task))
    }

    /// A program's versions whose source differs from today's and from each other's, latest first. If
    /// the program itself does not play, its latest version counts as today's.
    fn earlier(&self, name: &str) -> Vec<Numbered<'_>> {
        let mut own = Vec::from_iter(self.all().filter(|(version, _)| version.name == name));
        own.sort_by_key(|(version, _)| std::cmp::Reverse(version.turn));
        let playing = self.present.entries.iter().find(|entry| entry.source().name == name);
        let today =
            playing.map(|entry| &entry.source().hash).or(own.first().map(|one| &one.0.hash));
        let mut seen = HashSet::<&String>::from_iter(today);
        own.retain(|(version, _)| !version.hash.is_empty() && seen.insert(&version.hash));
        own
    }

    /// Whether a version has played under the judge and the rules of the last run.
    fn has_last_terms(&self, version: &Version) -> bool {
        let mut runs = self.run.iter();
        runs.any(|(run, task)| version.keys(run.plan.tasks[*task].terms).next().is_some())
    }

    fn choose(&self, word: &str, name: &str, choice: &str) -> Result<Numbered<'_>, Error> {
        let (earlier, folder) = (self.earlier(name), self.folder.display());
        let own = || self.all().filter(|(version, _)| version.name == name);
        let found = match (choice, &self.run) {
            ("previous", _) => earlier.first().copied(),
            ("best", Some((run, task))) => {
                let comparable = earlier.iter().filter(|(one, _)| self.has_last_terms(one));
                let labels = Vec::from_iter(comparable.map(|(one, number)| one.label(*number)));
                let best = (self.best)(run, *task, &labels)?;
                own().find(|(version, number)| Some(version.label(*number)) == best)
            }
            _ => own().find(|(_, number)| choice.parse() == Ok(*number)),
        };
        let names = self.all().filter(|(_, number)| *number == 1).map(|(one, _)| &*one.name);
        let names = Vec::from_iter(names).join(", ");
        let cause = match (found, own().count()) {
            (Some(found), _) => return Ok(found),
            _ if names.is_empty() => format!(
                "{folder} has no version yet; name the run that has them with --run-dir, or \
                 bench the task of referee.toml, which keeps one run"
            ),
            (_, 0) => format!("{folder} has no program {}; it has {names}", quote(name)),
            _ if ["previous", "best"].contains(&choice) && earlier.is_empty() => {
                format!("{name} has no earlier version in {folder}; edit it first, or use {name}@1")
            }
            _ if choice == "best" && earlier.iter().any(|(one, _)| self.has_last_terms(one)) => {
                format!(
                    "too few versions have played the last run's cases to choose among; bench the earlier cases again, or use {name}@previous"
                )
            }
            _ if choice == "best" => format!(
                "no earlier version has a score under the last judge and rules; use {name}@previous"
            ),
            (_, 1) => format!("there is no such version; {folder} has only {name}@1"),
            (_, last) => format!(
                "there is no such version; use {name}@1 to {name}@{last}, {name}@previous or {name}@best"
            ),
        };
        Err(InputError::new(cause).in_file(word).into())
    }

    /// A version has its own source and `--param` values, and all else from its program's entry.
    fn describe(
        &self,
        version: &Version,
        label: &str,
        description: &Description,
    ) -> Result<EntryDescription, InputError> {
        let (task, Version { name, given, hash, .. }) = (&description.tasks[0], version);
        let namesake = task.entries.iter().find(|entry| entry.name == *name).cloned();
        let entry = namesake.unwrap_or_else(|| {
            let values = name.strip_suffix(']').and_then(|name| name.split_once('['));
            let values = values.into_iter().flat_map(|(_, values)| values.split(','));
            EntryDescription {
                variables: values.filter(|one| one.contains('=')).map(str::to_owned).collect(),
                ..EntryDescription::new(String::new(), given, Work::Typed, Place::default())
            }
        });
        let kept = KeptPrograms::around(self.folder, &*task.game, description.bare_builder());
        let program = kept.find_by(name, given, hash).ok_or_else(|| {
            let cause = format!("{} has no whole copy of this version", self.folder.display());
            InputError::new(cause).in_file(label)
        })?;
        // A source is read once more, with the entry's own options and the task's commands.
        let source = program.paths().next().filter(|_| !program.is_command_line);
        Ok(EntryDescription {
            name: label.to_owned(),
            spelling: given.clone(),
            work: source.map_or(Work::Read(program.into(), None), |path| Work::HandedIn(Ok(path))),
            notes: Vec::new(),
            passed_over: Vec::new(),
            ..entry
        })
    }
}
