//! A whole game for two, played in turns: take from one heap, and whoever takes the last stone wins.
//!
//! ```sh
//! cargo run --example nim -- bench nim builtin:reference builtin:timid --cases 20
//! ```

use std::io::{self, BufRead};
use std::ops::RangeInclusive;
use std::process::ExitCode;

use referee::game::{Builtin, Case, Game, Games, InputError, Opening, Outcome, Rng, Rules};
use referee::game::{SeatedState, Style, Verdict, Wire, quote};

fn main() -> ExitCode {
    referee::main(Games::new().with(Nim))
}

/// A case is a line of heaps, as `3 4 5`. A seat gets that line on its turn, and answers `HEAP COUNT`.
pub struct Nim;

impl Game for Nim {
    fn name(&self) -> &'static str {
        "nim"
    }

    fn about(&self) -> &'static str {
        "Take stones from one heap in turn, and take the last to win"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn seats(&self, _: &Rules) -> RangeInclusive<usize> {
        2..=2
    }

    fn generate(&self, _: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        Ok(Case::new(line(&[(); 3].map(|()| 1 + rng.below(9)))))
    }

    fn start_seats(
        &self,
        case: &str,
        _: &Rules,
        _: usize,
    ) -> Result<Box<dyn SeatedState>, InputError> {
        let heaps = numbers(case).filter(|heaps| heaps.iter().any(|&heap| heap > 0));
        let heaps =
            heaps.ok_or_else(|| InputError::at_line(1, "write the heaps' sizes, as 3 4 5"))?;
        Ok(Box::new(Round { heaps, turn: 0, winner: None, is_drawn: false }))
    }

    fn builtins(&self) -> Vec<Builtin> {
        vec![
            Builtin::new("reference", |wire| bot(wire, true)),
            Builtin::new("timid", |wire| bot(wire, false)),
        ]
    }
}

fn numbers(text: &str) -> Option<Vec<usize>> {
    text.split_whitespace().map(|word| word.parse().ok()).collect()
}

fn line(heaps: &[usize]) -> String {
    heaps.iter().map(usize::to_string).collect::<Vec<_>>().join(" ") + "\n"
}

struct Round {
    heaps: Vec<usize>,
    turn: usize,
    winner: Option<usize>,
    /// Whether the heaps have been drawn since the last move.
    is_drawn: bool,
}

impl SeatedState for Round {
    fn open(&mut self) -> Vec<Opening> {
        vec![Opening::input(line(&self.heaps)), Opening::default()]
    }

    fn turn(&self) -> Option<usize> {
        self.winner.is_none().then_some(self.turn)
    }

    fn receive(
        &mut self,
        seat: usize,
        written: &[u8],
        send: &mut [Vec<u8>],
    ) -> Result<(), Outcome> {
        let Some(&[heap, count]) = numbers(&String::from_utf8_lossy(written)).as_deref() else {
            return Err(Outcome::new(
                Verdict::BadOutput,
                format!("{} is not HEAP COUNT", quote(written)),
            ));
        };
        match self.heaps.get_mut(heap.wrapping_sub(1)) {
            Some(stones) if (1..=*stones).contains(&count) => *stones -= count,
            _ => {
                return Err(Outcome::new(
                    Verdict::WrongAnswer,
                    format!("heap {heap} cannot give {count}"),
                ));
            }
        }
        (self.turn, self.is_drawn) = (1 - seat, false);
        match self.heaps.iter().all(|&heap| heap == 0) {
            true => self.winner = Some(seat),
            false => send[self.turn].extend(line(&self.heaps).bytes()),
        }
        Ok(())
    }

    fn fail(&mut self, seat: usize, _: Verdict, _: &mut [Vec<u8>]) {
        self.winner = Some(1 - seat);
    }

    fn outcome(&self, seat: usize) -> Outcome {
        let has_won = self.winner == Some(seat);
        Outcome::new(Verdict::Accepted, if has_won { "it won" } else { "it lost" })
            .score(has_won.into())
    }

    fn next_picture(&mut self) -> Option<String> {
        let row = |&heap: &usize| format!("{heap:2} {}\n", "o".repeat(heap.min(60)));
        let is_due = !std::mem::replace(&mut self.is_drawn, true);
        is_due.then(|| self.heaps.iter().map(row).collect())
    }
}

/// A wise bot leaves heaps whose exclusive or is 0 whenever it can. Otherwise it takes one stone.
fn bot(wire: Wire<'_>, is_wise: bool) -> io::Result<()> {
    for text in wire.input.lines() {
        let heaps = numbers(&text?).unwrap_or_default();
        let odd = if is_wise { heaps.iter().fold(0, |odd, heap| odd ^ heap) } else { 0 };
        let winning = heaps.iter().position(|&heap| heap ^ odd < heap);
        let heap = winning.or(heaps.iter().position(|&heap| heap > 0)).unwrap_or(0);
        let count = winning.map_or(1, |heap| heaps[heap] - (heaps[heap] ^ odd));
        writeln!(wire.output, "{} {count}", heap + 1)?;
        wire.output.flush()?;
    }
    Ok(())
}
