//! Plays a match whose rules are in a judge program that says whose turn it is.

use std::io;
use std::time::{Duration, Instant};

use super::blame::{broken_judge, say_places};
use super::seat::Seat;
use super::turns::LiveMatch;
use crate::game::external::judge_ranks_failed;
use crate::game::{Arbiter, Objective, SeatedState, Style};
use crate::judge::seats::{MOST_PENDING, Request, SeatFacts, SeatsWire, files, next_piece};
use crate::judge::{Call, Listing, Role};
use crate::process::{Breach, Excerpt, Launcher, Limits, Process};
use crate::text::{last_words, quote};
use crate::transcript::{Record, trace_lines};

/// How long the judge may take to end, and to write its last words and files, once the match is decided.
const GRACE: Duration = Duration::from_secs(2);

pub(super) fn play(
    mut live: LiveMatch<'_, '_>,
    send_seed: bool,
    call: Call<'_>,
    launcher: &mut Launcher,
    objective: Objective,
) -> io::Result<Record> {
    let seats = live.seats.len();
    let seed = send_seed.then(|| call.case.seed_for_judge());
    let wire = SeatsWire::new(seats, seed, objective == Objective::Min);
    let mut arbiter = Arbiter::new(Box::new(wire), Style::Dialogue, seats);
    (arbiter.ranks_failed_seats, live.has_waits) =
        (judge_ranks_failed(call.rules) && seats > 1, true);
    let launch = call.set_up(launcher, files(call.case), Role::Interactor)?;
    let listing = Listing::of(launcher)?;
    let mut judge = RunningJudge {
        process: Process::start(launcher, &launch, &call.judge.limits, b"")?,
        call,
        stderr: Excerpt::default(),
        last_lines: Vec::new(),
        has_written: false,
        waiting_since: Instant::now(),
        fault: None,
        own_time_when_cut: None,
    };
    live.play_turns(&mut arbiter, |live, arbiter| judge.consult(live, arbiter))?;
    if arbiter.state().has_ended() {
        judge.process.let_go(GRACE)?;
    }
    judge.process.finish()?;
    live.writer.files(&listing.files_left(judge.process.launcher())?)?;
    if let Some(how) = judge.fault.as_ref().filter(|_| !arbiter.is_cut_short()) {
        return Ok(broken_judge(how, None, arbiter.state().last_heard()));
    }
    judge.take_stderr(&mut arbiter);
    let wire = arbiter.state();
    let mut record = live.into_record(&arbiter, |seat, outcome| wire.annotate(seat, outcome));
    let ranked = record.ranked().len();
    for (number, seat) in record.seats_mut()[..ranked].iter_mut().enumerate() {
        seat.points = wire.points(number).filter(|_| !arbiter.is_cut_short());
    }
    say_places(&mut record);
    Ok(record)
}

fn facts<'a>(seat: &Seat<'a>) -> SeatFacts<'a> {
    let (limits, moves) = (seat.limits(), seat.finish.moves);
    let charged = |process: &Process<'_>| match limits.cpu_time_only {
        true => process.watch().cpu(),
        false => process.watch().own_time(),
    };
    let measured = seat.process.as_ref().map_or(seat.finish.own_time, charged);
    let is_limit = |limit: Duration| !limits.no_time_limits && limit < Limits::ENDLESS;
    SeatFacts {
        name: seat.player.name(),
        time_ms: is_limit(limits.time).then(|| moves.time_left(limits, measured).as_millis()),
        increment_ms: limits.increment.as_millis(),
        move_time_ms: is_limit(limits.move_time).then_some(limits.move_time.as_millis()),
        params: &seat.player.settings.params,
    }
}

#[inline(never)]
fn grant(
    request: Request,
    live: &mut LiveMatch<'_, '_>,
    arbiter: &mut Arbiter<SeatsWire>,
) -> io::Result<()> {
    match request {
        Request::Facts(seat) => arbiter.state_mut().tell(&facts(&live.seats[seat])),
        Request::Fail(seat, _) if arbiter.failure(seat).is_some() => {}
        Request::Fail(seat, ruling) => {
            live.seats[seat].stop(live.writer)?;
            live.writer.failed(seat, ruling.verdict)?;
            arbiter.rule_out(seat, ruling);
        }
    }
    Ok(())
}

struct RunningJudge<'a> {
    process: Process<'a>,
    call: Call<'a>,
    stderr: Excerpt,
    /// The last piece of its output that was heard.
    last_lines: Vec<u8>,
    has_written: bool,
    /// When the judge began to wait for a seat.
    waiting_since: Instant,
    /// What the judge did in place of giving a result, worded to follow "the judge".
    fault: Option<String>,
    /// The time that the judge had used when failures ended the match.
    own_time_when_cut: Option<Duration>,
}

