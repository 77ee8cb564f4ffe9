//! One match: sends the board and judges the answer.

use super::answer::{self, Answer, Bonus, COLOUR_BONUS, GRID_BONUS};
use super::board::{Board, Repeats, Symbols};
use super::draw;
use super::fault::{Fault, broken_cells, broken_rule, changed_givens};
use crate::game::puzzle::{self, bad_output, place};
use crate::game::{InputError, Opening, Outcome, Position, Rules, State, Table, Verdict};

pub(super) struct Match {
    case: Board,
    symbols: Symbols,
    repeats: Repeats,
    opening: Opening,
    /// The symbols of a readable answer, and the cells that the verdict names.
    judged: Option<(Vec<u8>, Vec<Position>)>,
}

impl Match {
    pub(super) fn new(case: Board, symbols: Symbols, rules: &Rules) -> Result<Self, InputError> {
        let (symbols, board) = match rules.text("input-form") {
            // An array holds numbers, so it has no room for a dot.
            Some("array") => (Symbols::Challenge, draw::array(&case, Symbols::Challenge)),
            _ => (symbols, draw::line(&case, symbols)),
        };
        let size = (case.size.width != case.size.height).then(|| case.size.to_string());
        let opening = puzzle::opening(size.into_iter().chain([board]).collect(), rules)?;
        Ok(Self { case, symbols, repeats: super::repeats(rules), opening, judged: None })
    }

    fn fault(&self, written: &[u8]) -> Option<Fault> {
        let (size, symbols) = (self.case.size, self.symbols);
        let symbol = |(row, column): Position| written[row * size.width + column];
        let board = Board::of_symbols(size, written, symbols);
        let cells: Vec<Position> =
            size.positions().filter(|&cell| board.get(cell).is_none()).collect();
        let Some(&first) = cells.first() else {
            return changed_givens(&self.case, &board, symbols)
                .or_else(|| broken_rule(&board, symbols, self.repeats));
        };
        let message = match char::from(symbol(first)) {
            '0' | '.' | '-' | '_' => format!("{} is left empty", place(first)),
            other => {
                let [low, high] = [0, 1].map(|colour| symbols.of(Some(colour)));
                format!("{} holds {other}, but the colours are {low} and {high}", place(first))
            }
        };
        Some(Fault { message, cells })
    }

    fn accept(&self, answer: &Answer) -> Outcome {
        let [low, high] = [0, 1].map(|colour| self.symbols.of(Some(colour)));
        let (mut message, mut total) = ("the answer keeps every rule".to_owned(), 0);
        for (bonus, name, worth, lack) in [
            (answer.grid, "grid", GRID_BONUS, "it is not rows like 2|1|2|1 with -+-+-+- between"),
            (
                answer.colour,
                "colour",
                COLOUR_BONUS,
                &format!("the colours do not tell {low} from {high}"),
            ),
        ] {
            match bonus {
                Bonus::NotTried => {}
                Bonus::Missed => message += &format!("; no {name} bonus, as {lack}"),
                Bonus::Earned => {
                    message += &format!("; {name} bonus {worth}");
                    total += worth;
                }
            }
        }
        Outcome::new(Verdict::Accepted, message).detail("bonus", total)
    }
}

impl State for Match {
    fn open(&mut self) -> Opening {
        std::mem::take(&mut self.opening)
    }

    fn receive(&mut self, written: &[u8], _send: &mut Vec<u8>) -> Option<Outcome> {
        let answer = match answer::read(written, &self.case, self.symbols) {
            Ok(answer) => answer,
            Err(cause) => return Some(self.describe(bad_output(written, cause))),
        };
        let (outcome, offending) = match self.fault(&answer.symbols) {
            Some(Fault { message, cells }) => {
                (self.describe(Outcome::new(Verdict::WrongAnswer, message)), cells)
            }
            None => (self.accept(&answer), Vec::new()),
        };
        self.judged = Some((answer.symbols, offending));
        Some(outcome)
    }

    fn describe(&self, outcome: Outcome) -> Outcome {
        outcome.detail("bonus", 0)
    }

    fn tables(&self) -> Vec<Table> {
        let given: Vec<Position> = self.case.givens().map(|(position, _)| position).collect();
        let case = Table::new("board", draw::cells(&self.case, self.symbols));
        let mut tables = vec![Table { given: given.clone(), ..case }];
        if let Some((symbols, named)) = &self.judged {
            let rows = draw::written_cells(symbols, self.case.size.width);
            let board = Board::of_symbols(self.case.size, symbols, self.symbols);
            let mut offending = broken_cells(&board, self.symbols, self.repeats);
            let changed = changed_givens(&self.case, &board, self.symbols);
            let changed = changed.map(|fault| fault.cells).unwrap_or_default();
            offending.extend(changed.iter().chain(named));
            offending.sort_unstable();
            offending.dedup();
            let is_only_some = offending.iter().any(|cell| !named.contains(cell));
            let named = if is_only_some { named.clone() } else { Vec::new() };
            tables[0].changed.clone_from(&changed);
            tables.push(Table { given, offending, named, changed, ..Table::new("answer", rows) });
        }
        tables
    }
}
