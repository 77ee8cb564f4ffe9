//! Runs other people's programs as child processes and judges them.
//!
//! - [`Match`] plays one match, of one program or several.
//! - [`Contest`] grades a contest file or a problem package.
//! - [`Run`] reads a run's standings, ratings and matches.
//! - [`Transcript`] reads and verifies a stored match.
//! - [`game`] holds the traits that a game implements, and the built-in games.
//! - [`main`] gives a list of games the whole command line: `play`, `grade`, `bench` and the rest.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     referee::main(referee::game::Games::builtin())
//! }
//! ```

#[cfg(not(target_os = "linux"))]
compile_error!("referee supports Linux only: its sandbox and its clock are built on Linux's own");

mod cli;
mod contest;
mod error;
mod event;
pub mod game;
mod judge;
mod library;
mod play;
mod process;
mod program;
mod report;
mod run;
mod score;
mod serve;
mod text;
mod transcript;

pub use cli::main;
pub use error::Error;
pub use library::{
    Contest, EntrantResult, EntryResult, GradeEvent, GradedMatch, Match, Message, Played,
    PlayedSeat, Rating, Run, Stream, TaskResult, Transcript, Verification,
};

/// Lets this binary start programs. Call it first in `main`, before playing a [`Match`] or grading
/// a [`Contest`].
///
/// referee runs the current binary again as its launcher and as each built-in program. In those
/// runs this function does that work and never returns. [`main`] calls it by itself.
pub fn init(games: &game::Games) {
    process::enter_helper_role();
    program::enter_builtin_role(games);
}
