//! Reads an ICPC problem package as a task.
//!
//! Real packages mix the legacy, 2023-07-draft and 2025-09 layouts, so each name is understood in
//! every version. Whatever would change a verdict and is not done here is refused by name.

mod constants;
mod data;
mod expected;
mod foreign;
mod packed;
mod problem;
mod programs;
mod python;
mod scoring;
mod submissions;
mod timing;
mod tree;
mod yaml;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::expected::Data;
pub(crate) use self::foreign::refuse_other_formats;
pub(crate) use self::packed::is_packed;
use self::packed::unpack;
use self::problem::Problem;
pub(super) use self::python::Python;
use self::timing::Timed;
pub(super) use self::timing::sets_time;
pub(crate) use self::timing::{PendingTiming, Timing};
use self::yaml::Yaml;
use crate::contest::description::Defaults;
use crate::contest::{
    Assignment, Description, FoundJudge, Purpose, RuleGrid, Scoring, TaskDescription, TaskSettings,
};
use crate::game::{Games, InputError, Judge, external};

/// The file that makes a folder a package.
pub(crate) const PROBLEM: &str = "problem.yaml";

/// Tells the user something about the package that is no error.
type Notify<'a> = &'a dyn Fn(String);

fn unsupported(feature: &str) -> String {
    format!("{feature} is not supported")
}

pub(crate) struct Package {
    /// As the user named it.
    folder: PathBuf,
    /// Canonical.
    pub root: PathBuf,
    pub name: String,
    problem: Problem,
    /// The canonical paths outside it to which its links may lead.
    opened: Vec<PathBuf>,
    /// What has been passed over for its name.
    ignored: RefCell<BTreeSet<PathBuf>>,
}

/// Which parts of a package are read, besides its cases, its judge and its limits.
#[derive(Clone, Copy)]
pub(super) enum Use {
    /// It is graded by itself, and its own submissions are the entries.
    Whole,
    /// It is a task of a contest file. That may name other cases, for which the package's groups do not
    /// hold, and may set a time limit, without which the package's submissions are timed.
    AsTask { has_other_cases: bool, sets_time: bool },
}

impl Package {
    /// `path` is its folder, or an archive of that. Its links may lead to what the assignments open.
    pub(crate) fn open(path: &Path, assignments: &[Assignment]) -> Result<Self, InputError> {
        let folder = if is_packed(path) { unpack(path)? } else { path.to_owned() };
        crate::text::read_file(&folder.join(PROBLEM))?;
        let root = folder.canonicalize().unwrap_or_else(|_| folder.clone());
        let problem = Problem::read(&folder)?;
        let opened = assignments.iter().filter(|given| given.name == "allow-read");
        let opened =
            opened.flat_map(|given| given.words.iter().map(|word| given.place.folder().join(word)));
        let opened = opened.filter_map(|path| path.canonicalize().ok()).collect();
        Ok(Self {
            folder,
            name: tree::name_of(&root),
            root,
            problem,
            opened,
            ignored: RefCell::default(),
        })
    }

    pub(crate) fn title(&self) -> &str {
        self.problem.title.as_ref().unwrap_or(&self.name)
    }

    /// Whether `problem.yaml` states the limit that has this flag.
    pub(super) fn states(&self, limit: &str) -> bool {
        match limit {
            "time" | "no-time-limits" => self.problem.time_limit.is_some(),
            "memory" => self.problem.bytes("memory").is_ok_and(|bytes| bytes.is_some()),
            "output-limit" => self.problem.bytes("output").is_ok_and(|bytes| bytes.is_some()),
            _ => false,
        }
    }

    /// Its task. `contest` gets its files and its notices.
    pub(super) fn describe(
        &self,
        used: Use,
        games: &Games,
        contest: &mut Description,
    ) -> Result<TaskDescription, InputError> {
        let (game, problem, builder) =
            (games.get(external::NAME)?, &self.problem, contest.bare_builder());
        let notices = RefCell::new(&mut contest.notices);
        let notify = |notice| notices.borrow_mut().push(notice);
        let rules = RuleGrid::from_iter([("interactive", &*problem.is_interactive.to_string())]);
        let validator = self.validator(&builder, &notify)?;
        let (files, names) = self.cases(&*game, validator.is_none())?;
        let (is_whole, has_other_cases, sets_time) = match used {
            Use::Whole => (true, false, false),
            Use::AsTask { has_other_cases, sets_time } => (false, has_other_cases, sets_time),
        };
        if !has_other_cases && !names.iter().any(|(name, _)| name.starts_with("secret")) {
            let secret = self.folder.join("data/secret");
            notify(format!(
                "{}: there is no secret case, so only the samples are played",
                secret.display()
            ));
        }
        let is_timed = problem.time_limit.is_none() && !sets_time;
        let has_submissions = is_whole || is_timed && self.folder.join("submissions").exists();
        let groups =
            if has_other_cases && !has_submissions { None } else { self.groups(&names, &builder)? };
        let data = Data { cases: &names, groups: groups.as_ref().map(|(root, _)| root) };
        let submissions =
            if has_submissions { self.submissions(data, &builder, &notify)? } else { Vec::new() };
        let (submissions, mut timed): (Vec<_>, Vec<_>) = submissions.into_iter().unzip();
        if has_other_cases {
            timed.iter_mut().for_each(Timed::forget_cases);
        }
        let groups = groups.filter(|_| !has_other_cases);
        let included = if is_whole { None } else { self.all_included()? };
        for path in self.ignored.take() {
            notify(format!(
                "{}: passed over, since the format does not allow this name",
                path.display()
            ));
        }
        // Each part is named, so that it stays closed even where --allow-read opens the package.
        contest.inputs.extend(tree::list(&self.root)?);
        let judge = FoundJudge {
            kind: Judge::of(&rules.rules(&*game, 0)?, validator.is_some())
                .with_terms(Some(problem.validator_terms()?)),
            programs: [validator, None],
            least_memory: problem.bytes("validation_memory")?.unwrap_or(0),
        };
        let task_settings = TaskSettings {
            scoring: Some(if groups.is_some() { Scoring::Points } else { Scoring::Accepted }),
            objective: Some(problem.objective),
            ..TaskSettings::default()
        };
        let entries = if is_whole { submissions.clone() } else { Vec::new() };
        let timing = Timing { margin: problem.margin()?, submissions, timed };
        Ok(TaskDescription {
            name: self.name.clone(),
            defaults: Defaults { rules, settings: Some(problem.settings()?), task_settings },
            files,
            judge: Some(judge),
            entries,
            groups,
            included: included.map(Arc::new),
            prefers_pypy: true,
            timing: is_timed.then_some(timing),
            ..TaskDescription::new(game, Purpose::Contest)
        })
    }

    /// A YAML file of the package, which need not exist.
    fn yaml(&self, path: &Path) -> Result<Yaml, InputError> {
        if path.is_symlink() {
            self.follow(path)?;
        }
        Yaml::read_filled(path, &self.problem.constants)
    }
}
