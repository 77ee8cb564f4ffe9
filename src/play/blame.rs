//! Puts the end of a match into words: who is at fault, where, and what to try.

use std::io;
use std::time::Duration;

use super::seat::Seat;
use crate::game::{Outcome, RankKey, Style, Verdict};
use crate::judge::PLAYED_TO_THE_END;
use crate::process::{Breach, Ending, Exit, Limits};
use crate::program::{Entry, Unready};
use crate::text::{last_words, quote, visible_lines};
use crate::transcript::{Cause, Fault, Record, Ruling, SeatRecord, SeatResult, Usage, Writer};

/// How a player failed, where that was not the game's ruling.
pub(super) enum Decision {
    Limit(Breach),
    /// The program ended first.
    Exit,
    NoAnswerFile(String),
    /// The program could not be built or started, for this reason.
    Build(String),
}

impl Decision {
    /// The failure of a program that is not ready, or an `Err` if the program is not at fault.
    pub(super) fn of_unready(unready: Unready) -> io::Result<Self> {
        match unready {
            Unready::BuildFailed(message) => Ok(Self::Build(message)),
            Unready::Referee(message) => Err(io::Error::other(message)),
        }
    }

    fn verdict(&self, exit: Option<Exit>) -> Verdict {
        match self {
            Self::Limit(breach) => breach.verdict(),
            Self::Exit if exit == Some(Exit::SUCCESS) => Verdict::Quit,
            Self::Exit => Verdict::Crashed,
            Self::NoAnswerFile(_) => Verdict::BadOutput,
            Self::Build(_) => Verdict::BuildFailed,
        }
    }
}

/// The moves that a player has finished.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MoveTimes {
    count: u64,
    first: Duration,
    later: Duration,
}

impl MoveTimes {
    #[inline]
    pub(super) fn add(&mut self, time: Duration) {
        self.count += 1;
        *if self.count == 1 { &mut self.first } else { &mut self.later } += time;
    }

    pub(super) fn total(self) -> Duration {
        self.first + self.later
    }

    /// What is left of a program's clock after these moves. `measured` is the time that its process
    /// was last seen to have used, which also counts what it has computed since its last move.
    pub(super) fn time_left(self, limits: &Limits, measured: Duration) -> Duration {
        let allowed = limits.time.saturating_add(limits.earned_before(self.count + 1));
        allowed.saturating_sub(self.total().max(measured))
    }

    fn mean_micros(self) -> u64 {
        match self.count {
            ..=1 => self.first.as_micros() as u64,
            count => self.later.as_micros() as u64 / (count - 1),
        }
    }
}

/// How a player's match went, as far as the referee saw it.
#[derive(Default)]
pub(super) struct Finish {
    pub failure: Option<Decision>,
    pub moves: MoveTimes,
    /// The player's own time in the move at which it failed.
    pub failed_move_time: Option<Duration>,
    pub ending: Option<Ending>,
    /// The player's CPU time and sleep together.
    pub own_time: Duration,
    /// The start of what the player wrote and the game never took, quoted.
    pub unread: String,
    /// The player's first move belongs to the opening, as where the game walks the map itself.
    pub moves_in_opening: bool,
}

impl Finish {
    fn exit(&self) -> Option<Exit> {
        self.ending.map(|ending| ending.exit)
    }

    /// Keeps the failure of a program that has ended, and gives its verdict.
    pub(super) fn note_failure(
        &mut self,
        failure: Decision,
        entry: &Entry,
        stderr: &[u8],
    ) -> Verdict {
        let is_out_of_heap = matches!(failure, Decision::Exit)
            && self.exit() != Some(Exit::SUCCESS)
            && entry.ran_out_of_heap(&String::from_utf8_lossy(stderr));
        let failure = if is_out_of_heap { Decision::Limit(Breach::Heap) } else { failure };
        let exit = self.exit();
        self.failure.insert(failure).verdict(exit)
    }
}

