//! Plays a match whose judge starts the players itself. The judge is given a stub to start in each
//! player's place.

use std::io;

use super::blame::{broken_judge, record_of_seats, say_places, unscored};
use super::relay::{Link, Wiring};
use super::turns::LiveMatch;
use super::worker::Room;
use crate::game::external::{ScoreLine, judge_ranks_failed};
use crate::game::{Judge, Objective, Outcome, RankKey, Style, Verdict};
use crate::judge::host::{Report, SeatRuling, SeatsWords, seat_rulings};
use crate::judge::relay::{Doubt, Failure, Kind, Opinion, Relay};
use crate::judge::score::{JudgeOutput, ScoreLines};
use crate::judge::{Call, Listing, Role};
use crate::process::{Launcher, Process, Roaming, Stub};
use crate::transcript::{Fault, Record, Ruling, SeatResult, Writer};

/// At least this much of the end of the host's stdout is searched for the result.
const KEPT_OUTPUT: usize = 8 << 20;

const FORGED_POINTS: &str =
    "the program wrote a match of --score-pattern, which cannot be told from the judge's result";
const FORGED_RANKS: &str =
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
    let folder = launcher.workdir()?.path();
    let mut links = Vec::new();
    for seat in seats {
        let stub = Stub::create(&folder.join(Call::stub_name(seat.number)))?;
        links.push(Link::new(seat, Some(stub)));
    }
    if links.iter().filter(|link| link.seat.finish.failure.is_none()).count() < count.min(2) {
        let relay = Relay::new(kind, links.iter().map(|link| link.seat.limits().clone()));
        let said = Said { rulings: Err(String::new()), forgers: Vec::new(), ruling: None };
        return conclude(links, &relay, said, (room, call), writer);
    }

    let listing = Listing::of(launcher)?;
    let host = Process::start(launcher, &launch, &call.judge.limits, &call.case.text)?;
    links.iter().flat_map(|link| &link.stub).try_for_each(|stub| stub.wake(&host))?;
    let is_tester = matches!(call.judge.kind, Judge::Score { .. });
    let mut output = JudgeOutput::new(score_line, is_tester)?;
    let is_by_pattern = count > 1 && score_line.pattern.is_some();
    let watched = if count == 1 || is_by_pattern { count } else { 0 };
    let written = (0..watched).map(|_| ScoreLines::new(score_line));
    let mut written = written.collect::<io::Result<Vec<_>>>()?;
    let (mut end_of_stdout, mut seats_words) = (Vec::new(), SeatsWords::new(count));
    let mut overhear = |seat: usize, bytes: &[u8]| {
        seats_words.push(seat, bytes);
        written.get_mut(seat).into_iter().for_each(|lines| lines.push(bytes));
    };
    let mut wiring = Wiring::new(kind, host, links, writer, Some(&mut overhear));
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
    writer.files(&listing.files_left(host.launcher())?)?;

    written.iter_mut().for_each(|lines| lines.push(b"\n"));
    let Report { placings, forgers } = match is_by_pattern {
        true => Report::read_by_pattern(&end_of_stdout, &written, objective),
        false => Report::read(&String::from_utf8_lossy(&end_of_stdout), &seats_words, objective),
    };
    output.end(written.pop().filter(|_| count == 1));
    let is_unstarted = |link: &&Link<'_>| {
        link.seat.finish.failure.is_none() && link.stub.iter().all(|stub| stub.starts() == 0)
    };
    let rulings = match breach {
        Some(breach) => Err(call.describe(&breach) + &output.quoted()),
        None => seat_rulings(&output, placings, exit, count),
    };
    let rulings = rulings.and_then(|rulings| match links.iter().find(is_unstarted) {
        Some(link) => Err(format!(
            "never started the player of seat {}{}",
            link.seat.number + 1,
            output.quoted()
        )),
        None => Ok(rulings),
    });
    let said = Said { rulings, forgers, ruling: Some(Ruling::of_exit(exit)) };
    conclude(links, &relay, said, (room, call), writer)
}

/// What a host that has ended has said.
struct Said {
    /// What the host says of each seat, or else what it did wrong, worded to follow "the judge".
    rulings: Result<Vec<SeatRuling>, String>,
    /// The seats whose own output could be taken for the host's result.
    forgers: Vec<usize>,
    ruling: Option<Ruling>,
}

/// Weighs the host's result against what the referee saw of each seat.
fn conclude(
    mut links: Vec<Link<'_>>,
    relay: &Relay,
    Said { rulings, forgers, ruling }: Said,
    (room, call): (Room, Call<'_>),
    writer: &mut Writer<'_>,
) -> io::Result<Record> {
    let seats = 0..links.len();
    let opinions = Vec::from_iter(seats.clone().map(|seat| match &rulings {
        Ok(rulings) => rulings[seat].opinion,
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
    let rulings = rulings.and_then(|rulings| match relay.is_spoiled(&opinions) {
        true => Err(SPOILED.to_owned()),
        false => Ok(rulings),
    });
    let living =
        seats.clone().filter(|seat| seen[*seat].is_none() && !forgers.contains(seat)).count();
    let keeps_ranks = judge_ranks_failed(call.rules) && rulings.is_ok();
    let has_pattern = call.rules.text("score-pattern").is_some() && links.len() > 1;
    let mut rulings = match rulings {
        Ok(rulings) => rulings,
        // The host may have died of a seat's failure, so the failures decide the match.
        Err(_) if living < links.len() => {
            seats.map(|_| SeatRuling::plain(Outcome::of_survivor(living))).collect()
        }
        Err(how) => return Ok(broken_judge(&how, ruling, relay.last_heard())),
    };
    for (seat, ruled) in rulings.iter_mut().enumerate() {
        if forgers.contains(&seat) {
            ruled.outcome = Outcome::new(
                Verdict::BadOutput,
                if has_pattern { FORGED_POINTS } else { FORGED_RANKS },
            );
        } else if let Some(Failure::Late(took)) = failures[seat] {
            ruled.outcome = ruled.too_late(took);
        }
    }
    // A seat that only the referee has failed is level with the lowest of the negative scores.
    let negative = |ruled: &SeatRuling| ruled.points.filter(|points| *points < 0.0);
    let lowest = rulings.iter().filter_map(negative).fold(0.0, f64::min);
    let points = Vec::from_iter(rulings.iter().map(|ruled| ruled.points));
    let mut results = Vec::new();
    for (link, ruled) in links.into_iter().zip(rulings) {
        let seat = link.seat.number;
        let verdict = seen[seat].unwrap_or(ruled.outcome.verdict);
        let round = relay.round_of(seat, failures[seat].as_ref());
        let rank_key = match verdict {
            Verdict::Accepted => RankKey::by_merit(ruled.merit),
            Verdict::BuildFailed => RankKey::failed(0, lowest),
            // A negative score is how the host itself puts a seat last.
            _ if keeps_ranks && negative(&ruled).is_none() => RankKey::kept(round, ruled.merit),
            _ => RankKey::failed(round, negative(&ruled).unwrap_or(lowest)),
        };
        if verdict != Verdict::Accepted {
            writer.failed(seat, verdict)?;
        }
        let name = link.seat.player.name().to_owned();
        let result =
            link.seat.into_result(Style::Dialogue, Some(ruled.outcome), writer, |plain| plain);
        results.push((name, SeatResult { ruling, ..result }, rank_key));
    }
    let mut record = record_of_seats(results, false);
    for (seat, points) in record.seats_mut().iter_mut().zip(points) {
        seat.points = points.filter(|_| seat.rank_key().demoted_in().is_none());
    }
    say_places(&mut record);
    Ok(record)
}
