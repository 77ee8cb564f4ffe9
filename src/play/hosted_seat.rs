//! One seat of a match that a host runs: the relay between its stub and its real program.
//!
//! The referee sees bytes and not turns. So a seat's sleep is held open until it is known what it
//! was. If the seat then writes, the sleep was its own. If it is sent more, or is found in a read of
//! its stdin, it was waiting.
//!
//! When the host closes a seat's stdin or kills its stub, that takes effect only once the seat
//! waits for input. What it does before that counts, and what the end of file makes it do does not,
//! so no verdict depends on which side was quicker.

use std::io;
use std::time::Duration;

use super::blame::Decision;
use super::relayed::Relayed;
use super::seat::Seat;
use crate::game::{Opening, Verdict};
use crate::judge::score::ScoreLines;
use crate::process::{Breach, Exit, Process, Stub};
use crate::text::quote;
use crate::transcript::Writer;

/// The own time that either side gets to come to rest, after the host has let go of a seat.
const GRACE: Duration = Duration::from_millis(100);

/// What the host makes of a seat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opinion {
    Accepts,
    /// With its reason.
    Rejects,
    /// It says that the seat failed, and not why.
    Faults,
    /// It gave no result.
    Lacking,
}

/// How far the host's closing of a seat's stdin has got.
#[derive(Clone, Copy)]
enum Stdin {
    Open,
    /// The seat is not shown it yet. These are its own time and the host's at that moment.
    Closing {
        own: Duration,
        hosts: Duration,
    },
    Closed(EndOfFile),
}

/// How things stood when a seat was shown the end of file.
#[derive(Clone, Copy)]
struct EndOfFile {
    was_waiting: bool,
    had_answered: bool,
    was_host_asleep: bool,
}

pub(super) struct HostedSeat<'a> {
    pub seat: Seat<'a>,
    pub stub: Stub,
    /// Those that it has written, where the host's score line decides.
    pub score_lines: Option<ScoreLines>,
    relayed: Relayed<'a>,
    /// What it has written since its last newline.
    partial_line: Vec<u8>,
    /// How often it has begun to answer, which is the round that it has reached.
    pub answers: u64,
    /// It has written no line since its last input.
    pub owes_answer: bool,
    /// It was found in a read with all its input taken, and no byte has moved since.
    pub is_waiting: bool,
    /// The host can do nothing until this seat writes, so all its sleep is its own.
    pub is_awaited: bool,
    /// How long it is since it was last sent something.
    pub since_input: Duration,
    held_open: Duration,
    stdin: Stdin,
    /// Its own time when the host killed its stub, or ended.
    released_at: Option<Duration>,
    /// It ended on an end of file that may have come of the host's own death.
    is_orphaned: bool,
    overrun: Option<Breach>,
    has_ended: bool,
}

