//! Checks a transcript's result against the match that its events have shown.

use super::events::Replay;
use crate::game::external::judge_ranks_failed;
use crate::game::{Detail, Judge, Outcome, RankKey, Style, Verdict};
use crate::process::{Breach, Exit};
use crate::text::{plural, quote};
use crate::transcript::{Cause, Fault, Header, Record, SeatRecord, SeatResult};

/// Says what was checked, or what disagrees.
pub(super) fn check(replay: &Replay<'_>, record: &Record) -> Result<String, String> {
    let is_unranked = !record.has_rivals();
    if is_unranked && (!replay.header.has_rivals() || record.deciding().cause == Cause::Referee) {
        return check_seat(replay, 0, record.deciding());
    } else if is_unranked {
        return Err("the result lacks its seats".to_owned());
    } else if replay.arbiter.as_ref().is_some_and(|arbiter| arbiter.turn().is_some()) {
        return Err("the seats are ranked, but the game is not over".to_owned());
    }
    let rank_keys: Vec<RankKey> = record.seats().iter().map(SeatRecord::rank_key).collect();
    for (number, seat) in record.seats().iter().enumerate() {
        let checked = check_rank(replay, number, seat, &rank_keys)
            .and_then(|()| check_seat(replay, number, &seat.result));
        checked.map_err(|cause| format!("for seat {}, {cause}", number + 1))?;
    }
    let derived = Record::of_seats(record.seats().to_vec());
    compare(record.outcome(), derived.outcome(), is_of_this_release(replay.header))?;
    let lines = plural(replay.seats.iter().map(|seat| seat.lines).sum::<u64>(), "line");
    Ok(match replay.arbiter {
        Some(_) => format!(
            "all that was sent and the ranks follow from the seats' {lines}, but nothing was measured again"
        ),
        None => "an external game, so only its consistency was checked: the ranks follow from the \
                 failures and the judge's result"
            .to_owned(),
    })
}

fn check_rank(
    replay: &Replay<'_>,
    number: usize,
    seat: &SeatRecord,
    all: &[RankKey],
) -> Result<(), String> {
    let (verdict, rank_key) = (seat.result.outcome.verdict, seat.rank_key());
    let (rank, score) = rank_key.rank_and_score(all);
    let derived = replay.arbiter.as_ref().map(|arbiter| arbiter.rank_key(number));
    let is_merit = |points: f64| points == seat.merit || derived.is_none() && -points == seat.merit;
    let is_failure_shown = match replay.seats[number].failure {
        Some(failure) => failure == verdict,
        // A game may also fail a seat in its final outcome.
        None => {
            verdict == Verdict::Accepted || derived.is_some() && seat.result.cause == Cause::Game
        }
    };
    if seat.name != replay.header.seats[number].program.name {
        Err("the name is not the header's".to_owned())
    } else if !is_failure_shown || rank_key.failed_in.is_some() == (verdict == Verdict::Accepted) {
        Err(format!("the verdict {verdict} does not fit the failures that the transcript shows"))
    } else if derived.is_some_and(|derived| derived != rank_key)
        || seat.keeps_rank && !judge_ranks_failed(&replay.header.rules)
        || rank_key.demoted_in().is_none() && !seat.points.is_none_or(is_merit)
    {
        Err("the points or the round of failure are not those of the match".to_owned())
    } else if (seat.rank, seat.result.outcome.score) != (rank, score) {
        Err(format!("the rules give rank {rank} and score {score}"))
    } else {
        Ok(())
    }
}

