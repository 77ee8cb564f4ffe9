//! Learnt sets of facts that cannot all hold.
//!
//! Each is watched through its first two facts, and needs a look only when one of those comes true.

use super::trail::{Fact, Reason, Trail};

const FIRST_CAPACITY: usize = 200;
const CAPACITY_GROWTH: usize = 100;

#[derive(Clone, Copy)]
struct Nogood {
    start: u32,
    length: u16,
    /// How many levels the nogood's facts came from. The fewer, the more useful it tends to be.
    levels: u16,
}

impl Nogood {
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.length)
    }
}

#[derive(Clone, Copy)]
struct Watch {
    number: u32,
    /// While this fact holds, the nogood cannot be completed.
    escape: Fact,
}

pub(super) struct Nogoods {
    nogoods: Vec<Nogood>,
    facts: Vec<Fact>,
    /// The watches on each fact, by the fact's number.
    watches: Vec<Vec<Watch>>,
    capacity: usize,
}

impl Nogoods {
    pub(super) fn new(cells: usize) -> Self {
        let watches = vec![Vec::new(); 2 * cells];
        Self { nogoods: Vec::new(), facts: Vec::new(), watches, capacity: FIRST_CAPACITY }
    }

    /// A nogood's facts. If the nogood forced a cell, that cell's fact is first.
    pub(super) fn facts(&self, number: u32) -> &[Fact] {
        &self.facts[self.nogoods[number as usize].range()]
    }

    /// Stores two or more facts, and gives their number.
    pub(super) fn add(&mut self, facts: &[Fact], levels: usize) -> u32 {
        let (number, start) = (self.nogoods.len() as u32, self.facts.len() as u32);
        self.nogoods.push(Nogood { start, length: facts.len() as u16, levels: levels as u16 });
        self.facts.extend_from_slice(facts);
        self.watches[facts[0].index()].push(Watch { number, escape: facts[1].opposite() });
        self.watches[facts[1].index()].push(Watch { number, escape: facts[0].opposite() });
        number
    }

    /// Fills the cells that the nogoods force now that `fact` holds, or finds one that is complete.
    pub(super) fn follow(
        &mut self,
        fact: Fact,
        trail: &mut Trail,
        steps: &mut u64,
    ) -> Option<&[Fact]> {
        if self.watches[fact.index()].is_empty() {
            return None;
        }
        let mut watches = std::mem::take(&mut self.watches[fact.index()]);
        let mut complete = None;
        *steps += watches.len() as u64;
        watches.retain_mut(|watch| {
            if complete.is_some() || trail.holds(watch.escape) {
                return true;
            }
            let facts = &mut self.facts[self.nogoods[watch.number as usize].range()];
            if facts[0] == fact {
                facts.swap(0, 1);
            }
            watch.escape = facts[0].opposite();
            if trail.holds(watch.escape) {
                return true;
            }
            *steps += 1 + facts.len() as u64 / 16;
            if let Some(open) = facts[2..].iter().position(|&other| !trail.holds(other)) {
                facts.swap(1, open + 2);
                self.watches[facts[1].index()].push(*watch);
                return false;
            }
            if trail.holds(facts[0]) {
                complete = Some(watch.number);
            } else {
                trail.push(watch.escape, Reason::Nogood(watch.number));
            }
            true
        });
        self.watches[fact.index()] = watches;
        complete.map(|number| self.facts(number))
    }

    pub(super) fn is_full(&self) -> bool {
        self.nogoods.len() >= self.capacity
    }

    /// When a board has many answers, few nogoods apply again, and a large store only slows the
    /// count.
    pub(super) fn expect_easy_answers(&mut self) {
        self.capacity = (self.capacity - self.capacity / 64).max(FIRST_CAPACITY);
    }

    /// Halves the store if it is full. This renumbers the nogoods, so the trail must not need its reasons.
    pub(super) fn forget_the_worst(&mut self, trail: &mut Trail) {
        if !self.is_full() {
            return;
        }
        self.capacity += CAPACITY_GROWTH;
        trail.forget_reasons();
        self.watches.iter_mut().for_each(Vec::clear);
        let (mut nogoods, facts) =
            (std::mem::take(&mut self.nogoods), std::mem::take(&mut self.facts));
        nogoods.sort_by_key(|nogood| (nogood.levels, nogood.length));
        for nogood in &nogoods[..nogoods.len() / 2] {
            self.add(&facts[nogood.range()], nogood.levels.into());
        }
    }
}
