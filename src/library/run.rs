//! Reads a run's results from Rust.

use std::path::{Path, PathBuf};

use super::PlayedSeat;
use crate::Error;
use crate::game::{Outcome, Verdict};
use crate::report::{Audience, Report, TaskReport};
use crate::run::{self, MatchResult};
use crate::score::{Overall, Rated, Standing};

/// The results of `grade` or `bench`, as their host sees them: with names, and with hidden cases.
///
/// ```no_run
/// let run = referee::Run::open("runs/referee")?;
/// for entry in &run.tasks()[0].standings {
///     println!("{:?} {} {:?}", entry.rank, entry.name, entry.score);
/// }
/// # Ok::<(), referee::Error>(())
/// ```
pub struct Run {
    stored: run::Run,
    tasks: Vec<TaskResult>,
    overall: Vec<EntrantResult>,
}

/// One task of a [`Run`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TaskResult {
    /// The task's name.
    pub name: String,
    /// The name of its game.
    pub game: String,
    /// Its entries, best first.
    pub standings: Vec<EntryResult>,
}

/// One entry in one task.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct EntryResult {
    /// The entry's name.
    pub name: String,
    /// From 1. An entry that is held or has unplayed matches has none, and its notes say why.
    pub rank: Option<usize>,
    /// The score of a ranked entry, by the task's `scoring`.
    pub score: Option<f64>,
    /// What the task adds to its entrant's overall points.
    pub points: f64,
    /// Its first verdict that is not `accepted`, or else that one. It has none until that is known.
    pub verdict: Option<Verdict>,
    /// How many cases it is to play.
    pub cases: usize,
    /// On how many of them all of its matches were accepted.
    pub accepted: usize,
    /// Present in a game with rivals, once it has played.
    pub rating: Option<Rating>,
    /// What the table of `referee report` says beside it.
    pub notes: Vec<String>,
}

/// How an entry did against its rivals.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Rating {
    /// Its Elo rating.
    pub elo: f64,
    /// The ends of the rating's 95% interval, if there are enough cases for one.
    pub interval: Option<[f64; 2]>,
    /// How often it ranked above a rival.
    pub wins: usize,
    /// How often it shared a rank with a rival.
    pub draws: usize,
    /// How often it ranked below a rival.
    pub losses: usize,
}

/// One row of the overall table: the entries of one name in all tasks.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct EntrantResult {
    /// The entrant's name.
    pub name: String,
    /// From 1.
    pub rank: Option<usize>,
    /// The sum of its points in all tasks.
    pub points: f64,
}

/// One match of a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GradedMatch {
    /// The name of its task.
    pub task: String,
    /// The name of its case.
    pub case: String,
    /// The name of its entry. With rivals, their names as `a v b`.
    pub entry: String,
    /// How it ended. With rivals, the message says who won.
    pub outcome: Outcome,
    /// Each seat's result. A `referee-error` has none.
    pub seats: Vec<PlayedSeat>,
    /// The file for [`Transcript::open`](crate::Transcript::open), if the run has kept one.
    pub transcript: Option<PathBuf>,
}

impl Run {
    /// Opens a run's folder, of this release or an earlier one. One that is still being played gives
    /// its results so far.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let stored = run::Run::open(folder.as_ref())?;
        let Report { tasks, overall, .. } = Report::new(&stored, Audience::Host)?;
        let entrant = |Overall { name, rank, points, .. }| EntrantResult { name, rank, points };
        let task = |TaskReport { name, game, entries, .. }| TaskResult {
            name,
            game,
            standings: entries.into_iter().map(EntryResult::of).collect(),
        };
        let (tasks, overall) = (tasks.into_iter().map(task), overall.into_iter().map(entrant));
        Ok(Self { tasks: tasks.collect(), overall: overall.collect(), stored })
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        &self.stored.path
    }

    /// Each task with its standings.
    pub fn tasks(&self) -> &[TaskResult] {
        &self.tasks
    }

    /// The entrants, best first.
    pub fn overall(&self) -> &[EntrantResult] {
        &self.overall
    }

    /// Every match that has a result. Each is read from the disk when it is asked for.
    pub fn matches(&self) -> impl Iterator<Item = Result<GradedMatch, Error>> {
        let run = &self.stored;
        run.plan.pairings().filter_map(|pairing| run.result_of(&pairing)).map(|summary| {
            let played = run.played(summary)?;
            let transcript = run.transcript(&played);
            Ok(GradedMatch::new(played, transcript))
        })
    }
}

impl EntryResult {
    fn of(row: Standing) -> Self {
        let rating = |Rated { elo, interval, tally, .. }: &Rated| {
            let (wins, draws, losses) = (tally.wins, tally.draws, tally.losses);
            Some(Rating { elo: (*elo)?, interval: *interval, wins, draws, losses })
        };
        Self {
            verdict: row.verdict(),
            rating: row.rated.as_ref().and_then(rating),
            name: row.name,
            rank: row.rank,
            score: row.score,
            points: row.points,
            cases: row.cases,
            accepted: row.accepted_cases,
            notes: row.notes,
        }
    }
}

impl GradedMatch {
    pub(super) fn new(played: MatchResult, transcript: Option<PathBuf>) -> Self {
        let MatchResult { task, case, entry, result, .. } = played;
        let rivals = result.ranked().iter().map(|seat| &*seat.name);
        let seats = PlayedSeat::all(&result, rivals.chain([&*entry]));
        Self { task, case, entry, outcome: result.outcome().clone(), seats, transcript }
    }
}
