//! Rows for a spreadsheet.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::Value;

use super::document::{Cell, Column, Layout};
use super::feedback::{Absence, absences};
use super::model::Shown;
use super::{Report, TaskReport, feedback};
use crate::contest::Scoring;
use crate::score::{Overall, Standing};
use crate::text::visible;

/// The details that have columns of their own. The JSON report has all.
const DETAILS: [&str; 4] = ["steps", "optimal", "invalid_moves", "bonus"];
/// Programs name their own figures, and so could ask for any number of columns.
const MOST_FIGURES: usize = 128;

/// Text that no spreadsheet takes for a formula, whichever separator it splits the row at.
fn text(text: &str) -> String {
    without_formulas(&visible(text))
}

/// Puts `'` before each part of a cell that a spreadsheet could take for a cell with a formula.
pub(super) fn without_formulas(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    text.split_inclusive([';', '\t', '\n']).map(guard).collect()
}

pub(super) fn write_rows(
    out: &mut dyn Write,
    header: Vec<String>,
    rows: impl Iterator<Item = io::Result<Vec<String>>>,
) -> io::Result<()> {
    let keep_kind = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);
    for row in [Ok(header)].into_iter().chain(rows) {
        writer.write_record(row?).map_err(keep_kind)?;
    }
    writer.flush()
}

