//! `problem.yaml`, and the files beside it that DOMjudge keeps a time limit in.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::constants::Constants;
use super::timing::Margin;
use super::tree::list;
use super::yaml::{NUMBER_RANGE, Yaml, positive};
use super::{PROBLEM, unsupported};
use crate::game::{InputError, Objective, Style};
use crate::judge::ValidatorTerms;
use crate::program::Settings;
use crate::text::{quote, read_file};

const LEGACY_VERSIONS: [&str; 2] = ["legacy", "legacy-icpc"];
const VERSIONS: [&str; 5] = ["2023-07-draft", "2023-07", "2025-09-draft", "2025-09", "draft"];
#[rustfmt::skip]
const KEYS: [&str; 23] = [
    "problem_format_version", "type", "validation", "validator_flags", "limits", "constants",
    "scoring", "grading",
    // These have no bearing on a verdict.
    "name", "uuid", "version", "author", "credits", "source", "source_url", "license",
    "rights_owner", "embargo_until", "embargo-until", "keywords", "languages",
    "allow_file_writing", "visualizer",
];
#[rustfmt::skip]
const LIMITS: [&str; 14] = [
    "time_limit", "time_resolution", "time_multipliers", "time_multiplier", "time_safety_margin",
    "memory", "output", "code", "compilation_time", "compilation_memory",
    "validation_time", "validation_memory", "validation_output", "validation_passes",
];
const UNSUPPORTED_FOLDERS: [(&str, &str); 2] =
    [("static_validator", "static validation"), ("static_validators", "static validation")];
const MEBIBYTE: f64 = (1 << 20) as f64;

/// What `problem.yaml` says.
pub(super) struct Problem {
    pub title: Option<String>,
    pub is_legacy: bool,
    pub is_interactive: bool,
    pub is_scoring: bool,
    pub is_multi_pass: bool,
    pub objective: Objective,
    /// The map `scoring`, or under its old name `grading`.
    pub scoring: Yaml,
    /// Whether the validator gives scores, which a legacy package says in `validation`.
    pub validator_scores: Option<bool>,
    /// Whether `validation` asks for the package's own validator, if it says.
    pub is_custom: Option<bool>,
    pub validator_flags: Vec<String>,
    pub constants: Constants,
    pub time_limit: Option<Duration>,
    limits: Yaml,
}

impl Problem {
    pub(super) fn read(folder: &Path) -> Result<Self, InputError> {
        let yaml = Yaml::read(&folder.join(PROBLEM))?;
        let key = "problem_format_version";
        let version = yaml.words(key)?.map_or("legacy".to_owned(), |words| words.join(" "));
        let is_legacy = LEGACY_VERSIONS.contains(&&*version);
        if !is_legacy && !VERSIONS.contains(&&*version) {
            return Err(yaml.refuse(key, &format!("version {} of the format", quote(version))));
        }
        let kinds = [kinds(&yaml, "type")?, kinds(&yaml, "validation")?].concat();
        let is = |kind: &str| kinds.iter().any(|given| given == kind);
        yaml.allow_only(&KEYS)?;
        let limits = yaml.map("limits")?;
        limits.allow_only(&LIMITS)?;
        for (name, feature) in UNSUPPORTED_FOLDERS {
            let folder = folder.join(name);
            if !list(&folder)?.is_empty() {
                return Err(InputError::new(unsupported(feature)).in_file(folder.display()));
            }
        }
        let title = yaml.get("name").and_then(|name| match name {
            Value::Object(names) => names.get("en").or(names.values().next())?.as_str(),
            _ => name.as_str(),
        });
        let domjudge = [time_limit_file(folder)?, domjudge_ini(folder)?];
        let seconds = limits.number("time_limit")?.or(domjudge.into_iter().flatten().next());
        let scoring =
            yaml.map(if yaml.get("scoring").is_some() { "scoring" } else { "grading" })?;
        let objective = match scoring.word("objective")?.as_deref() {
            None | Some("max") => Objective::Max,
            Some("min") => Objective::Min,
            Some(_) => return Err(scoring.error("objective", "objective must be min or max")),
        };
        let is_scoring = is("scoring") || is("score");
        Ok(Self {
            is_scoring,
            is_multi_pass: is("multi-pass") || is("multipass"),
            objective: if is_scoring { objective } else { Objective::Max },
            scoring,
            validator_scores: is_legacy.then(|| is("score")),
            title: title.map(str::to_owned),
            is_legacy,
            is_interactive: is("interactive"),
            is_custom: (is("custom") || is("default")).then(|| is("custom")),
            validator_flags: yaml.words("validator_flags")?.unwrap_or_default(),
            constants: constants(&yaml)?,
            time_limit: seconds.map(Duration::from_secs_f64),
            limits,
        })
    }

