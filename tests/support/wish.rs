//! A careless game of a crate's own.

use referee::game::{Case, Game, InputError, Opening, Outcome, Rng, Rules, State, Style};

/// Gives whatever verdict and score the player writes, and panics on any other line.
pub struct Wish;

impl Game for Wish {
    fn name(&self) -> &'static str {
        "wish"
    }

    fn about(&self) -> &'static str {
        "Name your result"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn version(&self) -> Option<&'static str> {
        Some("1")
    }

    fn generate(&self, _: &Rules, _: &mut Rng) -> Result<Case, InputError> {
        Ok(Case::new("any\n"))
    }

    fn start(&self, case: &str, _: &Rules) -> Result<Box<dyn State>, InputError> {
        Ok(Box::new(Wishing(case.to_owned())))
    }
}

/// A match, with the case that the player is sent.
struct Wishing(String);

impl State for Wishing {
    fn open(&mut self) -> Opening {
        Opening::input(&*self.0)
    }

    fn receive(&mut self, line: &[u8], _: &mut Vec<u8>) -> Option<Outcome> {
        let (verdict, score) = str::from_utf8(line).unwrap().split_once(' ').unwrap();
        Some(Outcome::new(verdict.parse().unwrap(), "granted").score(score.parse().unwrap()))
    }

    fn describe(&self, outcome: Outcome) -> Outcome {
        outcome.score(9.0)
    }
}
