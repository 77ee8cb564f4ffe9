//! Relays between a player and an interactive judge, so that blame never depends on a race.
//!
//! The judge gets all that the player wrote, and sees the end of file only once the player has
//! ended and the judge waits for more. A rejection reached without seeing it stands. Otherwise the
//! player's failing exit or overrun wins, even over an acceptance. A broken judge outranks both.

use std::io;
use std::time::{Duration, Instant};

use super::blame::{Decision, MoveTimes};
use super::relayed::Relayed;
use super::table::Table;
use crate::game::{Opening, Outcome, Style, Verdict};
use crate::judge::idle::{JudgeIdle, Look};
use crate::judge::relay::{Backlog, Pressure, Turn};
use crate::judge::{Call, Role};
use crate::process::{Breach, Excerpt, Exit, Launcher, Limits, Process};
use crate::transcript::{Record, Ruling, Writer};

/// How often the judge is looked at without waiting for a tick, once the player has ended.
const EARLY_LOOKS: u32 = 2;
const JUST_NOW: Duration = Duration::from_micros(100);

pub(super) fn play<'a>(
    table: Table<'a, '_>,
    call: Call<'_>,
    launcher: &'a mut Launcher,
) -> io::Result<Record> {
    let Table { mut seats, writer, .. } = table;
    let mut seat = seats.remove(0);
    let limits = seat.limits();
    let launch = call.set_up(launcher, Role::Interactor)?;
    let (mut failure, mut ruled, mut judge) = (None, None, None);
    // The judge starts first, so that less of its start-up falls into the player's first move.
    if seat.finish.failure.is_none() {
        let judge = judge.insert(Process::start(launcher, &launch, &call.judge.limits, b"")?);
        let began = Instant::now();
        failure = seat.start_beside(Some(judge), &Opening::default(), None)?.err();
        judge.excuse(began.elapsed());
    }
    if let (Some(player), Some(mut judge)) = (&mut seat.process, judge) {
        let mut relay = Relay::new(player, writer, limits);
        ruled = relay.run(&mut judge, call)?;
        let stands = ruled.as_ref().is_some_and(|(outcome, ruling)| match outcome.verdict {
            Verdict::Accepted => false,
            verdict => verdict == Verdict::RefereeError || !ruling.saw_end,
        });
        failure = if stands { None } else { relay.player_failure()? };
        seat.finish.moves = relay.moves;
    }
    match failure {
        Some(failure) => seat.fail(failure, writer).map(drop)?,
        None => seat.stop(writer)?,
    }
    let (outcome, ruling) = ruled.unzip();
    let blamed = (seat.player, seat.isolation, Style::Dialogue);
    let record = seat.finish.into_record(blamed, outcome, &writer.stderr_end(0), |plain| plain);
    Ok(Record { ruling, ..record })
}

struct Relay<'r, 'p, 'w> {
    player: &'r mut Process<'p>,
    writer: &'r mut Writer<'w>,
    limits: &'r Limits,
    moves: MoveTimes,
    relayed: Relayed<'r>,
    /// The first limit that the player broke. It is killed then.
    overrun: Option<Breach>,
    /// Whether it has ended, and all that counts of its output is taken.
    has_ended: bool,
}

impl<'r, 'p, 'w> Relay<'r, 'p, 'w> {
    fn new(player: &'r mut Process<'p>, writer: &'r mut Writer<'w>, limits: &'r Limits) -> Self {
        player.begin_move();
        let (moves, relayed) = (MoveTimes::default(), Relayed::new(0, limits));
        Self { player, writer, limits, moves, relayed, overrun: None, has_ended: false }
    }