    pub(super) fn settings(&self) -> Result<Settings, InputError> {
        let seconds =
            |key| Ok::<_, InputError>(self.limits.number(key)?.map(Duration::from_secs_f64));
        let mut settings = Settings::new(Style::Puzzle);
        // The format has no limit on a move or a line.
        settings.lift_move_limits();
        let limits = &mut settings.limits;
        limits.line = 1 << 40;
        limits.time = self.time_limit.unwrap_or(limits.time);
        (limits.cpu_time_only, limits.counts_stderr) = (true, !self.is_legacy);
        limits.memory = self.bytes("memory")?.unwrap_or(2 << 30);
        limits.stack = limits.memory;
        limits.output = self.bytes("output")?.unwrap_or(limits.output);
        settings.build_time = seconds("compilation_time")?.unwrap_or(settings.build_time);
        settings.build_memory = self.bytes("compilation_memory")?.unwrap_or(settings.build_memory);
        settings.judge_time = seconds("validation_time")?.unwrap_or(settings.judge_time);
        Ok(settings)
    }

    pub(super) fn bytes(&self, key: &str) -> Result<Option<u64>, InputError> {
        Ok(self.limits.number(key)?.map(|mebibytes| (mebibytes * MEBIBYTE) as u64))
    }

    pub(super) fn margin(&self) -> Result<Margin, InputError> {
        let factor = self.limits.map("time_multipliers")?.number("ac_to_time_limit")?;
        let factor = factor.or(self.limits.number("time_multiplier")?);
        Ok(Margin {
            factor: factor.unwrap_or(if self.is_legacy { 5.0 } else { 2.0 }),
            resolution: self.limits.number("time_resolution")?.unwrap_or(1.0),
        })
    }

    pub(super) fn validator_terms(&self) -> Result<ValidatorTerms, InputError> {
        let key = "validation_passes";
        let passes = self.limits.word(key)?.map_or(Ok(2), |word| word.parse::<u32>());
        let passes = match passes.ok().filter(|passes| *passes > 0) {
            _ if !self.is_multi_pass => None,
            None => {
                return Err(self
                    .limits
                    .error(key, format!("{key} must be a whole number from 1 up")));
            }
            passes => passes,
        };
        Ok(ValidatorTerms { passes, sees_submission: !self.is_legacy, is_scoring: self.is_scoring })
    }
}

fn constants(yaml: &Yaml) -> Result<Constants, InputError> {
    let (given, mut constants) = (yaml.map("constants")?, Constants::default());
    for name in given.keys() {
        let spelled = |keys: &[&str]| {
            let cause = || format!("the constant {} must be a number or a string", quote(name));
            given.spelling(keys).ok_or_else(|| given.error(name, cause()))
        };
        match given.get(name).and_then(Value::as_object) {
            None => constants.define(name, "value", spelled(&[name])?),
            Some(variants) => {
                for variant in variants.keys() {
                    constants.define(name, variant, spelled(&[name, variant])?);
                }
            }
        }
    }
    Ok(constants)
}

/// The words of `type` or `validation`. An early draft made the latter a map of switches.
fn kinds(yaml: &Yaml, key: &str) -> Result<Vec<String>, InputError> {
    let kinds = match yaml.get(key) {
        Some(Value::Object(switches)) => {
            switches.iter().filter(|(_, on)| **on != false).map(|(name, _)| name.clone()).collect()
        }
        _ => yaml.words(key)?.unwrap_or_default(),
    };
    for kind in &kinds {
        let feature = match kind.as_str() {
            "pass-fail" | "interactive" | "default" | "custom" | "scoring" | "score" => continue,
            "multi-pass" | "multipass" => continue,
            "submit-answer" => "a submit-answer problem".to_owned(),
            _ => format!("the {key} {}", quote(kind)),
        };
        return Err(yaml.refuse(key, &feature));
    }
    Ok(kinds)
}

fn optional_text(path: &Path) -> Result<String, InputError> {
    let bytes = path.exists().then(|| read_file(path)).transpose()?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn seconds(text: &str, path: &Path, line: usize) -> Result<f64, InputError> {
    let cause = format!("the time limit {NUMBER_RANGE}");
    positive(text).ok_or_else(|| InputError::at_line(line, cause).in_file(path.display()))
}

fn time_limit_file(folder: &Path) -> Result<Option<f64>, InputError> {
    let path = folder.join(".timelimit");
    path.exists().then(|| seconds(optional_text(&path)?.trim(), &path, 1)).transpose()
}

fn domjudge_ini(folder: &Path) -> Result<Option<f64>, InputError> {
    let path = folder.join("domjudge-problem.ini");
    let mut limit = None;
    for (line, text) in (1..).zip(optional_text(&path)?.lines()) {
        let Some((key, value)) = text.split_once('=') else { continue };
        let value = value.split(';').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        match key.trim() {
            _ if value.is_empty() => {}
            "timelimit" => limit = Some(seconds(value, &path, line)?),
            key @ ("special_run" | "special_compare") => {
                return Err(InputError::at_line(line, unsupported(key)).in_file(path.display()));
            }
            _ => {}
        }
    }
    Ok(limit)
}
