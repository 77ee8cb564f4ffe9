//! The maze the other way round: the entry is the engine, and the referee plays.

mod exam;
mod picture;
mod tour;
mod view;
mod walkthrough;

use std::io;

use super::grid::Grid;
use super::read::{self, Draft, Format};
use super::route::Goals;
use super::{Maze, generate, rules, simpler};
use crate::game::{Builtin, Case, Game, InputError, Rng, Rule, Rules, State, Style, Wire};

/// The game in which the entry is the engine. Its cases are bare maps, without `@`.
pub(crate) struct MazeEngine;

impl Game for MazeEngine {
    fn name(&self) -> &'static str {
        "maze-engine"
    }

    fn about(&self) -> &'static str {
        "Be the engine of a maze: show the referee its views and follow its moves"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn rules(&self) -> Vec<Rule> {
        let own = vec![
            Rule::choice(
                "input",
                &["file", "stdin"],
                "How the engine gets the map: a file named by its last argument, or stdin up to \".\"",
            )
            .default("file"),
            Rule::switch("short-commands", "Send n, s, w and e in place of whole words"),
            Rule::choice("probes", &["thorough", "basic"], "How many of its rules the engine is tried on")
                .default("thorough")
                .formerly("basic"),
        ];
        [own, rules::for_maps()].concat()
    }

    fn generate(&self, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        without_start(generate::plain_case(rules, rng)?)
    }

    fn start(&self, case: &str, rules: &Rules) -> Result<Box<dyn State>, InputError> {
        let grid = bare_map(case)?;
        let goals = winnable(&grid)?;
        Ok(Box::new(exam::Exam::new(grid, goals, rules)))
    }

    fn read(&self, text: &str, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        let written = read::as_written(text).filter(|draft| winnable(&draft.grid).is_ok());
        without_start(match written {
            Some(draft) if draft.start.is_none() => draft.into_case(),
            _ => read::case(text, rules, rng)?,
        })
    }

    fn suite_case(&self, index: u64, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
        // One map is played several times, to show whether the engine varies its start.
        const REPEATS: u64 = 3;
        if index % 20 == 19 {
            return without_start(generate::large_case(rules, rng)?);
        } else if !(1..=REPEATS).contains(&index) {
            return without_start(generate::suite_case(index.saturating_sub(REPEATS), rules, rng)?);
        }
        let case = self.generate(rules, &mut rng.shared("repeated"))?;
        let name = format!("{:.8}", blake3::hash(case.text.as_bytes()).to_hex());
        Ok(case.property(Case::REPEAT, name))
    }

    fn suite_version(&self, _rules: &Rules) -> Option<&'static str> {
        Some(generate::SUITE_VERSION)
    }

    fn simpler(&self, case: &str, _rules: &Rules) -> Box<dyn Iterator<Item = String> + Send> {
        let grids = simpler::maps(case).map(|draft| draft.grid);
        Box::new(grids.filter(|grid| winnable(grid).is_ok()).map(|grid| grid.text(None)))
    }

    fn builtins(&self) -> Vec<Builtin> {
        vec![Builtin::new("reference", reference)]
    }

    fn varying_detail(&self) -> Option<&'static str> {
        Some("start")
    }
}

/// The map that is left without `@`. The map is smaller if only the `@` marked an edge.
fn bare_map(text: &str) -> Result<Grid, InputError> {
    Ok(Draft::parse(&text.replace('@', " "), Format::Challenge)?.grid)
}

fn without_start(case: Case) -> Result<Case, InputError> {
    let grid = bare_map(&case.text)?;
    winnable(&grid)?;
    Ok(Case { text: grid.text(None), ..case })
}

/// The ways through a map, provided that an engine has a start to choose.
fn winnable(grid: &Grid) -> Result<Goals, InputError> {
    let goals = Goals::new(grid);
    if grid.all().any(|cell| grid.is_inner_floor(cell) && goals.can_win_from(cell)) {
        return Ok(goals);
    }
    Err(InputError::new("the maze cannot be won from any inner floor cell that an engine may pick"))
}

/// The maze's own engine, as an entry.
fn reference(mut wire: Wire<'_>) -> io::Result<()> {
    let mut map = String::new();
    if let Some(path) = wire.arguments.last() {
        map = std::fs::read_to_string(path)?;
    } else {
        while wire.input.read_line(&mut map)? > 0 && !map.ends_with("\n.\n") {}
        map.truncate(map.trim_end_matches(".\n").len());
    }
    let rules = [("short-commands", "true"), ("maze-format", "challenge")];
    let mut engine = Rules::new(&Maze, rules)
        .and_then(|rules| Maze.start(&Maze.read(&map, &rules, &mut wire.rng)?.text, &rules))
        .map_err(io::Error::other)?;
    let (mut reply, mut line, mut is_over) = (engine.open().input, Vec::new(), false);
    loop {
        wire.output.write_all(&reply)?;
        wire.output.flush()?;
        reply.clear();
        line.clear();
        if is_over || wire.input.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        is_over = engine.receive(line.strip_suffix(b"\n").unwrap_or(&line), &mut reply).is_some();
    }
}
