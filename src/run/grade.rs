//! Finds the contest that `grade` is pointed at, and opens its run.

use std::path::{Path, PathBuf};

use super::session::Request;
use super::{Notify, RunOptions, Session};
use crate::Error;
use crate::contest::package::{PROBLEM, Package, Timing, is_packed, refuse_other_formats, unpack};
use crate::contest::{
    CONTEST_FILE, Contest, Overrides, RUNS_FOLDER, Rivals, Scoring, TRANSCRIPTS_FOLDER,
    builder_here, read_contest,
};
use crate::game::{Games, InputError, Objective};
use crate::process::{Helper, Interrupt};
use crate::program::Settings;

#[derive(Clone, Default)]
pub(crate) struct Grade {
    /// A contest file, its folder or a package. By default it is looked for here.
    pub contest: Option<PathBuf>,
    /// For a package, the file that has its languages.
    pub config: Option<PathBuf>,
    /// The settings that were typed, by name. They outrank the contest's.
    pub settings: Vec<(String, String)>,
    /// For every task, in place of the contest's.
    pub objective: Option<Objective>,
    pub scoring: Option<Scoring>,
    /// For the tasks whose games have rivals, if these were typed.
    pub seats: Option<u64>,
    pub rivals: Option<Rivals>,
    /// Whether other machines will play parts of it.
    pub is_spread: bool,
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
        let secrets = options.part_of.iter().chain([&folder]).cloned().collect();
        let mut contest = match self.package_root() {
            Some(root) => match self.read_package(&root, games, secrets, notify)? {
                (_, Some(_)) if self.is_spread => {
                    let cause =
                        "it sets no time limit, and all shards must have the same one; give --time";
                    return Err(InputError::new(cause).in_file(root.display()).into());
                }
                (contest, Some(timing)) => {
                    timing.settle(contest, &folder, options, interrupt, notify)?
                }
                (contest, None) => contest,
            },
            None => self.read_file(games, secrets)?,
        };
        for task in &mut contest.tasks {
            task.objective = self.objective.unwrap_or(task.objective);
            let is_summed = self.objective == Some(Objective::Min) && task.scoring == Scoring::Mean;
            task.scoring =
                self.scoring.unwrap_or(if is_summed { Scoring::Relative } else { task.scoring });
        }
        contest
            .tasks
            .iter_mut()
            .try_for_each(|task| task.set_tournament(self.seats, self.rivals))?;
        let request = Request { contest, folder, bench: None, baseline: None };
        Session::open(request, options, interrupt, notify)
    }

    /// The folder of its run.
    pub(crate) fn folder(&self, options: &RunOptions) -> Result<PathBuf, InputError> {
        let Some(root) = self.package_root() else {
            let file = self.file();
            let runs = file.with_file_name(RUNS_FOLDER);
            return Ok(options.folder_or(runs.join(file.file_stem().unwrap_or_default())));
        };
        let package = self.open_package(&root)?;
        Ok(options.folder_or(runs_outside(&package.root).join(&package.name)))
    }

    /// Reads the contest anew, and plays nothing. `folder` is its run's.
    pub(super) fn read(&self, games: &Games, folder: &Path) -> Result<Contest, Error> {
        let secrets = vec![folder.to_owned()];
        match self.package_root() {
            Some(root) => Ok(self.read_package(&root, games, secrets, &drop)?.0),
            None => self.read_file(games, secrets),
        }
    }

    /// Whether there is a contest file or a package at all, sound or not.
    pub(crate) fn exists(&self) -> bool {
        self.file().exists() || self.package_root().is_some()
    }

    /// The package's folder or archive, if it is a package that is named.
    pub(super) fn package_root(&self) -> Option<PathBuf> {
        let file = self.file();
        if is_packed(&file) {
            return Some(file);
        }
        let base = file.parent().unwrap_or(Path::new(""));
        let is_in_package =
            self.contest.as_deref().is_none_or(Path::is_dir) && base.join(PROBLEM).is_file();
        let root = if base == Path::new("") { Path::new(".") } else { base };
        (file.ends_with(PROBLEM) || is_in_package && !file.exists()).then(|| root.to_owned())
    }

    fn open_package(&self, root: &Path) -> Result<Package, InputError> {
        let folder = if is_packed(root) { unpack(root)? } else { root.to_owned() };
        Package::open(&folder, &|settings| self.apply(settings))
    }

    pub(super) fn file(&self) -> PathBuf {
        match &self.contest {
            Some(folder) if folder.is_dir() => folder.join(CONTEST_FILE),
            Some(file) => file.clone(),
            None => CONTEST_FILE.into(),
        }
    }

    fn apply(&self, settings: &mut Settings) -> Result<(), InputError> {
        self.settings.iter().try_for_each(|(name, value)| settings.set(name, value, Path::new("")))
    }

    /// Reads it as a contest file. No program may read `secrets`.
    pub(crate) fn read_file(
        &self,
        games: &Games,
        mut secrets: Vec<PathBuf>,
    ) -> Result<Contest, Error> {
        let file = self.file();
        let refuse = |cause: &str| Err(InputError::new(cause).in_file(file.display()).into());
        if !file.exists() && file.ends_with(CONTEST_FILE) {
            let folder = self.contest.as_deref().unwrap_or(Path::new("."));
            refuse_other_formats(folder).map_err(|error| error.in_file(folder.display()))?;
        }
        if self.config.is_some() {
            let cause = "--config is for a package; a contest has its own languages";
            return Err(InputError::new(cause).into());
        } else if self.contest.is_none() && !file.exists() {
            let name = crate::text::command_name();
            return refuse(&format!(
                "there is none here; `{name} init` writes a small contest to start from"
            ));
        }
        secrets.extend([RUNS_FOLDER, TRANSCRIPTS_FOLDER].map(|name| file.with_file_name(name)));
        let overrides = Overrides { apply: &|settings| self.apply(settings), hidden: &secrets };
        Ok(read_contest(&file, games, Helper::this_binary()?, &overrides)?)
    }

    /// A package's contest, and how to find its time limit if it needs one.
    fn read_package(
        &self,
        root: &Path,
        games: &Games,
        secrets: Vec<PathBuf>,
        notify: Notify<'_>,
    ) -> Result<(Contest, Option<Timing>), Error> {
        let package = self.open_package(root)?;
        let builder = builder_here(self.config.as_deref(), &package.settings, secrets)?;
        let (contest, timing) = package.contest(games, builder, notify)?;
        let is_timed =
            self.settings.iter().any(|(name, _)| name == "time" || name == "no-time-limits");
        Ok((contest, timing.filter(|_| !is_timed)))
    }
}

/// The usual folder of runs, or one beside the package for a command that is typed inside it.
fn runs_outside(package: &Path) -> PathBuf {
    let is_inside = Path::new(".").canonicalize().is_ok_and(|here| here.starts_with(package));
    package.parent().filter(|_| is_inside).unwrap_or(Path::new("")).join(RUNS_FOLDER)
}
