//! One match: a game and a process make events, and the events end in a verdict.
//!
//! A player's failure is a verdict. Only an interruption is an `Err`: the referee's other failures
//! become the verdict `referee-error`.

mod blame;
mod case;
mod contestant;
mod dialogue;
mod external;
mod last_words;
mod library;
mod puzzle;
pub(crate) mod settings;
mod worker;

use std::io::{self, Write};
use std::sync::Arc;

pub(crate) use case::LoadedCase;
pub(crate) use contestant::Contestant;
pub(crate) use external::Judges;
pub use library::{Error, Match, Played};
pub(crate) use settings::Settings;
pub(crate) use worker::Worker;

use self::blame::Finish;
use crate::game::{Game, Opening, Outcome, Rules, State, Style, Verdict};
use crate::process::{Launcher, Limits, Process};
use crate::program::{ANSWER_FILE_VARIABLE, Program, SEED_VARIABLE, Unready};
use crate::transcript::{Bytes, Cause, Header, Record, Writer};

/// All that fixes a match.
pub(crate) struct MatchSetup<'a> {
    pub game: &'a Arc<dyn Game>,
    pub problem: &'a LoadedCase,
    pub rules: &'a Rules,
    pub limits: &'a Limits,
    pub player_seed: u32,
    pub player: &'a Contestant,
    pub judges: &'a Judges,
}

impl MatchSetup<'_> {
    fn style(&self) -> Style {
        crate::game::external::style(&**self.game, self.rules)
    }

    fn header(&self) -> Header {
        Header {
            case_name: self.problem.name.clone(),
            case: self.problem.text.clone(),
            expected: self.problem.expected.clone().map(Bytes),
            rules: self.rules.clone(),
            limits: self.limits.clone(),
            seed: self.problem.seed.clone(),
            player_seed: self.player_seed,
            judges: self.judges.identities(),
            ..Header::new(self.game.name(), self.style(), self.player.identity())
        }
    }

    /// Starts the player in a fresh working folder.
    fn start<'l>(
        &self,
        launcher: &'l mut Launcher,
        program: &Program,
        opening: &Opening,
    ) -> io::Result<Process<'l>> {
        let workdir = launcher.fresh_workdir(self.limits.output)?;
        for (name, contents) in &opening.files {
            workdir.write(name, contents.as_bytes())?;
        }
        program.workdir_files.place(
            &workdir.path(),
            self.limits.output,
            opening.answer_file.as_deref(),
        )?;
        let mut launch = program.launch_for(self.limits);
        // Solutions that were written for other judges ask for the size of their stdin.
        launch.stdin_is_file =
            crate::game::external::has_judge(self.game.name()) && self.style() == Style::Puzzle;
        launch.arguments.extend(opening.arguments.iter().map(Into::into));
        launch.environment.push((SEED_VARIABLE.to_owned(), self.player_seed.to_string().into()));
        launch.environment.extend(
            opening.answer_file.iter().map(|name| (ANSWER_FILE_VARIABLE.to_owned(), name.into())),
        );
        Process::start(launcher, &launch, self.limits, &opening.input).map_err(|error| {
            io::Error::other(self.player.entry.blame_start(&launch.executable, &error))
        })
    }
}

/// Plays a match and writes its transcript to `sink`.
pub(crate) fn play(
    worker: &mut Worker,
    setup: &MatchSetup<'_>,
    sink: &mut dyn Write,
) -> io::Result<Record> {
    worker.set_network(setup.limits.allow_network);
    let program = worker.prepare(setup.player);
    let mut writer = Writer::new(sink, &setup.header())?;
    let mut state = None;
    let played = if crate::game::external::has_judge(setup.game.name()) {
        program.and_then(|program| external::play(worker, setup, program, &mut writer))
    } else {
        start(setup).and_then(|started| {
            let state = &mut **state.insert(started);
            let opening = state.open();
            match setup.style() {
                Style::Dialogue => dialogue::play(
                    worker.launcher()?,
                    setup,
                    program?,
                    state,
                    &opening,
                    &mut writer,
                ),
                _ => {
                    puzzle::play(worker.launcher()?, setup, program?, state, &opening, &mut writer)
                }
            }
        })
    };
    worker.interrupt.check().inspect_err(|_| drop(writer.flush()))?;
    let describe = |outcome| state.iter().fold(outcome, |outcome, state| state.describe(outcome));
    let record = match played {
        Ok(finish) => {
            let stderr = writer.stderr_end();
            finish.into_record(setup, worker.isolation(setup.limits), &stderr, describe)
        }
        Err(error) => match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(Unready::BuildFailed(message)) => {
                let outcome = describe(Outcome::new(Verdict::BuildFailed, message));
                Record {
                    isolation: worker.isolation(setup.limits),
                    ..Record::unplayed(outcome, Cause::Build)
                }
            }
            _ => {
                worker.reset();
                referee_error(&error)
            }
        },
    };
    tracing::debug!(entry = setup.player.entry.name, case = setup.problem.name, verdict = %record.outcome.verdict, "played");
    Ok(match writer.finish(&record) {
        Err(error) if record.cause != Cause::Referee => referee_error(&error),
        _ => record,
    })
}

pub(crate) fn referee_error(error: &dyn std::fmt::Display) -> Record {
    let message = crate::text::visible_lines(error.to_string());
    Record::unplayed(Outcome::new(Verdict::RefereeError, message), Cause::Referee)
}

fn start(setup: &MatchSetup<'_>) -> io::Result<Box<dyn State>> {
    let case = str::from_utf8(&setup.problem.text).map_err(io::Error::other)?;
    setup.game.start(case, setup.rules).map_err(io::Error::other)
}

/// Ends the player, and records what it wrote that the game never took.
fn wind_up(
    process: &mut Process<'_>,
    writer: &mut Writer<'_>,
    finish: Finish,
) -> io::Result<Finish> {
    /// A flood is on record by its size; its start shows what it was.
    const UNREAD_KEPT: usize = 1 << 20;
    let ending = process.finish()?;
    writer.stderr(process.stderr.take_all())?;
    let unread = process.stdout.take_all();
    let unread = &unread[..unread.len().min(UNREAD_KEPT)];
    writer.unread(unread)?;
    Ok(Finish { ending: Some(ending), unread: crate::text::quote(unread), ..finish })
}