impl RunningJudge<'_> {
    /// Whether the judge has more to say. Once failures have ended the match, a judge that has begun
    /// is still heard until it asks for a line, so that it can fail a second seat and write its files.
    fn is_due(&mut self, arbiter: &Arbiter<SeatsWire>) -> bool {
        let (wire, is_heard_out) =
            (arbiter.state(), arbiter.is_cut_short() && self.is_out_of_grace());
        self.fault.is_none() && wire.turn().is_none() && !wire.has_ended() && !is_heard_out
    }

    #[cold]
    fn is_out_of_grace(&mut self) -> bool {
        let now = self.process.watch().own_time();
        !self.has_written || now > *self.own_time_when_cut.get_or_insert(now) + GRACE
    }

    /// Listens to the judge until it asks a seat for a line, or gives the result.
    #[inline(never)]
    fn consult(
        &mut self,
        live: &mut LiveMatch<'_, '_>,
        arbiter: &mut Arbiter<SeatsWire>,
    ) -> io::Result<()> {
        if !self.is_due(arbiter) {
            return Ok(());
        }
        self.process.waited_for_turn(self.waiting_since.elapsed());
        let mut heard = 0;
        while self.is_due(arbiter) {
            let pending = self.process.stdout.pending();
            let has_ended = self.process.exit().is_some();
            let last = (has_ended && !pending.is_empty()).then_some(pending.len());
            if heard + pending.len() > MOST_PENDING {
                self.note_fault("wrote over 64MiB without asking for a line");
            } else if arbiter.state().to_judge.len() > MOST_PENDING {
                self.note_fault("left over 64MiB of its input unread");
            } else if let Some(length) = next_piece(pending, !arbiter.has_failure()).or(last) {
                let line = self.process.stdout.take(length);
                trace_lines(None, "the judge wrote", line);
                let line = line.strip_suffix(b"\n").unwrap_or(line);
                (heard, self.has_written) = (heard + length, true);
                line.clone_into(&mut self.last_lines);
                let is_over = arbiter.is_cut_short();
                let (taken, request) = arbiter.update(|wire, send| {
                    let taken = wire.hear(line, send);
                    send.iter_mut().filter(|_| is_over).for_each(Vec::clear);
                    (taken, wire.request.take())
                });
                self.fault = taken.err();
                request.into_iter().try_for_each(|request| grant(request, live, arbiter))?;
            } else if let Some(exit) = self.process.exit() {
                self.note_fault(&format!("{exit} before it gave a result"));
            } else {
                self.wait(live, arbiter)?;
            }
        }
        if live.seats.iter().any(|seat| seat.input.len() > MOST_PENDING) {
            self.note_fault("sent over 64MiB to a seat that it never asked for a line");
        }
        if self.fault.is_some() {
            arbiter.abandon();
        }
        self.waiting_since = Instant::now();
        Ok(())
    }

    fn wait(
        &mut self,
        live: &mut LiveMatch<'_, '_>,
        arbiter: &mut Arbiter<SeatsWire>,
    ) -> io::Result<()> {
        let input = &mut arbiter.state_mut().to_judge;
        trace_lines(None, "sent to the judge", input);
        self.process.send(input)?;
        input.clear();
        let is_tick = self.process.wait()?;
        if !self.process.stderr.pending().is_empty() {
            self.take_stderr(arbiter);
        }
        if is_tick { self.tick(live) } else { Ok(()) }
    }

    #[cold]
    fn tick(&mut self, live: &mut LiveMatch<'_, '_>) -> io::Result<()> {
        live.seats.iter_mut().try_for_each(Seat::check_out_of_turn)?;
        match self.process.check_move()? {
            Some(Breach::Stalled) => self.note_fault(
                "waits for input that it has not asked for; flush stdout after ###Output",
            ),
            Some(breach) => self.note_fault(&self.call.describe(&breach)),
            None => live.writer.flush()?,
        }
        Ok(())
    }

    /// Takes whole lines, or all that is left once the judge has ended or the line is very long.
    #[inline(never)]
    fn take_stderr(&mut self, arbiter: &mut Arbiter<SeatsWire>) {
        let pending = self.process.stderr.pending();
        let length = match self.process.exit().is_some() || pending.len() > 64 << 10 {
            true => pending.len(),
            false => memchr::memrchr(b'\n', pending).map_or(0, |at| at + 1),
        };
        let text = self.process.stderr.take(length);
        trace_lines(None, "the judge's stderr", text);
        self.stderr.push(text);
        text.split(|&byte| byte == b'\n').for_each(|line| arbiter.state_mut().overhear(line));
    }

    #[cold]
    fn note_fault(&mut self, how: &str) {
        let last = match self.last_lines.rsplit(|&byte| byte == b'\n').next() {
            None | Some([]) => String::new(),
            Some(line) => format!("; its last line was {}", quote(line)),
        };
        self.fault = Some(format!("{how}{last}{}", last_words(&self.stderr.text())));
    }
}
