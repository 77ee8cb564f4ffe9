//! Turns a contest into a plan, keying each case and each entry by all that its results depend on.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use super::Plan;
use super::event::Lineups;
use super::key::Key;
use super::plan::{BenchPlan, EntryPlan, FORMAT, FilePlan, TaskPlan, VERSION};
use super::store::place_of;
use super::versions::{program_of, tell_twins_apart};
use crate::contest::{Contest, Expectation, MOST_CASES, Scoring, Task, TaskEntry};
use crate::game::{
    Game, InputError, Objective, Scope, Seed, Style, has_own_rules, seat_count, style_under,
};
use crate::process::{Sandbox, largest_stack, map_on_all_cores};

/// A plan, and what reading its cases had to say.
pub(crate) struct Planned {
    pub plan: Plan,
    pub notices: Vec<String>,
    /// Whether the seed has a say in any case.
    pub is_seeded: bool,
}

impl Contest {
    /// Reads every case's file, so that a bad one fails before the first match.
    pub(crate) fn plan(
        &self,
        seed: &Seed,
        bench: Option<BenchPlan>,
    ) -> Result<Planned, InputError> {
        self.check_size()?;
        let plan = Plan {
            format: FORMAT.to_owned(),
            version: VERSION,
            referee: env!("CARGO_PKG_VERSION").to_owned(),
            name: self.name.clone(),
            seed: seed.clone(),
            drawn_seed: None,
            tasks: Vec::new(),
            class: self.class.clone(),
            event: None,
            bench,
            shard: None,
            played: 0,
            reused: 0,
            history: Vec::new(),
        };
        let mut planned = Planned { plan, notices: self.notices.clone(), is_seeded: false };
        let entries = self.tasks.iter().flat_map(|task| &task.entries);
        let shortfalls = entries.flat_map(|entry| entry.settings.limits.shortfalls());
        planned.notices.extend(shortfalls.collect::<std::collections::BTreeSet<_>>());
        for task in &self.tasks {
            let game = &*task.game;
            let tournament =
                task.tournament().map_err(|error| error.in_file(format!("task {}", task.name)))?;
            let (cases, mut files) = (Vec::from_iter(0..task.cases.files.len()), Vec::new());
            for read in map_on_all_cores(&cases, |&case| read_case(task, case, seed)) {
                let ReadCase { plan, notices, is_seeded } = read?;
                files.push(plan);
                planned.notices.extend(notices);
                planned.is_seeded |= is_seeded;
            }
            if task.cases.of_suite() > 0 {
                task.case(seed, task.cases.files.len())
                    .map_err(|error| error.in_file(format!("task {}", task.name)))?;
                planned.is_seeded = true;
            }
            // A mixed rule of any scope shifts the turns of the others.
            let making = task
                .rules
                .within(game, &[Scope::Generate, Scope::Suite, Scope::Case])
                .with(&task.rules.mixed());
            // In a tournament a seat's score is the share of its rivals that it beat.
            let (objective, range) = match tournament {
                Some(_) => (Objective::Max, 0.0..=1.0),
                None => (task.objective, game.score_range(&task.first_rules()?)),
            };
            let judges = self.judges_of(task);
            let version = version_of(game)?;
            let generated_key = Key::of(&(game.name(), seed.derive(&task.name), making));
            let generated_key = game
                .suite_version(&task.first_rules()?)
                .map_or(generated_key, |suite| generated_key.and(suite.as_bytes()));
            planned.plan.tasks.push(TaskPlan {
                name: task.name.clone(),
                game: game.name().to_owned(),
                rules: task.rules.clone(),
                scoring: task.scoring,
                objective,
                tournament,
                listed: BTreeMap::new(),
                lineups: tournament.filter(|_| self.event.is_some()).map(|_| Lineups::default()),
                counts: task.presentation.counts.filter(|_| self.event.is_some()),
                stops_at_failure: self.event.is_some()
                    && tournament.is_none()
                    && matches!(task.scoring, Scoring::Solved | Scoring::Golf),
                has_public_cases: task.presentation.has_public_cases,
                matches_per_case: OnceLock::new(),
                range: [*range.start(), *range.end()].map(|end| end.is_finite().then_some(end)),
                terms: Some(Key::of(&(version, &judges, task.rules.within(game, &[Scope::Play])))),
                validator: task.judge.kind.terms(),
                weight: task.weight,
                bonuses: game.bonuses().to_vec(),
                varying_detail: game.varying_detail().map(str::to_owned),
                files,
                groups: task.grading.as_ref().map(|grading| grading.root.clone()),
                generated: task.cases.of_suite().min(MOST_CASES) as u32,
                sources: task
                    .programs()
                    .map(|program| {
                        place_of(&task.name, program).map_err(|error| {
                            InputError::unreadable(error).in_file(&program.spelling)
                        })
                    })
                    .collect::<Result<_, _>>()?,
                generated_key,
                entries: task
                    .entries
                    .iter()
                    .map(|entry| {
                        self.entry(task, entry, (version, &judges), planned.plan.bench.as_ref())
                    })
                    .collect::<Result<_, _>>()?,
            });
        }
        planned.plan.tasks.iter_mut().for_each(|task| tell_twins_apart(&mut task.entries));
        planned.notices.extend(self.builder.partly_tracked());
        Ok(planned)
    }

    fn judges_of(&self, task: &Task) -> Vec<String> {
        task.judge.entries().map(|judge| self.builder.fingerprint(judge)).collect()
    }

