//! Makes a run of the programs that `bench` is given.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::baseline::{CountedCases, open_baseline, played_cases};
use super::plan::BenchPlan;
use super::session::Request;
use super::versions::{BestVersion, VersionCount, Versions, split_version};
use super::{Notify, Run, RunOptions, Session, StartUps};
use crate::Error;
use crate::contest::{
    Class, Description, Location, Purpose, RUNS_FOLDER, Rivals, Task, TaskDescription, TypedTask,
};
use crate::game::{Games, InputError, Seed, has_own_rules};
use crate::process::Interrupt;
use crate::text::{file_name, quote};

pub(crate) struct Bench {
    pub typed: TypedTask,
    pub baseline: Option<PathBuf>,
    pub counted_cases: CountedCases,
    pub comparing: BenchPlan,
    /// Whether other machines will play parts of it.
    pub is_spread: bool,
    pub is_tolerance_in_elo: bool,
    pub is_warm: bool,
    pub versions: VersionCount,
    pub best_version: BestVersion,
    /// The matches for each entry, if it is a league.
    pub league: Option<usize>,
}

impl Bench {
    /// Also returns how long its cold Python programs take to start.
    pub(crate) fn open(
        mut self,
        games: &Games,
        options: &RunOptions,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<(Session, StartUps), Error> {
        let (mut description, folder, baseline) = self.describe(games, options)?;
        let words = &self.typed.programs;
        if self.versions.0 > 0 || words.iter().any(|word| split_version(word).is_some()) {
            // Which versions are earlier ones depends on today's sources, which only sealing reads.
            let present = self.describe(games, options)?.0.seal()?;
            let kept_in = options.part_of.as_ref().unwrap_or(&folder);
            let versions = Versions::open(kept_in, &present.tasks[0], self.best_version)?;
            self.comparing.versions = versions.enter(&mut description, words, self.versions)?;
        }
        let mut contest = description.seal()?;
        let task = &mut contest.tasks[0];
        task.rivals = self.league.map_or(task.rivals, Rivals::League);
        self.check(task)?;
        check_properties(&contest.tasks[0], &self.comparing.by)?;
        let mut contest = contest.settle_time_limits(&folder, options, interrupt, notify)?;
        // A benchmark has no standings to show the entries' notes in.
        contest.notices.extend(Vec::from_iter(contest.notes()));
        let start_ups = StartUps::try_each(&mut contest, self.is_warm, interrupt, notify);
        let request =
            Request { contest, folder, bench: Some(self.comparing), baseline, event: None };
        Ok((Session::open(request, options, interrupt, notify)?, start_ups))
    }

    /// Describes all but the earlier versions, and gives the run's folder and the baseline too.
    fn describe(
        &self,
        games: &Games,
        options: &RunOptions,
    ) -> Result<(Description, PathBuf, Option<Run>), Error> {
        let is_open_ended = self.comparing.until_decided;
        let purpose = if is_open_ended { Purpose::OpenEnded } else { Purpose::Benchmark };
        let typed = TypedTask {
            task: self.task_name(options)?,
            programs: self.programs(),
            ..self.typed.clone()
        };
        let mut description = typed.describe(games, purpose)?;
        let folder = options.folder_or(self.default_folder(&description.tasks[0], options)?);
        leave_out_marking(&mut description);
        if typed.programs.is_empty() && !self.typed.programs.is_empty() {
            // Only versions are named, so the task's own entries do not play.
            description.players = Some(Vec::new());
        }
        let task = &mut description.tasks[0];
        if let Some(each) = self.league.filter(|_| task.files.is_empty()) {
            // Two entries meet only once on each case.
            task.defaults.task_settings.cases = Some(purpose.default_cases().max(each as u64));
        }
        let baseline =
            self.baseline.as_ref().map(|path| open_baseline(path, &*task.game)).transpose()?;
        if let Some(baseline) = &baseline {
            description.inputs.extend(task.files.iter().flat_map(|file| file.paths()));
            description.seed = Some(baseline.plan.seed.clone());
            self.inherit(task, baseline)?;
        }
        description.name = format!("Benchmark of {}", task.name);
        description.inputs.extend(self.baseline.clone());
        description.outputs.extend(options.part_of.iter().chain([&folder]).cloned());
        Ok((description, folder, baseline))
    }

    /// The typed programs, less those that are earlier versions.
    fn programs(&self) -> Vec<String> {
        self.typed.programs.iter().filter(|word| split_version(word).is_none()).cloned().collect()
    }

    /// With a game, `--task` only narrows the run, as it does for `grade`.
    fn task_name(&self, options: &RunOptions) -> Result<Option<String>, InputError> {
        match &options.filter.tasks[..] {
            [_, _, ..] => Err(InputError::new("bench plays one task; give --task once")),
            names => Ok(names.first().cloned()),
        }
    }

    fn check(&self, task: &Task) -> Result<(), InputError> {
        Err(InputError::new(match task.entries.len() {
            0 => format!("{} has no entry yet; name a program", quote(&task.name)),
            1 if self.comparing.until_decided && self.baseline.is_none() => {
                "--until-decided needs two programs, or a --baseline".to_owned()
            }
            _ if self.is_tolerance_in_elo && task.tournament()?.is_none() => {
                "Elo is for a game with rivals; give --tolerance as a score, such as 0.02"
                    .to_owned()
            }
            _ if task.timing.is_some() && self.is_spread => {
                "the package sets no time limit, and all shards must have the same one; give --time"
                    .to_owned()
            }
            _ => return task.check_filled_seats(),
        }))
    }

    /// A baseline lends its cases, and its rules and scoring are the defaults.
    fn inherit(&self, task: &mut TaskDescription, baseline: &Run) -> Result<(), InputError> {
        let earlier = &baseline.plan.tasks[0];
        // A run's folder is only ever read: the judges that it names must be named again.
        if has_own_rules(&*task.game) {
            task.defaults.rules = earlier.rules.without_retired(&*task.game);
        }
        task.files = baseline.kept_cases();
        task.written.retain(|given| !["cases", "seeds", "generator"].contains(&&*given.name));
        let defaults = &mut task.defaults.task_settings;
        defaults.cases = Some(played_cases(baseline, self.counted_cases)?);
        (defaults.objective, defaults.scoring) = (Some(earlier.objective), Some(earlier.scoring));
        defaults.rivals = earlier.tournament.map(|tournament| tournament.rivals);
        Ok(())
    }

    /// A contest's task has one folder. Otherwise the same programs, rules and seed lead to the same
    /// folder, whatever the cases.
    fn default_folder(
        &self,
        task: &TaskDescription,
        options: &RunOptions,
    ) -> Result<PathBuf, InputError> {
        let TypedTask { game, assignments, config, .. } = &self.typed;
        if game.is_none() {
            let graded = Location(config.as_deref()).run_folder()?;
            return Ok(graded.with_file_name(format!("bench-{}", file_name(&task.name))));
        }
        let rules = assignments.iter().filter(|given| given.is_rule());
        let mut rules = Vec::from_iter(rules.map(|given| (&given.name, &given.words[0])));
        rules.sort();
        // The empty list stays in the hash, so that runs on made cases keep their folders.
        let question = (self.programs(), rules, &options.seed, [(); 0], self.baseline.as_slice());
        let hash = blake3::hash(&serde_json::to_vec(&question).unwrap_or_default());
        Ok(Path::new(RUNS_FOLDER).join(format!("bench-{}-{:.8}", task.name, hash.to_hex())))
    }
}

/// A benchmark compares programs, so it has no people and expects no verdict.
fn leave_out_marking(description: &mut Description) {
    description.class = Class::default();
    for entry in &mut description.tasks[0].entries {
        (entry.author, entry.expect) = (None, None);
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
