//! Makes a run of the programs that `bench` is given.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::baseline::{CountedCases, open_baseline, played_cases};
use super::plan::BenchPlan;
use super::session::Request;
use super::{Notify, Run, RunOptions, Session, StartUps};
use crate::Error;
use crate::contest::{Parameter, Purpose, RUNS_FOLDER, Task, TaskDescription, TypedTask};
use crate::game::{Games, InputError, Seed, has_own_rules};
use crate::process::Interrupt;
use crate::text::quote;

pub(crate) struct Bench {
    pub typed: TypedTask,
    pub baseline: Option<PathBuf>,
    pub counted_cases: CountedCases,
    pub comparing: BenchPlan,
    pub is_warm: bool,
}

impl Bench {
    /// Also returns how long its cold Python programs take to start.
    pub(crate) fn open(
        self,
        games: &Games,
        options: &RunOptions,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<(Session, StartUps), Error> {
        let is_open_ended = self.comparing.until_decided;
        let is_alone =
            self.typed.programs.len() < 2 && self.typed.parameters.iter().all(Parameter::is_fixed);
        if is_open_ended && is_alone && self.baseline.is_none() {
            return Err(
                InputError::new("--until-decided needs two programs, or a --baseline").into()
            );
        }
        let purpose = if is_open_ended { Purpose::OpenEnded } else { Purpose::Benchmark };
        let mut description = self.typed.describe(games, purpose)?;
        let task = &mut description.tasks[0];
        let baseline =
            self.baseline.as_ref().map(|path| open_baseline(path, &*task.game)).transpose()?;
        baseline.iter().try_for_each(|baseline| self.inherit(task, baseline))?;
        let folder = options.folder_or(self.default_folder(task.game.name(), options));
        description.name = format!("Benchmark of {}", task.game.name());
        description.seed = baseline.as_ref().map(|baseline| baseline.plan.seed.clone());
        description.inputs.extend(self.baseline.clone());
        description.outputs.extend(options.part_of.iter().chain([&folder]).cloned());

        let mut contest = description.seal()?;
        contest.tasks[0].check_filled_seats()?;
        check_properties(&contest.tasks[0], &self.comparing.by)?;
        // A benchmark has no standings to show the entries' notes in.
        contest.notices.extend(Vec::from_iter(contest.notes()));
        let start_ups = StartUps::try_each(&mut contest, self.is_warm, interrupt, notify);
        let request = Request { contest, folder, bench: Some(self.comparing), baseline };
        Ok((Session::open(request, options, interrupt, notify)?, start_ups))
    }

    /// A baseline lends its cases, and its rules and scoring are the defaults.
    fn inherit(&self, task: &mut TaskDescription, baseline: &Run) -> Result<(), InputError> {
        let earlier = &baseline.plan.tasks[0];
        // A run's folder is only ever read: the judges that it names must be named again.
        if has_own_rules(&*task.game) {
            task.defaults.rules = earlier.rules.without_retired(&*task.game);
        }
        task.files = baseline.kept_cases();
        let defaults = &mut task.defaults.task_settings;
        defaults.cases = Some(played_cases(baseline, self.counted_cases)?);
        (defaults.objective, defaults.scoring) = (Some(earlier.objective), Some(earlier.scoring));
        defaults.rivals = earlier.tournament.map(|tournament| tournament.rivals);
        Ok(())
    }

    /// The same programs, rules and seed lead to the same folder, whatever the number of cases.
    fn default_folder(&self, game: &str, options: &RunOptions) -> PathBuf {
        let TypedTask { programs, assignments, cases, .. } = &self.typed;
        let rules = assignments.iter().filter(|given| given.is_rule() || given.name == "generator");
        let mut rules = Vec::from_iter(rules.map(|given| (&given.name, &given.words[0])));
        rules.sort();
        let question = (programs, rules, &options.seed, cases, self.baseline.as_slice());
        let hash = blake3::hash(&serde_json::to_vec(&question).unwrap_or_default());
        Path::new(RUNS_FOLDER).join(format!("bench-{game}-{:.8}", hash.to_hex()))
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
