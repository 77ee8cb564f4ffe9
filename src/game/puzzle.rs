//! What the puzzles share: sizes, suites, and how a case reaches a program.

use std::fmt;
use std::io;

use super::{InputError, Opening, Outcome, Rule, Rules, Scope, Verdict, Wire};
use crate::text::quote;

/// Linux refuses to start a program with a longer argument (`MAX_ARG_STRLEN`, less the NUL).
const MAX_ARGUMENT_BYTES: usize = (128 << 10) - 1;
const MAX_FILE_NAME_BYTES: usize = 255;

/// The sides of a board or a matrix. It is written `WxH`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Size {
    pub(super) width: usize,
    pub(super) height: usize,
}

impl Size {
    /// Reads `8` or `14x8`, with sides from 1 to `max_side`.
    pub(super) fn parse(text: &str, max_side: usize) -> Result<Self, String> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side = |text: &str| text.trim().parse().ok().filter(|n| (1..=max_side).contains(n));
        match (side(width), side(height)) {
            (Some(width), Some(height)) => Ok(Self { width, height }),
            _ => Err(format!("write it as 8 or 14x8, with sides of at most {max_side}")),
        }
    }

    /// The `size` rule, if it was given.
    pub(super) fn chosen(rules: &Rules) -> Option<Self> {
        Self::parse(rules.text("size")?, usize::MAX).ok()
    }

    pub(super) fn cells(self) -> usize {
        self.width * self.height
    }

    /// Every row and column number, in row order.
    pub(super) fn positions(self) -> impl Iterator<Item = (usize, usize)> + Send {
        (0..self.height).flat_map(move |row| (0..self.width).map(move |column| (row, column)))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Which cases `grade`, `bench` and `hunt` play.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Suite {
    Traps,
    Random,
    Exhaustive,
}

impl Suite {
    pub(super) fn rule(help: &'static str) -> Rule {
        let suites = &["traps", "random", "exhaustive"];
        Rule::choice("suite", suites, help).default("traps").scope(Scope::Suite)
    }

    pub(super) fn chosen(rules: &Rules) -> Self {
        match rules.text("suite") {
            Some("random") => Self::Random,
            Some("exhaustive") => Self::Exhaustive,
            _ => Self::Traps,
        }
    }

    pub(super) fn past_the_end(size: u64) -> InputError {
        InputError::new(format!("the exhaustive suite has only {size} cases"))
    }
}

/// The rules on how a case reaches a program and its answer returns. The first form is the default.
pub(super) fn wire_rules(forms: &'static [&'static str], form_help: &'static str) -> Vec<Rule> {
    vec![
        Rule::choice("input", &["stdin", "arg"], "Give the case on stdin, or as the last argument")
            .default("stdin"),
        Rule::choice("input-form", forms, form_help).default(forms[0]),
        Rule::text(
            "answer-file",
            "NAME",
            check_file_name,
            "Take the answer from this file of the program's working folder, not from stdout",
        ),
    ]
}

pub(super) fn check_file_name(name: &str) -> Result<(), String> {
    let is_path = matches!(name, "" | "." | "..") || name.contains(['/', '\\']);
    if is_path || name.contains(char::is_control) || name.len() > MAX_FILE_NAME_BYTES {
        return Err("use a plain file name, such as answer.txt".to_owned());
    }
    Ok(())
}

/// Hands each part of a case to the program, as a line of stdin or as an argument.
pub(super) fn opening(parts: Vec<String>, rules: &Rules) -> Result<Opening, InputError> {
    let answer_file = rules.text("answer-file").map(str::to_owned);
    if rules.text("input") != Some("arg") {
        let input = (parts.join("\n") + "\n").into_bytes();
        return Ok(Opening { input, answer_file, ..Opening::default() });
    }
    if let Some(part) = parts.iter().find(|part| part.len() > MAX_ARGUMENT_BYTES) {
        return Err(InputError::new(format!(
            "the case takes {} bytes, but an argument holds at most {MAX_ARGUMENT_BYTES}; \
             use --input stdin",
            part.len()
        )));
    }
    Ok(Opening { arguments: parts, answer_file, ..Opening::default() })
}

/// The case that [`opening`] sent, whichever way it came.
pub(super) fn case_on_wire(wire: &mut Wire<'_>) -> io::Result<String> {
    match wire.arguments {
        [] => io::read_to_string(&mut wire.input),
        parts => Ok(parts.join("\n")),
    }
}

/// The verdict on output that is no answer at all.
pub(super) fn bad_output(written: &[u8], cause: impl fmt::Display) -> Outcome {
    let message = match written {
        [] => "the output is empty".to_owned(),
        _ => format!("the output {} is no answer: {cause}", quote(written)),
    };
    Outcome::new(Verdict::BadOutput, message)
}

/// Names a cell for a person, who counts from 1.
pub(super) fn place((row, column): (usize, usize)) -> String {
    format!("row {}, column {}", row + 1, column + 1)
}
