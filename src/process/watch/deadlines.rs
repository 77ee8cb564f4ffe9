//! Holds a program to its limits on time.

use std::io;
use std::time::Duration;

use super::Watch;
use super::clock::Spent;
use crate::process::{Breach, Limits, TimeLimit, show_duration};

/// How many times its wall-clock cap a program may wait for a core before the referee gives up.
const CAPS_OF_STARVATION: u32 = 50;

impl Watch {
    /// Each time limit that applies now, with what has been spent of it.
    fn time_limits(&self) -> impl Iterator<Item = (TimeLimit, Spent)> {
        let total = self.spent();
        let current =
            self.current.iter().map(move |current| (current.limit, total.since(current.before)));
        current.chain([(TimeLimit::Time, total)]).filter(|_| !self.limits.no_time_limits)
    }

    /// A program that is kept from running goes on. Only a machine that never makes room for it
    /// ends the match, and that is the referee's failure.
    pub(in crate::process) fn check_starvation(&self) -> io::Result<()> {
        let longest = |limit: TimeLimit| {
            Limits::wall_cap(limit.of(&self.limits).saturating_add(self.earned(limit)))
                .saturating_mul(CAPS_OF_STARVATION)
        };
        match self.time_limits().find(|(limit, spent)| spent.wall > longest(*limit)) {
            None => Ok(()),
            Some((_, spent)) => Err(io::Error::other(format!(
                "the machine is too busy: in {} the program could run for only {}; use fewer --jobs",
                show_duration(spent.wall),
                show_duration(spent.cpu)
            ))),
        }
    }

    /// The cap on unmeasured time applies only while the referee is still waiting for the program.
    pub(in crate::process) fn time_breach(&self, is_waiting: bool) -> Option<Breach> {
        let (limit, spent) = self.time_limits().find(|(limit, spent)| {
            let allowed = limit.of(&self.limits).saturating_add(self.earned(*limit));
            self.charged(*spent) > allowed
                || spent.own > self.limits.sleep_cap(allowed)
                || is_waiting && spent.unmeasured > Limits::wall_cap(allowed)
        })?;
        let reading = is_waiting && self.is_reading();
        Some(Breach::Time {
            limit,
            used: spent.own,
            cpu: spent.cpu.min(spent.own),
            wall: spent.wall,
            reading,
            unfinished: is_waiting,
            earned: self.earned(limit),
        })
    }

    fn earned(&self, limit: TimeLimit) -> Duration {
        let moves = if limit == TimeLimit::Time { self.moves } else { 0 };
        self.limits.earned_before(moves)
    }
}
