//! Reads an ICPC problem package as a contest of one task.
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
mod scoring;
mod submissions;
mod timing;
mod tree;
mod yaml;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::expected::Data;
pub(crate) use self::foreign::refuse_other_formats;
pub(crate) use self::packed::{is_packed, unpack};
use self::problem::Problem;
pub(crate) use self::timing::Timing;
use self::yaml::Yaml;
use crate::contest::{Cases, Contest, RuleGrid, Scoring, Task};
use crate::game::{Games, InputError, external};
use crate::judge::TaskJudge;
use crate::program::{Builder, Settings};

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
    pub settings: Settings,
    problem: Problem,
    /// What has been passed over for its name.
    ignored: RefCell<BTreeSet<PathBuf>>,
}

impl Package {
    /// `apply` sets the limits that were typed, which outrank the package's.
    pub(crate) fn open(
        folder: &Path,
        apply: &dyn Fn(&mut Settings) -> Result<(), InputError>,
    ) -> Result<Self, InputError> {
        crate::text::read_file(&folder.join(PROBLEM))?;
        let root = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let problem = Problem::read(folder)?;
        let mut settings = problem.settings()?;
        apply(&mut settings)?;
        Ok(Self {
            folder: folder.to_owned(),
            name: tree::name_of(&root),
            root,
            settings,
            problem,
            ignored: RefCell::default(),
        })
    }

    /// The contest, and how to find its time limit if the package sets none.
    pub(crate) fn contest(
        &self,
        games: &Games,
        mut builder: Builder,
        notify: Notify<'_>,
    ) -> Result<(Contest, Option<Timing>), InputError> {
        let (game, problem) = (games.get(external::NAME)?, &self.problem);
        let mut rule_grid = RuleGrid::default();
        rule_grid.set(&*game, "interactive", &[problem.is_interactive.to_string()])?;
        let validator = self.validator(&builder, notify)?;
        let (files, names) = self.cases(&*game, validator.is_none())?;
        let grading = self.grading(&names, &builder)?;
        let rules = rule_grid.rules(&*game, 0)?;
        let terms = problem.validator_terms()?;
        let mut judge = TaskJudge::of_package(validator, terms, &rules, &self.settings)?;
        let memory = problem.bytes("validation_memory")?.unwrap_or(0);
        judge.limits.memory = judge.limits.memory.max(memory);
        let submissions = self.submissions(
            Data { cases: &names, groups: grading.as_ref().map(|own| &own.root) },
            &builder,
            notify,
        )?;
        for path in self.ignored.take() {
            notify(format!(
                "{}: passed over, since the format does not allow this name",
                path.display()
            ));
        }
        let timing = Timing {
            margin: problem.margin()?,
            is_timed: submissions.iter().map(|submission| submission.bounds_time).collect(),
        };
        // It stays closed even where --allow-read opens it or a folder around it.
        builder.hide(tree::list(&self.root)?);
        let task = Task {
            name: self.name.clone(),
            game,
            rules: rule_grid,
            cases: Cases { files, ..Cases::default() },
            scoring: if problem.is_scoring { Scoring::Points } else { Scoring::Accepted },
            objective: problem.objective,
            grading,
            rivals: Default::default(),
            weight: 1.0,
            judge,
            entries: submissions.into_iter().map(|submission| submission.entry).collect(),
        };
        let title = problem.title.clone().unwrap_or_else(|| self.name.clone());
        builder.hide(task.cases.files.iter().flat_map(super::CaseFile::paths));
        let contest = Contest::new(title, vec![task], builder);
        Ok((contest, problem.time_limit.is_none().then_some(timing)))
    }

    /// A YAML file of the package, which need not exist.
    fn yaml(&self, path: &Path) -> Result<Yaml, InputError> {
        if path.is_symlink() {
            self.follow(path)?;
        }
        Yaml::read_filled(path, &self.problem.constants)
    }
}
