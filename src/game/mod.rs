//! The rules of games, as pure state machines.
//!
//! A [`Game`] makes and reads cases, and starts a [`State`] for each match. The state turns what
//! the player wrote into the next bytes to send, or into an [`Outcome`]. It has no I/O and no
//! clock, so one machine serves `play`, `check`, `replay --verify` and the viewers.

mod arbiter;
mod builtin;
mod case;
mod centrosymmetric;
pub(crate) mod external;
mod guarded;
mod list;
mod log;
mod maze;
mod objective;
mod outcome;
mod puzzle;
mod random;
mod ranking;
mod rules;
mod scene;
mod seats;
mod takuzu;

use std::ops::RangeInclusive;

pub use crate::text::{InputError, quote};
pub(crate) use arbiter::Arbiter;
pub use builtin::{Builtin, Wire};
pub use case::{Case, Solution};
pub(crate) use external::{Judge, judge_takes_seeds};
pub use list::Games;
#[doc(hidden)]
pub use log::{Log, LogLine};
pub(crate) use objective::Objective;
pub use outcome::{Detail, Outcome, Verdict};
pub use random::Rng;
pub(crate) use random::Seed;
pub(crate) use ranking::RankKey;
pub(crate) use rules::{Kind, is_retired};
pub use rules::{Rule, Rules, Scope};
pub use scene::{Frame, Map, Mark, Position, Table, Tile};
pub(crate) use seats::{Answering, OneSeat};
pub use seats::{MOST_SEATS, SeatedState};

/// How a player takes part.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Style {
    /// The game answers the player line by line. A move lasts until the game next sends something.
    Dialogue,
    /// The player gets the case, its stdin closes, and all that it writes is one answer.
    Puzzle,
}

/// A game. Everything here must depend on its arguments alone, or transcripts stop verifying.
pub trait Game: Send + Sync {
    /// The name that commands, contest files and transcripts use. `external` is reserved.
    fn name(&self) -> &'static str;

    /// One line for `--help`.
    fn about(&self) -> &'static str;

    /// Whether it is a dialogue or a puzzle.
    fn style(&self) -> Style;

    /// The version of its rules. A run plays a game's matches again once this changes.
    ///
    /// Without one, they are played again whenever the binary changes.
    fn version(&self) -> Option<&'static str> {
        let is_built_in = std::any::type_name::<Self>().starts_with("referee::game::");
        is_built_in.then_some(env!("CARGO_PKG_VERSION"))
    }

    /// The scores that an accepted match can have. An end may be infinite.
    ///
    /// Intervals stay within it, and `--until-decided` needs both ends. If a score falls outside it,
    /// that end is taken as infinite.
    ///
    /// In a mean, a failure counts as 0, or as the lower end if that is less. If the lower end is
    /// infinite, an entry with a failure is unranked.
    fn score_range(&self, _rules: &Rules) -> std::ops::RangeInclusive<f64> {
        0.0..=1.0
    }

    /// Its settings. Each becomes a flag and a `referee.toml` key.
    fn rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// Makes a random case.
    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError>;

    /// Starts a match for one player on the text of a [`Case`].
    ///
    /// A game with rivals has [`seats`](Self::seats) and [`start_seats`](Self::start_seats) instead.
    fn start(&self, _case: &str, _rules: &Rules) -> Result<Box<dyn State>, InputError> {
        Err(InputError::new(format!("{} is not played by one program alone", self.name())))
    }

    /// How many programs a match takes, up to [`MOST_SEATS`].
    ///
    /// If that can vary, give the game an integer rule named `seats`. It then holds the number.
    fn seats(&self, _rules: &Rules) -> RangeInclusive<usize> {
        1..=1
    }

    /// Starts a match of this many seats on the text of a [`Case`].
    fn start_seats(
        &self,
        case: &str,
        rules: &Rules,
        _seats: usize,
    ) -> Result<Box<dyn SeatedState>, InputError> {
        Ok(Box::new(OneSeat::new(self.start(case, rules)?)))
    }

    /// Turns a user's file into a case, drawing whatever the file leaves open from `rng`.
    ///
    /// The text is already decoded, with `\n` line ends and no no-break spaces. Reading the text of
    /// a case must give that case again.
    fn read(&self, text: &str, rules: &Rules, _rng: &mut Rng) -> Result<Case, InputError> {
        self.start_seats(text, rules, seat_count(self, rules))?;
        Ok(Case::new(text))
    }

    /// Makes case `index` (from 0) of the suite that `grade`, `bench` and `hunt` play.
    ///
    /// Override it to put examples and traps first.
    fn suite_case(&self, _index: u64, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        self.generate(rules, rng)
    }

    /// How many cases the suite has, if it has an end.
    fn suite_size(&self, _rules: &Rules) -> Option<u64> {
        None
    }

    /// Changes whenever a release gives a seed other cases of the suite, so that results on the old
    /// cases are never taken for results on the new. It is not for other crates to implement.
    #[doc(hidden)]
    fn suite_version(&self, _rules: &Rules) -> Option<&'static str> {
        None
    }

    /// The reference answer, for `solve`.
    fn solve(&self, _case: &str, _rules: &Rules) -> Result<Solution, InputError> {
        Err(InputError::new(format!("{} has no reference solver", self.name())))
    }

    /// Cases that are one step simpler than `case`, boldest first, for `hunt` to shrink with.
    ///
    /// Each must be strictly simpler, so that shrinking ends. One that [`start`](Self::start)
    /// refuses is passed over.
    fn simpler(&self, _case: &str, _rules: &Rules) -> Box<dyn Iterator<Item = String> + Send> {
        Box::new(std::iter::empty())
    }

    /// The programs that `builtin:NAME` can name.
    fn builtins(&self) -> Vec<Builtin> {
        Vec::new()
    }

    /// An entry for contestants to copy, as its file's extension and its source. `init` writes it.
    fn starter(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// The golf bonuses, largest first, each more than all later ones together.
    ///
    /// A match's `bonus` detail is the sum of those that it earned. Golf scoring takes a bonus off
    /// the source's size if every match earned it.
    fn bonuses(&self) -> &'static [u64] {
        &[]
    }

    /// A detail that an honest entry varies between matches. Standings flag an entry that never does.
    fn varying_detail(&self) -> Option<&'static str> {
        None
    }

    /// The lines that the up, down, left and right keys write when a person plays.
    fn arrow_keys(&self) -> Option<[&'static str; 4]> {
        None
    }

    /// Who decides its matches under these rules. It is not for other crates to implement.
    #[doc(hidden)]
    fn judging(&self, _rules: &Rules) -> Judge {
        Judge::Rules
    }

    /// Reads a dialogue copied from a terminal, given the text of its case's file.
    ///
    /// `None` means that this game has no such logs. It is not for other crates to implement.
    #[doc(hidden)]
    fn read_log(&self, _log: &str, _case: &str, _rules: &Rules) -> Option<Result<Log, InputError>> {
        None
    }
}

