//! Measures the judge and the seats at a tick, and tells the relay what was found.

use std::io;

use super::Wiring;
use crate::judge::relay::{JudgeLook, Kind, Observation, SeatLook};
use crate::process::Breach;

impl Wiring<'_, '_, '_> {
    #[cold]
    pub(super) fn tick(&mut self) -> io::Result<()> {
        let mut look = JudgeLook::default();
        if self.judge.exit().is_none() {
            look = self.look_at_judge()?;
            // The judge shares this core, and may have held it since the last wait.
            self.note_wait(false, false)?;
            self.observe(Observation::JudgeSeen(look))?;
            if self.breach.is_some() {
                self.judge.finish()?;
            }
        }
        (0..self.links.len()).try_for_each(|seat| self.look_at_seat(seat, &look))?;
        self.writer.flush()
    }

    fn look_at_judge(&mut self) -> io::Result<JudgeLook> {
        self.breach = self.judge.check()?;
        let judge = &mut self.judge;
        let common = JudgeLook {
            at: self.last_wake - self.began,
            own: judge.watch().own_time(),
            cpu: judge.watch().cpu(),
            is_runnable: judge.watch().is_runnable(),
            is_late: matches!(self.breach, Some(Breach::Time { .. })),
            ..JudgeLook::default()
        };
        if self.kind == Kind::Interactor {
            let is_reading = (!self.relay.is_under_way()).then(|| judge.wants_input());
            return Ok(JudgeLook {
                is_reading,
                is_stuck: is_reading == Some(true) && judge.is_stalled(),
                has_read_all: judge.has_read_all(),
                has_unread_input: judge.has_unread_input(),
                ..common
            });
        }
        let is_stuck = judge.is_blocked_for_good();
        let mut read = Vec::new();
        for link in self.links.iter_mut().filter(|link| link.seat.process.is_some()) {
            let Some(stub) = &mut link.stub else { continue };
            stub.find_hosts_pipe(judge);
            read.extend((is_stuck && stub.is_awaited_by(judge)).then_some(link.seat.number));
        }
        let players = self.links.iter().filter_map(|link| link.seat.process.as_ref());
        Ok(JudgeLook {
            is_stuck,
            reads_from: if let [only] = read[..] { Some(only) } else { None },
            has_timer: self.relay.may_find_clock() && judge.sleeps_with_timer(),
            is_machine_crowded: judge.is_machine_crowded(players),
            is_asleep: self.relay.is_closing() && judge.is_asleep(),
            is_dying: judge.has_first_ended(),
            ..common
        })
    }

    fn look_at_seat(&mut self, seat: usize, judge: &JudgeLook) -> io::Result<()> {
        if self.kind != Kind::Interactor && self.player(seat).any(|player| player.wants_input()) {
            self.observe(Observation::Waiting(seat))?;
        }
        let is_awaited = self.relay.is_awaited(seat);
        let Some(player) = &mut self.links[seat].seat.process else { return Ok(()) };
        let breach = if is_awaited { player.check_move()? } else { player.check()? };
        player.keep_paused();
        let is_runnable = player.watch().is_runnable();
        let may_press = judge.has_unread_input && !is_runnable;
        let (is_blocked, is_deaf) =
            (may_press && player.stdout.is_nearly_full(), may_press && !player.has_read_all());
        let used = self.links[seat].used();
        let look = SeatLook { breach, used, is_runnable, is_blocked, is_deaf };
        self.observe(Observation::SeatSeen(seat, look))
    }
}
