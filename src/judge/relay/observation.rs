//! What a relay is told, and what it orders. Seats are counted from 0.

use std::time::Duration;

use crate::process::{Breach, Exit};

#[derive(Debug, Clone)]
pub(crate) enum Observation {
    /// Time has passed. By its end the judge, a seat or both may have written something.
    Waited {
        elapsed: Duration,
        by_judge: bool,
        by_seat: bool,
    },
    /// For this much of the time that has just passed, the referee was ending a seat and passed nothing on.
    Absent(Duration),
    Started(usize),
    /// The judge has written to a seat.
    Sent(usize),
    Wrote {
        seat: usize,
        has_line: bool,
        used: Used,
    },
    /// Whether the judge has left so much of a seat's output unread that more would have to wait.
    Clogged(usize, bool),
    /// The judge has closed its end of a seat's stdin.
    InputClosed(usize),
    /// A host is shown the end of a seat's stdout. The seat's exit may be reported later.
    OutputClosed(usize),
    /// A host has killed a seat's stub, or has ended.
    Released(usize),
    /// A host is about to go on without having read all that a seat wrote.
    LeftUnread(usize),
    /// A hosted seat has read all its input, and one of its threads waits for more.
    Waiting(usize),
    /// At a tick, this comes before anything about the seats.
    JudgeSeen(JudgeLook),
    SeatSeen(usize, SeatLook),
    /// A seat has broken a limit between two ticks.
    Broke(usize, Breach),
    Ended {
        seat: usize,
        exit: Exit,
        is_judge_dying: bool,
    },
    JudgeEnded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    /// Leave this much of a seat's sleep uncharged.
    Excuse(usize, Duration),
    ExcuseJudge(Duration),
    /// Show a seat the end of its input.
    CloseInput(usize),
    /// Show the judge the end of a seat's output.
    CloseOutput(usize),
    /// Keep a seat off the core.
    Pause(usize),
    Resume(usize),
    /// Check a seat's resources for the last time, and then end it.
    Dismiss(usize),
    Stop(usize),
    /// End a judge that a seat has flooded, without a ruling.
    StopJudge,
}

/// What a seat has used since it started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Used {
    /// The seat's time on the fair clock.
    pub own: Duration,
    /// How long all of the seat's threads together have waited for a core.
    pub waited: Duration,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct SeatLook {
    pub breach: Option<Breach>,
    pub used: Used,
    pub is_runnable: bool,
    /// The seat sleeps while its stdout is full.
    pub is_blocked: bool,
    /// The seat sleeps while it leaves the judge's words unread.
    pub is_deaf: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct JudgeLook {
    /// When the look was taken, as a sum of the waits so far.
    pub at: Duration,
    pub own: Duration,
    pub cpu: Duration,
    pub is_runnable: bool,
    /// Nothing but a seat can wake the judge.
    pub is_stuck: bool,
    /// The judge has run out of its own time.
    pub is_late: bool,
    /// For an interactor, whether it waits for more input. It is `None` if nobody has looked.
    pub is_reading: Option<bool>,
    pub has_read_all: bool,
    pub has_unread_input: bool,
    /// A host is alive, and none of its threads has run since the look before.
    pub is_asleep: bool,
    /// A host's first process has ended.
    pub is_dying: bool,
    /// A host sleeps with a timeout.
    pub has_timer: bool,
    /// The one seat whose output a stuck host is seen to read, if there is just one.
    pub reads_from: Option<usize>,
    /// Other programs want more cores than the machine has.
    pub is_machine_crowded: bool,
}
