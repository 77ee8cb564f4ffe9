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
pub(crate) use self::packed::is_packed;
use self::packed::unpack;
use self::problem::Problem;
pub(crate) use self::timing::Timing;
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

    /// Its task, with its own submissions as the entries. `contest` gets its files and its notices.
    pub(crate) fn describe(
        &self,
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
        if !names.iter().any(|(name, _)| name.starts_with("secret")) {
            let secret = self.folder.join("data/secret");
            notify(format!(
                "{}: there is no secret case, so only the samples are played",
                secret.display()
            ));
        }
        let groups = self.groups(&names, &builder)?;
        let data = Data { cases: &names, groups: groups.as_ref().map(|(root, _)| root) };
        let (entries, timed) = self.submissions(data, &builder, &notify)?.into_iter().unzip();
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
            groups,
        };
        let task_settings = TaskSettings {
            scoring: Some(if problem.is_scoring { Scoring::Points } else { Scoring::Accepted }),
            objective: Some(problem.objective),
            ..TaskSettings::default()
        };
        let timing = Timing { margin: problem.margin()?, timed };
        Ok(TaskDescription {
            name: self.name.clone(),
            defaults: Defaults { rules, settings: Some(problem.settings()?), task_settings },
            files,
            judge: Some(judge),
            entries,
            timing: problem.time_limit.is_none().then_some(timing),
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
