//! Plays a match whose judge starts the players itself. The judge is given a stub to start in each
//! player's place.

use std::io;

use super::blame::{broken_judge, record_of_seats, unscored};
use super::relay::{Link, Wiring};
use super::turns::LiveMatch;
use super::worker::Room;
use crate::game::external::ScoreLine;
use crate::game::{Judge, Objective, Outcome, RankKey, Style, Verdict};
use crate::judge::host::{Placing, Report, SeatsWords};
use crate::judge::relay::{Doubt, Failure, Kind, Opinion, Relay};
use crate::judge::score::{JudgeOutput, ScoreLines};
use crate::judge::{Call, Drawings, Role};
use crate::process::{Exit, Launcher, Process, Roaming, Stub, show_duration};
use crate::text::plural;
use crate::transcript::{Fault, Record, Ruling, SeatResult, Writer};

/// At least this much of the end of the host's stdout is searched for the result.
const KEPT_OUTPUT: usize = 8 << 20;

const FORGED: &str =
    "the program wrote JSON with `ranks`, which cannot be told from the judge's result";
const SPOILED: &str = "waited for good, and the referee could not tell for which seat; \
                       a judge must close its players' stdin before it waits for them to exit";

pub(super) fn play<'a>(
    live: LiveMatch<'a, '_>,
    score_line: &ScoreLine,
    call: Call<'_>,
    launcher: &'a mut Launcher,
    (objective, room): (Objective, Room),
) -> io::Result<Record> {
    let LiveMatch { mut seats, writer, .. } = live;
    let count = seats.len();
    let do_seats_share_a_core = match room {
        Room::Shared => true,
        Room::Whole => {
            launcher.use_all_cores()?;
            seats.iter_mut().try_for_each(|seat| seat.move_apart())?;
            count > crate::process::usable_cores()
        }
    };
    // A seat may now be using this thread's core, so the thread is let move to any core that is free.
    let _roaming = (room == Room::Whole).then(Roaming::begin).transpose()?;
    let kind = Kind::Host { do_seats_share_a_core };
    let launch = call.set_up(launcher, &[], Role::Host { seats: count })?;
    let drawings = Drawings::in_folder(launcher)?;
    let folder = launcher.workdir()?.path();
    let mut links = Vec::new();
    for seat in seats {
        let stub = Stub::create(&folder.join(Call::stub_name(seat.number)))?;
        links.push(Link::new(seat, Some(stub)));
    }
    if links.iter().filter(|link| link.seat.finish.failure.is_none()).count() < count.min(2) {
        let relay = Relay::new(kind, links.iter().map(|link| link.seat.limits().clone()));
        let said = Said { words: Err(String::new()), forgers: Vec::new(), ruling: None };
        return conclude(links, &relay, said, room, writer);
    }

    let host = Process::start(launcher, &launch, &call.judge.limits, &call.case.text)?;
    links.iter().flat_map(|link| &link.stub).try_for_each(|stub| stub.wake(&host))?;
    let is_tester = matches!(call.judge.kind, Judge::Score { .. });
    let mut output = JudgeOutput::new(score_line, is_tester)?;
    let mut program = ScoreLines::new(score_line)?;
    let (mut end_of_stdout, mut seats_words) = (Vec::new(), SeatsWords::new(count));
    let mut overhear = |seat, bytes: &[u8]| {
        seats_words.push(seat, bytes);
        if count == 1 {
            program.push(bytes);
        }
    };
    let mut wiring = Wiring::new(kind, host, links, writer, &mut overhear);
    // One more step follows the host's end, to take in the last of its output.
    let mut is_last = false;
    while !is_last || wiring.has_running_seat() {
        is_last = wiring.judge.exit().is_some();
        wiring.step()?;
        output.hear(wiring.judge.stdout.pending(), wiring.judge.stderr.take_all());
        end_of_stdout.extend_from_slice(wiring.judge.stdout.take_all());
        if end_of_stdout.len() > 2 * KEPT_OUTPUT {
            end_of_stdout.drain(..KEPT_OUTPUT);
        }
    }
    let (exit, breach) = wiring.finish_judge()?;
    let Wiring { relay, judge: host, links, .. } = wiring;
    drawings.first_new(host.launcher())?.iter().try_for_each(|drawing| writer.drawing(drawing))?;

    output.end(program);
    let printed = String::from_utf8_lossy(&end_of_stdout);
    let Report { placings, forgers } = Report::read(&printed, &seats_words, objective);
    let is_unstarted = |link: &&Link<'_>| {
        link.seat.finish.failure.is_none() && link.stub.iter().all(|stub| stub.starts() == 0)
    };
    let words = match breach {
        Some(breach) => Err(call.describe(&breach) + &output.quoted()),
        None => read_words(&output, placings, exit, count),
    };
    let words = words.and_then(|words| match links.iter().find(is_unstarted) {
        Some(link) => Err(format!(
            "never started the player of seat {}{}",
            link.seat.number + 1,
            output.quoted()
        )),
        None => Ok(words),
    });
    let said = Said { words, forgers, ruling: Some(Ruling::of_exit(exit)) };
    conclude(links, &relay, said, room, writer)
}

