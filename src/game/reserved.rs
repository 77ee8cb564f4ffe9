//! Who gets a name that both a game's rule and one of referee's own flags or keys have.

use super::Game;

/// The flags that no rule may be named after. The list is closed: a game that works must keep
/// working, so any later flag or key gives way to a rule of its name.
const RESERVED: &str = "allow-read baseline build-memory build-time by case cases config entry \
    expected fresh help ignore-exit-code jobs json judge-time line-limit memory move-time \
    no-time-limits output output-limit part-of player-seed processes resume run-dir sandbox seed \
    shard slurm slurm-args stack start-time task time tolerance transcript transcripts \
    until-decided verbose verdict watch";

pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|reserved| reserved == name)
}

/// Whether this name means a rule of the game, even if referee has a flag or a key of that name.
pub(crate) fn rule_wins(game: &dyn Game, name: &str) -> bool {
    !is_reserved(name) && game.rules().iter().any(|rule| rule.name == name)
}
