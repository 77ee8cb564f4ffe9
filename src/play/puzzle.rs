//! Plays a game of one turn.

use std::io;

use super::blame::{Decision, Finish, MoveTimes};
use super::{MatchSetup, wind_up};
use crate::game::{Opening, Outcome, State, Verdict};
use crate::process::{Breach, Exit, Launcher, Limits, Process};
use crate::program::Program;
use crate::transcript::Writer;

pub(super) fn play(
    launcher: &mut Launcher,
    setup: &MatchSetup<'_>,
    program: &Program,
    state: &mut dyn State,
    opening: &Opening,
    writer: &mut Writer<'_>,
) -> io::Result<Finish> {
    if !opening.input.is_empty() {
        writer.sent(&opening.input)?;
    }
    play_with(launcher, setup, program, opening, writer, |answer| {
        let unjudged =
            || Outcome::new(Verdict::RefereeError, "the puzzle gave no outcome for the answer");
        Ok(state.receive(answer, &mut Vec::new()).unwrap_or_else(unjudged))
    })
}

/// Runs the player to its end, and has `judge` judge its answer unless it failed.
pub(super) fn play_with(
    launcher: &mut Launcher,
    setup: &MatchSetup<'_>,
    program: &Program,
    opening: &Opening,
    writer: &mut Writer<'_>,
    judge: impl FnOnce(&[u8]) -> io::Result<Outcome>,
) -> io::Result<Finish> {
    let limits = setup.limits;
    let mut process = setup.start(launcher, program, opening)?;
    let mut moves = MoveTimes::default();
    let breach = run_to_end(&mut process, writer, limits)?;
    let time = match breach.map_or_else(|| process.time_of_move(), Err) {
        Ok(time) => time,
        Err(breach) => {
            return wind_up(&mut process, writer, Finish::new(Decision::Limit(breach), moves));
        }
    };
    moves.add(time);
    let failed = process.exit() != Some(Exit::SUCCESS) && !limits.ignore_exit_code;
    let stdout =
        (opening.answer_file.is_none() && !failed).then(|| process.stdout.take_all().to_vec());
    let finish = wind_up(&mut process, writer, Finish::new(Decision::Exit, moves))?;
    drop(process);
    let answer = match &opening.answer_file {
        _ if failed => return Ok(finish),
        None => stdout.unwrap_or_default(),
        Some(name) => match launcher.workdir()?.read(name, limits.output)? {
            Some(answer) => answer,
            None => return Ok(Finish { decision: Decision::NoAnswerFile(name.clone()), ..finish }),
        },
    };
    writer.received(&answer, time)?;
    Ok(Finish { decision: Decision::Game(judge(&answer)?), ..finish })
}

fn run_to_end(
    process: &mut Process<'_>,
    writer: &mut Writer<'_>,
    limits: &Limits,
) -> io::Result<Option<Breach>> {
    process.close_stdin()?;
    while process.exit().is_none() {
        let ticked = process.wait()?;
        writer.stderr(process.stderr.take_all())?;
        let bytes = process.stdout.pending().len() as u64;
        if bytes > limits.output {
            return Ok(Some(Breach::Answer { bytes }));
        }
        if ticked {
            if let Some(breach) = process.check()? {
                return Ok(Some(breach));
            }
            writer.flush()?;
        }
    }
    process.check_resources()
}
