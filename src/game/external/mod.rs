//! Any other game, with its rules in a judge program. `judge/` runs that program.

mod compare;
mod judge;
mod placeholders;

use std::ops::RangeInclusive;

pub(crate) use compare::DefaultValidator;
pub use judge::Judge;
pub(crate) use judge::{Icpc, ScoreLine, Testlib, ValidatorTerms};
pub(crate) use placeholders::{check_placeholders, judge_takes_seeds};

use super::puzzle::check_file_name;
use super::{Case, Game, InputError, MOST_SEATS, Opening, Rng, Rule, Rules, Scope, State, Style};

pub(crate) const NAME: &str = "external";

/// The details of a seat's outcome that a judge's `###Label` and `###Result` give.
pub(crate) const LABEL_DETAIL: &str = "label";
pub(crate) const RESULT_DETAIL: &str = "result";

pub(crate) struct External;

/// The words of the `judge-args` rule.
pub(crate) fn judge_arguments(rules: &Rules) -> Vec<String> {
    shell_words::split(rules.text("judge-args").unwrap_or_default()).unwrap_or_default()
}

/// Whether a failed seat keeps the rank that the judge gives it.
pub(crate) fn judge_ranks_failed(rules: &Rules) -> bool {
    rules.text("rank-failed") == Some("judge")
}

/// What a program that is judged on its whole answer starts with: the names of its files.
pub(crate) fn opening(rules: &Rules) -> Opening {
    let [input_file, answer_file] =
        ["input-file", "answer-file"].map(|rule| rules.text(rule).map(str::to_owned));
    Opening { input_file, answer_file, ..Opening::default() }
}

/// Refuses named files that could not work under this judge.
pub(crate) fn check_named_files(judge: &Judge, rules: &Rules) -> Result<(), InputError> {
    let Opening { input_file, answer_file, .. } = opening(rules);
    Err(InputError::new(match (input_file, answer_file) {
        (None, None) => return Ok(()),
        _ if judge.is_interactive() => {
            "input-file and answer-file are not for a judge that talks with the program"
        }
        (input, answer) if input == answer => "input-file and answer-file must be two files",
        _ => return Ok(()),
    }))
}

impl DefaultValidator {
    /// The flags are read for each match, since a package sets them group by group.
    pub(crate) fn of(rules: &Rules) -> Result<Self, InputError> {
        Self::new(&judge_arguments(rules))
    }
}

impl Game for External {
    fn name(&self) -> &'static str {
        NAME
    }

    fn about(&self) -> &'static str {
        "Any other game, with its rules in a judge program"
    }

    fn style(&self) -> Style {
        Style::Puzzle
    }

    fn rules(&self) -> Vec<Rule> {
        let any = |_: &str| Ok(());
        let words =
            |text: &str| shell_words::split(text).map(drop).map_err(|error| error.to_string());
        let rules = [
            Rule::text(
                "judge",
                "PROGRAM",
                any,
                "The validator, checker or interactor; without one, the output is compared with the expected answer",
            ),
            Rule::choice(
                "convention",
                judge::CONVENTIONS,
                "How the judge is called and how it answers",
            )
            .default("icpc"),
            Rule::switch("interactive", "The judge talks with the program while it runs"),
            Rule::text(
                "checker",
                "PROGRAM",
                any,
                "A testlib checker that judges what the interactor wrote",
            ),
            Rule::text(
                "judge-args",
                "WORDS",
                words,
                "Further arguments for the judge, or the flags of the default comparison",
            ),
            Rule::integer(
                "seats",
                1..=MOST_SEATS as u64,
                "The programs in each match [default: 2 where the judge needs rivals]",
            )
            .scope(Scope::Generate),
            // It is off by default, since some referees would take that line for `###Start`.
            Rule::switch("send-seed", "Under --convention seats, send ###Seed before ###Start"),
            Rule::choice(
                "rank-failed",
                &["last", "judge"],
                "Whether a failed seat ranks last, or keeps the judge's rank [default: last]",
            ),
            Rule::text(
                "score-pattern",
                "REGEX",
                |text| ScoreLine::regex(Some(text)).map(drop),
                "The judge's score line, with the score or each seat's points in a group [default: Score = N]",
            ),
            Rule::switch("allow-zero", "Accept an output whose score line says 0"),
            Rule::text(
                "input-file",
                "NAME",
                check_file_name,
                "Also put the case in this file of the program's working folder",
            ),
            Rule::text(
                "answer-file",
                "NAME",
                check_file_name,
                "Take the answer from this file of the program's working folder, not from stdout",
            ),
        ];
        // A task has one judge, which may be given tables of several sizes.
        rules.map(|rule| if rule.name == "seats" { rule } else { rule.fixed() }).into()
    }

    fn judging(&self, rules: &Rules) -> Judge {
        Judge::of(rules, false)
    }

    fn seats(&self, rules: &Rules) -> RangeInclusive<usize> {
        let named = placeholders::named_seats(rules).max().map(|last| last.clamp(1, MOST_SEATS));
        match (self.judging(rules), named) {
            (Judge::Host { .. }, Some(last)) => last..=last,
            (Judge::Host { .. } | Judge::Seats { .. }, _) if rules.get("seats") == Some(1) => 1..=1,
            (Judge::Host { .. } | Judge::Seats { .. }, _) => 2..=MOST_SEATS,
            _ => 1..=1,
        }
    }

    fn score_range(&self, rules: &Rules) -> RangeInclusive<f64> {
        let judge = self.judging(rules);
        let gives_points = judge.score_line().is_some() || matches!(judge, Judge::Seats { .. });
        let is_printed = gives_points && *self.seats(rules).end() == 1;
        0.0..=if is_printed { f64::INFINITY } else { 1.0 }
    }

    fn generate(&self, rules: &Rules, _: &mut Rng) -> Result<Case, InputError> {
        match judge_takes_seeds(self, rules) {
            true => Ok(Case::new("")),
            false => Err(InputError::new("an external game cannot make cases; give their files")),
        }
    }

    fn suite_size(&self, rules: &Rules) -> Option<u64> {
        (!judge_takes_seeds(self, rules)).then_some(0)
    }

    fn start(&self, _: &str, _: &Rules) -> Result<Box<dyn State>, InputError> {
        Err(InputError::new("an external game's rules are in its judge; use play, bench or grade"))
    }
}
