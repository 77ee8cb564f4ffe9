//! What a submission must score: by its folder, by `submissions.yaml`, or by a note in its source.

use std::collections::BTreeSet;

use super::data::NamedCases;
use super::unsupported;
use super::yaml::Yaml;
use crate::contest::groups::{Group, GroupRule};
use crate::contest::{Demand, Expectation};
use crate::game::{InputError, Verdict};
use crate::text::quote;

/// A verdict of the format, which stands for one or more of ours.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Accepted,
    Wrong,
    Slow,
    Crash,
    BuildFailure,
}

use Class::{Accepted, BuildFailure, Crash, Slow, Wrong};

type Classes = BTreeSet<Class>;

const ANY: &[Class] = &[Accepted, Wrong, Slow, Crash];
const NOTE: &str = "@EXPECTED_RESULTS@:";

impl Class {
    fn named(name: &str) -> Option<Self> {
        Some(match &*name.to_uppercase().replace('-', "_") {
            "AC" | "ACCEPTED" | "CORRECT" => Accepted,
            "WA" | "WRONG_ANSWER" | "NO_OUTPUT" => Wrong,
            "TLE" | "TIME_LIMIT_EXCEEDED" | "TIMELIMIT" => Slow,
            "RTE" | "RUN_TIME_ERROR" | "RUN_ERROR" | "OUTPUT_LIMIT" | "MEMORY_LIMIT" => Crash,
            "COMPILER_ERROR" => BuildFailure,
            _ => return None,
        })
    }

    fn verdicts(&self) -> &'static [Verdict] {
        match self {
            Accepted => &[Verdict::Accepted],
            Wrong => &[Verdict::WrongAnswer],
            Slow => &[Verdict::TimeLimit, Verdict::Stalled],
            Crash => &[
                Verdict::Crashed,
                Verdict::MemoryLimit,
                Verdict::OutputLimit,
                Verdict::ProcessLimit,
            ],
            BuildFailure => &[Verdict::BuildFailed],
        }
    }
}

/// The cases and groups that a requirement can name.
#[derive(Clone, Copy)]
pub(super) struct Data<'a> {
    pub cases: &'a NamedCases,
    pub groups: Option<&'a Group>,
}

impl Data<'_> {
    pub(super) fn has_graders(self) -> bool {
        self.groups.is_some_and(|root| matches!(root.rule, GroupRule::Graded(_)))
    }
}

/// Every case has a permitted verdict, and one at least has a required one.
#[derive(Debug, Clone)]
pub(super) struct Requirement {
    permitted: Classes,
    required: Classes,
    may_set_time: bool,
    /// It is meant to be fast enough, though a case is permitted to be too slow.
    is_never_slow: bool,
}

impl Requirement {
    fn new(permitted: &[Class], required: &[Class]) -> Self {
        let [permitted, required] =
            [permitted, required].map(|list| list.iter().copied().collect());
        Self { permitted, required, may_set_time: true, is_never_slow: false }
    }

    pub(super) fn none() -> Self {
        Self::new(ANY, ANY)
    }

    /// What the format asks of a folder, if it knows the name.
    pub(super) fn of_folder(name: &str, is_legacy: bool) -> Option<Self> {
        let requirement = match name {
            "accepted" => return Some(Self::new(&[Accepted], ANY)),
            "partially_accepted" if is_legacy => Self::new(ANY, &[Accepted]),
            "partially_accepted" => Self::none(),
            "wrong_answer" => Self::new(&[Accepted, Wrong], &[Wrong]),
            "time_limit_exceeded" if is_legacy => Self::new(&[Accepted, Wrong, Slow], &[Slow]),
            "time_limit_exceeded" => Self::new(&[Accepted, Slow], &[Slow]),
            "run_time_error" if is_legacy => Self::new(ANY, &[Crash]),
            "run_time_error" => Self::new(&[Accepted, Crash], &[Crash]),
            "rejected" => Self::new(ANY, &[Wrong, Slow, Crash]),
            "brute_force" => Self::new(&[Accepted, Slow, Crash], &[Slow, Crash]),
            _ => return None,
        };
        Some(Self { may_set_time: !is_legacy, ..requirement })
    }

