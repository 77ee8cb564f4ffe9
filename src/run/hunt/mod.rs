//! Searches for a case that a program fails, and shrinks it.

mod search;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::search::Search;
use super::runner::play_to_end;
use super::schedule::{Finished, SharedCase, shared_case};
use super::single::seat_all_entries;
use super::{Notify, try_sandbox};
use crate::Error;
use crate::contest::{Assignment, Contest, Purpose, RuleGrid, Task, TaskCase, TypedTask};
use crate::game::{Games, Rule, Scope, Seed, Verdict, has_own_rules};
use crate::judge::LoadedCase;
use crate::process::Interrupt;
use crate::text::{create, create_numbered, plural, refuse_to_overwrite};
use crate::transcript::{Fault, Record};

/// How often shrinking says how far it is. Each try of a case that times out takes the whole limit.
const NOTICE_PERIOD: Duration = Duration::from_secs(5);

pub(crate) struct HuntRequest {
    pub typed: TypedTask,
    /// Without one, a seed is drawn.
    pub seed: Option<Seed>,
    pub jobs: usize,
    /// Where the case is saved, in place of a new file here.
    pub output: Option<PathBuf>,
}

pub(crate) struct Hunt {
    request: HuntRequest,
    /// It has one task, whose entries play each match.
    contest: Arc<Contest>,
    pub seed: Seed,
    interrupt: Interrupt,
}

pub(crate) struct Failure {
    /// The position of the case that first failed, from 0.
    pub index: usize,
    pub case: TaskCase,
    pub record: Record,
    /// How often the case has been made simpler.
    pub steps: u64,
}

/// What a search found.
pub(crate) struct Found {
    pub failure: Option<Failure>,
    /// The name and the score of the accepted case with the worst score, unless all scored alike.
    pub worst: Option<(String, f64)>,
}

impl HuntRequest {
    pub(crate) fn open(
        self,
        games: &Games,
        interrupt: Interrupt,
        notify: Notify<'_>,
    ) -> Result<Hunt, Error> {
        let mut description = self.typed.describe(games, Purpose::Search)?;
        seat_all_entries(&mut description)?;
        let mut contest = description.seal()?;
        if let Some(file) = &self.output {
            let program = contest.tasks[0].entries[0].source().files();
            refuse_to_overwrite(file, program, "the case would overwrite the program")?;
        }
        let seed = self.seed.clone().unwrap_or_else(Seed::draw);
        if self.seed.is_none() {
            notify(format!("drew --seed {seed}"));
        }
        try_sandbox(&contest, &interrupt, notify)?;
        contest.make_cases(&seed, self.jobs, &interrupt)?;
        Ok(Hunt { request: self, contest: Arc::new(contest), seed, interrupt })
    }
}

impl Hunt {
    pub(crate) fn task(&self) -> &Task {
        &self.contest.tasks[0]
    }

    /// The first of the task's cases that fails. `observe` is told of each that does not, and is
    /// called with `false` now and then.
    pub(crate) fn search(&self, observe: impl FnMut(bool)) -> Result<Found, Error> {
        let (contest, seed) = (self.contest.clone(), self.seed.clone());
        let cases = (0..self.task().cases.count()).map(move |case| {
            let (contest, seed) = (contest.clone(), seed.clone());
            shared_case(move || contest.tasks[0].case(&seed, case))
        });
        self.first_failure(Box::new(cases), false, observe)
    }

    /// Makes a failure's case simpler for as long as it still fails.
    pub(crate) fn shrink(
        &self,
        mut failure: Failure,
        notify: Notify<'_>,
    ) -> Result<Failure, Error> {
        let mut last_notice = Instant::now();
        while let Some(simpler) = self.simpler(&failure)? {
            failure = Failure { index: failure.index, steps: failure.steps + 1, ..simpler };
            if last_notice.elapsed() > NOTICE_PERIOD {
                let size = plural(failure.case.loaded.text.len(), "byte");
                notify(format!("still shrinking: {size} after {}", plural(failure.steps, "step")));
                last_notice = Instant::now();
            }
        }
        Ok(failure)
    }

    /// Writes a case to a file, with its answer beside it, and returns the file.
    pub(crate) fn save(&self, case: &LoadedCase, notify: Notify<'_>) -> Result<PathBuf, Error> {
        let stem =
            format!("hunt-{}-{}", self.task().game.name(), self.task().entries[0].source().name);
        let (path, mut file) = match &self.request.output {
            Some(path) => (path.clone(), create(path)?),
            None => create_numbered(Path::new(""), &stem, "txt")?,
        };
        file.write_all(&case.text)?;
        if let Some(answer) = &case.expected {
            let beside = path.with_extension("ans");
            File::create_new(&beside).and_then(|mut file| file.write_all(answer)).unwrap_or_else(
                |error| notify(format!("cannot write {}: {error}", beside.display())),
            );
        }
        Ok(path)
    }