impl<'a> HostedSeat<'a> {
    pub(super) fn new(seat: Seat<'a>, stub: Stub, score_lines: Option<ScoreLines>) -> Self {
        Self {
            relayed: Relayed::new(seat.number, seat.limits()),
            seat,
            stub,
            score_lines,
            partial_line: Vec::new(),
            answers: 0,
            owes_answer: true,
            is_waiting: false,
            is_awaited: false,
            since_input: Duration::ZERO,
            held_open: Duration::ZERO,
            stdin: Stdin::Open,
            released_at: None,
            is_orphaned: false,
            overrun: None,
            has_ended: false,
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.seat.process.is_some()
    }

    /// Whether the host may be waiting for its work.
    pub(super) fn is_busy(&self) -> bool {
        let is_at_work = |process: &Process<'_>| !self.is_waiting && !process.is_held_back;
        self.seat.process.as_ref().is_some_and(is_at_work)
    }

    /// Passes on what either side has written in a wait of `elapsed`.
    pub(super) fn relay(
        &mut self,
        host: &Process<'_>,
        elapsed: Duration,
        writer: &mut Writer<'_>,
    ) -> io::Result<()> {
        self.stub.pump()?;
        if self.stub.starts() == 0 {
            return Ok(());
        } else if self.is_running() {
            self.held_open += elapsed;
            self.since_input += elapsed;
        } else if !self.has_ended {
            self.start(host)?;
        }
        self.take_from_program(writer)?;
        self.take_from_host(writer)?;
        let Some(process) = &mut self.seat.process else { return Ok(()) };
        if process.exit().is_some() {
            if self.overrun.is_none() {
                self.overrun = process.check_resources()?.or(process.time_of_move().err());
            }
            return self.end(host, writer);
        }
        if self.stub.input.is_closed() && matches!(self.stdin, Stdin::Open) {
            self.stdin = Stdin::Closing { own: process.own_time(), hosts: host.own_time() };
        }
        if self.stub.is_gone() || host.exit().is_some() {
            self.released_at.get_or_insert(process.own_time());
        }
        if process.stdout.is_closed() || self.released_at.is_some() {
            self.stub.close_output()?;
        }
        if process.is_held_back || self.is_waiting && !self.is_awaited {
            process.excuse(std::mem::take(&mut self.held_open));
        }
        // A host that waits for it to end reads nothing, so a flood must then run into its limit.
        let saw_end = matches!(self.stdin, Stdin::Closed(_));
        let must_end = self.is_awaited || saw_end && self.released_at.is_none();
        process.is_held_back = self.stub.is_backed_up() && !must_end;
        Ok(())
    }

    fn start(&mut self, host: &Process<'_>) -> io::Result<()> {
        if let Err(failure) = self.seat.start_beside(Some(host), &Opening::default(), None)? {
            self.seat.finish.failure = Some(failure);
        }
        let Some(process) = &mut self.seat.process else {
            self.has_ended = true;
            return self.stub.end(Exit::Code(127));
        };
        process.begin_move();
        Ok(())
    }

    fn take_from_host(&mut self, writer: &mut Writer<'_>) -> io::Result<()> {
        let said = self.stub.input.take_all();
        if said.is_empty() {
            return Ok(());
        }
        // It owes its first answer from the start, and may have given that without reading.
        self.owes_answer |= self.relayed.from_judge > 0;
        (self.is_waiting, self.is_awaited, self.since_input) = (false, false, Duration::ZERO);
        self.relayed.note_sent(said, writer)?;
        let Some(process) = &mut self.seat.process else { return Ok(()) };
        process.excuse(std::mem::take(&mut self.held_open));
        process.send(said)
    }

    /// Records and passes on what the program has written within its limits.
    fn take_from_program(&mut self, writer: &mut Writer<'_>) -> io::Result<()> {
        let Some(process) = &mut self.seat.process else { return Ok(()) };
        writer.stderr(self.seat.number, process.stderr.take_all())?;
        if self.overrun.is_none() {
            self.overrun =
                self.relayed.take_output(process, &mut self.seat.finish.moves, writer)?;
        }
        let taken = std::mem::take(&mut self.relayed.to_judge);
        if !taken.is_empty() {
            (self.held_open, self.is_waiting, self.is_awaited) = (Duration::ZERO, false, false);
        }
        let whole_lines = memchr::memrchr(b'\n', &taken).map_or(0, |at| at + 1);
        if whole_lines > 0 {
            self.answers += u64::from(std::mem::take(&mut self.owes_answer));
            self.partial_line.clear();
        }
        self.partial_line.extend_from_slice(&taken[whole_lines..]);
        self.score_lines.iter_mut().for_each(|lines| lines.push(&taken));
        self.stub.send(&taken)?;
        if self.overrun.is_some() {
            process.finish()?;
        }
        Ok(())
    }

    /// Measures it, and lets it go if the host has.
    pub(super) fn tick(
        &mut self,
        host: &mut Process<'_>,
        writer: &mut Writer<'_>,
    ) -> io::Result<()> {
        let Some(process) = &mut self.seat.process else { return Ok(()) };
        self.is_waiting = self.is_waiting || process.wants_input();
        let held_open = std::mem::take(&mut self.held_open);
        if self.is_waiting && !self.is_awaited {
            process.excuse(held_open);
        }
        self.overrun = if self.is_awaited { process.check_move()? } else { process.check()? };
        let own_time = process.own_time();
        let is_blocked = self.is_waiting || process.is_held_back;
        let is_at_rest = |since: Duration| is_blocked || own_time > since + GRACE;
        if self.overrun.is_some() {
            return self.end(host, writer);
        } else if self.released_at.is_some_and(is_at_rest) {
            if self.is_waiting {
                self.overrun = process.check_resources()?;
            }
            return self.end(host, writer);
        }
        let Stdin::Closing { own, hosts } = self.stdin else { return Ok(()) };
        if !is_at_rest(own) || host.has_first_ended() {
            return Ok(());
        }
        // A host that is dying closes its pipes too, but it does not go to sleep afterwards.
        let was_host_asleep = host.is_asleep();
        if was_host_asleep || host.own_time() > hosts + GRACE {
            process.close_stdin()?;
            let (was_waiting, had_answered) =
                (std::mem::take(&mut self.is_waiting), self.answers > 0);
            self.stdin = Stdin::Closed(EndOfFile { was_waiting, had_answered, was_host_asleep });
        }
        Ok(())
    }

    fn end(&mut self, host: &Process<'_>, writer: &mut Writer<'_>) -> io::Result<()> {
        let time = self.seat.process.as_ref().map(Process::time_so_far);
        self.seat.stop(writer)?;
        self.seat.finish.failed_move_time = time;
        if !self.partial_line.is_empty() {
            self.seat.finish.unread = quote(&self.partial_line);
        }
        self.has_ended = true;
        self.is_orphaned = matches!(self.stdin, Stdin::Closed(end) if !end.was_host_asleep)
            && host.has_first_ended();
        self.stub.end(self.exit().unwrap_or(Exit::Killed))
    }

    fn exit(&self) -> Option<Exit> {
        self.seat.finish.ending.map(|ending| ending.exit)
    }

    /// Settles whether it has failed by what the referee saw, and gives the verdict if so.
    pub(super) fn settle(
        &mut self,
        opinion: Opinion,
        has_rivals: bool,
        writer: &mut Writer<'_>,
    ) -> io::Result<Option<Verdict>> {
        let time = self.seat.finish.failed_move_time.take();
        let Some(failure) = self.failure(opinion, has_rivals) else { return Ok(None) };
        let verdict = self.seat.fail(failure, writer)?;
        self.seat.finish.failed_move_time = time;
        Ok(Some(verdict))
    }

    fn failure(&mut self, opinion: Opinion, has_rivals: bool) -> Option<Decision> {
        if let Some(unbuilt) = self.seat.finish.failure.take() {
            return Some(unbuilt);
        }
        let is_missed = opinion != Opinion::Accepts && self.owes_answer;
        if let Stdin::Closed(EndOfFile { was_waiting, had_answered, .. }) = self.stdin {
            let is_dismissed = was_waiting && had_answered && !is_missed;
            // A failing host may close its pipes as it tidies up. Only for a lone program with
            // some input can the end of file be the cue to answer.
            let is_cut_off =
                self.is_orphaned || was_waiting && (has_rivals || self.relayed.from_judge == 0);
            if is_dismissed || is_cut_off && opinion == Opinion::Lacking {
                return None;
            }
        }
        match (self.overrun.take(), self.exit()?) {
            // No further line was due, so none was late.
            (Some(Breach::Time { .. }), _) if self.released_at.is_some() && !is_missed => None,
            (Some(breach), _) => Some(Decision::Limit(breach)),
            (None, Exit::Killed) => None,
            (None, exit) if exit != Exit::SUCCESS && !self.seat.limits().ignore_exit_code => {
                Some(Decision::Exit)
            }
            (None, _) if opinion == Opinion::Rejects && self.answers > 0 => None,
            (None, _) => (is_missed && self.relayed.from_judge > 0).then_some(Decision::Exit),
        }
    }
}
