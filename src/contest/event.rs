//! What makes a contest an event, and how a submission becomes one of its entries.

use std::path::{Path, PathBuf};

use super::description::Work;
use super::{
    Contest, Description, EntryDescription, Place, Rivals, Scoring, Task, TaskDescription,
};
use crate::event::{Counts, Database, EventRules, Ranking, Records, Submission};
use crate::game::InputError;
use crate::process::Sandbox;
use crate::program::{Commands, Languages, Settings, SourceOptions, cache_folder};
use crate::text::{quote, visible};

/// How many rivals a bot meets on each case, unless the task says.
const RIVALS_ON_A_CASE: usize = 8;

#[derive(Clone)]
pub(crate) struct Event {
    pub rules: EventRules,
    /// Where its database is, or will be.
    pub database: PathBuf,
}

/// What a task's table says for the sake of entrants.
#[derive(Clone, Default)]
pub(crate) struct Presentation {
    pub statement: Option<PathBuf>,
    /// Whether everyone may see all its cases.
    pub has_public_cases: bool,
    pub counts: Option<Counts>,
}

/// What is known of a submission's files, apart from what they say themselves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hints<'a> {
    /// The language, if the extension is not to decide it.
    pub language: Option<&'a str>,
    pub entry_point: Option<&'a str>,
}

impl Event {
    /// The database, and the journal that SQLite keeps beside it during a change.
    pub(crate) fn files(database: &Path) -> [PathBuf; 2] {
        [database.to_owned(), database.with_extension("db-journal")]
    }
}

impl EntryDescription {
    /// The entry of an entrant's files, which lie at `path`.
    pub(crate) fn submitted(
        name: &str,
        path: PathBuf,
        hints: Hints<'_>,
        languages: &Languages,
    ) -> Self {
        // An entry point may also be a class's name, which referee finds by itself.
        let main = hints.entry_point.filter(|file| path.join(file).is_file());
        let main = main.and_then(|file| Commands::main_pattern(&glob::Pattern::escape(file)).ok());
        let options = SourceOptions {
            language: hints
                .language
                .filter(|name| languages.named(name).is_ok())
                .map(str::to_owned),
            commands: Commands { main, ..Commands::default() },
            ..SourceOptions::default()
        };
        let spelling = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            options,
            ..Self::new(name.to_owned(), &spelling, Work::HandedIn(Ok(path)), Place::default())
        }
    }

    /// The entry of a stored submission, whose files are written out under `folder`.
    pub(crate) fn of_submission(
        submission: &Submission,
        (database, records): (&Database, &Records),
        folder: &Path,
        languages: &Languages,
    ) -> std::io::Result<Self> {
        let own = folder.join(format!(
            "{}-{:.12}",
            submission.id,
            crate::text::file_name(&submission.hash)
        ));
        let path = database.files(submission.id)?.write_into(&own).map_err(|error| {
            std::io::Error::other(format!("referee-error: cannot write {}: {error}", own.display()))
        })?;
        let hints = Hints {
            language: submission.language.as_deref().filter(|_| submission.is_language_chosen),
            entry_point: submission.entry_point.as_deref(),
        };
        let entry =
            Self::submitted(&records.entrants[submission.entrant].name, path, hints, languages);
        Ok(Self { submission: Some(submission.id), ..entry })
    }
}

impl Description {
    /// Makes each stored submission an entry of its task.
    pub(crate) fn add_submissions(
        &mut self,
        stored: (&Database, &Records),
        folder: &Path,
    ) -> std::io::Result<()> {
        let mut unknown = std::collections::BTreeSet::new();
        for submission in &stored.1.submissions {
            match self.tasks.iter_mut().find(|task| task.name == submission.task) {
                Some(task) => task.entries.push(EntryDescription::of_submission(
                    submission,
                    stored,
                    folder,
                    &self.languages,
                )?),
                None => drop(unknown.insert(&submission.task)),
            }
        }
        self.notices.extend(unknown.into_iter().map(|task| {
            format!(
                "the submissions to {} count for nothing, since no task has that name now",
                quote(task)
            )
        }));
        Ok(())
    }
}

impl Task {
    /// Gives the task what an event implies, and refuses what an event cannot have.
    pub(super) fn fit_to_event(
        &mut self,
        described: &TaskDescription,
        rules: &EventRules,
    ) -> Result<(), InputError> {
        let tournament = self.tournament().map_err(|error| described.place.blame(error))?;
        let (is_icpc, counts) = (rules.ranking == Ranking::Icpc, self.presentation.counts);
        let cause = match tournament {
            Some(_) if is_icpc => {
                "icpc ranks tasks that are solved or not, and this one has rivals; rank by points"
            }
            Some(_) if counts == Some(Counts::Best) => {
                "with rivals the last submission counts, since only bots that meet have a rating; leave out counts"
            }
            None if is_icpc && counts == Some(Counts::Last) => {
                "under icpc the first accepted submission counts; leave out counts"
            }
            _ => {
                if is_icpc {
                    (self.scoring, self.grading) = (Scoring::Solved, None);
                }
                if tournament.is_some() && self.rivals == Rivals::All {
                    self.rivals = Rivals::Drawn(RIVALS_ON_A_CASE);
                }
                let usual = if tournament.is_some() { Counts::Last } else { Counts::Best };
                self.presentation.counts = counts.or(Some(usual));
                return Ok(());
            }
        };
        Err(described.place.error(cause))
    }
}

impl Contest {
    /// Refuses any setting by which a submission could read the event's secrets or reach its server.
    pub(super) fn check_confinement(&self, settings: &Settings) -> Result<(), InputError> {
        let Some(event) = &self.event else { return Ok(()) };
        let openings = [
            (settings.sandbox == Sandbox::Off, "sandbox = \"off\""),
            (settings.limits.allow_network, "allow-network"),
            (settings.limits.allow_shared_tmp, "allow-shared-tmp"),
        ];
        if let Some((_, key)) = openings.iter().find(|(is_open, _)| *is_open) {
            let cause = format!(
                "an event runs strangers' programs beside its server, so it cannot have {key}"
            );
            return Err(InputError::new(cause));
        }
        let of_languages = self.builder.languages.iter().flat_map(|language| &language.allow_read);
        let (database, cache) = (event.database.canonicalize().ok(), cache_folder().ok());
        let is_secret = |path: &PathBuf| {
            Some(path) == database.as_ref()
                || cache.as_ref().is_some_and(|cache| cache.starts_with(path))
                || path.ancestors().any(crate::program::is_run_folder)
                || path.ends_with(super::RUNS_FOLDER) && self.builder.hidden.contains(path)
        };
        let mut opened =
            settings.allow_read.iter().chain(of_languages).flat_map(|path| path.canonicalize());
        match opened.find(is_secret) {
            Some(path) => Err(InputError::new(format!(
                "allow-read opens {}, which holds entrants' submissions or their builds; open less",
                visible(path.as_os_str().as_encoded_bytes())
            ))),
            None => Ok(()),
        }
    }
}
