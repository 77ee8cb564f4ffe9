//! The names between braces in a judge's command and its arguments, such as `{seed}`.

use super::Judge;
use crate::game::{Game, InputError, MOST_SEATS, Rules, has_own_rules};

fn placeholders(rules: &Rules) -> impl Iterator<Item = &str> {
    let texts = ["judge", "judge-args"].into_iter().filter_map(|rule| rules.text(rule));
    texts.flat_map(|text| text.split('{').skip(1)).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// The number of each `{playerN}`.
pub(super) fn named_seats(rules: &Rules) -> impl Iterator<Item = usize> {
    placeholders(rules).filter_map(|name| name.strip_prefix("player")?.parse().ok())
}

/// Whether a judge program is given a seed, so that a case can be nothing more than a seed.
pub(crate) fn judge_takes_seeds(game: &dyn Game, rules: &Rules) -> bool {
    game.judging(rules).always_takes_seeds()
        || !has_own_rules(game) && placeholders(rules).any(|name| name == "seed")
}

/// Refuses a placeholder for a player that the judge will not get.
pub(crate) fn check_placeholders(judge: &Judge, rules: &Rules) -> Result<(), InputError> {
    let named: Vec<usize> = named_seats(rules).collect();
    let has_players = !named.is_empty() || placeholders(rules).any(|name| name == "players");
    let most = if matches!(judge, Judge::Host { .. }) { MOST_SEATS } else { 1 };
    let last = named.iter().copied().max().unwrap_or(0);
    let fault = if has_players && !judge.starts_players() {
        "a judge that starts the players needs --convention host".to_owned()
    } else if let Some(seat) = named.iter().find(|seat| !(1..=most).contains(*seat)) {
        format!("the judge names {{player{seat}}}, but the seats are 1 to {most}")
    } else if let Some(seat) = (1..last).find(|seat| !named.contains(seat)) {
        format!("the judge names {{player{last}}}, but not {{player{seat}}}")
    } else {
        return Ok(());
    };
    Err(InputError::new(fault))
}
