//! One match from Rust.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use super::Played;
use crate::Error;
use crate::contest::{Assignment, Description, Purpose, TypedTask, Work};
use crate::game::{Game, Seed};
use crate::process::{Helper, Interrupt};
use crate::run::{CaseChoice, Input, MatchRequest, TranscriptPlace};

/// One program on one case, alone or against rivals, under the same sandbox and limits as `referee play`.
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

impl Match {
    /// `program` is a file, a folder, a command line or `builtin:NAME`.
    pub fn new(game: Arc<dyn Game>, program: impl AsRef<OsStr>) -> Self {
        let (typed, request) = Default::default();
        Self { game, typed, request, helper: None }.rival(program)
    }

    /// Gives the next seat to another program, in a game with rivals.
    pub fn rival(mut self, program: impl AsRef<OsStr>) -> Self {
        self.typed.programs.push(program.as_ref().to_string_lossy().into_owned());
        self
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
        let names = single.task().entries.iter().map(|entry| &*entry.source().name);
        Ok(Played::new(&record, names, single.seed.to_string()))
    }
}