    /// Where graders give a submission its verdict, a folder asks for that and not for any case's.
    pub(super) fn on_the_whole(&mut self) -> Demand {
        let demand = Demand::Graded(verdicts(&(&self.required & &self.permitted)));
        *self = Self { may_set_time: self.bounds_time(), is_never_slow: true, ..Self::none() };
        demand
    }

    /// The same for these cases alone.
    pub(super) fn on_cases(&self, pattern: &str, cases: Vec<usize>) -> Demand {
        let [permitted, required] = [&self.permitted, &self.required].map(verdicts);
        Demand::Cases { pattern: pattern.to_owned(), cases, permitted, required }
    }

    /// DOMjudge's note in a source, which lists the verdicts that the submission may end with.
    pub(super) fn of_note(source: &[u8]) -> Result<Option<Self>, InputError> {
        let source = String::from_utf8_lossy(source).to_ascii_uppercase();
        let Some((before, after)) = source.split_once(NOTE) else { return Ok(None) };
        let list = after.lines().next().unwrap_or_default();
        let class = |name: &str| {
            let name = name.trim_matches(|character: char| !character.is_alphabetic());
            let cause = || unsupported(&format!("{NOTE} {}", quote(name)));
            Class::named(name)
                .ok_or_else(|| InputError::at_line(before.matches('\n').count() + 1, cause()))
        };
        let listed = list.split(',').map(class).collect::<Result<Vec<_>, _>>()?;
        Ok(Some(Self::new(&[&listed[..], &[Accepted]].concat(), &listed)))
    }

    /// This, with what a map of `submissions.yaml` sets in place of its own.
    pub(super) fn changed_by(mut self, yaml: &Yaml) -> Result<Self, InputError> {
        for (key, classes) in [("permitted", &mut self.permitted), ("required", &mut self.required)]
        {
            let class = |name: &String| {
                let cause = || format!("{} is not one of AC, WA, TLE and RTE", quote(name));
                Class::named(name).ok_or_else(|| yaml.error(key, cause()))
            };
            if let Some(names) = yaml.words(key)? {
                *classes = names.iter().map(class).collect::<Result<_, _>>()?;
            }
        }
        match yaml.words("use_for_time_limit")?.unwrap_or_default().concat().as_str() {
            "" | "true" => {}
            "false" => self.may_set_time = false,
            "lower" => {
                self.permitted.remove(&Slow);
            }
            "upper" => self.required = [Slow].into(),
            _ => return Err(yaml.error("use_for_time_limit", "use true, false, lower or upper")),
        }
        Ok(self)
    }

    /// Whether the time limit must leave room for the submission.
    pub(super) fn bounds_time(&self) -> bool {
        self.may_set_time && (self.is_never_slow || !self.permitted.contains(&Slow))
    }
}

/// The one expectation that is the same as all of these together.
pub(super) fn combined(
    requirements: &[Requirement],
    demands: Vec<Demand>,
) -> Result<Expectation, InputError> {
    let is_permitted = |class: &Class| requirements.iter().all(|one| one.permitted.contains(class));
    let permitted: Classes =
        ANY.iter().copied().chain([BuildFailure]).filter(is_permitted).collect();
    let required: Vec<Classes> =
        requirements.iter().map(|one| &one.required & &permitted).collect();
    if required.iter().any(Classes::is_empty) {
        return Err(InputError::new("its folder and submissions.yaml ask for the impossible"));
    }
    let strictest = required.iter().find(|one| required.iter().all(|other| one.is_subset(other)));
    let required = strictest.ok_or_else(|| {
        InputError::new(unsupported("more than one required verdict for a submission"))
    })?;
    Ok(Expectation::Among {
        permitted: verdicts(&permitted),
        required: verdicts(required),
        demands,
    })
}

fn verdicts(classes: &Classes) -> Vec<Verdict> {
    classes.iter().flat_map(Class::verdicts).copied().collect()
}
