//! Seats the players, and hands the match to the loop that its kind of judge needs.

use std::io;

use super::seat::Seat;
use super::turns::LiveMatch;
use super::{MatchSetup, Worker, host, interactive, seats_judge, whole_answer};
use crate::game::external::{DefaultValidator, Icpc, Testlib};
use crate::game::{Arbiter, Judge, Outcome, Rules, Verdict};
use crate::judge::{Call, Checked, LoadedCase, RulesByExitCode, TaskJudge, score};
use crate::process::Launcher;
use crate::program::{LazyProgram, Program, Unready};
use crate::transcript::{Cause, Record, Writer};

pub(super) fn seat_and_play(
    worker: &mut Worker,
    setup: &MatchSetup<'_>,
    case: &LoadedCase,
    programs: Vec<Result<&Program, Unready>>,
    writer: &mut Writer<'_>,
) -> io::Result<Record> {
    let MatchSetup { game, rules, judge, objective, .. } = *setup;
    let room = worker.room;
    let mut calls = build_judge(worker, judge, case, rules)?;
    if judge.kind.terms().is_some_and(|terms| terms.sees_submission) {
        calls[0].submission = Some(&setup.players[0].program.entry);
    }
    let settings = setup.players.iter().map(|player| player.settings);
    let (launchers, mut launcher) =
        worker.launchers(settings, calls.first().map(|_| judge.sandbox))?;
    let seats = setup.players.iter().zip(programs).zip(launchers).enumerate();
    let seats = seats
        .map(|(seat, ((player, program), launcher))| Seat::new(seat, player, program, launcher));
    let live = LiveMatch::new(seats.collect::<io::Result<_>>()?, writer);
    match &judge.kind {
        Judge::Rules => {
            let case = str::from_utf8(&case.text).map_err(io::Error::other)?;
            let arbiter = Arbiter::start(game, case, rules, setup.players.len());
            live.play(&mut arbiter.map_err(io::Error::other)?)
        }
        Judge::Comparison
        | Judge::Icpc(Icpc { interactive: false, .. })
        | Judge::Testlib(Testlib { interactive: false })
        | Judge::Score { interactive: false, .. } => {
            whole_answer::play(live, (&case.text, rules), |output| {
                check(&calls, launcher.as_deref_mut(), (case, rules), output)
            })
        }
        Judge::Icpc(icpc @ Icpc { interactive: true, .. }) => {
            interactive::play(live, icpc, calls[0], started(launcher)?)
        }
        Judge::Testlib(testlib @ Testlib { interactive: true }) => {
            let launcher = started(launcher)?;
            let mut record = interactive::play(live, testlib, calls[0], &mut *launcher)?;
            let result = record.deciding_mut();
            if let (Some(&checker), Verdict::Accepted) = (calls.get(1), result.outcome.verdict) {
                let Checked { outcome, ruling, .. } =
                    testlib.check_interactor(checker, launcher)?;
                (result.cause, result.ruling) = (Cause::of_ruling(&outcome), ruling);
                result.outcome = outcome;
            }
            Ok(record)
        }
        Judge::Score { interactive: true, score_line } | Judge::Host { score_line } => {
            host::play(live, score_line, calls[0], started(launcher)?, (objective, room))
        }
        Judge::Seats { send_seed } => {
            seats_judge::play(live, *send_seed, calls[0], started(launcher)?, objective)
        }
    }
}

fn started(judges_launcher: Option<&mut Launcher>) -> io::Result<&mut Launcher> {
    judges_launcher.ok_or_else(|| io::Error::other("the judge has no program"))
}

/// Builds the judge's programs, and gives the call of each.
fn build_judge<'a>(
    worker: &mut Worker,
    judge: &'a TaskJudge,
    case: &'a LoadedCase,
    rules: &'a Rules,
) -> io::Result<Vec<Call<'a>>> {
    let call = |program: &'a LazyProgram| match worker.build(program, judge.sandbox) {
        Ok(program) => Ok(Call { judge, program, case, rules, submission: None }),
        // A judge that does not build is not the player's `build-failed`.
        Err(why) => {
            Err(io::Error::other(format!("the judge {} is not ready: {why}", program.entry.name)))
        }
    };
    judge.programs.iter().map(call).collect()
}

/// Judges a whole output by the judge's program, or by the comparison if there is no program.
fn check(
    calls: &[Call<'_>],
    launcher: Option<&mut Launcher>,
    (case, rules): (&LoadedCase, &Rules),
    output: &[u8],
) -> io::Result<Checked> {
    let Some((&call, launcher)) = calls.first().zip(launcher) else {
        let comparison = DefaultValidator::of(rules).map_err(io::Error::other)?;
        return Ok(comparison.judge(case.expected.as_deref().unwrap_or_default(), output).into());
    };
    match &call.judge.kind {
        Judge::Icpc(icpc) => icpc.check(call, launcher, output),
        Judge::Testlib(testlib) => testlib.check(call, launcher, output),
        Judge::Score { score_line, .. } => score::check(score_line, call, launcher, output),
        _ => Err(io::Error::other("this judge cannot check an output without a match")),
    }
}

/// Has an outside judge check a whole output, without a match.
pub(crate) fn check_output(
    worker: &mut Worker,
    judge: &TaskJudge,
    (case, rules): (&LoadedCase, &Rules),
    output: &[u8],
) -> io::Result<Outcome> {
    let calls = build_judge(worker, judge, case, rules)?;
    let launcher = calls.first().map(|_| worker.launcher(judge.sandbox)).transpose()?;
    Ok(check(&calls, launcher, (case, rules), output)?.outcome)
}
