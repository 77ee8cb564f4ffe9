//! Turns a conflict into a nogood that keeps the search from meeting it again.

use super::Search;
use super::trail::{Fact, Reason};

impl Search {
    /// Learns from `conflict`, jumps back to where the lesson applies, and applies it.
    pub(super) fn learn(&mut self) {
        let mut nogood = self.trace_conflict();
        self.shorten(&mut nogood);
        let level = |fact: &Fact| usize::from(self.trail.origin(*fact).level);
        nogood[1..].sort_unstable_by_key(|fact| std::cmp::Reverse(level(fact)));
        let levels = nogood.chunk_by(|a, b| level(a) == level(b)).count();
        self.jump_back(nogood.get(1).map_or(0, level).max(self.floor));
        let reason = match nogood.len() {
            1 => Reason::Assumed,
            _ => Reason::Nogood(self.nogoods.add(&nogood, levels)),
        };
        self.trail.push(nogood[0].opposite(), reason);
        self.order.age();
    }

    /// Replaces facts by their causes until just one is of the deepest level, and puts that first.
    fn trace_conflict(&mut self) -> Vec<Fact> {
        let mut causes = std::mem::take(&mut self.conflict);
        let mut nogood = Vec::with_capacity(32);
        let (mut unexplained, mut time) = (0, self.trail.facts.len());
        loop {
            self.steps += 2 * causes.len() as u64;
            for fact in causes.drain(..) {
                let level = usize::from(self.trail.origin(fact).level);
                if level == 0 || std::mem::replace(&mut self.seen[fact.cell()], true) {
                    continue;
                }
                self.order.favour(fact.cell());
                if level == self.trail.level() {
                    unexplained += 1;
                } else {
                    nogood.push(fact);
                }
            }
            time -= 1;
            while !self.seen[self.trail.facts[time].cell()] {
                time -= 1;
            }
            let latest = self.trail.facts[time];
            self.seen[latest.cell()] = false;
            unexplained -= 1;
            if unexplained == 0 {
                nogood.insert(0, latest);
                self.conflict = causes;
                return nogood;
            }
            self.explain(latest, &mut causes);
        }
    }

    /// Drops the facts that the others force.
    fn shorten(&mut self, nogood: &mut Vec<Fact>) {
        let mut causes = std::mem::take(&mut self.conflict);
        let mut kept = 1;
        for index in 1..nogood.len() {
            causes.clear();
            self.explain(nogood[index], &mut causes);
            self.steps += causes.len() as u64;
            let is_new =
                |&cause: &Fact| !self.seen[cause.cell()] && self.trail.origin(cause).level > 0;
            if causes.is_empty() || causes.iter().any(is_new) {
                nogood.swap(kept, index);
                kept += 1;
            }
        }
        for fact in nogood.iter() {
            self.seen[fact.cell()] = false;
        }
        nogood.truncate(kept);
        self.conflict = causes;
    }
}
