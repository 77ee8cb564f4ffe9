//! A benchmark's statistics, and its comparisons in plain words.

use std::io;
use std::time::Duration;

use super::{add_list, add_relative_columns, failures, or_dash, remark};
use crate::contest::Scoring;
use crate::game::{Objective, Verdict};
use crate::process::{show_bytes, show_duration};
use crate::report::document::{Block, Layout, Sheet};
use crate::report::style::{BOLD, mean, score};
use crate::report::{Report, TaskReport, words};
use crate::score::{
    Benchmark, Breakdown, CaseKind, Change, Comparison, HistoryRow, Interval, Performance, Setback,
    Slowest, Spread, Standing,
};
use crate::text::plural;

/// More of the cases that got worse would not fit on one screen.
const MOST_SETBACKS: usize = 5;

pub(super) fn add(
    blocks: &mut Vec<Block>,
    report: &Report<'_>,
    task: &TaskReport,
    benchmark: &Benchmark,
) -> io::Result<()> {
    let stopped = if task.case_count < task.planned_cases { ", when all was decided" } else { "" };
    let scoring = match (task.scoring, task.objective) {
        (Scoring::Mean | Scoring::Rating, Objective::Max) => String::new(),
        _ => format!(" ({})", words::scoring(task).brief),
    };
    blocks.extend([
        Block::Heading(format!("{}{stopped}{scoring}", plural(task.case_count, "case"))),
        Block::Table(programs(task)),
        Block::Paragraph("A pair of figures is the median / the 95th percentile.".to_owned()),
    ]);
    blocks.extend(lone_remark(task).map(|words| Block::Paragraph(words.to_owned())));
    blocks.extend(left_out(task).map(Block::Paragraph));

    let errors = task.entries.iter().filter_map(|row| {
        let mut places = report.places_of(task.index, row.entry);
        places.find(|&place| report.verdict(place) == Some(Verdict::RefereeError))
    });
    let errors = errors.map(|place| remark(report, place));
    add_list(blocks, "Referee errors", errors.collect::<io::Result<_>>()?);
    super::tournament::add(blocks, report, task);
    benchmark.breakdowns.iter().for_each(|breakdown| add_breakdown(blocks, task, breakdown));

    let worst = task
        .performances()
        .filter(|(row, _)| !row.is_baseline)
        .flat_map(|(row, own)| own.worst.iter().map(|&case| remark(report, task.place(row, case))));
    add_list(blocks, "Worst cases", worst.collect::<io::Result<_>>()?);

    let pairs = benchmark.comparisons.iter().map(|pair| {
        let lead = format!("{} against {}", task.name_of(pair.a), task.name_of(pair.b));
        let text = words::comparison(pair, task, benchmark.tolerance);
        Block::item(lead, BOLD, text, difference(pair, (pair.difference, pair.interval)))
    });
    let heading = match benchmark.pairs {
        ..=1 => "Comparison (95% confidence)".to_owned(),
        pairs => format!("Comparisons (95% confidence in all {pairs} together)"),
    };
    add_list(blocks, &heading, pairs.collect());
    let changes =
        benchmark.changes.iter().flat_map(|one| earlier_versions(one, benchmark.tolerance));
    add_list(blocks, "Earlier versions (95% confidence in each)", changes.collect());
    super::history::add_rated_edits(blocks, task, &benchmark.rated_edits);
    benchmark.changes.iter().for_each(|change| add_setbacks(blocks, report, change));
    Ok(())
}

fn add_setbacks(blocks: &mut Vec<Block>, report: &Report<'_>, change: &Change) {
    if change.current.has_failed_build || change.previous.0.has_failed_build {
        return;
    }
    let (name, old) = (&change.current.version.name, format!("v{}", change.previous.0.number));
    let (better, worse) = (plural(change.better, "case"), change.worse.len());
    let words = format!("Since {old}, {name} got better on {better} and worse on {worse}");
    if worse == 0 {
        return blocks.push(Block::Paragraph(words + "."));
    }
    let shown = |raw: Option<f64>| raw.map_or("failed".to_owned(), score);
    let mut layout = Layout::<Setback>::new();
    layout.text("case", |one| report.case_name(0, one.case));
    layout.number(&old, |one| shown(one.before));
    layout.number("now", |one| shown(one.now));
    layout.number("change", |one| {
        let (before, now) = (one.before.filter(|before| *before != 0.0)?, one.now?);
        Some(format!("{:+.1}%", 100.0 * (now - before) / before.abs()))
    });
    let which =
        if worse > MOST_SETBACKS { format!(" (the worst {MOST_SETBACKS})") } else { String::new() };
    blocks.push(Block::Heading(words + &which));
    blocks.push(Block::Table(layout.sheet(change.worse.iter().take(MOST_SETBACKS)).trimmed()));
}

fn programs(task: &TaskReport) -> Sheet {
    let spread = |spread: Option<Spread>, show: fn(f64) -> String| {
        spread.map(|spread| format!("{} / {}", show(spread.median), show(spread.p95)))
    };
    let mut layout = Layout::<(&Standing, &Performance)>::new();
    layout.text("program", |(row, _)| row.name.clone());
    layout.number("accepted", |(_, own)| {
        // The percentage is rounded down, so that only a faultless program shows 100%.
        let percent = (100 * own.accepted).checked_div(own.matches);
        or_dash(percent.map(|percent| format!("{}/{} ({percent}%)", own.accepted, own.matches)))
    });
    if is_own_best(task) {
        layout.number("raw score", |(row, _)| or_dash(row.raw_score.map(mean)));
    } else {
        layout.number("score", |(_, own)| {
            let caution = if own.omits_failures { " (without its failures)" } else { "" };
            or_dash(own.score.map(|score| mean(score) + caution))
        });
        layout.number("95% interval", |(_, own)| own.score.map(|_| range(own.interval)));
        add_relative_columns(&mut layout, task, |(row, _)| (row.raw_score, row.bests));
    }
    layout.number("longest", |(row, _)| row.slowest.map(longest));
    layout.number("steps", |(_, own)| spread(own.steps, |steps| steps.to_string()));
    layout.number("move time", |(_, own)| {
        spread(own.move_ms, |ms| show_duration(Duration::from_secs_f64(ms / 1000.0)))
    });
    layout.number("memory", |(_, own)| spread(own.peak_memory_bytes, |all| show_bytes(all as u64)));
    layout.text("failures", |(row, _)| failures(row));
    layout.text("notes", |(row, _)| {
        let warm = row.is_warm.then(|| "warm".to_owned());
        [warm.as_slice(), &row.cautions].concat().join("; ")
    });
    layout.sheet(task.performances()).trimmed()
}

