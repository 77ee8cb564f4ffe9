//! The rules of the two maze games, and their values.

use super::generate::Algorithm;
use super::grid::MAX_SIDE;
use super::read::Format;
use crate::game::{Position, Rule, Rules, Scope};

pub(super) const MAX_RADIUS: usize = 1000;
const MAX_ROOMS: usize = (MAX_SIDE - 1) / 2;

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
/// Those for making them have no default, so that a suite can tell which ones it may vary.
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

pub(super) fn start(rules: &Rules) -> Option<Position> {
    parse_start(rules.text("start")?).ok()
}

pub(super) fn size(rules: &Rules) -> Option<(usize, usize)> {
    parse_size(rules.text("size")?).ok()
}

pub(super) fn loops(rules: &Rules) -> Option<f64> {
    parse_share(rules.text("loops")?).ok()
}

fn pair(text: &str, separators: &[char], most: usize) -> Option<(usize, usize)> {
    let number = |text: &str| text.trim().parse().ok().filter(|n| (1..=most).contains(n));
    let (first, second) = text.split_once(separators)?;
    Some((number(first)?, number(second)?))
}

fn parse_start(text: &str) -> Result<Position, String> {
    pair(text, &[','], MAX_SIDE)
        .map(|(row, column)| (row - 1, column - 1))
        .ok_or_else(|| format!("use a row and a column from 1 to {MAX_SIDE}, such as 3,3"))
}

fn parse_size(text: &str) -> Result<(usize, usize), String> {
    pair(text, &['x', 'X', '×'], MAX_ROOMS)
        .ok_or_else(|| format!("use a width and a height from 1 to {MAX_ROOMS}, such as 20x10"))
}

fn parse_share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "use a number from 0 to 1, such as 0.25".to_owned())
}
