//! Plays a match whose rules are in a judge program that says whose turn it is.

use std::io;
use std::time::{Duration, Instant};

use super::blame::broken_judge;
use super::seat::Seat;
use super::turns::LiveMatch;
use crate::game::{Arbiter, Objective, Style};
use crate::judge::seats::{MOST_PENDING, SeatsWire, files};
use crate::judge::{Call, Role};
use crate::process::{Breach, Excerpt, Launcher, Process};
use crate::text::{last_words, quote};
use crate::transcript::{Record, trace_lines};

/// How long the judge may take to end, and to write its last `###Error`, after its result.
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
    let launch = call.set_up(launcher, files(call.case), Role::Interactor)?;
    let mut judge = RunningJudge {
        process: Process::start(launcher, &launch, &call.judge.limits, b"")?,
        call,
        stderr: Excerpt::default(),
        last_line: Vec::new(),
        waiting_since: Instant::now(),
        fault: None,
    };
    live.play_turns(&mut arbiter, |live, arbiter| judge.consult(live, arbiter))?;
    if let Some(how) = judge.fault.as_ref().filter(|_| !arbiter.is_cut_short()) {
        return Ok(broken_judge(how, None, arbiter.state().last_heard()));
    }
    if arbiter.state().has_ended() {
        judge.process.let_go(GRACE)?;
    }
    judge.process.finish()?;
    judge.take_stderr(&mut arbiter);
    let (mut record, wire) = (live.into_record(&arbiter), arbiter.state());
    let ranked = record.ranked().len();
    for (number, seat) in record.seats_mut()[..ranked].iter_mut().enumerate() {
        let message = &mut seat.result.outcome.message;
        message.insert_str(message.find('\n').unwrap_or(message.len()), wire.errors(number));
        seat.points = wire.points(number);
    }
    Ok(record)
}

struct RunningJudge<'a> {
    process: Process<'a>,
    call: Call<'a>,
    stderr: Excerpt,
    last_line: Vec<u8>,
    /// When the judge began to wait for a seat.
    waiting_since: Instant,
    /// What the judge did in place of giving a result, worded to follow "the judge".
    fault: Option<String>,
}

impl RunningJudge<'_> {
    /// Listens to the judge until it asks a seat for a line, or gives the result.
    fn consult(
        &mut self,
        live: &mut LiveMatch<'_, '_>,
        arbiter: &mut Arbiter<SeatsWire>,
    ) -> io::Result<()> {
        let is_due = |arbiter: &Arbiter<SeatsWire>| {
            arbiter.turn().is_none() && !arbiter.is_cut_short() && !arbiter.state().has_ended()
        };
        if !is_due(arbiter) {
            return Ok(());
        }
        self.process.waited_for_turn(self.waiting_since.elapsed());
        let mut heard = 0;
        while self.fault.is_none() && is_due(arbiter) {
            let pending = self.process.stdout.pending();
            let has_ended = self.process.exit().is_some();
            let last = (has_ended && !pending.is_empty()).then_some(pending.len());
            if heard + pending.len() > MOST_PENDING {
                self.note_fault("wrote over 64MiB without asking for a line");
            } else if let Some(length) = memchr::memchr(b'\n', pending).map(|at| at + 1).or(last) {
                let line = self.process.stdout.take(length);
                trace_lines(None, "the judge wrote", line);
                let line = line.strip_suffix(b"\n").unwrap_or(line);
                heard += length;
                line.clone_into(&mut self.last_line);
                self.fault = arbiter.update(|wire, send| wire.hear(line, send)).err();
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
        trace_lines(None, "sent to the judge", &arbiter.state().to_judge);
        arbiter
            .update(|wire, _| self.process.send(&wire.to_judge).map(|()| wire.to_judge.clear()))?;
        let is_tick = self.process.wait()?;
        self.take_stderr(arbiter);
        if !is_tick {
            return Ok(());
        }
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
    fn take_stderr(&mut self, arbiter: &mut Arbiter<SeatsWire>) {
        let pending = self.process.stderr.pending();
        let length = match self.process.exit().is_some() || pending.len() > 64 << 10 {
            true => pending.len(),
            false => memchr::memrchr(b'\n', pending).map_or(0, |at| at + 1),
        };
        if length > 0 {
            let text = self.process.stderr.take(length);
            trace_lines(None, "the judge's stderr", text);
            self.stderr.push(text);
            arbiter.update(|wire, _| {
                text.split(|&byte| byte == b'\n').for_each(|line| wire.overhear(line))
            });
        }
    }

    fn note_fault(&mut self, how: &str) {
        let last = match &self.last_line[..] {
            [] => String::new(),
            line => format!("; its last line was {}", quote(line)),
        };
        self.fault = Some(format!("{how}{last}{}", last_words(&self.stderr.text())));
    }
}
