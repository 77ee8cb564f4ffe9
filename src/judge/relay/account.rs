//! All that a relay knows of one seat.

use std::time::Duration;

use super::lateness::{Doubt, Move};
use super::{SeatLook, Used};
use crate::process::{Breach, Exit, Limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Unstarted,
    Running,
    Ended { exit: Exit, at: Duration },
}

/// How far a host's closing of a seat's stdin has got.
#[derive(Debug, Clone, Copy)]
pub(super) enum Stdin {
    Open,
    /// The seat is not shown it yet. These are its own time and the host's at that moment.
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

pub(super) struct Account {
    pub limits: Limits,
    pub stage: Stage,
    /// The first limit that it broke.
    pub overrun: Option<Breach>,
    /// The last look at it, with its use as of its last line if that came later.
    pub look: SeatLook,
    /// Sleep that is its own, unless it turns out to have been a wait for the judge.
    pub held_open: Duration,

    /// How often it has begun to answer, which is the round that it has reached.
    pub answers: u64,
    /// It has written no line since its last input.
    pub owes_answer: bool,
    /// When it got the first input that it has not answered.
    pub owes_since: Duration,
    pub sent_at: Option<Duration>,
    pub wrote_at: Option<Duration>,
    pub current: Move,
    /// The worst that its earlier moves have given rise to.
    pub doubt: Doubt,
    /// How long the last of its earlier answers that came too late took.
    pub late_by: Option<Duration>,

    /// It was found in a read with all its input taken, and no byte has moved since.
    pub is_waiting: bool,
    /// The judge can do nothing until this seat writes, so all its sleep is its own.
    pub is_awaited: bool,
    pub is_clogged: bool,

    /// The host's next step may depend on it.
    pub is_due: bool,
    /// A tick has just found it on a core, or waiting for one.
    pub is_found_at_work: bool,
    /// It has been found at work out of turn.
    pub is_restless: bool,
    pub is_paused: bool,
    pub paused_for: Duration,

    pub stdin: Stdin,
    /// Its own time when the host let go of it.
    pub released_at: Option<Duration>,
    /// It ended on an end of file that may have come of the host's own death.
    pub is_orphaned: bool,
    /// When the judge could first tell that it would write no more.
    pub silent_since: Option<Duration>,
    /// The game went on after its end: a rival was asked, and answered.
    pub is_outlived: bool,
    /// It was ended on suspicion of holding the host up, and the host took no notice.
    pub is_acquitted: bool,
}

impl Account {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            stage: Stage::Unstarted,
            overrun: None,
            look: SeatLook::default(),
            held_open: Duration::ZERO,
            answers: 0,
            owes_answer: true,
            owes_since: Duration::ZERO,
            sent_at: None,
            wrote_at: None,
            current: Move::default(),
            doubt: Doubt::None,
            late_by: None,
            is_waiting: false,
            is_awaited: false,
            is_clogged: false,
            is_due: false,
            is_found_at_work: false,
            is_restless: false,
            is_paused: false,
            paused_for: Duration::ZERO,
            stdin: Stdin::Open,
            released_at: None,
            is_orphaned: false,
            silent_since: None,
            is_outlived: false,
            is_acquitted: false,
        }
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

    /// Whether it has ended by an overrun or a failing exit.
    pub(super) fn has_failed(&self) -> bool {
        self.overrun.is_some()
            || self.exit() != Some(Exit::SUCCESS) && !self.limits.ignore_exit_code
    }

    /// A host that waits for it to end reads nothing, so a flood must then run into its limit.
    pub(super) fn is_held_back(&self) -> bool {
        let saw_end = matches!(self.stdin, Stdin::Closed(_));
        self.is_clogged && !(self.is_awaited || saw_end && self.released_at.is_none())
    }

    /// Whether the host may be waiting for its work.
    pub(super) fn is_busy(&self) -> bool {
        self.is_running() && !self.is_waiting && !self.is_held_back()
    }

    /// One thread of a program may wait for input while another thinks.
    pub(super) fn is_at_rest(&self) -> bool {
        self.is_waiting && !self.look.is_runnable || self.is_held_back()
    }

    /// Its use so far. To be paused is to wait for a core too.
    pub(super) fn used(&self) -> Used {
        Used { waited: self.look.used.waited + self.paused_for, ..self.look.used }
    }

    pub(super) fn take_input(&mut self, now: Duration) {
        // It owes its first answer from the start, and may have given that without reading.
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
