//! Lets programs take the core from the referee at once while a dialogue is very fast.
//!
//! A program that the referee has just written to is then given the core, answers, and hands it back
//! by reading again. The referee never has to sleep and be woken, which is a fifth of a move's cost.
//! The scheduler does that for a thread with a long time slice, from Linux 6.12 on. Such a thread is
//! also served later on a busy machine, so the slice is long only while moves are too quick to time.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// How many waits are timed together.
const WAITS: u32 = 64;
/// A dialogue is fast if its waits follow each other more closely than this.
const FAST: Duration = Duration::from_micros(100);
const LONG_SLICE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
struct Pace {
    waits: u32,
    since: Option<Instant>,
    is_fast: bool,
}

const RESTING: Pace = Pace { waits: 0, since: None, is_fast: false };

thread_local! {
    static PACE: Cell<Pace> = const { Cell::new(RESTING) };
}

/// Counts one wait of this thread, and the answers that were read ahead since the program's last.
/// `is_tick` says that the timer ended the wait. Says whether the dialogue is fast.
pub(super) fn note_wait(reads_ahead: u32, is_tick: bool) -> bool {
    let mut pace = PACE.get();
    // Once the dialogue has slowed, what other seats read ahead before must not make it seem fast again.
    pace.waits += 1 + if pace.is_fast { reads_ahead } else { 0 };
    if pace.waits >= WAITS || is_tick && pace.is_fast {
        let now = Instant::now();
        let is_fast = pace.since.is_some_and(|since| now - since < FAST * pace.waits);
        if is_fast != pace.is_fast {
            set_slice(if is_fast { LONG_SLICE } else { Duration::ZERO });
        }
        pace = Pace { waits: 0, since: Some(now), is_fast };
    }
    PACE.set(pace);
    pace.is_fast
}

/// Goes back to the usual slice, before any process can inherit the long one.
pub(super) fn rest() {
    if PACE.replace(RESTING).is_fast {
        set_slice(Duration::ZERO);
    }
}

/// Sets this thread's time slice. Zero stands for the usual length. The thread's policy and
/// priority stay as they are.
fn set_slice(length: Duration) {
    const SIZE: u32 = size_of::<libc::sched_attr>() as u32;
    // SAFETY: the attributes are integers, for which zeros are valid. Both calls get a pointer to
    // them, and their size.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        if libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, SIZE, 0) == 0
            && attributes.sched_policy == libc::SCHED_OTHER as u32
        {
            attributes.sched_runtime = length.as_nanos() as u64;
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_that_were_read_ahead_count_only_while_the_dialogue_is_fast() {
        let long_ago = Instant::now().checked_sub(FAST * 10 * WAITS);
        PACE.set(Pace { waits: 0, since: long_ago, is_fast: true });
        assert!(!note_wait(WAITS, false));
        assert!((0..7).all(|_| !note_wait(WAITS, false)));
    }
}
