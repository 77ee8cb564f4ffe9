//! Grades a contest from Rust.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::{GradedMatch, Run};
use crate::Error;
use crate::contest::Assignment;
use crate::game::{Games, Seed};
use crate::process::{Helper, Interrupt, usable_cores};
use crate::report::{Audience, Report, save_page};
use crate::run::runner::play_to_end;
use crate::run::{Grade, RunOptions};

/// A contest file or a problem package, to be graded as `referee grade` does.
///
/// ```no_run
/// let games = referee::game::Games::builtin();
/// referee::init(&games);
/// let run = referee::Contest::open(&games, "referee.toml")?.set("time", "2s").grade(|_| {})?;
/// for entrant in run.overall() {
///     println!("{}: {}", entrant.name, entrant.points);
/// }
/// # Ok::<(), referee::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Contest {
    games: Games,
    grade: Grade,
    options: RunOptions,
}

/// What happens while a [`Contest`] is graded.
#[derive(Debug)]
#[non_exhaustive]
pub enum GradeEvent {
    /// Something is odd, though no error. The command prints these as notes.
    Notice(String),
    /// The contest has been read.
    #[non_exhaustive]
    Started {
        /// How many matches will be played. The results of the others are reused.
        matches: usize,
    },
    /// A match has ended, and its result is stored.
    Played(Box<GradedMatch>),
}

impl Contest {
    /// `path` is a contest file, a folder with a `referee.toml`, or a problem package.
    ///
    /// It is an error if that cannot be read. The values of rules and limits, and the programs, are
    /// checked by [`grade`](Self::grade).
    pub fn open(games: &Games, path: impl Into<PathBuf>) -> Result<Self, Error> {
        let grade = Grade { contest: Some(path.into()), ..Grade::default() };
        // Describing starts no program, so any binary will do as the helper.
        let helper = Helper::named_or_this(Some(Path::new("/proc/self/exe")))?;
        grade.location().describe(games, (None, &[]), helper)?;
        let options = RunOptions { jobs: usable_cores(), ..RunOptions::default() };
        Ok(Self { games: games.clone(), grade, options })
    }

    /// Sets a rule, a limit or a task's setting by the name of its flag, for every task in which it
    /// has a meaning. It outranks the contest file.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.grade.assignments.push(Assignment::typed(name, value));
        self
    }

    /// Sets the seed of the cases, in place of the contest's own or a drawn one.
    pub fn seed(mut self, seed: impl ToString) -> Self {
        self.options.seed = Some(Seed::new(seed.to_string()));
        self
    }

    /// Sets how many matches are played at once, which is otherwise the number of cores.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.options.jobs = jobs.max(1);
        self
    }

    /// Sets the run's folder, which is otherwise under `runs/`.
    pub fn run_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.folder = Some(folder.into());
        self
    }

    /// Names a `referee` binary to start programs with, as [`Match::helper`](crate::Match::helper) does.
    pub fn helper(mut self, path: impl Into<PathBuf>) -> Self {
        self.grade.helper = Some(path.into());
        self
    }

    /// Reads the contest anew, and plays what its run lacks or what has changed.
    ///
    /// It blocks, and calls `observe` on this thread. From async code, call it on a thread of its own.
    pub fn grade(&self, observe: impl FnMut(GradeEvent)) -> Result<Run, Error> {
        let (observe, interrupt) = (RefCell::new(observe), Interrupt::default());
        let tell = |event| observe.borrow_mut()(event);
        let notify = |notice| tell(GradeEvent::Notice(notice));
        let session = self.grade.open(&self.games, &self.options, &interrupt, &notify)?;
        tell(GradeEvent::Started { matches: session.left().len() });
        let folder = session.run.path.clone();
        let session = play_to_end(session, self.options.jobs, &interrupt, |played| {
            let Some(played) = played else { return };
            let transcript = played.transcript.as_ref().map(|stored| folder.join(&stored.path));
            tell(GradeEvent::Played(GradedMatch::new(played, transcript).into()));
        })?;
        let run = session.close(&interrupt)?;
        // The results are safe in the journal, so they are worth having without a page.
        if let Err(error) = save_page(&Report::new(&run, Audience::Host)?, &self.games) {
            notify(error.to_string());
        }
        // Opened anew, since a session keeps its folder locked against other writers.
        Run::open(&run.path)
    }
}
