//! A tournament's ratings and cross table.

use std::cmp::Ordering;

use super::or_dash;
use crate::report::document::{Block, Cell, Layout};
use crate::report::style::{BAD, DIM, GOOD};
use crate::report::{Report, TaskReport, words};
use crate::score::{Rated, Standing, Tally};

/// A wider cross table fits no terminal. The page and the JSON have more.
const WIDEST: usize = 10;

pub(super) fn add(blocks: &mut Vec<Block>, report: &Report<'_>, task: &TaskReport) {
    let Some(field) = task.tournament.as_ref().filter(|field| field.is_anyone_rated) else {
        return;
    };
    let rows = task.entries.iter().filter_map(|row| Some((row, row.rated.as_ref()?)));
    let mut ratings = Layout::<(&Standing, &Rated)>::new();
    ratings.text("entry", |(row, _)| row.name.clone());
    add_rating_columns(&mut ratings, |(_, rated)| Some(rated));
    let place = if report.tasks.len() > 1 { format!(" in {}", task.name) } else { String::new() };
    blocks.push(Block::Heading(format!("Ratings{place}")));
    blocks.push(Block::Table(ratings.sheet(rows.clone()).trimmed()));
    blocks.extend(words::rating_remarks(task).into_iter().map(Block::Paragraph));

    // A baseline's programs met none of the others, so they would only add empty cells.
    let mut cross = Layout::<(&Standing, &Rated)>::new();
    cross.text("entry", |(row, _)| row.name.clone());
    for rival in field.contenders.iter().take(WIDEST) {
        cross.number(&field.ranking[*rival], |(_, rated)| match rated.against.get(rival) {
            Some(results) => tally(*results),
            None => Cell { text: "-".to_owned(), style: DIM },
        });
    }
    let whom = match field.contenders.len() {
        ..=WIDEST => "each rival".to_owned(),
        _ => format!("the best {WIDEST}"),
    };
    blocks.push(Block::Heading(format!("Cross table{place} (wins-draws-losses against {whom})")));
    blocks.push(Block::Table(cross.sheet(rows.filter(|(row, _)| !row.is_baseline))));
}

pub(super) fn add_rating_columns<'a, Row: 'a>(
    layout: &mut Layout<'a, Row>,
    rated: fn(&Row) -> Option<&Rated>,
) {
    layout.number("group", move |row| rated(row)?.group);
    layout.number("Elo", move |row| or_dash(rated(row).and_then(|own| own.elo).map(elo)));
    layout.number("95% interval", move |row| {
        let interval = rated(row).and_then(|own| own.interval);
        or_dash(interval.map(|ends| ends.map(elo).join(" to ")))
    });
    layout.number("wins", move |row| Some(rated(row)?.tally.wins));
    layout.number("draws", move |row| Some(rated(row)?.tally.draws));
    layout.number("losses", move |row| Some(rated(row)?.tally.losses));
}

fn elo(elo: f64) -> String {
    match elo.round() as i64 {
        0 => "0".to_owned(),
        whole => format!("{whole:+}"),
    }
}

fn tally(Tally { wins, draws, losses }: Tally) -> Cell {
    let style = match wins.cmp(&losses) {
        Ordering::Greater => GOOD,
        Ordering::Equal => Default::default(),
        Ordering::Less => BAD,
    };
    Cell { text: format!("{wins}-{draws}-{losses}"), style }
}
