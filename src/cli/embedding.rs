//! Fits the command line to another binary's name and games.

use super::Context;
use crate::game::{Games, InputError, is_reserved};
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

/// Refuses a game with a rule that one of the commands' basic flags would hide.
pub(super) fn check_rule_names(games: &Games) -> Result<(), InputError> {
    for game in games.iter() {
        if let Some(rule) = game.rules().iter().find(|rule| is_reserved(rule.name)) {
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

    /// Every flag and key that is not reserved is tried, so later ones are covered by themselves.
    #[test]
    fn a_rule_wins_over_any_other_flag_or_key() {
        use crate::cli::{SUBCOMMANDS, command, flags::Given};
        let context = |games, named_game| Context { games, name: "referee".to_owned(), named_game };
        let schema = crate::contest::schema(&Games::new());
        let bare = command(&context(Games::new(), None), SUBCOMMANDS);
        let flags = bare.get_subcommands().flat_map(clap::Command::get_arguments);
        let keys = schema["definitions"]["task"]["properties"].as_object().unwrap().keys();
        let old_keys = "name game entries case-files sample-files scoring weight rules limits";
        let names = flags.filter_map(clap::Arg::get_long).chain(keys.map(String::as_str));
        let names: std::collections::BTreeSet<_> =
            names.filter(|name| !is_reserved(name)).collect();
        assert!(names.contains("html"));
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("referee.toml");
        for name in names {
            let rule = Rule::text(name.to_owned().leak(), "WORD", |_| Ok(()), "");
            let games = Games::builtin().with(Added(vec![rule]));
            assert_eq!(check_rule_names(&games), Ok(()));
            let mut whole = command(&context(games.clone(), Some("added")), SUBCOMMANDS);
            for verb in ["play", "bench", "hunt"] {
                let words = ["referee", verb, "added", "bot", &format!("--{name}"), "odd"];
                let matches = whole.try_get_matches_from_mut(words).unwrap();
                let given = Given::of(matches.subcommand().unwrap().1);
                assert_eq!(given.rules, [(name.to_owned(), "odd".to_owned())]);
            }
            if !old_keys.split(' ').any(|key| key == name) {
                let task = format!("[[task]]\ngame = 'added'\nentries = ['true']\n{name} = 'odd'");
                std::fs::write(&file, format!("[limits]\n{name} = 'even'\n{task}")).unwrap();
                let helper = crate::process::Helper::named("/bin/sh".as_ref()).unwrap();
                let overrides = crate::contest::Overrides { apply: &|_| Ok(()), hidden: &[] };
                let contest =
                    crate::contest::read_contest(&file, &games, helper, &overrides).unwrap();
                assert_eq!(Vec::from_iter(contest.tasks[0].rules.values(0)), [(name, "odd")]);
            }
        }
    }

    #[test]
    fn no_built_in_rule_does() {
        for game in Games::builtin().iter() {
            assert_eq!(check_rule_names(&Games::new().with(Added(game.rules()))), Ok(()));
        }
    }
}
