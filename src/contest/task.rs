//! A task, and the one place where a match of it is put together.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::groups::Grading;
use super::package::PendingTiming;
use super::{Author, Cases, Presentation, Rivals, RuleGrid, TaskCase, TaskDescription, Tournament};
use crate::game::{Game, InputError, Objective, Rules, Seed, Verdict, check_seats, seat_count};
use crate::judge::{LoadedCase, TaskJudge};
use crate::play::{MatchSetup, Player, Worker, play};
use crate::program::{Entry, LazyProgram, Settings};
use crate::text::{plural, visible};
use crate::transcript::Record;

pub(crate) struct Task {
    pub name: String,
    pub game: Arc<dyn Game>,
    pub rules: RuleGrid,
    pub cases: Cases,
    pub scoring: Scoring,
    pub objective: Objective,
    /// Whom each entry meets, if its matches have several seats.
    pub rivals: Rivals,
    pub weight: f64,
    pub judge: TaskJudge,
    pub entries: Vec<TaskEntry>,
    /// The submissions that have come since the contest was sealed. They count on from `entries`.
    pub latecomers: boxcar::Vec<TaskEntry>,
    /// In an event, the description by which further submissions are read.
    pub(super) reception: Option<Box<TaskDescription>>,
    pub presentation: Presentation,
    /// Present if it has groups.
    pub grading: Option<Grading>,
    /// Present until the time limit of a package that sets none has been measured.
    pub timing: Option<PendingTiming>,
    pub measured_time: Option<Duration>,
}

/// An entry, with the terms on which it takes part in one task.
pub(crate) struct TaskEntry {
    pub program: LazyProgram,
    /// In place of the task's.
    pub rules: RuleGrid,
    pub settings: Settings,
    pub expect: Option<Expectation>,
    /// Known for a submission, and for any entry of a contest with a roster.
    pub author: Option<Author>,
    /// Its id, if it is a submission to an event.
    pub submission: Option<u32>,
}

impl TaskEntry {
    /// What was handed in.
    pub(crate) fn source(&self) -> &Entry {
        &self.program.entry
    }

    fn has_own_rules(&self) -> bool {
        self.rules != RuleGrid::default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scoring {
    Mean,
    Accepted,
    /// 1 if every case is accepted, and otherwise 0.
    Solved,
    Golf,
    /// The mean of each score as a share of the best on its case.
    Relative,
    /// The points that its groups give.
    Points,
    /// By the Elo ratings of a tournament.
    Rating,
}

impl Scoring {
    pub(crate) const NAMES: [&str; 6] =
        ["mean", "accepted", "golf", "solved", "relative", "rating"];
    pub(crate) const ALL: [Self; 6] =
        [Self::Mean, Self::Accepted, Self::Golf, Self::Solved, Self::Relative, Self::Rating];

    /// Scores that are minimised or read from a score line differ too much between cases to be added.
    pub(super) fn default_for(game: &dyn Game, rules: &Rules, objective: Objective) -> Self {
        if seat_count(game, rules) > 1 {
            return Self::Rating;
        }
        let has_score_line = game.judging(rules).score_line().is_some();
        if has_score_line || objective == Objective::Min { Self::Relative } else { Self::Mean }
    }
}

/// What an entry is meant to score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Expectation {
    /// Its first verdict that is not `accepted`, or `accepted` if there is none.
    Verdict(Verdict),
    /// Every verdict is permitted, and at least one is of those required.
    Among {
        permitted: Vec<Verdict>,
        required: Vec<Verdict>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        demands: Vec<Demand>,
    },
}

impl Expectation {
    pub(crate) fn demands(&self) -> &[Demand] {
        match self {
            Self::Verdict(_) => &[],
            Self::Among { demands, .. } => demands,
        }
    }
}

/// What a package asks of a submission besides its verdicts on all cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Demand {
    /// The graders give it one of these verdicts.
    Graded(Vec<Verdict>),
    /// It falls short of the best possible score.
    Partial,
    /// The score of a group, or with an empty name of the whole, is in this range.
    Score { group: String, range: [f64; 2] },
    /// Like [`Expectation::Among`], for the cases that a pattern matches.
    Cases { pattern: String, cases: Vec<usize>, permitted: Vec<Verdict>, required: Vec<Verdict> },
}

impl Task {
    /// The entry or the latecomer at a position.
    pub(crate) fn entry(&self, position: usize) -> &TaskEntry {
        self.entries
            .get(position)
            .unwrap_or_else(|| &self.latecomers[position - self.entries.len()])
    }

