//! The editions of the built-in games' suites. A seed keeps its cases for ever, so better cases come
//! as a new edition.

use super::{Game, Rule, Rules, Scope};

const HELP: &str = "The suite's edition; 2 is harder to fool [default: 1, and 2 for hunt]";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edition {
    First,
    Second,
}

impl Edition {
    pub(crate) const RULE: &str = "edition";
    pub(crate) const LATEST: &str = "2";

    /// It has no default, so that a command can tell whether the user chose.
    pub(crate) fn rule() -> Rule {
        Rule::integer(Self::RULE, 1..=2, HELP).scope(Scope::Suite)
    }

    pub(super) fn chosen(rules: &Rules) -> Self {
        if rules.get(Self::RULE) == Some(2) { Self::Second } else { Self::First }
    }

    /// Whether a game has these editions. Another crate's rule of the same name is its own.
    pub(crate) fn is_offered(game: &dyn Game) -> bool {
        game.rules().iter().any(|rule| rule.name == Self::RULE && rule.help == HELP)
    }

    /// Whether a suite falls back on the first edition because none was chosen.
    pub(crate) fn is_unchosen(game: &dyn Game, rules: &Rules) -> bool {
        let has_traps = rules.text("suite").is_none_or(|suite| suite == "traps");
        has_traps && rules.text(Self::RULE).is_none() && Self::is_offered(game)
    }
}
