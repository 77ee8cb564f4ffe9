//! Light cycles: each seat leaves a wall behind it, and the last one that has not crashed wins. The
//! map's characters and the wire are the maze's.

mod arena;
mod bots;
mod race;

use std::ops::RangeInclusive;

use super::settings::{MAX_RADIUS, parse_share};
use crate::game::puzzle::Size;
use crate::game::{
    Builtin, Case, Game, InputError, MOST_SEATS, Rng, Rule, Rules, Scope, SeatedState, Style,
    seat_count,
};
use arena::{Arena, MAX_SIDE};
use race::Race;

pub(crate) struct LightCycles;

impl Game for LightCycles {
    fn name(&self) -> &'static str {
        "light-cycles"
    }

    fn about(&self) -> &'static str {
        "Outlast your rivals, each of whom leaves a wall behind"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn rules(&self) -> Vec<Rule> {
        let check_size = |text: &str| Size::parse(text, MAX_SIDE).map(drop);
        let check_share = |text: &str| parse_share(text).map(drop);
        let for_maps = [
            Rule::integer("seats", 2..=MOST_SEATS as u64, "How many programs play each match")
                .default(2),
            Rule::text("size", "WxH", check_size, "A map's width and height, within its walls")
                .default("20x20"),
            Rule::text("walls", "SHARE", check_share, "The share of its cells that are walls")
                .default(0.1),
        ];
        let radius =
            Rule::integer("radius", 1..=MAX_RADIUS as u64, "How many cells a seat sees each way");
        for_maps
            .map(|rule| rule.scope(Scope::Generate))
            .into_iter()
            .chain([radius.default(10)])
            .collect()
    }

    fn seats(&self, _: &Rules) -> RangeInclusive<usize> {
        2..=MOST_SEATS
    }

    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        let size = Size::parse(rules.text("size").unwrap_or_default(), MAX_SIDE)
            .map_err(InputError::new)?;
        let walls = rules.get("walls").unwrap_or_default();
        Ok(Arena::generate(size, walls, seat_count(self, rules), rng)?
            .into_case()
            .property("walls", walls))
    }

    fn read(&self, text: &str, _: &Rules, _: &mut Rng) -> Result<Case, InputError> {
        Ok(Arena::parse(text)?.into_case())
    }

    fn start_seats(
        &self,
        case: &str,
        rules: &Rules,
        seats: usize,
    ) -> Result<Box<dyn SeatedState>, InputError> {
        let arena = Arena::parse(case)?;
        if arena.starts.len() < seats {
            let starts = arena.starts.len();
            return Err(InputError::new(format!(
                "the map has starts for {starts} seats, not for {seats}"
            )));
        }
        Ok(Box::new(Race::new(arena, seats, rules.get("radius").unwrap_or(1))))
    }

    fn builtins(&self) -> Vec<Builtin> {
        bots::all()
    }

    fn starter(&self) -> Option<(&'static str, &'static str)> {
        Some(("py", include_str!("../../../../bots/starters/light-cycles.py")))
    }

    fn arrow_keys(&self) -> Option<[&'static str; 4]> {
        Some(["north", "south", "west", "east"])
    }
}
