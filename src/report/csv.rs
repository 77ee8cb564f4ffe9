//! Rows for a spreadsheet.

use std::io::{self, Write};

use super::{Audience, View};
use crate::contest::Scoring;
use crate::score::TournamentResults;
use crate::text::visible;

/// The details that have columns of their own. The JSON report has all.
const DETAILS: [&str; 4] = ["steps", "optimal", "invalid_moves", "bonus"];

/// Text that no spreadsheet takes for a formula, whichever separator it splits the row at.
fn text(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    visible(text).split_inclusive(';').map(guard).collect()
}

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub(super) fn write_rows(
    out: &mut dyn Write,
    header: &[&str],
    rows: impl Iterator<Item = io::Result<Vec<String>>>,
) -> io::Result<()> {
    let keep_kind = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(header).map_err(keep_kind)?;
    for row in rows {
        writer.write_record(row?).map_err(keep_kind)?;
    }
    writer.flush()
}

pub(super) fn write_matches(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let first =
        ["task", "entry", "case", "verdict", "score", "cpu_ms", "wall_ms", "peak_memory_bytes"];
    let notes = view.has_cautions().then_some("notes");
    let seats =
        view.tasks().filter_map(|(_, task)| Some(task.tournament?.seats)).max().unwrap_or(0);
    let of_seats = (1..=seats).flat_map(|seat| {
        ["entry", "rank", "verdict", "score"].map(|what| format!("{what}_{seat}"))
    });
    let of_seats: Vec<String> = of_seats.collect();
    let rows = view.matches().map(|shown| {
        let shown = shown?;
        let record = shown.details.as_ref().map(|details| &details.record);
        let mut row = vec![
            text(shown.task),
            text(&shown.entry),
            text(&shown.case),
            shown.verdict.to_string(),
            shown.score.to_string(),
        ];
        row.extend(
            [
                Some(shown.cpu_ms),
                Some(shown.wall_ms),
                record.map(|record| record.usage.peak_memory_bytes),
            ]
            .map(number),
        );
        row.extend(
            DETAILS.map(|name| number(record.and_then(|record| record.outcome.count(name)))),
        );
        let host = shown.details.as_ref().and_then(|details| details.host.as_deref());
        row.extend(
            [shown.message(), shown.transcript().as_deref(), host]
                .map(|value| text(value.unwrap_or_default())),
        );
        row.extend(notes.map(|_| shown.cautions().join("; ")));
        let width = row.len() + of_seats.len();
        for seat in &shown.seats {
            row.extend([
                text(seat.name),
                number(seat.rank),
                seat.verdict.to_string(),
                seat.score.to_string(),
            ]);
        }
        row.resize(width, String::new());
        Ok(row)
    });
    write_rows(
        out,
        &[
            &first[..],
            &DETAILS,
            &["message", "transcript", "host"],
            notes.as_slice(),
            &Vec::from_iter(of_seats.iter().map(String::as_str)),
        ]
        .concat(),
        rows,
    )
}

pub(super) fn write_standings(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let is_relative = view.run.plan.tasks.iter().any(|task| task.scoring == Scoring::Relative);
    let more = if is_relative { &["raw_score", "bests"][..] } else { &[] };
    let mut entries = view.run.plan.tasks.iter().flat_map(|task| &task.entries);
    let has_authors = entries.any(|entry| entry.author.is_some());
    let of_author = if has_authors { &["id", "late"][..] } else { &[] };
    let has_ratings = view.run.plan.tasks.iter().any(|task| task.tournament.is_some());
    let of_rating = if has_ratings {
        &["elo", "elo_low", "elo_high", "wins", "draws", "losses"][..]
    } else {
        &[]
    };
    let rows = view.tasks().flat_map(|(task, plan)| {
        view.standings(task).map(move |row| {
            let author = plan.entries[row.entry].author.clone().unwrap_or_default();
            let id = author.id.filter(|_| view.audience != Audience::Public);
            let author = [text(&id.unwrap_or_default()), author.late.to_string()];
            let name = &plan.entries[row.entry].name;
            let relative = [number(row.raw_score), row.bests.to_string()];
            let results = view.tables[task].tournament.as_ref();
            let rated = results.map(|results| rating_cells(results, row.entry)).unwrap_or_default();
            let cells = [
                text(&plan.name),
                number(row.rank),
                text(name),
                number(row.score),
                row.accepted_cases.to_string(),
                row.cases.to_string(),
                number(row.verdict()),
                row.points.to_string(),
                text(&view.notes(task, row).join(", ")),
            ];
            Ok([
                &cells[..],
                &relative[..more.len()],
                &author[..of_author.len()],
                &rated[..of_rating.len()],
            ]
            .concat())
        })
    });
    write_rows(
        out,
        &[
            &["task", "rank", "entry", "score", "accepted", "cases", "verdict", "points", "notes"],
            more,
            of_author,
            of_rating,
        ]
        .concat(),
        rows,
    )
}

fn rating_cells(results: &TournamentResults, entry: usize) -> [String; 6] {
    let (interval, tally) =
        (results.ratings[entry].and_then(|rating| rating.interval), results.tallies[entry]);
    let [low, high] = [0, 1].map(|end| number(interval.map(|interval| interval[end])));
    let [wins, draws, losses] =
        [tally.wins, tally.draws, tally.losses].map(|count| count.to_string());
    [number(results.elo(entry)), low, high, wins, draws, losses]
}

/// The overall table, for a gradebook. A task's cell is empty where the entrant is missing.
pub(super) fn write_overall(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let tasks: Vec<String> = view.run.plan.tasks.iter().map(|task| text(&task.name)).collect();
    let notes = view.has_cautions().then_some("notes");
    let header: Vec<&str> = ["rank", "entry", "points"]
        .into_iter()
        .chain(tasks.iter().map(String::as_str))
        .chain(notes)
        .collect();
    let rows = view.overall().map(|row| {
        let first = [row.rank.to_string(), text(&row.entry), row.points.to_string()];
        let note = notes.map(|_| text(&row.cautions.join("; ")));
        Ok(first.into_iter().chain(row.by_task.iter().copied().map(number)).chain(note).collect())
    });
    write_rows(out, &header, rows)
}
