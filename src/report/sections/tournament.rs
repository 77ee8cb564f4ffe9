//! A tournament's ratings and cross table.

use crate::report::View;
use crate::report::document::{Block, Cell, Column, Table};
use crate::report::style::{BAD, DIM, GOOD, mean};
use crate::score::{Tally, TournamentResults};

/// A wider cross table fits no terminal. The page and the JSON have more.
const WIDEST: usize = 10;

pub(super) fn add(blocks: &mut Vec<Block>, view: &View<'_>, task: usize) {
    let results = view.tables[task].tournament.as_ref();
    let Some(results) = results.filter(|results| results.ratings.iter().any(Option::is_some))
    else {
        return;
    };
    let name = |entry: usize| &view.run.plan.tasks[task].entries[entry].name;
    let shown = Vec::from_iter(view.standings(task).map(|row| row.entry));
    let ratings = shown.iter().map(|&entry| {
        let (rating, Tally { wins, draws, losses }) =
            (results.ratings[entry], results.tallies[entry]);
        let interval = rating.and_then(|rating| rating.interval);
        vec![
            name(entry).into(),
            results.group(entry).map(|group| group.to_string()).unwrap_or_default().into(),
            rating.map_or("-".to_owned(), |rating| elo(rating.elo)).into(),
            interval
                .map_or("-".to_owned(), |[low, high]| format!("{} to {}", elo(low), elo(high)))
                .into(),
            wins.into(),
            draws.into(),
            losses.into(),
        ]
    });
    let mut columns = vec![Column::text("entry")];
    columns.extend(["group", "Elo", "95% interval", "wins", "draws", "losses"].map(Column::number));
    blocks.extend([
        Block::Heading("Ratings".to_owned()),
        Block::Table(Table { columns, rows: ratings.collect() }.trimmed()),
    ]);
    blocks.extend(remarks(view, task, results).into_iter().map(Block::Paragraph));

    // A baseline's programs met none of these, so they would only add empty cells.
    let is_own = |entry: &usize| !view.run.plan.tasks[task].entries[*entry].is_baseline;
    let all = Vec::from_iter(view.ranked(task).filter(is_own).take(WIDEST + 1));
    let rivals = &all[..all.len().min(WIDEST)];
    let rows = shown.into_iter().filter(is_own).map(|entry| {
        let cells = rivals.iter().map(|&rival| {
            results.against(entry, rival).map_or(Cell { text: "-".to_owned(), style: DIM }, tally)
        });
        [name(entry).into()].into_iter().chain(cells).collect()
    });
    let mut columns = vec![Column::text("entry")];
    columns.extend(rivals.iter().map(|&rival| Column::number(name(rival))));
    let whom = if rivals.len() < all.len() {
        format!("the best {WIDEST}")
    } else {
        "each rival".to_owned()
    };
    blocks.extend([
        Block::Heading(format!("Cross table (wins-draws-losses against {whom})")),
        Block::Table(Table { columns, rows: rows.collect() }),
    ]);
}

fn elo(elo: f64) -> String {
    match elo.round() as i64 {
        0 => "0".to_owned(),
        whole => format!("{whole:+}"),
    }
}

fn tally(Tally { wins, draws, losses }: Tally) -> Cell {
    let style = if wins == losses {
        Default::default()
    } else if wins > losses {
        GOOD
    } else {
        BAD
    };
    Cell { text: format!("{wins}-{draws}-{losses}"), style }
}

/// What a reader of the ratings should know, in sentences.
pub(crate) fn remarks(view: &View<'_>, task: usize, results: &TournamentResults) -> Vec<String> {
    let mut remarks = Vec::new();
    if let groups @ 2.. = results.groups.len() {
        remarks.push(format!(
            "No match links these {groups} groups, so their ratings cannot be compared. Each group's mean is 0."
        ));
    }
    if view.cases(task) == 1 {
        remarks.push("A single case gives no intervals; play more.".to_owned());
    }
    if let Some((score, [low, high])) = results.first_seat.filter(|_| view.cases(task) > 1) {
        let finding = match (low > 0.5, high < 0.5) {
            (true, _) => "an advantage",
            (_, true) => "a disadvantage",
            _ => "no clear advantage",
        };
        let [score, low, high] = [score, low, high].map(mean);
        remarks.push(format!(
            "The first seat has {finding}: it scores {score} ({low} to {high}), where 0.5 is even."
        ));
    }
    remarks
}