fn check_seat(replay: &Replay<'_>, seat: usize, record: &SeatResult) -> Result<String, String> {
    let Replay { header, arbiter, .. } = replay;
    let (limits, lines) = (&header.seats[seat].limits, replay.seats[seat].lines);
    let exit_failed = record.exit != Some(Exit::SUCCESS) && !limits.ignore_exit_code;
    let is_puzzle = header.style == Style::Puzzle;
    let has_answer_file = replay.has_answer_file
        || arbiter.as_ref().is_some_and(|own| own.openings[seat].answer_file.is_some());
    let verdict = match &record.cause {
        Cause::Game if exit_failed && is_puzzle && (lines > 0 || !header.has_rivals()) => {
            return Err("the answer was judged, but the program did not exit with 0".into());
        }
        Cause::Game
            if record.usage.peak_memory_bytes > limits.memory
                && replay.header.judge == Judge::Rules
                && replay.seats[seat].failure.is_none() =>
        {
            return Err("the game was judged, but the program's memory was over its limit".into());
        }
        Cause::Game => return decided_by_game(replay, seat, record, exit_failed),
        Cause::Limit(breach) if !breach.exceeds(limits) => {
            return Err("the recorded measurement is within its limit".into());
        }
        Cause::Limit(breach) => breach.verdict(),
        Cause::Exit if record.exit == Some(Exit::SUCCESS) && !is_puzzle => Verdict::Quit,
        Cause::Exit
            if record.exit.is_some_and(|exit| exit != Exit::SUCCESS)
                && (exit_failed || !is_puzzle) =>
        {
            Verdict::Crashed
        }
        Cause::NoAnswerFile if has_answer_file => Verdict::BadOutput,
        Cause::Build if lines == 0 => Verdict::BuildFailed,
        Cause::Referee => Verdict::RefereeError,
        Cause::Exit | Cause::NoAnswerFile | Cause::Build => {
            return Err("the recorded ending does not fit the match".into());
        }
    };
    // The last check of resources comes between the deciding line and the game's last words.
    let is_last_check = matches!(
        record.cause,
        Cause::Limit(
            Breach::Memory { .. }
                | Breach::Processes { .. }
                | Breach::Folder { .. }
                | Breach::Files
        )
    );
    let outcome = arbiter.as_ref().and_then(|arbiter| arbiter.outcome(seat));
    let is_games_error =
        header.judge == Judge::Rules && matches!(record.fault, Some(Fault::Judge { .. }));
    match &outcome {
        Some(outcome) if !is_last_check && record.cause != Cause::Referee => {
            return Err(format!(
                "the verdict is {}, but the game had ended as {}",
                record.outcome.verdict, outcome.verdict
            ));
        }
        Some(outcome) if is_games_error && outcome.verdict != verdict => {
            return Err(format!("the game gave no result then, but ends as {}", outcome.verdict));
        }
        None if !matches!(record.cause, Cause::Build | Cause::Referee) => {
            replay.nothing_is_due()?
        }
        _ => {}
    }
    message_fits(header, seat, record)?;
    let mut derived = Outcome::new(verdict, &*record.outcome.message);
    if let Some(arbiter) = arbiter.as_ref().filter(|_| record.cause != Cause::Referee) {
        derived = arbiter.describe(seat, derived);
    } else if matches!(header.judge, Judge::Seats { .. }) {
        derived.details.clone_from(&record.outcome.details);
    }
    compare(&record.outcome, &with_checked_score(header, derived, record), false)?;
    let lines = plural(lines, "line");
    let checked = match replay.header.judge {
        Judge::Rules if outcome.is_some() && record.cause == Cause::Referee => {
            format!("{lines} derived again to the game's end")
        }
        Judge::Rules if outcome.is_some() => format!(
            "{lines} derived again, and the last check of resources failed before the game could end"
        ),
        Judge::Rules => format!("{lines} derived again and the game was unfinished"),
        _ => "an external game, so only its consistency was checked".to_owned(),
    };
    Ok(format!("{checked}; the recorded {verdict} fits the limits, but nothing was measured again"))
}

/// The score of one of several seats comes from the ranks, and is checked with them.
fn with_checked_score(header: &Header, derived: Outcome, record: &SeatResult) -> Outcome {
    if header.has_rivals() { derived.score(record.outcome.score) } else { derived }
}

/// Another release may word the same ending otherwise.
fn is_of_this_release(header: &Header) -> bool {
    header.referee == env!("CARGO_PKG_VERSION")
}

fn message_fits(header: &Header, seat: usize, record: &SeatResult) -> Result<(), String> {
    let words = match (&record.cause, record.exit) {
        (Cause::Limit(breach), _) => breach.describe(&header.seats[seat].limits),
        (Cause::Exit, Some(exit)) if exit != Exit::SUCCESS => exit.to_string(),
        _ => return Ok(()),
    };
    match !is_of_this_release(header) || record.outcome.message.contains(&words) {
        true => Ok(()),
        false => Err(format!("the record says that the program {words}, but its message does not")),
    }
}

