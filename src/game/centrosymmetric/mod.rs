//! Centrosymmetric: put a matrix in the smallest square that a half turn leaves unchanged.

mod check;
mod flaw;
mod generate;
mod hash;
mod matrix;
mod nearest;
mod parse;
mod plant;
mod read;
mod shrink;
mod solve;
mod state;
mod suite;
mod token;

use std::io;

use super::puzzle::{self, Size, Suite};
use super::{
    Builtin, Case, Game, InputError, Rng, Rule, Rules, Scope, Solution, State, Style, Wire,
};
use generate::Kind;
use matrix::{MAX_SIDE, Matrix, Numbers};
use read::Doubt;

pub(crate) struct Centrosymmetric;

impl Game for Centrosymmetric {
    fn name(&self) -> &'static str {
        "centrosymmetric"
    }

    fn about(&self) -> &'static str {
        "Put a matrix in the smallest square that a half turn leaves unchanged"
    }

    fn style(&self) -> Style {
        Style::Puzzle
    }

    fn rules(&self) -> Vec<Rule> {
        let check_size = |text: &str| Size::parse(text, MAX_SIDE).map(drop);
        let form_help = "Write the matrix as JSON, or as a line ROWS COLS and then its rows";
        let size_help = "The matrix's sides, as in 8 or 14x8 [default: each drawn from 1 to 6; a suite adds some larger ones]";
        let mut rules = puzzle::wire_rules(&["json", "grid"], form_help);
        rules.extend([
            Rule::text("size", "WxH", check_size, size_help).scope(Scope::Generate),
            Suite::rule("Play the examples and traps, random matrices, or all of 1s and 2s with up to 12 cells"),
        ]);
        rules
    }

    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        let (matrix, kind) = generate::matrix(Kind::Random, Size::chosen(rules), rng);
        Ok(case(&matrix, &Numbers::default(), kind.name()))
    }

    fn start(&self, case: &str, rules: &Rules) -> Result<Box<dyn State>, InputError> {
        let (matrix, numbers) = read::read(case, Doubt::Refuse)?;
        Ok(Box::new(state::Match::new(matrix, numbers, rules)?))
    }

    fn read(&self, text: &str, _rules: &Rules, _rng: &mut Rng) -> Result<Case, InputError> {
        let (matrix, numbers) = read::read(text, Doubt::Refuse)?;
        Ok(case(&matrix, &numbers, "file"))
    }

    fn suite_case(&self, index: u64, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        let (matrix, kind) = match Suite::chosen(rules) {
            Suite::Random => return self.generate(rules, rng),
            Suite::Traps => suite::trap(index, Size::chosen(rules), rng),
            Suite::Exhaustive => (suite::exhaustive(index, Size::chosen(rules))?, "exhaustive"),
        };
        Ok(case(&matrix, &Numbers::default(), kind))
    }

    fn suite_size(&self, rules: &Rules) -> Option<u64> {
        suite::exhaustive_count(Size::chosen(rules))
            .filter(|_| Suite::chosen(rules) == Suite::Exhaustive)
    }

    fn suite_version(&self, rules: &Rules) -> Option<&'static str> {
        (Suite::chosen(rules) == Suite::Traps).then_some("3")
    }

    fn solve(&self, case: &str, _rules: &Rules) -> Result<Solution, InputError> {
        let (matrix, numbers) = read::read(case, Doubt::Refuse)?;
        Ok(Solution::Answer(solve::answer(&matrix, &numbers).into_bytes()))
    }

    fn simpler(&self, case: &str, _rules: &Rules) -> Box<dyn Iterator<Item = String> + Send> {
        let read = read::read(case, Doubt::Refuse).into_iter();
        Box::new(read.flat_map(|(matrix, numbers)| shrink::simpler(matrix, numbers)))
    }

    fn starter(&self) -> Option<(&'static str, &'static str)> {
        Some(("py", include_str!("../../../bots/starters/centrosymmetric.py")))
    }

    fn builtins(&self) -> Vec<Builtin> {
        vec![Builtin::new("reference", reference)]
    }
}

fn case(matrix: &Matrix, numbers: &Numbers, kind: &str) -> Case {
    Case::new(matrix.text(numbers)).property("size", matrix.size).property("kind", kind)
}

fn reference(mut wire: Wire<'_>) -> io::Result<()> {
    let case = puzzle::case_on_wire(&mut wire)?;
    let (matrix, numbers) = read::read(&case, Doubt::SizeLine).map_err(io::Error::other)?;
    wire.output.write_all(solve::answer(&matrix, &numbers).as_bytes())?;
    wire.output.flush()
}
