//! The maze: find the treasure and get out, seeing only what is near.

mod bots;
mod engine;
mod generate;
mod grid;
mod light_cycles;
mod log;
mod play;
mod read;
mod route;
mod rules;
mod settings;
mod sight;
mod simpler;

pub(crate) use engine::MazeEngine;
pub(crate) use light_cycles::LightCycles;

use super::{Builtin, Case, Game, InputError, Log, Rng, Rule, Rules, Solution, State, Style};
use grid::Grid;
use read::{Draft, Format};

/// The game in which the entry is the player.
pub(crate) struct Maze;

impl Game for Maze {
    fn name(&self) -> &'static str {
        "maze"
    }

    fn about(&self) -> &'static str {
        "Find the treasure and get out of a maze, seeing only what is near"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn rules(&self) -> Vec<Rule> {
        [rules::for_playing(), rules::for_maps()].concat()
    }

    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        generate::plain_case(rules, rng)
    }

    fn start(&self, case: &str, rules: &Rules) -> Result<Box<dyn State>, InputError> {
        let (grid, start) = parse_case(case)?;
        let walk = play::Walk::new(grid, start, rules);
        Ok(Box::new(walk.ok_or_else(|| InputError::new(NO_WIN))?))
    }

    fn read(&self, text: &str, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        read::case(text, rules, rng)
    }

    fn suite_case(&self, index: u64, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        generate::suite_case(index, rules, rng)
    }

    fn solve(&self, case: &str, _rules: &Rules) -> Result<Solution, InputError> {
        let (grid, start) = parse_case(case)?;
        Ok(match route::shortest_win(&grid, start) {
            Some(route) => Solution::Answer(route::commands(&grid, &route).into_bytes()),
            None => Solution::Impossible(NO_WIN.to_owned()),
        })
    }

    fn suite_version(&self, _rules: &Rules) -> Option<&'static str> {
        Some(generate::SUITE_VERSION)
    }

    fn simpler(&self, case: &str, rules: &Rules) -> Box<dyn Iterator<Item = String> + Send> {
        // Under a `start` rule, a saved case whose start had moved would be read differently.
        let fixed = settings::start(rules);
        Box::new(simpler::maps(case).filter_map(move |Draft { grid, start, .. }| {
            let start = start.filter(|&cell| fixed.is_none_or(|at| at == grid.position(cell)))?;
            route::shortest_win(&grid, start).map(|_| grid.text(Some(start)))
        }))
    }

    fn starter(&self) -> Option<(&'static str, &'static str)> {
        Some(("py", include_str!("../../../bots/starters/maze.py")))
    }

    fn builtins(&self) -> Vec<Builtin> {
        bots::all()
    }

    fn arrow_keys(&self) -> Option<[&'static str; 4]> {
        Some(["north", "south", "west", "east"])
    }

    fn read_log(&self, log: &str, case: &str, rules: &Rules) -> Option<Result<Log, InputError>> {
        Some(log::read(log, case, rules))
    }
}

const NO_WIN: &str = "the maze cannot be won: no way leads from the start by a treasure to an exit";

/// The map and the start of a case. The rules that shaped it from a file no longer apply.
fn parse_case(case: &str) -> Result<(Grid, usize), InputError> {
    let Draft { grid, start, .. } = Draft::parse(case, Format::Challenge)?;
    Ok((grid, start.ok_or_else(|| InputError::new("the maze has no @ to start on"))?))
}