/// What a host that has ended has said.
struct Said {
    /// What the host says of each seat, or else what it did wrong, worded to follow "the judge".
    words: Result<Vec<Word>, String>,
    /// The seats whose own output could be taken for the host's result.
    forgers: Vec<usize>,
    ruling: Option<Ruling>,
}

/// What the host says of a seat.
struct Word {
    outcome: Outcome,
    opinion: Opinion,
    merit: f64,
    points: Option<f64>,
}

impl Word {
    fn plain(outcome: Outcome) -> Self {
        let is_accepted = outcome.verdict == Verdict::Accepted;
        let opinion = if is_accepted { Opinion::Accepts } else { Opinion::Rejects };
        Self { outcome, opinion, merit: 0.0, points: None }
    }

    fn of(Placing { merit, points, has_failed }: Placing) -> Self {
        let (verdict, opinion, message) = match points {
            _ if has_failed => {
                (Verdict::WrongAnswer, Opinion::Faults, "the judge says that it failed".to_owned())
            }
            Some(points) => {
                let points = plural(points as u64, "point");
                (Verdict::Accepted, Opinion::Accepts, format!("the judge gave it {points}"))
            }
            None => (Verdict::Accepted, Opinion::Accepts, "it played to the end".to_owned()),
        };
        Self { outcome: Outcome::new(verdict, message), opinion, merit, points }
    }
}

fn read_words(
    output: &JudgeOutput<'_>,
    placings: Option<Result<Vec<Placing>, String>>,
    exit: Exit,
    seats: usize,
) -> Result<Vec<Word>, String> {
    let alone = |outcome| vec![Word::plain(outcome)];
    if let Some(ruled) = output.ruling().filter(|_| seats == 1) {
        return ruled.map(alone);
    } else if output.is_stdout_output {
        return Err(output.lacks(&output.score_line(), exit));
    } else if exit != Exit::SUCCESS {
        return Err(format!("{exit}{}", output.quoted()));
    }
    let forms = match seats {
        1 => format!("result: a {}, an integer, or JSON with `ranks`", output.score_line()),
        _ => "result: JSON with `ranks`, or an integer on a line for each seat".to_owned(),
    };
    match placings.ok_or_else(|| output.lacks(&forms, exit))??[..] {
        [Placing { points: Some(score), .. }] => output.of_score(score).map(alone),
        ref placings => Ok(placings.iter().copied().map(Word::of).collect()),
    }
}

