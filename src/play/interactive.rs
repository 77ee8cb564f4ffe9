//! Plays a match between one program and an interactive judge.

use std::io;

use super::relay::{Link, Wiring};
use super::turns::LiveMatch;
use crate::game::{Outcome, Style, Verdict};
use crate::judge::relay::{Failure, Kind, Opinion};
use crate::judge::{Call, Listing, Role, RulesByExitCode};
use crate::process::{Excerpt, Launcher, Process};
use crate::transcript::{Record, Ruling, SeatResult, trace_lines};

pub(super) fn play<'a>(
    live: LiveMatch<'a, '_>,
    convention: &impl RulesByExitCode,
    call: Call<'_>,
    launcher: &'a mut Launcher,
) -> io::Result<Record> {
    let LiveMatch { mut seats, writer, .. } = live;
    let mut link = Link::new(seats.remove(0), None);
    let launch =
        call.set_up(launcher, convention.files(&call, Role::Interactor), Role::Interactor)?;
    let (mut ruled, mut failure, mut files) = (None, None, Vec::new());
    if link.seat.finish.failure.is_none() {
        let listing = Listing::of(launcher)?;
        // The judge starts first, so that less of its start-up falls into the player's first move.
        let judge = Process::start(launcher, &launch, &call.judge.limits, b"")?;
        let mut wiring = Wiring::new(Kind::Interactor, judge, vec![link], writer, None);
        wiring.start(0)?;
        if wiring.has_running_seat() {
            (ruled, failure) = relay(&mut wiring, convention, call)?;
            files = listing.files_left(wiring.judge.launcher())?;
        }
        link = wiring.links.remove(0);
    }
    link.settle(failure.as_ref(), writer);
    writer.files(&files)?;
    let (outcome, ruling) = ruled.unzip();
    let result = link.seat.into_result(Style::Dialogue, outcome, writer, |plain| plain);
    Ok(Record::alone(SeatResult { ruling, ..result }))
}

/// The judge's ruling, unless the program flooded the judge, and any failure of the program that
/// outranks the ruling.
type Ended = (Option<(Outcome, Ruling)>, Option<Failure>);

fn relay(
    wiring: &mut Wiring<'_, '_, '_>,
    convention: &impl RulesByExitCode,
    call: Call<'_>,
) -> io::Result<Ended> {
    let mut stderr = Excerpt::default();
    while wiring.judge.exit().is_none() {
        wiring.step()?;
        if let said @ [_, ..] = wiring.judge.stderr.take_all() {
            trace_lines(None, "the judge's stderr", said);
            stderr.push(said);
        }
    }
    if wiring.is_flooded {
        return Ok((None, wiring.relay.failure(0, Opinion::Accepts)));
    }
    let (exit, breach) = wiring.finish_judge()?;
    let outcome =
        convention.outcome(call, wiring.judge.launcher(), exit, breach, &stderr.text())?;
    let opinion = match outcome.verdict {
        Verdict::Accepted => Opinion::Accepts,
        Verdict::RefereeError => Opinion::of_broken(exit),
        _ => Opinion::Rejects,
    };
    if wiring.relay.is_final(opinion) {
        wiring.stop(0)?;
    }
    // The program runs to its end, since a failing exit outranks even an acceptance.
    while wiring.has_running_seat() {
        wiring.step()?;
    }
    let ruling = Ruling { exit, saw_end: wiring.relay.saw_end() };
    Ok((Some((outcome, ruling)), wiring.relay.failure(0, opinion)))
}
