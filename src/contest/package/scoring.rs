//! Reads the groups of a scoring problem, in the legacy way or that of 2025-09.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Package;
use super::data::{AGGREGATION_KEYS, GROUP_FILES, NamedCases};
use super::yaml::Yaml;
use crate::contest::groups::{Aggregated, Aggregation, Graded, Group, GroupRule, Member};
use crate::game::InputError;
use crate::program::{Builder, Entry};
use crate::text::{did_you_mean, quote};

const GRADER_KEYS: [&str; 6] =
    ["grading", "grader_flags", "on_reject", "accept_score", "reject_score", "range"];
#[rustfmt::skip]
const GRADER_FLAGS: [&str; 10] = [
    "worst_error", "no_errors", "first_error", "always_accept", "sum", "avg", "min", "max",
    "ignore_sample", "accept_if_any_accepted",
];

/// A folder under `data/`, with its settings and all that it holds.
struct Folder {
    name: String,
    path: PathBuf,
    settings: Option<Yaml>,
    inside: Vec<Inside>,
}

enum Inside {
    Case(usize),
    Folder(Folder),
}

impl Folder {
    fn has_any(&self, keys: &[&str]) -> bool {
        self.settings.iter().any(|yaml| keys.iter().any(|key| yaml.get(key).is_some()))
            || self.inside.iter().any(|one| matches!(one, Inside::Folder(it) if it.has_any(keys)))
    }

    fn error(&self, key: &str, cause: impl Into<String>) -> InputError {
        match &self.settings {
            Some(yaml) => yaml.error(key, cause),
            None => InputError::new(cause).in_file(self.path.display()),
        }
    }
}

impl Package {
    /// A scoring problem's groups, and its grader if it has one.
    pub(super) fn groups(
        &self,
        cases: &NamedCases,
        builder: &Builder,
    ) -> Result<Option<(Group, Option<Entry>)>, InputError> {
        if !self.problem.is_scoring {
            return Ok(None);
        }
        let positions = cases.iter().map(|(name, case)| (&**name, *case)).collect();
        let data = self.read_folder(&self.folder.join("data"), String::new(), &positions)?;
        let is_legacy = self.problem.is_legacy || data.has_any(&GRADER_KEYS);
        if data.has_any(&AGGREGATION_KEYS) || !is_legacy {
            return Ok(Some((aggregated_root(&data)?, None)));
        }
        let grader = self.grader(builder)?;
        let usual = Graded {
            grader: None,
            flags: Vec::new(),
            stops_at_rejection: true,
            accept_score: 1.0,
            reject_score: 0.0,
            range: [None; 2],
            validator_scores: self.problem.validator_scores,
        };
        let root = self.graded(&data, usual, grader.as_ref().map(|grader| &*grader.hash))?;
        Ok(Some((root, grader)))
    }

    /// Leaves out the folders that hold no case.
    fn read_folder(
        &self,
        path: &Path,
        name: String,
        positions: &HashMap<&str, usize>,
    ) -> Result<Folder, InputError> {
        let paths = match name.is_empty() {
            true => vec![path.join("sample"), path.join("secret")],
            false => self.list(path)?,
        };
        let mut inside = Vec::new();
        for path in paths {
            let own = Path::new(&name).join(path.file_name().unwrap_or_default());
            if path.is_dir() {
                let folder = self.read_folder(&path, own.display().to_string(), positions)?;
                inside.extend((!folder.inside.is_empty()).then_some(Inside::Folder(folder)));
            } else if path.extension().is_some_and(|end| end == "in") {
                let position = positions.get(&*own.with_extension("").to_string_lossy());
                inside.extend(position.copied().map(Inside::Case));
            }
        }
        let file = GROUP_FILES.iter().rev().map(|file| path.join(file)).find(|file| file.exists());
        let settings = file.map(|file| self.yaml(&file)).transpose()?;
        Ok(Folder { name, path: path.to_owned(), settings, inside })
    }

    /// Every folder is a group, and inherits each key that it does not set.
    fn graded(
        &self,
        folder: &Folder,
        mut rule: Graded,
        grader: Option<&str>,
    ) -> Result<Group, InputError> {
        // Old packages set some of these for all groups at once, in `problem.yaml`.
        for yaml in folder.settings.iter().chain([&self.problem.scoring]) {
            change_rule(&mut rule, yaml, grader)?;
        }
        let is_unknown = |flag: &&String| !GRADER_FLAGS.contains(&flag.as_str());
        if let Some(flag) = rule.flags.iter().find(is_unknown).filter(|_| rule.grader.is_none()) {
            let hint = did_you_mean(flag, GRADER_FLAGS).unwrap_or_default();
            let cause = format!("the default grader has no flag {}{hint}", quote(flag));
            return Err(folder.error("grader_flags", cause));
        }
        let members = folder.inside.iter().map(|inside| match inside {
            Inside::Case(case) => Ok(Member::Case(*case)),
            Inside::Folder(inner) => self.graded(inner, rule.clone(), grader).map(Member::Group),
        });
        let members = members.collect::<Result<_, _>>()?;
        Ok(Group { name: folder.name.clone(), rule: GroupRule::Graded(rule), members })
    }
}

