//! The part of the relay that is for interactive judges: whose turn it is, and when the judge sees the
//! end of file.
//!
//! The judge gets all that the program wrote. It sees the end of file only once the program has ended
//! and the judge waits for more, so that blame never depends on a race.

use std::time::Duration;

use super::backlog::{Backlog, Pressure};
use super::idle::JudgeIdle;
use super::{Action, JudgeLook, Relay};

/// Just after a move neither side can be stuck, and there is next to no sleep to excuse.
const JUST_NOW: Duration = Duration::from_micros(100);

pub(super) struct Interactor {
    has_turn: bool,
    pub backlog: Backlog,
    idle: JudgeIdle,
    saw_end: bool,
}

impl Interactor {
    pub(super) fn new() -> Self {
        let (backlog, idle) = Default::default();
        Self { has_turn: true, backlog, idle, saw_end: false }
    }
}

impl Relay {
    /// Whether the judge was shown the end of the program's output.
    pub(crate) fn saw_end(&self) -> bool {
        self.interactor.saw_end
    }

    /// Whether a move has been passed on so recently that a look at the judge would show nothing.
    pub(crate) fn is_under_way(&self) -> bool {
        let account = &self.seats[0];
        account.is_running() && account.wrote_at.is_some_and(|at| self.now - at < JUST_NOW)
    }

    pub(super) fn charge_by_turn(&mut self, elapsed: Duration, by_judge: bool, by_seat: bool) {
        if self.has_judge_ended {
            return;
        }
        let (had_turn, account) = (self.interactor.has_turn, &self.seats[0]);
        if had_turn || by_judge {
            self.excuse(0);
        } else if account.is_running() && !account.is_clogged {
            // The judge waits for the program. With input left or no program running, its sleep would
            // be its own.
            self.actions.push_back(Action::ExcuseJudge(elapsed));
        }
        self.interactor.has_turn = by_seat || had_turn && !by_judge;
        self.interactor.backlog.note_judge(by_judge, false);
    }

    pub(super) fn note_interactor(&mut self, before: JudgeLook) {
        let judge = self.judge;
        if let Some(is_reading) = judge.is_reading {
            self.interactor.has_turn = !is_reading;
            if !is_reading {
                self.excuse(0);
            }
        }
        let (account, interactor) = (&mut self.seats[0], &mut self.interactor);
        account.is_awaited = judge.is_stuck;
        if !account.is_running() && !interactor.saw_end {
            let elapsed = judge.at.saturating_sub(before.at);
            interactor.saw_end =
                judge.is_stuck || interactor.idle.is_waiting(judge, elapsed, account.has_failed());
            self.actions.extend(interactor.saw_end.then_some(Action::CloseOutput(0)));
        }
        let is_stopped = account.overrun.is_some();
        let pressure = Pressure {
            judge_time: judge.own,
            is_judge_behind: judge.has_unread_input,
            is_player_blocked: is_stopped || account.is_running() && account.look.is_blocked,
            is_player_deaf: is_stopped || account.look.is_deaf,
        };
        let flood = interactor.backlog.tick(pressure, &account.limits);
        if let Some(flood) = flood.or(interactor.backlog.flood().filter(|_| judge.is_late)) {
            self.convict(0, flood);
            self.actions.push_back(Action::StopJudge);
        }
    }
}