fn decided_by_game(
    replay: &Replay<'_>,
    seat: usize,
    record: &SeatResult,
    exit_failed: bool,
) -> Result<String, String> {
    let (header, recorded) = (replay.header, &record.outcome);
    let Some(arbiter) = &replay.arbiter else {
        return match header.has_rivals() {
            true => Ok(String::new()),
            false => decided_by_judge(&header.judge, record, exit_failed),
        };
    };
    replay.nothing_is_due()?;
    let derived = arbiter
        .outcome(seat)
        .ok_or_else(|| format!("the verdict is {}, but the game is not over", recorded.verdict))?;
    compare(recorded, &with_checked_score(header, derived, record), is_of_this_release(header))?;
    let source = match (&header.judge, header.style) {
        (Judge::Rules, Style::Puzzle) => "answer".to_owned(),
        (Judge::Rules, _) => plural(replay.seats[seat].lines, "line"),
        _ => {
            return Ok("the answer was compared with the expected one again, \
                       and the rest was checked for consistency"
                .to_owned());
        }
    };
    Ok(format!("all that was sent and the outcome follow from the player's {source}"))
}

fn decided_by_judge(
    judge: &Judge,
    record: &SeatResult,
    exit_failed: bool,
) -> Result<String, String> {
    let Outcome { verdict, score, .. } = record.outcome;
    // A program may fail on the end of file, once its host is done with it.
    let exit_failed = exit_failed && !judge.starts_players();
    let is_called_by_judge = matches!(judge, Judge::Seats { .. });
    let exit_failed = exit_failed && !is_called_by_judge;
    let ruled = match (record.ruling.map(|ruling| ruling.exit), judge.score_line()) {
        _ if is_called_by_judge => match verdict {
            Verdict::Accepted
            | Verdict::WrongAnswer
            | Verdict::BadOutput
            | Verdict::OutputLimit => verdict,
            _ => return Err(format!("no judge gives {verdict}")),
        },
        (Some(_), Some(score_line)) => match verdict {
            Verdict::Accepted if score_line.accepts(score) => verdict,
            Verdict::WrongAnswer | Verdict::BadOutput => verdict,
            Verdict::TimeLimit if judge.starts_players() => verdict,
            _ => return Err(format!("no judge gives {verdict} with the score {score}")),
        },
        (Some(Exit::Code(code)), None) => judge.verdict_of_exit(code),
        (Some(_), None) => Verdict::RefereeError,
        (None, _) => return Err("the judge's exit is not recorded".to_owned()),
    };
    if ruled != verdict {
        return Err(format!("the verdict is {verdict}, but the judge's exit means {ruled}"));
    } else if exit_failed
        && (verdict == Verdict::Accepted || record.ruling.is_some_and(|ruling| ruling.saw_end))
    {
        return Err(format!(
            "the verdict is {verdict}, but the program's failing exit outranks it"
        ));
    } else if verdict != Verdict::Accepted && record.outcome.score != 0.0 {
        return Err("a rejected match has a score".to_owned());
    }
    Ok("an external game, so only its consistency was checked; the judge was not run again"
        .to_owned())
}

fn compare(recorded: &Outcome, derived: &Outcome, with_message: bool) -> Result<(), String> {
    let differs = |what: &str, recorded: &dyn ToString, derived: &dyn ToString| {
        let (recorded, derived) = (recorded.to_string(), derived.to_string());
        match recorded == derived {
            true => Ok(()),
            false => {
                Err(format!("{what} is {}, but the rules give {}", quote(recorded), quote(derived)))
            }
        }
    };
    differs("the verdict", &recorded.verdict, &derived.verdict)?;
    differs("the score", &recorded.score, &derived.score)?;
    for name in recorded.details.keys().chain(derived.details.keys()) {
        let [recorded, derived] = [recorded, derived].map(|outcome| outcome.details.get(name));
        let shown = |detail: Option<&Detail>| detail.map_or("none".to_owned(), Detail::to_string);
        let name = crate::text::visible(name);
        differs(&name, &shown(recorded), &shown(derived))?;
        if recorded != derived {
            return Err(format!("{name} is not the kind of value that the rules give"));
        }
    }
    if with_message {
        differs("the message", &without_hints(&recorded.message), &without_hints(&derived.message))
    } else {
        Ok(())
    }
}

/// A message less the hints at its end, which come from the machine and not from the rules.
fn without_hints(mut message: &str) -> &str {
    while let Some((rest, _)) =
        message.rsplit_once('\n').filter(|(_, last)| last.starts_with("hint: "))
    {
        message = rest;
    }
    message
}