/// How many seats a match has under these rules.
pub(crate) fn seat_count(game: &(impl Game + ?Sized), rules: &Rules) -> usize {
    let seats = game.seats(rules);
    // In a game for one, a rule of this name means something else.
    rules.get("seats").filter(|_| *seats.end() > 1).unwrap_or(*seats.start())
}

/// Refuses too few or too many programs.
pub(crate) fn check_seats(game: &dyn Game, rules: &Rules, count: usize) -> Result<(), InputError> {
    let (least, most) = game.seats(rules).into_inner();
    let takes = match least == most {
        _ if (least..=most.min(MOST_SEATS)).contains(&count) => return Ok(()),
        true => crate::text::plural(least, "program"),
        false => format!("{least} to {most} programs"),
    };
    let hint = match !has_own_rules(game) && most == 1 && count > 1 {
        true => "; a judge for rivals needs --convention seats or --convention host",
        false => "",
    };
    Err(InputError::new(format!("a match of {} takes {takes}, not {count}{hint}", game.name())))
}

/// How a player takes part under these rules.
pub(crate) fn style_under(game: &dyn Game, rules: &Rules) -> Style {
    if game.judging(rules).is_interactive() { Style::Dialogue } else { game.style() }
}

/// Whether a game makes and judges its own cases, rather than leaving that to other programs.
pub(crate) fn has_own_rules(game: &dyn Game) -> bool {
    game.judging(&Rules::default()) == Judge::Rules
}

/// One match in progress.
pub trait State {
    /// What the player gets before it has written anything. Called once, first.
    fn open(&mut self) -> Opening;

    /// Takes the player's next line without its `\n`, or in a puzzle its whole answer.
    ///
    /// Bytes appended to `send` go to the player. An outcome ends the match.
    fn receive(&mut self, written: &[u8], send: &mut Vec<u8>) -> Option<Outcome>;

    /// Adds the details so far to the outcome of a match that ended early, such as by a crash.
    fn describe(&self, outcome: Outcome) -> Outcome {
        outcome
    }

    /// The world to draw in a replay, if the game has one.
    fn map(&self) -> Option<Map> {
        None
    }

    /// Where things now stand on the [`map`](Self::map).
    fn frame(&self) -> Option<Frame> {
        None
    }

    /// This match from its beginning, for a game that learns only later where its player was.
    ///
    /// When the match is over, a replay gives it the same lines, and draws its map and frames.
    fn with_hindsight(&self) -> Option<Box<dyn State>> {
        None
    }

    /// The tables to draw in a replay: a puzzle's case and, once it is received, the answer.
    fn tables(&self) -> Vec<Table> {
        Vec::new()
    }
}

/// What a player starts with.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// The first bytes on its stdin.
    pub input: Vec<u8>,
    /// Arguments added to its command.
    pub arguments: Vec<String>,
    /// Files put in its working folder, as name and contents.
    pub files: Vec<(String, String)>,
    /// The file in its working folder that holds a puzzle's answer, in place of stdout.
    pub answer_file: Option<String>,
    /// The file in the working folder that gets a copy of an outside game's case.
    pub(crate) input_file: Option<String>,
}

impl Opening {
    /// An opening that only writes to the player's stdin.
    pub fn input(bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: bytes.into(), ..Self::default() }
    }
}
