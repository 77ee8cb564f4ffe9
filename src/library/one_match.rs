//! One match from Rust.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::Error;
use crate::contest::{Assignment, Description, Purpose, TypedTask, Work};
use crate::game::{Game, Outcome, Seed};
use crate::process::{Helper, Interrupt};
use crate::run::{CaseChoice, Input, MatchRequest, TranscriptPlace};

/// One program on one case, under the same sandbox and limits as `referee play`.
///
/// ```no_run
/// let games = referee::game::Games::builtin();
/// referee::init(&games);
/// let played = referee::Match::new(games.get("maze")?, "bot.py").seed(7).set("radius", 2).play()?;
/// println!("{}: {}", played.outcome.verdict, played.outcome.message);
/// # Ok::<(), referee::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Match {
    game: Arc<dyn Game>,
    typed: TypedTask,
    request: MatchRequest,
    helper: Option<PathBuf>,
}

/// How a [`Match`] went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Played {
    /// The verdict, its reason and the score.
    pub outcome: Outcome,
    /// The seed, which was drawn if none was set.
    pub seed: String,
    /// The CPU time of all the program's processes.
    pub cpu: Duration,
    /// The wall-clock time of the match.
    pub wall: Duration,
    /// The most resident memory that the program held.
    pub peak_memory_bytes: u64,
}

impl Match {
    /// `program` is a file, a folder, a command line or `builtin:NAME`.
    pub fn new(game: Arc<dyn Game>, program: impl AsRef<OsStr>) -> Self {
        let programs = vec![program.as_ref().to_string_lossy().into_owned()];
        let typed = TypedTask { programs, ..TypedTask::default() };
        Self { game, typed, request: MatchRequest::default(), helper: None }
    }

    /// Plays this case, as a file would hold it, in place of one made from the seed.
    pub fn case(mut self, contents: impl Into<Vec<u8>>) -> Self {
        self.request.case = CaseChoice::Given(Input::Bytes(contents.into()));
        self
    }

    /// Gives the `external` game the answer that goes with the [`case`](Self::case).
    pub fn expected(mut self, contents: impl Into<Vec<u8>>) -> Self {
        self.request.expected = Some(Input::Bytes(contents.into()));
        self
    }

    /// Sets the seed of the case: a number or any text.
    pub fn seed(mut self, seed: impl ToString) -> Self {
        self.request.seed = Some(Seed::new(seed.to_string()));
        self
    }

    /// Sets a rule, a limit or a task's setting by the name of its flag, as in `set("move-time", "200ms")`.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.typed.assignments.push(Assignment::typed(name, value));
        self
    }

    /// Writes the transcript to this file. Otherwise none is kept.
    pub fn transcript(mut self, path: impl Into<PathBuf>) -> Self {
        self.request.transcript = TranscriptPlace::File(path.into());
        self
    }

    /// Names a `referee` binary to start programs with, where `main` cannot call
    /// [`init`](crate::init), as in a test.
    ///
    /// For `builtin:NAME` to work, it must be a binary that has the game.
    pub fn helper(mut self, path: impl Into<PathBuf>) -> Self {
        self.helper = Some(path.into());
        self
    }

    /// Plays the match on this thread, which stays on one core until it is over.
    ///
    /// A failure of the referee during the match is the verdict `referee-error`.
    pub fn play(&self) -> Result<Played, Error> {
        let helper = Helper::named_or_this(self.helper.as_deref())?;
        let mut description = Description::new(self.game.name(), helper);
        self.typed.add_to(&mut description, self.game.clone(), Purpose::OneMatch)?;
        // A file that is no program may be a stranger's, so it gets a verdict.
        description.tasks[0].entries.iter_mut().for_each(|entry| entry.work = Work::Spelled);
        let single = self.request.clone().open(description, &drop)?;
        let (_, file) = single.create_transcript()?.unzip();
        let record = single.play(file.as_ref(), None, &Interrupt::default(), &drop)?;
        Ok(Played {
            outcome: record.outcome().clone(),
            seed: single.seed.to_string(),
            cpu: Duration::from_micros(record.deciding().usage.cpu_us),
            wall: Duration::from_micros(record.deciding().usage.wall_us),
            peak_memory_bytes: record.deciding().usage.peak_memory_bytes,
        })
    }
}