    /// Keys a submission that has come since the plan was made.
    pub(super) fn plan_latecomer(
        &self,
        task: &Task,
        entered: &TaskEntry,
    ) -> Result<EntryPlan, InputError> {
        self.entry(task, entered, (version_of(&*task.game)?, &self.judges_of(task)), None)
    }

    fn entry(
        &self,
        task: &Task,
        entered: &TaskEntry,
        (version, judges): (&str, &[String]),
        bench: Option<&BenchPlan>,
    ) -> Result<EntryPlan, InputError> {
        let (game, entry, settings) = (&*task.game, entered.source(), &entered.settings);
        let rules = task.rules.with(&entered.rules).rules(game, 0)?;
        let style = style_under(game, &rules);
        // A limit that cannot bear on a match must not make it stale.
        let mut limits = settings.limits.clone();
        limits.stack = limits.stack.min(largest_stack());
        if style == Style::Puzzle {
            (limits.start_time, limits.move_time, limits.line) =
                (Duration::ZERO, Duration::ZERO, 0);
        } else if has_own_rules(game) {
            limits.ignore_exit_code = false;
        }
        let allow_read: Vec<String> =
            settings.allow_read.iter().map(|path| path.to_string_lossy().into()).collect();
        // An earlier version has the key that it had under its program's name, and so its results.
        let is_earlier_version = bench.is_some_and(|bench| bench.versions.contains(&entry.name));
        let name = if is_earlier_version { program_of(&entry.name) } else { &entry.name };
        let key = Key::of(&(
            (env!("CARGO_PKG_VERSION"), &task.name, game.name(), version, name),
            self.builder.fingerprint(entry),
            task.rules.with(&entered.rules).within(game, &[Scope::Play]),
            (limits, settings.sandbox == Sandbox::Off, settings.player_seed),
            (&allow_read, self.builder.opened_hashes(&settings.allow_read)),
            entry.is_built().then_some(self.builder.build_limits()),
            (!judges.is_empty()).then_some((judges, settings.judge_time)),
        ));
        let key = task.judge.kind.terms().map_or(key, |terms| key.with(Key::of(&terms)));
        // The same files can be submitted twice, and each time is judged, or left out, by itself.
        let key = entered.submission.map_or(key, |id| key.and(&id.to_le_bytes()));
        let size = if task.scoring == Scoring::Golf { entry.golf_size() } else { Ok(None) };
        let is_of_package = matches!(entered.expect, Some(Expectation::Among { .. }));
        let has_fixed_limit =
            !settings.limits.no_time_limits && settings.limits.increment.is_zero();
        let is_timed = (is_of_package || bench.is_some()) && has_fixed_limit;
        Ok(EntryPlan {
            name: entry.name.clone(),
            given: entry.spelling.clone(),
            key,
            hash: entry.hash.clone(),
            language: entry.language_name().map(str::to_owned),
            size: size.map_err(|error| InputError::unreadable(error).in_file(&entry.spelling))?,
            expect: entered.expect.clone(),
            time_limit_us: is_timed.then_some(settings.limits.time.as_micros() as u64),
            author: entered.author.clone(),
            unusable: entry.why_unusable().map(str::to_owned),
            notes: entry.notes.clone(),
            code_hash: entry.code_hash(&self.builder.languages),
            is_warm: entry.is_warm,
            is_baseline: false,
            is_earlier_version,
            lot: (seat_count(game, &rules) > 1).then(|| Key::of(&entry.name)),
            allow_read,
            included: entry.reading.include.clone(),
            submission: entered.submission,
        })
    }
}

/// A game that declares no version has the hash of this binary.
fn version_of(game: &dyn Game) -> Result<&'static str, InputError> {
    static BINARY: OnceLock<String> = OnceLock::new();
    if let Some(version) = game.version().or(BINARY.get().map(String::as_str)) {
        return Ok(version);
    }
    let hash = || {
        io::Result::Ok(
            blake3::Hasher::new().update_reader(File::open("/proc/self/exe")?)?.finalize(),
        )
    };
    let hash = hash().map_err(|error| InputError::unreadable(error).in_file("this binary"))?;
    Ok(BINARY.get_or_init(|| hash.to_string()))
}

/// One case's share of [`Planned`].
struct ReadCase {
    plan: FilePlan,
    notices: Vec<String>,
    is_seeded: bool,
}

fn read_case(task: &Task, case: usize, seed: &Seed) -> Result<ReadCase, InputError> {
    let (game, file) = (&*task.game, &task.cases.files[case]);
    let mut hashes = Vec::new();
    let ready =
        task.inspect_case(seed, case, &mut |bytes| hashes.push(blake3::hash(bytes).to_string()))?;
    let problem = ready.loaded.playable(game, &ready.all_rules)?;
    task.judge.can_judge(&problem)?;
    let notices = problem.notices.iter().map(|notice| format!("{}: {notice}", file.name)).collect();
    let contents = [Some(&*problem.text), problem.expected.as_deref()]
        .map(|bytes| bytes.map(|bytes| blake3::hash(bytes).to_string()));
    let rules = (task.rules.within(game, &[Scope::Case]), task.mixed_values(case), &file.rules);
    // A game's own case holds all that its seed decided, but a judge may make more of the seed.
    let seed = problem.seed.filter(|_| !has_own_rules(game));
    let plan = FilePlan {
        name: file.name.clone(),
        key: seed.iter().fold(Key::of(&(&file.name, contents, rules)), |key, seed| {
            key.and(seed.to_string().as_bytes())
        }),
        hashes,
        seed: file.seed,
        is_sample: file.is_sample,
    };
    Ok(ReadCase { plan, notices, is_seeded: problem.is_seeded })
}
