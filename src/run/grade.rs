//! Opens the run of the contest that `grade` is pointed at.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::event::EventPlan;
use super::folder::submitted_folder;
use super::session::Request;
use super::{Notify, Run, RunOptions, Session};
use crate::Error;
use crate::contest::{Assignment, Contest, Description, Location};
use crate::event::{Database, Records};
use crate::game::{Games, InputError};
use crate::process::{Helper, Interrupt};
use crate::program::Settings;

#[derive(Clone, Default)]
pub(crate) struct Grade {
    /// A contest file, its folder or a package. By default it is looked for here.
    pub contest: Option<PathBuf>,
    /// For a package, the file that has its languages.
    pub config: Option<PathBuf>,
    /// They outrank what the contest says.
    pub assignments: Vec<Assignment>,
    /// Whether other machines will play parts of it.
    pub is_spread: bool,
    /// The binary that starts programs, if not this one.
    pub helper: Option<PathBuf>,
}

impl Grade {
    /// Reads the contest anew, and schedules what its run lacks. It blocks, and may play matches to
    /// time a package.
    pub(crate) fn open(
        &self,
        games: &Games,
        options: &RunOptions,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<Session, Error> {
        let folder = self.folder(options)?;
        let mut description = self.describe(games, &folder, options)?;
        let event = add_submissions(&mut description, &folder, options)?;
        let contest = description.seal()?;
        if let Some(task) =
            contest.tasks.iter().find(|task| task.timing.is_some() && self.is_spread)
        {
            let cause = "it sets no time limit, and all shards must have the same one; give --time";
            return Err(InputError::new(cause)
                .in_file(format!("the package {}", task.name))
                .into());
        }
        let varies_task = self.assignments.iter().any(|given| !Settings::knows(&given.name));
        if varies_task && options.folder.is_none() && Run::is_at(&folder) {
            notify(format!(
                "{} shows the contest under these flags until it is graded without them; --run-dir keeps a trial apart",
                folder.display()
            ));
        }
        let contest = contest.settle_time_limits(&folder, options, interrupt, notify)?;
        let request = Request { contest, folder, bench: None, baseline: None, event };
        Session::open(request, options, interrupt, notify)
    }

    pub(crate) fn location(&self) -> Location<'_> {
        Location(self.contest.as_deref())
    }

    /// The folder of its run.
    pub(crate) fn folder(&self, options: &RunOptions) -> Result<PathBuf, InputError> {
        Ok(options.folder_or(self.location().run_folder()?))
    }

    /// Reads the contest anew, without an event's submissions, and plays nothing. `folder` is its run's.
    pub(crate) fn read(
        &self,
        games: &Games,
        folder: &Path,
        options: &RunOptions,
    ) -> Result<Contest, Error> {
        Ok(self.describe(games, folder, options)?.seal()?)
    }

    fn describe(
        &self,
        games: &Games,
        folder: &Path,
        options: &RunOptions,
    ) -> Result<Description, Error> {
        let helper = Helper::named_or_this(self.helper.as_deref())?;
        let mut description =
            self.location().describe(games, (self.config.as_deref(), &self.assignments), helper)?;
        description.assign(&self.assignments, &options.filter.tasks)?;
        description.outputs.extend(options.part_of.iter().cloned().chain([folder.to_owned()]));
        if let Some(origin) = &mut description.class.origin {
            origin.note_run(options.part_of.as_deref().unwrap_or(folder), &self.assignments);
        }
        Ok(description)
    }
}

/// If the contest is an event, makes its stored submissions entries, and returns the event's plan.
fn add_submissions(
    description: &mut Description,
    folder: &Path,
    options: &RunOptions,
) -> Result<Option<(EventPlan, Arc<Records>)>, Error> {
    let Some(event) = description.event.clone() else { return Ok(None) };
    if options.shard.is_some() && options.part_of.is_none() {
        let cause =
            "an event's matches depend on its results, so it has no fixed shards; use --slurm";
        return Err(InputError::new(cause).into());
    }
    let database = match &options.intake {
        Some(intake) => &intake.database,
        None => &Database::open(&event.database)?,
    };
    let records = database.records()?;
    let files = submitted_folder(options.part_of.as_deref().unwrap_or(folder))?;
    description.add_submissions((database, &records), &files)?;
    Ok(Some((EventPlan::new(event.rules, database, &records), records)))
}
