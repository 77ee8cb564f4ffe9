//! Fits the command line to another binary's name and games.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use clap::{Arg, Command};

use super::flags::is_rule;
use super::{Context, SUBCOMMANDS, command};
use crate::contest::is_own_key;
use crate::game::{Games, InputError, Rule};
use crate::report::style::paint;

/// The end of `--help`, without the examples of games that this binary lacks.
pub(super) fn examples(context: &Context, examples: &[&str]) -> String {
    let builtin = Games::builtin();
    let is_absent = |name: &&str| context.games.iter().all(|game| game.name() != *name);
    let absent: Vec<&str> = builtin.iter().map(|game| game.name()).filter(is_absent).collect();
    let name = &context.name;
    let lines: String = examples
        .iter()
        .filter(|example| !absent.iter().any(|game| example.contains(game)))
        .map(|example| example.replace(" referee ", &format!(" {name} ")))
        .map(|example| example.replace("completions/referee", &format!("completions/{name}")))
        .map(|example| format!("\n  {name} {example}"))
        .collect();
    match lines.is_empty() {
        true => lines,
        false => format!("{}{lines}", paint(anstyle::Style::new().bold().underline(), "Examples:")),
    }
}

/// Refuses a game with a rule that has the name of one of referee's own flags or keys.
pub(super) fn check_rule_names(games: &Games) -> Result<(), InputError> {
    // Listing every flag would double the time of a quick command, so a test checks the built-in rules.
    let builtin =
        Vec::from_iter(rules_of(&Games::builtin()).map(|(rule, _)| (rule.name, rule.scope)));
    let is_builtin = |rule: &Rule| builtin.contains(&(rule.name, rule.scope));
    let flags = LazyCell::new(own_flags);
    let is_taken = |rule: &Rule| is_own_key(rule) || flags.contains(rule.name);
    match rules_of(games).find(|(rule, _)| !is_builtin(rule) && is_taken(rule)) {
        Some((Rule { name, .. }, game)) => Err(InputError::new(format!(
            "{game} has a rule named {name}, but that is one of the commands' own flags or keys; rename the rule"
        ))),
        None => Ok(()),
    }
}

/// Each rule, with the name of its game.
fn rules_of(games: &Games) -> impl Iterator<Item = (Rule, &'static str)> {
    games.iter().flat_map(|game| game.rules().into_iter().map(|rule| (rule, game.name())))
}

/// The other flags of the commands that take rules.
fn own_flags() -> BTreeSet<String> {
    let context = Context { games: Games::builtin(), name: String::new(), named_game: None };
    let mut whole = command(&context, SUBCOMMANDS);
    whole.build();
    let with_rules = whole.get_subcommands().filter(|one| one.get_arguments().any(is_rule));
    let flags = with_rules.flat_map(Command::get_arguments).filter(|flag| !is_rule(flag));
    flags.filter_map(Arg::get_long).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Case, Game, Rng, Rules, State, Style};

    /// A game that is nothing but its rules.
    struct Added(Vec<Rule>);

    impl Game for Added {
        fn name(&self) -> &'static str {
            "added"
        }

        fn about(&self) -> &'static str {
            ""
        }

        fn style(&self) -> Style {
            Style::Puzzle
        }

        fn rules(&self) -> Vec<Rule> {
            self.0.clone()
        }

        fn generate(&self, _: &Rules, _: &mut Rng) -> Result<Case, InputError> {
            Err(InputError::new("it has no cases"))
        }

        fn start(&self, _: &str, _: &Rules) -> Result<Box<dyn State>, InputError> {
            Err(InputError::new("it has no cases"))
        }
    }

    #[test]
    fn a_rule_cannot_take_the_name_of_a_flag() {
        for name in ["seed", "time", "json", "help", "verbose", "cases", "generator", "marks"] {
            let games = Games::builtin().with(Added(vec![Rule::switch(name, "")]));
            assert!(check_rule_names(&games).unwrap_err().to_string().contains(name));
        }
    }

    #[test]
    fn no_built_in_rule_does() {
        let flags = own_flags();
        assert!(flags.contains("html"));
        for (rule, game) in rules_of(&Games::builtin()) {
            assert!(!flags.contains(rule.name) && !is_own_key(&rule), "{} of {game}", rule.name);
        }
    }
}
