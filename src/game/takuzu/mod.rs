//! Takuzu: fill a board with two colours, evenly in every line, and repeat no line.

mod answer;
mod board;
mod draw;
mod fault;
mod fill;
mod generate;
mod line;
mod pairs;
mod read;
mod scan;
mod search;
mod shrink;
mod small;
mod solve;
mod state;
mod suite;

use std::io;

use super::puzzle::{self, Size, Suite};
use super::{
    Builtin, Case, Game, InputError, Rng, Rule, Rules, Scope, Solution, State, Style, Wire,
};
use crate::text::plural;
use board::{Board, MAX_SIDE, Repeats, SMALL, Symbols};
use read::Reading;
use solve::{DEFAULT_STEPS, why_impossible};

/// The search steps that a match spends on checking that its board has an answer: about a
/// millisecond.
const STEPS_AT_START: u64 = 100_000;

pub(crate) struct Takuzu;

impl Game for Takuzu {
    fn name(&self) -> &'static str {
        "takuzu"
    }

    fn about(&self) -> &'static str {
        "Fill a board with two colours, evenly in every line, and repeat no line"
    }

    fn style(&self) -> Style {
        Style::Puzzle
    }

    fn rules(&self) -> Vec<Rule> {
        let check_size = |text: &str| board::check_size(Size::parse(text, MAX_SIDE)?);
        let formats = &["line", "rows", "grid", "colour", "colour-grid", "png"];
        let mut rules =
            puzzle::wire_rules(&["line", "array"], "Write the board as digits, or as a flat array");
        rules.extend([
            Rule::switch("allow-repeats", "Let two rows, or two columns, be the same")
                .scope(Scope::Case),
            Rule::text(
                "size",
                "WxH",
                check_size,
                "The board's even sides, as in 8 or 14x8 [default: 4]",
            )
            .scope(Scope::Generate),
            Suite::rule("Play the examples and traps, random boards, or every minimal 4x4 board"),
            Rule::choice(
                "format",
                formats,
                "The form of the answer [default: line for 4x4, else rows]",
            )
            .scope(Scope::Solve),
            Rule::choice(
                "palette",
                &["standard", "swapped"],
                "Draw 1 red and 2 purple, or the reverse",
            )
            .default("standard")
            .scope(Scope::Solve),
            Rule::switch("count", "Print how many answers the board has").scope(Scope::Solve),
            Rule::integer("search-steps", 1..=1 << 53, "Give up a search after this much work")
                .default(DEFAULT_STEPS)
                .scope(Scope::Solve),
        ]);
        rules
    }

    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        let board = generate::unique_board(size(rules)?, repeats(rules), rng);
        Ok(case(&board, Symbols::Challenge, "unique"))
    }

    fn start(&self, case: &str, rules: &Rules) -> Result<Box<dyn State>, InputError> {
        let Reading { board, symbols, .. } = read::read(case)?;
        if solve::find(&board, repeats(rules), 1, STEPS_AT_START).proves_none() {
            return Err(InputError::new(why_impossible(&board, symbols, repeats(rules))));
        }
        Ok(Box::new(state::Match::new(board, symbols, rules)?))
    }

    fn read(&self, text: &str, _rules: &Rules, _rng: &mut Rng) -> Result<Case, InputError> {
        let Reading { board, symbols, notices } = read::read(text)?;
        Ok(Case { notices, ..case(&board, symbols, "file") })
    }

    fn suite_case(&self, index: u64, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        let (board, kind) = match (Suite::chosen(rules), size(rules)?) {
            (Suite::Random, _) => return self.generate(rules, rng),
            (Suite::Traps, size) => suite::trap(index, size, repeats(rules), rng),
            (Suite::Exhaustive, SMALL) => {
                let boards = small::minimal_boards(repeats(rules));
                let found = usize::try_from(index).ok().and_then(|index| boards.get(index));
                let &(full, given) =
                    found.ok_or_else(|| Suite::past_the_end(boards.len() as u64))?;
                (small::board(full, given), "unique")
            }
            (Suite::Exhaustive, size) => {
                return Err(InputError::new(format!(
                    "the exhaustive suite is of 4x4 boards, not {size}"
                )));
            }
        };
        Ok(case(&board, Symbols::Challenge, kind))
    }

    fn suite_size(&self, rules: &Rules) -> Option<u64> {
        let is_exhaustive = Suite::chosen(rules) == Suite::Exhaustive;
        is_exhaustive.then(|| small::minimal_boards(repeats(rules)).len() as u64)
    }

    fn suite_version(&self, rules: &Rules) -> Option<&'static str> {
        (Suite::chosen(rules) == Suite::Traps).then_some("3")
    }

    fn solve(&self, case: &str, rules: &Rules) -> Result<Solution, InputError> {
        let Reading { board, symbols, .. } = read::read(case)?;
        let wanted = if rules.is_on("count") { u64::MAX } else { 1 };
        let steps = rules.get("search-steps").unwrap_or(DEFAULT_STEPS);
        let answers = solve::find(&board, repeats(rules), wanted, steps);
        if answers.gave_up {
            let (steps, found) = (plural(steps, "step"), plural(answers.count, "answer"));
            return Err(InputError::new(format!(
                "the search gave up after {steps}, with {found} found so far; \
                 raise --search-steps to go on"
            )));
        }
        Ok(match answers.first {
            _ if rules.is_on("count") => Solution::Count(answers.count),
            None => Solution::Impossible(why_impossible(&board, symbols, repeats(rules))),
            Some(answer) => Solution::Answer(formatted(&answer, symbols, rules)?),
        })
    }

    fn simpler(&self, case: &str, rules: &Rules) -> Box<dyn Iterator<Item = String> + Send> {
        let Ok(Reading { board, symbols, .. }) = read::read(case) else {
            return Box::new(std::iter::empty());
        };
        // With no dot left, the 0s of a full board would be read as empty cells.
        let is_writable = move |board: &Board| {
            symbols == Symbols::Challenge || board.givens().count() < board.size.cells()
        };
        let boards = shrink::simpler(board, repeats(rules)).filter(is_writable);
        Box::new(boards.map(move |board| draw::plain(&board, symbols)))
    }

    fn starter(&self) -> Option<(&'static str, &'static str)> {
        Some(("py", include_str!("../../../bots/starters/takuzu.py")))
    }

    fn builtins(&self) -> Vec<Builtin> {
        vec![Builtin::new("reference", reference)]
    }

    fn bonuses(&self) -> &'static [u64] {
        &[answer::COLOUR_BONUS, answer::GRID_BONUS]
    }
}

