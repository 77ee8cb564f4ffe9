//! Moves the bytes between the seats and an interactive judge or a host. Every decision is that of
//! the state machine in `judge/relay/`: this tells it what happens, and does what it says.

mod link;
mod tick;

use std::io;
use std::time::{Duration, Instant};

pub(super) use self::link::Link;
use super::blame::Decision;
use crate::game::{Opening, Verdict};
use crate::judge::relay::{Action, Failure, Kind, Observation, Relay, Used};
use crate::process::{Breach, Exit, Process};
use crate::text::quote;
use crate::transcript::Writer;

/// How often an interactor is looked at without waiting for a tick, once its player has ended.
const EARLY_LOOKS: u32 = 2;

/// Hears what each seat writes, before the judge does.
pub(super) type Overhear<'o> = Option<&'o mut dyn FnMut(usize, &[u8])>;

pub(super) struct Wiring<'a, 'r, 'w> {
    pub relay: Relay,
    pub judge: Process<'a>,
    pub links: Vec<Link<'a>>,
    /// The limit that the judge broke, for which it has been ended.
    breach: Option<Breach>,
    /// The judge was ended because a seat flooded it.
    pub is_flooded: bool,
    kind: Kind,
    writer: &'r mut Writer<'w>,
    overhear: Overhear<'r>,
    began: Instant,
    last_wake: Instant,
    early_looks: u32,
    has_judge_ended: bool,
}

impl<'a, 'r, 'w> Wiring<'a, 'r, 'w> {
    pub(super) fn new(
        kind: Kind,
        judge: Process<'a>,
        links: Vec<Link<'a>>,
        writer: &'r mut Writer<'w>,
        overhear: Overhear<'r>,
    ) -> Self {
        let relay = Relay::new(kind, links.iter().map(|link| link.seat.limits().clone()));
        let began = Instant::now();
        Self {
            relay,
            judge,
            links,
            breach: None,
            is_flooded: false,
            kind,
            writer,
            overhear,
            began,
            last_wake: began,
            early_looks: if kind == Kind::Interactor { EARLY_LOOKS } else { 0 },
            has_judge_ended: false,
        }
    }

    pub(super) fn has_running_seat(&self) -> bool {
        self.links.iter().any(|link| link.seat.process.is_some())
    }

