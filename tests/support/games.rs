//! Careless games of a crate's own.

use std::ops::RangeInclusive;

use referee::game::{
    Case, Game, InputError, Opening, Outcome, Rng, Rules, SeatedState, State, Style, Verdict,
};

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

/// Two seats each write a number, and the higher wins. It panics on any other line.
pub struct Bid;

impl Game for Bid {
    fn name(&self) -> &'static str {
        "bid"
    }

    fn about(&self) -> &'static str {
        "Outbid your rival"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn seats(&self, _: &Rules) -> RangeInclusive<usize> {
        2..=2
    }

    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        Wish.generate(rules, rng)
    }

    fn start_seats(
        &self,
        _: &str,
        _: &Rules,
        _: usize,
    ) -> Result<Box<dyn SeatedState>, InputError> {
        Ok(Box::new(Bids(Vec::new())))
    }
}

struct Bids(Vec<f64>);

impl SeatedState for Bids {
    fn open(&mut self) -> Vec<Opening> {
        vec![Opening::input("go\n"); 2]
    }

    fn turn(&self) -> Option<usize> {
        Some(self.0.len()).filter(|&seat| seat < 2)
    }

    fn receive(&mut self, _: usize, line: &[u8], _: &mut [Vec<u8>]) -> Result<(), Outcome> {
        self.0.push(str::from_utf8(line).unwrap().parse().unwrap());
        Ok(())
    }

    fn fail(&mut self, _: usize, _: Verdict, _: &mut [Vec<u8>]) {
        self.0.push(0.0);
    }

    fn outcome(&self, seat: usize) -> Outcome {
        Outcome::new(Verdict::Accepted, "it has bid").score(self.0[seat])
    }
}
