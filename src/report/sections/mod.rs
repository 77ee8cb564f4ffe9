//! What the table and Markdown reports say.

mod benchmark;
mod contest;
mod history;
mod tournament;

use std::io;

use super::document::{Block, Cell, Layout, Sheet};
use super::model::Shown;
use super::style::{self, verdict_colour};
use super::{Report, TaskReport, feedback};
use crate::contest::Scoring;
use crate::game::Verdict;
use crate::run::Place;
use crate::score::Standing;

pub(super) fn of(report: &Report<'_>) -> io::Result<Vec<Block>> {
    let mut blocks = vec![Block::Title(report.name.clone())];
    blocks.extend(feedback::paragraphs(report)?.into_iter().map(Block::Paragraph));
    if let Some(versions) = &report.history {
        history::add(&mut blocks, report, versions);
    } else if let Some(rows) = &report.by_case {
        history::add_cases(&mut blocks, report, rows);
    } else if report.audience.is_entrant()
        && report.tasks.iter().all(|task| task.entries.is_empty())
    {
        // Someone who handed in nothing has been told so, and has no tables to read.
    } else if report.shown_tasks().next().is_none() {
        blocks.push(Block::Paragraph("No match fits the filters.".to_owned()));
    } else {
        blocks.extend(report.alias_notice().map(Block::Paragraph));
        match report.benchmark() {
            Some((task, benchmark)) => benchmark::add(&mut blocks, report, task, benchmark)?,
            None => contest::add(&mut blocks, report)?,
        }
        if report.audience.is_entrant() || !report.filter.verdicts.is_empty() {
            blocks.extend([Block::Heading("Matches".to_owned()), Block::Table(matches(report)?)]);
        }
    }
    Ok(blocks)
}

fn matches(report: &Report<'_>) -> io::Result<Sheet> {
    let is_feedback = report.audience.is_entrant();
    let mut layout = Layout::<Shown<'_>>::new();
    layout.text("task", |one| one.task);
    layout.text("entry", |one| one.entry.clone());
    layout.text("case", |one| hidden_case(report, one).unwrap_or_else(|| one.case.clone()));
    layout.text("verdict", |one| Cell { style: verdict_colour(one.verdict), ..one.verdict.into() });
    layout.number("score", |one| style::score(one.score));
    layout.number("CPU ms", |one| one.cpu_ms);
    layout.text("notes", |one| one.cautions().join("; "));
    layout.text("message", |one| {
        // Feedback has already said why the build failed, which is the same on every case.
        let is_told = is_feedback && one.verdict == Verdict::BuildFailed;
        (!is_told).then(|| one.first_line().to_owned())
    });
    let rows = report.matches().map(|shown| Ok(layout.cells(&shown?)));
    Ok(Sheet { rows: rows.collect::<io::Result<_>>()?, columns: layout.columns }.trimmed())
}

/// What feedback calls a match's case, if that is hidden.
fn hidden_case(report: &Report<'_>, shown: &Shown<'_>) -> Option<String> {
    let is_hidden = report.audience.is_entrant() && shown.details.is_none();
    is_hidden.then(|| format!("hidden case {}", shown.case.trim_start_matches("file ")))
}

fn add_list(blocks: &mut Vec<Block>, heading: &str, items: Vec<Block>) {
    if !items.is_empty() {
        blocks.push(Block::Heading(heading.to_owned()));
        blocks.extend(items);
    }
}

fn or_dash(value: Option<impl Into<Cell>>) -> Cell {
    value.map_or("-".into(), Into::into)
}

/// Under relative scoring, adds columns for the raw score and the bests that `figures` gives.
fn add_relative_columns<'a, Row: 'a>(
    layout: &mut Layout<'a, Row>,
    task: &TaskReport,
    figures: fn(&Row) -> (Option<f64>, usize),
) {
    if task.scoring == Scoring::Relative {
        layout.number("raw score", move |row| or_dash(figures(row).0.map(style::mean)));
        layout.number("bests", move |row| figures(row).1);
    }
}

/// An entry's verdicts other than `accepted`, each with its count.
fn failures(row: &Standing) -> Cell {
    let failures = row.verdicts.iter().filter(|(verdict, _)| **verdict != Verdict::Accepted);
    let counts = Vec::from_iter(failures.map(|(verdict, count)| format!("{count} {verdict}")));
    let style = row.failure.map(|(_, verdict)| verdict_colour(verdict));
    Cell { text: counts.join(", "), style: style.unwrap_or_default() }
}

/// One match: its case, verdict, message and transcript.
fn remark(report: &Report<'_>, place: Place) -> io::Result<Block> {
    let (shown, is_feedback) = (report.shown(place)?, report.audience.is_entrant());
    let mut lines = shown.message.iter().flat_map(|message| message.lines());
    let message = lines.next().map(|line| format!(": {line}")).unwrap_or_default();
    let (outcome, style) = match shown.verdict {
        Verdict::Accepted => (format!("score {}", style::score(shown.score)), style::BOLD),
        verdict => (verdict.to_string(), verdict_colour(verdict)),
    };
    let case = hidden_case(report, &shown).unwrap_or_else(|| format!("case {}", shown.case));
    let text = match is_feedback && shown.verdict != Verdict::Accepted {
        true => format!("{case} failed ({outcome}){message}"),
        false => format!("{case}, {outcome}{message}"),
    };
    // An organiser wants one line and the hint; the entrant wants the compiler's whole complaint.
    let more = lines.filter(|line| is_feedback || line.starts_with("hint:")).map(str::to_owned);
    Ok(Block::Item {
        is_code: is_feedback && shown.verdict == Verdict::BuildFailed,
        more: more.chain(shown.transcript.clone()).chain(shown.how_to_repeat()).collect(),
        lead: shown.entry,
        style,
        text,
    })
}
