//! Plays a match whose judge starts the players itself. It gets a stub for each of them.

use std::io;
use std::time::Instant;

use super::blame::{broken_judge, record_of_seats};
use super::hosted_seat::{HostedSeat, Opinion};
use super::table::Table;
use crate::game::external::Convention;
use crate::game::{Objective, Outcome, Standing, Style, Verdict};
use crate::judge::host::{Placing, placings};
use crate::judge::score::{ScoreLines, Scoring};
use crate::judge::{Call, Drawings, Role};
use crate::process::{Breach, Exit, Launcher, Process, Stub};
use crate::text::plural;
use crate::transcript::{Record, Ruling, Writer};

/// How much of the end of its stdout is searched for the result, at least.
const KEPT_OUTPUT: usize = 8 << 20;

pub(super) fn play<'a>(
    table: Table<'a, '_>,
    call: Call<'_>,
    launcher: &'a mut Launcher,
    objective: Objective,
) -> io::Result<Record> {
    let Table { seats, writer, .. } = table;
    let count = seats.len();
    let launch = call.set_up(launcher, Role::Host { seats: count })?;
    let drawings = Drawings::in_folder(launcher)?;
    let folder = launcher.workdir()?.path();
    let mut hosted = Vec::new();
    for seat in seats {
        let stub = Stub::create(&folder.join(Call::stub_name(seat.number)))?;
        let score_lines = (count == 1).then(|| ScoreLines::new(call.rules)).transpose()?;
        hosted.push(HostedSeat::new(seat, stub, score_lines));
    }
    let built = hosted.iter().filter(|one| one.seat.finish.failure.is_none()).count();
    if built < count.min(2) {
        return conclude(hosted, Err(String::new()), None, writer);
    }

    let mut host = Process::start(launcher, &launch, &call.judge.limits, &call.case.text)?;
    hosted.iter().try_for_each(|one| one.stub.wake(&host))?;
    let mut output = Output {
        end: Vec::new(),
        stdout: ScoreLines::new(call.rules)?,
        stderr: ScoreLines::new(call.rules)?,
    };
    let breach = relay(&mut host, &mut hosted, &mut output, writer)?;
    let exit = host.finish()?.exit;
    drawings.first_new(host.launcher())?.iter().try_for_each(|drawing| writer.drawing(drawing))?;

    let program = hosted[0].score_lines.take().map_or_else(|| ScoreLines::new(call.rules), Ok)?;
    let scoring = Scoring {
        rules: call.rules,
        stdout: output.stdout.ended(),
        stderr: output.stderr.ended(),
        program: program.ended(),
        is_stdout_output: call.judge.convention == Convention::Score,
    };
    let result = match breach {
        Some(breach) => Err(call.describe(&breach) + &scoring.quoted()),
        None => read_result(&scoring, &output.end, exit, count, objective),
    };
    let unstarted =
        hosted.iter().find(|one| one.stub.starts() == 0 && one.seat.finish.failure.is_none());
    let result = result.and_then(|words| match unstarted.map(|one| one.seat.number + 1) {
        Some(seat) => Err(format!("never started the player of seat {seat}{}", scoring.quoted())),
        None => Ok(words),
    });
    conclude(hosted, result, Some(Ruling { exit, saw_end: false }), writer)
}

/// What the host has written.
struct Output {
    /// The end of its stdout.
    end: Vec<u8>,
    stdout: ScoreLines,
    stderr: ScoreLines,
}

impl Output {
    fn take_from(&mut self, host: &mut Process<'_>) {
        self.stderr.push(host.stderr.take_all());
        self.stdout.push(host.stdout.pending());
        self.end.extend_from_slice(host.stdout.take_all());
        if self.end.len() > 2 * KEPT_OUTPUT {
            self.end.drain(..KEPT_OUTPUT);
        }
    }
}

/// Relays until the host and every seat have ended, and gives the limit that the host broke, if any.
fn relay<'a>(
    host: &mut Process<'a>,
    seats: &mut [HostedSeat<'a>],
    output: &mut Output,
    writer: &mut Writer<'_>,
) -> io::Result<Option<Breach>> {
    let (mut breach, mut last_wake) = (None, Instant::now());
    loop {
        // A host that has been stopped gives no further news, so its last is taken without a wait.
        let has_ended = host.exit().is_some();
        let is_last = has_ended && !seats.iter().any(HostedSeat::is_running);
        let programs = seats.iter_mut().filter_map(|one| one.seat.process.as_mut());
        let mut processes = Vec::from_iter([&mut *host].into_iter().chain(programs));
        let is_tick = !is_last && Process::wait_for_any(&mut processes)?;
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut last_wake, now);
        if seats.iter().any(HostedSeat::is_busy) {
            host.excuse(elapsed);
        }
        output.take_from(host);
        for one in seats.iter_mut() {
            one.relay(host, elapsed, writer)?;
            if one.stub.starts() > 1 {
                let seat = one.seat.number + 1;
                return Err(io::Error::other(format!(
                    "the judge started the player of seat {seat} twice; a match runs each once"
                )));
            }
        }
        if is_last && !seats.iter().any(HostedSeat::is_running) {
            return breach.map_or_else(|| host.check_resources(), |breach| Ok(Some(breach)));
        } else if !is_tick {
            continue;
        }
        if let Some(broken) = host.check()? {
            breach = Some(broken);
            host.finish()?;
        }
        let awaited = host.is_blocked_for_good().then(|| awaited_seat(host, seats)).flatten();
        for one in seats.iter_mut() {
            one.is_awaited = awaited == Some(one.seat.number);
            one.tick(host, writer)?;
        }
        writer.flush()?;
    }
}

