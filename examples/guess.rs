//! A whole new game: find a secret number from the hints `higher` and `lower`.
//!
//! ```sh
//! cargo run --example guess -- play guess builtin:reference --seed 7
//! ```

use std::io;
use std::process::ExitCode;

use referee::game::{Builtin, Case, Game, Games, InputError, Opening, Outcome, Rng};
use referee::game::{Rule, Rules, Scope, Solution, State, Style, Verdict, Wire, quote};

fn main() -> ExitCode {
    referee::main(Games::new().with(Guess))
}

/// A case is the line `TOP SECRET`. The player is told `TOP`, and guesses from 1 to that.
pub struct Guess;

impl Game for Guess {
    fn name(&self) -> &'static str {
        "guess"
    }

    fn about(&self) -> &'static str {
        "Find a secret number from the hints higher and lower"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn rules(&self) -> Vec<Rule> {
        let top = Rule::integer("top", 1..=1_000_000, "The largest number that can be the secret");
        let tries = Rule::integer("tries", 1..=1000, "The guesses that a player has");
        vec![top.default(1000).scope(Scope::Generate), tries.default(20)]
    }

    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        let top = rules.get("top").expect("it has a default");
        Ok(Case::new(format!("{top} {}\n", 1 + rng.below(top))).property("top", top))
    }

    fn start(&self, case: &str, rules: &Rules) -> Result<Box<dyn State>, InputError> {
        let (top, secret) = parse(case)?;
        let tries = rules.get("tries").expect("it has a default");
        Ok(Box::new(Round { top, secret, tries, guesses: 0 }))
    }

    fn solve(&self, case: &str, _: &Rules) -> Result<Solution, InputError> {
        Ok(Solution::Answer(format!("{}\n", parse(case)?.1).into()))
    }

    fn simpler(&self, case: &str, _: &Rules) -> Box<dyn Iterator<Item = String> + Send> {
        let (top, secret) = parse(case).unwrap_or((1, 1));
        let smaller = [top / 2, top - 1].into_iter().filter(|&top| top > 0);
        Box::new(smaller.map(move |top| format!("{top} {}\n", secret.min(top))))
    }

    fn builtins(&self) -> Vec<Builtin> {
        vec![Builtin::new("reference", bisect)]
    }

    fn starter(&self) -> Option<(&'static str, &'static str)> {
        Some(("sh", "guess=0\nwhile read -r hint; do echo $((guess += 1)); done\n"))
    }
}

fn parse(case: &str) -> Result<(u32, u32), InputError> {
    match case.split_whitespace().map(str::parse).collect::<Vec<_>>()[..] {
        [Ok(top), Ok(secret)] if (1..=top).contains(&secret) => Ok((top, secret)),
        _ => Err(InputError::at_line(1, "write TOP SECRET, with the secret from 1 to TOP")),
    }
}

struct Round {
    top: u32,
    secret: u32,
    tries: u64,
    guesses: u64,
}

impl State for Round {
    fn open(&mut self) -> Opening {
        Opening::input(format!("{}\n", self.top))
    }

    fn receive(&mut self, line: &[u8], send: &mut Vec<u8>) -> Option<Outcome> {
        self.guesses += 1;
        let outcome = match String::from_utf8_lossy(line).trim().parse::<u32>() {
            Err(_) => Outcome::new(Verdict::BadOutput, format!("{} is no guess", quote(line))),
            Ok(guess) if guess == self.secret => {
                let needed = f64::from(self.top.ilog2() + 1);
                let score = (needed / self.guesses as f64).min(1.0);
                Outcome::new(Verdict::Accepted, format!("it is {guess}")).score(score)
            }
            Ok(_) if self.guesses == self.tries => {
                Outcome::new(Verdict::MoveLimit, "no try is left")
            }
            Ok(guess) => {
                send.extend(if guess < self.secret { "higher\n" } else { "lower\n" }.bytes());
                return None;
            }
        };
        Some(self.describe(outcome))
    }

    fn describe(&self, outcome: Outcome) -> Outcome {
        outcome.detail("guesses", self.guesses)
    }
}

/// `builtin:reference`. It runs as a child process, and knows only what it is sent.
fn bisect(wire: Wire<'_>) -> io::Result<()> {
    let (mut low, mut high, mut guess) = (1u32, 1, 1);
    for line in io::BufRead::lines(wire.input) {
        match line?.as_str() {
            "higher" => low = guess + 1,
            "lower" => high = guess - 1,
            top => high = top.parse().map_err(io::Error::other)?,
        }
        guess = low.midpoint(high);
        writeln!(wire.output, "{guess}")?;
        wire.output.flush()?;
    }
    Ok(())
}