    /// Waits until something happens, and deals with it.
    pub(super) fn step(&mut self) -> io::Result<()> {
        let is_tick = self.wait()?;
        let by_judge = self.kind == Kind::Interactor && !self.judge.stdout.pending().is_empty();
        let has_written = |link: &Link<'_>| {
            link.seat.process.as_ref().is_some_and(|process| !process.stdout.pending().is_empty())
        };
        self.note_wait(by_judge, self.links.iter().any(has_written))?;
        self.exchange_all()?;
        if is_tick {
            self.tick()?;
            self.exchange_all()?;
        }
        Ok(())
    }

    /// Checks the judge for the last time, and gives how it ended and any limit that it broke.
    pub(super) fn finish_judge(&mut self) -> io::Result<(Exit, Option<Breach>)> {
        let breach = match self.breach.take() {
            None => self.judge.check_resources()?,
            broken => broken,
        };
        Ok((self.judge.finish()?.exit, breach))
    }

    /// Passes on all that either side has written, and notices who has ended.
    fn exchange_all(&mut self) -> io::Result<()> {
        (0..self.links.len()).try_for_each(|seat| self.exchange(seat))?;
        if self.judge.exit().is_some() && !std::mem::replace(&mut self.has_judge_ended, true) {
            self.observe(Observation::JudgeEnded)?;
        }
        Ok(())
    }

    fn wait(&mut self) -> io::Result<bool> {
        let has_seat = self.has_running_seat();
        if !has_seat && self.judge.exit().is_some() {
            return Ok(false);
        }
        // A judge that reads to the end of file should not have to wait a whole tick for it.
        if !has_seat && self.early_looks > 0 && !self.relay.saw_end() {
            std::thread::yield_now();
            if !self.judge.is_ready_within(Duration::ZERO)? {
                self.early_looks -= 1;
                return Ok(true);
            }
        }
        for link in &mut self.links {
            let is_held_back = self.relay.is_held_back(link.seat.number);
            link.seat.process.iter_mut().for_each(|process| process.is_held_back = is_held_back);
        }
        // This spares an allocation for each move of the commonest kind of match.
        if let [only] = &mut self.links[..]
            && let Some(player) = &mut only.seat.process
        {
            return Process::wait_for_any(&mut [player, &mut self.judge]);
        }
        let players = self.links.iter_mut().filter_map(|link| link.seat.process.as_mut());
        Process::wait_for_any(&mut Vec::from_iter(players.chain([&mut self.judge])))
    }

    fn note_wait(&mut self, by_judge: bool, by_seat: bool) -> io::Result<()> {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_wake, now);
        self.observe(Observation::Waited { elapsed, by_judge, by_seat })
    }

    /// Starts a seat's program beside the judge.
    #[cold]
    pub(super) fn start(&mut self, number: usize) -> io::Result<()> {
        let link = &mut self.links[number];
        link.is_started = true;
        if let Err(failure) =
            link.seat.start_beside(Some(&self.judge), &Opening::default(), None)?
        {
            link.seat.finish.failure = Some(failure);
        }
        let Some(process) = &mut link.seat.process else {
            return link.stub.iter_mut().try_for_each(|stub| stub.end(Exit::Code(127)));
        };
        process.begin_move();
        // Neither side is charged for the time that it took to start the program.
        self.judge.excuse(self.last_wake.elapsed());
        self.note_wait(false, false)?;
        self.observe(Observation::Started(number))
    }

    /// Starts a seat's program once the host has started its stub, and says whether the host has.
    #[inline(never)]
    fn follow_stub(&mut self, seat: usize) -> io::Result<bool> {
        let Some(stub) = &mut self.links[seat].stub else { return Ok(true) };
        stub.pump()?;
        match stub.starts() {
            0 => Ok(false),
            1 if self.links[seat].is_started => Ok(true),
            1 => self.start(seat).map(|()| true),
            _ => Err(io::Error::other(format!(
                "the judge started the player of seat {} twice; a match runs each once",
                seat + 1
            ))),
        }
    }

    fn exchange(&mut self, seat: usize) -> io::Result<()> {
        if self.links[seat].stub.is_some() && !self.follow_stub(seat)? {
            return Ok(());
        }
        self.note_room(seat)?;
        if let Some(breach) = self.pass_to_judge(seat)? {
            self.observe(Observation::Broke(seat, breach))?;
        }
        if self.links[seat].take_input(&mut self.judge, self.writer)? {
            if self.relay.has_clock() {
                self.note_unread(seat)?;
            }
            self.observe(Observation::Sent(seat))?;
        }
        self.note_room(seat)?;
        if self.player(seat).any(|process| process.exit().is_some()) {
            self.note_exit(seat)?;
        }
        self.note_closing(seat)
    }

    #[cold]
    fn note_exit(&mut self, seat: usize) -> io::Result<()> {
        let Some(process) = self.player(seat).next() else { return Ok(()) };
        match process.check_resources()?.or(process.time_of_move().err()) {
            Some(breach) => self.observe(Observation::Broke(seat, breach)),
            None => self.stop(seat),
        }
    }

    /// Passes a seat's output on to the judge, and gives any limit that the output broke.
    fn pass_to_judge(&mut self, seat: usize) -> io::Result<Option<Breach>> {
        let link = &mut self.links[seat];
        let breach = link.take_output(self.writer)?;
        if !link.to_judge.is_empty() {
            self.overhear.iter_mut().for_each(|overhear| overhear(seat, &link.to_judge));
            match &mut link.stub {
                Some(stub) => stub.send(&link.to_judge)?,
                None if self.judge.exit().is_none() => self.judge.send(&link.to_judge)?,
                None => {}
            }
            let has_line = link.to_judge.len() > link.partial_line.len();
            link.to_judge.clear();
            // Reading the time is costly, and only a host's clock makes it necessary.
            let used = if link.stub.is_some() { link.used() } else { Used::default() };
            self.observe(Observation::Wrote { seat, has_line, used })?;
        }
        Ok(breach)
    }

    #[inline(always)]
    fn note_room(&mut self, seat: usize) -> io::Result<()> {
        let link = &mut self.links[seat];
        let is_clogged =
            link.stub.as_ref().map_or(self.judge.is_backed_up(), |stub| stub.is_backed_up());
        match std::mem::replace(&mut link.is_clogged, is_clogged) == is_clogged {
            true => Ok(()),
            false => self.observe(Observation::Clogged(seat, is_clogged)),
        }
    }

    /// Notices that either side has closed its end of a seat's pipes.
    fn note_closing(&mut self, seat: usize) -> io::Result<()> {
        let link = &mut self.links[seat];
        let input = link.stub.as_ref().map_or(&self.judge.stdout, |stub| &stub.input);
        if input.is_closed() && !std::mem::replace(&mut link.is_input_closed, true) {
            self.observe(Observation::InputClosed(seat))?;
        }
        if self.links[seat].stub.is_some() { self.note_release(seat) } else { Ok(()) }
    }

    /// Notices that a host's seat has closed its output, or that the host has let go of the seat.
    #[inline(never)]
    fn note_release(&mut self, seat: usize) -> io::Result<()> {
        let link = &mut self.links[seat];
        let Some(stub) = &mut link.stub else { return Ok(()) };
        // A stub also goes when its program has ended, while the host is yet to read the last lines.
        let is_killed = stub.is_gone() && link.seat.process.is_some();
        if link.seat.process.as_ref().is_some_and(|process| process.stdout.is_closed()) {
            stub.close_output()?;
            self.observe(Observation::OutputClosed(seat))?;
        }
        if (is_killed || self.judge.exit().is_some())
            && !std::mem::replace(&mut self.links[seat].is_released, true)
        {
            self.note_unread(seat)?;
            self.observe(Observation::Released(seat))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn note_unread(&mut self, seat: usize) -> io::Result<()> {
        match self.links[seat].stub.as_ref().is_some_and(|stub| stub.unread_output() > 0) {
            true => self.observe(Observation::LeftUnread(seat)),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn observe(&mut self, observation: Observation) -> io::Result<()> {
        self.relay.observe(observation);
        self.carry_out_all()
    }

    fn carry_out_all(&mut self) -> io::Result<()> {
        while let Some(action) = self.relay.next_action() {
            self.carry_out(action)?;
        }
        Ok(())
    }

    fn player(&mut self, seat: usize) -> impl Iterator<Item = &mut Process<'a>> {
        self.links[seat].seat.process.iter_mut()
    }

    fn carry_out(&mut self, action: Action) -> io::Result<()> {
        match action {
            Action::Excuse(seat, time) => self.player(seat).for_each(|one| one.excuse(time)),
            Action::ExcuseJudge(time) => self.judge.excuse(time),
            Action::CloseInput(seat) => self.player(seat).try_for_each(Process::close_stdin)?,
            Action::CloseOutput(seat) => match &mut self.links[seat].stub {
                Some(stub) => stub.close_output()?,
                None => self.judge.close_stdin()?,
            },
            Action::Pause(seat) => self.player(seat).for_each(Process::pause),
            Action::Resume(seat) => self.player(seat).for_each(Process::resume),
            Action::Dismiss(seat) => self.dismiss(seat)?,
            Action::Stop(seat) => self.stop(seat)?,
            Action::StopJudge => self.is_flooded = self.judge.finish().map(|_| true)?,
        }
        Ok(())
    }

    #[cold]
    fn dismiss(&mut self, seat: usize) -> io::Result<()> {
        // A wait for this seat to come to rest would hold up its rivals' moves.
        let check = match self.links.len() {
            1 => Process::check_resources,
            _ => Process::check_resources_at_once,
        };
        let breach = self.player(seat).next().map(check).transpose()?;
        match breach.flatten() {
            Some(breach) => self.observe(Observation::Broke(seat, breach)),
            None => self.stop(seat),
        }
    }

    /// Ends a seat's program. What it had written within its limits is still passed on.
    #[cold]
    pub(super) fn stop(&mut self, seat: usize) -> io::Result<()> {
        let Some(process) = &mut self.links[seat].seat.process else { return Ok(()) };
        let began = Instant::now();
        let (time, exit) = (process.watch().move_time(), process.finish()?.exit);
        self.pass_to_judge(seat)?;
        let link = &mut self.links[seat];
        link.seat.stop(self.writer)?;
        link.seat.finish.failed_move_time = Some(time);
        if !link.partial_line.is_empty() {
            link.seat.finish.unread = quote(&link.partial_line);
        }
        link.stub.iter_mut().try_for_each(|stub| stub.end(exit))?;
        let is_judge_dying = self.judge.has_first_ended();
        self.observe(Observation::Ended { seat, exit, is_judge_dying })?;
        if self.has_running_seat() {
            self.note_wait(false, false)?;
            self.observe(Observation::Absent(began.elapsed()))?;
        }
        Ok(())
    }
}

impl Link<'_> {
    /// Notes how a seat that has ended failed. Gives the verdict if the referee's account of the
    /// failure replaces the judge's.
    pub(super) fn settle(
        &mut self,
        failure: Option<&Failure>,
        writer: &Writer<'_>,
    ) -> Option<Verdict> {
        let (finish, entry) = (&mut self.seat.finish, &self.seat.player.program.entry);
        let decision = finish.failure.take().or(match failure {
            Some(Failure::Limit(breach)) => Some(Decision::Limit(breach.clone())),
            Some(Failure::Exit) => Some(Decision::Exit),
            Some(Failure::Late(_)) | None => None,
        });
        finish.failed_move_time.take_if(|_| decision.is_none());
        Some(finish.note_failure(decision?, entry, &writer.stderr_end(self.seat.number)))
    }
}
