//! The cases under `data/`, each with the arguments that its validator gets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::yaml::Yaml;
use super::{Package, unsupported};
use crate::contest::{CaseFile, RuleGrid};
use crate::game::external::DefaultValidator;
use crate::game::{Game, InputError};

pub(super) const AGGREGATION_KEYS: [&str; 3] = ["max_score", "score_aggregation", "require_pass"];
pub(super) const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];
const VALIDATOR_KEYS: [&str; 2] = ["output_validator_args", "output_validator_flags"];
#[rustfmt::skip]
const KEYS: [&str; 21] = [
    "output_validator_args", "output_validator_flags", "args", "grading", "grader_flags",
    "on_reject", "accept_score", "reject_score", "range",
    "max_score", "score_aggregation", "require_pass",
    // These have no bearing on a verdict.
    "input_validator_args", "input_validator_flags", "input_visualizer_args",
    "output_visualizer_args", "visualizer_args", "full_feedback", "hint", "description", "desc",
];
const UNSUPPORTED_KEYS: [(&str, &str); 4] = [
    ("scoring", "an early draft's form of max_score and score_aggregation"),
    ("static_validation", "static validation"),
    ("static_validation_score", "static validation"),
    ("static_validator_args", "static validation"),
];
/// The flags of the default grader that accept a submission which fails a case.
const LENIENT_GRADING: [&str; 3] = ["always_accept", "accept_if_any_accepted", "ignore_sample"];
const SUBMISSION_ARGUMENTS: &str = "giving args to submissions";

/// The name of every case under `data/`, with the position of the case that is played for it.
pub(super) type NamedCases = Vec<(String, usize)>;

/// The validator's arguments as they are spelled: `1.50` and `010` are not numbers here.
#[derive(Deserialize)]
struct Spelled {
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Vec<String>,
}

impl Package {
    /// The samples, then the secret cases. `compares` says that there is no validator.
    pub(super) fn cases(
        &self,
        game: &dyn Game,
        compares: bool,
    ) -> Result<(Vec<CaseFile>, NamedCases), InputError> {
        let data = self.folder.join("data");
        if compares {
            let problem = self.folder.join(super::PROBLEM);
            let flags = &self.problem.validator_flags;
            DefaultValidator::new(flags).map_err(|error| error.in_file(problem.display()))?;
        }
        let inherit = |files: &[PathBuf], outer: &[String]| {
            files.iter().try_fold(outer.to_vec(), |outer, file| {
                Ok::<_, InputError>(self.validator_arguments(file, compares)?.unwrap_or(outer))
            })
        };
        let of_group = |folder: &Path, outer: &[String]| {
            inherit(&GROUP_FILES.map(|name| folder.join(name)), outer)
        };
        let mut groups = HashMap::from([(data.clone(), of_group(&data, &[])?)]);
        let (mut cases, mut names, mut played) = (Vec::new(), Vec::new(), HashMap::new());
        for (top, is_sample) in [(data.join("sample"), true), (data.join("secret"), false)] {
            for path in [top.clone()].into_iter().chain(self.walk(&top)?) {
                let outer = &groups[path.parent().unwrap_or(&data)];
                let refuse =
                    |feature| InputError::new(unsupported(feature)).in_file(path.display());
                match path.extension().and_then(|end| end.to_str()) {
                    Some("files") => return Err(refuse("a .files folder")),
                    Some("args") => return Err(refuse(SUBMISSION_ARGUMENTS)),
                    _ if path.is_dir() => {
                        drop(groups.insert(path.clone(), of_group(&path, outer)?))
                    }
                    Some("in") => {
                        let own = inherit(&[path.with_extension("yaml")], outer)?;
                        let words =
                            shell_words::join(self.problem.validator_flags.iter().chain(&own));
                        let mut rules = RuleGrid::default();
                        rules.set(game, "judge-args", std::slice::from_ref(&words))?;
                        let name = path.strip_prefix(&data).unwrap_or(&path).with_extension("");
                        let case = CaseFile {
                            name: name.display().to_string(),
                            path,
                            is_sample,
                            rules,
                            ..CaseFile::default()
                        };
                        let case = self.checked(case)?;
                        // The groups of a scoring problem share cases by linking to them.
                        let real =
                            Vec::from_iter(case.paths().map(|path| path.canonicalize().ok()));
                        let position = match self.problem.is_scoring {
                            true => *played.entry((real, words)).or_insert(cases.len()),
                            false => cases.len(),
                        };
                        names.push((case.name.clone(), position));
                        cases.extend((position == cases.len()).then_some(case));
                    }
                    _ => {}
                }
            }
        }
        if cases.is_empty() {
            let cause =
                "there is no .in file here; if the package generates its cases, do that first";
            return Err(InputError::new(cause).in_file(data.join("secret").display()));
        }
        Ok((cases, names))
    }

    fn checked(&self, case: CaseFile) -> Result<CaseFile, InputError> {
        let answer = case.path.with_extension("ans");
        if answer.symlink_metadata().is_ok() {
            self.follow(&answer)?;
        } else if !self.problem.is_interactive {
            return Err(
                InputError::new("there is no .ans file beside it").in_file(case.path.display())
            );
        }
        case.paths().try_for_each(|path| self.follow(&path).map(drop))?;
        Ok(case)
    }

    /// What the settings of a group or a case give the validator, if they say.
    fn validator_arguments(
        &self,
        file: &Path,
        compares: bool,
    ) -> Result<Option<Vec<String>>, InputError> {
        let yaml = self.yaml(file)?;
        refuse_features(&yaml, self.problem.is_scoring)?;
        let given = VALIDATOR_KEYS.into_iter().find_map(|key| Some((key, yaml.get(key)?)));
        let Some((key, value)) = given else { return Ok(None) };
        let words = if value.is_array() {
            yaml.parse::<Spelled>()?.output_validator_args
        } else if value.is_object() {
            return Err(yaml.refuse(key, "choosing an output validator by name"));
        } else {
            yaml.words(key)?.unwrap_or_default()
        };
        if compares {
            DefaultValidator::new(&words).map_err(|error| yaml.error(key, error.to_string()))?;
        }
        Ok(Some(words))
    }
}

fn refuse_features(yaml: &Yaml, is_scoring: bool) -> Result<(), InputError> {
    let words = |key| Ok::<_, InputError>(yaml.words(key)?.unwrap_or_default());
    if let Some((key, feature)) = UNSUPPORTED_KEYS.iter().find(|(key, _)| yaml.get(key).is_some()) {
        return Err(yaml.refuse(key, &format!("{feature} ({key})")));
    } else if !words("args")?.is_empty() {
        return Err(yaml.refuse("args", SUBMISSION_ARGUMENTS));
    } else if is_scoring {
        return yaml.allow_only(&KEYS);
    } else if let Some(key) = AGGREGATION_KEYS.iter().find(|key| yaml.get(key).is_some()) {
        return Err(yaml.error(key, format!("{key} needs `type: scoring` in problem.yaml")));
    } else if words("grading")?.iter().any(|word| word != "default") {
        return Err(yaml.refuse("grading", "a custom grader in a pass-fail problem"));
    }
    match words("grader_flags")?.iter().find(|flag| LENIENT_GRADING.contains(&flag.as_str())) {
        Some(flag) => {
            Err(yaml
                .refuse("grader_flags", &format!("the grader flag {flag} in a pass-fail problem")))
        }
        None => yaml.allow_only(&KEYS),
    }
}
