//! All that a relay knows of one seat.

use std::time::Duration;

use super::lateness::{Doubt, Move};
use super::{SeatLook, Used};
use crate::process::{Breach, Exit, Limits};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Unstarted,
    Running,
    Ended {
        exit: Exit,
        at: Duration,
    },
}

/// How far a host's closing of a seat's stdin has got.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Stdin {
    #[default]
    Open,
    /// The seat has not been shown the end of file yet. The times are the seat's and the host's own, at
    /// the moment of closing.
    Closing {
        own: Duration,
        hosts: Duration,
    },
    Closed(EndOfFile),
}

/// How things stood when a seat was shown the end of file.
#[derive(Debug, Clone, Copy)]
pub(super) struct EndOfFile {
    pub was_waiting: bool,
    pub had_answered: bool,
    pub was_host_asleep: bool,
}

#[derive(Default)]
pub(super) struct Account {
    pub limits: Limits,
    pub stage: Stage,
    /// The first limit that the seat broke.
    pub overrun: Option<Breach>,
    /// The last look at the seat. Its `used` is brought up to date by each line that the seat writes.
    pub look: SeatLook,
    /// Recent sleep that is charged to the seat, unless it turns out to have been a wait for the judge.
    pub held_open: Duration,

    /// How often the seat has begun to answer, which is the round that it has reached.
    pub answers: u64,
    /// The seat has written no line since its last input.
    pub owes_answer: bool,
    /// When the seat got the first input that it has not answered.
    pub owes_since: Duration,
    pub sent_at: Option<Duration>,
    pub wrote_at: Option<Duration>,
    pub current: Move,
    /// The gravest doubt that any of the seat's earlier moves has raised.
    pub doubt: Doubt,
    /// How long the seat took for the latest earlier answer that came too late.
    pub late_by: Option<Duration>,

    /// The seat was found in a read with all its input taken, and no byte has moved since.
    pub is_waiting: bool,
    /// The judge can do nothing until this seat writes, so all its sleep is its own.
    pub is_awaited: bool,
    pub is_clogged: bool,

    /// The host's next step may depend on this seat's answer.
    pub is_due: bool,
    /// A tick has just found the seat on a core, or waiting for one.
    pub is_found_at_work: bool,
    /// The seat has been found computing out of turn.
    pub is_restless: bool,
    pub is_paused: bool,
    pub paused_for: Duration,

    pub stdin: Stdin,
    /// The seat's own time when the host let go of it.
    pub released_at: Option<Duration>,
    /// The seat ended on an end of file that the host's own death may have caused.
    pub is_orphaned: bool,
    /// When the judge could first tell that the seat would write no more.
    pub silent_since: Option<Duration>,
    /// The game went on after the seat had ended: a rival was asked, and answered.
    pub is_outlived: bool,
    /// The seat was ended on suspicion of holding the host up, but the host stayed stuck.
    pub is_acquitted: bool,
}

impl Account {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, owes_answer: true, ..Self::default() }
    }

    pub(super) fn is_running(&self) -> bool {
        self.stage == Stage::Running
    }

    pub(super) fn exit(&self) -> Option<Exit> {
        if let Stage::Ended { exit, .. } = self.stage { Some(exit) } else { None }
    }

    pub(super) fn ended_at(&self) -> Option<Duration> {
        if let Stage::Ended { at, .. } = self.stage { Some(at) } else { None }
    }

    /// Whether the seat has broken a limit or exited with a failure.
    pub(super) fn has_failed(&self) -> bool {
        self.overrun.is_some()
            || self.exit() != Some(Exit::SUCCESS) && !self.limits.ignore_exit_code
    }

    /// Whether the seat's output is left unread until the judge has room for it. A host that waits for
    /// the seat to end reads nothing, so a flood is then let run into its limit.
    pub(super) fn is_held_back(&self) -> bool {
        let saw_end = matches!(self.stdin, Stdin::Closed(_));
        self.is_clogged && !(self.is_awaited || saw_end && self.released_at.is_none())
    }

    /// Whether the seat is computing, so that the host may be waiting for it.
    pub(super) fn is_busy(&self) -> bool {
        self.is_running() && !self.is_waiting && !self.is_held_back()
    }

    /// Whether the seat has nothing to do. A read alone does not show that, since another thread may be
    /// thinking.
    pub(super) fn is_at_rest(&self) -> bool {
        self.is_waiting && !self.look.is_runnable || self.is_held_back()
    }

    /// What the seat has used so far. Time spent paused counts as a wait for a core.
    pub(super) fn used(&self) -> Used {
        Used { waited: self.look.used.waited + self.paused_for, ..self.look.used }
    }

    pub(super) fn take_input(&mut self, now: Duration) {
        // A seat owes its first answer from the start, and may have given that answer without reading.
        let is_first = self.sent_at.replace(now).is_none();
        if is_first || !self.owes_answer {
            self.owes_since = now;
        }
        self.owes_answer |= !is_first;
        (self.is_waiting, self.is_awaited) = (false, false);
    }

    pub(super) fn give_output(&mut self, now: Duration, has_line: bool, used: Used) {
        (self.held_open, self.is_waiting, self.is_awaited) = (Duration::ZERO, false, false);
        (self.look.used, self.wrote_at) = (used, Some(now));
        if has_line {
            self.answers += u64::from(std::mem::take(&mut self.owes_answer));
            self.current.note_line(now, self.used());
        }
    }

    pub(super) fn note_look(&mut self, now: Duration, look: SeatLook, is_machine_crowded: bool) {
        (self.is_found_at_work, self.look, self.held_open) =
            (look.is_runnable, look, Duration::ZERO);
        self.current.note_look(now, self.used(), is_machine_crowded);
    }

    pub(super) fn fall_silent(&mut self, now: Duration) {
        self.silent_since.get_or_insert(now);
    }

    pub(super) fn end(&mut self, exit: Exit, now: Duration, is_judge_dying: bool) {
        self.fall_silent(now);
        (self.stage, self.is_paused) = (Stage::Ended { exit, at: now }, false);
        self.is_orphaned =
            is_judge_dying && matches!(self.stdin, Stdin::Closed(end) if !end.was_host_asleep);
    }
}
