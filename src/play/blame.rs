//! Puts the end of a match into words: who is at fault, where, and what to try.

use std::time::Duration;

use super::MatchSetup;
use super::last_words::last_words;
use crate::game::{Outcome, Style, Verdict};
use crate::process::{Breach, Ending, Exit, Isolation};
use crate::text::quote;
use crate::transcript::{Cause, Record, Ruling, Usage};

/// What ended a match.
pub(super) enum Decision {
    Game(Outcome),
    Limit(Breach),
    /// The program ended first.
    Exit,
    NoAnswerFile(String),
}

/// The moves that a player has finished.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MoveTimes {
    count: u64,
    first: Duration,
    later: Duration,
}

impl MoveTimes {
    pub(super) fn add(&mut self, time: Duration) {
        self.count += 1;
        *if self.count == 1 { &mut self.first } else { &mut self.later } += time;
    }

    fn mean_micros(self) -> u64 {
        match self.count {
            ..=1 => self.first.as_micros() as u64,
            count => self.later.as_micros() as u64 / (count - 1),
        }
    }
}

/// A match that is over.
pub(super) struct Finish {
    pub decision: Decision,
    pub moves: MoveTimes,
    pub ending: Option<Ending>,
    pub ruling: Option<Ruling>,
    /// The start of what the player wrote and the game never took, quoted.
    pub unread: String,
}

impl Finish {
    pub(super) fn new(decision: Decision, moves: MoveTimes) -> Self {
        Self { decision, moves, ending: None, ruling: None, unread: String::new() }
    }

    /// `describe` adds the game's details to an outcome that is not the game's own.
    pub(super) fn into_record(
        self,
        setup: &MatchSetup<'_>,
        isolation: Isolation,
        stderr: &[u8],
        describe: impl Fn(Outcome) -> Outcome,
    ) -> Record {
        let exit = self.ending.map(|ending| ending.exit);
        let subject = match setup.style() {
            Style::Dialogue => format!("at move {}, the program", self.moves.count + 1),
            _ => "the program".to_owned(),
        };
        let stderr = setup.player.entry.with_own_paths(&String::from_utf8_lossy(stderr));
        let is_out_of_heap =
            || exit != Some(Exit::SUCCESS) && setup.player.entry.ran_out_of_heap(&stderr);
        let decision = match self.decision {
            Decision::Exit if is_out_of_heap() => Decision::Limit(Breach::Heap),
            decision => decision,
        };
        let (mut outcome, cause) = match decision {
            Decision::Game(outcome) if outcome.verdict == Verdict::RefereeError => {
                (outcome, Cause::Referee)
            }
            Decision::Game(outcome) => (outcome, Cause::Game),
            Decision::Limit(breach) => {
                let advice = advice(&breach, setup, &self.unread);
                let message = format!("{subject} {}{advice}", breach.describe(setup.limits));
                (describe(Outcome::new(breach.verdict(), message)), Cause::Limit(breach))
            }
            Decision::NoAnswerFile(name) => {
                let message =
                    format!("the program left no file {} in its working folder", quote(name));
                (describe(Outcome::new(Verdict::BadOutput, message)), Cause::NoAnswerFile)
            }
            Decision::Exit => {
                let exit = exit.unwrap_or(Exit::Killed);
                let verdict = if exit == Exit::SUCCESS { Verdict::Quit } else { Verdict::Crashed };
                let early = if verdict == Verdict::Quit { " before the game's end" } else { "" };
                let message = format!("{subject} {exit}{early}{}", last_words(&stderr));
                (describe(Outcome::new(verdict, message)), Cause::Exit)
            }
        };
        if !matches!(outcome.verdict, Verdict::Accepted | Verdict::RefereeError) {
            let of_stack = setup.limits.cut_stack().filter(|_| outcome.verdict == Verdict::Crashed);
            let of_stack = of_stack.map(|words| format!("hint: {words}"));
            let hints =
                setup.player.entry.crash_hint(isolation, &stderr).into_iter().chain(of_stack);
            outcome.message.extend(hints.map(|hint| format!("\n{hint}")));
        }
        let usage = self.ending.map_or(Usage::default(), |ending| Usage {
            cpu_us: ending.cpu.as_micros() as u64,
            wall_us: ending.wall.as_micros() as u64,
            peak_memory_bytes: ending.peak_memory,
            move_us: self.moves.mean_micros(),
        });
        Record { outcome, cause, exit, ruling: self.ruling, usage, isolation }
    }
}

fn advice(breach: &Breach, setup: &MatchSetup<'_>, unread: &str) -> String {
    const ANSWER_EACH: &str = "do not read to the end of input, and flush stdout after each move";
    let has_partial_line = unread != quote("") && !unread.contains("\\n");
    let flush = match setup.player.entry.flush_call() {
        _ if has_partial_line => {
            format!("it wrote {unread} with no newline; end each move with one, and flush stdout")
        }
        Some(call) => format!("{ANSWER_EACH}: {call}"),
        None => ANSWER_EACH.to_owned(),
    };
    match breach {
        Breach::Stalled => format!("; {flush}"),
        Breach::Time { reading: true, used, cpu, .. } if *cpu * 2 < *used => {
            format!(", waiting for input; {flush}")
        }
        Breach::Line { .. } | Breach::Answer { .. } => {
            format!(", starting {}", unread.rsplit_once(" (").map_or(unread, |(start, _)| start))
        }
        _ => String::new(),
    }
}