    /// Its entries and its judges.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(TaskEntry::source).chain(self.judge.entries())
    }

    /// Its judges and its generator.
    pub(super) fn organisers_programs(&self) -> impl Iterator<Item = &Entry> {
        self.judge.entries().chain(self.cases.generator())
    }

    /// The rules of its first case, for what all of its cases share.
    pub(crate) fn first_rules(&self) -> Result<Rules, InputError> {
        self.rules.rules(&*self.game, 0)
    }

    /// How its entries meet, unless each plays alone.
    pub(crate) fn tournament(&self) -> Result<Option<Tournament>, InputError> {
        let (game, rules) = (&*self.game, self.first_rules()?);
        let sizes = self.table_sizes()?;
        let (tournament, seats) = (Tournament::new(&sizes, self.rivals)?, sizes[0]);
        Err(InputError::new(match self.entries.iter().find(|entry| entry.has_own_rules()) {
            _ if seats == 1 && self.scoring == Scoring::Rating => {
                "scoring by rating is for a game with rivals".to_owned()
            }
            Some(entry) if seats > 1 => format!(
                "{} has rules of its own, but the seats of a match share theirs",
                entry.source().name
            ),
            _ => {
                sizes.iter().try_for_each(|&size| check_seats(game, &rules, size))?;
                return Ok(tournament);
            }
        }))
    }

    /// The seats of its matches. There are several numbers if the rule `seats` is mixed.
    fn table_sizes(&self) -> Result<Vec<usize>, InputError> {
        let (game, rules) = (&*self.game, self.first_rules()?);
        Ok(match self.rules.values_of("seats") {
            mixed @ [_, _, ..] if *game.seats(&rules).end() > 1 => {
                mixed.iter().map(|size| size.parse().unwrap_or(1)).collect()
            }
            _ => vec![seat_count(game, &rules)],
        })
    }

    /// Refuses fewer entries than a match has seats.
    pub(crate) fn check_filled_seats(&self) -> Result<(), InputError> {
        match self.table_sizes()?.into_iter().max().unwrap_or(1) {
            seats if self.entries.len() < seats => Err(InputError::new(format!(
                "a match has {seats} seats, and this is only {}; enter more",
                plural(self.entries.len(), "program")
            ))),
            _ => Ok(()),
        }
    }

    /// A notice, if it has too few entries for any match.
    pub(super) fn awaited_entries(&self) -> Option<String> {
        let name = visible(&self.name);
        match self.check_filled_seats().err()? {
            _ if self.entries.is_empty() => Some(format!("{name} has no entry yet")),
            shortage => Some(format!("{name} has no match yet: {shortage}")),
        }
    }

    /// Reads or makes one of its cases.
    pub(crate) fn case(&self, run_seed: &Seed, case: usize) -> Result<TaskCase, InputError> {
        self.inspect_case(run_seed, case, &mut |_| {})
    }

    /// Like [`case`](Self::case). `inspect` sees each file's very bytes: the case's, then its answer's.
    pub(crate) fn inspect_case(
        &self,
        run_seed: &Seed,
        case: usize,
        inspect: &mut dyn FnMut(&[u8]),
    ) -> Result<TaskCase, InputError> {
        let (game, seed) = (&*self.game, run_seed.derive(&self.name));
        let (file, turn) = (self.cases.files.get(case), self.cases.turn(case));
        let own = file.map(|file| file.rules.clone()).unwrap_or_default();
        let values = self.rules.in_turn(turn).with(&own);
        let rules = values.rules(game, 0)?;
        let mut loaded = match file {
            Some(file) => file.load((game, &rules), &seed, inspect)?,
            None => {
                let name = (turn + 1).to_string();
                let own_seed = seed.derive(&name);
                let mut rng = own_seed.rng().in_suite(&seed.derive("suite").to_string());
                let made = self.cases.suite_case(turn, (game, &rules), &mut rng)?;
                LoadedCase::new(name, made, &own_seed)
            }
        };
        loaded.properties.extend(self.mixed_values(case));
        Ok(TaskCase { label: loaded.name.clone(), loaded, rules: values, all_rules: rules })
    }

    /// The values that the rules with several values have in a case.
    pub(crate) fn mixed_values(&self, case: usize) -> Vec<(String, String)> {
        let mixed = self.rules.mixed();
        mixed
            .values(self.cases.turn(case))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    /// Plays one match of these entries, given by their positions, and writes its transcript.
    pub(crate) fn play(
        &self,
        worker: &mut Worker,
        entries: &[usize],
        case: &TaskCase,
        transcript: &mut dyn Write,
    ) -> io::Result<Record> {
        // Rivals play by the same rules, so an entry's own hold only where it plays alone.
        let own_rules = match entries {
            &[only] if self.entry(only).has_own_rules() => {
                let values = case.rules.with(&self.entry(only).rules);
                Some(values.rules(&*self.game, 0).map_err(io::Error::other)?)
            }
            _ => None,
        };
        let players = entries.iter().map(|&entry| self.entry(entry)).enumerate();
        let players = players
            .map(|(seat, entry)| Player::new(&entry.program, &entry.settings, seat, &case.label));
        let setup = MatchSetup {
            game: &*self.game,
            case: &case.loaded,
            rules: own_rules.as_ref().unwrap_or(&case.all_rules),
            judge: &self.judge,
            objective: self.objective,
            players: players.collect(),
        };
        play(worker, &setup, transcript)
    }
}