fn change_rule(rule: &mut Graded, yaml: &Yaml, grader: Option<&str>) -> Result<(), InputError> {
    match yaml.word("grading")?.as_deref() {
        None => {}
        Some("default") => rule.grader = None,
        Some("custom") if grader.is_some() => rule.grader = grader.map(str::to_owned),
        Some("custom") => return Err(yaml.error("grading", "there is no grader in graders/")),
        Some(_) => return Err(yaml.error("grading", "grading must be default or custom")),
    }
    match yaml.word("on_reject")?.as_deref() {
        None => {}
        Some("break" | "first_error") => rule.stops_at_rejection = true,
        Some("continue" | "grade") => rule.stops_at_rejection = false,
        Some(_) => return Err(yaml.error("on_reject", "on_reject must be break or continue")),
    }
    if let Some(flags) = yaml.words("grader_flags")? {
        rule.flags = flags;
    }
    rule.accept_score = yaml.score("accept_score")?.unwrap_or(rule.accept_score);
    rule.reject_score = yaml.score("reject_score")?.unwrap_or(rule.reject_score);
    if let Some(range) = yaml.range("range")? {
        rule.range = range.map(|end| end.is_finite().then_some(end));
    }
    Ok(())
}

/// The samples earn nothing, so the whole is worth what `secret` is.
fn aggregated_root(data: &Folder) -> Result<Group, InputError> {
    let (mut members, mut earlier, mut max_score) = (Vec::new(), Vec::new(), Some(0.0));
    for inside in &data.inside {
        let Inside::Folder(folder) = inside else { continue };
        let is_secret = folder.name == "secret";
        let usual = match is_secret {
            true => (Aggregation::Sum, Some(100.0)),
            false => (Aggregation::PassFail, Some(0.0)),
        };
        let group = aggregated(folder, usual, false, &mut earlier)?;
        max_score = group.range()[1];
        members.push(Member::Group(group));
    }
    let rule = Aggregated { aggregation: Aggregation::Sum, max_score, require_pass: Vec::new() };
    Ok(Group { name: String::new(), rule: GroupRule::Aggregated(rule), members })
}

/// `earlier` gathers the names of the groups so far, which are those that a group may require.
fn aggregated(
    folder: &Folder,
    (aggregation, max_score): (Aggregation, Option<f64>),
    must_be_bounded: bool,
    earlier: &mut Vec<String>,
) -> Result<Group, InputError> {
    let yaml = folder.settings.clone().filter(|_| folder.name != "sample").unwrap_or_default();
    let aggregation = match yaml.word("score_aggregation")?.as_deref() {
        None => aggregation,
        Some("pass-fail") => Aggregation::PassFail,
        Some("sum") => Aggregation::Sum,
        Some("min") => Aggregation::Min,
        Some(_) => return Err(yaml.error("score_aggregation", "use pass-fail, sum or min")),
    };
    let max_score = match yaml.word("max_score")?.as_deref() {
        Some("unbounded") => None,
        _ => yaml.score("max_score")?.or(max_score),
    };
    let is_bounded = must_be_bounded || aggregation == Aggregation::PassFail;
    if max_score.map_or(is_bounded, |most| most < 0.0) {
        return Err(folder.error("max_score", "this group needs a max_score, from 0 up"));
    }
    let mut require_pass = Vec::new();
    for name in yaml.words("require_pass")?.unwrap_or_default() {
        let found = earlier.iter().find(|one| **one == name || **one == format!("secret/{name}"));
        // A problem need not have samples, and then none can fail.
        if found.is_none() && name != "sample" {
            let hint = did_you_mean(&name, earlier.iter().map(String::as_str)).unwrap_or_default();
            let cause = format!("{} is not a group that comes earlier{hint}", quote(&name));
            return Err(yaml.error("require_pass", cause));
        }
        require_pass.extend(found.cloned());
    }
    let (mut members, mut due) = (Vec::new(), Vec::from_iter(folder.inside.iter().rev()));
    while let Some(inside) = due.pop() {
        match inside {
            Inside::Case(case) => members.push(Member::Case(*case)),
            Inside::Folder(inner)
                if folder.name == "secret" && inner.settings.is_some()
                    || inner.has_any(&AGGREGATION_KEYS) =>
            {
                let usual = (Aggregation::PassFail, None);
                members.push(Member::Group(aggregated(
                    inner,
                    usual,
                    max_score.is_some(),
                    earlier,
                )?));
            }
            // Any other folder only keeps cases tidy.
            Inside::Folder(inner) => due.extend(inner.inside.iter().rev()),
        }
    }
    let cases = members.iter().filter(|member| matches!(member, Member::Case(_))).count();
    if cases != 0 && cases != members.len() {
        let cause = "it holds both groups and cases outside them; a group has a test_group.yaml";
        return Err(InputError::new(cause).in_file(folder.path.display()));
    }
    earlier.push(folder.name.clone());
    let rule = GroupRule::Aggregated(Aggregated { aggregation, max_score, require_pass });
    Ok(Group { name: folder.name.clone(), rule, members })
}
