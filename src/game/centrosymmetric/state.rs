//! One match: sends the matrix and judges every square of the answer.

use super::check::{Finding, check};
use super::matrix::{MAX_SIDE, Matrix, Numbers, Value};
use super::nearest::{holds, nearest_place};
use super::parse::{Parser, Role, Rows};
use super::{read, solve};
use crate::game::puzzle::{self, Size, bad_output};
use crate::game::{InputError, Opening, Outcome, Position, Rules, State, Table, Verdict};
use crate::text::tidy;

/// A little over the side that the largest case can need, so that an answer that is slightly too
/// large is reported as that, and not as unreadable.
const MAX_ANSWER_SIDE: usize = 2 * MAX_SIDE + 96;
/// The most rows and columns that a viewer gets.
const SHOWN_SIDE: usize = 100;

pub(super) struct Match {
    case: Matrix,
    numbers: Numbers,
    opening: Opening,
    /// The first wrong square of the answer, or else its first square.
    judged: Option<Judged>,
}

struct Judged {
    /// The square's number in the answer, from 1.
    number: usize,
    /// As much of the square as a viewer gets.
    shown: Vec<Vec<Value>>,
    is_cut: bool,
    is_too_large: bool,
    finding: Finding,
    /// The whole square, if its fault is that it does not hold the case.
    lacking: Option<Matrix>,
}

impl Match {
    pub(super) fn new(case: Matrix, numbers: Numbers, rules: &Rules) -> Result<Self, InputError> {
        let text = match rules.text("input-form") {
            Some("grid") => numbers.grid(&case),
            _ => numbers.json(case.size, |position| case.get(position)),
        };
        Ok(Self { opening: puzzle::opening(vec![text], rules)?, case, numbers, judged: None })
    }

    fn judge(&mut self, written: &[u8]) -> Result<Outcome, InputError> {
        let text = tidy(written)?;
        let mut parser = Parser::new(&text, Role::Answer, MAX_ANSWER_SIDE);
        let side = solve::least_side(&self.case);
        let (mut count, mut kept): (_, Option<Judged>) = (0, None);
        while let Some(rows) = parser.next(&mut self.numbers)? {
            count += 1;
            if kept.as_ref().is_none_or(|kept| kept.finding.fault.is_none()) {
                let judged = self.judge_square(rows, count, side);
                if kept.is_none() || judged.finding.fault.is_some() {
                    kept = Some(judged);
                }
            }
        }
        let judged = self.judged.insert(kept.ok_or_else(|| InputError::new("there is no matrix"))?);
        let (verdict, message) = match (&judged.finding.fault, count) {
            (None, 1) => (Verdict::Accepted, format!("a smallest square, of side {side}")),
            (None, _) => (Verdict::Accepted, format!("{count} smallest squares, of side {side}")),
            (Some(fault), 1) => (Verdict::WrongAnswer, fault.clone()),
            (Some(fault), _) => {
                (Verdict::WrongAnswer, format!("answer {} of {count}: {fault}", judged.number))
            }
        };
        Ok(Outcome::new(verdict, message))
    }

    fn judge_square(&self, rows: Rows, number: usize, least_side: usize) -> Judged {
        let mut rest = &rows.cells[..];
        let whole_rows = rows.rows.iter().filter_map(|row| rest.split_off(..row.length));
        let shown: Vec<Vec<Value>> = cut(whole_rows);
        let is_cut = shown.iter().map(Vec::len).sum::<usize>() < rows.cells.len();
        let is_too_large = rows.rows.len() > least_side;
        let mut lacking = None;
        let finding = match rows.first_ragged() {
            Some(row) => Finding {
                fault: Some(read::ragged(&rows, row)),
                offending: (0..rows.rows[row].length).map(|column| (row, column)).collect(),
                block: None,
            },
            None => {
                let square = rows.into_matrix();
                let finding = check(&square, &self.case, least_side, &self.numbers);
                let is_square = square.size.width == square.size.height;
                let is_lacking =
                    is_square && finding.block.is_none() && finding.offending.is_empty();
                lacking = is_lacking.then_some(square);
                finding
            }
        };
        Judged { number, shown, is_cut, is_too_large, finding, lacking }
    }

    /// Marks where a square comes nearest to holding the case, and in both the cells that differ.
    fn mark_nearest(&self, square: &Matrix, [case, answer]: [&mut Table; 2]) {
        let place @ (top, left) = nearest_place(square, &self.case);
        let is_inside = |&(row, column): &Position| row.max(column) < square.size.height;
        let shown = self.case.size.positions().filter(is_shown);
        case.changed = shown.filter(|&cell| !holds(square, &self.case, place, cell)).collect();
        let moved = case.changed.iter().map(|&(row, column)| (top + row, left + column));
        answer.changed = moved.filter(is_inside).filter(is_shown).collect();
        answer.offending.clone_from(&answer.changed);
        answer.given = self.block_at(place).into_iter().filter(is_inside).collect();
    }

    /// The cells that a viewer gets of the case, when its first cell lies at this place of a
    /// square.
    fn block_at(&self, (top, left): Position) -> Vec<Position> {
        let cells = self.case.size.positions().map(|(row, column)| (top + row, left + column));
        cells.filter(is_shown).collect()
    }

    fn smallest_square(&self) -> Table {
        let square = solve::Square::around(&self.case);
        let side = 0..square.side.min(SHOWN_SIDE);
        let row = |row| side.clone().map(|column| square.get((row, column))).collect();
        let shown: Vec<_> = side.clone().map(row).collect();
        let table = self.table("a smallest square", &shown, square.side > SHOWN_SIDE);
        Table { given: self.block_at(square.block), ..table }
    }

    fn table(&self, title: &str, shown: &[Vec<Value>], is_cut: bool) -> Table {
        let texts = |row: &Vec<Value>| row.iter().map(|&value| self.numbers.show(value)).collect();
        let note =
            if is_cut { format!(" (first {SHOWN_SIDE} rows and columns)") } else { String::new() };
        Table::new(format!("{title}{note}"), shown.iter().map(texts).collect())
    }
}

impl State for Match {
    fn open(&mut self) -> Opening {
        std::mem::take(&mut self.opening)
    }

    fn receive(&mut self, written: &[u8], _send: &mut Vec<u8>) -> Option<Outcome> {
        Some(self.judge(written).unwrap_or_else(|cause| bad_output(written, cause)))
    }

    fn tables(&self) -> Vec<Table> {
        let Size { width, height } = self.case.size;
        let case = cut(self.case.cells.chunks(width));
        let mut tables = vec![self.table("matrix", &case, width.max(height) > SHOWN_SIDE)];
        if let Some(Judged { shown, is_cut, is_too_large, finding, lacking, .. }) = &self.judged {
            let mut answer = Table {
                given: finding.block.map(|block| self.block_at(block)).unwrap_or_default(),
                offending: finding.offending.iter().copied().filter(is_shown).collect(),
                ..self.table("answer", shown, *is_cut)
            };
            if let Some(square) = lacking {
                self.mark_nearest(square, [&mut tables[0], &mut answer]);
            }
            tables.push(answer);
            tables.extend(is_too_large.then(|| self.smallest_square()));
        }
        tables
    }
}

fn is_shown(&(row, column): &Position) -> bool {
    row.max(column) < SHOWN_SIDE
}

fn cut<'a>(rows: impl Iterator<Item = &'a [Value]>) -> Vec<Vec<Value>> {
    rows.take(SHOWN_SIDE).map(|row| row[..row.len().min(SHOWN_SIDE)].to_vec()).collect()
}
