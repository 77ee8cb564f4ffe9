//! Plays a game that answers each line.

use std::io;
use std::time::Duration;

use super::blame::{Decision, Finish, MoveTimes};
use super::{MatchSetup, wind_up};
use crate::game::{Opening, State};
use crate::process::{Breach, Launcher, Limits, Process};
use crate::program::Program;
use crate::transcript::Writer;

/// How long a program may take to end by itself once its game is over.
const GRACE: Duration = Duration::from_millis(100);

pub(super) fn play(
    launcher: &mut Launcher,
    setup: &MatchSetup<'_>,
    program: &Program,
    state: &mut dyn State,
    opening: &Opening,
    writer: &mut Writer<'_>,
) -> io::Result<Finish> {
    let mut process = setup.start(launcher, program, opening)?;
    if !opening.input.is_empty() {
        writer.sent(&opening.input)?;
    }
    let mut moves = MoveTimes::default();
    let decision = converse(&mut process, state, writer, setup.limits, &mut moves)?;
    if matches!(decision, Decision::Game(_)) {
        process.let_go(GRACE)?;
    }
    wind_up(&mut process, writer, Finish::new(decision, moves))
}

fn converse(
    process: &mut Process<'_>,
    state: &mut dyn State,
    writer: &mut Writer<'_>,
    limits: &Limits,
    moves: &mut MoveTimes,
) -> io::Result<Decision> {
    let (mut send, mut written) = (Vec::new(), 0);
    // Lines that were written before a resource ran out still count.
    let mut exhausted = None;
    process.begin_move();
    loop {
        let pending = process.stdout.pending();
        let newline = memchr::memchr(b'\n', pending);
        let length = newline.unwrap_or(pending.len());
        if length as u64 > limits.line {
            return Ok(Decision::Limit(Breach::Line { bytes: length as u64 }));
        }
        let whole = length + usize::from(newline.is_some());
        if written + whole as u64 > limits.output {
            return Ok(Decision::Limit(Breach::Answer { bytes: written + whole as u64 }));
        }
        let is_last = length > 0 && (process.stdout.is_closed() || process.exit().is_some());
        if newline.is_none() && !is_last {
            if let Some(breach) = exhausted {
                return Ok(Decision::Limit(breach));
            } else if process.exit().is_some() {
                return Ok(process.check_resources()?.map_or(Decision::Exit, Decision::Limit));
            }
            let ticked = process.wait()?;
            writer.stderr(process.stderr.take_all())?;
            if ticked {
                match process.check_move()? {
                    Some(breach @ (Breach::Time { .. } | Breach::Stalled)) => {
                        return Ok(Decision::Limit(breach));
                    }
                    other => exhausted = other,
                }
                writer.flush()?;
            }
            continue;
        }
        let time = match process.time_of_move() {
            Ok(time) => time,
            Err(breach) => return Ok(Decision::Limit(breach)),
        };
        let line = process.stdout.take(whole);
        written += whole as u64;
        writer.received(line, time)?;
        send.clear();
        let outcome = state.receive(&line[..length], &mut send);
        // Before the game's last words, since nothing that follows them can undo a win.
        if outcome.is_some()
            && let Some(breach) = exhausted.take().or(process.check_resources()?)
        {
            return Ok(Decision::Limit(breach));
        }
        if !send.is_empty() {
            writer.sent(&send)?;
            if outcome.is_none() {
                process.begin_move();
            }
            process.send(&send)?;
        }
        if !send.is_empty() || outcome.is_some() {
            moves.add(time);
        }
        if let Some(outcome) = outcome {
            return Ok(Decision::Game(outcome));
        }
    }
}
