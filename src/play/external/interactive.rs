//! Relays between a player and an interactive judge, so that blame never depends on a race.
//!
//! The judge gets all that the player wrote, and sees the end of file only once the player has
//! ended and the judge waits for more. A rejection reached without seeing it stands. Otherwise the
//! player's failing exit or overrun wins, even over an acceptance. A broken judge outranks both.

use std::io;
use std::time::{Duration, Instant};

use super::judge::{Call, OUTPUT, Role};
use super::judge_idle::JudgeIdle;
use crate::game::{Opening, Verdict};
use crate::play::blame::{Decision, Finish, MoveTimes};
use crate::play::{MatchSetup, wind_up};
use crate::process::{Breach, Excerpt, Exit, Launcher, Limits, Process};
use crate::program::Program;
use crate::transcript::{Ruling, Writer};

/// A judge is never made to wait for its player, so this bounds what piles up on the disk.
const MOST_FROM_JUDGE: u64 = 1 << 30;

pub(super) fn play(
    [players, judges]: [&mut Launcher; 2],
    setup: &MatchSetup<'_>,
    program: &Program,
    call: &Call<'_>,
    checker: Option<&Call<'_>>,
    writer: &mut Writer<'_>,
) -> io::Result<Finish> {
    let limits = setup.limits;
    let launch = call.set_up(judges, Role::Interactor)?;
    let mut player = setup.start(players, program, &Opening::default())?;
    let judge = player.start_beside(judges, &launch, call.limits)?;
    let judges_launcher = judge.launcher();
    let mut relay = Relay::new(&mut player, writer, limits);
    let Judged { exit, breach, stderr, saw_end } = relay.run(judge)?;
    let mut outcome = call.outcome(judges_launcher, exit, breach, &stderr)?;
    let mut ruling = Ruling { exit, saw_end };
    let stands = outcome.verdict == Verdict::RefereeError
        || outcome.verdict != Verdict::Accepted && !saw_end;
    let failure = if stands { None } else { relay.player_failure()? };
    let moves = relay.moves;
    let is_accepted = failure.is_none() && outcome.verdict == Verdict::Accepted;
    let finish = wind_up(&mut player, writer, Finish::new(Decision::Exit, moves))?;
    drop(player);
    if let Some(checker) = checker.filter(|_| is_accepted) {
        let output = judges.workdir()?.read(OUTPUT, call.limits.output)?.unwrap_or_default();
        (outcome, ruling) = checker.run(judges, Role::Checker(&output))?;
    }
    let decision = failure.unwrap_or(Decision::Game(outcome));
    Ok(Finish { decision, ruling: Some(ruling), ..finish })
}

struct Judged {
    exit: Exit,
    breach: Option<Breach>,
    stderr: String,
    saw_end: bool,
}

struct Relay<'r, 'p, 'w> {
    player: &'r mut Process<'p>,
    writer: &'r mut Writer<'w>,
    limits: &'r Limits,
    moves: MoveTimes,
    written: u64,
    line_length: u64,
    /// The first limit that the player broke. It is killed then.
    overrun: Option<Breach>,
    /// Whether it has ended, and all that counts of its output is taken.
    has_ended: bool,
}

impl<'r, 'p, 'w> Relay<'r, 'p, 'w> {
    fn new(player: &'r mut Process<'p>, writer: &'r mut Writer<'w>, limits: &'r Limits) -> Self {
        player.begin_move();
        Self {
            player,
            writer,
            limits,
            moves: MoveTimes::default(),
            written: 0,
            line_length: 0,
            overrun: None,
            has_ended: false,
        }
    }