fn longest(Slowest { cpu_ms, share_of_limit }: Slowest) -> String {
    let time = show_duration(Duration::from_secs_f64(cpu_ms / 1e3));
    format!("{time} ({:.0}% of --time)", 100.0 * share_of_limit)
}

fn is_alone_and_relative(task: &TaskReport) -> bool {
    task.scoring == Scoring::Relative && task.entry_count == 1
}

/// A lone program without a history is the best on every case, so its relative score says nothing.
fn is_own_best(task: &TaskReport) -> bool {
    is_alone_and_relative(task)
        && !task.benchmark.as_ref().is_some_and(|all| all.is_against_history)
}

fn lone_remark(task: &TaskReport) -> Option<&'static str> {
    is_alone_and_relative(task).then(|| match is_own_best(task) {
        true => "After an edit, it is scored against the best that any version has reached on each case.",
        false => "The score is relative to the best that any version has reached on each case.",
    })
}

/// Says which matches the figures leave out, if any.
fn left_out(task: &TaskReport) -> Option<String> {
    if task.is_any_held {
        let is_unfinished = task.entries.iter().any(|row| !row.is_complete);
        let start = if is_unfinished { "The run is unfinished, and the" } else { "The" };
        return Some(format!(
            "{start} figures leave out each referee-error, and any match against a held program."
        ));
    }
    let unscored: usize = task.performances().map(|(row, own)| row.matches - own.matches).sum();
    let matches = plural(unscored.div_ceil(task.seats()), "match");
    (unscored > 0)
        .then(|| format!("The run is unfinished: the figures leave out {matches} without a score."))
}

pub(super) fn void_breakdown(Breakdown { property, .. }: &Breakdown) -> Block {
    Block::Paragraph(format!(
        "No case has the property {property}, and no program wrote `[DATA] {property} = ...` to its stderr."
    ))
}

fn add_breakdown(blocks: &mut Vec<Block>, task: &TaskReport, breakdown: &Breakdown) {
    let property = &breakdown.property;
    if breakdown.is_void() {
        return blocks.push(void_breakdown(breakdown));
    }
    let mut layout = Layout::<CaseKind>::new();
    layout.text(property, |kind| kind.value.clone());
    layout.number("cases", |kind| kind.cases);
    for row in &task.entries {
        layout.number(&row.name, |kind| {
            let own = kind.programs.iter().find(|program| program.name == row.name)?;
            Some(format!("{} ({})", mean(own.score), range(own.score_interval)))
        });
    }
    if is_alone_and_relative(task) {
        layout.number("raw score", |kind| or_dash(kind.raw_score.map(mean)));
    }
    let is_starved = task.entries.iter().any(|row| row.starved > 0);
    let caution = if is_starved { " (with starved matches)" } else { "" };
    blocks.push(Block::Heading(format!("By {property}{caution}")));
    blocks.push(Block::Table(layout.sheet(&breakdown.kinds)));
}

fn earlier_versions(change: &Change, tolerance: f64) -> Vec<Block> {
    let Change { current, previous, best, skips_a_version, .. } = change;
    let as_previous =
        if *skips_a_version { "the last version on these cases" } else { "the previous version" };
    let name = &current.version.name;
    // A program that has gone back to an earlier version may itself be the best so far.
    let (name, as_best) = match current.number < previous.0.number.max(best.0.number) {
        true => (format!("{name}, back at {},", version_name(current)), "the best of the others"),
        false => (name.clone(), "the best so far"),
    };
    let item = |earlier @ (old, pair): &(HistoryRow, Comparison), role: &str| {
        let lead = format!("{name} against {}, {role}", version_name(old));
        let have_run = !current.has_failed_build && !old.has_failed_build;
        let figures = if have_run { difference(pair, pair.lead_of_b()) } else { Vec::new() };
        Block::item(lead, BOLD, words::change(current, earlier, tolerance), figures)
    };
    match previous.0.number == best.0.number {
        true => vec![item(previous, &format!("{as_previous} and {as_best}"))],
        false => vec![item(previous, as_previous), item(best, as_best)],
    }
}

fn difference(pair: &Comparison, (lead, [low, high]): (f64, Interval)) -> Vec<String> {
    let [lead, low, high] = [lead, low, high]
        .map(|lead| format!("{}{}", if lead.is_sign_negative() { "" } else { "+" }, mean(lead)));
    let unit = if pair.is_relative { " in relative score" } else { "" };
    let words = format!("paired difference {lead}{unit}, interval {low} to {high}");
    Vec::from_iter((pair.cases > 0).then_some(words))
}

fn version_name(row: &HistoryRow) -> String {
    let note = row.version.note.as_ref().map(|note| format!(" ({note})"));
    format!("v{}{}", row.number, note.unwrap_or_default())
}

fn range(ends: Interval) -> String {
    ends.map(mean).join(" to ")
}
