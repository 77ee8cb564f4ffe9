//! Plays a match whose judge gets the whole output, and prints a score.

use std::io;

use super::table::Table;
use crate::game::{Answering, Arbiter, Outcome, Style, Verdict};
use crate::judge::score::{ScoreLines, Scoring};
use crate::judge::{Call, Drawings, Role};
use crate::process::{Launcher, Process};
use crate::transcript::{Drawing, Record, Ruling};

pub(super) struct Scored {
    pub outcome: Outcome,
    ruling: Ruling,
    drawing: Option<Drawing>,
}

pub(super) fn play(
    table: Table<'_, '_>,
    call: Call<'_>,
    launcher: &mut Launcher,
) -> io::Result<Record> {
    let Table { seats, writer, .. } = table;
    let mut scored = None;
    let state = Answering::seated(|output| match scored.insert(score(call, launcher, output)) {
        Ok(scored) => scored.outcome.clone(),
        Err(error) => Outcome::new(Verdict::RefereeError, error.to_string()),
    });
    let table = Table::new(seats, writer).with_case_file(&call.case.text);
    let record = table.play(&mut Arbiter::new(state, Style::Puzzle, 1))?;
    let Some(Scored { ruling, drawing, .. }) = scored.transpose()? else { return Ok(record) };
    drawing.iter().try_for_each(|drawing| writer.drawing(drawing))?;
    Ok(Record { ruling: Some(ruling), ..record })
}

/// Runs the scorer on an output, to its end.
pub(super) fn score(call: Call<'_>, launcher: &mut Launcher, output: &[u8]) -> io::Result<Scored> {
    let launch = call.set_up(launcher, Role::Checker(output))?;
    let drawings = Drawings::in_folder(launcher)?;
    let lines = || ScoreLines::new(call.rules);
    let (mut stdout, mut stderr, mut program) = (lines()?, lines()?, lines()?);
    program.push(output);
    let mut judge = Process::start(launcher, &launch, &call.judge.limits, b"")?;
    let breach = judge.run_to_end(|out, err| {
        stdout.push(out);
        stderr.push(err);
        Ok(())
    })?;
    let exit = judge.finish()?.exit;
    let [stdout, stderr, program] = [stdout, stderr, program].map(ScoreLines::ended);
    let scoring = Scoring { rules: call.rules, stdout, stderr, program, is_stdout_output: false };
    let ruled = match breach {
        Some(breach) => Err(call.describe(&breach) + &scoring.quoted()),
        None => scoring.ruling().unwrap_or_else(|| Err(scoring.lacks(&scoring.score_line(), exit))),
    };
    let broken = |how| Outcome::new(Verdict::RefereeError, format!("the judge {how}"));
    Ok(Scored {
        outcome: ruled.unwrap_or_else(broken),
        ruling: Ruling { exit, saw_end: false },
        drawing: drawings.first_new(judge.launcher())?,
    })
}
