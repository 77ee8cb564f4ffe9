//! A contest's standings.

use std::io;
use std::time::Duration;

use super::{add_relative_columns, failures, or_dash, remark};
use crate::contest::Scoring;
use crate::game::Verdict;
use crate::process::show_duration;
use crate::report::document::{Block, Cell, Layout, Sheet};
use crate::report::style::{self, BAD, DIM, WARNING};
use crate::report::{Report, TaskReport, feedback, words};
use crate::score::{Overall, Standing};
use crate::text::plural;

pub(super) fn add(blocks: &mut Vec<Block>, report: &Report<'_>) -> io::Result<()> {
    if report.private.is_some() {
        super::add_list(blocks, "Needs a look", looks(report));
    }
    for task in report.shown_tasks() {
        let game = if task.game == task.name { String::new() } else { format!("{}, ", task.game) };
        let (cases, scoring) = (plural(task.case_count, "case"), words::scoring(task).brief);
        blocks.push(Block::Heading(format!("{} ({game}{cases}, {scoring})", task.name)));
        blocks.push(Block::Table(standings(task)));
        let missing = Vec::from_iter(task.missing.iter().map(|person| &*person.name));
        if !missing.is_empty() {
            blocks.push(Block::Paragraph(format!("missing: {}", missing.join("; "))));
        }
        for row in &task.entries {
            if let Some((case, _)) = row.failure
                && !feedback::opens_with_failure(report, task, row)?
            {
                blocks.push(remark(report, task.place(row, case))?);
            }
            if let Some(surprise) = row.surprise.clone() {
                blocks.push(Block::item(row.name.clone(), BAD.bold(), surprise, Vec::new()));
            }
        }
        super::tournament::add(blocks, report, task);
    }
    if report.needs_overall {
        blocks.extend([Block::Heading("Overall".to_owned()), Block::Table(overall(report))]);
    }
    blocks.extend(report.event.iter().flat_map(|event| event.notices()).map(Block::Paragraph));
    // The whole run counts, since a filter can hide the rivals who are unranked for now.
    if report.unplayed > 0 {
        let matches = plural(report.unplayed, "match");
        blocks.push(Block::Paragraph(format!(
            "These ranks are provisional: the run has {matches} left to play."
        )));
    }
    Ok(())
}

/// The work that gets no mark until the teacher has looked at it.
fn looks(report: &Report<'_>) -> Vec<Block> {
    let items = report.shown_tasks().flat_map(|task| {
        task.looks().map(|(name, look)| {
            Block::item(format!("{name} in {}", task.name), WARNING, look.clone(), Vec::new())
        })
    });
    items.collect()
}

fn standings(task: &TaskReport) -> Sheet {
    let show = match task.scoring {
        Scoring::Golf => style::score,
        Scoring::Points => style::points,
        _ => style::mean,
    };
    let mut layout = Layout::<Standing>::new();
    layout.number("rank", |row| or_dash(row.rank));
    layout.text("entry", |row| row.name.clone());
    layout.number("score", |row| or_dash(row.score.map(show)));
    for group in task.groups.iter().flatten() {
        layout.number(&group.heading, |row| style::group(row.groups.of(&group.name)));
    }
    add_relative_columns(&mut layout, task, |row| (row.raw_score, row.bests));
    layout.number("size", |row| row.size);
    layout.number("bonus", |row| row.size.and(task.full_bonus).map(|_| row.bonus));
    layout.number("accepted", |row| format!("{}/{}", row.count(Verdict::Accepted), row.matches));
    layout.number("mark", |row| {
        row.mark
            .as_ref()
            .map(|mark| or_dash(mark.earned.map(|earned| feedback::fraction(earned, mark.out_of))))
    });
    layout.number("slowest", |row| {
        row.slowest.map(|own| show_duration(Duration::from_secs_f64(own.cpu_ms / 1e3)))
    });
    layout.number("of limit", |row| {
        row.slowest.map(|own| format!("{:.0}%", 100.0 * own.share_of_limit))
    });
    layout.text("failures", failures);
    layout.text("notes", |row| {
        Vec::from_iter(row.notes.iter().map(String::as_str).chain(expectation(row))).join("; ")
    });
    layout.sheet(&task.entries).trimmed()
}

/// Says whether an entry that is expected to fail did so, once that is known.
fn expectation(row: &Standing) -> Option<&'static str> {
    let is_settled =
        row.is_complete && row.judge_error.is_none() && row.count(Verdict::RefereeError) == 0;
    match row.surprise {
        Some(_) => Some("NOT as expected"),
        None => {
            (row.has_expectation && is_settled && row.failure.is_some()).then_some("as expected")
        }
    }
}

fn overall(report: &Report<'_>) -> Sheet {
    let mut layout = Layout::<Overall>::new();
    layout.number("rank", |row| row.rank);
    layout.text("entry", |row| row.name.clone());
    layout.number("solved", |row| row.solved);
    layout.number("penalty", |row| row.penalty);
    layout.number("points", |row| row.solved.is_none().then(|| format!("{:.1}", row.points)));
    for task in &report.tasks {
        layout.number(&task.name, |row| match row.by_task[task.index] {
            _ if row.solved.is_some() => row.tries.get(task.index).map(words::tries).into(),
            Some(points) => format!("{points:.1}").into(),
            None => Cell { text: "missing".to_owned(), style: DIM },
        });
    }
    layout.text("notes", |row| row.cautions.join("; "));
    layout.sheet(&report.overall).trimmed()
}
