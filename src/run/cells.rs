//! A task's results as a table, with a cell for each entry on each case.
//!
//! Alone, an entry plays a case once. In a tournament it plays it against each rival and in each
//! seat, and its cell sums those matches up, so that all statistics can still go case by case.

use super::journal::Cell;
use super::{Holds, Place, Run, Summary};
use crate::game::Verdict;

impl Cell {
    fn sum_up(&mut self) {
        let merit = |result: &Summary| {
            (result.verdict != Verdict::RefereeError, result.verdict == Verdict::Accepted)
        };
        let worst = self
            .results
            .iter()
            .min_by(|a, b| merit(a).cmp(&merit(b)).then(a.score.total_cmp(&b.score)));
        self.whole = worst.filter(|_| self.results.len() == self.due).copied();
        if let Some(whole) = &mut self.whole {
            whole.score =
                self.results.iter().map(|result| result.score).sum::<f64>() / self.due as f64;
        }
    }
}

impl Run {
    /// An entry's result on a case, if it has one that counts.
    pub(crate) fn result(&self, place: Place) -> Option<&Summary> {
        match self.cell(place) {
            Some(cell) => cell.whole.as_ref(),
            None => self.journal.current(self.plan.key(place)),
        }
    }

    /// An entry's result in each of its matches on a case that has one.
    pub(crate) fn results(&self, place: Place) -> &[Summary] {
        let alone = || self.result(place).map_or(&[][..], std::slice::from_ref);
        self.cell(place).map_or_else(alone, |cell| &cell.results)
    }

    /// How many matches an entry is to play on a case.
    pub(crate) fn matches_due(&self, place: Place) -> usize {
        self.cell(place).map_or(1, |cell| cell.due)
    }

    /// The cells of a tournament's entries on one case, worked out anew. A held entry's matches count
    /// for none of its rivals.
    pub(crate) fn cells(&self, task: usize, case: usize, holds: &Holds) -> Vec<Cell> {
        let mut cells = vec![Cell::default(); self.plan.tasks[task].entries.len()];
        for pairing in self.plan.pairings_on(task, case) {
            let (mut results, is_left_out) = (self.seats_of(&pairing), holds.leaves_out(&pairing));
            for &entry in &pairing.entries {
                let result = results.next();
                if !is_left_out || holds.of(entry).is_some() {
                    cells[entry].due += 1;
                    cells[entry].results.extend(result);
                }
            }
        }
        cells.iter_mut().for_each(Cell::sum_up);
        cells
    }

    /// An entry's cell on a case, or `None` unless the task is a tournament.
    fn cell(&self, Place { task, entry, case }: Place) -> Option<&Cell> {
        self.plan.tasks[task].tournament?;
        let tables = self.journal.derived.cells.get_or_init(|| {
            let tasks = self.plan.tasks.iter().enumerate();
            let table = tasks.map(|(task, plan)| {
                let cases = 0..plan.tournament.map_or(0, |_| plan.cases());
                cases.map(|case| self.cells(task, case, self.holds(task))).collect()
            });
            table.collect()
        });
        Some(&tables[task][case][entry])
    }
}
