//! Dialogues copied from a terminal, which name neither their start nor their rules.

use std::cmp::Reverse;

use super::grid::{Direction, FLOOR, Grid};
use super::play::{Protocol, Walker};
use super::route::Goals;
use super::settings::{self, MAX_RADIUS};
use super::sight::Sight;
use super::{Maze, read};
use crate::game::{InputError, Log, LogLine, Rules};

pub(super) fn read(log: &str, case: &str, rules: &Rules) -> Result<Log, InputError> {
    let (lines, radius) = split(log, case)?;
    let mut draft = read::draft(case, rules)?;
    let grid = &draft.grid;
    let goals = Goals::new(grid);
    let is_fixed = settings::start(rules).is_some();
    let others = grid.all().filter(|&cell| !is_fixed && grid.cells[cell] == FLOOR);
    let starts = draft.start.into_iter().chain(others);
    let starts = starts.filter(|&cell| goals.can_win_from(cell) && grid.fills_its_box(Some(cell)));

    let protocols = protocols(&lines, radius, Protocol::new(rules));
    let guesses = starts.flat_map(|start| protocols.iter().map(move |&guess| (start, guess)));
    // On a tie the first candidate wins, and those that the file and the rules name come first.
    let (start, protocol) = guesses
        .min_by_key(|&(start, protocol)| Reverse(explained(&lines, grid, start, protocol)))
        .ok_or_else(|| {
            InputError::new("the log needs the maze as it was played, but this one cannot be won")
        })?;

    if draft.start.replace(start).is_some_and(|drawn| drawn != start) {
        let notice = format!("the log starts at {}, not at the maze's @", grid.name(start));
        draft.notices.push(notice);
    }
    let radius = radius.to_string();
    let found = [
        ("radius", radius.as_str()),
        ("sight", if protocol.sight.shadows { "line" } else { "square" }),
        ("dialect", if protocol.says_continue { "standard" } else { "example" }),
        ("short-commands", if protocol.short_commands { "true" } else { "false" }),
    ];
    let rules = Rules::new(&Maze, rules.iter().chain(found))?;
    Ok(Log { case: draft.into_case(), rules, lines })
}

/// The lines of the dialogue itself, and the radius of its first view.
fn split(log: &str, case: &str) -> Result<(Vec<LogLine>, usize), InputError> {
    let all: Vec<_> = log.trim_end().lines().collect();
    let mut dots = (0..all.len()).filter(|&index| all[index].trim() == ".");
    let Some(mut dot) = dots.next() else {
        return Err(InputError::new("this is no maze dialogue: no line holds only a \".\""));
    };
    // A maze that was pasted into the engine ends in a dot too, but no move follows it.
    let mut maze = case
        .lines()
        .rev()
        .map(str::trim)
        .filter(|row| !row.is_empty())
        .zip(all[..dot].iter().rev());
    if maze.all(|(row, line)| row == line.trim())
        && !all.get(dot + 1).is_some_and(|line| is_move(line))
    {
        dot = dots.next().unwrap_or(dot);
    }
    let radius = all[..dot].iter().rev().position(|line| line.contains('@'));
    let radius = radius.filter(|radius| (1..=MAX_RADIUS).contains(radius)).ok_or_else(|| {
        InputError::at_line(dot + 1, "the view that ends here has no @ in its middle row")
    })?;
    // A shell's prompt and the engine's notices may come before the dialogue and after it.
    let first_view = dot.saturating_sub(2 * radius + 1);
    let first = first_view
        .checked_sub(1)
        .filter(|&before| all[before].trim() == "continue")
        .unwrap_or(first_view);
    let end = all.iter().rposition(|line| line.trim() == "finished").map_or(all.len(), |at| at + 2);
    let goes_on = all.iter().skip(end).any(|line| is_move(line) || line.trim() == ".");
    let end = if goes_on { all.len() } else { end };

    let indent = &all[dot][..all[dot].len() - all[dot].trim_start().len()];
    let mut lines: Vec<LogLine> = Vec::new();
    for (index, line) in all.iter().enumerate().take(end).skip(first) {
        lines.push(LogLine {
            number: index + 1,
            by_player: lines.last().is_some_and(|last| !last.by_player && last.text.trim() == "."),
            text: line.strip_prefix(indent).unwrap_or(line).to_owned(),
        });
    }
    Ok((lines, radius))
}

fn is_move(line: &str) -> bool {
    Direction::parse(line.as_bytes(), true).is_some()
}

/// The rules that the lines may have been played under, those nearest to `given` first.
fn protocols(lines: &[LogLine], radius: usize, given: Protocol) -> Vec<Protocol> {
    let says_continue = lines.first().is_some_and(|line| line.text.trim() == "continue");
    let both = |given: bool, matters: bool| [given, !given].into_iter().take(1 + matters as usize);
    let has_letters = lines.iter().any(|line| line.by_player && line.text.trim().len() == 1);
    let with_sight = |shadows| {
        let sight = Sight { radius, shadows };
        let protocol = move |short_commands| Protocol { sight, says_continue, short_commands };
        both(given.short_commands, has_letters).map(protocol)
    };
    both(given.sight.shadows, radius > 1).flat_map(with_sight).collect()
}

/// How well a game from this start explains the log: the number of lines before its second
/// mismatch, then before its first. Allowing one mismatch finds the start even if the first line is
/// wrong.
fn explained(lines: &[LogLine], grid: &Grid, start: usize, protocol: Protocol) -> [usize; 2] {
    let mut first_fault = None;
    let (mut walker, mut count, mut reply) = (Walker::new(start), 0, Vec::new());
    for steps in 0.. {
        reply.clear();
        protocol.reply(grid, walker, steps, &mut reply);
        for sent in reply.split_inclusive(|&byte| byte == b'\n') {
            match lines.get(count) {
                Some(line) if line.text.trim_end().as_bytes() == sent.trim_ascii_end() => {
                    count += 1
                }
                Some(_) if first_fault.is_none() => (first_fault, count) = (Some(count), count + 1),
                _ => return [count, first_fault.unwrap_or(count)],
            }
        }
        let Some(line) = lines.get(count).filter(|line| line.by_player) else { break };
        walker.walk(grid, Direction::parse(line.text.as_bytes(), protocol.short_commands));
        count += 1;
    }
    [count, first_fault.unwrap_or(count)]
}
