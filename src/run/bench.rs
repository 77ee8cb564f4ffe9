//! Makes a run of the programs that `bench` is given.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::baseline::{CountedCases, open_baseline, played_cases};
use super::plan::BenchPlan;
use super::session::Request;
use super::{Notify, Run, RunOptions, Session, StartUps};
use crate::Error;
use crate::contest::{
    CaseFile, Parameter, RUNS_FOLDER, Rivals, RuleGrid, Scoring, Task, TypedTask, Wanted,
};
use crate::game::{Game, InputError, Objective, Seed, has_own_rules, style_under};
use crate::process::Interrupt;
use crate::program::Settings;
use crate::text::quote;

const DEFAULT_CASES: u64 = 100;
const DEFAULT_CASES_UNTIL_DECIDED: u64 = 10_000;

pub(crate) struct Bench {
    pub game: Arc<dyn Game>,
    pub programs: Vec<String>,
    /// The rules and the settings that were typed, by name.
    pub rules: Vec<(String, String)>,
    pub settings: Vec<(String, String)>,
    pub config: Option<PathBuf>,
    pub case_paths: Vec<PathBuf>,
    pub wanted: Wanted,
    pub baseline: Option<PathBuf>,
    pub counted_cases: CountedCases,
    /// Unless they are given, these are the baseline's, or the defaults.
    pub objective: Option<Objective>,
    pub scoring: Option<Scoring>,
    pub rivals: Option<Rivals>,
    pub parameters: Vec<Parameter>,
    pub comparing: BenchPlan,
    pub is_warm: bool,
}

impl Bench {
    /// Also returns how long its cold Python programs take to start.
    pub(crate) fn open(
        self,
        options: &RunOptions,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<(Session, StartUps), Error> {
        let baseline =
            self.baseline.as_ref().map(|path| open_baseline(path, &*self.game)).transpose()?;
        if self.comparing.until_decided
            && self.programs.len() < 2
            && self.parameters.iter().all(Parameter::is_fixed)
            && baseline.is_none()
        {
            return Err(
                InputError::new("--until-decided needs two programs, or a --baseline").into()
            );
        }
        let folder = options.folder_or(self.default_folder(options));
        let secrets = options.part_of.iter().chain(&self.baseline).chain([&folder]).cloned();
        let mut contest = self.task(baseline.as_ref())?.contest(self.config.as_deref(), secrets)?;
        let earlier = baseline.as_ref().and_then(|run| run.plan.tasks[0].tournament);
        contest.tasks[0].rivals =
            self.rivals.or(earlier.map(|earlier| earlier.rivals)).unwrap_or_default();
        let (task, game) = (&contest.tasks[0], self.game.name());
        if task.cases.count() == 0 {
            return Err(InputError::new(format!(
                "{game} makes no cases; give some with --case or --generator, or add \
                 --convention seats if the judge is for rivals and takes seeds"
            ))
            .into());
        }
        task.check_filled_seats()?;
        check_properties(task, &self.comparing.by)?;
        contest.name = format!("Benchmark of {game}");
        contest.seed = baseline.as_ref().map(|baseline| baseline.plan.seed.clone());
        let start_ups = StartUps::try_each(&mut contest, self.is_warm, interrupt, notify);
        let request = Request { contest, folder, bench: Some(self.comparing), baseline };
        Ok((Session::open(request, options, interrupt, notify)?, start_ups))
    }

    /// A baseline lends its rules and its cases.
    fn task(&self, baseline: Option<&Run>) -> Result<TypedTask, InputError> {
        let game = &*self.game;
        // A run's folder is only ever read: the judges that it names must be named again.
        let inherited = baseline.filter(|_| has_own_rules(game));
        let inherited =
            inherited.map(|run| run.plan.tasks[0].rules.without_retired(game)).unwrap_or_default();
        let rules = inherited.with(&RuleGrid::typed(game, &self.rules)?);
        let mut settings = Settings::new(style_under(game, &rules.rules(game, 0)?));
        self.settings
            .iter()
            .try_for_each(|(name, value)| settings.set(name, value, Path::new("")))?;
        let files = match baseline {
            Some(run) => run.kept_cases(),
            None => CaseFile::typed(&self.case_paths, game)?,
        };
        let lent_cases = baseline.map(|run| played_cases(run, self.counted_cases)).transpose()?;
        let is_open_ended = self.comparing.until_decided;
        let earlier = baseline.map(|run| &run.plan.tasks[0]);
        let objective = self.objective.or(earlier.map(|task| task.objective)).unwrap_or_default();
        let earlier = earlier.filter(|task| task.objective == objective);
        Ok(TypedTask {
            objective,
            scoring: self.scoring.or(earlier.map(|task| task.scoring)),
            parameters: self.parameters.clone(),
            files,
            wanted: Wanted {
                count: self.wanted.count.or(lent_cases),
                default_count: if is_open_ended {
                    DEFAULT_CASES_UNTIL_DECIDED
                } else {
                    DEFAULT_CASES
                },
                ..self.wanted.clone()
            },
            ..TypedTask::new(self.game.clone(), rules, settings, self.programs.clone())
        })
    }

    /// The same programs, rules and seed lead to the same folder, whatever the number of cases.
    fn default_folder(&self, options: &RunOptions) -> PathBuf {
        let mut rules = self.rules.clone();
        rules
            .extend(self.wanted.generator.clone().map(|program| ("generator".to_owned(), program)));
        rules.sort();
        let question =
            (&self.programs, rules, &options.seed, &self.case_paths, self.baseline.as_slice());
        let hash = blake3::hash(&serde_json::to_vec(&question).unwrap_or_default());
        Path::new(RUNS_FOLDER).join(format!("bench-{}-{:.8}", self.game.name(), hash.to_hex()))
    }
}

/// Refuses a `--by` that none of the first cases has, before any match is played.
fn check_properties(task: &Task, wanted: &[String]) -> Result<(), InputError> {
    // Figures are known only once a match is played.
    let may_report = |file: PathBuf| {
        let is_small = file.metadata().is_ok_and(|found| found.len() < 64 << 20);
        is_small
            && std::fs::read(file)
                .is_ok_and(|bytes| memchr::memmem::find(&bytes, b"[DATA]").is_some())
    };
    let mut files = task.entries.iter().flat_map(|entry| entry.source().files());
    if wanted.is_empty() || !has_own_rules(&*task.game) || files.any(may_report) {
        return Ok(());
    }
    let mut known = BTreeSet::new();
    let files = task.cases.files.len();
    for case in (0..files.min(20)).chain(files..files + task.cases.of_suite().min(20) as usize) {
        if wanted.iter().all(|property| known.contains(property)) {
            break;
        }
        known.extend(task.case(&Seed::new(""), case)?.loaded.properties.into_keys());
    }
    let Some(unknown) = wanted.iter().find(|property| !known.contains(*property)) else {
        return Ok(());
    };
    let known = if known.is_empty() { "none".to_owned() } else { Vec::from_iter(known).join(", ") };
    Err(InputError::new(format!(
        "these cases have no property {}; they have {known}",
        quote(unknown)
    )))
}
