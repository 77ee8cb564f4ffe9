//! The rules that the two maze games declare.

use super::generate::Algorithm;
use super::read::Format;
use super::settings::{MAX_RADIUS, parse_share, parse_size, parse_start};
use crate::game::{Rule, Scope};

/// The rules that only `maze` has.
pub(super) fn for_playing() -> Vec<Rule> {
    vec![
        Rule::integer("radius", 1..=MAX_RADIUS as u64, "How many cells the player sees each way")
            .default(1),
        Rule::choice("sight", &["square", "line"], "With line, walls hide what is behind them")
            .default("square"),
        Rule::choice(
            "dialect",
            &["standard", "example"],
            "With example, no `continue` comes before a view",
        )
        .default("standard"),
        Rule::switch("short-commands", "Also take n, s, w and e"),
        Rule::integer(
            "max-moves",
            1..=1 << 53,
            "The steps allowed [default: 20 for each floor cell, at least 1000]",
        ),
        Rule::text(
            "start",
            "ROW,COL",
            |text| parse_start(text).map(drop),
            "Where the player starts, from 1 [default: the map's @, else drawn from the seed]",
        )
        .scope(Scope::Case),
    ]
}

/// The rules for reading and making maps.
///
/// The rules for making maps have no default, so that a suite can tell which ones it may vary.
pub(super) fn for_maps() -> Vec<Rule> {
    vec![
        Rule::choice(
            "maze-format",
            &Format::NAMES,
            "How a maze file is drawn: # is treasure in challenge, and wall in hash-walls",
        )
        .default("auto")
        .scope(Scope::Case),
        Rule::choice(
            "algorithm",
            &Algorithm::NAMES,
            "How a maze is carved [default: backtracker; a suite takes each in turn]",
        )
        .scope(Scope::Generate),
        Rule::text(
            "size",
            "WxH",
            |text| parse_size(text).map(drop),
            "A maze's width and height in rooms [default: 10x10; a suite adds some narrow ones]",
        )
        .scope(Scope::Generate),
        Rule::text(
            "loops",
            "SHARE",
            |text| parse_share(text).map(drop),
            "The share of dead ends opened, from 0 to 1 [default: 0; a suite adds some loops]",
        )
        .scope(Scope::Generate),
    ]
}