    /// Relays until the judge has ended, and gives its ruling. A flooded judge is stopped without.
    fn run(
        &mut self,
        judge: &mut Process<'p>,
        call: Call<'_>,
    ) -> io::Result<Option<(Outcome, Ruling)>> {
        let (mut stderr, mut turn) = (Excerpt::default(), Turn::new());
        let (mut backlog, mut idle) = (Backlog::default(), JudgeIdle::default());
        let (mut breach, mut saw_end) = (None, false);
        let (mut early_looks, mut last_move) = (EARLY_LOOKS, None);
        let (mut last_wake, mut last_tick) = (Instant::now(), Instant::now());
        while judge.exit().is_none() && breach.is_none() {
            self.player.is_held_back = judge.is_backed_up();
            // A judge that reads to the end of file should not have to wait a whole tick for it.
            let is_early_look = self.has_ended && !saw_end && early_looks > 0 && {
                std::thread::yield_now();
                !judge.is_ready_within(Duration::ZERO)?
            };
            early_looks -= u32::from(is_early_look);
            let is_tick = is_early_look || Process::wait_for_any(&mut [self.player, judge])?;
            let now = Instant::now();
            let elapsed = now - std::mem::replace(&mut last_wake, now);
            let by_judge = !judge.stdout.pending().is_empty();
            let by_player = !self.has_ended && !self.player.stdout.pending().is_empty();
            let excuses = turn.pass(elapsed, by_judge, by_player);
            self.player.excuse(excuses.player);
            // A judge that has input left, or nobody to wait for, sleeps of its own accord.
            if !self.has_ended && !self.player.is_held_back {
                judge.excuse(excuses.judge);
            }
            backlog.note_judge(by_judge, self.player.is_held_back && !judge.is_backed_up());

            stderr.push(judge.stderr.take_all());
            self.take_from_judge(judge)?;
            self.take_from_player()?;
            if !self.relayed.to_judge.is_empty() {
                judge.send(&self.relayed.to_judge)?;
                self.relayed.to_judge.clear();
                last_move = Some(now);
            }
            if !is_tick {
                continue;
            }

            breach = judge.check()?;
            // Just after a move neither side can be stuck, and there is next to no sleep to excuse.
            let is_under_way = !self.has_ended && last_move.is_some_and(|at| now - at < JUST_NOW);
            let is_reading = !is_under_way && judge.wants_input();
            let is_stuck = is_reading && judge.is_stalled();
            if !is_under_way && let Some(held_open) = turn.judge_seen(is_reading) {
                // The judge shares this core, and may have held it since `now`.
                last_wake = Instant::now();
                self.player.excuse(held_open + (last_wake - now));
            }
            let elapsed = now - std::mem::replace(&mut last_tick, now);
            if !self.has_ended {
                self.check_player(is_stuck)?;
            } else if !saw_end {
                let (cpu, is_runnable, has_read_all) =
                    (judge.cpu(), judge.is_runnable(), judge.has_read_all());
                let look = Look { elapsed, cpu, is_runnable, is_reading, has_read_all };
                saw_end = is_stuck || idle.is_waiting(look, self.has_failed());
                if saw_end {
                    judge.close_stdin()?;
                }
            }
            let flood = backlog.tick(self.pressure(judge), self.limits);
            let is_judge_late = matches!(breach, Some(Breach::Time { .. }));
            if let Some(flood) = flood.or(backlog.flood().filter(|_| is_judge_late)) {
                self.has_ended = true;
                self.convict(flood)?;
                return judge.finish().map(|_| None);
            }
        }
        if breach.is_none() {
            breach = judge.check_resources()?;
        }
        let exit = judge.finish()?.exit;
        let outcome = call.outcome(judge.launcher(), exit, breach, &stderr.text())?;
        Ok(Some((outcome, Ruling { exit, saw_end })))
    }

    fn pressure(&self, judge: &Process<'_>) -> Pressure {
        let is_judge_behind = judge.has_unread_input();
        let is_asleep = is_judge_behind && !self.player.is_runnable();
        Pressure {
            judge_time: judge.own_time(),
            is_judge_behind,
            is_player_blocked: self.overrun.is_some()
                || is_asleep && self.player.stdout.is_nearly_full(),
            is_player_deaf: self.overrun.is_some() || is_asleep && !self.player.has_read_all(),
        }
    }

    /// Passes on what the judge has written.
    fn take_from_judge(&mut self, judge: &mut Process<'_>) -> io::Result<()> {
        let said = judge.stdout.take_all();
        if !said.is_empty() {
            self.relayed.note_sent(said, self.writer)?;
            self.player.send(said)?;
        }
        if judge.stdout.is_closed() {
            self.player.close_stdin()?;
        }
        Ok(())
    }

    /// Records what the player has written within its limits, and notices its end.
    fn take_from_player(&mut self) -> io::Result<()> {
        self.writer.stderr(0, self.player.stderr.take_all())?;
        if self.has_ended {
            return Ok(());
        }
        if let Some(breach) = self.relayed.take_output(self.player, &mut self.moves, self.writer)? {
            self.has_ended = true;
            return self.convict(breach);
        }
        self.has_ended = self.player.exit().is_some();
        if self.has_ended && self.overrun.is_none() {
            self.overrun = self.player.check_resources()?.or(self.player.time_of_move().err());
        }
        Ok(())
    }

    fn check_player(&mut self, is_judge_stuck: bool) -> io::Result<()> {
        let breach =
            if is_judge_stuck { self.player.check_move()? } else { self.player.check()? };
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
        self.player.is_held_back = false;
        self.player.close_stdin()?;
        self.take_from_player()?;
        while !self.has_ended {
            if self.player.wait()? {
                self.check_player(false)?;
            }
            self.relayed.to_judge.clear();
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
