//! Fits the command line to another binary's name and games.

use super::{Context, SUBCOMMANDS};
use crate::game::{Games, InputError};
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

/// Refuses an added game with a rule that one of the commands' own flags would hide.
pub(super) fn check_rule_names(games: &Games) -> Result<(), InputError> {
    let builtin = Games::builtin();
    let is_builtin = |name: &str| builtin.iter().any(|game| game.name() == name);
    let added: Vec<_> = games.iter().filter(|game| !is_builtin(game.name())).collect();
    if added.is_empty() {
        return Ok(());
    }
    let bare = Context { games: Games::new(), name: "referee".to_owned(), named_game: None };
    let mut whole = super::command(&bare, SUBCOMMANDS);
    whole.build();
    // `report` and the like take no rules, so their flags are free.
    let takes_rules = |command: &&clap::Command| {
        command.get_name() == "engine" || command.get_arguments().any(|one| one.get_id() == "GAME")
    };
    let flags =
        || whole.get_subcommands().filter(takes_rules).flat_map(clap::Command::get_arguments);
    for game in added {
        let is_taken = |name: &str| flags().any(|flag| flag.get_long() == Some(name));
        if let Some(rule) = game.rules().iter().find(|rule| is_taken(rule.name)) {
            let (game, rule) = (game.name(), rule.name);
            return Err(InputError::new(format!(
                "{game} has a rule named {rule}, but --{rule} is one of the commands' own flags; rename the rule"
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Case, Game, Rng, Rule, Rules, State, Style};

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
        for name in ["seed", "time", "json", "help", "verbose", "cases"] {
            let games = Games::builtin().with(Added(vec![Rule::switch(name, "")]));
            assert!(check_rule_names(&games).unwrap_err().to_string().contains(name));
        }
    }

    #[test]
    fn no_built_in_rule_does() {
        for game in Games::builtin().iter() {
            assert_eq!(check_rule_names(&Games::new().with(Added(game.rules()))), Ok(()));
        }
    }
}
