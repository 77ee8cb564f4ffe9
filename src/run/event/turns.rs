//! Whose match is next. Each entrant has a line of matches, and the entrant who has had least of the
//! machine goes first. So one who submits often, or whose programs are slow, waits behind their own work.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use crate::run::Pairing;

/// What is to become of the match at the head of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Readiness {
    Ready,
    /// It must wait for a match of the same entry that is being played.
    Later,
    Needless,
}

#[derive(Default)]
struct Line {
    /// The time that its matches have taken. A line that was idle has not saved any up.
    used: Duration,
    playing: Vec<(Pairing, Instant)>,
    /// The matches that give a submission its verdict. They go before those against rivals.
    own: VecDeque<Pairing>,
    meetings: VecDeque<Pairing>,
}

impl Line {
    fn is_idle(&self) -> bool {
        self.playing.is_empty() && self.own.is_empty() && self.meetings.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Turns {
    lines: BTreeMap<String, Line>,
    /// The time that had been used by the line that was served last.
    pace: Duration,
}

impl Turns {
    fn line(&mut self, entrant: &str) -> &mut Line {
        let line = self.lines.entry(entrant.to_owned()).or_default();
        if line.is_idle() {
            line.used = line.used.max(self.pace);
        }
        line
    }

    pub(super) fn add_own(&mut self, entrant: &str, pairings: impl Iterator<Item = Pairing>) {
        self.line(entrant).own.extend(pairings);
    }

    pub(super) fn add_meeting(&mut self, entrant: &str, pairing: Pairing) {
        self.line(entrant).meetings.push_back(pairing);
    }

    pub(super) fn drop_own(&mut self, is_dropped: impl Fn(&Pairing) -> bool) {
        self.lines.values_mut().for_each(|line| line.own.retain(|one| !is_dropped(one)));
    }

    pub(super) fn drop_meetings(&mut self, task: usize) {
        self.lines.values_mut().for_each(|line| line.meetings.retain(|one| one.task != task));
    }

    pub(super) fn playing(&self) -> impl Iterator<Item = &Pairing> {
        self.lines.values().flat_map(|line| &line.playing).map(|(pairing, _)| pairing)
    }

    pub(super) fn has_own_waiting(&self) -> bool {
        self.lines.values().any(|line| !line.own.is_empty())
    }

    pub(super) fn is_idle(&self) -> bool {
        self.lines.values().all(Line::is_idle)
    }

    /// Starts the next match. `readiness` is also told whether the match's entry is being played.
    pub(super) fn take(
        &mut self,
        now: Instant,
        readiness: impl Fn(&Pairing, bool) -> Readiness,
    ) -> Option<Pairing> {
        let mut lines = Vec::from_iter(self.lines.values_mut().filter(|line| !line.is_idle()));
        lines.sort_by_key(|line| (line.playing.len(), line.used));
        for line in lines {
            let mut ready = None;
            while let Some(head) = line.own.front() {
                let is_playing = line
                    .playing
                    .iter()
                    .any(|(one, _)| (one.task, &one.entries) == (head.task, &head.entries));
                match readiness(head, is_playing) {
                    Readiness::Needless => drop(line.own.pop_front()),
                    Readiness::Later => break,
                    Readiness::Ready => {
                        ready = line.own.pop_front();
                        break;
                    }
                }
            }
            if let Some(pairing) = ready.or_else(|| line.meetings.pop_front()) {
                self.pace = self.pace.max(line.used);
                line.playing.push((pairing.clone(), now));
                return Some(pairing);
            }
        }
        None
    }

    pub(super) fn finish(&mut self, pairing: &Pairing, now: Instant) {
        for line in self.lines.values_mut() {
            if let Some(at) = line.playing.iter().position(|(one, _)| one == pairing) {
                line.used += now - line.playing.swap_remove(at).1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases(entry: usize, count: usize) -> impl Iterator<Item = Pairing> {
        (0..count).map(move |case| Pairing { task: 0, case, number: entry, entries: vec![entry] })
    }

    /// Plays some matches on one worker, where entry 0's take ten times as long. Returns their entries.
    fn play(turns: &mut Turns, count: usize) -> Vec<usize> {
        let now = Instant::now();
        let one = |_| {
            let pairing = turns.take(now, |_, _| Readiness::Ready)?;
            turns.finish(
                &pairing,
                now + Duration::from_secs(if pairing.entries[0] == 0 { 10 } else { 1 }),
            );
            Some(pairing.entries[0])
        };
        (0..count).filter_map(one).collect()
    }

    #[test]
    fn a_flood_of_slow_work_delays_a_newcomer_by_one_match_at_most() {
        let mut turns = Turns::default();
        turns.add_own("flood", cases(0, 1000));
        assert_eq!(play(&mut turns, 50), [0; 50]);
        turns.add_own("quick", cases(1, 8));
        assert_eq!(play(&mut turns, 9), [1, 1, 1, 1, 1, 1, 1, 1, 0]);
    }

    #[test]
    fn an_idle_entrant_saves_no_time_up() {
        let mut turns = Turns::default();
        turns.add_own("steady", cases(1, 1000));
        play(&mut turns, 500);
        turns.add_own("burst", cases(2, 400));
        assert!(play(&mut turns, 20).iter().filter(|&&entry| entry == 1).count() >= 9);
    }

    #[test]
    fn a_line_that_must_wait_holds_up_no_other() {
        let (mut turns, now) = (Turns::default(), Instant::now());
        turns.add_own("a", cases(0, 2));
        turns.add_own("b", cases(1, 2));
        let in_order =
            |_: &Pairing, is_playing| if is_playing { Readiness::Later } else { Readiness::Ready };
        let started =
            [(); 3].map(|()| turns.take(now, in_order).map(|one| (one.entries[0], one.case)));
        assert_eq!(started, [Some((0, 0)), Some((1, 0)), None]);
    }
}
