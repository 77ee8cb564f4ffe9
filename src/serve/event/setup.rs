//! An event's contest, without its submissions: what the door checks against, and what entrants are told.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use axum::body::Bytes;

use crate::contest::{CaseFile, Contest, Task};
use crate::event::{Counts, EventRules, Ranking, identifier};
use crate::game::{InputError, Style, style_under};
use crate::process::{Limits, Stamp, show_bytes, show_duration};
use crate::program::{Language, on_path};
use crate::report::html::event::{LanguageCard, Statement, TaskCard, label_of, problem_id};
use crate::text::visible;

pub(super) struct Setup {
    pub contest: Contest,
    pub rules: EventRules,
    pub database: PathBuf,
    /// The event's id in the API.
    pub id: String,
    /// The languages that this machine has the tools for.
    pub languages: Vec<LanguageCard>,
    /// Each task's card without its terms, its limits, and whether it is a puzzle.
    tasks: Vec<(TaskCard, Limits, bool)>,
    /// For each task, the time limit that was measured for its package, once that is known.
    measured_times: OnceLock<Vec<Option<Duration>>>,
    pub kit: tokio::sync::OnceCell<Bytes>,
}

impl Setup {
    pub(super) fn new(contest: Contest) -> Result<Self, InputError> {
        let event = contest.event.clone().ok_or_else(super::no_event)?;
        let tasks = contest.tasks.iter().enumerate().map(|(index, task)| {
            task.presentation.statement.as_deref().map(Statement::read).transpose()?;
            let is_puzzle = style_under(&*task.game, &task.first_rules()?) == Style::Puzzle;
            Ok((card(index, task), task.settings_of_submissions()?.limits, is_puzzle))
        });
        let languages = contest.builder.languages.iter().filter(|language| is_installed(language));
        let languages = languages.filter_map(|language| {
            Some(LanguageCard {
                id: language.name.clone(),
                extension: language.extensions.first()?.clone(),
            })
        });
        Ok(Self {
            tasks: tasks.collect::<Result<_, InputError>>()?,
            languages: languages.collect(),
            id: identifier(&contest.name, "event"),
            rules: event.rules,
            database: event.database,
            measured_times: OnceLock::new(),
            kit: tokio::sync::OnceCell::new(),
            contest,
        })
    }

    pub(super) fn learn_time_limits(&self, contest: &Contest) {
        let measured =
            |own: &Task| contest.tasks.iter().find(|task| task.name == own.name)?.measured_time;
        let _ = self.measured_times.set(self.contest.tasks.iter().map(measured).collect());
    }

    pub(super) fn measured_time(&self, task: usize) -> Option<Duration> {
        self.measured_times.get()?[task]
    }

    pub(super) fn is_any_time_unknown(&self) -> bool {
        (0..self.tasks.len()).any(|task| self.time_limit(task).is_none())
    }

    /// The limit on a match's time, unless it has yet to be measured.
    pub(super) fn time_limit(&self, task: usize) -> Option<Duration> {
        match self.contest.tasks[task].timing {
            Some(_) => self.measured_time(task),
            None => Some(self.limits(task).time),
        }
    }

    pub(super) fn limits(&self, task: usize) -> &Limits {
        &self.tasks[task].1
    }

    /// The task that has this id, or else this name or label.
    pub(super) fn task_called(&self, word: &str) -> Option<usize> {
        let cards = || self.tasks.iter().map(|(card, ..)| card);
        (cards().position(|card| card.id == word))
            .or_else(|| self.contest.tasks.iter().position(|task| task.name == word))
            .or_else(|| cards().position(|card| card.label == word))
    }

    pub(super) fn cards(&self) -> Vec<TaskCard> {
        let cards = self.tasks.iter().enumerate().map(|(index, (card, limits, is_puzzle))| {
            let is_timed = !limits.no_time_limits;
            let counts = match self.contest.tasks[index].presentation.counts {
                _ if self.rules.ranking == Ranking::Icpc => "the first that is accepted",
                Some(Counts::Last) => "the last that builds",
                _ => "the best",
            };
            let terms = [
                ("Time", self.time_limit(index).filter(|_| is_timed).map(show_duration)),
                (
                    "Time for a move",
                    (is_timed && !is_puzzle).then(|| show_duration(limits.move_time)),
                ),
                ("Memory", Some(show_bytes(limits.memory))),
                ("Submission that counts", Some(counts.to_owned())),
            ];
            let terms =
                terms.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
            TaskCard { terms: terms.collect(), ..card.clone() }
        });
        cards.collect()
    }
}

pub(super) fn samples(task: &Task) -> impl Iterator<Item = &CaseFile> {
    task.cases.files.iter().filter(|file| file.is_sample)
}

fn card(index: usize, task: &Task) -> TaskCard {
    let mut edition = DefaultHasher::new();
    let files = samples(task).flat_map(CaseFile::paths).chain(task.presentation.statement.clone());
    files.for_each(|path| Stamp::at(path).hash(&mut edition));
    TaskCard {
        id: problem_id(&task.name),
        label: label_of(index),
        name: visible(&task.name),
        terms: Vec::new(),
        has_starter: task.game.starter().is_some(),
        has_samples: samples(task).next().is_some(),
        edition: edition.finish().to_string(),
    }
}

fn is_installed(language: &Language) -> bool {
    let tool =
        language.build.as_ref().or(language.run.as_ref()).and_then(|line| line.split(' ').next());
    tool.is_none_or(|tool| tool.starts_with('{') || on_path(tool).is_some())
}