    /// The flags with which `play` repeats a failure on the `saved` case.
    pub(crate) fn repetition(&self, failure: &Failure, saved: &Path) -> Vec<Assignment> {
        let (task, typed) = (self.task(), &self.request.typed.assignments);
        let player_seed = task.entries[0].settings.player_seed_for(&failure.case.label);
        let mut flags = vec![
            Assignment::typed("case", saved.display()),
            Assignment::typed("player-seed", player_seed),
        ];
        let of_file = task.cases.files.get(failure.index).and_then(|file| file.seed);
        match of_file.filter(|_| failure.steps == 0) {
            Some(seed) => flags.push(Assignment::typed("seed", seed)),
            // A contest's own rules may draw a part of the case, such as its start.
            None if self.is_of_contest() => flags.push(Assignment::typed("seed", &self.seed)),
            None => {}
        }
        // A contest's paths start from its own folder, so its judge cannot be typed as it is written.
        let has_contests_judge = self.is_of_contest() && !has_own_rules(&*task.game);
        let is_typed = |name: &str| typed.iter().any(|given| given.name == name);
        let rules = self.repeatable_rules(&failure.case).without(&task.entries[0].rules);
        let rules = rules.values(0).filter(|(name, _)| !has_contests_judge || is_typed(name));
        flags.extend(rules.map(|(name, value)| Assignment::typed(name, value)));
        let is_spent = |name: &str| ["player-seed", "cases", "seeds", "generator"].contains(&name);
        flags.extend(
            typed.iter().filter(|given| !given.is_rule() && !is_spent(&given.name)).cloned(),
        );
        flags
    }

    fn is_of_contest(&self) -> bool {
        !self.request.typed.entries.is_empty()
    }

    /// The first case that is one step simpler and still fails.
    fn simpler(&self, failure: &Failure) -> Result<Option<Failure>, Error> {
        let (game, seed) = (self.task().game.clone(), self.seed.clone());
        // `play` will apply a contest's rules to the saved case, whatever is typed.
        let standing =
            if self.is_of_contest() { self.task().rules.in_turn(0) } else { RuleGrid::default() };
        let values = standing.with(&self.repeatable_rules(&failure.case));
        let (rules, before) = (values.rules(&*game, 0)?, Arc::new(failure.case.clone()));
        let texts = game.simpler(&before.loaded.as_text(), &rules);
        let cases = texts.map(move |text| {
            let (game, seed, before) = (game.clone(), seed.clone(), before.clone());
            let (values, rules) = (values.clone(), rules.clone());
            shared_case(move || {
                // Read as a file, just as the saved case will be.
                let name = before.loaded.name.clone();
                let loaded = LoadedCase::parse(&*game, &rules, &seed, name, text.into())?;
                if loaded.text == before.loaded.text {
                    return Err(crate::game::InputError::new("it is no simpler"));
                }
                let loaded = loaded.playable(&*game, &rules)?;
                Ok(TaskCase {
                    loaded,
                    rules: values,
                    all_rules: rules,
                    label: before.label.clone(),
                })
            })
        });
        Ok(self.first_failure(Box::new(cases), true, drop)?.failure)
    }

    /// The rules that were given and still bear on a case once it is made.
    fn repeatable_rules(&self, case: &TaskCase) -> RuleGrid {
        let bears = |&(name, value): &(&str, &str)| {
            Rule::find(&*self.task().game, name).is_ok_and(|rule| match rule.scope {
                // A case's text has absorbed such a rule as the start; a switch changes what it means.
                Scope::Case => value == "true",
                scope => scope == Scope::Play,
            })
        };
        case.rules.values(0).filter(bears).collect()
    }

    fn first_failure(
        &self,
        cases: Box<dyn Iterator<Item = SharedCase> + Send>,
        skips_bad_cases: bool,
        mut observe: impl FnMut(bool),
    ) -> Result<Found, Error> {
        let contest = self.contest.clone();
        let search = Search {
            contest,
            cases: cases.enumerate(),
            skips_bad_cases,
            first: None,
            worst: None,
            scores_vary: false,
        };
        let search = play_to_end(search, self.request.jobs, &self.interrupt, |news| {
            observe(news == Some(true))
        })?;
        let worst =
            search.worst.filter(|_| search.scores_vary).map(|(_, name, score)| (name, score));
        let Some(Finished { job, record, .. }) = search.first else {
            return Ok(Found { failure: None, worst });
        };
        let case = (**job.case).clone()?;
        match record.outcome().verdict {
            Verdict::RefereeError => {
                // A case that breaks the game or the judge is a find too.
                let mut message = record.outcome().message.clone();
                if matches!(record.deciding().fault, Some(Fault::Judge { .. })) {
                    message += &match self.save(&case.loaded, &|_| {}) {
                        Ok(path) => format!("\nthe case is saved as {}", path.display()),
                        Err(error) => format!("\nthe case could not be saved: {error}"),
                    };
                }
                Err(io::Error::other(message).into())
            }
            _ => Ok(Found {
                failure: Some(Failure { index: job.ticket, case, record, steps: 0 }),
                worst,
            }),
        }
    }
}
