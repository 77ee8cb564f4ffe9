//! Fills the cells that the rules force, and explains them afterwards on demand.

use super::Search;
use super::trail::{Fact, Reason};
use crate::game::takuzu::board::{Axis, Colour, Repeats};
use crate::game::takuzu::line::{beside_pairs, bits, crowded_out, essential, whole};

impl Search {
    /// Fills every cell that the new facts force. On a contradiction it sets `conflict` and returns false.
    pub(super) fn propagate(&mut self) -> bool {
        loop {
            while let Some(&fact) = self.trail.facts.get(self.trail.followed) {
                self.trail.followed += 1;
                self.steps += 4;
                if !(self.end_pairs(fact, Axis::Row) && self.end_pairs(fact, Axis::Column)) {
                    return false;
                }
                if let Some(nogood) = self.nogoods.follow(fact, &mut self.trail, &mut self.steps) {
                    self.conflict.clear();
                    self.conflict.extend_from_slice(nogood);
                    return false;
                }
            }
            let Some((axis, colour, line)) = self.take_uncounted_line() else { return true };
            if !self.count_line(axis, colour, line) {
                return false;
            }
        }
    }

    /// Adds the facts that force `fact`.
    pub(super) fn explain(&self, fact: Fact, causes: &mut Vec<Fact>) {
        let origin = self.trail.origin(fact);
        match origin.reason {
            Reason::Assumed => {}
            Reason::Pair(first, second) => causes.extend([first, second]),
            Reason::Nogood(number) => causes.extend_from_slice(&self.nogoods.facts(number)[1..]),
            Reason::Crowded(axis) => {
                let (board, colour) = (&self.trail.board, fact.opposite().colour());
                let (line, offset) = axis.orient(fact.position());
                let earlier = bits(board.line(axis, colour, line)).filter(|&other| {
                    self.trail.origin(Fact::at(axis.orient((line, other)), colour)).time
                        < origin.time
                });
                let own = 1 << offset;
                let cells = earlier.fold(own, |cells, other| cells | 1 << other);
                causes.extend(facts(
                    axis,
                    colour,
                    line,
                    essential(cells, own, board.length(axis)) ^ own,
                ));
            }
        }
    }

    fn end_pairs(&mut self, fact: Fact, axis: Axis) -> bool {
        let (board, colour) = (&self.trail.board, fact.colour());
        let (line, _) = axis.orient(fact.position());
        let cells = board.line(axis, colour, line);
        let open = whole(board.length(axis)) & !board.line(axis, 1 - colour, line);
        for offset in bits(beside_pairs(cells) & open) {
            let at = |offset| Fact::at(axis.orient((line, offset)), colour);
            let (first, second) = if cells >> offset & 0b110 == 0b110 {
                (at(offset + 1), at(offset + 2))
            } else if cells >> offset & 0b10 != 0 {
                (at(offset - 1), at(offset + 1))
            } else {
                (at(offset - 2), at(offset - 1))
            };
            if cells >> offset & 1 == 1 {
                self.conflict.clear();
                self.conflict.extend([first, second, at(offset)]);
                return false;
            }
            self.trail.push(at(offset).opposite(), Reason::Pair(first, second));
        }
        true
    }

    fn take_uncounted_line(&mut self) -> Option<(Axis, Colour, usize)> {
        for axis in Axis::BOTH {
            for (colour, lines) in self.trail.uncounted[axis as usize].iter_mut().enumerate() {
                if let Some(line) = bits(*lines).next() {
                    *lines ^= 1 << line;
                    return Some((axis, colour, line));
                }
            }
        }
        None
    }

    fn count_line(&mut self, axis: Axis, colour: Colour, line: usize) -> bool {
        let board = &self.trail.board;
        let (cells, length) = (board.line(axis, colour, line), board.length(axis));
        self.steps += 2;
        let Some(excluded) = crowded_out(cells, length) else {
            self.conflict.clear();
            self.conflict.extend(facts(axis, colour, line, essential(cells, 0, length)));
            return false;
        };
        // Half a line of one colour settles the rest of it.
        if self.repeats == Repeats::Forbidden
            && cells | excluded == whole(length)
            && let Some(twin) = board.twin(axis, colour, line)
        {
            self.conflict.clear();
            self.conflict
                .extend([line, twin].into_iter().flat_map(|line| facts(axis, colour, line, cells)));
            return false;
        }
        for fact in facts(axis, 1 - colour, line, excluded & !board.line(axis, 1 - colour, line)) {
            self.trail.push(fact, Reason::Crowded(axis));
        }
        true
    }
}

fn facts(axis: Axis, colour: Colour, line: usize, cells: u64) -> impl Iterator<Item = Fact> {
    bits(cells).map(move |offset| Fact::at(axis.orient((line, offset)), colour))
}
