//! One match from Rust.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{MatchSetup, Player, Room, Worker};
use crate::Error;
use crate::game::{Game, InputError, Objective, Outcome, Rules, Seed, has_own_rules, style_under};
use crate::judge::{LoadedCase, TaskJudge};
use crate::process::{Helper, Interrupt};
use crate::program::{Entry, LazyProgram, Settings, SourceOptions};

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
    program: String,
    case: Option<Vec<u8>>,
    expected: Option<Vec<u8>>,
    seed: Option<Seed>,
    values: Vec<(String, String)>,
    transcript: Option<PathBuf>,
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
        Self {
            game,
            program: program.as_ref().to_string_lossy().into_owned(),
            case: None,
            expected: None,
            seed: None,
            values: Vec::new(),
            transcript: None,
            helper: None,
        }
    }

    /// Plays this case, as a file would hold it, in place of one made from the seed.
    pub fn case(mut self, contents: impl Into<Vec<u8>>) -> Self {
        self.case = Some(contents.into());
        self
    }

    /// Gives the `external` game the answer that goes with the [`case`](Self::case).
    pub fn expected(mut self, contents: impl Into<Vec<u8>>) -> Self {
        self.expected = Some(contents.into());
        self
    }

    /// Sets the seed of the case: a number or any text.
    pub fn seed(mut self, seed: impl ToString) -> Self {
        self.seed = Some(Seed::new(seed.to_string()));
        self
    }

    /// Sets a rule or a limit by the name of its flag, as in `set("move-time", "200ms")`.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.values.push((name.to_owned(), value.to_string()));
        self
    }

    /// Writes the transcript to this file. Otherwise none is kept.
    pub fn transcript(mut self, path: impl Into<PathBuf>) -> Self {
        self.transcript = Some(path.into());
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
        let (game, here) = (&*self.game, Path::new(""));
        let values = self.values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let is_setting = Settings::knows;
        let rules = Rules::new(game, values.clone().filter(|(name, _)| !is_setting(name)))?;
        let mut settings = Settings::new(style_under(game, &rules));
        for (name, value) in values.filter(|(name, _)| is_setting(name)) {
            settings.set(name, value, here)?;
        }
        crate::game::check_seats(game, &rules, 1)?;
        let seed = self.seed.clone().unwrap_or_else(Seed::draw);
        let problem = match &self.case {
            Some(text) => LoadedCase::parse(game, &rules, &seed, "case".to_owned(), text.clone())?,
            None => LoadedCase::generate(game, &rules, &seed)?,
        };
        if self.expected.is_some() && has_own_rules(game) {
            let cause =
                format!("{} judges by its rules, and takes no expected answer", game.name());
            return Err(InputError::new(cause).into());
        }
        let problem =
            LoadedCase { expected: self.expected.clone(), ..problem }.playable(game, &rules)?;
        let helper = match &self.helper {
            Some(path) => Helper::named(path).map_err(|error| at(path, &error))?,
            None => Helper::this_binary()?,
        };
        let mut builder = settings.builder(helper);
        let judge = TaskJudge::resolve(game, &rules, &settings, here, &builder)?;
        builder.hide(judge.paths());
        judge.can_judge(&problem)?;
        builder.hide(self.transcript.clone());
        let entry = Entry::resolve(&self.program, here, game, &SourceOptions::default(), &builder)?;
        let mut sink: Box<dyn Write> = match &self.transcript {
            Some(path) => Box::new(std::fs::File::create(path).map_err(|error| at(path, &error))?),
            None => Box::new(io::sink()),
        };
        builder.hide(self.transcript.clone());
        let program = LazyProgram::new(entry, &settings);
        let setup = MatchSetup {
            game,
            case: &problem,
            rules: &rules,
            judge: &judge,
            objective: Objective::default(),
            players: vec![Player::new(&program, &settings, 0, "1")],
        };
        let mut worker = Worker::new(Arc::new(builder), Interrupt::default());
        worker.room = Room::Whole;
        let record = super::play(&mut worker, &setup, &mut sink)?;
        Ok(Played {
            outcome: record.outcome().clone(),
            seed: seed.to_string(),
            cpu: Duration::from_micros(record.deciding().usage.cpu_us),
            wall: Duration::from_micros(record.deciding().usage.wall_us),
            peak_memory_bytes: record.deciding().usage.peak_memory_bytes,
        })
    }
}

fn at(path: &Path, error: &io::Error) -> InputError {
    InputError::new(error.to_string()).in_file(path.display())
}