fn write<Row>(
    out: &mut dyn Write,
    layout: &Layout<'_, Row>,
    rows: impl Iterator<Item = io::Result<Row>>,
    absences: &[Absence<'_>],
) -> io::Result<()> {
    let guard = |(cell, column): (Cell, &Column)| match column.is_numeric {
        true => cell.text,
        false => text(&cell.text),
    };
    let rows = rows
        .map(|row| Ok(layout.cells(&row?).into_iter().zip(&layout.columns).map(guard).collect()));
    let absent = absences.iter().map(|absence| {
        let cell = |column: &Column| match &*column.title {
            _ if column.is_numeric => "",
            "task" => absence.task.unwrap_or_default(),
            "entry" => absence.name,
            "verdict" => "missing",
            "message" | "notes" => &absence.words,
            _ => "",
        };
        Ok(layout.columns.iter().map(cell).map(text).collect())
    });
    let header = layout.columns.iter().map(|column| text(&column.title)).collect();
    write_rows(out, header, rows.chain(absent))
}

pub(super) fn write_matches(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let mut layout = Layout::<Shown<'_>>::new();
    layout.text("task", |one| one.task);
    layout.text("entry", |one| one.entry.clone());
    layout.text("case", |one| one.case.clone());
    layout.text("verdict", |one| one.verdict);
    layout.number("score", |one| one.score);
    layout.number("cpu_ms", |one| one.cpu_ms);
    layout.number("wall_ms", |one| one.wall_ms);
    layout.number("peak_memory_bytes", |one| {
        Some(one.details.as_ref()?.record.deciding().usage.peak_memory_bytes)
    });
    for name in DETAILS {
        layout.number(name, |one| one.details.as_ref()?.record.outcome().count(name));
    }
    layout.text("message", |one| one.message.clone());
    layout.text("transcript", |one| one.transcript.clone());
    layout.text("host", |one| one.details.as_ref()?.host.clone());
    if report.has_cautions {
        layout.text("notes", |one| one.cautions().join("; "));
    }
    let seats = report.shown_tasks().filter_map(|task| Some(task.tournament.as_ref()?.seats));
    for seat in 0..seats.max().unwrap_or(0) {
        let title = |what: &str| format!("{what}_{}", seat + 1);
        layout.text(&title("entry"), move |one| Some(one.seats.get(seat)?.name));
        layout.number(&title("rank"), move |one| one.seats.get(seat)?.rank);
        layout.text(&title("verdict"), move |one| Some(one.seats.get(seat)?.verdict));
        layout.number(&title("score"), move |one| Some(one.seats.get(seat)?.score));
    }
    if report.private.is_some() {
        layout.text("seed", |one| one.seed.clone());
        layout.text("repeat", Shown::repeat);
    }
    for ((name, seat), is_numeric) in figures(report)? {
        let title = match seat {
            Some(seat) => format!("data_{name}_{}", seat + 1),
            None => format!("data_{name}"),
        };
        let cell = move |one: &Shown<'_>| {
            let mut own = figures_of(one).filter(|(column, _)| *column == (&name, seat));
            own.next()
                .map(|(_, value)| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        if is_numeric { layout.number(&title, cell) } else { layout.text(&title, cell) }
    }
    write(out, &layout, report.matches(), &absences(report))
}

/// A match's `[DATA]` figures by name, and by seat if it has several.
fn figures_of<'a>(
    shown: &'a Shown<'_>,
) -> impl Iterator<Item = ((&'a String, Option<usize>), &'a Value)> {
    let seats = shown.details.iter().flat_map(|details| details.record.seats()).enumerate();
    seats.flat_map(|(seat, own)| {
        let seat = (!shown.seats.is_empty()).then_some(seat);
        own.result.figures.iter().map(move |(name, value)| ((name, seat), value))
    })
}

/// The figures that get a column, each with whether all its values are numbers.
fn figures(report: &Report<'_>) -> io::Result<BTreeMap<(String, Option<usize>), bool>> {
    let mut columns = BTreeMap::new();
    for shown in report.matches() {
        for ((name, seat), value) in figures_of(&shown?) {
            let column = (name.clone(), seat);
            if columns.len() < MOST_FIGURES || columns.contains_key(&column) {
                *columns.entry(column).or_insert(true) &= value.is_number();
            }
        }
    }
    Ok(columns)
}

pub(super) fn write_standings(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let mut layout = Layout::<(&TaskReport, &Standing)>::new();
    layout.text("task", |(task, _)| task.name.clone());
    layout.number("rank", |(_, row)| row.rank);
    layout.text("entry", |(_, row)| row.name.clone());
    layout.number("score", |(_, row)| row.score);
    layout.number("accepted", |(_, row)| row.accepted_cases);
    layout.number("cases", |(_, row)| row.cases);
    layout.text("verdict", |(_, row)| row.verdict());
    layout.number("points", |(_, row)| row.points);
    layout.text("notes", |(_, row)| row.notes.join(", "));
    if report.tasks.iter().any(|task| task.scoring == Scoring::Relative) {
        layout.number("raw_score", |(_, row)| row.raw_score);
        layout.number("bests", |(_, row)| row.bests);
    }
    if report.tasks.iter().any(|task| task.has_authors) {
        layout.text("id", |(_, row)| row.author.as_ref()?.id.clone());
        layout.text("late", |(_, row)| row.author.as_ref().is_some_and(|author| author.late));
    }
    if report.tasks.iter().any(|task| matches!(task.out_of, Some(Ok(_)))) {
        layout.number("mark", |(_, row)| row.mark.as_ref()?.earned.map(feedback::rounded));
        layout.number("out_of", |(_, row)| Some(feedback::rounded(row.mark.as_ref()?.out_of)));
    }
    if report.tasks.iter().any(|task| task.tournament.is_some()) {
        layout.number("elo", |(_, row)| row.rated.as_ref()?.elo);
        layout.number("elo_low", |(_, row)| Some(row.rated.as_ref()?.interval?[0]));
        layout.number("elo_high", |(_, row)| Some(row.rated.as_ref()?.interval?[1]));
        layout.number("wins", |(_, row)| Some(row.rated.as_ref()?.tally.wins));
        layout.number("draws", |(_, row)| Some(row.rated.as_ref()?.tally.draws));
        layout.number("losses", |(_, row)| Some(row.rated.as_ref()?.tally.losses));
    }
    let rows =
        report.tasks.iter().flat_map(|task| task.entries.iter().map(move |row| Ok((task, row))));
    write(out, &layout, rows, &absences(report))
}

/// The overall table. A task's cell is empty where the entrant has no entry.
pub(super) fn write_overall(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let mut layout = Layout::<&Overall>::new();
    layout.number("rank", |row| row.rank);
    layout.text("entry", |row| row.name.clone());
    layout.number("points", |row| row.points);
    if report.event.as_ref().is_some_and(|event| event.ranking == crate::event::Ranking::Icpc) {
        layout.number("solved", |row| row.solved);
        layout.number("penalty", |row| row.penalty);
    }
    for task in &report.tasks {
        layout.number(&task.name, |row| row.by_task[task.index]);
    }
    let absences = absences(report);
    let words = Vec::from_iter(absences.iter().map(|absence| absence.words.clone()));
    if report.has_cautions || !words.is_empty() {
        layout.text("notes", move |row| [&row.cautions[..], &words].concat().join("; "));
    }
    // An entrant has one row here, which already holds the words.
    let without_row = if report.overall.is_empty() { &absences[..] } else { &[] };
    write(out, &layout, report.overall.iter().map(Ok), without_row)
}