impl Seat<'_> {
    /// Puts the player's end into words. `ruled` is what the game or the judge says, which counts
    /// unless the player failed. `describe` adds the game's details to a failure.
    pub(super) fn into_result(
        self,
        style: Style,
        ruled: Option<Outcome>,
        writer: &Writer<'_>,
        describe: impl Fn(Outcome) -> Outcome,
    ) -> SeatResult {
        let Self { number, player, isolation, finish, .. } = self;
        let (entry, limits, exit) = (&player.program.entry, &player.settings.limits, finish.exit());
        let stderr = entry.with_own_paths(&String::from_utf8_lossy(&writer.stderr_end(number)));
        let (mut outcome, mut cause) = match finish.failure {
            None => {
                let outcome = ruled.unwrap_or_else(|| {
                    Outcome::new(Verdict::RefereeError, "the game gave no outcome")
                });
                let cause = Cause::of_ruling(&outcome);
                (outcome, cause)
            }
            Some(failure) => {
                let verdict = failure.verdict(exit);
                let step = writer.step_of_failure(number, verdict);
                let subject = match step.saturating_sub(finish.moves_in_opening.into()) {
                    _ if style != Style::Dialogue => "the program".to_owned(),
                    0 => "before the first move, the program".to_owned(),
                    step => format!("at move {step}, the program"),
                };
                let (message, cause) = match failure {
                    Decision::Limit(breach) => {
                        let advice = advice(&breach, entry, &finish.unread);
                        (
                            format!("{subject} {}{advice}", breach.describe(limits)),
                            Cause::Limit(breach),
                        )
                    }
                    Decision::NoAnswerFile(name) => (
                        format!("the program left no file {} in its working folder", quote(name)),
                        Cause::NoAnswerFile,
                    ),
                    Decision::Exit if player.program.is_person && verdict == Verdict::Quit => {
                        (subject.replace("the program", "the player gave up"), Cause::Exit)
                    }
                    Decision::Exit => {
                        let early =
                            if verdict == Verdict::Quit { " before the game's end" } else { "" };
                        let exit = exit.unwrap_or(Exit::Killed);
                        (format!("{subject} {exit}{early}{}", last_words(&stderr)), Cause::Exit)
                    }
                    Decision::Build(message) => (message, Cause::Build),
                };
                (describe(Outcome::new(verdict, message)), cause)
            }
        };
        let mut fault = (cause == Cause::Referee).then_some(Fault::Judge { seat: None });
        // With the stack that it was promised, the program might not have crashed.
        let is_crash = outcome.verdict == Verdict::Crashed;
        if let Some(cut) = is_crash.then(|| limits.cut_stack()).flatten() {
            let is_overflow = exit.is_some_and(Exit::is_segmentation_fault);
            match is_overflow || stderr.to_lowercase().contains("stack overflow") {
                true => {
                    let message = format!("not scored, since {cut}\n{}", outcome.message);
                    (outcome, cause) =
                        (Outcome::new(Verdict::RefereeError, message), Cause::Referee);
                    fault = Some(Fault::Entry { seat: number + 1 });
                }
                false => outcome.message += &format!("\nhint: {cut}"),
            }
        }
        if exit.is_some() && !matches!(outcome.verdict, Verdict::Accepted | Verdict::RefereeError) {
            let hint = entry.crash_hint(isolation, &stderr);
            outcome.message.extend(hint.map(|hint| format!("\n{hint}")));
        }
        let slowness = entry.slowness_hint.filter(|_| outcome.verdict == Verdict::TimeLimit);
        outcome.message.extend(slowness.map(|hint| format!("\n{hint}")));
        let usage = finish.ending.map_or(Usage::default(), |ending| Usage {
            cpu_us: ending.cpu.as_micros() as u64,
            wall_us: ending.wall.as_micros() as u64,
            peak_memory_bytes: ending.peak_memory,
            move_us: finish.moves.mean_micros(),
            own_us: limits.cpu_time_only.then_some(finish.own_time.as_micros() as u64),
            failed_move_us: finish.failed_move_time.map(|time| time.as_micros() as u64),
        });
        let starved =
            cause == Cause::Game && finish.ending.is_some_and(|end| is_starved(end, limits));
        SeatResult {
            fault,
            starved,
            exit,
            usage,
            isolation,
            ..SeatResult::unplayed(outcome, cause)
        }
    }
}

