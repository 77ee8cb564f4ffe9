//! Any other game, with its rules in a judge program. `play/` runs the judge.

mod compare;
mod convention;

pub(crate) use compare::Comparison;
pub(crate) use convention::Convention;

use super::{Case, Game, InputError, Rng, Rule, Rules, State, Style};

pub(crate) const NAME: &str = "external";

pub(crate) struct External;

/// Whether a game's matches are decided by a judge program, not by a [`State`].
pub(crate) fn has_judge(game: &str) -> bool {
    game == NAME
}

/// How a player takes part under these rules.
pub(crate) fn style(game: &dyn Game, rules: &Rules) -> Style {
    if has_judge(game.name()) && rules.is_on("interactive") {
        Style::Dialogue
    } else {
        game.style()
    }
}

/// The words of the `judge-args` rule.
pub(crate) fn judge_arguments(rules: &Rules) -> Vec<String> {
    shell_words::split(rules.text("judge-args").unwrap_or_default()).unwrap_or_default()
}

impl Game for External {
    fn name(&self) -> &'static str {
        NAME
    }

    fn about(&self) -> &'static str {
        "Any other game, with its rules in an ICPC or testlib judge program"
    }

    fn style(&self) -> Style {
        Style::Puzzle
    }

    fn rules(&self) -> Vec<Rule> {
        let any = |_: &str| Ok(());
        let words =
            |text: &str| shell_words::split(text).map(drop).map_err(|error| error.to_string());
        vec![
            Rule::text(
                "judge",
                "PROGRAM",
                any,
                "The validator, checker or interactor; without one, the output is compared with the expected answer",
            ),
            Rule::choice(
                "convention",
                &["icpc", "testlib"],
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
        ]
    }

    fn generate(&self, _: &Rules, _: &mut Rng) -> Result<Case, InputError> {
        Err(InputError::new("an external game cannot make cases; give their files"))
    }

    fn suite_size(&self, _: &Rules) -> Option<u64> {
        Some(0)
    }

    fn start(&self, _: &str, _: &Rules) -> Result<Box<dyn State>, InputError> {
        Err(InputError::new("an external game's rules are in its judge; use play, bench or grade"))
    }
}