    /// Relays until the judge has ended.
    fn run(&mut self, mut judge: Process<'p>) -> io::Result<Judged> {
        let mut stderr = Excerpt::default();
        let (mut from_judge, mut breach, mut saw_end) = (0, None, false);
        // Each side's sleep is free while it waits for the other.
        let (mut judges_turn, mut last) = (true, Instant::now());
        // Time that was the player's turn, unless the judge speaks again or is found at work.
        let mut doubtful = Duration::ZERO;
        let mut judge_idle = JudgeIdle::default();
        while judge.exit().is_none() && breach.is_none() {
            let ticked = Process::wait_for_any(&mut [self.player, &mut judge])?;
            let now = Instant::now();
            let elapsed = now - std::mem::replace(&mut last, now);
            doubtful += elapsed;
            if judges_turn || !judge.stdout.pending().is_empty() {
                self.player.excuse(std::mem::take(&mut doubtful))
            } else {
                judge.excuse(elapsed)
            }
            stderr.push(judge.stderr.take_all());
            let said = judge.stdout.take_all();
            if !said.is_empty() {
                from_judge += said.len() as u64;
                self.writer.sent(said)?;
                self.player.send(said)?;
                judges_turn = self.has_ended;
            }
            if judge.stdout.is_closed() {
                self.player.close_stdin()?;
            }
            if from_judge > MOST_FROM_JUDGE {
                return Err(io::Error::other("the judge wrote over 1GiB to the player"));
            }
            let written = self.take_from_player()?;
            if !written.is_empty() {
                judge.send(&written)?;
                (judges_turn, doubtful) = (true, Duration::ZERO);
            }
            if !ticked {
                continue;
            }
            breach = judge.check()?;
            let is_reading = judge.wants_input();
            let is_stuck = is_reading && judge.is_stalled();
            judges_turn = !is_reading;
            let since_last_sign = std::mem::take(&mut doubtful);
            if judges_turn {
                // The judge shares this core, and may have held it since `now`.
                last = Instant::now();
                self.player.excuse(since_last_sign + (last - now));
            }
            if !self.has_ended {
                self.check_player(is_stuck)?;
            } else if !saw_end {
                saw_end = is_stuck || judge_idle.has_run_out(&judge, is_reading, self.has_failed());
                if saw_end {
                    judge.close_stdin()?;
                }
            }
        }
        if breach.is_none() {
            breach = judge.check_resources()?;
        }
        Ok(Judged { exit: judge.finish()?.exit, breach, stderr: stderr.text(), saw_end })
    }

    /// Records what the player has written within its limits, and notices its end.
    fn take_from_player(&mut self) -> io::Result<Vec<u8>> {
        self.writer.stderr(self.player.stderr.take_all())?;
        if self.has_ended {
            return Ok(Vec::new());
        }
        let mut taken = Vec::new();
        while !self.player.stdout.pending().is_empty() {
            if let Some(breach) = self.take_piece(&mut taken)? {
                self.has_ended = true;
                self.convict(breach)?;
                return Ok(taken);
            }
        }
        self.has_ended = self.player.exit().is_some();
        if self.has_ended && self.overrun.is_none() {
            self.overrun = self.player.check_resources()?.or(self.player.time_of_move().err());
        }
        Ok(taken)
    }

    /// Takes the next line, or as much of it as has come. An excess is cut at the limit exactly,
    /// so that what the judge gets does not depend on how the pipe happened to split it.
    fn take_piece(&mut self, taken: &mut Vec<u8>) -> io::Result<Option<Breach>> {
        let time = match self.player.time_of_move() {
            Ok(time) => time,
            Err(breach) => return Ok(Some(breach)),
        };
        let pending = self.player.stdout.pending();
        let newline = memchr::memchr(b'\n', pending);
        let text = newline.unwrap_or(pending.len()) as u64;
        let whole = text + u64::from(newline.is_some());
        let line_room = self.limits.line - self.line_length;
        let room = self.limits.output - self.written;
        let (length, breach) = if text > line_room && line_room <= room {
            (line_room, Some(Breach::Line { bytes: self.line_length + text }))
        } else if whole > room {
            (room, Some(Breach::Answer { bytes: self.written + whole }))
        } else {
            (whole, None)
        };
        let piece = self.player.stdout.take(length as usize);
        if !piece.is_empty() {
            self.writer.received(piece, time)?;
        }
        taken.extend_from_slice(piece);
        self.written += length;
        self.line_length += length;
        if piece.ends_with(b"\n") {
            self.line_length = 0;
            self.moves.add(time);
            self.player.begin_move();
        }
        Ok(breach)
    }

    fn check_player(&mut self, judge_is_stuck: bool) -> io::Result<()> {
        let breach =
            if judge_is_stuck { self.player.check_move()? } else { self.player.check()? };
        breach.map_or(Ok(()), |breach| self.convict(breach))?;
        self.writer.flush()
    }

    /// Kills the player. What it had written by then is still taken.
    fn convict(&mut self, breach: Breach) -> io::Result<()> {
        self.overrun.get_or_insert(breach);
        self.player.finish().map(drop)
    }

    /// Lets the player run to its end after the judge has gone, and says how it failed, if it did.
    fn player_failure(&mut self) -> io::Result<Option<Decision>> {
        self.player.close_stdin()?;
        self.take_from_player()?;
        while !self.has_ended {
            if self.player.wait()? {
                self.check_player(false)?;
            }
            self.take_from_player()?;
        }
        Ok(self.has_failed().then(|| self.overrun.take().map_or(Decision::Exit, Decision::Limit)))
    }

    /// Whether a player that has ended did so by an overrun or a failing exit.
    fn has_failed(&self) -> bool {
        self.overrun.is_some()
            || self.player.exit() != Some(Exit::SUCCESS) && !self.limits.ignore_exit_code
    }
}