/// Weighs the host's result against what the referee saw of each seat.
fn conclude(
    mut links: Vec<Link<'_>>,
    relay: &Relay,
    Said { words, forgers, ruling }: Said,
    room: Room,
    writer: &mut Writer<'_>,
) -> io::Result<Record> {
    let seats = 0..links.len();
    let opinions = Vec::from_iter(seats.clone().map(|seat| match &words {
        Ok(words) => words[seat].opinion,
        Err(_) => ruling.map_or(Opinion::Lacking, |ruling| Opinion::of_broken(ruling.exit)),
    }));
    let least_doubt = if room == Room::Whole { Doubt::Grave } else { Doubt::Slight };
    if let Some(seat) = seats.clone().find(|&seat| relay.doubt(seat, opinions[seat]) >= least_doubt)
    {
        let message = format!(
            "the judge's own clock ran while seat {} waited for a core; play it on a machine with room",
            seat + 1
        );
        let fault = Fault::Load { seat: relay.restless_rival(seat).unwrap_or(seat) + 1 };
        return Ok(unscored(message, Some(fault), ruling));
    }
    let failures = Vec::from_iter(seats.clone().map(|seat| relay.failure(seat, opinions[seat])));
    let seen = links.iter_mut().zip(&failures).map(|(link, one)| link.settle(one.as_ref(), writer));
    let seen: Vec<Option<Verdict>> = seen.collect();
    let words = words.and_then(|words| match relay.is_spoiled(&opinions) {
        true => Err(SPOILED.to_owned()),
        false => Ok(words),
    });
    let living =
        seats.clone().filter(|seat| seen[*seat].is_none() && !forgers.contains(seat)).count();
    let mut words = match words {
        Ok(words) => words,
        // The host may have died of a seat's failure, so the failures decide the match.
        Err(_) if living < links.len() => {
            seats.map(|_| Word::plain(Outcome::of_survivor(living))).collect()
        }
        Err(how) => return Ok(broken_judge(&how, ruling, relay.last_heard())),
    };
    for (seat, word) in words.iter_mut().enumerate() {
        if forgers.contains(&seat) {
            word.outcome = Outcome::new(Verdict::BadOutput, FORGED);
        } else if let Some(Failure::Late(took)) = failures[seat] {
            word.outcome = too_late(word, took);
        }
    }
    // A seat that only the referee has failed is level with the lowest of the negative scores.
    let negative = |word: &Word| word.points.filter(|points| *points < 0.0);
    let lowest = words.iter().filter_map(negative).fold(0.0, f64::min);
    let points = Vec::from_iter(words.iter().map(|word| word.points));
    let mut results = Vec::new();
    for (link, word) in links.into_iter().zip(words) {
        let seat = link.seat.number;
        let verdict = seen[seat].unwrap_or(word.outcome.verdict);
        let round = relay.round_of(seat, failures[seat].as_ref());
        let rank_key = match verdict {
            Verdict::Accepted => RankKey { failed_in: None, merit: word.merit },
            Verdict::BuildFailed => RankKey { failed_in: Some(0), merit: lowest },
            _ => RankKey { failed_in: Some(round), merit: negative(&word).unwrap_or(lowest) },
        };
        if verdict != Verdict::Accepted {
            writer.failed(seat, verdict)?;
        }
        let (stderr, seat) = (writer.stderr_end(seat), link.seat);
        let name = seat.player.program.entry.name.clone();
        let blamed = (seat.player, seat.isolation, Style::Dialogue);
        let result = seat.finish.into_result(blamed, Some(word.outcome), &stderr, |plain| plain);
        results.push((name, SeatResult { ruling, ..result }, rank_key));
    }
    let mut record = record_of_seats(results, false);
    for (seat, points) in record.seats_mut().iter_mut().zip(points) {
        seat.points = points.filter(|_| seat.failed_in_round.is_none());
    }
    Ok(record)
}

fn too_late(word: &Word, took: Option<std::time::Duration>) -> Outcome {
    let what = match took {
        Some(took) => {
            format!("it answered after {}, when the judge had given up on it", show_duration(took))
        }
        None => "it had not answered its last input".to_owned(),
    };
    let said = &word.outcome.message;
    let message = match word.opinion {
        Opinion::Faults => format!("{said}, and {what}; the judge's own clock applies too"),
        _ => format!("{what}; the judge's own clock applies too\n{said}"),
    };
    Outcome::new(Verdict::TimeLimit, message)
}