/// Whether a program that stops by the wall clock would have had too little of the core.
fn is_starved(ending: Ending, limits: &Limits) -> bool {
    !limits.no_time_limits && ending.wall * 2 > limits.time && ending.kept_waiting * 5 > ending.wall
}

/// The record of a match, from each seat's name, result and rank key.
pub(super) fn record_of_seats(
    mut results: Vec<(String, SeatResult, RankKey)>,
    has_points: bool,
) -> Record {
    let is_broken = |result: &(_, SeatResult, _)| result.1.outcome.verdict == Verdict::RefereeError;
    if let Some(only) = results.iter().position(is_broken).or((results.len() == 1).then_some(0)) {
        return Record::alone(results.swap_remove(only).1);
    }
    let rank_keys: Vec<RankKey> = results.iter().map(|result| result.2).collect();
    let seats = results.into_iter().map(|(name, mut result, rank_key)| {
        let rank;
        (rank, result.outcome.score) = rank_key.rank_and_score(&rank_keys);
        // With rivals, a seat waits for its turn for much of the match in any case.
        result.starved = false;
        let RankKey { failed_in, merit, keeps_rank } = rank_key;
        let points = Some(merit).filter(|_| has_points && failed_in.is_none());
        SeatRecord { name, rank, points, merit, failed_in_round: failed_in, keeps_rank, result }
    });
    Record::of_seats(seats.collect())
}

/// Says how each seat did, where an outside judge has only ranked it. That is known only now, since
/// a rival's failure outranks the judge's order.
pub(super) fn say_places(record: &mut Record) {
    let ranks = Vec::from_iter(record.ranked().iter().map(|seat| seat.rank));
    let winners = ranks.iter().filter(|&&rank| rank == 1).count();
    for (seat, &rank) in record.seats_mut().iter_mut().zip(&ranks) {
        let place = match rank {
            1 if winners == 1 => "it won".to_owned(),
            1 if winners == ranks.len() => "it drew".to_owned(),
            1 => "it shared the win".to_owned(),
            _ if ranks.len() == 2 => "it lost".to_owned(),
            _ => format!("it took place {rank} of {}", ranks.len()),
        };
        let message = &mut seat.result.outcome.message;
        if let Some(rest) = message.strip_prefix(PLAYED_TO_THE_END) {
            *message = place + rest;
        }
    }
}

/// The record of a match that has no result, through no seat's own failure.
pub(super) fn unscored(
    message: impl AsRef<[u8]>,
    fault: Option<Fault>,
    ruling: Option<Ruling>,
) -> Record {
    let outcome = Outcome::new(Verdict::RefereeError, visible_lines(message));
    Record::alone(SeatResult { fault, ruling, ..SeatResult::unplayed(outcome, Cause::Referee) })
}

/// The record of a match whose judge gave no result. `how` says what the judge did instead.
pub(super) fn broken_judge(how: &str, ruling: Option<Ruling>, last_heard: Option<usize>) -> Record {
    let fault = Fault::Judge { seat: last_heard.map(|seat| seat + 1) };
    unscored(format!("the judge {how}"), Some(fault), ruling)
}

fn advice(breach: &Breach, entry: &Entry, unread: &str) -> String {
    const ANSWER_EACH: &str = "do not read to the end of input, and flush stdout after each move";
    let has_partial_line = unread != quote("") && !unread.contains("\\n");
    let flush = match entry.flush_call() {
        _ if has_partial_line => {
            format!("it wrote {unread} with no newline; end each move with one, and flush stdout")
        }
        Some(call) => format!("{ANSWER_EACH}: {call}"),
        None => ANSWER_EACH.to_owned(),
    };
    match breach {
        Breach::Stalled => format!("; {flush}"),
        Breach::Time { reading: true, used, cpu, .. } if *cpu * 2 < *used => {
            format!(", waiting for input; {flush}")
        }
        Breach::Line { .. } | Breach::Answer { .. } if unread != quote("") => {
            format!(", starting {}", unread.rsplit_once(" (").map_or(unread, |(start, _)| start))
        }
        _ => String::new(),
    }
}