fn repeats(rules: &Rules) -> Repeats {
    if rules.is_on("allow-repeats") { Repeats::Allowed } else { Repeats::Forbidden }
}

/// The size of the boards to make.
fn size(rules: &Rules) -> Result<Size, InputError> {
    let size = Size::chosen(rules).unwrap_or(SMALL);
    match board::too_narrow(size) {
        Some(cause) if repeats(rules) == Repeats::Forbidden => Err(InputError::new(cause)),
        _ => Ok(size),
    }
}

fn case(board: &Board, symbols: Symbols, kind: &str) -> Case {
    Case::new(draw::plain(board, symbols))
        .property("size", board.size)
        .property("kind", kind)
        .property("givens", board.givens().count())
}

fn formatted(answer: &Board, symbols: Symbols, rules: &Rules) -> Result<Vec<u8>, InputError> {
    let mut palette = draw::PALETTE;
    if rules.text("palette") == Some("swapped") {
        palette.reverse();
    }
    let text = match rules.text("format") {
        Some("png") => return draw::png(answer, palette),
        Some("line") => draw::line(answer, symbols) + "\n",
        Some("rows") => draw::rows(&draw::cells(answer, symbols)),
        Some("grid") => draw::grid(&draw::cells(answer, symbols)),
        Some("colour") => draw::rows(&draw::coloured_cells(answer, symbols, palette)),
        Some("colour-grid") => draw::grid(&draw::coloured_cells(answer, symbols, palette)),
        _ => draw::plain(answer, symbols),
    };
    Ok(text.into_bytes())
}

/// The wire does not say whether lines may repeat, but an answer without repeats is always right.
fn reference(mut wire: Wire<'_>) -> io::Result<()> {
    let case = puzzle::case_on_wire(&mut wire)?;
    let Reading { board, symbols, .. } = read::read(&case).map_err(io::Error::other)?;
    let answer = [Repeats::Forbidden, Repeats::Allowed]
        .into_iter()
        .find_map(|repeats| solve::find(&board, repeats, 1, DEFAULT_STEPS).first)
        .ok_or_else(|| io::Error::other("found no answer"))?;
    wire.output.write_all(draw::plain(&answer, symbols).as_bytes())?;
    wire.output.flush()
}