/// The seat that a host waits for, when nothing but a seat can wake it.
fn awaited_seat(host: &Process<'_>, seats: &[HostedSeat<'_>]) -> Option<usize> {
    let running = Vec::from_iter(seats.iter().filter(|one| one.is_running()));
    let read = Vec::from_iter(running.iter().filter(|one| one.stub.is_awaited_by(host)));
    match (&read[..], &running[..]) {
        ([only], _) => Some(only.seat.number),
        _ if running.iter().any(|one| one.is_busy()) => None,
        // It listens to several at once, or waits for one to end.
        _ => {
            let owing = running.iter().filter(|one| one.owes_answer || one.stub.is_backed_up());
            owing.min_by_key(|one| one.since_input).map(|one| one.seat.number)
        }
    }
}

/// What the host says of a seat.
struct Word {
    outcome: Outcome,
    merit: f64,
    points: Option<f64>,
    /// It says that the seat failed, and not why.
    is_unexplained: bool,
}

/// An error follows the words "the judge".
fn read_result(
    scoring: &Scoring<'_>,
    stdout: &[u8],
    exit: Exit,
    seats: usize,
    objective: Objective,
) -> Result<Vec<Word>, String> {
    let alone = |outcome| vec![Word { outcome, merit: 0.0, points: None, is_unexplained: false }];
    if let Some(ruled) = scoring.ruling().filter(|_| seats == 1) {
        return ruled.map(alone);
    } else if scoring.is_stdout_output {
        return Err(scoring.lacks(&scoring.score_line(), exit));
    } else if exit != Exit::SUCCESS {
        return Err(format!("{exit}{}", scoring.quoted()));
    }
    let forms = match seats {
        1 => format!("result: a {}, an integer, or JSON with `ranks`", scoring.score_line()),
        _ => "result: JSON with `ranks`, or an integer on a line for each seat".to_owned(),
    };
    let placings = placings(&String::from_utf8_lossy(stdout), seats, objective == Objective::Min);
    let placings = placings.ok_or_else(|| scoring.lacks(&forms, exit))??;
    if let [Placing { points: Some(score), .. }] = placings[..] {
        return scoring.of_score(score).map(alone);
    }
    let word = |Placing { merit, points, has_failed }| {
        let outcome = match points {
            _ if has_failed => Outcome::new(Verdict::WrongAnswer, "the judge says that it failed"),
            Some(points) => {
                let points = plural(points as u64, "point");
                Outcome::new(Verdict::Accepted, format!("the judge gave it {points}"))
            }
            None => Outcome::new(Verdict::Accepted, "it played to the end"),
        };
        Word { outcome, merit, points, is_unexplained: has_failed }
    };
    Ok(placings.into_iter().map(word).collect())
}

/// Weighs the host's result against what the referee saw of each seat.
fn conclude(
    mut seats: Vec<HostedSeat<'_>>,
    result: Result<Vec<Word>, String>,
    ruling: Option<Ruling>,
    writer: &mut Writer<'_>,
) -> io::Result<Record> {
    let (mut failures, has_rivals) = (Vec::new(), seats.len() > 1);
    for (number, one) in seats.iter_mut().enumerate() {
        let opinion = match result.as_ref().map(|words| &words[number]) {
            Err(_) => Opinion::Lacking,
            Ok(word) if word.is_unexplained => Opinion::Faults,
            Ok(word) if word.outcome.verdict == Verdict::Accepted => Opinion::Accepts,
            Ok(_) => Opinion::Rejects,
        };
        failures.push(one.settle(opinion, has_rivals, writer)?);
    }
    let living = failures.iter().filter(|failure| failure.is_none()).count();
    let words = match result {
        Ok(words) => words,
        // The failures have decided the match, and they may be what the host died of.
        Err(_) if living < seats.len().min(2) => {
            let outcome = || Outcome::new(Verdict::Accepted, "every rival failed");
            let word =
                |_| Word { outcome: outcome(), merit: 0.0, points: None, is_unexplained: false };
            (0..seats.len()).map(word).collect()
        }
        Err(how) => return Ok(broken_judge(&how, ruling)),
    };
    let points: Vec<Option<f64>> = words.iter().map(|word| word.points).collect();
    let mut results = Vec::new();
    for ((one, mut word), failure) in seats.into_iter().zip(words).zip(failures) {
        if word.is_unexplained && one.owes_answer {
            let message = "the judge says that it failed, and it had not answered its last input; \
                           the judge's own clock applies too";
            word.outcome = Outcome::new(Verdict::TimeLimit, message);
        }
        let verdict = failure.unwrap_or(word.outcome.verdict);
        let round = match verdict {
            Verdict::BuildFailed => 0,
            _ if failure.is_some() || one.owes_answer => one.answers + 1,
            _ => one.answers,
        };
        let standing = match verdict {
            Verdict::Accepted => Standing { failed_in: None, merit: word.merit },
            _ => Standing { failed_in: Some(round), merit: 0.0 },
        };
        let seat = one.seat;
        if verdict != Verdict::Accepted {
            writer.failed(seat.number, verdict)?;
        }
        let (name, stderr) =
            (seat.player.program.entry.name.clone(), writer.stderr_end(seat.number));
        let blamed = (seat.player, seat.isolation, Style::Dialogue);
        let record = seat.finish.into_record(blamed, Some(word.outcome), &stderr, |plain| plain);
        results.push((name, Record { ruling, ..record }, standing));
    }
    let mut record = record_of_seats(results, false);
    for (seat, points) in record.seats.iter_mut().zip(points) {
        seat.points = points.filter(|_| seat.failed_in_round.is_none());
    }
    Ok(record)
}
